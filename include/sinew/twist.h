/* Twist bones, which share a limb's roll so that the skin does not pinch.

   A twist bone is named `<bone>_twist<integer>`, with `_twist` in any letter case, and is a direct child of `<bone>`.
   In a skeleton with Unreal's names, `lowerarm_twist_01_l` under `lowerarm_l` is one too, where a call says so. */
#ifndef SINEW_TWIST_H
#define SINEW_TWIST_H

#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_far_end {
    SINEW_FAR_END_PARENT = 0, /* the limb rolls with the next joint, and its twist bones turn back */
    SINEW_FAR_END_TWIST = 1,  /* the limb does not roll, and its twist bones turn forward */
} sinew_far_end;

typedef struct sinew_twist_options {
    size_t size;
    sinew_far_end far_end;
    bool unreal_names; /* false. Whether `lowerarm_twist_01_l` counts. */
} sinew_twist_options;

SINEW_DEFAULTS(sinew_twist_options, sinew_twist_defaults);

/* Whether the bone is one of its parent's twist bones. */
SINEW_API bool sinew_is_twist_bone(const sinew_skeleton *skeleton, int bone, const sinew_twist_options *options);

/* Appends `count`, at most SINEW_MAX_TWIST, evenly spaced twist bones to each upper and lower limb that has none, so
   the other bones keep their indices. Derive weights first, and then spread them. */
SINEW_API sinew_status sinew_add_twist_bones(sinew_context *context, sinew_skeleton *skeleton, int count);

/* Moves each limb's weight onto its twist bones. Positions are in model space, at rest. A vertex keeps its strongest
   bones if the table is too narrow for all. `changed` may be NULL; it gets the number of vertices that had weight on
   a limb with twist bones. `weights` may be NULL. On failure it is untouched. */
SINEW_API sinew_status sinew_spread_twist(sinew_context *context, sinew_weights *weights, const sinew_vec3 *positions,
                                          const sinew_skeleton *skeleton, const sinew_twist_options *options,
                                          size_t *changed);

/* Turns a pose's twist bones, Unreal's included, by their shares of each limb's roll. A wrist's or an ankle's roll
   moves onto the limb above it; no joint moves, and the hand keeps its turn. Doing it twice changes nothing more. */
SINEW_API void sinew_drive_twist(const sinew_skeleton *skeleton, sinew_far_end far_end, sinew_transform *pose);

#ifdef __cplusplus
}
#endif
#endif
