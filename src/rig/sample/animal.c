/* The sample animal: a fox around the quadruped skeleton. The numbers are the sculpture, in metres. */
#include <stdio.h>

#include "rig/sample/sculpt.h"

enum { COAT = 0xE57B2C, CREAM = 0xFBF0DC, SOCK = 0x46302A, DARK = 0x211816, WHITE = 0xFFFFFF, TAIL_BONES = 4 };

static const float LEG_LENGTH = 0.42f, PAW_HEIGHT = 0.03f;

typedef struct animal {
    sn_sculpt *sculpt;
    const sinew_sample_options *options;
    sinew_vec3 pelvis, chest, neck, head;
    int root_bone, chest_bone, head_bone;
} animal;

static int add_bone(animal *body, const char *side, const char *name, int parent, sinew_vec3 head, sinew_vec3 tail,
                    sinew_body_part part) {
    return sn_sculpt_bone(body->sculpt, side, name, parent, head, tail,
                          sn_quat_aim(sn_sub(tail, head), sn_vec3(1, 0, 0)), part, true);
}

static void add_trunk(animal *body) {
    static const char *const names[] = {"Root", "Spine1", "Spine2", "Spine3", "Chest"};
    int bone = -1;
    for (int i = 0; i < 5; i++) {
        sinew_vec3 tail = i < 4 ? sn_lerp(body->pelvis, body->chest, (float)(i + 1) / 4) : body->neck;
        bone = add_bone(body, "", names[i], bone, sn_lerp(body->pelvis, body->chest, (float)i / 4), tail,
                        i ? SINEW_PART_SPINE : SINEW_PART_PELVIS);
        body->root_bone = i ? body->root_bone : bone;
    }
    body->chest_bone = bone;
    sinew_vec3 middle = sn_lerp(body->neck, body->head, 0.5f);
    bone = add_bone(body, "", "Neck1", bone, body->neck, middle, SINEW_PART_NECK);
    body->head_bone = add_bone(body, "", "Neck2", bone, middle, body->head, SINEW_PART_NECK);

    float girth = body->options->girth;
    sinew_vec3 rump = sn_add(body->pelvis, sn_vec3(0, -0.025f, 0)),
               ribs = sn_add(body->chest, sn_vec3(0, -0.045f, 0.04f));
    SN_SCULPT(body->sculpt, rump, ribs, 0.1f * girth, 0.13f * girth, 0, COAT, {0.9f, 1, 1});
    SN_SCULPT(body->sculpt, sn_add(body->neck, sn_vec3(0, -0.03f, 0.01f)), body->head, 0.098f * girth,
              0.07f * sqrtf(girth), 0.03f, COAT);
    SN_SCULPT(body->sculpt, sn_add(body->neck, sn_vec3(0, -0.1f * girth, 0.085f * girth)),
              sn_add(body->head, sn_vec3(0, -0.025f, 0.075f)), 0.07f * girth, 0.074f, 0, CREAM, .paint = true);
    SN_SCULPT(body->sculpt, sn_add(body->neck, sn_vec3(0, -0.1f * girth, 0.085f * girth)),
              sn_add(ribs, sn_vec3(0, -0.15f * girth, 0.03f)), 0.07f * girth, 0.04f * girth, 0, CREAM, .paint = true);
    SN_SCULPT(body->sculpt, sn_add(rump, sn_vec3(0, -0.12f * girth, 0.06f)),
              sn_add(ribs, sn_vec3(0, -0.14f * girth, 0.03f)), 0.045f * girth, 0.042f * girth, 0, CREAM, .paint = true);
}

