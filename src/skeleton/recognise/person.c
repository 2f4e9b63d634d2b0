/* A person's arms and legs, by the words in their names, or else by their shape. */
#include "skeleton/anatomy.h"

typedef struct limb_words {
    sn_words upper, plain, joint, lower, end; /* thigh, leg, hip, shin, foot */
} limb_words;

enum { ARMS, LEGS };

static const limb_words words_of[] = {
    [ARMS] = {SN_WORD(UPPER_ARM), SN_WORD(ARM), SN_WORD(SHOULDER), SN_WORD(FOREARM), SN_WORD(HAND) | SN_WORD(PALM)},
    [LEGS] = {SN_WORD(UPPER_LEG), SN_WORD(LEG), SN_WORD(HIP), SN_WORD(LOWER_LEG), SN_WORD(FOOT)},
};

static const sn_limb no_limb = {-1, -1, -1};

/* The topmost of the nearest run of ancestors with the word: a limb may be cut in two for twisting. */
static int ancestor_saying(const sinew_anatomy *anatomy, int bone, sn_words word) {
    sinew_side side = anatomy->facts[bone].side;
    int found = -1;
    for (bone = sn_parent_of(anatomy, bone); bone >= 0; bone = sn_parent_of(anatomy, bone)) {
        bool says = sn_says(anatomy, bone, word) && anatomy->facts[bone].side == side;
        if (says && anatomy->facts[bone].trust > 0)
            return bone;
        if (says && !sn_says(anatomy, bone, SN_WORD(TWIST) | (found >= 0 ? SN_WORDS_OF_STRAYS : 0)))
            found = bone;
        else if (found >= 0)
            break;
    }
    return found;
}

/* Palms side by side are the roots of fingers, not a hand. */
static bool is_one_of_many(const sinew_anatomy *anatomy, int bone) {
    sn_words of_hands = SN_WORD(PALM) | SN_WORD(FINGER) | (SN_WORDS_OF_FINGERS & ~SN_WORD(THUMB));
    for (int i = 0; sn_says(anatomy, bone, of_hands | SN_WORD(THUMB)) && i < anatomy->skeleton->count; i++)
        if (i != bone && sn_parent_of(anatomy, i) == sn_parent_of(anatomy, bone) && sn_says(anatomy, i, of_hands))
            return true;
    return false;
}

static int find_end(const sinew_anatomy *anatomy, const limb_words *words, sinew_side side, int lower) {
    int end = -1;
    for (int i = anatomy->skeleton->count - 1; i > lower; i--)
        if (sn_says(anatomy, i, words->end) && !sn_says(anatomy, i, SN_WORDS_OF_STRAYS | SN_WORD(TWIST)) &&
            sn_is_below(anatomy, i, lower) && (end < 0 || anatomy->facts[i].trust >= anatomy->facts[end].trust))
            end = i;
    if (end >= 0)
        return is_one_of_many(anatomy, end) ? -1 : end;
    int loose = sn_find_worded(anatomy, words->end, side, -1), child = sn_next_joint(anatomy, lower, words->lower);
    bool usable = loose >= 0 && anatomy->skeleton->bones[loose].deforms && !sn_is_below(anatomy, lower, loose) &&
                  (!sn_says(anatomy, loose, SN_WORD(CONTROL)) || child < 0 || sn_says(anatomy, child, SN_WORD(END)));
    return usable ? loose : child >= 0 && !is_one_of_many(anatomy, child) ? child : -1;
}

static sn_limb limb_by_words(const sinew_anatomy *anatomy, const limb_words *words, sinew_side side) {
    sn_limb found = no_limb;
    found.lower = sn_find_worded(anatomy, words->lower, side, -1);
    int upper = sn_find_worded(anatomy, words->upper, side, -1);
    if (found.lower < 0 || sn_says(anatomy, found.lower, SN_WORD(CONTROL))) { /* LeftUpLeg, then a plain LeftLeg */
        int plain = upper < 0 ? -1 : sn_find_worded(anatomy, words->plain, side, upper);
        found.lower = plain >= 0 ? plain : upper >= 0 ? sn_next_joint(anatomy, upper, words->upper) : -1;
    }
    if (found.lower < 0)
        return no_limb;
    const sn_words tried[] = {words->upper, words->plain, words->joint};
    for (size_t i = 0; i < SN_COUNT(tried) && found.upper < 0; i++)
        found.upper = ancestor_saying(anatomy, found.lower, tried[i]);
    if (found.upper < 0)
        found.upper = sn_either_bone(upper, sn_parent_of(anatomy, found.lower));
    if (found.upper < 0 || found.upper == found.lower || anatomy->facts[found.upper].side != side)
        return no_limb;
    found.end = find_end(anatomy, words, side, found.lower);
    return found;
}

