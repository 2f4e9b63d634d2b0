/* A person's built-in clips. The left foot lands at phase 0. */
#include "motion/builtin/acting.h"

typedef struct arm_pose {
    float raise; /* out to the side, from where it hangs */
    float swing; /* forward */
    float twist; /* outward: at 90, a level arm's forearm points up */
    float elbow; /* from straight */
    float wrist; /* toward the thumb */
    float shrug;
} arm_pose;

static sinew_vec3 joint_of(const sn_actor *actor, sinew_chain kind, sinew_side side) {
    return actor->puppet->rest[sn_first_of(actor->puppet->body.anatomy, kind, side)];
}

/* Degrees below level. The body's width is not known, so it is judged from the hips and the shoulders. */
static float hanging_droop(const sn_actor *actor, sinew_side side) {
    const sn_puppet *puppet = actor->puppet;
    int upper = sn_first_of(puppet->body.anatomy, SINEW_CHAIN_UPPER_ARM, side);
    sinew_vec3 span = sn_bone_span(&puppet->body, upper);
    float shoulder = fabsf(puppet->rest[upper].x - puppet->centre.x);
    float hip = fabsf(joint_of(actor, SINEW_CHAIN_UPPER_LEG, side).x - puppet->centre.x);
    float clearance = sn_max(2.6f * hip, 1.5f * shoulder) - shoulder;
    float out = asinf(sn_clamp(clearance / sn_max(1.9f * sn_length(span), 1e-30f), 0.17f, 0.64f));
    float modelled = atan2f(fabsf(span.x), -span.y); /* an arm that hangs lower than that clears the body */
    return 90 - sn_min(out, sn_max(modelled, 0.14f)) * 180 / SN_PI;
}

static void pose_arm(sn_actor *actor, sinew_side side, sinew_quat chest, arm_pose arm) {
    float out = sn_side_sign(side), droop = hanging_droop(actor, side) - arm.raise;
    sinew_quat upper = sn_quat_mul(sn_quat_mul(chest, sn_tilt(-arm.swing, 0, -out * droop)), sn_tilt(-arm.twist, 0, 0));
    sinew_quat lower = sn_quat_mul(upper, sn_tilt(0, -out * arm.elbow, 0));
    sn_turn_role(actor, SINEW_CHAIN_SHOULDER, side,
                 sn_quat_mul(chest, sn_tilt(0, -out * 0.12f * arm.swing, out * (arm.shrug - 3 + 0.1f * arm.raise))));
    sn_turn_role(actor, SINEW_CHAIN_UPPER_ARM, side, upper);
    sn_turn_role(actor, SINEW_CHAIN_FOREARM, side, lower);
    sn_turn_role(actor, SINEW_CHAIN_HAND, side, sn_quat_mul(lower, sn_tilt(0, -out * arm.wrist, -out * 4)));
}

static void shape_hand(sn_actor *actor, sinew_side side, sinew_hand_preset preset, float amount) {
    sinew_hand_pose *hand = &actor->hands[side == SINEW_SIDE_RIGHT], shape = sinew_hand_pose_preset(preset);
    *hand = sinew_hand_pose_preset(SINEW_HAND_RELAXED);
    for (int i = 0; i < SINEW_FINGER_COUNT; i++) {
        hand->curl[i] = sn_mix(hand->curl[i], shape.curl[i], amount);
        hand->spread[i] = sn_mix(hand->spread[i], shape.spread[i], amount);
    }
}

/* Moves the hips from where they stand, and points the knees forward. A leg that bends backward keeps its shape. */
static void carry_hips(sn_actor *actor, sinew_vec3 shift) {
    const sn_puppet *puppet = actor->puppet;
    float height = 0;
    for (int i = 0; i < 2; i++) {
        const sn_leg *leg = &puppet->legs[i];
        sinew_vec3 top = puppet->rest[leg->bones[0]], knee = puppet->rest[leg->bones[leg->count - 1]];
        height += sn_min(sn_distance(top, leg->ankle.rest), 0.992f * leg->length) / 2;
        bool backward = sn_cross(sn_unit(sn_sub(knee, top)), sn_unit(sn_sub(leg->ankle.rest, knee))).x < -0.4f;
        for (int k = 0; k < leg->count; k++)
            sn_hold(puppet, &actor->stance, leg->bones[k],
                    backward ? puppet->from_t_pose[leg->bones[k]] : sn_tilt(k ? 10 : -10, i ? -4 : 4, 0));
    }
    sinew_vec3 standing = {puppet->centre.x, sn_home_of(actor, 0, 0).y + height, puppet->centre.z};
    actor->stance.centre = sn_add_scaled(standing, shift, puppet->leg_length);
}

