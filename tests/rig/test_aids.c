#include <stdlib.h>

#include "support/testing.h"

typedef struct body {
    sinew_sample *sample;
    sinew_mesh mesh;
    const sinew_skeleton *skeleton;
    sinew_rig *rig;
} body;

static body open_body(sinew_context *context) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.03f;
    options.crisp = false;
    body b;
    assert_ok(context, sinew_sample_create(context, &options, &b.sample));
    b.mesh = sinew_sample_mesh(b.sample);
    b.skeleton = sinew_sample_skeleton(b.sample);
    assert_ok(context, sinew_rig_create(context, &b.mesh, NULL, &b.rig));
    return b;
}

static void close_body(body *b) {
    sinew_rig_destroy(b->rig);
    sinew_sample_destroy(b->sample);
}

static sinew_vec3 joint(const body *b, const char *name) {
    return sinew_skeleton_bone(b->skeleton, sinew_skeleton_find(b->skeleton, name))->head;
}

static void a_point_before_a_limb_settles_in_its_middle_or_on_its_skin(void **state) {
    body b = open_body(*state);
    sinew_vec3 knee = joint(&b, "LeftLeg"), eye = sn_add(knee, sn_vec3(0, 0, 5)), point = sn_lerp(knee, eye, 0.1f);
    assert_points_near(sinew_rig_settle_point(b.rig, eye, point, false), knee, 0.025);
    sinew_hit skin;
    assert_true(sinew_surface_cast_ray(sinew_rig_surface(b.rig), eye, sn_vec3(0, 0, -1), &skin));
    assert_points_near(sinew_rig_settle_point(b.rig, eye, point, true), skin.position, 1e-4);
    close_body(&b);
}

static void the_far_knee_seen_from_the_side_stays_in_its_own_leg(void **state) {
    body b = open_body(*state);
    sinew_vec3 near = joint(&b, "LeftLeg"), far = joint(&b, "RightLeg"), eye = sn_add(near, sn_vec3(5, 0, 0));
    sinew_vec3 slip = sn_vec3(0.03f, 0, 0);
    assert_points_near(sinew_rig_settle_point(b.rig, eye, sn_add(far, slip), false), far, 0.02);
    assert_points_near(sinew_rig_settle_point(b.rig, eye, sn_sub(near, slip), false), near, 0.02);
    close_body(&b);
}

static void beside_the_model_a_point_stays_and_a_surface_point_finds_the_skin(void **state) {
    body b = open_body(*state);
    sinew_vec3 point = sn_vec3(0, 2.5f, 0), eye = sn_vec3(0, 2.5f, 5);
    assert_points_near(sinew_rig_settle_point(b.rig, eye, point, false), point, 0);
    assert_points_near(sinew_rig_settle_point(b.rig, point, point, false), point, 0);
    assert_points_near(sinew_rig_settle_point(b.rig, eye, point, true), joint(&b, "HeadTop_End"), 0.1);
    close_body(&b);
}

static void a_suggested_joint_is_near_its_parent_and_on_no_other(void **state) {
    body b = open_body(*state);
    for (int parent = -1; parent < sinew_skeleton_bone_count(b.skeleton); parent++) {
        sinew_vec3 place = sinew_suggest_joint(&b.mesh, b.skeleton, parent);
        for (int i = 0; i < sinew_skeleton_bone_count(b.skeleton); i++)
            assert_between(sn_distance(place, sinew_skeleton_bone(b.skeleton, i)->head), 0.01, i == parent ? 0.6 : 3);
    }
    close_body(&b);
}

