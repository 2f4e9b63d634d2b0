/* Fingers, by name, or else by their order from the thumb. */
#include "skeleton/anatomy.h"

enum { FINGER_COUNT = 5, MOST_BRANCHES = 8 };

#define PASSED_OVER (SN_WORDS_OF_STRAYS | SN_WORD(TWIST) | SN_WORD(END))

static float bone_length(const sinew_anatomy *anatomy, int bone) {
    int next = anatomy->facts[bone].next;
    return next < 0 ? 0 : sn_distance(sn_head_of(anatomy, bone), sn_head_of(anatomy, next));
}

static int count_links(const sinew_anatomy *anatomy, int bone) {
    int links = 0;
    for (; bone >= 0 && !sn_says(anatomy, bone, SN_WORD(END)); bone = anatomy->facts[bone].next)
        links++;
    return links;
}

/* Passes over a bone in the palm that is named like its finger: it starts near the wrist, and is long. */
static int knuckle_of(const sinew_anatomy *anatomy, int hand, int bone) {
    int next = anatomy->facts[bone].next;
    bool in_palm = count_links(anatomy, bone) > SN_FINGER_LINKS &&
                   sn_distance(sn_head_of(anatomy, hand), sn_head_of(anatomy, bone)) < bone_length(anatomy, bone) &&
                   bone_length(anatomy, bone) > 1.3f * bone_length(anatomy, next);
    return in_palm ? next : bone;
}

static void take_finger(sinew_anatomy *anatomy, int finger, sinew_side side, int hand, int bone) {
    if (finger > 0 && anatomy->facts[bone].trust == 0)
        bone = knuckle_of(anatomy, hand, bone);
    int above = sn_parent_of(anatomy, bone); /* a thumb's bone in the palm is its first */
    if (finger == 0 && sn_says(anatomy, above, SN_WORD(PALM)) && sn_count_children(anatomy, above) == 1 &&
        count_links(anatomy, bone) < SN_FINGER_LINKS)
        bone = above;
    for (int link = 0; link < SN_FINGER_LINKS && bone >= 0 && !sn_says(anatomy, bone, SN_WORD(END)); link++) {
        sn_give_role(anatomy, (sinew_chain)(SINEW_CHAIN_THUMB + finger), side, bone);
        bone = anatomy->facts[bone].next;
    }
}

/* A convention's finger may hang from a copy of the hand, as Rigify's does. */
static int find_named(const sinew_anatomy *anatomy, int finger, int hand) {
    int found = -1;
    for (int i = anatomy->skeleton->count - 1; i >= 0; i--) {
        const sn_bone_facts *facts = &anatomy->facts[i];
        bool of_hand = sn_is_below(anatomy, i, hand) || (facts->trust > 0 && facts->side == anatomy->facts[hand].side);
        if (of_hand && sn_says(anatomy, i, SN_WORD(THUMB) << finger) &&
            !sn_says(anatomy, i, PASSED_OVER | (finger > 0 ? SN_WORD(PALM) : 0)) &&
            (found < 0 || facts->trust >= anatomy->facts[found].trust))
            found = i;
    }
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

static float knuckle_distance(const sinew_anatomy *anatomy, int hand, int bone, sinew_vec3 from) {
    return sn_distance(sn_head_of(anatomy, knuckle_of(anatomy, hand, bone)), from);
}

static void sort_by_distance(const sinew_anatomy *anatomy, int hand, int *bones, int count, sinew_vec3 from) {
    for (int i = 1; i < count; i++) {
        int bone = bones[i], at = i;
        float distance = knuckle_distance(anatomy, hand, bone, from);
        for (; at > 0 && knuckle_distance(anatomy, hand, bones[at - 1], from) > distance; at--)
            bones[at] = bones[at - 1];
        bones[at] = bone;
    }
}

/* Beside a finger that has a name, a branch is another only if it starts as far out, and is about as long. */
static bool is_like(const sinew_anatomy *anatomy, int hand, int branch, int finger) {
    sinew_vec3 wrist = sn_head_of(anatomy, hand);
    float out = knuckle_distance(anatomy, hand, branch, wrist) / sn_distance(sn_head_of(anatomy, finger), wrist);
    float length = anatomy->facts[knuckle_of(anatomy, hand, branch)].reach / anatomy->facts[finger].reach;
    return out > 0.75f && out < 1.3f && length > 0.5f && length < 2;
}

/* `named` is the first bone of some finger but the thumb, or -1. */
static void take_unnamed(sinew_anatomy *anatomy, sinew_side side, int hand, int named) {
    int found[MOST_BRANCHES], count = find_branches(anatomy, hand, found), *branches = found;
    sinew_vec3 wrist = sn_head_of(anatomy, hand);
    sort_by_distance(anatomy, hand, branches, count, wrist);
    if (anatomy->chains[SINEW_CHAIN_THUMB][side].count == 0 && named < 0 && count > 1 &&
        (count >= FINGER_COUNT || sn_distance(sn_head_of(anatomy, branches[0]), wrist) <
                                      0.75f * knuckle_distance(anatomy, hand, branches[1], wrist))) {
        take_finger(anatomy, 0, side, hand, *branches++);
        count--;
    }
    /* Without a thumb to count from, the index finger is the one in front. */
    int thumb = sn_last_of(anatomy, SINEW_CHAIN_THUMB, side);
    sinew_vec3 ahead = sn_rotate(anatomy->orientation, sn_vec3(0, 0, 4 * anatomy->facts[hand].reach));
    sort_by_distance(anatomy, hand, branches, count, thumb >= 0 ? sn_head_of(anatomy, thumb) : sn_add(wrist, ahead));
    for (int i = 0, finger = 1; i < count; i++) {
        while (finger < FINGER_COUNT && anatomy->chains[SINEW_CHAIN_THUMB + finger][side].count > 0)
            finger++;
        if (finger < FINGER_COUNT && (named < 0 || is_like(anatomy, hand, branches[i], named)))
            take_finger(anatomy, finger, side, hand, branches[i]);
    }
}

void sn_recognise_fingers(sinew_anatomy *anatomy, sinew_side side) {
    int hand =
        sn_either_bone(sn_first_of(anatomy, SINEW_CHAIN_HAND, side), sn_first_of(anatomy, SINEW_CHAIN_FOREARM, side));
    if (hand < 0)
        return;
    for (int finger = 0; finger < FINGER_COUNT; finger++) {
        int bone = find_named(anatomy, finger, hand);
        if (bone >= 0)
            take_finger(anatomy, finger, side, hand, bone);
    }
    take_unnamed(anatomy, side, hand, sn_first_of(anatomy, sn_nearest_finger(anatomy, SINEW_CHAIN_MIDDLE, side), side));
}
