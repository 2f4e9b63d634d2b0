/* What lies between the limbs: hips, spine, neck and head, and the tail, jaw, ears and eyes. */
#include "skeleton/anatomy.h"

static const float hips_within = 0.45f; /* of the hip joints, in the greater of the leg's and the trunk's length */

/* Where a pair of limbs joins the body. */
typedef struct girdle {
    int fork; /* the lowest bone above both, or -1 */
    sinew_vec3 centre;
    float reach;
} girdle;

static girdle find_girdle(const sinew_anatomy *anatomy, sinew_chain of_people, sinew_chain of_animals) {
    sinew_chain kind = anatomy->plan == SINEW_PLAN_HUMANOID ? of_people : of_animals;
    int left = sn_first_of(anatomy, kind, SINEW_SIDE_LEFT), right = sn_first_of(anatomy, kind, SINEW_SIDE_RIGHT);
    return (girdle){sn_common_ancestor(anatomy, left, right),
                    sn_lerp(sn_head_of(anatomy, left), sn_head_of(anatomy, right), 0.5f), anatomy->facts[left].reach};
}

static bool is_free(const sinew_anatomy *anatomy, int bone) {
    return bone >= 0 && anatomy->facts[bone].role.chain == SINEW_CHAIN_NONE;
}

static bool holds_a_role(const sinew_anatomy *anatomy, int bone) {
    for (int i = bone; i < anatomy->skeleton->count; i++)
        if (!is_free(anatomy, i) && sn_bone_is_under(anatomy->skeleton, i, bone))
            return true;
    return false;
}

/* The longest branch without limbs that leaves a bone in a direction. */
static int branch_toward(const sinew_anatomy *anatomy, int parent, sinew_vec3 from, sinew_vec3 direction) {
    int best = -1;
    float furthest = 0;
    for (int i = parent + 1; parent >= 0 && i < anatomy->skeleton->count; i++) {
        if (sn_parent_of(anatomy, i) != parent || anatomy->facts[i].side != SINEW_SIDE_MIDDLE ||
            sn_says(anatomy, i, SN_WORDS_OF_STRAYS | SN_WORD(END)) || holds_a_role(anatomy, i))
            continue;
        float distance = sn_dot(sn_sub(sn_head_of(anatomy, sn_tip_of(anatomy, i)), from), direction);
        if (distance > furthest) {
            best = i;
            furthest = distance;
        }
    }
    return best;
}

/* Goes up the neck to where it forks into a face, or to the last bone that is no marker. */
static int head_by_shape(const sinew_anatomy *anatomy, const girdle *arms, const girdle *legs) {
    int bone = branch_toward(anatomy, arms->fork, legs->centre, sn_unit(sn_sub(arms->centre, legs->centre)));
    for (float before = 0; bone >= 0;) {
        int next = anatomy->facts[bone].next;
        if (next < 0 || sn_count_children(anatomy, bone) > 1 || sn_says(anatomy, next, SN_WORD(END) | SN_WORD(JAW)))
            break;
        if (anatomy->facts[next].next < 0 && anatomy->skeleton->bones[bone].deforms &&
            !anatomy->skeleton->bones[next].deforms)
            break;
        float length = sn_distance(sn_head_of(anatomy, bone), sn_head_of(anatomy, next));
        if (before > 0 && anatomy->facts[next].next < 0 && length > 1.4f * before)
            break;
        before = length;
        bone = next;
    }
    return bone;
}

static int find_head(const sinew_anatomy *anatomy, const girdle *arms, const girdle *legs) {
    int head = sn_find_worded(anatomy, SN_WORD(HEAD), SINEW_SIDE_MIDDLE, arms->fork);
    if (head < 0 || sn_says(anatomy, head, SN_WORD(CONTROL)))
        head = sn_find_worded(anatomy, SN_WORD(HEAD), SINEW_SIDE_MIDDLE, -1);
    if (head < 0 || sn_says(anatomy, head, SN_WORD(CONTROL)) || holds_a_role(anatomy, head))
        head = head_by_shape(anatomy, arms, legs);
    return head;
}

/* Of `bone` and those above it, short of `stop`, the nearest to a point that is no neck. */
static int nearest_above(const sinew_anatomy *anatomy, int bone, int stop, sinew_vec3 point) {
    int best = -1;
    for (; bone > stop; bone = sn_parent_of(anatomy, bone))
        if (!sn_says(anatomy, bone, SN_WORD(NECK) | SN_WORD(HEAD)) &&
            (best < 0 || sn_distance(sn_head_of(anatomy, bone), point) < sn_distance(sn_head_of(anatomy, best), point)))
            best = bone;
    return best;
}

/* `top` is the far end of the trunk. */
static int find_hips(const sinew_anatomy *anatomy, const girdle *arms, const girdle *legs, int top) {
    float near = hips_within * sn_max(legs->reach, sn_distance(arms->centre, legs->centre));
    int named = -1, fork = sn_common_ancestor(anatomy, legs->fork, top);
    for (int bone = top; bone >= 0; bone = sn_parent_of(anatomy, bone)) {
        if (!sn_says(anatomy, bone, SN_WORD(PELVIS) | SN_WORD(HIP)) || sn_says(anatomy, bone, SN_WORD(CONTROL)))
            continue;
        bool close = sn_distance(sn_head_of(anatomy, bone), legs->centre) < near || anatomy->facts[bone].trust > 0;
        if (close && (named < 0 || anatomy->facts[bone].trust >= anatomy->facts[named].trust))
            named = bone;
    }
    bool fork_serves = fork >= 0 && (anatomy->plan == SINEW_PLAN_QUADRUPED ||
                                     sn_distance(sn_head_of(anatomy, fork), legs->centre) < near);
    if (named >= 0 && !(fork_serves && named > fork && anatomy->facts[named].trust < 2))
        return named;
    return fork_serves ? fork : nearest_above(anatomy, top, -1, legs->centre);
}

