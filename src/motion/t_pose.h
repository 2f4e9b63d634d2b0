/* How a person's rest pose differs from a T-pose, so that a turn means the same on any skeleton.

   The T-pose is in stage space: Y up, facing +Z. Legs hang straight, feet and knees point forward, arms lie along X
   with the elbows hinging forward, palms down. */
#ifndef SN_MOTION_T_POSE_H
#define SN_MOTION_T_POSE_H

#include "skeleton/anatomy.h"

/* A skeleton, and the turn that takes model space to stage space. */
typedef struct sn_staged {
    const sinew_anatomy *anatomy;
    sinew_quat into_stage;
} sn_staged;

static inline float sn_side_sign(sinew_side side) { return side == SINEW_SIDE_RIGHT ? -1 : 1; }

/* The turn about the unit axis that takes one direction nearest to another. */
static inline float sn_signed_angle(sinew_vec3 from, sinew_vec3 to, sinew_vec3 axis) {
    return atan2f(sn_dot(sn_cross(from, to), axis), sn_dot(sn_reject(from, axis), to));
}

static inline sinew_vec3 sn_staged_head(const sn_staged *body, int bone) {
    return sn_rotate(body->into_stage, sn_head_of(body->anatomy, bone));
}

/* The bone at whose head a limb's or a finger's bone ends, or -1. */
int sn_joint_after(const sinew_anatomy *anatomy, int bone);

/* From the bone's head to that joint, or else to its tail. Zero if neither is known. */
sinew_vec3 sn_bone_span(const sn_staged *body, int bone);

/* Where a limb's or a finger's bone points in the T-pose. */
sinew_vec3 sn_t_pose_direction(sinew_role role);

/* The axis about which an elbow or a knee bends in the T-pose, by the role of the bone above it. */
sinew_vec3 sn_t_pose_hinge(sinew_role role);

/* The turn that takes the bone from the T-pose to its rest. The identity in an animal, and for -1. */
sinew_quat sn_turn_from_t_pose(const sn_staged *body, int bone);

#endif
