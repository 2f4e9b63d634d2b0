/* Carries a model's own clips over to its adopted skeleton, however that has been edited. */
#include "formats/clips/clips.h"
#include "project/project.h"
#include "sinew/aids.h"
#include "sinew/animation.h"

typedef struct carrying {
    const sinew_skeleton *own, *edited;
    int *heirs; /* for each of the model's bones: the edited one that it has become, or -1 */
    sinew_transform *own_rest, *own_pose;
    /* What each of the model's bones adds to the motion of the nearest above it that has an heir, in model space at
       rest; and the same without scales of 0. */
    sinew_matrix *moves, *unhidden_moves;
} carrying;

bool sinew_project_keeps_clips(const sinew_project *project) {
    const sn_rig_state *state = sn_rig_now(project->rig);
    const sinew_skeleton *own = sinew_model_skeleton(project->model);
    if (!state->adopted || !own)
        return false;
    int found = 0; /* a custom skeleton that was typed in counts as adopted too, and may share a few names */
    for (int i = 0; i < own->count; i++)
        found += sn_adopted_bone(state, own, i) >= 0;
    return 2 * found > own->count;
}

int *sn_find_heirs(sn_arena *arena, const sinew_project *project) {
    const sn_rig_state *state = sn_rig_now(project->rig);
    const sinew_skeleton *own = sinew_model_skeleton(project->model);
    int *heirs = SN_NEW(arena, int, (size_t)own->count);
    for (int i = 0; heirs && i < own->count; i++) {
        int adopted = sn_adopted_bone(state, own, i);
        heirs[i] = adopted < 0 ? -1 : sinew_skeleton_find_id(state->skeleton, state->base->bones[adopted].id);
    }
    return heirs;
}

/* Built from the top down and with no posed matrix inverted, since a hidden bone's has no inverse. */
static void find_move(const carrying *job, int index, sinew_transform local, sinew_matrix *moves) {
    const sinew_bone *bone = &job->own->bones[index];
    sinew_matrix rest = sn_matrix_rigid(bone->head, bone->rotation),
                 into_bone = sn_matrix_rigid_inverse(bone->head, bone->rotation);
    sinew_matrix above = sn_matrix_rigid_inverse(job->own_rest[index].translation, job->own_rest[index].rotation);
    above = sn_matrix_mul(&rest, &above);
    if (bone->parent >= 0 && job->heirs[bone->parent] < 0)
        above = sn_matrix_mul(&moves[bone->parent], &above);
    moves[index] = sn_matrix_between(&above, local, &into_bone);
}

/* The heir's local transform: its rest, and then the move, pivoting on its own head. */
static sinew_matrix move_heir(const carrying *job, int index, sinew_matrix move, sinew_transform heir_rest) {
    const sinew_bone *heir = &job->edited->bones[job->heirs[index]];
    sinew_vec3 shift = sn_sub(heir->head, job->own->bones[index].head);
    sinew_vec3 origin = sn_add(sn_matrix_column(&move, 3), sn_sub(shift, sn_matrix_vector(&move, shift)));
    move = sn_matrix_from_columns(sn_matrix_column(&move, 0), sn_matrix_column(&move, 1), sn_matrix_column(&move, 2),
                                  origin);
    sinew_matrix rest = sn_matrix_rigid(heir->head, heir->rotation),
                 into_bone = sn_matrix_rigid_inverse(heir->head, heir->rotation);
    sinew_matrix local = sn_matrix_from_transform(heir_rest);
    move = sn_matrix_mul(&move, &rest);
    move = sn_matrix_mul(&into_bone, &move);
    return sn_matrix_mul(&local, &move);
}

static void carry_pose(const carrying *job, sinew_transform *pose) {
    sinew_rest_pose(job->edited, pose);
    for (int i = 0; i < job->own->count; i++) {
        find_move(job, i, job->own_pose[i], job->moves);
        find_move(job, i, sn_transform_unhidden(job->own_pose[i]), job->unhidden_moves);
        int heir = job->heirs[i];
        if (heir < 0)
            continue;
        sinew_matrix local = move_heir(job, i, job->moves[i], pose[heir]);
        sinew_matrix unhidden = move_heir(job, i, job->unhidden_moves[i], pose[heir]);
        pose[heir] = sn_matrix_decompose_like(&local, &unhidden);
    }
}

static sinew_status carry_clip(sn_arena *scratch, const sinew_project *project, const sinew_clip *own,
                               sinew_clip **clip) {
    const sn_rig_state *state = sn_rig_now(project->rig);
    carrying job = {.own = sinew_model_skeleton(project->model), .edited = state->skeleton};
    size_t keys = sinew_clip_time_count(own), bones = (size_t)job.edited->count;
    if (keys * bones > SN_MAX_BONE_KEYS)
        return sn_fail(scratch->context, SINEW_ERROR_LIMIT, "clip \"%s\" has too many keys, %zu. Shorten it.",
                       sinew_clip_name(own), keys);
    job.own_pose = SN_NEW(scratch, sinew_transform, (size_t)job.own->count);
    job.own_rest = SN_NEW(scratch, sinew_transform, (size_t)job.own->count);
    job.moves = SN_NEW(scratch, sinew_matrix, (size_t)job.own->count);
    job.unhidden_moves = SN_NEW(scratch, sinew_matrix, (size_t)job.own->count);
    job.heirs = sn_find_heirs(scratch, project);
    sinew_transform *poses = SN_NEW(scratch, sinew_transform, keys * bones);
    SN_TRY(sn_arena_status(scratch));
    sinew_rest_pose(job.own, job.own_rest);
    const float *times = sinew_clip_times(own);
    for (size_t key = 0; key < keys; key++) {
        sinew_clip_sample(own, times[key], job.own_pose);
        carry_pose(&job, poses + key * bones);
    }
    SN_TRY(sinew_clip_create(scratch->context, job.edited, sinew_clip_name(own), times, poses, keys, clip));
    sinew_clip_set_loops(*clip, sinew_clip_loops(own));
    return SINEW_OK;
}

sinew_status sinew_project_read_clip(sinew_context *context, const sinew_project *project, size_t index,
                                     sinew_clip **clip) {
    *clip = NULL;
    if (!sinew_project_keeps_clips(project))
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "the rig's skeleton is not the model's own. Adopt that, or retarget the clip.");
    sinew_clip *own;
    SN_TRY(sinew_model_read_clip(context, project->model, index, &own));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = carry_clip(&scratch, project, own, clip);
    sn_arena_free(&scratch);
    sinew_clip_destroy(own);
    return status;
}