static void add_leg(animal *body, const char *side, float sign, bool front) {
    /* Each joint's drop as a share of the leg's length, its lead, and the leg's radius there. */
    static const float shapes[2][4][3] = {
        {{0, 0, 0.07f}, {0.36f, 0.055f, 0.046f}, {0.68f, -0.045f, 0.026f}, {1, -0.02f, 0.024f}},
        {{0, 0, 0.052f}, {0.34f, -0.03f, 0.038f}, {0.78f, -0.012f, 0.026f}, {1, 0, 0.025f}},
    };
    static const char *const names[2][5] = {
        {"BackThigh", "BackUpperLeg", "BackLowerLeg", "BackHock", "BackPaw"},
        {"FrontShoulder", "FrontUpperLeg", "FrontLowerLeg", "FrontWrist", "FrontPaw"}};
    static const sinew_body_part parts[] = {SINEW_PART_SHOULDER, SINEW_PART_UPPER_LEG, SINEW_PART_LOWER_LEG,
                                            SINEW_PART_FOOT, SINEW_PART_TOE};
    const sinew_sample_options *options = body->options;
    float length = LEG_LENGTH * options->leg_length, thickness = sqrtf(options->girth);
    sinew_vec3 anchor = front ? sn_lerp(body->chest, body->neck, 0.8f) : body->pelvis;
    sinew_vec3 top = {sign * 0.068f * options->girth, body->pelvis.y - 0.04f, anchor.z};
    sinew_quat swing = sn_quat_about(sn_vec3(1, 0, 0), (front ? -sign : sign) * options->stride);
    sinew_vec3 joints[6] = {sn_add(anchor, sn_vec3(sign * 0.025f, 0.01f, 0))};
    for (int i = 0; i < 4; i++)
        joints[i + 1] = sn_add(top, sn_rotate(swing, sn_vec3(0, -shapes[front][i][0] * length, shapes[front][i][1])));
    joints[5] = sn_add(joints[4], sn_vec3(0, -0.005f, 0.065f));
    for (int i = 0, bone = front ? body->chest_bone : body->root_bone; i < 5; i++)
        bone = add_bone(body, side, names[front][i], bone, joints[i], joints[i + 1], parts[i]);
    for (int i = 0; i < 3; i++)
        SN_SCULPT(body->sculpt, joints[i + 1], joints[i + 2], shapes[front][i][2] * thickness,
                  shapes[front][i + 1][2] * thickness, i ? 0.005f : 0.025f, COAT, {i ? 0.92f : 0.75f, 1, 1});
    SN_SCULPT(body->sculpt, joints[4], sn_add(joints[4], sn_vec3(0, -0.002f, 0.035f)), 0.027f, 0.028f, 0.01f, COAT,
              {1.15f, 1, 1});
    SN_SCULPT(body->sculpt, sn_lerp(joints[3], joints[4], front ? 0 : 0.3f), sn_lerp(joints[4], joints[5], 0.4f),
              0.05f * thickness, 0.06f * thickness, 0, SOCK, .paint = true);
}

static void add_tail(animal *body) {
    enum { PIECES_PER_BONE = 3, PIECES = TAIL_BONES * PIECES_PER_BONE };
    static const float radii[PIECES + 1] = {0.028f, 0.031f, 0.038f, 0.047f, 0.056f, 0.063f, 0.067f,
                                            0.067f, 0.063f, 0.055f, 0.043f, 0.028f, 0.011f};
    const sinew_sample_options *options = body->options;
    float length = 0.46f * options->tail_length, bushiness = sn_min(options->tail_length, 1);
    sinew_vec3 points[PIECES + 1] = {sn_add(body->pelvis, sn_vec3(0, 0.01f, -0.095f * options->girth))};
    for (int i = 0; i < PIECES; i++) {
        float rise = options->tail_curl * sn_min((float)(i + 1) / (PIECES - 2), 1);
        points[i + 1] = sn_add_scaled(points[i], sn_vec3(0, sinf(rise), -cosf(rise)), length / PIECES);
        SN_SCULPT(body->sculpt, points[i], points[i + 1], radii[i] * bushiness, radii[i + 1] * bushiness, i ? 0 : 0.02f,
                  COAT);
    }
    SN_SCULPT(body->sculpt, points[PIECES], points[PIECES], 0.3f * length, 0, 0, CREAM, .paint = true);
    for (int i = 0, bone = body->root_bone; i < TAIL_BONES; i++) {
        char name[24];
        snprintf(name, sizeof name, "Tail%d", i + 1);
        bone = add_bone(body, "", name, bone, points[i * PIECES_PER_BONE], points[(i + 1) * PIECES_PER_BONE],
                        SINEW_PART_TAIL);
    }
}

