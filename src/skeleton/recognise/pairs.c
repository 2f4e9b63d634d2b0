/* Finds limbs as branches that mirror each other, by name where names have sides and otherwise by shape. */
#include "skeleton/anatomy.h"

#define NO_LIMB_WORDS                                                                                                  \
    (SN_WORDS_OF_STRAYS | SN_WORD(EAR) | SN_WORD(EYE) | SN_WORD(JAW) | SN_WORD(TAIL) | SN_WORD(SPINE) | SN_WORD(END))

static const float twin_tolerance = 0.2f; /* of the limb's length */

static int named_twin(const sinew_anatomy *anatomy, int bone) {
    int twin = bone < 0 ? bone : sinew_skeleton_twin(anatomy->skeleton, bone);
    return twin == bone ? -1 : twin;
}

static float link_length(const sinew_anatomy *anatomy, int bone) {
    int next = bone < 0 ? -1 : anatomy->facts[bone].next;
    return next < 0 ? 0 : anatomy->facts[bone].reach - anatomy->facts[next].reach;
}

/* The two halves of a spine that grows from its middle may be equally long, but not bone for bone. */
static float difference_of_links(const sinew_anatomy *anatomy, int a, int b) {
    float sum = 0;
    while (a >= 0 || b >= 0) {
        sum += fabsf(link_length(anatomy, a) - link_length(anatomy, b));
        a = a < 0 ? a : anatomy->facts[a].next;
        b = b < 0 ? b : anatomy->facts[b].next;
    }
    return sum;
}

/* Mirror images are equally long and equally far from their parent. A tie goes to twins that lie apart along X. */
static float mismatch(const sinew_anatomy *anatomy, int a, int b) {
    sinew_vec3 centre = sn_head_of(anatomy, sn_parent_of(anatomy, a));
    sinew_vec3 tip_a = sn_head_of(anatomy, sn_tip_of(anatomy, a)), tip_b = sn_head_of(anatomy, sn_tip_of(anatomy, b));
    float reach = anatomy->facts[a].reach;
    float error = sn_max(fabsf(reach - anatomy->facts[b].reach), 0.6f * difference_of_links(anatomy, a, b)) +
                  fabsf(sn_distance(tip_a, centre) - sn_distance(tip_b, centre)) +
                  fabsf(sn_distance(sn_head_of(anatomy, a), centre) - sn_distance(sn_head_of(anatomy, b), centre));
    return error / reach + 0.05f * (1 - fabsf(sn_unit(sn_sub(tip_a, tip_b)).x));
}

static int likest_sibling(const sinew_anatomy *anatomy, int bone) {
    int parent = sn_parent_of(anatomy, bone), best = -1;
    float least = twin_tolerance;
    if (parent < 0 || !(anatomy->facts[bone].reach > 0))
        return -1;
    for (int i = parent + 1; i < anatomy->skeleton->count; i++) {
        if (i == bone || sn_parent_of(anatomy, i) != parent || sn_says(anatomy, i, NO_LIMB_WORDS))
            continue;
        float error = mismatch(anatomy, bone, i);
        if (error < least) {
            best = i;
            least = error;
        }
    }
    return best;
}

static int twin_limb(const sinew_anatomy *anatomy, int bone) {
    if (sn_says(anatomy, bone, NO_LIMB_WORDS))
        return -1;
    int twin = named_twin(anatomy, bone);
    if (twin >= 0)
        return named_twin(anatomy, sn_parent_of(anatomy, bone)) < 0 ? twin : -1;
    twin = likest_sibling(anatomy, bone);
    return twin >= 0 && likest_sibling(anatomy, twin) == bone ? twin : -1;
}

static sn_limb_pair describe_pair(const sinew_anatomy *anatomy, int a, int b) {
    bool swap = anatomy->facts[a].side == SINEW_SIDE_RIGHT;
    sn_limb_pair pair = {
        .tops = {swap ? b : a, swap ? a : b},
        .top = sn_lerp(sn_head_of(anatomy, a), sn_head_of(anatomy, b), 0.5f),
        .tip = sn_lerp(sn_head_of(anatomy, sn_tip_of(anatomy, a)), sn_head_of(anatomy, sn_tip_of(anatomy, b)), 0.5f),
        .reach = anatomy->facts[a].reach,
    };
    for (int bone = a; bone >= 0; bone = anatomy->facts[bone].next)
        pair.words |= anatomy->facts[bone].words;
    return pair;
}

static bool lies_in_pair(const sinew_anatomy *anatomy, int bone, const sn_limb_pair *pairs, int count) {
    for (int i = 0; i < 2 * count; i++)
        if (sn_bone_is_under(anatomy->skeleton, bone, pairs[i / 2].tops[i % 2]))
            return true;
    return false;
}

int sn_find_limb_pairs(const sinew_anatomy *anatomy, sn_limb_pair pairs[SN_PAIRS_KEPT]) {
    int count = 0;
    for (int bone = 0; bone < anatomy->skeleton->count; bone++) {
        int twin = lies_in_pair(anatomy, bone, pairs, count) ? -1 : twin_limb(anatomy, bone);
        if (twin < bone || sn_is_below(anatomy, twin, bone))
            continue;
        sn_limb_pair pair = describe_pair(anatomy, bone, twin);
        if (!(pair.reach > 0) && !(pair.words & (SN_WORD(ARM) | SN_WORD(LEG))))
            continue;
        if (count < SN_PAIRS_KEPT)
            count++;
        else if (pair.reach <= pairs[count - 1].reach)
            continue;
        int at = count - 1;
        for (; at > 0 && pairs[at - 1].reach < pair.reach; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = pair;
    }
    return count;
}
