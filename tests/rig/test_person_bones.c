/* The humanoid skeleton as a function of its markers: names, axes, bends and fingers. */
#include "rig/people.h"

#include <stdio.h>

#include "geometry/surface.h"
#include "support/editing.h"

static const char *const FINGERS[] = {"Thumb", "Index", "Middle", "Ring", "Pinky"};

static sinew_vec3 axis_of(const sinew_rig *rig, const char *bone, sinew_vec3 axis) {
    return sn_rotate(bone_named(rig, bone).rotation, axis);
}

static sinew_bone finger_bone(const sinew_skeleton *skeleton, int side, int finger, int joint) {
    char name[32];
    (void)snprintf(name, sizeof name, "%sHand%s%d", side ? "Right" : "Left", FINGERS[finger], joint);
    assert_true(sinew_skeleton_find(skeleton, name) >= 0);
    return *sinew_skeleton_bone(skeleton, sinew_skeleton_find(skeleton, name));
}

static void the_bones_and_their_parents_are_mixamos(void **state) {
    sinew_sample_options options = people_coarse();
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
    assert_int_equal(sinew_skeleton_bone_count(skeleton), 65);
    for (int i = 1; i < 65; i++) {
        const sinew_bone *truth = sinew_skeleton_bone(model.truth, i);
        assert_string_equal(sinew_skeleton_bone(skeleton, bone_named(rig, truth->name).parent)->name,
                            sinew_skeleton_bone(model.truth, truth->parent)->name);
        assert_true(truth->deforms || !bone_named(rig, truth->name).deforms);
    }
    static const int COUNTS[] = {[SINEW_FINGERS_FIVE] = 65, [SINEW_FINGERS_MITTEN] = 41, [SINEW_FINGERS_NONE] = 25};
    static const char *const CHESTS[] = {"Spine2", "Spine1", "Spine"};
    sinew_template_settings settings = *sinew_rig_template(rig);
    for (int i = 0; i < 3; i++) {
        settings.fingers = (sinew_fingers)i;
        settings.spine = 3 - i;
        assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
        assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), COUNTS[i] - i);
        assert_int_equal(bone_named(rig, "Neck").parent, bone_index(rig, CHESTS[i]));
        assert_int_equal(bone_named(rig, "LeftShoulder").parent, bone_index(rig, CHESTS[i]));
    }
    settings.spine = 4;
    assert_fails(*state, sinew_rig_set_template(*state, rig, &settings), SINEW_ERROR_ARGUMENT, "1 to 3");
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void the_axes_are_mixamos_swung_with_the_limb(void **state) {
    static const struct {
        const char *bone;
        sinew_vec3 x, y;
        float droops; /* about Z */
    } AXES[] = {
        {"Hips", {1, 0, 0}, {0, 1, 0}},
        {"Spine2", {1, 0, 0}, {0, 1, 0}},
        {"Head", {1, 0, 0}, {0, 1, 0}},
        {"LeftArm", {0, 0, -1}, {1, 0, 0}, -1},
        {"LeftHand", {0, 0, -1}, {1, 0, 0}, -1},
        {"LeftForeArm", {0, 0, -1}, {1, 0, 0}, -1},
        {"RightForeArm", {0, 0, 1}, {-1, 0, 0}, 1},
        {"RightHand", {0, 0, 1}, {-1, 0, 0}, 1},
        {"LeftUpLeg", {-1, 0, 0}, {0, -1, 0}},
        {"RightLeg", {-1, 0, 0}, {0, -1, 0}},
        {"LeftFoot", {-1, 0, 0}, {0, -0.5f, 0.87f}},
        {"RightToeBase", {-1, 0, 0}, {0, 0, 1}},
    };
    for (int pose = 0; pose < 2; pose++) {
        sinew_sample_options options = people_coarse();
        options.arm_droop = 0.8f * (float)pose;
        options.elbow_bend = 0;
        people_model model = people_sample(*state, &options);
        sinew_rig *rig = people_guess(*state, &model);
        for (size_t i = 0; i < SN_COUNT(AXES); i++) {
            sinew_quat swing = sn_quat_about(sn_vec3(0, 0, 1), AXES[i].droops * options.arm_droop);
            float x = sn_angle(axis_of(rig, AXES[i].bone, sn_vec3(1, 0, 0)), sn_rotate(swing, AXES[i].x));
            float y = sn_angle(axis_of(rig, AXES[i].bone, sn_vec3(0, 1, 0)), sn_rotate(swing, AXES[i].y));
            if (!(sn_max(x, y) < sn_radians(15)))
                fail_msg("%s: X is off by %.2f and Y by %.2f radians", AXES[i].bone, x, y);
        }
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

static float ahead_of_line(const sinew_rig *rig, const char *root, const char *middle, const char *end) {
    sinew_vec3 from = bone_named(rig, root).head, along = sn_unit(sn_sub(bone_named(rig, end).head, from));
    return sn_reject(sn_sub(bone_named(rig, middle).head, from), along).z;
}

static void straight_limbs_get_a_slight_bend_and_joints_lie_inside(void **state) {
    sinew_sample_options options = people_coarse();
    options.elbow_bend = 0;
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    assert_between(ahead_of_line(rig, "LeftUpLeg", "LeftLeg", "LeftFoot"), 0.004, 0.04);
    assert_between(ahead_of_line(rig, "RightArm", "RightForeArm", "RightHand"), -0.03, -0.004);
    for (int i = 0; i < 65; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(sinew_rig_skeleton(rig), i);
        if (bone->deforms && bone->part != SINEW_PART_FINGER &&
            !sn_bvh_inside(sinew_rig_surface(rig)->bvh, sn_to_unit(sinew_rig_surface(rig), bone->head)))
            fail_msg("%s is outside the body", bone->name);
    }
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void guessed_markers_are_centred_and_strayed_ones_come_back(void **state) {
    sinew_sample_options options = people_coarse();
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    int count = sinew_marker_count(SINEW_TEMPLATE_HUMANOID), knee = marker_index(rig, "left_knee");
    assert_int_equal(count, 18);
    sinew_marker guessed[SINEW_MAX_MARKERS];
    memcpy(guessed, sinew_rig_markers(rig), (size_t)count * sizeof *guessed);
    assert_ok(*state,
              sinew_rig_move_marker(*state, rig, knee, sn_add(guessed[knee].position, sn_vec3(0.02f, 0, 0.06f)), true));
    assert_ok(*state, sinew_rig_centre_markers(*state, rig));
    for (int i = 0; i < count; i++)
        assert_points_near(sinew_rig_markers(rig)[i].position, guessed[i].position, 0.015);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_small_move_of_a_marker_moves_no_joint_far(void **state) {
    sinew_sample_options options = people_coarse();
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    sinew_skeleton *before;
    assert_ok(*state, sinew_skeleton_copy(*state, sinew_rig_skeleton(rig), &before));
    uint64_t random = 3;
    for (int trial = 0; trial < 64; trial++) {
        int marker = trial % 8;
        sinew_vec3 step = {sn_random_between(&random, -1, 1), sn_random_between(&random, -1, 1),
                           sn_random_between(&random, -1, 1)};
        assert_ok(*state, sinew_rig_move_marker(
                              *state, rig, marker,
                              sn_add_scaled(sinew_rig_markers(rig)[marker].position, sn_unit(step), 0.015f), false));
        for (int i = 0; i < 65; i++)
            assert_points_near(sinew_skeleton_bone(sinew_rig_skeleton(rig), i)->head,
                               sinew_skeleton_bone(before, i)->head, 0.04);
        assert_true(sinew_rig_undo(rig));
    }
    static const char *const FOLLOWERS[][2] = {{"chin", "Head"},
                                               {"groin", "LeftUpLeg"},
                                               {"left_wrist", "LeftHand"},
                                               {"right_elbow", "RightForeArm"},
                                               {"left_knee", "LeftLeg"}};
    for (size_t i = 0; i < SN_COUNT(FOLLOWERS); i++) {
        int marker = marker_index(rig, FOLLOWERS[i][0]);
        assert_ok(*state,
                  sinew_rig_move_marker(*state, rig, marker,
                                        sn_add(sinew_rig_markers(rig)[marker].position, sn_vec3(0, 0.05f, 0)), false));
        assert_near(bone_named(rig, FOLLOWERS[i][1]).head.y - people_joint(before, FOLLOWERS[i][1]).y, 0.05, 0.012);
        assert_true(sinew_rig_undo(rig));
    }
    sinew_skeleton_destroy(before);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void markers_anywhere_give_finite_bones(void **state) {
    sinew_sample_options options = people_coarse();
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    uint64_t random = 5;
    for (int trial = 0; trial < 5 * 18; trial++) {
        float reach = (const float[]){1, 0, 5, 0.01f, 2}[trial / 18];
        sinew_vec3 place = {sn_random_between(&random, -1, 1), sn_random_between(&random, -1, 1),
                            sn_random_between(&random, -1, 1)};
        assert_ok(*state, sinew_rig_move_marker(*state, rig, trial % 18, sn_scale(place, reach), false));
        if (trial % 18 == 17)
            assert_ok(*state, sinew_rig_centre_markers(*state, rig));
        for (int i = 0; i < 65; i++) {
            const sinew_bone *bone = sinew_skeleton_bone(sinew_rig_skeleton(rig), i);
            assert_true(sn_finite(bone->head) && sn_finite(bone->tail));
            assert_near(sn_quat_dot(bone->rotation, bone->rotation), 1, 1e-4);
        }
    }
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void assert_unweighted(const sinew_rig *rig, const char *name) {
    int bone = bone_index(rig, name);
    for (size_t v = 0; v < sinew_weights_vertex_count(sinew_rig_weights(rig)); v++)
        assert_true(sinew_weights_share(sinew_rig_weights(rig), v, bone) == 0);
}

static void fingers_are_counted_and_missing_ones_take_no_weight(void **state) {
    static const int COUNTS[] = {5, 3, 0};
    for (size_t i = 0; i < SN_COUNT(COUNTS); i++) {
        sinew_sample_options options = people_coarse();
        options.cell = 0.012f;
        options.fingers = COUNTS[i];
        options.arm_droop = 0.5f * (float)i;
        people_model model = people_sample(*state, &options);
        sinew_rig *rig = people_guess(*state, &model);
        assert_ok(*state, sinew_rig_complete(*state, rig));
        const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
        for (int k = 0; k < 10; k++) {
            int side = k % 2, finger = k / 2;
            assert_int_equal(finger_bone(skeleton, side, finger, 2).deforms, finger < COUNTS[i]);
            if (finger >= COUNTS[i])
                assert_unweighted(rig, finger_bone(skeleton, side, finger, 1).name);
            for (int joint = 1; joint <= 4 && finger < COUNTS[i]; joint++)
                assert_points_near(finger_bone(skeleton, side, finger, joint).head,
                                   finger_bone(model.truth, side, finger, joint).head, joint == 4 ? 0.015 : 0.025);
        }
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

/* Gives the fingerless sample, in a T-pose, a thumb and `count` fingers that share the palm's width. */
static people_model with_tubes_for_fingers(sinew_context *context, int count, size_t first_vertices[4]) {
    sinew_sample_options options = people_coarse();
    options.arm_droop = options.elbow_bend = 0;
    options.fingers = 0;
    people_model model = people_sample(context, &options);
    size_t body = model.vertex_count;
    float width = 0.088f / (float)count, radius = width / 2 - 0.0005f;
    for (int sign = -1; sign <= 1; sign += 2) {
        sinew_vec3 wrist = people_joint(model.truth, sign > 0 ? "LeftHand" : "RightHand"), out = {(float)sign, 0, 0};
        people_add_tube(&model, sn_add_scaled(wrist, out, 0.03f), sn_add(wrist, sn_vec3(0.08f * out.x, -0.01f, 0.1f)),
                        0.014f, 0.012f, true);
        for (int finger = 0; finger < count; finger++) {
            sinew_vec3 knuckle = sn_add(wrist, sn_vec3(0.08f * out.x, 0, 0.04f - width * ((float)finger + 0.5f)));
            first_vertices[finger] = model.vertex_count;
            if (count > 1)
                people_add_tube(&model, knuckle, sn_add_scaled(knuckle, out, finger == 1 ? 0.11f : 0.1f), radius,
                                radius, true);
            else
                people_add_ball(&model, sn_add_scaled(knuckle, out, 0.03f), sn_vec3(0.07f, 0.018f, radius));
            if (count > 1)
                people_attach(&model, first_vertices[finger] + 12, body);
        }
    }
    return model;
}

static void fingers_a_millimetre_apart_do_not_move_each_other(void **state) {
    enum { TIP_VERTICES = 60, FINGER_VERTICES = 132 };
    size_t firsts[4];
    people_model model = with_tubes_for_fingers(*state, 4, firsts);
    sinew_rig *rig = people_guess(*state, &model);
    assert_ok(*state, sinew_rig_complete(*state, rig));
    for (int finger = 0; finger < 4; finger++)
        for (size_t v = firsts[finger] + FINGER_VERTICES - TIP_VERTICES; v < firsts[finger] + FINGER_VERTICES; v++) {
            float own = 0;
            for (int joint = 1; joint <= 3; joint++)
                own += share_of(rig, v, finger_bone(sinew_rig_skeleton(rig), 0, finger + 1, joint).name);
            assert_between(own, 0.98, 1.001);
        }
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_mitten_has_a_thumb_and_one_finger(void **state) {
    size_t firsts[4];
    people_model model = with_tubes_for_fingers(*state, 1, firsts);
    sinew_rig *rig = people_guess(*state, &model);
    assert_ok(*state, sinew_rig_complete(*state, rig));
    for (int k = 0; k < 10; k++) {
        int side = k % 2, finger = k / 2;
        assert_int_equal(finger_bone(sinew_rig_skeleton(rig), side, finger, 1).deforms, finger < 2);
        for (int joint = 1; joint <= 4 && finger >= 2; joint++)
            assert_unweighted(rig, finger_bone(sinew_rig_skeleton(rig), side, finger, joint).name);
    }
    size_t tip = firsts[0]; /* of the left mitten, which the index finger bends */
    for (size_t v = tip; v < model.vertex_count; v++)
        tip = model.positions[v].x > model.positions[tip].x ? v : tip;
    assert_between(share_of(rig, tip, "LeftHandIndex2") + share_of(rig, tip, "LeftHandIndex3"), 0.9, 1.001);
    assert_between(bone_named(rig, "LeftHandThumb4").head.z, 0.08, 0.12);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_loose_piece_beside_the_hand_is_no_thumb(void **state) {
    size_t firsts[4];
    people_model model = with_tubes_for_fingers(*state, 4, firsts);
    for (int side = 0; side < 2; side++) {
        sinew_vec3 wrist = people_joint(model.truth, side ? "RightHand" : "LeftHand");
        people_add_ball(&model, sn_add(wrist, sn_vec3(side ? -0.05f : 0.05f, -0.19f, 0)), sn_vec3(0.04f, 0.05f, 0.04f));
    }
    sinew_rig *rig = people_guess(*state, &model);
    float height = people_joint(model.truth, "LeftHand").y;
    for (int finger = 0; finger < 5; finger++)
        assert_near(finger_bone(sinew_rig_skeleton(rig), 0, finger, 4).head.y, height, 0.04);
    sinew_rig_destroy(rig);
    people_free(&model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_bones_and_their_parents_are_mixamos),
        TEST(the_axes_are_mixamos_swung_with_the_limb),
        TEST(straight_limbs_get_a_slight_bend_and_joints_lie_inside),
        TEST(guessed_markers_are_centred_and_strayed_ones_come_back),
        TEST(a_small_move_of_a_marker_moves_no_joint_far),
        TEST(markers_anywhere_give_finite_bones),
        TEST(fingers_are_counted_and_missing_ones_take_no_weight),
        TEST(fingers_a_millimetre_apart_do_not_move_each_other),
        TEST(a_mitten_has_a_thumb_and_one_finger),
        TEST(a_loose_piece_beside_the_hand_is_no_thumb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
