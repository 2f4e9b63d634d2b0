/* The inside of sinew_skeleton. */
#ifndef SN_SKELETON_SKELETON_H
#define SN_SKELETON_SKELETON_H

#include "base/arena.h"
#include "sinew/skeleton.h"

struct sinew_skeleton {
    sn_arena memory;
    sinew_bone *bones;
    int count;
    uint32_t largest_id;
    sinew_transform placement;
};

sinew_status sn_check_bone_index(sinew_context *context, const sinew_skeleton *skeleton, int bone);

/* Whether `bone` is `ancestor` or hangs below it. */
static inline bool sn_bone_is_under(const sinew_skeleton *skeleton, int bone, int ancestor) {
    while (bone > ancestor)
        bone = skeleton->bones[bone].parent;
    return bone == ancestor;
}

/* At rest, in model space. A top bone's parent is the placement. */
static inline sinew_quat sn_parent_rotation(const sinew_skeleton *skeleton, int bone) {
    int parent = skeleton->bones[bone].parent;
    return parent < 0 ? skeleton->placement.rotation : skeleton->bones[parent].rotation;
}

#endif
