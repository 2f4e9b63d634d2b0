/* Recognising skeletons, by their names and by their shape. */
#include <stdio.h>
#include <stdlib.h>

#include "motion/figures.h"

static void assert_recognised(sinew_context *context, figure_options options, sinew_convention convention) {
    static const sinew_chain chains[FIGURE_PARTS] = {SINEW_CHAIN_HIPS,      SINEW_CHAIN_SPINE,    SINEW_CHAIN_NECK,
                                                     SINEW_CHAIN_HEAD,      SINEW_CHAIN_SHOULDER, SINEW_CHAIN_UPPER_ARM,
                                                     SINEW_CHAIN_FOREARM,   SINEW_CHAIN_HAND,     SINEW_CHAIN_UPPER_LEG,
                                                     SINEW_CHAIN_LOWER_LEG, SINEW_CHAIN_FOOT,     SINEW_CHAIN_TOE};
    figure person = figure_person(context, options);
    sinew_anatomy *anatomy;
    assert_ok(context, sinew_anatomy_create(context, person.skeleton, &anatomy));
    assert_int_equal(sinew_anatomy_plan(anatomy), SINEW_PLAN_HUMANOID);
    assert_string_equal(sinew_convention_name(sinew_anatomy_convention(anatomy)), sinew_convention_name(convention));
    assert_near(turn_between(sinew_anatomy_orientation(anatomy), person.stage), 0, 1e-3);
    for (int part = 0; part < FIGURE_PARTS; part++)
        for (int right = 0; right <= (part >= COLLAR); right++)
            assert_int_equal(
                sinew_anatomy_find(anatomy, (sinew_role){chains[part], (sinew_side)(part < COLLAR ? 0 : 1 + right)}),
                person.bones[part][right]);
    assert_int_equal(sinew_anatomy_find(anatomy, (sinew_role){SINEW_CHAIN_RING, SINEW_SIDE_RIGHT, 2}),
                     person.fingertips[1][3] - 1);
    assert_int_equal(sinew_anatomy_carrier(anatomy, person.bones[FOOT][0]), person.bones[SHIN][0]);
    sinew_anatomy_destroy(anatomy);
    sinew_skeleton_destroy(person.skeleton);
}

static void every_listed_convention_is_recognised(void **state) {
    static const struct {
        sinew_convention convention;
        figure_names names;
    } others[] = {
        {SINEW_NAMES_UNITY,
         {"Left",
          "Right",
          {"Hips", "Spine%.0d", "Neck", "Head", "%sShoulder", "%sUpperArm", "%sLowerArm", "%sHand", "%sUpperLeg",
           "%sLowerLeg", "%sFoot", "%sToes"}}},
        {SINEW_NAMES_VRM,
         {"left",
          "right",
          {"hips", "spine%.0d", "neck", "head", "%sShoulder", "%sUpperArm", "%sLowerArm", "%sHand", "%sUpperLeg",
           "%sLowerLeg", "%sFoot", "%sToes"}}},
        {SINEW_NAMES_RIGIFY,
         {"L",
          "R",
          {"DEF-spine", "DEF-spine.01%d", "DEF-spine.004", "DEF-spine.006", "DEF-shoulder.%s", "DEF-upper_arm.%s",
           "DEF-forearm.%s", "DEF-hand.%s", "DEF-thigh.%s", "DEF-shin.%s", "DEF-foot.%s", "DEF-toe.%s"}}},
        {SINEW_NAMES_BIPED,
         {"L",
          "R",
          {"Bip001 Pelvis", "Bip001 Spine%.0d", "Bip001 Neck", "Bip001 Head", "Bip001 %s Clavicle",
           "Bip001 %s UpperArm", "Bip001 %s Forearm", "Bip001 %s Hand", "Bip001 %s Thigh", "Bip001 %s Calf",
           "Bip001 %s Foot", "Bip001 %s Toe0"}}},
        {SINEW_NAMES_MIXAMO,
         {"Left",
          "Right",
          {"mixamorigHips", "mixamorigSpine%.0d", "mixamorigNeck", "mixamorigHead", "mixamorig%sShoulder",
           "mixamorig%sArm", "mixamorig%sForeArm", "mixamorig%sHand", "mixamorig%sUpLeg", "mixamorig%sLeg",
           "mixamorig%sFoot", "mixamorig%sToeBase"}}},
    };
    assert_recognised(*state, (figure_options){0}, SINEW_NAMES_MIXAMO);
    assert_recognised(*state, (figure_options){&unreal_names, .stage = z_up, .size = 100}, SINEW_NAMES_UNREAL);
    assert_recognised(*state, (figure_options){&citizen_names, .droop = 0.8f}, SINEW_NAMES_CITIZEN);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_recognised(*state, (figure_options){&others[i].names, .stage = about_face}, others[i].convention);
}

