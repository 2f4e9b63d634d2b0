#include "base/maths.h"
#include "skeleton/skeleton.h"

void sinew_rest_pose(const sinew_skeleton *skeleton, sinew_transform *pose) {
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bone *bone = &skeleton->bones[i],
                         *parent = bone->parent < 0 ? NULL : &skeleton->bones[bone->parent];
        sinew_vec3 origin = parent ? parent->head : skeleton->placement.translation;
        sinew_quat into_parent = sn_quat_inverse(parent ? parent->rotation : skeleton->placement.rotation);
        pose[i] = (sinew_transform){sn_rotate(into_parent, sn_sub(bone->head, origin)),
                                    sn_quat_unit(sn_quat_mul(into_parent, bone->rotation)),
                                    {1, 1, 1}};
    }
}

void sinew_pose_frames(const sinew_skeleton *skeleton, const sinew_transform *pose, sinew_matrix *frames) {
    sinew_matrix placement = sn_matrix_from_transform(skeleton->placement);
    for (int i = 0; i < skeleton->count; i++) {
        int parent = skeleton->bones[i].parent;
        sinew_matrix local = sn_matrix_from_transform(pose[i]);
        frames[i] = sn_matrix_mul(parent < 0 ? &placement : &frames[parent], &local);
    }
}

void sinew_pose_skin_matrices(const sinew_skeleton *skeleton, const sinew_transform *pose, sinew_matrix *matrices) {
    sinew_pose_frames(skeleton, pose, matrices);
    for (int i = 0; i < skeleton->count; i++) {
        sinew_matrix into_bone = sn_matrix_rigid_inverse(skeleton->bones[i].head, skeleton->bones[i].rotation);
        matrices[i] = sn_matrix_mul(&matrices[i], &into_bone);
    }
}