static void add_head(animal *body) {
    /* About the skull's centre, for the left side; those off the middle are mirrored. */
    static const sn_capsule features[] = {
        {{0, 0, 0}, {0, 0, 0}, 0.098f, 0.098f, 0.02f, COAT, {1.08f, 0.95f, 1}},
        {{0.05f, -0.03f, 0.01f}, {0.112f, -0.042f, -0.012f}, 0.05f, 0.014f, 0.018f, COAT},
        {{0, -0.022f, 0.06f}, {0, -0.034f, 0.16f}, 0.05f, 0.026f, 0.022f, COAT},
        {{0.001f, -0.075f, 0.15f}, {0.075f, -0.074f, 0.035f}, 0.046f, 0.062f, 0, CREAM, {1, 1, 1}, true},
        {{0, -0.022f, 0.18f}, {0, -0.022f, 0.18f}, 0.016f, 0.016f, 0.004f, DARK, {1.2f, 0.95f, 1}},
        {{0.001f, -0.05f, 0.18f}, {0.03f, -0.052f, 0.13f}, 0.003f, 0.003f, 0, SOCK, {4, 1, 4}, true},
        {{0.03f, -0.052f, 0.13f}, {0.048f, -0.043f, 0.098f}, 0.003f, 0.0025f, 0, SOCK, {4, 1, 2}, true},
        {{0.049f, 0.022f, 0.082f}, {0.049f, 0.022f, 0.082f}, 0.017f, 0.017f, 0, DARK, {1, 1.2f, 1.2f}, true},
        {{0.044f, 0.03f, 0.07f}, {0.048f, 0.03f, 0.1f}, 0.005f, 0.005f, 0, WHITE, {1, 1, 1}, true},
    };
    static const sn_capsule ears[] = {
        {{0.058f, 0.07f, -0.012f}, {0.092f, 0.175f, -0.012f}, 0.046f, 0.012f, 0.012f, COAT, {1, 1, 0.55f}},
        {{0.096f, 0.19f, -0.012f}, {0.096f, 0.19f, -0.012f}, 0.042f, 0.042f, 0, SOCK, {1, 1, 1}, true},
        {{0.068f, 0.102f, 0.014f}, {0.084f, 0.148f, 0.006f}, 0.021f, 0.008f, 0, CREAM, {1, 1, 1}, true},
    };
    float size = body->options->head_size;
    sinew_vec3 centre = sn_add_scaled(body->head, sn_vec3(0, 0.035f, 0.045f), size);
    sn_sculpt_features(body->sculpt, features, SN_COUNT(features), centre, size);
    int head = add_bone(body, "", "Head", body->head_bone, body->head,
                        sn_add_scaled(centre, sn_vec3(0, -0.022f, 0.195f), size), SINEW_PART_HEAD);
    add_bone(body, "", "Jaw", head, sn_add_scaled(centre, sn_vec3(0, -0.055f, 0.04f), size),
             sn_add_scaled(centre, sn_vec3(0, -0.055f, 0.165f), size), SINEW_PART_JAW);
    if (body->options->ears)
        sn_sculpt_features(body->sculpt, ears, SN_COUNT(ears), centre, size);
    for (int side = 0; side < 2 && body->options->ears; side++) {
        float sign = side ? -1 : 1;
        add_bone(body, side ? "Right" : "Left", "Ear", head,
                 sn_add_scaled(centre, sn_vec3(sign * 0.06f, 0.078f, -0.012f), size),
                 sn_add_scaled(centre, sn_vec3(sign * 0.095f, 0.186f, -0.012f), size), SINEW_PART_EAR);
    }
    body->sculpt->face_centre = sn_add_scaled(centre, sn_vec3(0, -0.01f, 0.12f), size);
    body->sculpt->face_radius = 0.1f * size;
}

void sn_sculpt_animal(sn_sculpt *sculpt) {
    const sinew_sample_options *options = sculpt->options;
    float height = PAW_HEIGHT + LEG_LENGTH * options->leg_length * cosf(options->stride) + 0.04f;
    animal body = {sculpt,
                   options,
                   {0, height, -0.24f * options->trunk_length},
                   {0, height + 0.005f, 0.13f * options->trunk_length}};
    body.neck = sn_add(body.chest, sn_vec3(0, 0.02f, 0.09f));
    body.head = sn_add_scaled(body.neck, sn_vec3(0, 0.135f, 0.1f), options->neck_length);
    add_trunk(&body);
    add_head(&body);
    if (options->tail_length > 0)
        add_tail(&body);
    for (int leg = 0; leg < 4; leg++)
        add_leg(&body, leg % 2 ? "Right" : "Left", leg % 2 ? -1 : 1, leg < 2);
}
