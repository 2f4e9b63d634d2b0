/* Hand poses and inverse kinematics. Each call changes a pose in place. Points are in model space. */
#ifndef SINEW_POSING_H
#define SINEW_POSING_H

#include "anatomy.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_FINGER_COUNT 5
#define SINEW_MAX_IK_CHAIN 64

/* Thumb first. All zero is the hand at rest. */
typedef struct sinew_hand_pose {
    float curl[SINEW_FINGER_COUNT];   /* 1 is closed, and a little below 0 is bent back */
    float spread[SINEW_FINGER_COUNT]; /* 1 is fanned out, and below 0 is drawn together */
} sinew_hand_pose;

typedef enum sinew_hand_preset {
    SINEW_HAND_RELAXED = 0,
    SINEW_HAND_FIST = 1,
    SINEW_HAND_OPEN = 2,
    SINEW_HAND_POINT = 3,
    SINEW_HAND_GRIP = 4,
} sinew_hand_preset;

SINEW_API sinew_hand_pose sinew_hand_pose_preset(sinew_hand_preset preset);

/* Replaces the rotations of one hand's fingers. Fingers that the skeleton lacks are passed over. */
SINEW_API void sinew_pose_hand(const sinew_anatomy *anatomy, sinew_side side, const sinew_hand_pose *hand,
                               sinew_transform *pose);

/* The solvers only turn bones, so nothing stretches: a chain points straight at a target that it cannot reach.
   The result depends on the given pose alone. Each returns the distance that is left. */

/* Turns `upper` and `lower` so that the head of `end` meets the target, with the middle joint toward `pole`, or
   where it points now if that is NULL. `end` keeps its turn in model space. `lower` hangs below `upper`; an `end`
   that does not hang below `lower`, such as a foot on an IK control, is moved along. */
SINEW_API float sinew_ik_two_bone(const sinew_skeleton *skeleton, int upper, int lower, int end, sinew_vec3 target,
                                  const sinew_vec3 *pole, sinew_transform *pose);

/* Bends the bones from `first` down to the parent of `last`, so that the head of `last` meets the target. Only the
   last SINEW_MAX_IK_CHAIN of them bend. */
SINEW_API float sinew_ik_chain(const sinew_skeleton *skeleton, int first, int last, sinew_vec3 target,
                               sinew_transform *pose);

/* Turns a bone, by at most `limit`, so that what was `forward` in model space at rest points at the target.
   Returns the angle that is left. */
SINEW_API float sinew_ik_look_at(const sinew_skeleton *skeleton, int bone, sinew_vec3 forward, sinew_vec3 target,
                                 float limit, sinew_transform *pose);

#ifdef __cplusplus
}
#endif
#endif
