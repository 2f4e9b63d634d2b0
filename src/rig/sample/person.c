/* The sample person: Mixamo's skeleton in a T-shirt and jeans. The numbers are the sculpture, in metres. */
#include <stdio.h>

#include "rig/sample/sculpt.h"

enum {
    SKIN = 0xE9B48C,
    BLUSH = 0xE8A083,
    HAIR = 0x4A2C1D,
    SHIRT = 0x1FA7A0,
    TRIM = 0xFFD15C,
    JEANS = 0x34466E,
    SHOE = 0xE2553F,
    WHITE = 0xFAF7F0,
    PUPIL = 0x241A18,
    MOUTH = 0x8E3B32,
};

static const float ANKLE_HEIGHT = 0.09f, LEG_LENGTH = 0.72f;

typedef struct person {
    sn_sculpt *sculpt;
    const sinew_sample_options *options;
    float girth, hip_height, shoulder_height;
    int hips, chest;
    sinew_vec3 neck, head;
} person;

/* The frame of a limb that has been turned away from the T-pose, on one side. */
typedef struct limb {
    const char *side;
    float sign;
    sinew_quat turn;
} limb;

/* An offset given for the left limb in the T-pose. */
static sinew_vec3 reach(const limb *frame, sinew_vec3 from, float x, float y, float z) {
    return sn_add(from, sn_rotate(frame->turn, sn_vec3(frame->sign * x, y, z)));
}

static int arm_bone(person *body, const limb *arm, const char *name, int parent, sinew_vec3 head, sinew_vec3 tail,
                    sinew_body_part part, bool deforms) {
    sinew_quat level = sn_quat_from_axes(sn_vec3(0, 0, -arm->sign), sn_vec3(arm->sign, 0, 0), sn_vec3(0, -1, 0));
    sinew_quat turned = sn_quat_mul(arm->turn, level);
    sinew_quat swing = sn_quat_between(sn_rotate(turned, sn_vec3(0, 1, 0)), sn_sub(tail, head));
    return sn_sculpt_bone(body->sculpt, arm->side, name, parent, head, tail, sn_quat_mul(swing, turned), part, deforms);
}

static void add_spine(person *body) {
    static const char *const names[] = {"Hips", "Spine", "Spine1", "Spine2", "Neck", "Head", "HeadTop_End"};
    static const sinew_body_part parts[] = {SINEW_PART_PELVIS, SINEW_PART_SPINE, SINEW_PART_SPINE, SINEW_PART_SPINE,
                                            SINEW_PART_NECK,   SINEW_PART_HEAD,  SINEW_PART_HEAD};
    float hips = body->hip_height + 0.05f, neck = body->neck.y, top = body->head.y + 0.28f * body->options->head_size;
    float heights[] = {hips,
                       sn_mix(hips, neck, 0.2f),
                       sn_mix(hips, neck, 0.44f),
                       sn_mix(hips, neck, 0.7f),
                       neck,
                       body->head.y,
                       top,
                       top + 0.05f};
    int bone = -1;
    for (int i = 0; i < 7; i++) {
        bone = sn_sculpt_bone(body->sculpt, "", names[i], bone, sn_vec3(0, heights[i], 0),
                              sn_vec3(0, heights[i + 1], 0), SN_QUAT_IDENTITY, parts[i], i < 6);
        body->hips = i == 0 ? bone : body->hips;
        body->chest = i == 3 ? bone : body->chest;
    }
}

static void add_trunk(person *body) {
    sn_sculpt *sculpt = body->sculpt;
    float girth = body->girth, hip = body->hip_height, shoulder = body->shoulder_height;
    sinew_vec3 waist = {0, hip + 0.15f, 0.004f}, chest = {0, shoulder - 0.085f, 0.006f};
    SN_SCULPT(sculpt, waist, chest, 0.134f * girth, 0.152f * girth, 0.008f, SHIRT, {1, 0.55f / girth, 0.73f});
    SN_SCULPT(sculpt, {-0.11f * girth, shoulder - 0.005f, -0.004f}, {0.11f * girth, shoulder - 0.005f, -0.004f}, 0.056f,
              0.056f, 0.04f, SHIRT);
    sinew_vec3 badge = {0, chest.y - 0.02f, 0.1f * girth};
    SN_SCULPT(sculpt, badge, badge, 0.052f, 0.052f, 0, TRIM, .paint = true);
    SN_SCULPT(sculpt, badge, badge, 0.03f, 0.03f, 0, SHIRT, .paint = true);
    SN_SCULPT(sculpt, {0, shoulder + 0.015f, -0.008f}, {0, shoulder + 0.015f, -0.008f}, 0.06f, 0.06f, 0.012f, SHIRT,
              {1.7f, 1, 1});
    SN_SCULPT(sculpt, {0, shoulder + 0.04f, 0.004f}, {0, body->head.y + 0.03f, 0.004f}, 0.048f, 0.043f, 0.012f, SKIN);
}

