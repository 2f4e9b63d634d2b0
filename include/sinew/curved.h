/* Curved bones. A bone's neighbours are its parent and its last child, where their ends meet its own. */
#ifndef SINEW_CURVED_H
#define SINEW_CURVED_H

#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the `curve.segments + 1` points along a bone, in model space. A NULL pose is the rest pose. */
SINEW_API sinew_status sinew_bone_curve_points(sinew_context *context, const sinew_skeleton *skeleton,
                                               const sinew_transform *pose, int bone, sinew_vec3 *points);

/* For formats without curved bones. Each gets a chain of `segments + 1` plain bones below it, `NAME_curve0` and so
   on, which take over its weight. They come after the skeleton's own bones, whose indices stay. `positions` are the
   vertices at rest, and `influences` is the width of the new table. With no curved bone, the results are copies. */
SINEW_API sinew_status sinew_chain_curved_bones(sinew_context *context, const sinew_skeleton *skeleton,
                                                const sinew_weights *weights, const sinew_vec3 *positions,
                                                int influences, sinew_skeleton **chained,
                                                sinew_weights **chained_weights);

/* The pose of the chained skeleton that bends its chains as `pose` bends the curved bones of `skeleton`.
   `chained_pose` has room for each of the chained skeleton's bones. A NULL pose is the rest pose. */
SINEW_API sinew_status sinew_chained_pose(sinew_context *context, const sinew_skeleton *skeleton,
                                          const sinew_transform *pose, sinew_transform *chained_pose);

#ifdef __cplusplus
}
#endif
#endif
