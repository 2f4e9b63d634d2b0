/* Clips in files: what the readers and writers share. */
#ifndef SN_FORMATS_CLIPS_CLIPS_H
#define SN_FORMATS_CLIPS_CLIPS_H

#include "base/maths.h"
#include "formats/model.h"
#include "motion/clip.h"
#include "sinew/animation.h"

/* A node has scale, and may be mirrored; its bone has neither. */
typedef struct sn_node_stretch {
    sinew_matrix into_bone, into_node;
} sn_node_stretch;

/* The identity for node -1. */
static inline sn_node_stretch sn_stretch_of(const sn_scene *scene, int node) {
    sn_node_stretch made = {SN_MATRIX_IDENTITY, SN_MATRIX_IDENTITY};
    if (node < 0)
        return made;
    const sinew_bone *bone = sinew_skeleton_bone(scene->skeleton, scene->nodes[node].bone);
    sinew_matrix unturn = sn_matrix_rigid(sn_vec3(0, 0, 0), sn_quat_inverse(bone->rotation));
    sinew_matrix stretch = sn_matrix_mul(&unturn, &scene->nodes[node].bind);
    for (int row = 0; row < 3; row++)
        stretch.rows[row][3] = 0;
    if (sn_matrix_invert(&stretch, &made.into_node))
        made.into_bone = stretch;
    return made;
}

static inline sinew_matrix sn_matrix_between(const sinew_matrix *left, sinew_transform middle,
                                             const sinew_matrix *right) {
    sinew_matrix product = sn_matrix_from_transform(middle);
    product = sn_matrix_mul(&product, right);
    return sn_matrix_mul(left, &product);
}

static inline sinew_transform sn_transform_between(const sinew_matrix *left, sinew_transform middle,
                                                   const sinew_matrix *right) {
    sinew_matrix product = sn_matrix_between(left, middle, right);
    sinew_matrix unhidden = sn_matrix_between(left, sn_transform_unhidden(middle), right);
    return sn_matrix_decompose_like(&product, &unhidden);
}

/* What glTF calls a channel. */
static inline const char *sn_channel_path(sn_channel channel) {
    return channel == SN_TRANSLATION ? "translation" : channel == SN_ROTATION ? "rotation" : "scale";
}

/* gltf_write.c. Adds the tracks of one clip to each that the model has. */
sinew_status sn_model_refill_clips(sinew_context *context, sinew_model *model, const sinew_clip *const *clips);

/* bvh_read.c. A zero byte follows the text. Destroy both results also after a failure. */
bool sn_looks_like_bvh(sn_bytes text);
sinew_status sn_read_bvh(sn_arena *scratch, sn_bytes file, sinew_skeleton **skeleton, sinew_clip **clip);

/* bvh_write.c. The text lies in `scratch`. */
sinew_status sn_write_bvh(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_clip *clip, float rate,
                          sn_bytes *text);

#endif