static bool fill_from_pairs(const sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count, sn_limb limbs[2][2]) {
    const sn_limb_pair *chosen[2];
    if (!sn_choose_limb_pairs(anatomy, pairs, count, &chosen[ARMS], &chosen[LEGS]))
        return false;
    for (int kind = ARMS; kind <= LEGS; kind++) {
        if (limbs[kind][0].upper >= 0 && limbs[kind][1].upper >= 0)
            continue;
        for (int side = 0; side < 2; side++) {
            int taken = limbs[!kind][side].upper;
            if (taken >= 0 && sn_bone_is_under(anatomy->skeleton, taken, chosen[kind]->tops[side]))
                return false;
            limbs[kind][side] = (kind == LEGS ? sn_leg_by_shape : sn_arm_by_shape)(anatomy, chosen[kind], side);
        }
    }
    return true;
}

static sinew_vec3 across(const sinew_anatomy *anatomy, const sn_limb pair[2]) {
    return sn_sub(sn_head_of(anatomy, pair[0].upper), sn_head_of(anatomy, pair[1].upper));
}

static sinew_vec3 between(const sinew_anatomy *anatomy, const sn_limb pair[2]) {
    return sn_lerp(sn_head_of(anatomy, pair[0].upper), sn_head_of(anatomy, pair[1].upper), 0.5f);
}

static int find_toe(const sinew_anatomy *anatomy, int foot) {
    if (foot < 0)
        return -1;
    int toe = sn_find_worded(anatomy, SN_WORD(TOE), anatomy->facts[foot].side, foot);
    if (toe < 0 || sn_says(anatomy, toe, SN_WORD(CONTROL)))
        toe = sn_next_joint(anatomy, foot, 0);
    return sn_says(anatomy, toe, SN_WORD(END)) ? -1 : toe;
}

/* Toes and knees point forward. Positive if they agree with `forward`; 1 for each clear foot. */
static float facing_evidence(const sinew_anatomy *anatomy, const sn_limb legs[2], sinew_vec3 forward) {
    float evidence = 0;
    for (int i = 0; i < 2 && legs[i].end >= 0; i++) {
        sinew_vec3 hip = sn_head_of(anatomy, legs[i].upper), ankle = sn_head_of(anatomy, legs[i].end);
        int toe = anatomy->facts[legs[i].end].next;
        if (toe >= 0)
            evidence += sn_dot(sn_unit(sn_sub(sn_head_of(anatomy, toe), ankle)), forward);
        evidence += sn_dot(sn_unit(sn_sub(sn_head_of(anatomy, legs[i].lower), hip)), forward) -
                    sn_dot(sn_unit(sn_sub(ankle, hip)), forward);
    }
    return evidence;
}

