/* Carries a model's own clips over to its adopted skeleton, however that has been edited. */
#include "base/maths.h"
#include "motion/clip.h"
#include "project/project.h"
#include "sinew/aids.h"
#include "sinew/animation.h"

typedef struct carrying {
    const sinew_skeleton *own, *edited;
    int *source; /* for each edited bone: the model's bone that it was, or -1 */
    int *anchor; /* for each of the model's bones: the nearest above it that is still there, or -1 */
    sinew_transform *own_pose;
    sinew_matrix *moves; /* each of the model's bones' skin matrix */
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

static sinew_status match_bones(sn_arena *scratch, const sn_rig_state *state, carrying *job) {
    job->source = SN_NEW(scratch, int, (size_t)job->edited->count);
    job->anchor = SN_NEW(scratch, int, (size_t)job->own->count);
    bool *remains = SN_NEW(scratch, bool, (size_t)job->own->count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < job->edited->count; i++)
        job->source[i] = -1;
    for (int i = 0; i < job->own->count; i++) {
        int adopted = sn_adopted_bone(state, job->own, i), parent = job->own->bones[i].parent;
        int now = adopted < 0 ? -1 : sinew_skeleton_find_id(job->edited, state->base->bones[adopted].id);
        remains[i] = now >= 0;
        if (remains[i])
            job->source[now] = i;
        job->anchor[i] = parent < 0 || remains[parent] ? parent : job->anchor[parent];
    }
    return SINEW_OK;
}

/* What one of the model's bones adds to its anchor's motion, in model space at rest, but pivoting on `head`. */
static sinew_matrix own_move_about(const carrying *job, int bone, sinew_vec3 head) {
    sinew_matrix move = job->moves[bone], undone;
    if (job->anchor[bone] >= 0) {
        if (!sn_matrix_invert(&job->moves[job->anchor[bone]], &undone))
            return SN_MATRIX_IDENTITY; /* the clip hides the anchor by scaling it to nothing */
        move = sn_matrix_mul(&undone, &move);
    }
    sinew_vec3 shift = sn_sub(head, job->own->bones[bone].head);
    sinew_vec3 origin = sn_add(sn_matrix_column(&move, 3), sn_sub(shift, sn_matrix_vector(&move, shift)));
    return sn_matrix_from_columns(sn_matrix_column(&move, 0), sn_matrix_column(&move, 1), sn_matrix_column(&move, 2),
                                  origin);
}

static void carry_pose(const carrying *job, sinew_transform *pose) {
    sinew_pose_skin_matrices(job->own, job->own_pose, job->moves);
    sinew_rest_pose(job->edited, pose);
    for (int i = 0; i < job->edited->count; i++) {
        if (job->source[i] < 0)
            continue;
        const sinew_bone *bone = &job->edited->bones[i];
        sinew_matrix rest = sn_matrix_rigid(bone->head, bone->rotation), into_bone = SN_MATRIX_IDENTITY;
        sinew_matrix local = sn_matrix_from_transform(pose[i]), move = own_move_about(job, job->source[i], bone->head);
        sn_matrix_invert(&rest, &into_bone);
        move = sn_matrix_mul(&move, &rest);
        move = sn_matrix_mul(&into_bone, &move);
        local = sn_matrix_mul(&local, &move);
        pose[i] = sn_matrix_decompose(&local);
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
    job.moves = SN_NEW(scratch, sinew_matrix, (size_t)job.own->count);
    sinew_transform *poses = SN_NEW(scratch, sinew_transform, keys * bones);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(match_bones(scratch, state, &job));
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