/* `lean` is 1 with the weight on the left foot. Returns the chest's turn. */
static sinew_quat stand(sn_actor *actor, float lean, float breath, sinew_quat head, float phase) {
    sinew_quat hips = sn_tilt(0, 2.5f * lean, 3 * lean), chest = sn_tilt(1 - 1.8f * breath, -2 * lean, -2.2f * lean);
    carry_hips(actor, sn_vec3(0.04f * lean, -0.008f + 0.002f * breath, 0.004f * breath));
    sn_turn_trunk(actor, hips, chest, head);
    sn_wag_tail(actor, hips, (sn_wag){.sway = 16, .sway_count = 2, .bounce = 3, .bounce_count = 1}, phase);
    for (int leg = 0; leg < 2; leg++)
        sn_set_foot(actor, leg, sn_home_of(actor, leg, 0.4f), 0);
    return chest;
}

static arm_pose resting_arm(float breath) {
    return (arm_pose){
        .raise = 1 + breath, .swing = -3, .twist = -12, .elbow = 16 + 2.5f * breath, .shrug = 1.2f * breath};
}

static void idle(sn_actor *actor, float phase) {
    float lean = SN_THROUGH(phase, {0, 0.8f}, {0.2f, 1}, {0.48f, -0.8f}, {0.7f, -1}, {1, 0.8f});
    float glance = 16 * sn_pulse(phase, 0.08f, 0.2f, 0.33f, 0.46f) - 11 * sn_pulse(phase, 0.58f, 0.68f, 0.8f, 0.94f);
    sinew_quat head = sn_tilt(1.2f * sn_wave(phase, 2, 0.08f), glance, lean);
    sinew_quat chest = stand(actor, lean, sn_wave(phase, 2, 0.25f), head, phase);
    SN_EACH_SIDE(side) {
        arm_pose arm = resting_arm(sn_wave(phase, 2, 0.3f));
        arm.swing += 2 * sn_side_sign(side) * sn_wave(phase, 1, 0.25f);
        pose_arm(actor, side, chest, arm);
        shape_hand(actor, side, SINEW_HAND_GRIP, 0.1f + 0.1f * sn_side_sign(side) * sn_wave(phase, 1, 0.4f));
    }
}

static void wave(sn_actor *actor, float phase) {
    float up = sn_pulse(phase, 0, 0.2f, 0.78f, 1), bent = sn_pulse(phase, 0, 0.15f, 0.84f, 1);
    float waving = sn_pulse(phase, 0.14f, 0.24f, 0.72f, 0.84f), beat = waving * sn_wave(phase, 6, 0.25f);
    sinew_quat head = sn_tilt(-3 * up, -6 * up, 5 * up + beat);
    sinew_quat chest = stand(actor, 1.1f * up - 0.2f + 0.08f * beat, sn_wave(phase, 1, 0.4f), head, phase);
    arm_pose arm = resting_arm(sn_wave(phase, 1, 0.45f));
    pose_arm(actor, SINEW_SIDE_LEFT, chest, arm);
    shape_hand(actor, SINEW_SIDE_LEFT, SINEW_HAND_RELAXED, 0);
    arm.raise = sn_mix(arm.raise, hanging_droop(actor, SINEW_SIDE_RIGHT) - 4, up) + 4 * beat;
    arm.twist = sn_mix(arm.twist, 78, up);
    arm.elbow = sn_mix(arm.elbow, 82, bent) + 19 * beat;
    arm.wrist = 16 * waving * sn_wave(phase, 6, 0.28f);
    pose_arm(actor, SINEW_SIDE_RIGHT, sn_quat_mul(chest, sn_tilt(0, 18 * up, 0)), arm);
    shape_hand(actor, SINEW_SIDE_RIGHT, SINEW_HAND_OPEN, up);
}

typedef struct gait {
    sn_step step;
    float stride;
    float crouch, bob, highest; /* `highest` is the phase at which the hips are */
    float sway, lean, hip_yaw, chest_yaw;
    float arm_swing, arm_back, elbow, elbow_swing, fist;
} gait;

static void go(sn_actor *actor, const gait *how, float phase) {
    float stepping = sn_wave(phase, 1, -0.02f), loaded = sn_wave(phase, 1, how->step.duty / 2);
    float bounce = sn_wave(phase, 2, how->highest), jolt = sn_wave(phase, 2, how->highest + 0.06f);
    sinew_quat hips = sn_tilt(0.6f * how->lean, -how->hip_yaw * stepping, 3.5f * sn_wave(phase, 1, 0.17f));
    sinew_quat chest = sn_tilt(how->lean - 1.2f * jolt, how->chest_yaw * stepping, -1.8f * loaded);
    actor->stride = how->stride * actor->puppet->leg_length;
    carry_hips(actor, sn_vec3(how->sway * loaded, how->bob * bounce - how->crouch, 0));
    sn_turn_trunk(actor, hips, chest, sn_tilt(0.3f * how->lean - jolt, 0.15f * how->chest_yaw * stepping, 0));
    sn_wag_tail(actor, hips, (sn_wag){2 * how->lean, 20, 1, 6, 2}, phase);
    SN_EACH_SIDE(side) {
        float own = side == SINEW_SIDE_LEFT ? phase : phase + 0.5f, forward = sn_wave(own, 1, 0.5f);
        sn_take_step(actor, side == SINEW_SIDE_RIGHT, &how->step, own);
        pose_arm(actor, side, chest,
                 (arm_pose){.raise = 2 + 4 * how->fist,
                            .swing = how->arm_swing * forward - how->arm_back,
                            .twist = -12 - 6 * forward,
                            .elbow = how->elbow + how->elbow_swing * sn_wave(own, 1, 0.56f),
                            .wrist = 6 * sn_wave(own, 1, 0.66f)});
        shape_hand(actor, side, SINEW_HAND_FIST, how->fist);
    }
}

