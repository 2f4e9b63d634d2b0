#include "motion/figures.h"

#include <stdio.h>
#include <stdlib.h>

const figure_names mixamo_names = {"Left",
                                   "Right",
                                   {"mixamorig:Hips", "mixamorig:Spine%.0d", "mixamorig:Neck", "mixamorig:Head",
                                    "mixamorig:%sShoulder", "mixamorig:%sArm", "mixamorig:%sForeArm",
                                    "mixamorig:%sHand", "mixamorig:%sUpLeg", "mixamorig:%sLeg", "mixamorig:%sFoot",
                                    "mixamorig:%sToeBase"}};
const figure_names unreal_names = {"l",
                                   "r",
                                   {"pelvis", "spine_0%d", "neck_01", "head", "clavicle_%s", "upperarm_%s",
                                    "lowerarm_%s", "hand_%s", "thigh_%s", "calf_%s", "foot_%s", "ball_%s"}};
const figure_names citizen_names = {"L",
                                    "R",
                                    {"pelvis", "spine_%d", "neck_0", "head", "clavicle_%s", "arm_upper_%s",
                                     "arm_lower_%s", "hand_%s", "leg_upper_%s", "leg_lower_%s", "ankle_%s", "ball_%s"}};

typedef struct builder {
    sinew_context *context;
    figure_options options;
    sinew_skeleton *skeleton;
    const char *side;
} builder;

static float or_one(float factor) { return factor > 0 ? factor : 1; }

const sinew_quat z_up = {0.70710678f, 0, 0, 0.70710678f}, about_face = {0, 1, 0, 0};

void add_bone(sinew_context *context, sinew_skeleton *skeleton, const char *name, int parent, sinew_vec3 head) {
    sinew_bone bone = sinew_bone_defaults();
    bone.name = name;
    bone.parent = parent;
    bone.head = bone.tail = head;
    assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
}

sinew_quat random_turn(uint64_t *seed, float most) {
    float axis[3];
    for (int i = 0; i < 3; i++)
        axis[i] = sn_random_between(seed, -1, 1);
    return sn_quat_about(sn_unit(sn_vec3(axis[0], axis[1], axis[2])), sn_random_between(seed, 0, most));
}

static int add(builder *build, const char *pattern, int number, int parent, sinew_vec3 place) {
    char name[64];
    int index = sinew_skeleton_bone_count(build->skeleton);
    if (build->options.nameless)
        snprintf(name, sizeof name, "joint%d", index);
    else if (strstr(pattern, "%s"))
        snprintf(name, sizeof name, pattern, build->side, number);
    else
        snprintf(name, sizeof name, pattern, number);
    sinew_bone bone = sinew_bone_defaults();
    bone.name = name;
    bone.parent = parent;
    bone.head = bone.tail = sn_rotate(build->options.stage, sn_scale(place, or_one(build->options.size)));
    bone.rotation = build->options.axes_seed ? random_turn(&build->options.axes_seed, SN_PI) : SN_QUAT_IDENTITY;
    assert_ok(build->context, sinew_skeleton_add(build->context, build->skeleton, &bone));
    return index;
}

