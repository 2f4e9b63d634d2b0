#include "deform/bones.h"

#include "skeleton/skeleton.h"

/* A head this near its parent's tail, as a share of the parent's length, is connected to it. */
static const float CONNECTED_GAP = 1e-3f;

/* The bone's own axes, swung to put +Y along it, as a file's may not. */
static sinew_matrix rest_frame(const sinew_bone *bone) {
    sinew_quat swing = sn_quat_between(sn_rotate(bone->rotation, sn_vec3(0, 1, 0)), sn_sub(bone->tail, bone->head));
    return sn_matrix_rigid(bone->head, sn_quat_mul(swing, bone->rotation));
}

static sinew_bone_curve changed_curve(sinew_bone_curve curve, const sinew_bone_curve *change) {
    curve.ease_in += change->ease_in;
    curve.ease_out += change->ease_out;
    curve.roll_in += change->roll_in;
    curve.roll_out += change->roll_out;
    curve.offset_in = (sinew_vec2){curve.offset_in.x + change->offset_in.x, curve.offset_in.y + change->offset_in.y};
    curve.offset_out =
        (sinew_vec2){curve.offset_out.x + change->offset_out.x, curve.offset_out.y + change->offset_out.y};
    curve.scale_in = sn_mul(curve.scale_in, change->scale_in);
    curve.scale_out = sn_mul(curve.scale_out, change->scale_out);
    return curve;
}

static void place_joints(sn_posed_bones *posed, int index, sn_posing posing) {
    const sn_posed_bone *bone = &posed->bones[index];
    sinew_matrix *frames = &posed->joint_frames[bone->first_joint];
    sinew_matrix *deformations = &posed->joint_deformations[bone->first_joint];
    if (bone->segments == 1) {
        *frames = bone->rest;
        *deformations = bone->deformation;
        return;
    }
    sinew_bone_curve curve = bone->source->curve;
    sn_curve_joints(posed->bones, index, &curve, false, frames);
    if (posing.curve_changes)
        curve = changed_curve(curve, &posing.curve_changes[index]);
    sn_curve_joints(posed->bones, index, &curve, true, deformations);
    for (int i = 0; i <= bone->segments; i++) {
        if (posing.rest_curve_bends)
            frames[i] =
                sn_matrix_rigid(sn_vec3(0, bone->length * (float)i / (float)bone->segments, 0), SN_QUAT_IDENTITY);
        sinew_matrix from = sn_matrix_mul(&bone->rest, &frames[i]), to = sn_matrix_mul(&bone->posed, &deformations[i]);
        sinew_matrix into_joint;
        deformations[i] = sn_matrix_invert(&from, &into_joint) ? sn_matrix_mul(&to, &into_joint) : bone->deformation;
        frames[i] = sn_matrix_rigid(sn_matrix_column(&from, 3),
                                    sn_quat_aim(sn_matrix_column(&from, 1), sn_matrix_column(&from, 0)));
    }
}

static void add_bone(sn_posed_bones *posed, const sinew_bone *source, sinew_matrix deformation, const bool *connected) {
    int index = posed->count++;
    sn_posed_bone *bone = &posed->bones[index];
    *bone = (sn_posed_bone){.source = source,
                            .rest = rest_frame(source),
                            .deformation = deformation,
                            .length = sn_distance(source->head, source->tail),
                            .previous = -1,
                            .next = -1,
                            .first_joint = posed->joint_count};
    bone->posed = sn_matrix_mul(&deformation, &bone->rest);
    bone->segments = bone->length > 0 ? source->curve.segments : 1;
    posed->joint_count += bone->segments > 1 ? bone->segments + 1 : 1;
    if (source->parent < 0)
        return;
    sn_posed_bone *parent = &posed->bones[source->parent];
    bool meets = bone->length > 0 && sn_distance(source->head, parent->source->tail) < CONNECTED_GAP * parent->length;
    if (connected ? connected[index] : meets) {
        bone->previous = source->parent;
        parent->next = index;
    }
}

sinew_status sn_pose_bones(sn_arena *arena, const sinew_skeleton *skeleton, sn_posing posing, sn_posed_bones *posed) {
    *posed = (sn_posed_bones){.bones = SN_NEW(arena, sn_posed_bone, (size_t)skeleton->count)};
    sinew_matrix *deformations = SN_NEW(arena, sinew_matrix, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(arena));
    if (posing.pose)
        sinew_pose_skin_matrices(skeleton, posing.pose, deformations);
    for (int i = 0; i < skeleton->count; i++)
        add_bone(posed, &skeleton->bones[i], posing.pose ? deformations[i] : SN_MATRIX_IDENTITY, posing.connected);
    sn_arena_release(arena, deformations);

    posed->joint_frames = SN_NEW(arena, sinew_matrix, (size_t)posed->joint_count);
    posed->joint_deformations = SN_NEW(arena, sinew_matrix, (size_t)posed->joint_count);
    SN_TRY(sn_arena_status(arena));
    for (int i = 0; i < skeleton->count; i++)
        place_joints(posed, i, posing);
    return SINEW_OK;
}

sinew_status sinew_bone_curve_points(sinew_context *context, const sinew_skeleton *skeleton,
                                     const sinew_transform *pose, int bone, sinew_vec3 *points) {
    SN_TRY(sn_check_bone_index(context, skeleton, bone));
    sn_arena scratch = sn_arena_make(context);
    sn_posed_bones posed;
    sinew_status status = sn_pose_bones(&scratch, skeleton, (sn_posing){.pose = pose}, &posed);
    const sinew_bone *source = &skeleton->bones[bone];
    for (int i = 0; status == SINEW_OK && i <= source->curve.segments; i++) {
        bool curved = posed.bones[bone].segments > 1;
        int joint = posed.bones[bone].first_joint + (curved ? i : 0);
        sinew_vec3 point = curved ? sn_matrix_column(&posed.joint_frames[joint], 3) : i ? source->tail : source->head;
        points[i] = sn_matrix_point(&posed.joint_deformations[joint], point);
    }
    sn_arena_free(&scratch);
    return status;
}
