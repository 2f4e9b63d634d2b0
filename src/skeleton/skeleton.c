#include "skeleton/skeleton.h"

#include <string.h>

#include "base/maths.h"

void sinew_bone_defaults_into(sinew_bone *made, size_t size) {
    sinew_bone defaults = {
        .size = sizeof defaults,
        .name = "",
        .parent = -1,
        .rotation = SN_QUAT_IDENTITY,
        .deforms = true,
        .envelope = {.weight = 1},
        .curve = {.segments = 1, .ease_in = 1, .ease_out = 1, .scale_in = {1, 1, 1}, .scale_out = {1, 1, 1}},
    };
    sn_hand_out(made, size, &defaults);
}

sinew_status sinew_skeleton_create(sinew_context *context, sinew_skeleton **skeleton) {
    *skeleton = sn_arena_new_owner(context, sizeof **skeleton);
    if (!*skeleton)
        return SINEW_ERROR_MEMORY;
    (*skeleton)->placement = SN_TRANSFORM_IDENTITY;
    return SINEW_OK;
}

sinew_status sinew_skeleton_copy(sinew_context *context, const sinew_skeleton *source, sinew_skeleton **copy) {
    SN_TRY(sinew_skeleton_create(context, copy));
    (*copy)->placement = source->placement;
    sinew_status status = SINEW_OK;
    for (int i = 0; i < source->count && status == SINEW_OK; i++)
        status = sinew_skeleton_add(context, *copy, &source->bones[i]);
    if (status != SINEW_OK) {
        sinew_skeleton_destroy(*copy);
        *copy = NULL;
    }
    return status;
}

void sinew_skeleton_destroy(sinew_skeleton *skeleton) {
    if (skeleton)
        sn_arena_free(&skeleton->memory);
}

static bool has_finite_shape(const sinew_bone *bone) {
    const sinew_bone_curve *curve = &bone->curve;
    const sinew_envelope *envelope = &bone->envelope;
    const float values[] = {curve->ease_in,        curve->ease_out,       curve->roll_in,      curve->roll_out,
                            curve->offset_in.x,    curve->offset_in.y,    curve->offset_out.x, curve->offset_out.y,
                            envelope->head_radius, envelope->tail_radius, envelope->distance,  envelope->weight};
    bool finite = sn_finite(curve->scale_in) && sn_finite(curve->scale_out);
    for (size_t i = 0; i < SN_COUNT(values); i++)
        finite = finite && isfinite(values[i]);
    return finite;
}

static uint32_t free_id(const sinew_skeleton *skeleton) {
    if (skeleton->largest_id < UINT32_MAX)
        return skeleton->largest_id + 1;
    uint32_t id = 1;
    while (sinew_skeleton_find_id(skeleton, id) >= 0)
        id++;
    return id;
}

static sinew_status check_bone(sinew_context *context, const sinew_bone *bone, int index) {
    if (bone->parent < -1 || bone->parent >= index)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "bone \"%s\" comes before its parent. List parents first.",
                       bone->name);
    if (!sn_finite(bone->head) || !sn_finite(bone->tail) || !isfinite(sn_quat_dot(bone->rotation, bone->rotation)))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "bone \"%s\" has a place or rotation that is not a number.",
                       bone->name);
    if (bone->curve.segments < 1 || bone->curve.segments > SINEW_MAX_SEGMENTS)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "bone \"%s\" has %d segments. Give it 1 to %d.", bone->name,
                       bone->curve.segments, SINEW_MAX_SEGMENTS);
    if (!has_finite_shape(bone))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "bone \"%s\" has a curve or an envelope that is not a number.",
                       bone->name);
    if ((unsigned)bone->part > SINEW_PART_TAIL)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "bone \"%s\" has the body part %d, which is not known.",
                       bone->name, (int)bone->part);
    return SINEW_OK;
}

/* Writes slot `index`, which may be the one past the end. `given` may point into the skeleton itself. */
static sinew_status store_bone(sinew_context *context, sinew_skeleton *skeleton, int index, const sinew_bone *given) {
    sinew_bone bone = sinew_bone_defaults();
    sn_overlay_options(&bone, given);
    if (!bone.name)
        bone.name = "";
    SN_TRY(check_bone(context, &bone, index));
    int twin = bone.id == 0 || bone.id > skeleton->largest_id ? -1 : sinew_skeleton_find_id(skeleton, bone.id);
    if (twin >= 0 && twin != index)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "bone \"%s\" has the id of bone \"%s\". Give it 0 to get a free one.", bone.name,
                       skeleton->bones[twin].name);
    bone.name = sn_arena_text(&skeleton->memory, bone.name);
    SN_RESERVE(&skeleton->memory, skeleton->bones, (size_t)index + 1);
    if (sn_arena_status(&skeleton->memory) != SINEW_OK) {
        sn_arena_release(&skeleton->memory, bone.name);
        return sn_out_of_memory(context);
    }
    if (fabsf(sn_quat_dot(bone.rotation, bone.rotation) - 1) > 1e-6f) /* a copy keeps its bits */
        bone.rotation = sn_quat_unit(bone.rotation);
    if (bone.id == 0)
        bone.id = index < skeleton->count ? skeleton->bones[index].id : free_id(skeleton);
    if (bone.id > skeleton->largest_id)
        skeleton->largest_id = bone.id;
    if (index < skeleton->count)
        sn_arena_release(&skeleton->memory, skeleton->bones[index].name);
    else
        skeleton->count++;
    skeleton->bones[index] = bone;
    return SINEW_OK;
}

sinew_status sinew_skeleton_add(sinew_context *context, sinew_skeleton *skeleton, const sinew_bone *bone) {
    if (skeleton->count == SINEW_MAX_BONES)
        return sn_fail(context, SINEW_ERROR_LIMIT, "the skeleton has more than %d bones. Remove some.",
                       SINEW_MAX_BONES);
    return store_bone(context, skeleton, skeleton->count, bone);
}

sinew_status sn_check_bone_index(sinew_context *context, const sinew_skeleton *skeleton, int bone) {
    if (bone >= 0 && bone < skeleton->count)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no bone %d in a skeleton of %d. Choose one that it has.",
                   bone, skeleton->count);
}

sinew_status sinew_skeleton_set(sinew_context *context, sinew_skeleton *skeleton, int index, const sinew_bone *bone) {
    SN_TRY(sn_check_bone_index(context, skeleton, index));
    return store_bone(context, skeleton, index, bone);
}

int sinew_skeleton_bone_count(const sinew_skeleton *skeleton) { return skeleton->count; }

const sinew_bone *sinew_skeleton_bone(const sinew_skeleton *skeleton, int index) {
    assert(index >= 0 && index < skeleton->count);
    return &skeleton->bones[index];
}

int sinew_skeleton_find(const sinew_skeleton *skeleton, const char *name) {
    for (int i = 0; i < skeleton->count; i++)
        if (strcmp(skeleton->bones[i].name, name) == 0)
            return i;
    return -1;
}

int sinew_skeleton_find_id(const sinew_skeleton *skeleton, uint32_t id) {
    for (int i = 0; i < skeleton->count; i++)
        if (skeleton->bones[i].id == id)
            return i;
    return -1;
}

sinew_transform sinew_skeleton_placement(const sinew_skeleton *skeleton) { return skeleton->placement; }

void sinew_skeleton_set_placement(sinew_skeleton *skeleton, sinew_vec3 origin, sinew_quat rotation) {
    skeleton->placement = (sinew_transform){origin, sn_quat_unit(rotation), {1, 1, 1}};
}
