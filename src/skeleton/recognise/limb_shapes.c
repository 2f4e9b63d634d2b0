/* A person's limbs where names do not tell: which pairs of branches they are, and which joints in those. */
#include "skeleton/anatomy.h"

static sinew_vec3 way_between(const sinew_anatomy *anatomy, int from, int to) {
    return sn_sub(sn_head_of(anatomy, to), sn_head_of(anatomy, from));
}

static float length_between(const sinew_anatomy *anatomy, int from, int to) {
    return sn_length(way_between(anatomy, from, to));
}

/* Legs point away from the arms. */
static float hang_from(const sn_limb_pair *pair, const sn_limb_pair *other) {
    return sn_dot(sn_unit(sn_sub(pair->tip, pair->top)), sn_unit(sn_sub(pair->top, other->top)));
}

static float legness(const sn_limb_pair *pair, const sn_limb_pair *other) {
    return hang_from(pair, other) +
           2 * (float)(((pair->words & SN_WORDS_OF_LEGS) != 0) - ((pair->words & SN_WORDS_OF_ARMS) != 0));
}

/* Nothing of a person is far below the feet. A fish's tail is far behind its fins. */
static bool ends_the_body(const sinew_anatomy *anatomy, const sn_limb_pair *legs, sinew_vec3 up) {
    int knee = anatomy->facts[legs->tops[0]].next;
    float allowed = (knee >= 0 && anatomy->facts[knee].next >= 0 ? 0.7f : 2) * legs->reach; /* it may end at the knee */
    for (int i = 0; i < anatomy->skeleton->count; i++)
        if (anatomy->skeleton->bones[i].deforms && sn_parent_of(anatomy, i) >= 0 &&
            sn_dot(sn_sub(legs->tip, sn_head_of(anatomy, i)), up) > allowed)
            return false;
    return true;
}

/* 0 if the two cannot be a person's. Long limbs count most, unless they stand on their head or point up as ears do. */
static float likeness(const sinew_anatomy *anatomy, const sn_limb_pair *arms, const sn_limb_pair *legs) {
    sinew_vec3 up = sn_unit(sn_sub(arms->top, legs->top));
    bool upright = !(legs->reach > 0) || hang_from(legs, arms) > 0.7f;
    bool all_legs = (arms->words & SN_WORDS_OF_LEGS) && !(arms->words & SN_WORDS_OF_ARMS);
    bool has_trunk = sn_distance(arms->top, legs->top) > 0.15f * sn_max(arms->reach, legs->reach);
    if (!upright || !has_trunk || all_legs || legness(legs, arms) < sn_max(0.7f, legness(arms, legs)) ||
        !((legs->words & SN_WORDS_OF_LEGS) || ends_the_body(anatomy, legs, up)))
        return 0;
    float score = up.y < -0.7f ? 0.1f : 1;
    for (int i = 0; i < 2; i++) {
        const sn_limb_pair *pair = i ? legs : arms;
        score *= sn_max(pair->reach, 1e-9f) * (pair->words & (i ? SN_WORDS_OF_LEGS : SN_WORDS_OF_ARMS) ? 4 : 1);
    }
    sinew_vec3 raised = sn_sub(arms->tip, arms->top);
    return score * (sn_dot(raised, up) > 0.5f * arms->reach ? 0.2f : 1);
}

bool sn_choose_limb_pairs(const sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count, const sn_limb_pair **arms,
                          const sn_limb_pair **legs) {
    float best = 0;
    for (int i = 0; i < count * count; i++) {
        float score = i / count == i % count ? 0 : likeness(anatomy, &pairs[i / count], &pairs[i % count]);
        if (score > best) {
            best = score;
            *arms = &pairs[i / count];
            *legs = &pairs[i % count];
        }
    }
    return best > 0;
}

/* The joint after the next, if the next only cuts a straight bone in two. Otherwise -1. */
static int past_cut(const sinew_anatomy *anatomy, int bone) {
    int cut = bone < 0 ? -1 : sn_next_joint(anatomy, bone, 0), end = cut < 0 ? -1 : sn_next_joint(anatomy, cut, 0);
    bool straight = end >= 0 && sn_count_children(anatomy, cut) == 1 &&
                    sn_angle(way_between(anatomy, bone, cut), way_between(anatomy, cut, end)) < sn_radians(15);
    return straight ? end : -1;
}

