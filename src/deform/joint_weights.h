/* Shares a curved bone's weight among its joints. Skinning and chains both do, so a chain bends as its bone did. */
#ifndef SN_DEFORM_JOINT_WEIGHTS_H
#define SN_DEFORM_JOINT_WEIGHTS_H

#include "deform/bones.h"

/* Fails if the weights name a bone that is not there, or the joints are too many to number. */
sinew_status sn_check_weighted_bones(sinew_context *context, const sinew_weights *weights, const sn_posed_bones *posed);

/* A table by joint. `numbers` gives the number to store for each joint, or is NULL for its own. */
sinew_status sn_share_among_joints(sinew_context *context, const sn_posed_bones *posed, const int *numbers,
                                   const sinew_weights *weights, sinew_vertices rest, int influences,
                                   sinew_weights **shared);

#endif
