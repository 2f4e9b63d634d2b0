/* Markers, bone edits and the history of an editable rig. */
#include "support/editing.h"

static void assert_parent(const sinew_rig *rig, const char *child, const char *parent) {
    assert_int_equal(bone_named(rig, child).parent, bone_index(rig, parent));
}

static sinew_vec3 mirrored(sinew_vec3 point) { return sn_vec3(-point.x, point.y, point.z); }

static void a_marker_moves_its_joint_and_with_symmetry_its_twin(void **state) {
    sinew_context *context = *state;
    sinew_rig *rig = editing_sample_rig(context, SINEW_SAMPLE_PERSON);
    sinew_vec3 right = bone_named(rig, "RightForeArm").head;
    sinew_vec3 place = sn_add(bone_named(rig, "LeftForeArm").head, sn_vec3(0.03f, 0.01f, 0));
    assert_false(sinew_rig_weights_are_stale(rig));

    assert_ok(context, sinew_rig_move_marker(context, rig, marker_index(rig, "left_elbow"), place, false));
    assert_points_near(bone_named(rig, "LeftForeArm").head, place, 0.012);
    assert_points_near(bone_named(rig, "RightForeArm").head, right, 0.002);
    assert_true(sinew_rig_weights_are_stale(rig));

    assert_ok(context, sinew_rig_move_marker(context, rig, marker_index(rig, "left_elbow"), place, true));
    assert_points_near(bone_named(rig, "RightForeArm").head, mirrored(place), 0.012);

    int chin = marker_index(rig, "chin");
    place = sn_add(sinew_rig_markers(rig)[chin].position, sn_vec3(0.05f, 0.02f, 0));
    assert_ok(context, sinew_rig_move_marker(context, rig, chin, place, true));
    assert_points_near(sinew_rig_markers(rig)[chin].position, sn_vec3(0, place.y, place.z), 0.003);

    assert_fails(context, sinew_rig_move_marker(context, rig, 99, place, false), SINEW_ERROR_ARGUMENT, "marker");
    assert_fails(context, sinew_rig_move_marker(context, rig, chin, sn_vec3(NAN, 0, 0), false), SINEW_ERROR_ARGUMENT,
                 "chin");
    sinew_rig_destroy(rig);
}

static void a_ray_finds_the_middle_of_the_first_part(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    sinew_vec3 middle;
    assert_true(sinew_rig_middle_along_ray(rig, sn_vec3(5, 0.75f, 0.001f), sn_vec3(-2, 0, 0), &middle));
    assert_points_near(middle, sn_vec3(0.5f, 0.75f, 0), 0.005);
    assert_false(sinew_rig_middle_along_ray(rig, sn_vec3(0, 1, 5), sn_vec3(0, 0, -1), &middle));
    sinew_rig_destroy(rig);
}

static void bone_edits_outlive_marker_drags_and_new_settings(void **state) {
    sinew_context *context = *state;
    sinew_rig *rig = editing_sample_rig(context, SINEW_SAMPLE_PERSON);
    sinew_vec3 tail = {0, 0.9f, -0.2f}, head = sn_add(bone_named(rig, "Head").head, sn_vec3(0, 0, 0.02f));
    assert_ok(context, sinew_rig_add_bone(context, rig, bone_index(rig, "Hips"), "Tail", tail, NULL));
    assert_ok(context, sinew_rig_add_bone(context, rig, bone_index(rig, "Spine2"), "Wing", sn_vec3(0, 1.3f, -1), NULL));
    assert_ok(context, sinew_rig_move_bone(context, rig, bone_index(rig, "Head"), head, 0));
    assert_ok(context, sinew_rig_delete_bone(context, rig, bone_index(rig, "LeftShoulder")));
    sinew_bone neck = bone_named(rig, "Neck");
    neck.name = "Throat";
    assert_ok(context, sinew_rig_set_bone(context, rig, bone_index(rig, "Neck"), &neck));

    int knee = marker_index(rig, "left_knee");
    sinew_vec3 lower = sn_add(sinew_rig_markers(rig)[knee].position, sn_vec3(0, -0.06f, 0));
    assert_ok(context, sinew_rig_move_marker(context, rig, knee, lower, true));
    sinew_template_settings settings = *sinew_rig_template(rig);
    settings.spine = 2;
    settings.fingers = SINEW_FINGERS_NONE;
    assert_ok(context, sinew_rig_set_template(context, rig, &settings));

    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), 25 - 1 - 1 + 2);
    assert_near(bone_named(rig, "LeftLeg").head.y, lower.y, 0.005);
    assert_points_near(bone_named(rig, "Tail").head, tail, 0);
    assert_points_near(bone_named(rig, "Head").head, head, 0);
    assert_int_equal(bone_named(rig, "Throat").id, neck.id);
    assert_parent(rig, "Tail", "Hips");
    assert_parent(rig, "Wing", "Spine1");
    assert_parent(rig, "LeftArm", "Spine1");
    assert_ok(context, sinew_rig_complete(context, rig));
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void a_joint_moves_with_its_twin_and_its_children(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    sinew_vec3 place = {0.55f, 1.2f, 0};
    assert_ok(context, sinew_rig_move_bone(context, rig, bone_index(rig, "Lower_L"), place, 0));
    assert_points_near(bone_named(rig, "Upper_L").tail, place, 0);
    assert_points_near(bone_named(rig, "End_L").head, sn_vec3(0.5f, 0, 0), 0);
    assert_points_near(bone_named(rig, "Lower_R").head, sn_vec3(-0.5f, 1, 0), 1e-5);
    assert_true(sinew_rig_weights_are_stale(rig));
    sinew_vec3 along = sn_unit(sn_sub(place, sn_vec3(0.5f, 2, 0)));
    assert_points_near(sn_rotate(bone_named(rig, "Upper_L").rotation, sn_vec3(0, 1, 0)), along, 1e-5);

    assert_true(sinew_rig_undo(rig));
    assert_false(sinew_rig_weights_are_stale(rig));
    assert_ok(context, sinew_rig_move_bone(context, rig, bone_index(rig, "Lower_L"), place,
                                           SINEW_MOVE_SYMMETRIC | SINEW_MOVE_CHILDREN));
    assert_points_near(bone_named(rig, "End_L").head, sn_vec3(0.55f, 0.2f, 0), 1e-5);
    assert_points_near(bone_named(rig, "End_R").head, sn_vec3(-0.55f, 0.2f, 0), 1e-4);
    sinew_rig_destroy(rig);
}

