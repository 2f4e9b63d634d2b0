/* Fingers, by name, or else by their order from the thumb. */
#include "skeleton/anatomy.h"

enum { FINGER_COUNT = 5, MOST_BRANCHES = 8 };

#define PASSED_OVER (SN_WORDS_OF_STRAYS | SN_WORD(TWIST) | SN_WORD(END))

static float bone_length(const sinew_anatomy *anatomy, int bone) {
    int next = anatomy->facts[bone].next;
    return next < 0 ? 0 : sn_distance(sn_head_of(anatomy, bone), sn_head_of(anatomy, next));
}

/* Passes over a bone in the palm that is named like its finger: it starts near the wrist, and is long. */
static int knuckle_of(const sinew_anatomy *anatomy, int hand, int bone) {
    int next = anatomy->facts[bone].next, links = 0;
    for (int link = bone; link >= 0 && !sn_says(anatomy, link, SN_WORD(END)); link = anatomy->facts[link].next)
        links++;
    bool in_palm = links > SN_FINGER_LINKS &&
                   sn_distance(sn_head_of(anatomy, hand), sn_head_of(anatomy, bone)) < bone_length(anatomy, bone) &&
                   bone_length(anatomy, bone) > 1.3f * bone_length(anatomy, next);
    return in_palm ? next : bone;
}

static void take_finger(sinew_anatomy *anatomy, int finger, sinew_side side, int hand, int bone) {
    if (finger > 0 && anatomy->facts[bone].trust == 0)
        bone = knuckle_of(anatomy, hand, bone);
    for (int link = 0; link < SN_FINGER_LINKS && bone >= 0 && !sn_says(anatomy, bone, SN_WORD(END)); link++) {
        sn_give_role(anatomy, (sinew_chain)(SINEW_CHAIN_THUMB + finger), side, bone);
        bone = anatomy->facts[bone].next;
    }
}

static int find_named(const sinew_anatomy *anatomy, int finger, int hand) {
    int found = -1;
    for (int i = anatomy->skeleton->count - 1; i > hand; i--)
        if (sn_says(anatomy, i, SN_WORD(THUMB) << finger) &&
            !sn_says(anatomy, i, PASSED_OVER | (finger > 0 ? SN_WORD(PALM) : 0)) && sn_is_below(anatomy, i, hand) &&
            (found < 0 || anatomy->facts[i].trust >= anatomy->facts[found].trust))
            found = i;
    return found;
}

/* The tops of the unbranched runs of bones below the hand that are not yet fingers. */
static int find_branches(const sinew_anatomy *anatomy, int hand, int branches[MOST_BRANCHES]) {
    int count = 0;
    for (int i = hand + 1; i < anatomy->skeleton->count && count < MOST_BRANCHES; i++) {
        if (!sn_is_below(anatomy, i, hand) || sn_says(anatomy, i, PASSED_OVER | SN_WORD(PALM) | SN_WORD(HAND)) ||
            sn_count_children(anatomy, i) > 1 || (anatomy->facts[i].next < 0 && !sn_says(anatomy, i, SN_WORD(FINGER))))
            continue;
        bool free = true;
        for (int bone = i; bone != hand; bone = sn_parent_of(anatomy, bone))
            free = free && anatomy->facts[bone].role.chain == SINEW_CHAIN_NONE;
        for (int k = 0; k < count; k++)
            free = free && !sn_is_below(anatomy, i, branches[k]);
        if (free)
            branches[count++] = i;
    }
    return count;
}

static void sort_by_distance(const sinew_anatomy *anatomy, int *bones, int count, sinew_vec3 from) {
    for (int i = 1; i < count; i++) {
        int bone = bones[i], at = i;
        float distance = sn_distance(sn_head_of(anatomy, bone), from);
        for (; at > 0 && sn_distance(sn_head_of(anatomy, bones[at - 1]), from) > distance; at--)
            bones[at] = bones[at - 1];
        bones[at] = bone;
    }
}

static void take_unnamed(sinew_anatomy *anatomy, sinew_side side, int hand) {
    int found[MOST_BRANCHES], count = find_branches(anatomy, hand, found), *branches = found;
    sinew_vec3 wrist = sn_head_of(anatomy, hand);
    sort_by_distance(anatomy, branches, count, wrist);
    if (anatomy->chains[SINEW_CHAIN_THUMB][side].count == 0 && count > 1 &&
        (count >= FINGER_COUNT || sn_distance(sn_head_of(anatomy, branches[0]), wrist) <
                                      0.75f * sn_distance(sn_head_of(anatomy, branches[1]), wrist))) {
        take_finger(anatomy, 0, side, hand, *branches++);
        count--;
    }
    /* Without a thumb to count from, the index finger is the one in front. */
    int thumb = sn_last_of(anatomy, SINEW_CHAIN_THUMB, side);
    sinew_vec3 ahead = sn_rotate(anatomy->orientation, sn_vec3(0, 0, 4 * anatomy->facts[hand].reach));
    sort_by_distance(anatomy, branches, count, thumb >= 0 ? sn_head_of(anatomy, thumb) : sn_add(wrist, ahead));
    for (int i = 0; i < count && i + 1 < FINGER_COUNT; i++)
        take_finger(anatomy, i + 1, side, hand, branches[i]);
}

void sn_recognise_fingers(sinew_anatomy *anatomy, sinew_side side) {
    int hand =
        sn_either_bone(sn_first_of(anatomy, SINEW_CHAIN_HAND, side), sn_first_of(anatomy, SINEW_CHAIN_FOREARM, side));
    if (hand < 0)
        return;
    bool named = false;
    for (int finger = 0; finger < FINGER_COUNT; finger++) {
        int bone = find_named(anatomy, finger, hand);
        if (bone >= 0)
            take_finger(anatomy, finger, side, hand, bone);
        named = named || (bone >= 0 && finger > 0);
    }
    if (!named)
        take_unnamed(anatomy, side, hand);
}
