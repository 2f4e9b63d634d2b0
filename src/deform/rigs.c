/* Skins a posed skeleton, and turns its curved bones into chains of plain ones. Both share a curved bone's weight
   among its joints in the same way, so a chain bends as its bone did. */
#include "base/parallel.h"
#include "deform/bones.h"
#include "deform/skinning.h"
#include "skeleton/skeleton.h"
#include "weights/table.h"

enum { VERTICES_PER_TASK = 8192 };

static sinew_status check_bones(sinew_context *context, const sinew_weights *weights, const sn_posed_bones *posed) {
    if (posed->count + posed->joint_count > SINEW_MAX_BONES && posed->joint_count > posed->count)
        return sn_fail(context, SINEW_ERROR_LIMIT, "the curved bones have over %d joints. Give them fewer segments.",
                       SINEW_MAX_BONES);
    for (size_t i = 0; i < weights->vertex_count * (size_t)weights->influences; i++)
        if (weights->bones[i] >= posed->count && weights->shares[i] != 0)
            return sn_fail(context, SINEW_ERROR_ARGUMENT,
                           "the weights name bone %d, but the skeleton has %d. Use the skeleton they were made for.",
                           weights->bones[i], posed->count);
    return SINEW_OK;
}

/* A table by joint. `numbers` gives the number to store for each joint, or is NULL for its own. */
static sinew_status share_among_joints(sinew_context *context, const sn_posed_bones *posed, const int *numbers,
                                       const sinew_weights *weights, sinew_vertices rest, int influences,
                                       sinew_weights **shared) {
    SN_TRY(sinew_weights_create(context, weights->vertex_count, influences, NULL, NULL, shared));
    size_t width = (size_t)weights->influences;
    for (size_t vertex = 0; vertex < weights->vertex_count; vertex++) {
        const sinew_vec3 *point = sn_strided(rest.positions, rest.position_stride, vertex);
        sn_row row;
        row.count = 0;
        for (size_t slot = vertex * width; slot < (vertex + 1) * width; slot++) {
            if (!(weights->shares[slot] > 0))
                continue;
            const sn_posed_bone *bone = &posed->bones[weights->bones[slot]];
            float onward = 0;
            int joint = bone->segments > 1 ? sn_joint_at(bone, *point, &onward) : bone->first_joint;
            sn_row_add(&row, numbers ? numbers[joint] : joint, weights->shares[slot] * (1 - onward));
            if (onward > 0)
                sn_row_add(&row, numbers ? numbers[joint + 1] : joint + 1, weights->shares[slot] * onward);
        }
        sn_row_store(&row, *shared, vertex);
    }
    return SINEW_OK;
}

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
    SN_TRY(check_bones(context, weights, &posed));
    if (posed.joint_count > posed.count)
        SN_TRY(share_among_joints(context, &posed, NULL, weights, sn_spelt_vertices(job->rest),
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

/* Appends a curved bone's chain, straightens the bone, and notes each joint's new bone in `numbers`. */
static sinew_status add_chain(sn_arena *scratch, const sn_posed_bones *posed, int index, sinew_skeleton *chained,
                              int *numbers) {
    const sn_posed_bone *bone = &posed->bones[index];
    for (int i = 0; i <= bone->segments; i++) {
        const sinew_matrix *frame = &posed->joint_frames[bone->first_joint + i];
        sinew_bone link = sinew_bone_defaults();
        link.name = sn_arena_format(scratch, "%s_curve%d", bone->source->name, i);
        SN_TRY(sn_arena_status(scratch));
        link.parent = i == 0 ? index : chained->count - 1;
        link.head = sn_matrix_column(frame, 3);
        link.tail = sn_matrix_point(frame, sn_vec3(0, bone->length / (float)bone->segments, 0));
        link.rotation = sn_matrix_decompose(frame).rotation;
        link.part = bone->source->part;
        link.deforms = bone->source->deforms;
        numbers[bone->first_joint + i] = chained->count;
        SN_TRY(sinew_skeleton_add(scratch->context, chained, &link));
    }
    chained->bones[index].curve = sinew_bone_defaults().curve;
    chained->bones[index].deforms = false;
    return SINEW_OK;
}

static sinew_status chain_bones(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_weights *weights,
                                const sinew_vec3 *positions, int influences, sinew_skeleton **chained,
                                sinew_weights **chained_weights) {
    sn_posed_bones posed;
    SN_TRY(sn_pose_bones(scratch, skeleton, (sn_posing){0}, &posed));
    SN_TRY(check_bones(scratch->context, weights, &posed));
    int *numbers = SN_NEW(scratch, int, (size_t)posed.joint_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sinew_skeleton_copy(scratch->context, skeleton, chained));
    for (int i = 0; i < posed.count; i++) {
        numbers[posed.bones[i].first_joint] = i;
        if (posed.bones[i].segments > 1)
            SN_TRY(add_chain(scratch, &posed, i, *chained, numbers));
    }
    return share_among_joints(scratch->context, &posed, numbers, weights,
                              sn_spelt_vertices(&(sinew_vertices){.positions = positions}), influences,
                              chained_weights);
}

sinew_status sinew_chain_curved_bones(sinew_context *context, const sinew_skeleton *skeleton,
                                      const sinew_weights *weights, const sinew_vec3 *positions, int influences,
                                      sinew_skeleton **chained, sinew_weights **chained_weights) {
    *chained = NULL;
    *chained_weights = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = chain_bones(&scratch, skeleton, weights, positions, influences, chained, chained_weights);
    if (status != SINEW_OK) {
        sinew_skeleton_destroy(*chained);
        *chained = NULL;
    }
    sn_arena_free(&scratch);
    return status;
}

sinew_status sinew_chained_pose(sinew_context *context, const sinew_skeleton *skeleton, const sinew_transform *pose,
                                sinew_transform *chained_pose) {
    sn_arena scratch = sn_arena_make(context);
    sn_posed_bones posed;
    sinew_status status = sn_pose_bones(&scratch, skeleton, (sn_posing){.pose = pose}, &posed);
    sinew_transform *link = chained_pose + skeleton->count;
    if (status == SINEW_OK && !pose)
        sinew_rest_pose(skeleton, chained_pose);
    for (int index = 0; status == SINEW_OK && index < posed.count; index++) {
        const sn_posed_bone *bone = &posed.bones[index];
        if (pose)
            chained_pose[index] = pose[index];
        sinew_matrix own = sn_matrix_rigid(bone->source->head, bone->source->rotation);
        sinew_matrix above = sn_matrix_mul(&bone->deformation, &own);
        for (int i = 0; bone->segments > 1 && i <= bone->segments; i++, link++) {
            int joint = bone->first_joint + i;
            sinew_matrix wanted = sn_matrix_mul(&posed.joint_deformations[joint], &posed.joint_frames[joint]);
            sinew_matrix local = SN_MATRIX_IDENTITY;
            if (sn_matrix_invert(&above, &local))
                local = sn_matrix_mul(&local, &wanted);
            /* A transform holds no shear, so the next link starts from what this one really reaches. */
            *link = sn_matrix_decompose(&local);
            local = sn_matrix_from_transform(*link);
            above = sn_matrix_mul(&above, &local);
        }
    }
    sn_arena_free(&scratch);
    return status;
}
