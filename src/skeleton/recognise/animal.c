/* Four legs under a level back. Animals' bones have no settled names, so this goes mostly by shape. */
#include "skeleton/anatomy.h"

enum { MOST_LEG_LINKS = 8 };

static sinew_vec3 hang_of(const sn_limb_pair *pair) { return sn_unit(sn_sub(pair->tip, pair->top)); }

static bool stand_together(const sn_limb_pair *a, const sn_limb_pair *b, sinew_vec3 up) {
    float height = sn_max(sn_dot(sn_sub(a->top, a->tip), up), sn_dot(sn_sub(b->top, b->tip), up));
    return sn_dot(hang_of(a), up) < -0.5f && sn_dot(hang_of(b), up) < -0.5f &&
           fabsf(sn_dot(sn_unit(sn_sub(a->top, b->top)), up)) < 0.7f &&
           fabsf(sn_dot(sn_sub(a->tip, b->tip), up)) < 0.45f * height;
}

static float nearness_of_word(const sinew_anatomy *anatomy, sn_words word, sinew_vec3 near, sinew_vec3 far) {
    int bone = sn_find_worded(anatomy, word, SINEW_SIDE_MIDDLE, -1);
    if (bone < 0)
        return 0;
    return sn_distance(sn_head_of(anatomy, bone), near) < sn_distance(sn_head_of(anatomy, bone), far) ? 1 : -1;
}

/* Whether the body forks beyond `a`, as a head does into jaws and ears. A tail is one chain. */
static bool forks_beyond(const sinew_anatomy *anatomy, const sn_limb_pair *a, const sn_limb_pair *b) {
    for (int i = 0; i < anatomy->skeleton->count; i++) {
        sinew_vec3 head = sn_head_of(anatomy, i), tip = sn_head_of(anatomy, sn_tip_of(anatomy, i));
        sinew_vec3 out = sn_sub(a->top, b->top);
        bool beyond = sn_dot(sn_sub(head, a->top), out) > 0 && sn_dot(sn_sub(tip, a->top), out) > 0 &&
                      sn_distance(head, a->top) < sn_distance(head, a->tip);
        for (int k = 0; k < 4; k++) {
            int top = (k < 2 ? a : b)->tops[k % 2];
            beyond = beyond && !sn_bone_is_under(anatomy->skeleton, i, top) && !sn_is_below(anatomy, top, i);
        }
        if (beyond && sn_count_children(anatomy, i) > 1)
            return true;
    }
    return false;
}

/* Evidence that `a` is the front pair. Without words: a head forks, skeletons grow from the pelvis, and glTF faces
   +Z. */
static float frontness(const sinew_anatomy *anatomy, const sn_limb_pair *a, const sn_limb_pair *b) {
    float score = 8 * (float)(((a->words & SN_WORD(FRONT)) != 0) - ((a->words & SN_WORD(BACK)) != 0));
    score += 3 * nearness_of_word(anatomy, SN_WORD(HEAD) | SN_WORD(NECK), a->top, b->top);
    score += 3 * nearness_of_word(anatomy, SN_WORD(TAIL), b->top, a->top);
    score += 2 * (float)((a->words & SN_WORDS_OF_ARMS) != 0);
    score += 1.2f * (float)forks_beyond(anatomy, a, b);
    score += (float)sn_is_below(anatomy, sn_parent_of(anatomy, a->tops[0]), sn_parent_of(anatomy, b->tops[0]));
    return score + 0.3f * sn_unit(sn_sub(a->top, b->top)).z;
}

static bool hangs_loose(const sinew_anatomy *anatomy, int bone) {
    int parent = sn_parent_of(anatomy, bone);
    return anatomy->facts[bone].role.chain == SINEW_CHAIN_NONE &&
           (parent < 0 || anatomy->facts[parent].side == SINEW_SIDE_MIDDLE);
}

/* A paw that hangs from a control outside the leg: on the leg's end marker, or named a foot and below the leg. */
static int find_loose_paw(const sinew_anatomy *anatomy, int top, int tip, sinew_vec3 up) {
    bool marked = sn_says(anatomy, tip, SN_WORD(END));
    float reach = anatomy->facts[top].reach, least = 1.5f * reach;
    int best = -1;
    for (int i = 0; i < anatomy->skeleton->count; i++) {
        sinew_vec3 offset = sn_sub(sn_head_of(anatomy, i), sn_head_of(anatomy, tip));
        float distance = sn_length(offset);
        bool fits = (marked && distance < 0.15f * reach) ||
                    (sn_says(anatomy, i, SN_WORD(FOOT)) && sn_dot(offset, up) < 0.1f * reach) ||
                    (!marked && sn_says(anatomy, i, SN_WORD(LEG)) && sn_dot(offset, up) < -0.7f * distance);
        if (fits && distance < least && anatomy->skeleton->bones[i].deforms && !sn_says(anatomy, i, SN_WORD(END)) &&
            anatomy->facts[i].side == anatomy->facts[top].side && !sn_bone_is_under(anatomy->skeleton, i, top) &&
            !sn_is_below(anatomy, top, i) && hangs_loose(anatomy, i)) {
            best = i;
            least = distance;
        }
    }
    return best;
}

/* Gives roles down to the end marker, which it returns, or else the last bone. */
static int follow_leg(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side, int bone) {
    for (;; bone = anatomy->facts[bone].next) {
        bool last = anatomy->facts[bone].next < 0;
        if ((last && sn_says(anatomy, bone, SN_WORD(END))) || anatomy->chains[kind][side].count == MOST_LEG_LINKS)
            return bone;
        if (!sn_says(anatomy, bone, SN_WORD(TWIST)))
            sn_give_role(anatomy, kind, side, bone);
        if (last)
            return bone;
    }
}