static void swap_sides(sn_limb pair[2]) {
    sn_limb first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

static void orient(sinew_anatomy *anatomy, sn_limb limbs[2][2]) {
    sinew_vec3 up = sn_nearest_axis(sn_sub(between(anatomy, limbs[ARMS]), between(anatomy, limbs[LEGS])));
    bool named[2];
    for (int kind = ARMS; kind <= LEGS; kind++)
        named[kind] = anatomy->facts[limbs[kind][0].upper].side == SINEW_SIDE_LEFT;
    if (!(named[ARMS] && named[LEGS]) && sn_dot(across(anatomy, limbs[ARMS]), across(anatomy, limbs[LEGS])) < 0)
        swap_sides(limbs[named[ARMS] ? LEGS : ARMS]);
    sinew_vec3 left = sn_add(across(anatomy, limbs[ARMS]), across(anatomy, limbs[LEGS]));
    left = sn_unit_or(sn_reject(left, up), sn_perpendicular(up));
    if (sn_dot(left, sn_nearest_axis(left)) > 0.9f)
        left = sn_nearest_axis(left);
    sinew_vec3 forward = sn_cross(left, up);
    float evidence = facing_evidence(anatomy, limbs[LEGS], forward);
    /* Names with sides are believed, unless both feet say that the skeleton was mirrored. Without toes, the knees are
       enough to turn it toward glTF's +Z. */
    bool toeless = limbs[LEGS][0].end >= 0 && anatomy->facts[limbs[LEGS][0].end].next < 0;
    float doubt = toeless && forward.z < -0.9f ? 0.1f : 1.4f;
    if (named[ARMS] || named[LEGS] ? evidence < -doubt : evidence + 0.1f * (forward.z - forward.y) < 0) {
        swap_sides(limbs[ARMS]);
        swap_sides(limbs[LEGS]);
        left = sn_scale(left, -1);
    }
    anatomy->orientation = sn_quat_from_axes(left, up, sn_cross(left, up));
}

/* The topmost bone above the arm that the other arm does not share. */
static int find_collarbone(const sinew_anatomy *anatomy, int arm, int other_arm) {
    int named = sn_find_worded(anatomy, SN_WORD(COLLAR), anatomy->facts[arm].side, -1), top = -1;
    if (named >= 0 && !sn_is_below(anatomy, named, arm) && !sn_is_below(anatomy, other_arm, named)) {
        int next = anatomy->facts[named].next; /* of two in one place, the lower has the turns of both */
        return sn_says(anatomy, next, SN_WORD(COLLAR)) && sn_coincide(anatomy, named, next) ? next : named;
    }
    for (int bone = sn_parent_of(anatomy, arm); bone >= 0 && !sn_is_below(anatomy, other_arm, bone);
         bone = sn_parent_of(anatomy, bone))
        top = bone;
    return top;
}

bool sn_recognise_person(sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count) {
    sn_limb limbs[2][2];
    bool whole = true;
    for (int i = 0; i < 4; i++) {
        limbs[i / 2][i % 2] = limb_by_words(anatomy, &words_of[i / 2], i % 2 ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT);
        whole = whole && limbs[i / 2][i % 2].upper >= 0;
    }
    if (!whole && !fill_from_pairs(anatomy, pairs, count, limbs))
        return false;
    for (int i = 0; i < 4; i++) { /* no bone may serve two limbs */
        for (int j = 0; j < 4; j++) {
            const sn_limb *a = &limbs[i / 2][i % 2], *b = &limbs[j / 2][j % 2];
            if (i != j && (a->upper == b->upper || a->upper == b->lower || a->upper == b->end))
                return false;
        }
    }
    orient(anatomy, limbs);
    for (int i = 0; i < 4; i++) {
        const sn_limb *found = &limbs[i / 2][i % 2];
        sinew_chain upper = i / 2 == ARMS ? SINEW_CHAIN_UPPER_ARM : SINEW_CHAIN_UPPER_LEG;
        sn_give_role(anatomy, upper, (sinew_side)(SINEW_SIDE_LEFT + i % 2), found->upper);
    }
    SN_EACH_SIDE(side) {
        int i = side == SINEW_SIDE_RIGHT;
        sn_give_role(anatomy, SINEW_CHAIN_FOREARM, side, limbs[ARMS][i].lower);
        sn_give_role(anatomy, SINEW_CHAIN_HAND, side, limbs[ARMS][i].end);
        sn_give_role(anatomy, SINEW_CHAIN_LOWER_LEG, side, limbs[LEGS][i].lower);
        sn_give_role(anatomy, SINEW_CHAIN_FOOT, side, limbs[LEGS][i].end);
        sn_give_role(anatomy, SINEW_CHAIN_TOE, side, find_toe(anatomy, limbs[LEGS][i].end));
        sn_give_role(anatomy, SINEW_CHAIN_SHOULDER, side,
                     find_collarbone(anatomy, limbs[ARMS][i].upper, limbs[ARMS][!i].upper));
        sn_recognise_fingers(anatomy, side);
    }
    return true;
}
