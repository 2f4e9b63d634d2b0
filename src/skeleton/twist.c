/* Finding, adding and driving twist bones. */
#include "skeleton/twist.h"

#include <string.h>

#include "base/text.h"
#include "sinew/markers.h"
#include "skeleton/anatomy.h"

void sinew_twist_defaults_into(sinew_twist_options *made, size_t size) {
    sinew_twist_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

/* What follows "<stem>_twist<between><integer>", or NULL. */
static const char *after_twist(const char *name, const char *stem, size_t stem_length, const char *between) {
    if (strncmp(name, stem, stem_length) != 0 || !sn_starts_with_folded(name + stem_length, "_twist"))
        return NULL;
    name += stem_length + strlen("_twist");
    if (!sn_starts_with_folded(name, between) || !sn_is_digit(name[strlen(between)]))
        return NULL;
    for (name += strlen(between); sn_is_digit(*name);)
        name++;
    return name;
}

bool sinew_is_twist_bone(const sinew_skeleton *skeleton, int bone, const sinew_twist_options *options) {
    sinew_twist_options chosen = sinew_twist_defaults();
    sn_overlay_options(&chosen, options);
    const sinew_bone *child = sinew_skeleton_bone(skeleton, bone);
    if (child->parent < 0)
        return false;
    const char *limb = skeleton->bones[child->parent].name;
    size_t length = strlen(limb);
    const char *rest = after_twist(child->name, limb, length, "");
    if (rest && !*rest)
        return true;
    if (!chosen.unreal_names || length < 2 || sinew_name_side(limb + length - 2) == SINEW_SIDE_MIDDLE)
        return false;
    rest = after_twist(child->name, limb, length - 2, "_");
    return rest && strcmp(rest, limb + length - 2) == 0;
}

bool sn_measure_twist_limb(const sinew_skeleton *skeleton, int bone, const sinew_twist_options *options,
                           sn_twist_limb *limb) {
    const sinew_bone *bones = skeleton->bones;
    int far[2] = {-1, -1}; /* of other children, and of twist bones */
    float distances[2] = {SN_TWIST_GAP, -1};
    for (int i = bone + 1; i < skeleton->count; i++) {
        if (bones[i].parent != bone)
            continue;
        int kind = sinew_is_twist_bone(skeleton, i, options);
        float distance = sn_distance(bones[i].head, bones[bone].head);
        if (distance > distances[kind]) {
            far[kind] = i;
            distances[kind] = distance;
        }
    }
    if (far[1] < 0)
        return false;
    sinew_vec3 along_bone = sn_sub(bones[bone].tail, bones[bone].head);
    sinew_vec3 toward = sn_sub(bones[sn_either_bone(far[0], far[1])].head, bones[bone].head);
    *limb = (sn_twist_limb){.far_child = far[0],
                            .axis = sn_unit_or(toward, sn_unit(along_bone)),
                            .length = far[0] >= 0 ? distances[0] : sn_length(along_bone),
                            .furthest_twist = -INFINITY};
    for (int i = bone + 1; i < skeleton->count; i++)
        if (bones[i].parent == bone && sinew_is_twist_bone(skeleton, i, options))
            limb->furthest_twist =
                sn_max(limb->furthest_twist, sn_dot(sn_sub(bones[i].head, bones[bone].head), limb->axis));
    return true;
}

static const sinew_twist_options either_spelling = {.size = sizeof(sinew_twist_options), .unreal_names = true};

/* Even steps from the joint above to the joint below: no stretch of skin takes more of the roll than another. */
static sinew_status add_to_limb(sn_arena *scratch, sinew_skeleton *skeleton, const sinew_anatomy *anatomy, int index,
                                int count) {
    sinew_bone limb = skeleton->bones[index];
    int next = anatomy->facts[index].next;
    sinew_vec3 end = next >= 0 ? skeleton->bones[next].head : limb.tail;
    sn_twist_limb existing;
    if (sn_measure_twist_limb(skeleton, index, &either_spelling, &existing) || !(sn_distance(end, limb.head) > 0))
        return SINEW_OK;
    for (int i = 0; i < count; i++) {
        sinew_bone twist = sinew_bone_defaults();
        twist.name = sn_arena_format(scratch, "%s_twist%d", limb.name, i);
        SN_TRY(sn_arena_status(scratch));
        twist.parent = index;
        twist.head = sn_lerp(limb.head, end, (float)(i + 1) / (float)(count + 1));
        twist.tail = sn_lerp(limb.head, end, (float)(i + 2) / (float)(count + 1));
        twist.rotation = limb.rotation;
        twist.part = limb.part;
        twist.deforms = limb.deforms;
        SN_TRY(sinew_skeleton_add(scratch->context, skeleton, &twist));
    }
    return SINEW_OK;
}

static bool is_limb(sinew_body_part part) {
    return part == SINEW_PART_UPPER_ARM || part == SINEW_PART_FOREARM || part == SINEW_PART_UPPER_LEG ||
           part == SINEW_PART_LOWER_LEG;
}

sinew_status sinew_add_twist_bones(sinew_context *context, sinew_skeleton *skeleton, int count) {
    if (count < 0 || count > SINEW_MAX_TWIST)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "%d twist bones a limb were asked for. Choose 0 to %d.", count,
                       SINEW_MAX_TWIST);
    if (count == 0)
        return SINEW_OK;
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(context, skeleton, &anatomy));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = SINEW_OK;
    int old_count = skeleton->count;
    uint32_t old_id = skeleton->largest_id;
    for (int i = 0; i < old_count && status == SINEW_OK; i++) {
        const sn_bone_facts *facts = &anatomy->facts[i];
        bool limb = anatomy->plan == SINEW_PLAN_OTHER ? is_limb(skeleton->bones[i].part)
                                                      : facts->role.chain != SINEW_CHAIN_NONE && is_limb(facts->part);
        if (limb && !sinew_is_twist_bone(skeleton, i, &either_spelling))
            status = add_to_limb(&scratch, skeleton, anatomy, i, count);
    }
    if (status != SINEW_OK) {
        skeleton->count = old_count;
        skeleton->largest_id = old_id;
    }
    sn_arena_free(&scratch);
    sinew_anatomy_destroy(anatomy);
    return status;
}