static void mirroring_knows_each_spelling_of_a_side(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    static const char *const pairs[][2] = {{"LeftFin", "RightFin"}, {"fin.L", "fin.R"}, {"Fin_R", "Fin_L"}};
    for (size_t i = 0; i < 3; i++) {
        int added;
        sinew_vec3 place = {0.6f, 0.3f * (float)i, 0.1f};
        assert_ok(context, sinew_rig_add_bone(context, rig, bone_index(rig, "Lower_L"), pairs[i][0], place, &added));
        assert_ok(context, sinew_rig_mirror_bone(context, rig, added));
        assert_points_near(bone_named(rig, pairs[i][1]).head, mirrored(place), 1e-4);
        assert_parent(rig, pairs[i][1], "Lower_R");
    }
    int count = sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), added;
    assert_ok(context, sinew_rig_move_bone(context, rig, bone_index(rig, "fin.L"), sn_vec3(0.7f, 0, 0), 0));
    assert_ok(context, sinew_rig_mirror_bone(context, rig, bone_index(rig, "Root")));
    assert_points_near(bone_named(rig, "fin.R").head, sn_vec3(-0.7f, 0, 0), 1e-4);
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), count);

    assert_ok(context, sinew_rig_add_bone(context, rig, 0, NULL, sn_vec3(-0.5f, 1, 1), &added));
    assert_int_equal(bone_index(rig, "Bone1_R"), added);
    assert_ok(context, sinew_rig_add_bone(context, rig, 0, NULL, sn_vec3(0, 1, 1), &added));
    assert_fails(context, sinew_rig_mirror_bone(context, rig, added), SINEW_ERROR_UNSUITABLE, "\"Bone2\" has no side");

    assert_ok(context, sinew_rig_add_bone(context, rig, 0, "wing09.L", sn_vec3(0.5f, 2, 1), &added));
    assert_ok(context, sinew_rig_add_bone(context, rig, added, NULL, sn_vec3(1, 2, 1), &added));
    assert_int_equal(bone_index(rig, "wing10.L"), added);
    sinew_rig_destroy(rig);
}

static void a_refused_edit_changes_nothing(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    uint64_t before = editing_hash(rig);
    int upper = bone_index(rig, "Upper_L");
    sinew_bone bone = bone_named(rig, "Upper_L");
    bone.parent = bone_index(rig, "End_L");
    assert_fails(context, sinew_rig_set_bone(context, rig, upper, &bone), SINEW_ERROR_ARGUMENT, "hang from itself");
    bone = bone_named(rig, "Upper_L");
    bone.name = "Lower_R";
    assert_fails(context, sinew_rig_set_bone(context, rig, upper, &bone), SINEW_ERROR_ARGUMENT, "already");
    bone.name = "";
    assert_fails(context, sinew_rig_set_bone(context, rig, upper, &bone), SINEW_ERROR_ARGUMENT, "name");
    assert_fails(context, sinew_rig_delete_bone(context, rig, 7), SINEW_ERROR_ARGUMENT, "no bone 7 in a skeleton of");
    assert_fails(context, sinew_rig_move_bone(context, rig, upper, sn_vec3(INFINITY, 0, 0), 0), SINEW_ERROR_ARGUMENT,
                 "Upper_L");
    assert_fails(context, sinew_rig_add_bone(context, rig, upper, "Far", sn_vec3(1e30f, 0, 0), NULL),
                 SINEW_ERROR_ARGUMENT, "Far");
    assert_true(editing_hash(rig) == before);
    assert_int_equal(sinew_rig_undo_count(rig), 0);
    sinew_rig_destroy(rig);
}