static void add_leg(person *body, const char *side, float sign) {
    sn_sculpt *sculpt = body->sculpt;
    const sinew_sample_options *options = body->options;
    limb leg = {side, sign,
                sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), -sign * options->stride),
                            sn_quat_about(sn_vec3(0, 0, 1), sign * options->leg_spread))};
    float girth = body->girth, length = LEG_LENGTH * options->leg_length;
    sinew_vec3 hip = {sign * 0.079f * girth, body->hip_height, 0};
    sinew_vec3 knee = reach(&leg, hip, 0, -0.49f * length, 0.012f), ankle = reach(&leg, hip, 0, -length, -0.012f);
    sinew_vec3 ball = sn_add(ankle, sn_vec3(0, -0.06f, 0.105f)), toe = sn_add(ball, sn_vec3(0, 0, 0.07f));
    const sinew_vec3 joints[] = {hip, knee, ankle, ball, toe, sn_add(toe, sn_vec3(0, 0, 0.02f))};
    static const char *const names[] = {"UpLeg", "Leg", "Foot", "ToeBase", "Toe_End"};
    static const sinew_body_part parts[] = {SINEW_PART_UPPER_LEG, SINEW_PART_LOWER_LEG, SINEW_PART_FOOT, SINEW_PART_TOE,
                                            SINEW_PART_TOE};
    for (int i = 0, bone = body->hips; i < 5; i++)
        bone = sn_sculpt_bone(sculpt, side, names[i], bone, joints[i], joints[i + 1],
                              sn_quat_aim(sn_sub(joints[i + 1], joints[i]), sn_vec3(-1, 0, 0)), parts[i], i < 4);

    sinew_vec3 calf = sn_add(sn_lerp(knee, ankle, 0.3f), sn_vec3(0, 0, -0.006f));
    SN_SCULPT(sculpt, sn_add(hip, sn_vec3(-sign * 0.006f, 0, 0)), knee, 0.072f * girth, 0.051f * girth, 0.012f, JEANS,
              {1, 1, 1.12f});
    SN_SCULPT(sculpt, knee, calf, 0.049f * girth, 0.053f * girth, 0.004f, JEANS);
    SN_SCULPT(sculpt, calf, sn_add(ankle, sn_vec3(0, 0.02f, 0)), 0.053f * girth, 0.039f * girth, 0.003f, JEANS);
    sinew_vec3 heel = sn_add(ankle, sn_vec3(0, -0.043f, -0.008f)), front = sn_add(ankle, sn_vec3(0, -0.054f, 0.13f));
    SN_SCULPT(sculpt, heel, front, 0.047f, 0.036f, 0.006f, SHOE, {1.08f, 1, 1.08f});
    SN_SCULPT(sculpt, sn_add(ankle, sn_vec3(0, -0.012f, 0.005f)), sn_lerp(heel, front, 0.7f), 0.042f, 0.034f, 0.006f,
              SHOE);
    SN_SCULPT(sculpt, sn_add(ankle, sn_vec3(0, -0.09f, -0.04f)), sn_add(ankle, sn_vec3(0, -0.09f, 0.18f)), 0.032f,
              0.032f, 0, WHITE, {3, 1, 3}, true);
}