static sinew_quat rest_rotation(const sinew_skeleton *skeleton, int bone) {
    return sn_quat_mul(sn_quat_inverse(sn_parent_rotation(skeleton, bone)), skeleton->bones[bone].rotation);
}

/* The angle about the axis in a rotation that is split into a swing and a roll, from -pi to pi. */
static float roll_of(sinew_quat turn, sinew_vec3 axis) {
    float along = sn_dot(sn_vec3(turn.x, turn.y, turn.z), axis);
    return 2 * (turn.w < 0 ? atan2f(-along, -turn.w) : atan2f(along, turn.w));
}

/* An upper limb's next joint is a hinge, whose roll is not the limb's to take. */
static bool ends_in_wrist(const sinew_bone *limb) {
    sinew_side side;
    sn_words upper = SN_WORD(UPPER_ARM) | SN_WORD(ARM) | SN_WORD(UPPER_LEG);
    return limb->part != SINEW_PART_UPPER_ARM && limb->part != SINEW_PART_UPPER_LEG &&
           !(sn_read_words(limb->name, &side) & upper);
}

/* Rolls a limb about its own axis, and leaves its children as they were turned. */
static void roll_limb(const sinew_skeleton *skeleton, int bone, sinew_quat roll, sinew_transform *pose) {
    pose[bone].rotation = sn_quat_unit(sn_quat_mul(pose[bone].rotation, roll));
    for (int i = bone + 1; i < skeleton->count; i++)
        if (skeleton->bones[i].parent == bone)
            pose[i].rotation = sn_quat_unit(sn_quat_mul(sn_quat_inverse(roll), pose[i].rotation));
}

static void drive_limb(const sinew_skeleton *skeleton, int bone, const sn_twist_limb *limb, sinew_far_end far_end,
                       sinew_transform *pose) {
    const sinew_bone *bones = skeleton->bones;
    sinew_vec3 axis = sn_rotate(sn_quat_inverse(bones[bone].rotation), limb->axis);
    float own = roll_of(sn_quat_mul(sn_quat_inverse(rest_rotation(skeleton, bone)), pose[bone].rotation), axis);
    float whole = own;
    if (limb->far_child >= 0 && ends_in_wrist(&bones[bone])) {
        sinew_quat rest = rest_rotation(skeleton, limb->far_child);
        whole += roll_of(sn_quat_mul(pose[limb->far_child].rotation, sn_quat_inverse(rest)), axis);
        whole = remainderf(whole, 2 * SN_PI);
    }
    bool limb_rolls = far_end == SINEW_FAR_END_PARENT || limb->far_child < 0 || !ends_in_wrist(&bones[bone]);
    float kept = limb_rolls ? whole : 0;
    roll_limb(skeleton, bone, sn_quat_about(axis, kept - own), pose);
    float length = far_end == SINEW_FAR_END_TWIST ? limb->furthest_twist : sn_max(limb->length, limb->furthest_twist);
    for (int i = bone + 1; i < skeleton->count; i++) {
        if (bones[i].parent != bone || !sinew_is_twist_bone(skeleton, i, &either_spelling))
            continue;
        float along = sn_dot(sn_sub(bones[i].head, bones[bone].head), limb->axis);
        /* An upper limb has to roll for its hinge. If its own weight lies at its top, nothing below may turn back. */
        float share =
            far_end == SINEW_FAR_END_TWIST && limb_rolls ? 1 : sn_clamp(along / sn_max(length, SN_TWIST_GAP), 0, 1);
        pose[i].rotation = sn_quat_mul(sn_quat_about(axis, share * whole - kept), rest_rotation(skeleton, i));
    }
}

void sinew_drive_twist(const sinew_skeleton *skeleton, sinew_far_end far_end, sinew_transform *pose) {
    uint8_t limbs[SINEW_MAX_BONES / 8 + 1];
    memset(limbs, 0, (size_t)skeleton->count / 8 + 1);
    for (int i = 0; i < skeleton->count; i++)
        if (sinew_is_twist_bone(skeleton, i, &either_spelling))
            limbs[skeleton->bones[i].parent / 8] |= (uint8_t)(1 << skeleton->bones[i].parent % 8);
    for (int i = 0; i < skeleton->count; i++) {
        sn_twist_limb limb;
        if ((limbs[i / 8] >> i % 8 & 1) && sn_measure_twist_limb(skeleton, i, &either_spelling, &limb))
            drive_limb(skeleton, i, &limb, far_end, pose);
    }
}