static void a_later_bone_can_become_a_parent(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t foot = tube_vertex(0, 2, 0);
    sinew_bone bone = bone_named(rig, "Upper_L");
    bone.parent = bone_index(rig, "End_R");
    assert_ok(context, sinew_rig_set_bone(context, rig, bone_index(rig, "Upper_L"), &bone));
    assert_parent(rig, "Upper_L", "End_R");
    assert_true(bone_index(rig, "End_R") < bone_index(rig, "Upper_L"));
    assert_near(share_of(rig, foot, "Lower_L"), 1, 0.01);
    sinew_rig_destroy(rig);
}

static void a_deleted_bone_leaves_weight_paint_and_children_to_its_parent(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t painted = tube_vertex(1, 2, 0);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Lower_L", mesh.positions[painted], 1);
    assert_ok(context, sinew_rig_delete_bone(context, rig, bone_index(rig, "Lower_L")));
    assert_parent(rig, "End_L", "Upper_L");
    assert_points_near(bone_named(rig, "Upper_L").tail, sn_vec3(0.5f, 0, 0), 0);
    assert_near(share_of(rig, tube_vertex(0, 2, 0), "Upper_L"), 1, 1e-6);
    assert_near(share_of(rig, painted, "Upper_L"), 1, 1e-6);
    assert_false(sinew_rig_weights_are_stale(rig));
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void a_socket_takes_no_weight(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    sinew_bone bone = bone_named(rig, "Lower_L");
    bone.deforms = false;
    assert_ok(context, sinew_rig_set_bone(context, rig, bone_index(rig, "Lower_L"), &bone));
    assert_near(share_of(rig, tube_vertex(0, 2, 0), "Upper_L"), 1, 1e-6);
    assert_ok(context, sinew_rig_make_weights(context, rig));
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void twist_bones_follow_their_limb_and_share_its_weight(void **state) {
    sinew_context *context = *state;
    sinew_rig *rig = editing_sample_rig(context, SINEW_SAMPLE_PERSON);
    sinew_template_settings settings = *sinew_rig_template(rig);
    settings.twist = 2;
    assert_ok(context, sinew_rig_set_template(context, rig, &settings));
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), 65 + 16);
    sinew_vec3 elbow = sn_add(bone_named(rig, "LeftForeArm").head, sn_vec3(-0.02f, 0.01f, 0));
    assert_ok(context, sinew_rig_move_bone(context, rig, bone_index(rig, "LeftForeArm"), elbow, 0));
    assert_between(
        sn_segment_distance(bone_named(rig, "LeftForeArm_twist1").head, elbow, bone_named(rig, "LeftHand").head), 0,
        1e-5);
    assert_ok(context, sinew_rig_make_weights(context, rig));
    assert_weights_whole(rig);
    float most = 0;
    for (size_t vertex = 0; vertex < editing_sample(SINEW_SAMPLE_PERSON).vertex_count; vertex++)
        most = sn_max(most, share_of(rig, vertex, "LeftForeArm_twist1"));
    assert_between(most, 0.6, 1);
    sinew_rig_destroy(rig);
}

static void a_gesture_is_one_step_and_old_steps_fall_away(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    int lower = bone_index(rig, "Lower_L");
    sinew_rig_begin_gesture(rig);
    for (int i = 1; i <= 5; i++)
        assert_ok(context, sinew_rig_move_bone(context, rig, lower, sn_vec3(0.5f, 1 + 0.1f * (float)i, 0), 0));
    sinew_rig_end_gesture(rig);
    assert_int_equal(sinew_rig_undo_count(rig), 1);
    assert_true(sinew_rig_undo(rig));
    assert_near(bone_named(rig, "Lower_L").head.y, 1, 0);
    assert_false(sinew_rig_undo(rig));

    for (int i = 1; i <= SINEW_UNDO_STEPS + 10; i++)
        assert_ok(context, sinew_rig_move_bone(context, rig, lower, sn_vec3(0.5f, (float)i / 256, 0), 0));
    assert_false(sinew_rig_redo(rig));
    while (sinew_rig_undo(rig)) {
    }
    assert_int_equal(sinew_rig_redo_count(rig), SINEW_UNDO_STEPS);
    assert_near(bone_named(rig, "Lower_L").head.y, 10.0 / 256, 0);
    sinew_rig_destroy(rig);
}