static void add_hand(person *body, const limb *arm, sinew_vec3 wrist, int hand) {
    static const struct {
        const char *name;
        float x, y, z, fan, length, radius;
    } fingers[] = {
        {"Thumb", 0.022f, -0.006f, 0.022f, 0.95f, 0.102f, 0.0135f},
        {"Index", 0.094f, 0, 0.04f, 0.27f, 0.088f, 0.0115f},
        {"Middle", 0.1f, 0, 0.009f, 0.04f, 0.096f, 0.0115f},
        {"Ring", 0.095f, 0, -0.021f, -0.2f, 0.088f, 0.0115f},
        {"Pinky", 0.082f, 0, -0.048f, -0.47f, 0.072f, 0.0105f},
    };
    static const float joint_at[] = {0, 0.4f, 0.72f, 1, 1.15f};
    SN_SCULPT(body->sculpt, wrist, reach(arm, wrist, 0.075f, 0, 0), 0.024f, 0.021f, 0.008f, SKIN);
    for (int i = 0; i < 5; i++) {
        bool present = i < body->options->fingers;
        float length = fingers[i].length, radius = fingers[i].radius;
        sinew_vec3 knuckle = reach(arm, wrist, fingers[i].x, fingers[i].y, fingers[i].z);
        sinew_vec3 tip =
            reach(arm, knuckle, length * cosf(fingers[i].fan), i ? 0 : -0.02f, length * sinf(fingers[i].fan));
        if (i > 0)
            SN_SCULPT(body->sculpt, wrist, sn_lerp(wrist, knuckle, 0.92f), 0.019f, 0.0145f, 0.006f, SKIN);
        if (present)
            SN_SCULPT(body->sculpt, knuckle, sn_lerp(knuckle, tip, 1 - radius / length), radius * (i ? 1.1f : 1.4f),
                      radius * 0.95f, 0.003f, SKIN);
        for (int joint = 0, bone = hand; joint < 4; joint++) {
            char name[24];
            snprintf(name, sizeof name, "Hand%s%d", fingers[i].name, joint + 1);
            bone = arm_bone(body, arm, name, bone, sn_lerp(knuckle, tip, joint_at[joint]),
                            sn_lerp(knuckle, tip, joint_at[joint + 1]), SINEW_PART_FINGER, present && joint < 3);
        }
    }
}

static void add_arm(person *body, const char *side, float sign) {
    sn_sculpt *sculpt = body->sculpt;
    const sinew_sample_options *options = body->options;
    float thickness = sqrtf(body->girth);
    limb arm = {side, sign, SN_QUAT_IDENTITY};
    sinew_vec3 shoulder = {sign * (0.135f * body->girth + 0.03f), body->shoulder_height, 0};
    int bone = arm_bone(body, &arm, "Shoulder", body->chest, sn_vec3(sign * 0.05f, shoulder.y + 0.02f, 0), shoulder,
                        SINEW_PART_SHOULDER, true);
    arm.turn = sn_quat_about(sn_vec3(0, 0, 1), -sign * options->arm_droop);
    sinew_vec3 elbow = reach(&arm, shoulder, 0.25f * options->arm_length, 0, 0);
    bone = arm_bone(body, &arm, "Arm", bone, shoulder, elbow, SINEW_PART_UPPER_ARM, true);
    arm.turn = sn_quat_mul(arm.turn, sn_quat_about(sn_vec3(0, 1, 0), -sign * options->elbow_bend));
    sinew_vec3 wrist = reach(&arm, elbow, 0.23f * options->arm_length, 0, 0), brawn = sn_lerp(elbow, wrist, 0.25f);
    bone = arm_bone(body, &arm, "ForeArm", bone, elbow, wrist, SINEW_PART_FOREARM, true);
    bone = arm_bone(body, &arm, "Hand", bone, wrist, reach(&arm, wrist, 0.1f, 0, 0), SINEW_PART_HAND, true);

    SN_SCULPT(sculpt, sn_lerp(shoulder, elbow, 0.06f), sn_lerp(shoulder, elbow, 0.42f), 0.05f * thickness,
              0.05f * thickness, 0.012f, SHIRT);
    SN_SCULPT(sculpt, sn_lerp(shoulder, elbow, 0.45f), elbow, 0.043f * thickness, 0.034f * thickness, 0.003f, SKIN);
    SN_SCULPT(sculpt, elbow, brawn, 0.033f * thickness, 0.037f * thickness, 0.003f, SKIN);
    SN_SCULPT(sculpt, brawn, wrist, 0.037f * thickness, 0.023f, 0.002f, SKIN);
    add_hand(body, &arm, wrist, bone);
}

