/* The choice of template, facing and up, for any shape, and what holds for every guess. */
#include "rig/people.h"
#include "support/editing.h"

static void any_facing_up_axis_and_unit_gives_the_same_joints(void **state) {
    static const sinew_axis FRONTS[] = {SINEW_AXIS_PLUS_Z,  SINEW_AXIS_PLUS_X, SINEW_AXIS_MINUS_Z, SINEW_AXIS_MINUS_X,
                                        SINEW_AXIS_MINUS_Y, SINEW_AXIS_PLUS_X, SINEW_AXIS_PLUS_Y,  SINEW_AXIS_MINUS_X};
    for (int i = 0; i < 8; i++) {
        float unit = powf(10, (float)(i - 3));
        sinew_quat turn = sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), i < 4 ? 0 : SN_PI / 2),
                                      sn_quat_about(sn_vec3(0, 1, 0), SN_PI / 2 * (float)i));
        sinew_matrix move =
            sn_matrix_from_transform((sinew_transform){{3 * unit, -unit, 2 * unit}, turn, {unit, unit, unit}});
        people_model model = people_posed(*state, 0.6f);
        people_move(&model, &move);
        sinew_rig *rig = people_guess(*state, &model);
        assert_int_equal(sinew_rig_template(rig)->faces, FRONTS[i]);
        assert_int_equal(sinew_rig_template(rig)->up, i < 4 ? SINEW_AXIS_PLUS_Y : SINEW_AXIS_PLUS_Z);
        people_assert_joints(&model, rig, CLOSE * unit, "turned");
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

static void settings_overrule_the_guess(void **state) {
    people_model model = people_posed(*state, 0);
    sinew_rig *rig = people_guess(*state, &model);
    sinew_template_settings settings = sinew_template_defaults();
    settings.faces = SINEW_AXIS_MINUS_Z;
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_HUMANOID);
    assert_points_near(people_joint(sinew_rig_skeleton(rig), "LeftHand"), people_joint(model.truth, "RightHand"),
                       CLOSE);
    settings.kind = SINEW_TEMPLATE_QUADRUPED;
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_true(sinew_skeleton_find(sinew_rig_skeleton(rig), "LeftFrontPaw") >= 0);
    assert_true(test_warned(*state, "unknown-shape"));
    settings.up = SINEW_AXIS_PLUS_Z;
    assert_fails(*state, sinew_rig_set_template(*state, rig, &settings), SINEW_ERROR_ARGUMENT,
                 "face along its up axis");
    sinew_rig_destroy(rig);
    people_free(&model);
}

/* The heels reach farther than the toes, as they may on any stump. */
static void stumps_of_legs_do_not_turn_a_chibi_round(void **state) {
    people_model model = {0};
    people_add_ball(&model, sn_vec3(0, 0.72f, 0), sn_vec3(0.3f, 0.28f, 0.28f));
    people_add_ball(&model, sn_vec3(0, 0.28f, 0), sn_vec3(0.18f, 0.2f, 0.16f));
    for (int sign = -1; sign <= 1; sign += 2) {
        float side = (float)sign;
        people_add_tube(&model, sn_vec3(0.1f * side, 0.36f, 0), sn_vec3(0.45f * side, 0.36f, 0), 0.05f, 0.05f, true);
        people_add_tube(&model, sn_vec3(0.1f * side, 0.2f, 0), sn_vec3(0.1f * side, 0, 0), 0.06f, 0.06f, true);
        people_add_box(&model, sn_vec3(0.1f * side, 0.004f, -0.02f), sn_vec3(0.1f, 0.008f, 0.16f));
    }
    sinew_rig *rig = people_guess(*state, &model);
    assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_HUMANOID);
    assert_int_equal(sinew_rig_template(rig)->faces, SINEW_AXIS_PLUS_Z);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void an_animal_with_wings_is_told_that_they_get_no_bones(void **state) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_ANIMAL);
    options.cell = 0.024f;
    options.crisp = false;
    people_model model = people_sample(*state, &options);
    for (int winged = 0; winged < 2; winged++) {
        if (winged)
            people_add_ball(&model, people_joint(model.truth, "Spine2"), sn_vec3(1.1f, 0.04f, 0.2f));
        if (winged)
            people_attach(&model, model.vertex_count - 50, model.vertex_count - 108);
        sinew_rig *rig = people_guess(*state, &model);
        assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_QUADRUPED);
        assert_int_equal(test_warned(*state, "extra-limbs"), winged);
        sinew_rig_destroy(rig);
    }
    people_free(&model);
}