static void flexing_turns_the_asked_bones_and_keeps_both_sides_alike(void **state) {
    enum { BONES = 65 };
    body b = open_body(*state);
    assert_int_equal(sinew_skeleton_bone_count(b.skeleton), BONES);
    sinew_transform rest[BONES], pose[BONES];
    sinew_matrix frames[BONES];
    sinew_rest_pose(b.skeleton, rest);
    sinew_rest_pose(b.skeleton, pose);
    int elbow = sinew_skeleton_find(b.skeleton, "LeftForeArm"), wrist = sinew_skeleton_find(b.skeleton, "LeftHand");
    sinew_pose_flex(b.skeleton, elbow, 0.2f, pose);
    for (int i = 0; i < BONES; i++)
        assert_int_equal(memcmp(&pose[i], &rest[i], sizeof *pose) != 0, i == elbow || i == wrist);

    sinew_rest_pose(b.skeleton, pose);
    sinew_pose_flex(b.skeleton, -1, 0.25f, pose);
    sinew_pose_frames(b.skeleton, pose, frames);
    assert_memory_equal(&pose[0], &rest[0], sizeof *pose);
    sinew_vec3 left = sn_matrix_column(&frames[wrist], 3);
    sinew_vec3 right = sn_matrix_column(&frames[sinew_skeleton_twin(b.skeleton, wrist)], 3);
    assert_between(sn_distance(left, joint(&b, "LeftHand")), 0.1, 1);
    assert_points_near(left, sn_vec3(-right.x, right.y, right.z), 1e-3);
    close_body(&b);
}

static void flexing_a_long_chain_does_not_roll_it_up(void **state) {
    enum { BONES = 30 };
    sinew_skeleton *snake;
    assert_int_equal(sinew_skeleton_create(*state, &snake), SINEW_OK);
    for (int i = 0; i < BONES; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.name = (char[]){(char)('A' + i), 0};
        bone.parent = i - 1;
        bone.head = sn_vec3(0, (float)i, 0);
        assert_int_equal(sinew_skeleton_add(*state, snake, &bone), SINEW_OK);
    }
    sinew_transform pose[BONES];
    sinew_matrix frames[BONES];
    sinew_rest_pose(snake, pose);
    sinew_pose_flex(snake, -1, 0.25f, pose);
    sinew_pose_frames(snake, pose, frames);
    assert_between(sn_length(sn_matrix_column(&frames[BONES - 1], 3)), 0.8 * BONES, BONES - 1.2);
    sinew_skeleton_destroy(snake);
}

static void a_change_from_rest_gives_the_pose_back_and_carries_over_to_another_rest(void **state) {
    (void)state;
    sinew_vec3 x = sn_vec3(1, 0, 0), y = sn_vec3(0, 1, 0), z = sn_vec3(0, 0, 1), one = sn_vec3(1, 1, 1);
    sinew_transform rest = {x, sn_quat_about(z, SN_PI / 2), one}, upright = {y, {0, 0, 0, 1}, one};
    sinew_transform pose = {sn_add(x, z), sn_quat_mul(rest.rotation, sn_quat_about(x, SN_PI / 2)), one};
    sinew_transform change = sinew_change_from_rest(rest, pose), back = sinew_apply_change(rest, change);
    assert_points_near(back.translation, pose.translation, 1e-6);
    assert_points_near(sn_rotate(back.rotation, one), sn_rotate(pose.rotation, one), 1e-6);
    sinew_transform like = sinew_apply_change(upright, change);
    assert_points_near(like.translation, sn_add(y, z), 1e-6);
    assert_points_near(sn_rotate(like.rotation, y), z, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_point_before_a_limb_settles_in_its_middle_or_on_its_skin),
        TEST(the_far_knee_seen_from_the_side_stays_in_its_own_leg),
        TEST(beside_the_model_a_point_stays_and_a_surface_point_finds_the_skin),
        TEST(a_suggested_joint_is_near_its_parent_and_on_no_other),
        TEST(flexing_turns_the_asked_bones_and_keeps_both_sides_alike),
        TEST(flexing_a_long_chain_does_not_roll_it_up),
        TEST(a_change_from_rest_gives_the_pose_back_and_carries_over_to_another_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
