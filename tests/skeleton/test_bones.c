/* Skeletons and their poses. */
#include "support/testing.h"

static sinew_status add(sinew_context *context, sinew_skeleton *skeleton, const char *name, int parent,
                        sinew_vec3 head) {
    sinew_bone bone = sinew_bone_defaults();
    bone.name = name;
    bone.parent = parent;
    bone.head = bone.tail = head;
    bone.rotation = sn_quat_about(sn_vec3(0, 0, 1), sn_radians(-90));
    return sinew_skeleton_add(context, skeleton, &bone);
}

static void a_turned_bone_carries_its_children_whatever_the_placement(void **state) {
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    assert_ok(*state, add(*state, skeleton, "Arm", -1, sn_vec3(1, 0, 0)));
    assert_ok(*state, add(*state, skeleton, "Hand", 0, sn_vec3(3, 0, 0)));
    sinew_skeleton_set_placement(skeleton, sn_vec3(5, 6, 7), sn_quat_about(sn_vec3(0, 1, 0), 1));
    sinew_transform pose[2];
    sinew_matrix matrices[2];
    sinew_rest_pose(skeleton, pose);
    assert_points_near(pose[1].translation, sn_vec3(0, 2, 0), 1e-5);
    sinew_pose_skin_matrices(skeleton, pose, matrices);
    assert_points_near(sn_matrix_point(&matrices[1], sn_vec3(4, 1, 2)), sn_vec3(4, 1, 2), 1e-5);

    pose[0].rotation = sn_quat_mul(pose[0].rotation, sn_quat_about(sn_vec3(0, 0, 1), sn_radians(90)));
    sinew_pose_skin_matrices(skeleton, pose, matrices);
    assert_points_near(sn_matrix_point(&matrices[1], sn_vec3(4, 0, 0)), sn_vec3(1, 3, 0), 1e-5);
    sinew_pose_frames(skeleton, pose, matrices);
    assert_points_near(sn_matrix_column(&matrices[1], 3), sn_vec3(1, 2, 0), 1e-5);
    sinew_skeleton_destroy(skeleton);
}

static void a_bone_needs_an_earlier_parent_and_a_place(void **state) {
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    assert_fails(*state, add(*state, skeleton, "Own", 0, sn_vec3(0, 0, 0)), SINEW_ERROR_ARGUMENT, "Own");
    assert_fails(*state, add(*state, skeleton, "Lost", -1, sn_vec3(NAN, 0, 0)), SINEW_ERROR_ARGUMENT, "Lost");
    assert_int_equal(sinew_skeleton_bone_count(skeleton), 0);
    sinew_skeleton_destroy(skeleton);
}

static void a_bone_that_is_replaced_keeps_its_id_and_a_bad_one_changes_nothing(void **state) {
    sinew_skeleton *skeleton;
    sinew_bone bone = sinew_bone_defaults();
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    bone.id = UINT32_MAX;
    assert_ok(*state, sinew_skeleton_add(*state, skeleton, &bone));
    assert_fails(*state, sinew_skeleton_add(*state, skeleton, &bone), SINEW_ERROR_ARGUMENT, "has the id of");
    bone.id = 0;
    assert_ok(*state, sinew_skeleton_add(*state, skeleton, &bone));
    assert_ok(*state, sinew_skeleton_set(*state, skeleton, 0, &bone));
    assert_int_equal(sinew_skeleton_find_id(skeleton, UINT32_MAX), 0);
    assert_int_equal(sinew_skeleton_find_id(skeleton, 1), 1);
    assert_fails(*state, sinew_skeleton_set(*state, skeleton, 2, &bone), SINEW_ERROR_ARGUMENT, "no bone 2");
    assert_fails(*state, sinew_bone_curve_points(*state, skeleton, NULL, -1, NULL), SINEW_ERROR_ARGUMENT, "no bone -1");
    bone.curve.ease_in = NAN;
    assert_fails(*state, sinew_skeleton_set(*state, skeleton, 0, &bone), SINEW_ERROR_ARGUMENT, "curve");
    assert_near(sinew_skeleton_bone(skeleton, 0)->curve.ease_in, 1, 0);
    sinew_skeleton_destroy(skeleton);
}

static void a_convention_or_a_chain_of_a_later_release_has_no_name(void **state) {
    (void)state;
    char name[32];
    assert_string_equal(sinew_convention_name((sinew_convention)99), "other");
    assert_false(sinew_role_name((sinew_role){(sinew_chain)99}, SINEW_NAMES_MIXAMO, name, sizeof name));
    assert_false(sinew_role_name((sinew_role){SINEW_CHAIN_HIPS}, (sinew_convention)99, name, sizeof name));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_turned_bone_carries_its_children_whatever_the_placement),
        TEST(a_bone_needs_an_earlier_parent_and_a_place),
        TEST(a_bone_that_is_replaced_keeps_its_id_and_a_bad_one_changes_nothing),
        TEST(a_convention_or_a_chain_of_a_later_release_has_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
