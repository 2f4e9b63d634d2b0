/* One armature modifier: finds each point's bones by groups or envelopes, and blends them. A point may have any
   number of bones, which change as it moves, so this does not go through the skinning kernels. */
#include <string.h>

#include "base/parallel.h"
#include "deform/bones.h"
#include "deform/skinning.h"
#include "deform/stack.h"
#include "sinew/envelope.h"
#include "skeleton/skeleton.h"

typedef struct armature_job {
    const sn_grouped_object *grouped;
    sn_posed_bones posed;
    sinew_matrix into, back;
    int *group_bones;         /* for each group its deforming bone or -1; NULL without groups */
    int *envelope_order;      /* NULL without envelopes */
    sn_split_motion *motions; /* for each joint; NULL without Preserve Volume */
    sinew_vec3 *points;
} armature_job;

typedef struct blend {
    sinew_vec3 point, sum;
    sinew_quat real, dual;
    float total;
} blend;

static sinew_quat add_scaled(sinew_quat a, sinew_quat b, float by) {
    return (sinew_quat){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by, a.w + b.w * by};
}

static void add_joint(const armature_job *job, int joint, float weight, blend *sums) {
    const sinew_matrix *matrix = &job->posed.joint_deformations[joint];
    if (job->motions) {
        const sn_split_motion *motion = &job->motions[joint];
        float signed_weight =
            sn_quat_dot(motion->real, sums->real) < SN_HALF_TURN_SLACK * sums->total ? -weight : weight;
        sums->real = add_scaled(sums->real, motion->real, signed_weight);
        sums->dual = add_scaled(sums->dual, motion->dual, signed_weight);
        matrix = &motion->remainder;
    }
    sums->sum = sn_add_scaled(sums->sum, sn_matrix_point(matrix, sums->point), weight);
    sums->total += weight;
}

static void add_bone(const armature_job *job, const sn_posed_bone *bone, float weight, blend *sums) {
    if (weight == 0)
        return;
    if (bone->segments == 1) {
        add_joint(job, bone->first_joint, weight, sums);
        return;
    }
    float onward;
    int joint = sn_joint_at(bone, sums->point, &onward);
    add_joint(job, joint, weight * (1 - onward), sums);
    add_joint(job, joint + 1, weight * onward, sums);
}

/* Whether the point is in any bone's group. A weight of 0 counts. */
static bool add_groups(const armature_job *job, size_t index, blend *sums) {
    bool found = false;
    for (size_t at = job->grouped->starts[index]; at < job->grouped->starts[index + 1]; at++) {
        sn_member member = job->grouped->members[at];
        if (job->group_bones[member.group] < 0)
            continue;
        const sn_posed_bone *bone = &job->posed.bones[job->group_bones[member.group]];
        float falloff = bone->source->envelope.multiply ? sinew_envelope_falloff(bone->source, sums->point) : 1;
        add_bone(job, bone, member.weight * falloff, sums);
        found = true;
    }
    return found;
}

static void add_envelopes(const armature_job *job, blend *sums) {
    for (int i = 0; i < job->posed.count; i++) {
        const sn_posed_bone *bone = &job->posed.bones[job->envelope_order[i]];
        if (bone->source->deforms)
            add_bone(job, bone, sinew_envelope_falloff(bone->source, sums->point) * bone->source->envelope.weight,
                     sums);
    }
}

static void deform_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const armature_job *job = data;
    for (size_t index = begin; index < end; index++) {
        blend sums = {.point = sn_matrix_point(&job->into, job->points[index])};
        bool grouped = job->group_bones && add_groups(job, index, &sums);
        if (!grouped && job->envelope_order)
            add_envelopes(job, &sums);
        if (!(sums.total > SN_LEAST_TOTAL_SHARE))
            continue;
        sinew_vec3 moved = sn_scale(sums.sum, 1 / sums.total);
        if (job->motions) {
            sinew_quat shift = sn_quat_mul(sums.dual, sn_quat_inverse(sums.real));
            moved = sn_add_scaled(sn_rotate(sn_quat_unit(sums.real), moved), sn_vec3(shift.x, shift.y, shift.z),
                                  2 / sn_quat_dot(sums.real, sums.real));
        }
        job->points[index] = sn_matrix_point(&job->back, moved);
    }
}

static bool is_on(sinew_switch own, sinew_switch inherited, bool otherwise) {
    sinew_switch chosen = own != SINEW_SWITCH_UNSET ? own : inherited;
    return chosen != SINEW_SWITCH_UNSET ? chosen == SINEW_SWITCH_ON : otherwise;
}

static int *match_groups(sn_arena *scratch, const sinew_object *object, const sinew_skeleton *skeleton) {
    int *bones = SN_NEW(scratch, int, object->group_count);
    for (size_t i = 0; bones && i < object->group_count; i++) {
        int bone = sinew_skeleton_find(skeleton, object->groups[i].name);
        bones[i] = bone >= 0 && skeleton->bones[bone].deforms ? bone : -1;
    }
    return bones;
}

int *sn_depth_first(sn_arena *arena, const sinew_skeleton *skeleton) {
    int *order = SN_NEW(arena, int, (size_t)skeleton->count), *below = SN_NEW(arena, int, (size_t)skeleton->count);
    int *next_free = SN_NEW(arena, int, (size_t)skeleton->count), next_top = 0;
    if (!order || !below || !next_free)
        return NULL;
    for (int i = skeleton->count - 1; i >= 0; i--)
        if (skeleton->bones[i].parent >= 0)
            below[skeleton->bones[i].parent] += below[i] + 1;
    for (int i = 0; i < skeleton->count; i++) {
        int *place = skeleton->bones[i].parent < 0 ? &next_top : &next_free[skeleton->bones[i].parent];
        order[*place] = i;
        next_free[i] = *place + 1;
        *place += below[i] + 1;
    }
    return order;
}

sinew_status sn_apply_armature(sn_arena *scratch, const sn_grouped_object *grouped, const sinew_modifier *modifier,
                               sinew_vec3 *points) {
    sinew_context *context = scratch->context;
    const sinew_object *object = &grouped->object;
    sinew_armature armature;
    SN_TRY(sn_read_armature(context, modifier->armature, &armature));
    sinew_armature_settings own = modifier->settings, inherited = armature.defaults;
    armature_job job = {.grouped = grouped, .points = points};
    SN_TRY(sn_relate_spaces(context, &object->matrix, &armature.matrix, &job.into, &job.back));
    sn_posing posing = {armature.pose, armature.connected, armature.curve_changes,
                        !is_on(own.compensate_rest_curve, inherited.compensate_rest_curve, true)};
    SN_TRY(sn_pose_bones(scratch, armature.skeleton, posing, &job.posed));

    bool groupless = object->kind == SINEW_OBJECT_CURVES || object->kind == SINEW_OBJECT_SURFACE;
    if (is_on(own.use_groups, inherited.use_groups, true))
        job.group_bones = match_groups(scratch, object, armature.skeleton);
    if (is_on(own.use_envelopes, inherited.use_envelopes, groupless))
        job.envelope_order = sn_depth_first(scratch, armature.skeleton);
    if (is_on(own.preserve_volume, inherited.preserve_volume, false))
        job.motions = SN_NEW(scratch, sn_split_motion, (size_t)job.posed.joint_count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; job.motions && i < job.posed.joint_count; i++)
        job.motions[i] = sn_split_deformation(&job.posed.joint_deformations[i], &job.posed.joint_frames[i]);
    return sn_parallel_for(context, object->point_count, SN_POINTS_PER_TASK, deform_range, &job);
}