static void add_arm(builder *build, figure *made, int right, float height) {
    static const char *const fingers[] = {"%s_thumb%d", "%s_index%d", "%s_middle%d", "%s_ring%d", "%s_pinky%d"};
    const char *const *names = build->options.names->parts;
    float out = right ? -1 : 1;
    sinew_quat upper = sn_quat_about(sn_vec3(0, 0, -out), build->options.droop);
    sinew_quat lower = sn_quat_mul(upper, sn_quat_about(sn_vec3(0, -out, 0), build->options.elbow));
    sinew_vec3 shoulder = {0.18f * out * or_one(build->options.width), height, 0};
    sinew_vec3 elbow = sn_add(shoulder, sn_rotate(upper, sn_vec3(0.28f * out, 0, 0)));
    sinew_vec3 wrist = sn_add(elbow, sn_rotate(lower, sn_vec3(0.25f * out, 0, 0)));
    int bone = made->bones[COLLAR][right] =
        add(build, names[COLLAR], 0, made->bones[SPINE][1], sn_vec3(0.04f * out, height, 0));
    bone = made->bones[ARM][right] = add(build, names[ARM], 0, bone, shoulder);
    if (build->options.helpers)
        bone = add(build, "%sArmRoll", 0, bone, sn_lerp(shoulder, elbow, 0.5f));
    bone = made->bones[FOREARM][right] = add(build, names[FOREARM], 0, bone, elbow);
    made->bones[HAND][right] = add(build, names[HAND], 0, bone, wrist);
    int links = build->options.finger_links ? build->options.finger_links : 3;
    for (int finger = 0; finger < 5; finger++) {
        sinew_vec3 knuckle =
            finger ? sn_vec3(0.09f * out, 0, 0.05f - 0.02f * (float)finger) : sn_vec3(0.02f * out, -0.01f, 0.025f);
        sinew_vec3 span = finger ? sn_vec3(0.08f * out, 0, 0) : sn_vec3(0.068f * out, -0.031f, 0.05f);
        bone = made->bones[HAND][right];
        for (int link = 0; link <= links; link++)
            bone = add(build, link < links ? fingers[finger] : "%s_tip%d", link < links ? link + 1 : finger, bone,
                       sn_add(wrist, sn_rotate(lower, sn_add_scaled(knuckle, span, (float)link / (float)links))));
        made->fingertips[right][finger] = bone;
    }
}

static builder start(sinew_context *context, figure_options options) {
    builder build = {context, options};
    build.options.names = options.names ? options.names : &mixamo_names;
    build.options.stage = sn_quat_unit(options.stage);
    assert_ok(context, sinew_skeleton_create(context, &build.skeleton));
    return build;
}

figure figure_person(sinew_context *context, figure_options options) {
    builder build = start(context, options);
    const char *const *names = build.options.names->parts;
    float knee = 0.08f + 0.41f * or_one(options.shin), hip = knee + 0.42f * or_one(options.thigh);
    figure made = {build.skeleton, build.options.stage, .leg = (hip - 0.08f) * or_one(options.size)};
    int root = options.helpers || options.loose_feet ? add(&build, "root", 0, -1, sn_vec3(0, 0, 0)) : -1;
    int bone = made.bones[HIPS][0] = add(&build, names[HIPS], 0, root, sn_vec3(0, hip + 0.05f, 0));
    int spine_count = options.spine_count ? options.spine_count : 3;
    made.bones[SPINE][0] = bone + 1;
    for (int i = 0; i < spine_count; i++)
        bone = made.bones[SPINE][1] = add(&build, names[SPINE], i + (build.options.names == &unreal_names), bone,
                                          sn_vec3(0, hip + 0.14f + 0.39f * (float)i / (float)spine_count, 0));
    bone = made.bones[NECK][0] = add(&build, names[NECK], 0, bone, sn_vec3(0, hip + 0.54f, 0));
    bone = made.bones[HEAD][0] = add(&build, names[HEAD], 0, bone, sn_vec3(0, hip + 0.62f, 0));
    add(&build, "head_end", 0, bone, sn_vec3(0, hip + 0.8f, 0));
    for (int right = 0; right < 2; right++) {
        float x = (right ? -0.09f : 0.09f) * or_one(options.width);
        build.side = right ? build.options.names->right : build.options.names->left;
        add_arm(&build, &made, right, hip + 0.49f);
        bone = made.bones[THIGH][right] = add(&build, names[THIGH], 0, made.bones[HIPS][0], sn_vec3(x, hip, 0));
        bone = made.bones[SHIN][right] = add(&build, names[SHIN], 0, bone, sn_vec3(x, knee, 0.005f));
        bone = made.bones[FOOT][right] =
            add(&build, names[FOOT], 0, options.loose_feet ? root : bone, sn_vec3(x, 0.08f, 0));
        made.bones[TOE][right] = add(&build, names[TOE], 0, bone, sn_vec3(x, 0.02f, 0.13f));
    }
    return made;
}

