/* A posed skeleton as the deformers see it: each bone a run of joints, each joint a matrix. */
#ifndef SN_DEFORM_BONES_H
#define SN_DEFORM_BONES_H

#include "base/arena.h"
#include "base/maths.h"
#include "sinew/curved.h"
#include "sinew/skinning.h"

/* Frames are in the skeleton's space, with +Y along the bone. */
typedef struct sn_posed_bone {
    const sinew_bone *source;
    sinew_matrix rest, posed;
    sinew_matrix deformation; /* from rest to posed, as if the bone were straight */
    float length;
    int previous, next; /* the connected parent and the last connected child, or -1 */
    int segments;       /* 1 also for a curved bone without length */
    int first_joint;    /* a straight bone has one joint, a curved one `segments + 1` */
} sn_posed_bone;

typedef struct sn_posed_bones {
    sn_posed_bone *bones;
    int count, joint_count;
    sinew_matrix *joint_frames; /* at rest, rigid */
    sinew_matrix *joint_deformations;
} sn_posed_bones;

/* Any array may be NULL. */
typedef struct sn_posing {
    const sinew_transform *pose;           /* NULL: at rest */
    const bool *connected;                 /* NULL: where a head is at its parent's tail */
    const sinew_bone_curve *curve_changes; /* scales multiply, the rest adds */
    bool rest_curve_bends;                 /* the mesh was made for straight bones */
} sn_posing;

sinew_status sn_pose_bones(sn_arena *arena, const sinew_skeleton *skeleton, sn_posing posing, sn_posed_bones *posed);

/* Which two joints of a curved bone share a point: the one returned, and with `onward` the one after it. */
static inline int sn_joint_at(const sn_posed_bone *bone, sinew_vec3 point, float *onward) {
    float height = sn_dot(sn_sub(point, bone->source->head), sn_matrix_column(&bone->rest, 1));
    float along = (float)bone->segments * sn_clamp(height / bone->length, 0, 1);
    int segment = sn_min_int((int)along, bone->segments - 1);
    *onward = along - (float)segment;
    return bone->first_joint + segment;
}

/* The shortest rotation that takes +Y to the unit `direction`, after a turn of `roll` about Y. */
sinew_matrix sn_roll_frame(sinew_vec3 direction, float roll);

/* A point of a cubic curve, and a third of its derivative. */
sinew_vec3 sn_bezier_point(const sinew_vec3 controls[4], float t, sinew_vec3 *tangent);

/* Writes a curved bone's joints in its own frame, at rest or posed. */
void sn_curve_joints(const sn_posed_bone *bones, int index, const sinew_bone_curve *curve, bool posed,
                     sinew_matrix *joints);

#endif