static void take_leg(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side, int top, sinew_vec3 up) {
    int tip = follow_leg(anatomy, kind, side, top), last = sn_last_of(anatomy, kind, side);
    if (last < 0 || anatomy->facts[last].trust > 0 ||
        sn_says(anatomy, last, SN_WORD(FOOT) | SN_WORD(HAND) | SN_WORD(TOE)))
        return;
    int paw = find_loose_paw(anatomy, top, tip, up);
    float left_over = sn_dot(sn_sub(sn_head_of(anatomy, last), sn_head_of(anatomy, tip)), up);
    if (paw >= 0)
        follow_leg(anatomy, kind, side, paw);
    else if (left_over > 0.2f * anatomy->facts[top].reach)
        sn_give_role(anatomy, kind, side, tip); /* only the marker says where the foot is */
}

static bool take_listed_legs(sinew_anatomy *anatomy, sn_limb_pair pairs[2]) {
    for (int i = 0; i < 2; i++) {
        sinew_chain kind = i ? SINEW_CHAIN_BACK_LEG : SINEW_CHAIN_FRONT_LEG;
        pairs[i] = (sn_limb_pair){0};
        SN_EACH_SIDE(side) {
            for (int link = 0; link < MOST_LEG_LINKS; link++)
                sn_give_role(
                    anatomy, kind, side,
                    sn_find_listed_bone(anatomy->skeleton, SINEW_NAMES_ANIMAL, (sinew_role){kind, side, link}));
            if (anatomy->chains[kind][side].count == 0)
                return false;
            pairs[i].top = sn_add_scaled(pairs[i].top, sn_head_of(anatomy, sn_first_of(anatomy, kind, side)), 0.5f);
            pairs[i].tip = sn_add_scaled(pairs[i].tip, sn_head_of(anatomy, sn_last_of(anatomy, kind, side)), 0.5f);
        }
    }
    return true;
}

static void orient(sinew_anatomy *anatomy, const sn_limb_pair *front, const sn_limb_pair *back, sinew_vec3 up) {
    sinew_vec3 forward = sn_unit_or(sn_reject(sn_sub(front->top, back->top), up), sn_perpendicular(up));
    if (sn_dot(forward, sn_nearest_axis(forward)) > 0.9f)
        forward = sn_nearest_axis(forward);
    anatomy->orientation = sn_quat_from_axes(sn_cross(up, forward), up, forward);
}

static sinew_vec3 up_of(const sn_limb_pair pairs[2]) {
    return sn_nearest_axis(sn_scale(sn_add(hang_of(&pairs[0]), hang_of(&pairs[1])), -1));
}

static bool drop_legs(sinew_anatomy *anatomy) {
    SN_EACH_SIDE(side) {
        sn_clear_chain(anatomy, SINEW_CHAIN_FRONT_LEG, side);
        sn_clear_chain(anatomy, SINEW_CHAIN_BACK_LEG, side);
    }
    return false;
}

bool sn_recognise_animal(sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count) {
    if (anatomy->convention == SINEW_NAMES_ANIMAL) {
        sn_limb_pair listed[2];
        if (!take_listed_legs(anatomy, listed))
            return drop_legs(anatomy);
        orient(anatomy, &listed[0], &listed[1], up_of(listed));
        return true;
    }
    if (count < 2 || !(pairs[1].reach > 0))
        return false;
    sinew_vec3 up = up_of(pairs);
    sn_words words = pairs[0].words | pairs[1].words;
    if (!stand_together(&pairs[0], &pairs[1], up)) {
        bool tips_level = fabsf(pairs[0].tip.y - pairs[1].tip.y) <= 0.3f * pairs[1].reach;
        bool back_level = fabsf(sn_unit(sn_sub(pairs[0].top, pairs[1].top)).y) < 0.4f && hang_of(&pairs[0]).y < 0 &&
                          hang_of(&pairs[1]).y < 0 && pairs[1].reach > 0.7f * pairs[0].reach;
        if (!(words & SN_WORD(FRONT)) || !(words & SN_WORD(BACK)) || !(tips_level || back_level))
            return false;
        up = sn_vec3(0, 1, 0); /* legs spread flat, as a lizard's, or ending at the knee, with their paws on controls */
    } else if (count > 2 && pairs[2].reach > 0.7f * pairs[1].reach && stand_together(&pairs[1], &pairs[2], up)) {
        return false; /* six legs or more */
    }
    int front = frontness(anatomy, &pairs[0], &pairs[1]) >= frontness(anatomy, &pairs[1], &pairs[0]) ? 0 : 1;
    orient(anatomy, &pairs[front], &pairs[!front], up);
    sinew_vec3 left = sn_rotate(anatomy->orientation, sn_vec3(1, 0, 0));
    for (int i = 0; i < 2; i++) {
        sinew_chain kind = i == front ? SINEW_CHAIN_FRONT_LEG : SINEW_CHAIN_BACK_LEG;
        int knees[2];
        for (int k = 0; k < 2; k++)
            knees[k] = sn_either_bone(anatomy->facts[pairs[i].tops[k]].next, pairs[i].tops[k]);
        bool swap = sn_dot(sn_sub(sn_head_of(anatomy, knees[0]), sn_head_of(anatomy, knees[1])), left) < 0;
        SN_EACH_SIDE(side) {
            take_leg(anatomy, kind, side, pairs[i].tops[(side == SINEW_SIDE_RIGHT) != swap], up);
            if (anatomy->chains[kind][side].count < 2)
                return drop_legs(anatomy);
        }
    }
    if (anatomy->convention != SINEW_NAMES_BIPED)
        anatomy->convention = SINEW_NAMES_OTHER; /* a few names were a person's by chance */
    return true;
}