sinew_skeleton *figure_animal(sinew_context *context, float height, float length, bool bought) {
    static const char *const legs[2][2][5] = {
        {{"%sBackThigh", "%sBackUpperLeg", "%sBackLowerLeg", "%sBackHock", "%sBackPaw"},
         {"%sFrontShoulder", "%sFrontUpperLeg", "%sFrontLowerLeg", "%sFrontWrist", "%sFrontPaw"}},
        {{"BackHip.%s", "BackLeg1.%s", "BackLeg2.%s", "BackLeg3.%s", "BackFoot.%s"},
         {"FrontHip.%s", "FrontLeg1.%s", "FrontLeg2.%s", "FrontLeg3.%s", "FrontFoot.%s"}}};
    static const sinew_vec3 joints[2][5] = {
        {{0.03f, 1, 0}, {0.12f, 0.95f, 0}, {0.12f, 0.62f, 0.14f}, {0.12f, 0.3f, -0.1f}, {0.12f, 0.06f, -0.04f}},
        {{0.03f, 1, 0}, {0.12f, 0.92f, 0.04f}, {0.12f, 0.6f, -0.08f}, {0.12f, 0.28f, -0.03f}, {0.12f, 0.06f, -0.02f}}};
    builder build = start(context, (figure_options){.size = height, .axes_seed = bought});
    int top = bought ? add(&build, "Rig", 0, -1, sn_vec3(0, 0, 0)) : -1;
    int hips = add(&build, bought ? "Body" : "Root", 0, top, sn_vec3(0, 1, 0)), bone = hips;
    for (int i = 1; i <= 2; i++)
        bone = add(&build, "Spine%d", i, bone, sn_vec3(0, 1, length * (float)i / 3));
    int chest = add(&build, "Chest", 0, bone, sn_vec3(0, 1, 0.95f * length));
    bone = add(&build, "Neck1", 0, chest, sn_vec3(0, 1.05f, length + 0.1f));
    add(&build, "Head", 0, bone, sn_vec3(0, 1.3f, length + 0.35f));
    bone = hips;
    for (int i = 1; i <= 3; i++) /* the bought one's tail hangs */
        bone = add(&build, "Tail%d", i, bone,
                   bought ? sn_vec3(0, 1.2f - 0.2f * (float)i, -0.2f) : sn_vec3(0, 1, -0.2f * (float)i));
    for (int i = 0; i < 4; i++) {
        build.side = i % 2 ? (bought ? "R" : "Right") : (bought ? "L" : "Left");
        bone = i < 2 ? hips : chest;
        for (int k = 0; k < 5; k++) {
            sinew_vec3 place =
                sn_add(sn_mul(joints[i / 2][k], sn_vec3(i % 2 ? -1 : 1, 1, 1)), sn_vec3(0, 0, i < 2 ? 0 : length));
            bone = add(&build, legs[bought][i / 2][k], 0, bought && k == 4 ? top : bone, place);
        }
    }
    return build.skeleton;
}

static sinew_transform joint_frame(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    sinew_matrix frames[2 * FIGURE_MOST_BONES];
    assert_between(sinew_skeleton_bone_count(skeleton), bone + 1, 2 * FIGURE_MOST_BONES);
    sinew_pose_frames(skeleton, pose, frames);
    return sn_matrix_decompose(&frames[bone]);
}

sinew_vec3 joint_place(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    return joint_frame(skeleton, pose, bone).translation;
}

sinew_quat joint_turn(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone) {
    return sn_quat_mul(joint_frame(skeleton, pose, bone).rotation,
                       sn_quat_inverse(sinew_skeleton_bone(skeleton, bone)->rotation));
}

float turn_between(sinew_quat a, sinew_quat b) {
    sinew_quat between = sn_quat_mul(sn_quat_inverse(a), b);
    return 2 * atan2f(sn_length(sn_vec3(between.x, between.y, between.z)), fabsf(between.w));
}

sinew_vec3 way_between(const figure *person, const sinew_transform *pose, int from, int to) {
    sinew_vec3 way = sn_sub(joint_place(person->skeleton, pose, to), joint_place(person->skeleton, pose, from));
    return sn_rotate(sn_quat_inverse(person->stage), way);
}

