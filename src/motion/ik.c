/* Inverse kinematics. Two bones are solved by the law of cosines. Longer chains take their shape from Aristidou and
   Lasenby, "FABRIK: a fast, iterative solver for the inverse kinematics problem", 2011, and are then stretched or
   bowed to end exactly on the target, which FABRIK only creeps up to near full reach. */
#include "motion/t_pose.h"
#include "sinew/posing.h"

/* The posed frame in model space; for -1, the placement. */
static sinew_matrix frame_of(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    sinew_matrix frame = SN_MATRIX_IDENTITY;
    for (;; bone = skeleton->bones[bone].parent) {
        sinew_matrix above = sn_matrix_from_transform(bone < 0 ? skeleton->placement : pose[bone]);
        frame = sn_matrix_mul(&above, &frame);
        if (bone < 0)
            return frame;
    }
}

static sinew_transform posed(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    sinew_matrix frame = frame_of(skeleton, pose, bone);
    return sn_matrix_decompose(&frame);
}

/* How far the bone is turned from rest, in model space. */
static sinew_quat turn_of(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    return sn_quat_mul(posed(skeleton, pose, bone).rotation, sn_quat_inverse(skeleton->bones[bone].rotation));
}

static void set_rotation(const sinew_skeleton *skeleton, int bone, sinew_quat in_model, sinew_transform *pose) {
    sinew_quat above = posed(skeleton, pose, skeleton->bones[bone].parent).rotation;
    pose[bone].rotation = sn_quat_unit(sn_quat_mul(sn_quat_inverse(above), in_model));
}

static void turn_bone(const sinew_skeleton *skeleton, int bone, sinew_quat turn, sinew_transform *pose) {
    set_rotation(skeleton, bone, sn_quat_mul(turn, posed(skeleton, pose, bone).rotation), pose);
}

/* A limb that was modelled bent shows its hinge. Otherwise elbows point back, and all else forward. */
static sinew_vec3 hinge_at_rest(const sinew_skeleton *skeleton, int upper, int lower, int end) {
    const sinew_bone *bones = skeleton->bones;
    sinew_vec3 along = sn_unit(sn_sub(bones[lower].head, bones[upper].head));
    sinew_vec3 bend = sn_cross(along, sn_unit(sn_sub(bones[end].head, bones[lower].head)));
    sinew_side side;
    bool arm =
        bones[upper].part == SINEW_PART_UPPER_ARM || (sn_read_words(bones[upper].name, &side) & SN_WORDS_OF_ARMS);
    sinew_vec3 joint_points = sn_rotate(skeleton->placement.rotation, sn_vec3(0, 0, arm ? -1 : 1));
    sinew_vec3 usual = sn_unit_or(sn_cross(joint_points, along), sn_perpendicular(along));
    return sn_length(bend) > 0.15f ? sn_unit(bend) : usual;
}