/* A forearm in two halves is not to be taken for a forearm and a hand. */
static bool is_cut_evenly(const sinew_anatomy *anatomy, sn_limb limb) {
    float lower = length_between(anatomy, limb.lower, limb.end);
    return lower > 0.7f * length_between(anatomy, limb.upper, limb.lower) &&
           length_between(anatomy, limb.lower, sn_next_joint(anatomy, limb.lower, 0)) < 0.62f * lower;
}

/* The upper and the lower limb are long and much alike. `apart` runs from this limb's tip to its twin's, for arms. */
static float fitness(const sinew_anatomy *anatomy, const sn_limb_pair *pair, sn_limb limb, sinew_vec3 apart) {
    float upper = length_between(anatomy, limb.upper, limb.lower),
          lower = length_between(anatomy, limb.lower, limb.end);
    float score = sn_square(sn_min(upper, lower));
    if (sn_count_children(anatomy, limb.end) > 2)
        score *= 3; /* fingers or toes start here */
    float from_middle = fabsf(sn_dot(sn_sub(sn_head_of(anatomy, limb.upper), pair->top), apart));
    if (sn_length(apart) > 0 && from_middle < 0.17f * (upper + lower))
        score *= 0.1f; /* a collarbone starts here */
    return score;
}

static sn_limb fittest_limb(const sinew_anatomy *anatomy, const sn_limb_pair *pair, int which, sinew_vec3 apart) {
    sn_limb best = {pair->tops[which], sn_next_joint(anatomy, pair->tops[which], 0), -1};
    float greatest = 0;
    for (int upper = best.upper, lower = best.lower; lower >= 0;) {
        int end = sn_next_joint(anatomy, lower, 0), middle = past_cut(anatomy, upper);
        const sn_limb tried[] = {{upper, lower, end}, {upper, middle, past_cut(anatomy, middle)}};
        for (size_t i = 0; i < SN_COUNT(tried) && tried[i].end >= 0; i++) {
            float score = fitness(anatomy, pair, tried[i], apart);
            if (score > greatest && (i == 0 || is_cut_evenly(anatomy, tried[i]))) {
                best = tried[i];
                greatest = score;
            }
        }
        upper = lower;
        lower = end;
    }
    return best;
}

sn_limb sn_arm_by_shape(const sinew_anatomy *anatomy, const sn_limb_pair *pair, int which) {
    return fittest_limb(
        anatomy, pair, which,
        sn_unit(way_between(anatomy, sn_tip_of(anatomy, pair->tops[which]), sn_tip_of(anatomy, pair->tops[!which]))));
}

/* A foot that hangs from a control above the leg, and stands where the leg ends, or would end. */
static int find_loose_foot(const sinew_anatomy *anatomy, sn_limb leg) {
    sinew_vec3 thigh = way_between(anatomy, leg.upper, leg.lower);
    sinew_vec3 ankle = leg.end >= 0 ? sn_head_of(anatomy, leg.end) : sn_add(sn_head_of(anatomy, leg.lower), thigh);
    float least = (leg.end >= 0 ? 0.5f : 0.9f) * sn_length(thigh);
    int best = -1;
    for (int i = 0; i < anatomy->skeleton->count; i++) {
        int parent = sn_parent_of(anatomy, i);
        float distance = sn_distance(sn_head_of(anatomy, i), ankle);
        if (distance < least && anatomy->skeleton->bones[i].deforms &&
            !sn_bone_is_under(anatomy->skeleton, leg.upper, i) &&
            (parent < 0 || sn_is_below(anatomy, leg.upper, parent))) {
            best = i;
            least = distance;
        }
    }
    return best;
}

sn_limb sn_leg_by_shape(const sinew_anatomy *anatomy, const sn_limb_pair *pair, int which) {
    sn_limb leg = fittest_limb(anatomy, pair, which, sn_vec3(0, 0, 0));
    if (leg.lower < 0)
        return leg;
    int above = sn_parent_of(anatomy, leg.upper);
    if (leg.upper != pair->tops[which] &&
        sn_dot(way_between(anatomy, above, leg.upper), sn_unit(sn_sub(pair->tip, pair->top))) >
            0.5f * length_between(anatomy, leg.upper, leg.lower))
        leg = (sn_limb){above, leg.upper, leg.end}; /* three long bones, as a bird has: the thigh is the first */
    if (leg.end >= 0 && anatomy->facts[leg.end].next >= 0)
        return leg;
    int loose = find_loose_foot(anatomy, leg); /* of two in one place, the foot is the one with skin or with toes */
    if (loose >= 0 && (leg.end < 0 || !anatomy->skeleton->bones[leg.end].deforms || anatomy->facts[loose].next >= 0))
        leg.end = loose;
    return leg;
}