/* Gives a role to the bones below `above`, down to `last`. */
static void take_path(sinew_anatomy *anatomy, sinew_chain kind, int above, int last) {
    int path[SN_CHAIN_CAPACITY], count = 0;
    /* Character Creator's neck has no bones but those that it calls twist bones. */
    sn_words passed = SN_WORD(CONTROL) | (kind == SINEW_CHAIN_NECK ? 0 : SN_WORD(TWIST));
    if (!sn_is_below(anatomy, last, above))
        return;
    for (int bone = last; bone != above && count < SN_CHAIN_CAPACITY; bone = sn_parent_of(anatomy, bone))
        if (!sn_says(anatomy, bone, passed))
            path[count++] = bone;
    while (count > 0)
        sn_give_role(anatomy, kind, SINEW_SIDE_MIDDLE, path[--count]);
}

static void take_run(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side, int bone) {
    if (bone < 0 || sn_says(anatomy, bone, SN_WORD(CONTROL)) || holds_a_role(anatomy, bone))
        return;
    for (; is_free(anatomy, bone) && !sn_says(anatomy, bone, SN_WORD(END)); bone = anatomy->facts[bone].next) {
        sn_give_role(anatomy, kind, side, bone);
        if (kind == SINEW_CHAIN_JAW || kind == SINEW_CHAIN_EYE)
            break;
    }
}

/* An upper jaw is part of the skull, so of two the lower one counts. */
static int find_jaw(const sinew_anatomy *anatomy, int head) {
    sinew_vec3 up = sn_rotate(anatomy->orientation, sn_vec3(0, 1, 0));
    int jaw = sn_find_worded(anatomy, SN_WORD(JAW), SINEW_SIDE_MIDDLE, head);
    for (int i = jaw + 1; jaw >= 0 && i < anatomy->skeleton->count; i++)
        if (sn_says(anatomy, i, SN_WORD(JAW)) && !sn_says(anatomy, i, SN_WORDS_OF_STRAYS) &&
            sn_parent_of(anatomy, i) == sn_parent_of(anatomy, jaw) &&
            sn_dot(sn_sub(sn_head_of(anatomy, i), sn_head_of(anatomy, jaw)), up) < 0)
            jaw = i;
    return jaw;
}

static void take_appendages(sinew_anatomy *anatomy, const girdle *arms, const girdle *legs, int head) {
    int tail = sn_find_worded(anatomy, SN_WORD(TAIL), SINEW_SIDE_MIDDLE, -1);
    if (tail < 0 && anatomy->plan == SINEW_PLAN_QUADRUPED) {
        tail = branch_toward(anatomy, legs->fork, legs->centre, sn_unit(sn_sub(legs->centre, arms->centre)));
        if (sn_says(anatomy, tail, SN_WORD(SPINE) | SN_WORD(BACK) | SN_WORD(PELVIS)))
            tail = -1;
    }
    if (!sn_is_below(anatomy, tail, head))
        take_run(anatomy, SINEW_CHAIN_TAIL, SINEW_SIDE_MIDDLE, tail);
    if (head < 0)
        return;
    take_run(anatomy, SINEW_CHAIN_JAW, SINEW_SIDE_MIDDLE, find_jaw(anatomy, head));
    SN_EACH_SIDE(side) {
        take_run(anatomy, SINEW_CHAIN_EAR, side, sn_find_worded(anatomy, SN_WORD(EAR), side, -1));
        take_run(anatomy, SINEW_CHAIN_EYE, side, sn_find_worded(anatomy, SN_WORD(EYE), side, head));
    }
}

void sn_recognise_trunk(sinew_anatomy *anatomy) {
    girdle arms = find_girdle(anatomy, SINEW_CHAIN_UPPER_ARM, SINEW_CHAIN_FRONT_LEG);
    girdle legs = find_girdle(anatomy, SINEW_CHAIN_UPPER_LEG, SINEW_CHAIN_BACK_LEG);
    int head = find_head(anatomy, &arms, &legs);
    bool arms_on_trunk = sn_is_below(anatomy, arms.fork, legs.fork) && !sn_says(anatomy, arms.fork, SN_WORD(CONTROL));
    int top = head >= 0 && !arms_on_trunk ? sn_parent_of(anatomy, head) : arms.fork;
    int hips = find_hips(anatomy, &arms, &legs, top);
    if (!is_free(anatomy, hips))
        return;
    int chest = arms.fork;
    if (!sn_is_below(anatomy, chest, hips) || !sn_bone_is_under(anatomy->skeleton, top, chest))
        chest = sn_either_bone(nearest_above(anatomy, top, hips, arms.centre), hips);
    while (chest > hips && sn_says(anatomy, chest, SN_WORD(NECK)) && !sn_says(anatomy, chest, SN_WORD(SPINE)))
        chest = sn_parent_of(anatomy, chest); /* Biped hangs the collarbones from the neck */
    sn_give_role(anatomy, SINEW_CHAIN_HIPS, SINEW_SIDE_MIDDLE, hips);
    take_path(anatomy, SINEW_CHAIN_SPINE, hips, chest);
    if (sn_is_below(anatomy, head, chest))
        take_path(anatomy, SINEW_CHAIN_NECK, chest, sn_parent_of(anatomy, head));
    else
        take_run(anatomy, SINEW_CHAIN_NECK, SINEW_SIDE_MIDDLE,
                 sn_find_worded(anatomy, SN_WORD(NECK), SINEW_SIDE_MIDDLE, chest));
    sn_give_role(anatomy, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE, head);
    take_appendages(anatomy, &arms, &legs, head);
}