static void walk(sn_actor *actor, float phase) {
    static const gait walking = {.step = {.duty = 0.6f,
                                          .ahead = 0.38f,
                                          .gather = 0.8f,
                                          .lift = 0.055f,
                                          .lift_peak = 0.4f,
                                          .strike_pitch = -18,
                                          .push_pitch = 45,
                                          .air_pitch = 50},
                                 .stride = 1.35f,
                                 .crouch = 0.02f,
                                 .bob = 0.018f,
                                 .highest = 0.29f,
                                 .sway = 0.024f,
                                 .lean = 3,
                                 .hip_yaw = 7,
                                 .chest_yaw = 6,
                                 .arm_swing = 20,
                                 .arm_back = 3,
                                 .elbow = 24,
                                 .elbow_swing = 12,
                                 .fist = 0.1f};
    go(actor, &walking, phase);
}

static void run(sn_actor *actor, float phase) {
    static const gait running = {.step = {.duty = 0.32f,
                                          .ahead = 0.33f,
                                          .gather = 1,
                                          .lift = 0.3f,
                                          .lift_peak = 0.4f,
                                          .strike_pitch = -8,
                                          .push_pitch = 48,
                                          .air_pitch = 85},
                                 .stride = 2.6f,
                                 .crouch = 0.05f,
                                 .bob = 0.04f,
                                 .highest = 0.4f,
                                 .sway = 0.012f,
                                 .lean = 12,
                                 .hip_yaw = 8,
                                 .chest_yaw = 13,
                                 .arm_swing = 36,
                                 .arm_back = 4,
                                 .elbow = 88,
                                 .elbow_swing = 14,
                                 .fist = 0.65f};
    go(actor, &running, phase);
}

static void jump(sn_actor *actor, float phase) {
    const float leaves = 0.36f, lands = 0.66f, on_toes = 0.05f, apex = 0.42f;
    float flight = sn_clamp((phase - leaves) / (lands - leaves), 0, 1), air = 4 * flight * (1 - flight);
    float height = SN_THROUGH(phase, {0, -0.01f}, {0.25f, -0.3f}, {leaves, on_toes}, {leaves + 0.01f, 0.11f});
    if (phase > lands)
        height = SN_THROUGH(phase, {lands - 0.01f, 0.11f}, {lands, on_toes}, {0.75f, -0.25f}, {1, -0.01f});
    else if (phase > leaves)
        height = on_toes + apex * air;
    float fold = SN_THROUGH(phase, {0, 0}, {0.24f, 1}, {0.4f, -0.1f}, {0.62f, 0.15f}, {0.77f, 0.8f}, {1, 0});
    float reach = SN_THROUGH(phase, {0, -3}, {0.23f, -35}, {0.42f, 125}, {0.52f, 115}, {0.7f, 45}, {0.8f, 50}, {1, -3});
    float pitch = SN_THROUGH(phase, {0.29f, 0}, {leaves, 40}, {0.42f, 50}, {lands, 32}, {0.71f, 0});
    sinew_quat hips = sn_tilt(24 * fold, 0, 0), chest = sn_tilt(1 + 36 * fold, 0, 0);
    carry_hips(actor, sn_vec3(0, height, -0.11f * sn_max(fold, 0)));
    sn_turn_trunk(actor, hips, chest, sn_tilt(12 * fold - 8 * air, 0, 0));
    sn_wag_tail(actor, hips, (sn_wag){0, 5, 1, 25, 2}, phase);
    SN_EACH_SIDE(side) {
        int leg = side == SINEW_SIDE_RIGHT;
        float tuck = (leg ? 0.15f : 0.2f) * air * air;
        sn_set_foot(actor, leg, sn_home_of(actor, leg, 0.4f), pitch);
        actor->goals[leg] =
            sn_add_scaled(actor->goals[leg], sn_vec3(0, apex * air + tuck, -0.4f * tuck), actor->puppet->leg_length);
        pose_arm(actor, side, chest,
                 (arm_pose){.raise = 1 + 16 * sn_pulse(phase, 0.2f, 0.45f, 0.7f, 1),
                            .swing = reach,
                            .twist = -12,
                            .elbow = 16 + 26 * sn_pulse(phase, 0.22f, 0.36f, 0.78f, 1)});
        shape_hand(actor, side, SINEW_HAND_OPEN, 0.6f * sn_pulse(phase, 0.25f, 0.4f, 0.7f, 0.9f));
    }
}

const sn_act sn_person_acts[] = {
    {"idle", 180, 30, idle}, {"walk", 64, 60, walk}, {"run", 44, 60, run},
    {"jump", 100, 60, jump}, {"wave", 90, 30, wave}, {0},
};