sinew_clip *clip_of_one_turn(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                             sinew_quat turn) {
    sinew_transform pose[2 * FIGURE_MOST_BONES];
    sinew_rest_pose(skeleton, pose);
    int bone = sinew_skeleton_find(skeleton, name);
    sinew_quat axes = sinew_skeleton_bone(skeleton, bone)->rotation;
    pose[bone].rotation = sn_quat_mul(pose[bone].rotation, sn_quat_mul(sn_quat_inverse(axes), sn_quat_mul(turn, axes)));
    sinew_clip *clip;
    assert_ok(context, sinew_clip_create(context, skeleton, "turn", (float[]){0}, pose, 1, &clip));
    return clip;
}

sinew_clip *retargeted(sinew_context *context, const sinew_skeleton *source, const sinew_clip *clip,
                       const sinew_skeleton *target, const sinew_retarget_options *options) {
    sinew_retargeter *retargeter;
    sinew_clip *made;
    assert_ok(context, sinew_retargeter_create(context, source, target, options, &retargeter));
    assert_ok(context, sinew_retarget_clip(context, retargeter, clip, &made));
    sinew_retargeter_destroy(retargeter);
    return made;
}

sinew_model *figure_model(sinew_context *context, const sinew_skeleton *skeleton) {
    enum { RINGS = 5, SIDES = 3, EACH = RINGS * SIDES, MOST = EACH * FIGURE_MOST_BONES };
    static sinew_vec3 positions[MOST];
    static uint32_t corners[3 * MOST];
    static uint16_t bones[4 * MOST];
    static float shares[4 * MOST];
    sinew_mesh mesh = {positions, 0, corners, 0};
    for (int child = 0; child < sinew_skeleton_bone_count(skeleton); child++) {
        const sinew_bone *end = sinew_skeleton_bone(skeleton, child);
        if (end->parent < 0 || strstr(end->name, "_twist"))
            continue;
        sinew_vec3 head = sinew_skeleton_bone(skeleton, end->parent)->head, span = sn_sub(end->head, head);
        for (size_t i = 0, first = mesh.vertex_count; i < EACH; i++) {
            size_t ring = i / SIDES;
            sinew_vec3 out =
                sn_rotate(sn_quat_about(sn_unit(span), 2 * SN_PI * (float)i / SIDES), sn_perpendicular(span));
            positions[first + i] =
                sn_add_scaled(sn_add_scaled(head, span, (float)ring / (RINGS - 1)), out, 0.1f * sn_length(span));
            bones[4 * (first + i)] = (uint16_t)end->parent;
            shares[4 * (first + i)] = 1;
            for (size_t k = 0; i + 2 < EACH && k < 3; k++)
                corners[3 * mesh.triangle_count + k] = (uint32_t)(first + i + k);
            mesh.triangle_count += i + 2 < EACH;
        }
        mesh.vertex_count += EACH;
    }
    sinew_model *model;
    sinew_weights *weights;
    assert_ok(context, sinew_model_from_mesh(context, "Skin", &mesh, NULL, &model));
    assert_ok(context, sinew_weights_create(context, mesh.vertex_count, 4, bones, shares, &weights));
    assert_ok(context, sinew_model_set_rig(context, model, skeleton, weights));
    sinew_weights_destroy(weights);
    return model;
}

sinew_model *model_from_json(sinew_context *context, const char *members, const float *floats, size_t count) {
    char text[16384];
    size_t size = count * sizeof(float);
    int length = snprintf(text, sizeof text,
                          "{'asset':{'version':'2.0'},'buffers':[{'uri':'floats.bin','byteLength':%zu}],"
                          "'bufferViews':[{'buffer':0,'byteLength':%zu}],%s}",
                          size, size, members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write_file(test_scratch_path("floats.bin"), floats, size);
    test_write_file(test_scratch_path("given.gltf"), text, (size_t)length);
    sinew_model *model;
    assert_ok(context, sinew_model_load(context, test_scratch_path("given.gltf"), NULL, &model));
    return model;
}