static void add_head(person *body) {
    /* About the skull's centre, for the left side; those off the middle are mirrored. */
    static const sn_capsule features[] = {
        {{0, 0, 0}, {0, -0.05f, 0.022f}, 0.122f, 0.088f, 0.014f, SKIN},
        {{0, -0.012f, 0.114f}, {0, -0.03f, 0.122f}, 0.01f, 0.015f, 0.008f, SKIN},
        {{0.119f, -0.012f, 0}, {0.115f, -0.032f, 0.004f}, 0.024f, 0.016f, 0.006f, SKIN, {0.7f, 1, 0.9f}},
        {{0.072f, -0.043f, 0.088f}, {0.072f, -0.043f, 0.088f}, 0.02f, 0.02f, 0, BLUSH, {1, 0.7f, 1}, true},
        {{0.047f, 0.002f, 0.09f}, {0.047f, 0.002f, 0.13f}, 0.021f, 0.021f, 0, WHITE, {1, 1.15f, 1}, true},
        {{0.044f, 0.001f, 0.09f}, {0.044f, 0.001f, 0.13f}, 0.0145f, 0.0145f, 0, PUPIL, {1, 1.2f, 1}, true},
        {{0.039f, 0.009f, 0.09f}, {0.039f, 0.009f, 0.13f}, 0.0045f, 0.0045f, 0, WHITE, {1, 1, 1}, true},
        {{0.03f, 0.042f, 0.11f}, {0.066f, 0.039f, 0.096f}, 0.005f, 0.004f, 0, HAIR, {1, 1, 4}, true},
        {{0.001f, -0.076f, 0.105f}, {0.02f, -0.073f, 0.105f}, 0.0046f, 0.0042f, 0, MOUTH, {1, 1, 5}, true},
        {{0.02f, -0.073f, 0.105f}, {0.036f, -0.063f, 0.1f}, 0.0042f, 0.003f, 0, MOUTH, {1, 1, 5}, true},
        {{0, 0.034f, -0.022f}, {0, -0.012f, -0.04f}, 0.124f, 0.1f, 0.004f, HAIR, {1.04f, 1, 1}},
        {{0, 0.1f, 0.062f}, {0, 0.112f, -0.02f}, 0.05f, 0.05f, 0.008f, HAIR, {1.5f, 0.9f, 1}},
        {{0.02f, 0.102f, 0.072f}, {0.09f, 0.058f, 0.05f}, 0.034f, 0.024f, 0.006f, HAIR},
    };
    float size = body->options->head_size;
    sinew_vec3 centre = sn_add_scaled(body->head, sn_vec3(0, 0.115f, 0.008f), size);
    sn_sculpt_features(body->sculpt, features, SN_COUNT(features), centre, size);
    body->sculpt->face_centre = sn_add_scaled(centre, sn_vec3(0, -0.02f, 0.11f), size);
    body->sculpt->face_radius = 0.09f * size;
}

void sn_sculpt_person(sn_sculpt *sculpt) {
    const sinew_sample_options *options = sculpt->options;
    person body = {sculpt, options, options->girth};
    body.hip_height =
        ANKLE_HEIGHT + LEG_LENGTH * options->leg_length * cosf(options->leg_spread) * cosf(options->stride);
    body.shoulder_height = body.hip_height + 0.46f * options->trunk_length;
    body.neck = sn_vec3(0, body.shoulder_height + 0.055f, 0);
    body.head = sn_vec3(0, body.neck.y + 0.075f * options->neck_length, 0);
    add_spine(&body);
    SN_SCULPT(sculpt, {0, body.hip_height + 0.025f, -0.004f}, {0, body.hip_height + 0.1f, 0}, 0.135f * body.girth,
              0.122f * body.girth, 0, JEANS, {1, 0.65f / body.girth, 0.72f});
    add_leg(&body, "Left", 1);
    add_leg(&body, "Right", -1);
    add_trunk(&body);
    add_arm(&body, "Left", 1);
    add_arm(&body, "Right", -1);
    add_head(&body);
}