float sinew_ik_two_bone(const sinew_skeleton *skeleton, int upper, int lower, int end, sinew_vec3 target,
                        const sinew_vec3 *pole, sinew_transform *pose) {
    assert(upper >= 0 && upper < lower && lower < skeleton->count && end >= 0 && end < skeleton->count);
    sinew_transform top = posed(skeleton, pose, upper), middle = posed(skeleton, pose, lower);
    sinew_transform tip = posed(skeleton, pose, end);
    sinew_vec3 first = sn_sub(middle.translation, top.translation),
               second = sn_sub(tip.translation, middle.translation);
    sinew_vec3 wanted = sn_sub(target, top.translation);
    float a = sn_length(first), b = sn_length(second);
    if (!(a > 0 && b > 0) || !isfinite(sn_length(wanted)))
        return sn_distance(tip.translation, target);

    /* The bend of a nearly straight limb is noise. */
    sinew_vec3 along = sn_unit(first), bend = sn_cross(along, sn_unit(second));
    sinew_vec3 hinge = sn_rotate(turn_of(skeleton, pose, upper), hinge_at_rest(skeleton, upper, lower, end));
    hinge = sn_lerp(hinge, sn_unit(bend), sn_smoothstep(0.05f, 0.15f, sn_length(bend)));
    hinge = sn_unit_or(sn_reject(hinge, along), sn_perpendicular(along));

    float cosine = (sn_dot(wanted, wanted) - a * a - b * b) / (2 * a * b);
    sinew_vec3 bent = sn_rotate(sn_quat_about(hinge, acosf(sn_clamp(cosine, -1, 1))), sn_scale(along, b));
    sinew_quat swing = sn_quat_between(sn_add(first, bent), wanted);
    if (pole && sn_finite(*pole)) {
        sinew_vec3 axis = sn_unit(wanted), joint_points = sn_cross(axis, sn_rotate(swing, hinge));
        float roll = sn_signed_angle(joint_points, sn_sub(*pole, top.translation), axis);
        swing = sn_length(axis) > 0 ? sn_quat_mul(sn_quat_about(axis, roll), swing) : swing;
    }
    turn_bone(skeleton, upper, swing, pose);
    set_rotation(skeleton, lower, sn_quat_mul(sn_quat_mul(swing, sn_quat_between(second, bent)), middle.rotation),
                 pose);
    set_rotation(skeleton, end, tip.rotation, pose);
    sinew_vec3 reached = sn_add(top.translation, sn_rotate(swing, sn_add(first, bent)));
    sinew_matrix above = frame_of(skeleton, pose, skeleton->bones[end].parent), into_above;
    if (!sn_bone_is_under(skeleton, end, lower) && sn_matrix_invert(&above, &into_above))
        pose[end].translation = sn_matrix_point(&into_above, reached);
    return sn_distance(posed(skeleton, pose, end).translation, target);
}

/* The ways from each joint to the next. */
typedef struct chain {
    int count;
    sinew_vec3 spans[SINEW_MAX_IK_CHAIN];
} chain;

static sinew_vec3 chord_of(const chain *links) {
    sinew_vec3 sum = {0};
    for (int i = 0; i < links->count; i++)
        sum = sn_add(sum, links->spans[i]);
    return sum;
}

static void reach_back_and_forth(chain *links, sinew_vec3 wanted) {
    enum { ROUNDS = 12 };
    sinew_vec3 joints[SINEW_MAX_IK_CHAIN + 1] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < links->count; i++)
            joints[i + 1] = sn_add(joints[i], links->spans[i]);
        joints[links->count] = wanted;
        for (int i = links->count - 1; i > 0; i--)
            joints[i] =
                sn_add_scaled(joints[i + 1], sn_unit(sn_sub(joints[i], joints[i + 1])), sn_length(links->spans[i]));
        sinew_vec3 at = {0};
        for (int i = 0; i < links->count; i++) {
            sinew_vec3 way = sn_unit_or(sn_sub(joints[i + 1], at), sn_unit(links->spans[i]));
            links->spans[i] = sn_scale(way, sn_length(links->spans[i]));
            at = sn_add(at, links->spans[i]);
        }
    }
}

/* Turns the joints evenly so that the chain curves toward the target. A straight one is bowed, or it could not give. */
static void curve_toward(chain *links, sinew_vec3 wanted) {
    sinew_vec3 chord = chord_of(links), axis = sn_cross(sn_unit(chord), sn_unit(wanted));
    float angle = sn_angle(chord, wanted), slack = sn_length(chord) - sn_length(wanted);
    float bow = slack > 1e-4f * sn_length(chord) ? 0.05f : 0;
    axis = sn_length(axis) > 1e-5f ? sn_unit(axis) : sn_perpendicular(chord);
    for (int i = 0; i < links->count; i++) {
        float share = (float)(i + 1) / (float)links->count;
        links->spans[i] = sn_rotate(sn_quat_about(axis, (angle + bow) * share), links->spans[i]);
    }
}

/* Multiplies each link's angle to the chord: 0 is straight. */
static chain bowed(const chain *links, float factor) {
    sinew_vec3 chord = sn_unit(chord_of(links));
    chain made = *links;
    for (int i = 0; i < links->count; i++) {
        sinew_vec3 span = links->spans[i], axis = sn_unit_or(sn_cross(chord, span), sn_perpendicular(span));
        float angle = sn_angle(chord, span);
        made.spans[i] = sn_rotate(sn_quat_about(axis, sn_min(angle * factor, SN_PI) - angle), span);
    }
    return made;
}