static void unknown_names_go_by_their_words_and_then_by_shape(void **state) {
    static const figure_names worded[] = {
        {"l",
         "r",
         {"hip", "abdomen%d", "neck", "head", "%sCollar", "%sShldr", "%sForeArm", "%sHand", "%sThigh", "%sShin",
          "%sFoot", "%sToe"}},
        {"Left",
         "Right",
         {"Hips", "Chest%d", "Neck", "Head", "%sCollar", "%sShoulder", "%sElbow", "%sWrist", "%sHip", "%sKnee",
          "%sAnkle", "%sToe"}},
        {"left",
         "right",
         {"pelvis", "spine%d", "neck", "head", "%s_collar", "%s_shoulder", "%s_elbow", "%s_wrist", "%s_hip", "%s_knee",
          "%s_ankle", "%s_foot"}},
        {"l",
         "r",
         {"pelvis", "thorax%d", "neck", "head", "%sclavicle", "%shumerus", "%sradius", "%swrist", "%sfemur", "%stibia",
          "%sfoot", "%stoes"}},
    };
    for (size_t i = 0; i < sizeof worded / sizeof *worded; i++)
        assert_recognised(*state, (figure_options){&worded[i], .axes_seed = 3}, SINEW_NAMES_OTHER);
    assert_recognised(*state, (figure_options){.nameless = true, .stage = about_face, .droop = 0.7f},
                      SINEW_NAMES_OTHER);
    assert_recognised(*state, (figure_options){.nameless = true, .stage = z_up, .width = 2}, SINEW_NAMES_OTHER);
}

static void helpers_roots_and_ik_feet_are_passed_over(void **state) {
    assert_recognised(*state, (figure_options){.helpers = true, .loose_feet = true}, SINEW_NAMES_MIXAMO);
}

/* A joint of a skeleton that is given as a table. One with x other than 0 has a twin on the other side. */
typedef struct joint {
    const char *name;
    int parent;
    sinew_vec3 head;
    sinew_chain chain; /* of which it is to be the first bone */
} joint;

/* `sides` ends the names on the left and the right. If it is NULL, the bones have no names. */
static void assert_table_recognised(sinew_context *context, const joint *joints, size_t count, const char *sides,
                                    sinew_body_plan plan) {
    sinew_skeleton *skeleton;
    int bones[32][2];
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    for (size_t i = 0; i < count; i++) {
        bool twinned = joints[i].head.x != 0;
        for (int right = 0; right <= twinned; right++) {
            char name[32];
            bones[i][1] = bones[i][right] = sinew_skeleton_bone_count(skeleton);
            if (sides)
                snprintf(name, sizeof name, twinned ? "%s.%c" : "%s", joints[i].name, sides[right]);
            else
                snprintf(name, sizeof name, "joint%d", bones[i][right]);
            add_bone(context, skeleton, name, i ? bones[joints[i].parent][right] : -1,
                     sn_mul(joints[i].head, sn_vec3(right ? -1 : 1, 1, 1)));
        }
    }
    sinew_anatomy *anatomy;
    assert_ok(context, sinew_anatomy_create(context, skeleton, &anatomy));
    assert_int_equal(sinew_anatomy_plan(anatomy), plan);
    assert_near(turn_between(sinew_anatomy_orientation(anatomy), SN_QUAT_IDENTITY), 0, 1e-3);
    for (size_t i = 0; i < count; i++)
        if (joints[i].chain != SINEW_CHAIN_NONE)
            assert_int_equal(sinew_anatomy_find(anatomy, (sinew_role){joints[i].chain, SINEW_SIDE_LEFT}), bones[i][0]);
    sinew_anatomy_destroy(anatomy);
    sinew_skeleton_destroy(skeleton);
}

static void long_ears_long_collarbones_cut_limbs_and_loose_feet_are_known_by_shape(void **state) {
    static const joint rabbit[] = {
        {"root", 0, {0, 0, 0}},
        {"hips", 0, {0, 0.6f, 0}},
        {"chest", 1, {0, 1, 0}},
        {"head", 2, {0, 1.3f, 0}},
        {"ear", 3, {0.1f, 1.5f, 0}},
        {"ear", 4, {0.15f, 2, 0}},
        {"ear", 5, {0.3f, 2.5f, 0}},
        {"collar", 2, {0.01f, 1, 0}, SINEW_CHAIN_SHOULDER},
        {"arm", 7, {0.25f, 1.1f, 0}, SINEW_CHAIN_UPPER_ARM},
        {"forearm", 8, {0.55f, 1.1f, 0}, SINEW_CHAIN_FOREARM},
        {"hand", 9, {0.78f, 1.1f, 0}, SINEW_CHAIN_HAND},
        {"thigh", 1, {0.1f, 0.58f, 0}, SINEW_CHAIN_UPPER_LEG},
        {"thigh's second half", 11, {0.1f, 0.5f, 0}},
        {"shin", 12, {0.1f, 0.32f, 0.01f}, SINEW_CHAIN_LOWER_LEG},
        {"shin's second half", 13, {0.1f, 0.19f, 0}},
        {"leg's end", 14, {0.1f, 0.06f, 0}},
        {"foot", 0, {0.1f, 0.06f, 0}, SINEW_CHAIN_FOOT},
        {"toe", 16, {0.1f, 0.02f, 0.15f}, SINEW_CHAIN_TOE},
    };
    assert_table_recognised(*state, rabbit, sizeof rabbit / sizeof *rabbit, NULL, SINEW_PLAN_HUMANOID);
}