static void add_oddity(people_model *model, int kind) {
    if (kind == 0) { /* a teapot */
        people_add_ball(model, sn_vec3(0, 0.4f, 0), sn_vec3(0.5f, 0.4f, 0.5f));
        people_add_ball(model, sn_vec3(0, 0.84f, 0), sn_vec3(0.08f, 0.07f, 0.08f));
        people_add_tube(model, sn_vec3(0.4f, 0.3f, 0), sn_vec3(0.85f, 0.7f, 0), 0.12f, 0.05f, true);
        people_add_tube(model, sn_vec3(-0.4f, 0.62f, 0), sn_vec3(-0.8f, 0.55f, 0), 0.04f, 0.04f, true);
        people_add_tube(model, sn_vec3(-0.8f, 0.55f, 0), sn_vec3(-0.4f, 0.2f, 0), 0.04f, 0.04f, true);
    } else if (kind == 1) { /* a fish */
        people_add_ball(model, sn_vec3(0, 0, 0), sn_vec3(0.13f, 0.22f, 0.7f));
        people_add_ball(model, sn_vec3(0, 0, -0.75f), sn_vec3(0.03f, 0.3f, 0.14f));
        people_add_ball(model, sn_vec3(0, -0.08f, 0.25f), sn_vec3(0.35f, 0.03f, 0.1f));
    } else if (kind == 2) { /* a table */
        people_add_box(model, sn_vec3(0, 0.75f, 0), sn_vec3(0.8f, 0.08f, 1.4f));
        for (int leg = 0; leg < 4; leg++)
            people_add_box(model, sn_vec3(leg % 2 ? 0.35f : -0.35f, 0.37f, leg < 2 ? 0.65f : -0.65f),
                           sn_vec3(0.07f, 0.74f, 0.07f));
    } else if (kind == 3) { /* a signpost */
        people_add_box(model, sn_vec3(0, 1, 0), sn_vec3(0.15f, 2, 0.15f));
        people_add_box(model, sn_vec3(0, 1.5f, 0), sn_vec3(1.4f, 0.12f, 0.12f));
    } else { /* a cube, a flat tile, and a line with no area */
        people_add_box(model, sn_vec3(0, 0, 0), sn_vec3(1, kind == 4 ? 1.0f : 0.0f, kind < 6 ? 1.0f : 0.0f));
    }
}

