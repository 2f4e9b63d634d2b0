#include "weights/bearers.h"

#include <string.h>

#include "skeleton/anatomy.h"

/* "tip" is left out: a tail's or an ear's tip is a real bone. */
static bool is_named_as_marker(const sinew_anatomy *anatomy, int bone) {
    const char *name = anatomy->skeleton->bones[bone].name;
    return sn_says(anatomy, bone, SN_WORD(END)) && !strstr(name, "tip") && !strstr(name, "Tip");
}

static bool is_end_marker(const sinew_anatomy *anatomy, int bone) {
    const sn_bone_facts *facts = &anatomy->facts[bone];
    int parent = sn_parent_of(anatomy, bone);
    if (facts->next >= 0 || parent < 0 || facts->role.chain != SINEW_CHAIN_NONE)
        return false;
    bool is_fourth_knuckle = facts->part == SINEW_PART_FINGER && anatomy->facts[parent].role.link == 2;
    return is_fourth_knuckle || is_named_as_marker(anatomy, bone);
}

/* A control or a socket. Some rigs skin a paw or a hoof to its IK bone, so one on a limb's end is kept. */
static bool is_control(const sinew_anatomy *anatomy, int bone) {
    const sn_bone_facts *facts = &anatomy->facts[bone];
    return (facts->words & SN_WORD(CONTROL)) && facts->role.chain == SINEW_CHAIN_NONE &&
           anatomy->plan == SINEW_PLAN_HUMANOID;
}

/* Above the hips, and nearer to the feet than to them. */
static bool is_ground_root(const sinew_anatomy *anatomy, int bone) {
    int hips = sn_hips_of(anatomy);
    if (!sn_is_below(anatomy, hips, bone))
        return false;
    sinew_vec3 up = sn_rotate(anatomy->orientation, sn_vec3(0, 1, 0));
    float lowest = INFINITY, height = sn_dot(sn_head_of(anatomy, bone), up);
    for (int other = 0; other < anatomy->skeleton->count; other++)
        if (anatomy->facts[other].role.chain != SINEW_CHAIN_NONE)
            lowest = sn_min(lowest, sn_dot(sn_head_of(anatomy, other), up));
    return height - lowest < 0.25f * (sn_dot(sn_head_of(anatomy, hips), up) - lowest);
}

static bool is_of_body(const sinew_anatomy *anatomy, const bool *wanted, int bone) {
    return wanted[bone] || anatomy->facts[bone].role.chain != SINEW_CHAIN_NONE;
}

/* IK goals and poles hang beside the body, whatever they are called. A bone that was just added hangs from it. */
static bool hangs_beside_body(const sinew_anatomy *anatomy, const bool *wanted, int bone) {
    for (int above = bone; above >= 0; above = sn_parent_of(anatomy, above))
        if (is_of_body(anatomy, wanted, above))
            return false;
    for (int below = bone + 1; below < anatomy->skeleton->count; below++)
        if (is_of_body(anatomy, wanted, below) && sn_is_below(anatomy, below, bone))
            return false;
    return anatomy->plan == SINEW_PLAN_HUMANOID || anatomy->plan == SINEW_PLAN_QUADRUPED;
}

sinew_status sn_choose_bearers(sinew_context *context, sinew_skeleton *skeleton, const bool *wanted) {
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(context, skeleton, &anatomy));
    /* A skin that leaves out some of its end markers lists the others on purpose. */
    bool is_chosen = false;
    for (int index = 0; index < skeleton->count; index++)
        is_chosen |= !skeleton->bones[index].deforms && is_end_marker(anatomy, index);
    bool was_weighted = memchr(wanted, true, (size_t)skeleton->count) != NULL;
    int left = 0;
    for (int index = 0; index < skeleton->count; index++) {
        sinew_bone *bone = &skeleton->bones[index];
        if (bone->part == SINEW_PART_UNKNOWN)
            bone->part = anatomy->facts[index].part;
        bool is_helper = (!is_chosen && is_end_marker(anatomy, index)) || is_control(anatomy, index) ||
                         is_ground_root(anatomy, index) || (was_weighted && hangs_beside_body(anatomy, wanted, index));
        bone->deforms = wanted[index] || (bone->deforms && !is_helper);
        left += bone->deforms;
    }
    for (int index = 0; left == 0 && index < skeleton->count; index++)
        skeleton->bones[index].deforms = anatomy->skeleton->bones[index].deforms;
    sinew_anatomy_destroy(anatomy);
    return SINEW_OK;
}