static void an_animal_that_grows_from_its_chest_faces_where_its_head_forks(void **state) {
    static const joint crocodile[] = {
        {"chest", 0, {0, 1, 1}},
        {"head", 0, {0, 1.1f, 1.3f}},
        {"upper jaw", 1, {0, 1.2f, 2}},
        {"lower jaw", 1, {0, 0.9f, 1.5f}},
        {"arm", 0, {0.4f, 0.9f, 1}, SINEW_CHAIN_FRONT_LEG},
        {"elbow", 4, {0.5f, 0.5f, 0.9f}},
        {"paw", 5, {0.5f, 0.05f, 1}},
        {"hips", 0, {0, 1, -1}},
        {"thigh", 7, {0.4f, 0.9f, -1}, SINEW_CHAIN_BACK_LEG},
        {"knee", 8, {0.5f, 0.5f, -0.9f}},
        {"paw", 9, {0.5f, 0.05f, -1}},
        {"tail", 7, {0, 1, -1.5f}},
        {"tail", 11, {0, 0.9f, -3}},
    };
    assert_table_recognised(*state, crocodile, sizeof crocodile / sizeof *crocodile, NULL, SINEW_PLAN_QUADRUPED);
}

static void crouched_legs_that_end_at_the_knee_are_an_animals(void **state) {
    static const joint rat[] = {
        {"Root", 0, {0, 0, 0}},
        {"Body", 0, {0, 1, 0}},
        {"Head", 1, {0, 1.2f, 1.2f}},
        {"FrontUpLeg", 1, {0.4f, 1, 0.5f}, SINEW_CHAIN_FRONT_LEG},
        {"FrontLowLeg", 3, {0.4f, 0.3f, 0.5f}},
        {"BackUpLeg", 1, {0.5f, 1.1f, -0.7f}, SINEW_CHAIN_BACK_LEG},
        {"BackLowLeg", 5, {0.5f, 0.9f, -1.3f}},
        {"FrontFoot", 0, {0.4f, 0.05f, 0.7f}},
        {"BackFoot", 0, {0.5f, 0.05f, -1.3f}},
    };
    assert_table_recognised(*state, rat, sizeof rat / sizeof *rat, "LR", SINEW_PLAN_QUADRUPED);
}

static void knees_show_the_front_where_sides_are_misnamed_and_there_are_no_toes(void **state) {
    static const joint robot[] = {
        {"hips", 0, {0, 0.8f, 0}},         {"chest", 0, {0, 1.1f, 0}},
        {"head", 1, {0, 1.5f, 0}},         {"upper_arm", 1, {0.2f, 1.3f, 0}, SINEW_CHAIN_UPPER_ARM},
        {"forearm", 3, {0.5f, 1.3f, 0}},   {"thigh", 0, {0.1f, 0.8f, 0}, SINEW_CHAIN_UPPER_LEG},
        {"shin", 5, {0.1f, 0.45f, 0.03f}}, {"foot", 6, {0.1f, 0.05f, 0}},
    };
    assert_table_recognised(*state, robot, sizeof robot / sizeof *robot, "RL", SINEW_PLAN_HUMANOID);
}

static void arms_held_forward_over_long_feet_are_no_front_legs(void **state) {
    static const joint robot[] = {
        {"DEF-spine", 0, {0, 1.1f, 0}},
        {"DEF-spine.003", 0, {0, 2.1f, 0}},
        {"DEF-spine.006", 1, {0, 2.7f, 0}},
        {"DEF-upper_arm", 1, {0.9f, 2.4f, 0}, SINEW_CHAIN_UPPER_ARM},
        {"DEF-forearm", 3, {0.9f, 2.4f, 0.5f}},
        {"DEF-hand", 4, {0.9f, 2.4f, 1}},
        {"DEF-thigh", 0, {0.7f, 1, 0}, SINEW_CHAIN_UPPER_LEG},
        {"DEF-shin", 6, {0.7f, 0.5f, 0.02f}},
        {"DEF-foot", 7, {0.7f, 0.1f, 0}},
        {"DEF-toe", 8, {0.7f, 0.03f, 0.7f}},
    };
    assert_table_recognised(*state, robot, sizeof robot / sizeof *robot, "LR", SINEW_PLAN_HUMANOID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_listed_convention_is_recognised),
        TEST(unknown_names_go_by_their_words_and_then_by_shape),
        TEST(helpers_roots_and_ik_feet_are_passed_over),
        TEST(long_ears_long_collarbones_cut_limbs_and_loose_feet_are_known_by_shape),
        TEST(an_animal_that_grows_from_its_chest_faces_where_its_head_forks),
        TEST(crouched_legs_that_end_at_the_knee_are_an_animals),
        TEST(knees_show_the_front_where_sides_are_misnamed_and_there_are_no_toes),
        TEST(arms_held_forward_over_long_feet_are_no_front_legs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
