#include "deform/joint_weights.h"

#include "deform/skinning.h"
#include "weights/table.h"

sinew_status sn_check_weighted_bones(sinew_context *context, const sinew_weights *weights,
                                     const sn_posed_bones *posed) {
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

sinew_status sn_share_among_joints(sinew_context *context, const sn_posed_bones *posed, const int *numbers,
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