static void other_shapes_get_a_rig_and_an_honest_warning(void **state) {
    for (int kind = 0; kind < 7; kind++) {
        people_model model = {0};
        add_oddity(&model, kind);
        sinew_rig *rig = people_guess(*state, &model);
        if (!test_warned(*state, "unknown-shape"))
            fail_msg("shape %d has no warning, and a confidence of %g", kind, sinew_rig_confidence(rig));
        assert_contains(sinew_context_warning(*state, 0).text, "custom template");
        assert_between(sinew_rig_confidence(rig), 0, 0.5);
        assert_true(people_doubts(rig) > 0);
        assert_int_equal(sinew_rig_template(rig)->up, SINEW_AXIS_PLUS_Y);
        const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
        assert_true(sinew_skeleton_bone_count(skeleton) > 20);
        for (int b = 0; b < sinew_skeleton_bone_count(skeleton); b++)
            assert_between(sn_length(sinew_skeleton_bone(skeleton, b)->head), 0, 4);
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

static uint64_t hash_of_guess(const people_model *model, int threads, sinew_simd simd) {
    sinew_context_options options = sinew_context_defaults();
    options.threads = threads;
    options.simd = simd;
    sinew_context *context;
    assert_int_equal(sinew_context_create(&options, &context), SINEW_OK);
    sinew_rig *rig = people_guess(context, model);
    uint64_t hash = 0;
    for (int b = 0; b < sinew_skeleton_bone_count(sinew_rig_skeleton(rig)); b++)
        hash = sn_hash(hash, &sinew_skeleton_bone(sinew_rig_skeleton(rig), b)->head, sizeof(sinew_vec3));
    sinew_rig_destroy(rig);
    sinew_context_destroy(context);
    return hash;
}

static void threads_and_simd_change_nothing(void **state) {
    sinew_sample_options options = people_coarse();
    options.stride = 0.2f;
    people_model model = people_sample(*state, &options);
    assert_true(hash_of_guess(&model, 1, SINEW_SIMD_SCALAR) == hash_of_guess(&model, 3, SINEW_SIMD_BEST));
    people_free(&model);
}

static sinew_status guess_job(sinew_context *context, void *data) {
    sinew_rig *rig = NULL;
    sinew_status status = sinew_rig_create(context, data, NULL, &rig);
    if (status == SINEW_OK)
        status = sinew_rig_build_skeleton(context, rig);
    sinew_rig_destroy(rig);
    return status;
}

static void failed_allocation_and_cancellation_are_clean(void **state) {
    sinew_sample_options options = people_coarse();
    options.cell = 0.04f;
    people_model model = people_sample(*state, &options);
    people_add_tube(&model, sn_vec3(0, 0.3f, 0), sn_vec3(0, 0.9f, 0), 0.3f, 0.16f, false);
    people_add_ball(&model, sn_vec3(0, 1.85f, 0), sn_vec3(0.1f, 0.1f, 0.1f));
    sinew_mesh mesh = people_mesh(&model);
    test_sweep(guess_job, &mesh, 24);
    people_free(&model);
}

static void a_model_that_stands_askew_gets_the_same_rig_turned(void **state) {
    for (int animal = 0; animal < 2; animal++) {
        sinew_sample_options options = sinew_sample_defaults(animal ? SINEW_SAMPLE_ANIMAL : SINEW_SAMPLE_PERSON);
        options.cell = 0.024f;
        options.crisp = false;
        people_model model = people_sample(*state, &options);
        sinew_quat turn = sn_quat_about(sn_vec3(0, 1, 0), animal ? -0.5f : 0.6f);
        if (animal) /* with Z up */
            turn = sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), SN_PI / 2), turn);
        sinew_matrix move = sn_matrix_rigid(sn_vec3(1, 2, 3), turn);
        people_move(&model, &move);
        sinew_rig *rig = people_guess(*state, &model);
        const char *limb = animal ? "LeftBackHock" : "LeftHand";
        assert_points_near(bone_named(rig, limb).head, people_joint(model.truth, limb), CLOSE);
        assert_points_near(bone_named(rig, "Head").head, people_joint(model.truth, "Head"), CLOSE);
        sinew_quat placed = sinew_skeleton_placement(sinew_rig_skeleton(rig)).rotation;
        assert_points_near(sn_rotate(placed, sn_vec3(0, 0, 1)), sn_rotate(turn, sn_vec3(0, 0, 1)), 0.03);
        sinew_mirror mirror;
        assert_ok(*state, sinew_rig_mirror_plane(*state, rig, &mirror));
        assert_points_near(mirror.left, sn_rotate(turn, sn_vec3(1, 0, 0)), 0.03);
        assert_near(mirror.offset, sn_dot(mirror.left, sn_vec3(1, 2, 3)), 0.01);
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_facing_up_axis_and_unit_gives_the_same_joints),
        TEST(settings_overrule_the_guess),
        TEST(stumps_of_legs_do_not_turn_a_chibi_round),
        TEST(an_animal_with_wings_is_told_that_they_get_no_bones),
        TEST(other_shapes_get_a_rig_and_an_honest_warning),
        TEST(threads_and_simd_change_nothing),
        TEST(failed_allocation_and_cancellation_are_clean),
        TEST(a_model_that_stands_askew_gets_the_same_rig_turned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
