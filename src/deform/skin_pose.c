/* Skins a posed skeleton in one call. */
#include "base/parallel.h"
#include "deform/joint_weights.h"
#include "deform/skinning.h"
#include "weights/table.h"

enum { VERTICES_PER_TASK = 8192 };

typedef struct skin_job {
    sinew_palette *palette;
    sinew_weights *by_joint;
    sinew_influences influences;
    const sinew_vertices *rest;
    const sinew_vertices_out *posed;
} skin_job;

static void skin_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const skin_job *job = data;
    sinew_skin(job->palette, &job->influences, job->rest, job->posed, begin, end - begin);
}

static sinew_status skin_pose(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_transform *pose,
                              const sinew_weights *weights, sinew_skin_method method, skin_job *job) {
    sinew_context *context = scratch->context;
    sn_posed_bones posed;
    SN_TRY(sn_pose_bones(scratch, skeleton, (sn_posing){.pose = pose}, &posed));
    SN_TRY(sn_check_weighted_bones(context, weights, &posed));
    if (posed.joint_count > posed.count)
        SN_TRY(sn_share_among_joints(context, &posed, NULL, weights, sn_spelt_vertices(job->rest),
                                     sn_min_int(2 * weights->influences, SINEW_MAX_INFLUENCES), &job->by_joint));
    job->influences = sinew_weights_view(job->by_joint ? job->by_joint : weights);
    SN_TRY(sinew_palette_create(context, posed.joint_count, posed.joint_frames, method, &job->palette));
    sinew_palette_set(job->palette, posed.joint_deformations);
    return sn_parallel_for(context, weights->vertex_count, VERTICES_PER_TASK, skin_range, job);
}

sinew_status sinew_skin_pose(sinew_context *context, const sinew_skeleton *skeleton, const sinew_transform *pose,
                             const sinew_weights *weights, sinew_skin_method method, const sinew_vertices *rest,
                             const sinew_vertices_out *posed) {
    sn_arena scratch = sn_arena_make(context);
    skin_job job = {.rest = rest, .posed = posed};
    sinew_status status = skin_pose(&scratch, skeleton, pose, weights, method, &job);
    sinew_palette_destroy(job.palette);
    sinew_weights_destroy(job.by_joint);
    sn_arena_free(&scratch);
    return status;
}