static void end_exactly(chain *links, sinew_vec3 wanted) {
    enum { HALVINGS = 24 };
    float low = 0, high = 1, widest = 1e-3f;
    if (sn_length(chord_of(links)) > sn_length(wanted)) {
        for (int i = 0; i < links->count; i++)
            widest = sn_max(widest, sn_angle(chord_of(links), links->spans[i]));
        low = 1;
        high = sn_max(1.2f, SN_PI / 2 / widest);
    }
    for (int i = 0; i < HALVINGS; i++) {
        chain trial = bowed(links, (low + high) / 2);
        *(sn_length(chord_of(&trial)) > sn_length(wanted) ? &low : &high) = (low + high) / 2;
    }
    *links = bowed(links, low);
    sinew_quat aim = sn_quat_between(chord_of(links), wanted);
    for (int i = 0; i < links->count; i++)
        links->spans[i] = sn_rotate(aim, links->spans[i]);
}

float sinew_ik_chain(const sinew_skeleton *skeleton, int first, int last, sinew_vec3 target, sinew_transform *pose) {
    assert(first >= 0 && last >= 0 && first < skeleton->count && last < skeleton->count);
    int bones[SINEW_MAX_IK_CHAIN + 1];
    chain links = {0};
    for (int bone = last; bone > first && links.count < SINEW_MAX_IK_CHAIN; bone = skeleton->bones[bone].parent)
        links.count++;
    if (!sn_bone_is_under(skeleton, last, first) || !isfinite(sn_length(target)))
        links.count = 0;
    bones[links.count] = last;
    sinew_vec3 base = posed(skeleton, pose, last).translation;
    for (int i = links.count - 1; i >= 0; i--) {
        bones[i] = skeleton->bones[bones[i + 1]].parent;
        sinew_vec3 head = posed(skeleton, pose, bones[i]).translation;
        links.spans[i] = sn_sub(base, head);
        base = head;
    }
    sinew_vec3 wanted = sn_sub(target, base);
    if (sn_length(chord_of(&links)) > 0) {
        curve_toward(&links, wanted);
        reach_back_and_forth(&links, wanted);
        end_exactly(&links, wanted);
    }
    for (int i = 0; i < links.count; i++) {
        sinew_vec3 span =
            sn_sub(posed(skeleton, pose, bones[i + 1]).translation, posed(skeleton, pose, bones[i]).translation);
        turn_bone(skeleton, bones[i], sn_quat_between(span, links.spans[i]), pose);
    }
    return sn_distance(posed(skeleton, pose, last).translation, target);
}

float sinew_ik_look_at(const sinew_skeleton *skeleton, int bone, sinew_vec3 forward, sinew_vec3 target, float limit,
                       sinew_transform *pose) {
    assert(bone >= 0 && bone < skeleton->count);
    sinew_quat turned = turn_of(skeleton, pose, bone);
    sinew_vec3 now = sn_unit(sn_rotate(turned, forward));
    sinew_vec3 wanted = sn_unit(sn_sub(target, posed(skeleton, pose, bone).translation));
    if (!(sn_length(now) > 0 && sn_length(wanted) > 0))
        return 0;
    /* Turning about the bone's own up, and then nodding, keeps a head from tilting. */
    sinew_vec3 up = sn_rotate(sn_quat_mul(turned, skeleton->placement.rotation), sn_vec3(0, 1, 0));
    up = sn_unit_or(sn_reject(up, now), sn_perpendicular(now));
    float angle = sn_angle(now, wanted), left = angle - sn_clamp(limit, 0, angle);
    if (left > 0)
        wanted = sn_rotate(sn_quat_about(sn_unit_or(sn_cross(now, wanted), up), angle - left), now);
    float level = sn_smoothstep(0, 0.5f, sn_length(sn_reject(wanted, up)));
    sinew_quat yaw = sn_quat_about(up, level * sn_signed_angle(now, wanted, up));
    turn_bone(skeleton, bone, sn_quat_mul(sn_quat_between(sn_rotate(yaw, now), wanted), yaw), pose);
    return left;
}
