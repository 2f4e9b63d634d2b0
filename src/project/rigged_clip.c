/* Carries a clip from a project's rig over to its rigged model, whose skeleton may have a prefix on its names, nodes
   above it, and chains in place of curved bones. */
#include <string.h>

#include "base/maths.h"
#include "formats/clips/clips.h"
#include "project/project.h"
#include "sinew/aids.h"
#include "sinew/animation.h"
#include "sinew/curved.h"

typedef struct transfer {
    const sinew_skeleton *rig, *chained, *model;
    bool drives_twist;
    int *places; /* of each chained bone in the model's skeleton */
    sinew_transform *rig_pose, *chained_pose, *chained_rest;
} transfer;

static sinew_status match_bones(sn_arena *scratch, transfer *t, const char *prefix) {
    int count = sinew_skeleton_bone_count(t->chained);
    for (int i = 0; i < count; i++) {
        const char *name = sn_arena_format(scratch, "%s%s", prefix, sinew_skeleton_bone(t->chained, i)->name);
        SN_TRY(sn_arena_status(scratch));
        t->places[i] = sinew_skeleton_find(t->model, name);
        /* An adopted bone whose name was empty or doubled has another in the rig, and still its old place. */
        if (t->places[i] < 0 && sinew_skeleton_bone_count(t->model) == count)
            t->places[i] = i;
        if (t->places[i] < 0)
            return sn_fail(scratch->context, SINEW_ERROR_ARGUMENT,
                           "the model has no bone \"%s\". Make the rigged model again before adding clips.", name);
    }
    return SINEW_OK;
}

/* A bone has the same frame in both skeletons, but its parents' frames may differ. */
static void move_over(const transfer *t, sinew_transform *pose) {
    sinew_rest_pose(t->model, pose);
    for (int i = 0; i < sinew_skeleton_bone_count(t->chained); i++) {
        sinew_transform from = t->chained_pose[i], from_rest = t->chained_rest[i], *to = &pose[t->places[i]];
        sinew_quat change = sn_quat_mul(to->rotation, sn_quat_inverse(from_rest.rotation));
        to->translation = sn_add(to->translation, sn_rotate(change, sn_sub(from.translation, from_rest.translation)));
        to->rotation = sn_quat_unit(sn_quat_mul(change, from.rotation));
        to->scale = from.scale;
    }
}

static sinew_status move_clip(sn_arena *scratch, transfer *t, const char *prefix, const sinew_clip *clip,
                              sinew_clip **moved) {
    size_t keys = sinew_clip_time_count(clip), bones = (size_t)sinew_skeleton_bone_count(t->model);
    size_t chained_bones = (size_t)sinew_skeleton_bone_count(t->chained);
    t->places = SN_NEW(scratch, int, chained_bones);
    t->rig_pose = SN_NEW(scratch, sinew_transform, chained_bones);
    t->chained_pose = SN_NEW(scratch, sinew_transform, chained_bones);
    t->chained_rest = SN_NEW(scratch, sinew_transform, chained_bones);
    sinew_transform *poses = SN_NEW(scratch, sinew_transform, keys * bones);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(match_bones(scratch, t, prefix));
    sinew_rest_pose(t->chained, t->chained_rest);
    const float *times = sinew_clip_times(clip);
    for (size_t key = 0; key < keys; key++) {
        sinew_clip_sample(clip, times[key], t->rig_pose);
        if (t->drives_twist)
            sinew_drive_twist(t->rig, SINEW_FAR_END_PARENT, t->rig_pose);
        SN_TRY(sinew_chained_pose(scratch->context, t->rig, t->rig_pose, t->chained_pose));
        move_over(t, poses + key * bones);
    }
    SN_TRY(sinew_clip_create(scratch->context, t->model, sinew_clip_name(clip), times, poses, keys, moved));
    sinew_clip_set_loops(*moved, sinew_clip_loops(clip));
    return sinew_clip_reduce(scratch->context, *moved, NULL);
}

static sinew_status move_own_clip(sinew_context *context, const sinew_project *project, transfer *t, size_t index,
                                  sinew_clip **moved) {
    sinew_clip *clip;
    SN_TRY(sinew_project_read_clip(context, project, index, &clip));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = move_clip(&scratch, t, "", clip, moved);
    sn_arena_free(&scratch);
    sinew_clip_destroy(clip);
    return status;
}

sinew_status sn_refill_own_clips(sinew_context *context, const sinew_project *project, const sinew_skeleton *chained,
                                 sinew_model *rigged) {
    transfer t = {.rig = sinew_rig_skeleton(project->rig), .chained = chained, .model = sinew_model_skeleton(rigged)};
    size_t count = sinew_model_clip_count(rigged);
    sn_arena scratch = sn_arena_make(context);
    sinew_clip **clips = SN_NEW(&scratch, sinew_clip *, count);
    sinew_status status = sn_arena_status(&scratch);
    for (size_t i = 0; status == SINEW_OK && i < count; i++)
        status = move_own_clip(context, project, &t, i, &clips[i]);
    if (status == SINEW_OK)
        status = sn_model_refill_clips(context, rigged, (const sinew_clip *const *)clips);
    for (size_t i = 0; clips && i < count; i++)
        sinew_clip_destroy(clips[i]);
    sn_arena_free(&scratch);
    return status;
}

static bool has_clip(const sinew_model *model, const char *name) {
    for (size_t i = 0; i < sinew_model_clip_count(model); i++)
        if (strcmp(sinew_model_clip_name(model, i), name) == 0)
            return true;
    return false;
}

/* Engines find clips by name. */
static sinew_status name_apart(sn_arena *scratch, const sinew_model *model, const char *wanted, sinew_clip *clip) {
    const char *name = wanted;
    for (int number = 2; name && has_clip(model, name); number++)
        name = sn_arena_format(scratch, "%s_%d", wanted, number);
    return name ? sinew_clip_set_name(scratch->context, clip, name) : sn_arena_status(scratch);
}

sinew_status sinew_project_add_clip(sinew_context *context, sinew_project *project, const sinew_clip *clip,
                                    sinew_model *rigged) {
    transfer t = {.rig = sinew_rig_skeleton(project->rig), .model = sinew_model_skeleton(rigged), .drives_twist = true};
    if (!t.model || !sinew_rig_weights(project->rig))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a clip needs a rigged model. Make it from the project first.");
    if (sinew_clip_bone_count(clip) != sinew_skeleton_bone_count(t.rig))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip \"%s\" is not for the rig's skeleton. Retarget it first.",
                       sinew_clip_name(clip));
    sinew_skeleton *chained;
    sinew_weights *unused;
    SN_TRY(sinew_chain_curved_bones(context, t.rig, sinew_rig_weights(project->rig),
                                    sinew_model_mesh(project->model).positions, 1, &chained, &unused));
    sinew_weights_destroy(unused);
    t.chained = chained;
    sn_arena scratch = sn_arena_make(context);
    sinew_clip *moved = NULL;
    sinew_status status = move_clip(&scratch, &t, project->job.prefix, clip, &moved);
    if (status == SINEW_OK)
        status = name_apart(&scratch, rigged, sinew_clip_name(clip), moved);
    if (status == SINEW_OK)
        status = sinew_model_add_clips(context, rigged, (const sinew_clip *[]){moved}, 1);
    sinew_clip_destroy(moved);
    sn_arena_free(&scratch);
    sinew_skeleton_destroy(chained);
    return status;
}
