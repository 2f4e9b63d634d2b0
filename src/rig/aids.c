#include "sinew/aids.h"

#include <assert.h>

#include "base/maths.h"

enum { MOST_CROSSINGS = 32 };

sinew_vec3 sinew_rig_settle_point(const sinew_rig *rig, sinew_vec3 eye, sinew_vec3 point, bool on_surface) {
    const sinew_surface *surface = sinew_rig_surface(rig);
    sinew_vec3 direction = sn_unit(sn_sub(point, eye)), origin = eye, best = point;
    float reach = sn_distance(eye, point), nearest = INFINITY;
    float step = 1e-4f * reach; /* enough to get past a crossing, in spite of rounding */
    sinew_hit hit;
    for (int i = 0; reach > 0 && i < MOST_CROSSINGS && sinew_surface_cast_ray(surface, origin, direction, &hit); i++) {
        sinew_vec3 found = hit.position, past = hit.position;
        if (!on_surface) {
            if (!sinew_rig_middle_along_ray(rig, origin, direction, &found))
                break;
            float depth = sn_max(0, sn_dot(sn_sub(found, hit.position), direction));
            past = sn_add_scaled(hit.position, direction, 2 * depth);
        }
        /* A point that is inside a part is at no distance from it. */
        float distance = sn_segment_distance(point, hit.position, past);
        if (distance < nearest) {
            nearest = distance;
            best = found;
        }
        origin = sn_add_scaled(past, direction, step);
    }
    if (on_surface && nearest == INFINITY && sinew_surface_nearest(surface, point, &hit))
        return hit.position;
    return best;
}

static bool joint_is_near(const sinew_skeleton *skeleton, sinew_vec3 point, float distance) {
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++)
        if (sn_distance(sinew_skeleton_bone(skeleton, i)->head, point) < distance)
            return true;
    return false;
}

sinew_vec3 sinew_suggest_joint(const sinew_mesh *mesh, const sinew_skeleton *skeleton, int parent) {
    enum { MOST_SIDESTEPS = 16 };
    assert(parent >= -1 && parent < sinew_skeleton_bone_count(skeleton));
    sinew_vec3 low, high;
    sn_bounds(mesh->positions, mesh->vertex_count, &low, &high);
    float length = 0.05f * sn_distance(low, high);
    sinew_quat upright = sinew_skeleton_placement(skeleton).rotation;
    sinew_vec3 place = sn_lerp(low, high, 0.5f), onward = sn_rotate(upright, sn_vec3(0, 1, 0));
    if (parent >= 0) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, parent);
        if (bone->parent >= 0)
            onward = sn_unit_or(sn_sub(bone->head, sinew_skeleton_bone(skeleton, bone->parent)->head), onward);
        onward = sn_unit_or(sn_sub(bone->tail, bone->head), onward);
        place = sn_distance(bone->head, bone->tail) > 0 ? bone->tail : sn_add_scaled(bone->head, onward, length);
    }
    /* Backward where it can, so that a bone in the middle stays there. */
    sinew_vec3 aside = sn_unit_or(sn_reject(sn_rotate(upright, sn_vec3(0, 0, -1)), onward), sn_perpendicular(onward));
    for (int i = 0; i < MOST_SIDESTEPS && joint_is_near(skeleton, place, 0.1f * length); i++)
        place = sn_add_scaled(place, aside, length);
    return place;
}

/* Radians. Small for the bones of long chains, whose swings add up. */
static float gentle_swing(const sinew_skeleton *skeleton, const sinew_bone *bone) {
    switch (bone->part) {
    case SINEW_PART_UNKNOWN:
    case SINEW_PART_TAIL: { /* a wave along the chain, or a snake would roll up */
        int depth = 0;
        for (; bone->parent >= 0; depth++)
            bone = sinew_skeleton_bone(skeleton, bone->parent);
        return depth / 3 % 2 ? -0.25f : 0.25f;
    }
    case SINEW_PART_SPINE:
    case SINEW_PART_SHOULDER:
    case SINEW_PART_NECK:
        return 0.12f;
    case SINEW_PART_UPPER_ARM:
    case SINEW_PART_FOREARM:
    case SINEW_PART_UPPER_LEG:
    case SINEW_PART_LOWER_LEG:
        return 0.55f;
    default:
        return 0.25f;
    }
}

void sinew_pose_flex(const sinew_skeleton *skeleton, int bone, float phase, sinew_transform *pose) {
    static const float WIDE_SWING = 0.7f, CHILD_SWING = 0.4f;
    assert(bone >= -1 && bone < sinew_skeleton_bone_count(skeleton));
    /* A figure of eight, as one cannot know about which of its axes a joint bends. */
    float forth = sinf(2 * SN_PI * phase), across = 0.5f * sinf(4 * SN_PI * phase);
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *one = sinew_skeleton_bone(skeleton, i);
        bool carries_body = one->parent < 0 || one->part == SINEW_PART_PELVIS;
        float swing = bone < 0 ? (carries_body || !one->deforms ? 0 : gentle_swing(skeleton, one))
                               : (i == bone             ? WIDE_SWING
                                  : one->parent == bone ? CHILD_SWING
                                                        : 0);
        if (swing == 0)
            continue;
        float outward = sinew_name_side(one->name) == SINEW_SIDE_RIGHT ? -across : across;
        sinew_quat turn = sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), swing * forth),
                                      sn_quat_about(sn_vec3(0, 0, 1), swing * outward));
        pose[i].rotation = sn_quat_unit(sn_quat_mul(pose[i].rotation, turn));
    }
}

sinew_transform sinew_change_from_rest(sinew_transform rest, sinew_transform pose) {
    return (sinew_transform){sn_sub(pose.translation, rest.translation),
                             sn_quat_unit(sn_quat_mul(sn_quat_inverse(rest.rotation), pose.rotation)), pose.scale};
}

sinew_transform sinew_apply_change(sinew_transform rest, sinew_transform change) {
    return (sinew_transform){sn_add(rest.translation, change.translation),
                             sn_quat_unit(sn_quat_mul(rest.rotation, change.rotation)), change.scale};
}