static sinew_status random_edit(sinew_context *context, sinew_rig *rig, const sinew_mesh *mesh, uint64_t *seed) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
    int count = sinew_skeleton_bone_count(skeleton), bone = (int)(sn_random(seed) % (uint64_t)count);
    sinew_vec3 place = mesh->positions[sn_random(seed) % mesh->vertex_count];
    sinew_bone values = *sinew_skeleton_bone(skeleton, bone);
    sinew_brush brush = sinew_brush_defaults();
    switch (sn_random(seed) % 12) {
    case 0:
        return sinew_rig_move_bone(context, rig, bone, place, (unsigned)sn_random(seed) % 4);
    case 1:
        return sinew_rig_add_bone(context, rig, bone, NULL, place, NULL);
    case 2:
        return count > 4 ? sinew_rig_delete_bone(context, rig, bone) : sinew_rig_clear_paint(context, rig);
    case 3:
        return sinew_rig_mirror_bone(context, rig, bone);
    case 4:
        values.parent = (int)(sn_random(seed) % (uint64_t)count);
        return sinew_rig_set_bone(context, rig, bone, &values);
    case 5:
        return sinew_rig_make_weights(context, rig);
    case 6:
    case 7:
        return sinew_rig_edit_weights(context, rig, (sinew_weight_edit)(sn_random(seed) % 6), &bone, 1);
    default:
        brush.kind = (sinew_brush_kind)(sn_random(seed) % 4);
        brush.bone = bone;
        brush.radius = sn_random_between(seed, 0.05f, 0.6f);
        brush.mirror = sn_random(seed) % 2;
        return sinew_rig_paint(context, rig, &brush, place);
    }
}

static void any_run_of_edits_keeps_whole_weights_and_can_be_undone(void **state) {
    sinew_context *context = *state;
    enum { STEPS = 40 };
    for (uint64_t run = 0; run < 8; run++) {
        sinew_mesh mesh;
        sinew_rig *rig = editing_tubes_rig(context, 0.3f, &mesh);
        uint64_t hashes[STEPS + 1] = {editing_hash(rig)}, seed = run;
        for (int step = 0; step < STEPS;) {
            step += random_edit(context, rig, &mesh, &seed) == SINEW_OK;
            assert_int_equal(sinew_rig_undo_count(rig), step);
            assert_true(hashes[step] == 0 || hashes[step] == editing_hash(rig));
            hashes[step] = editing_hash(rig);
            if (sinew_rig_weights(rig))
                assert_weights_whole(rig);
        }
        for (int step = STEPS; sinew_rig_undo(rig);)
            assert_true(editing_hash(rig) == hashes[--step]);
        for (int step = 0; sinew_rig_redo(rig);)
            assert_true(editing_hash(rig) == hashes[++step]);
        sinew_rig_destroy(rig);
    }
}

static void threads_and_instruction_sets_change_no_byte(void **state) {
    sinew_rig *rig = editing_sample_rig(*state, SINEW_SAMPLE_ANIMAL);
    uint64_t expected = editing_hash(rig);
    sinew_rig_destroy(rig);
    for (int threads = 1; threads <= 5; threads += 4) {
        sinew_context_options options = sinew_context_defaults();
        options.threads = threads;
        options.simd = threads == 1 ? SINEW_SIMD_SCALAR : SINEW_SIMD_BEST;
        sinew_context *context;
        assert_int_equal(sinew_context_create(&options, &context), SINEW_OK);
        rig = editing_sample_rig(context, SINEW_SAMPLE_ANIMAL);
        assert_true(editing_hash(rig) == expected);
        sinew_rig_destroy(rig);
        sinew_context_destroy(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_marker_moves_its_joint_and_with_symmetry_its_twin),
        TEST(a_ray_finds_the_middle_of_the_first_part),
        TEST(bone_edits_outlive_marker_drags_and_new_settings),
        TEST(a_joint_moves_with_its_twin_and_its_children),
        TEST(mirroring_knows_each_spelling_of_a_side),
        TEST(a_refused_edit_changes_nothing),
        TEST(a_later_bone_can_become_a_parent),
        TEST(a_deleted_bone_leaves_weight_paint_and_children_to_its_parent),
        TEST(a_socket_takes_no_weight),
        TEST(twist_bones_follow_their_limb_and_share_its_weight),
        TEST(a_gesture_is_one_step_and_old_steps_fall_away),
        TEST(any_run_of_edits_keeps_whole_weights_and_can_be_undone),
        TEST(threads_and_instruction_sets_change_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
