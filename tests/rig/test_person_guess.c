/* A person's joints, in many poses and builds, and how sure the guess is of them. */
#include "rig/people.h"

#include <stdio.h>

#include "support/editing.h"

static void plain_poses_are_guessed_surely_and_symmetrically(void **state) {
    static const float droops[] = {0, 0.7f, 1.25f};
    for (size_t i = 0; i < SN_COUNT(droops); i++) {
        people_model model = people_posed(*state, droops[i]);
        sinew_rig *rig = people_guess(*state, &model);
        people_assert_joints(&model, rig, CLOSE, i == 0 ? "T-pose" : i == 1 ? "A-pose" : "arms down");
        assert_int_equal(people_doubts(rig), 0);
        assert_between(sinew_rig_confidence(rig), 0.85, 1);
        assert_int_equal(sinew_context_warning_count(*state), 0);
        const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
        for (int b = 0; b < sinew_skeleton_bone_count(skeleton); b++) {
            sinew_vec3 head = sinew_skeleton_bone(skeleton, b)->head;
            assert_points_near(sinew_skeleton_bone(skeleton, sinew_skeleton_twin(skeleton, b))->head,
                               sn_vec3(-head.x, head.y, head.z), 0.002);
        }
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

static void any_proportions_and_pose_are_usable(void **state) {
    for (uint64_t seed = 1; seed <= 16; seed++) {
        uint64_t random = seed;
        sinew_sample_options options = people_coarse();
        options.head_size = sn_random_between(&random, 0.8f, 1.9f);
        options.girth = sn_random_between(&random, 0.85f, 1.5f);
        options.leg_length = sn_random_between(&random, 0.7f, 1.25f);
        options.arm_length = sn_random_between(&random, 0.85f, 1.2f);
        options.trunk_length = sn_random_between(&random, 0.85f, 1.15f);
        options.arm_droop = sn_random_between(&random, -0.1f, 1.2f);
        options.elbow_bend = sn_random_between(&random, 0, 0.6f);
        options.leg_spread = sn_random_between(&random, 0.02f, 0.2f);
        options.stride = seed % 2 ? sn_random_between(&random, -0.2f, 0.2f) : 0;
        char what[32];
        (void)snprintf(what, sizeof what, "seed %d", (int)seed);
        people_model model = people_sample(*state, &options);
        people_check(*state, &model, USABLE, what);
    }
}

static void a_chibi_is_a_person(void **state) {
    for (int pose = 0; pose < 2; pose++) {
        sinew_sample_options options = people_coarse();
        options.head_size = 2.8f;
        options.girth = 1.3f;
        options.leg_length = 0.4f;
        options.arm_length = 0.6f;
        options.trunk_length = 0.7f;
        options.neck_length = 0.4f;
        options.arm_droop = 0.8f * (float)pose;
        people_model model = people_sample(*state, &options);
        people_check(*state, &model, USABLE, "chibi");
    }
}

/* Every bone of the sample's body becomes a tube that touches no other. */
static void a_robot_of_floating_parts_bends_between_them(void **state) {
    people_model model = people_posed(*state, 0.5f);
    model.vertex_count = model.triangle_count = 0;
    for (int i = 0; i < sinew_skeleton_bone_count(model.truth); i++) {
        const sinew_bone *bone = sinew_skeleton_bone(model.truth, i);
        sinew_body_part part = bone->part;
        float radius = part <= SINEW_PART_SPINE || part == SINEW_PART_HEAD ? 0.115f
                       : part == SINEW_PART_UPPER_LEG                      ? 0.055f
                                                                           : 0.038f;
        sinew_vec3 gap = sn_scale(sn_unit(sn_sub(bone->tail, bone->head)), 0.012f);
        if (bone->deforms && part != SINEW_PART_FINGER)
            people_add_tube(&model, sn_add(bone->head, gap),
                            part == SINEW_PART_HAND ? sn_lerp(bone->head, bone->tail, 1.7f) : sn_sub(bone->tail, gap),
                            radius, radius, true);
    }
    people_check(*state, &model, CLOSE, "robot");
}

static void add_limb(people_model *model, const char *from, const char *to, float overshoot, float radius) {
    sinew_vec3 start = people_joint(model->truth, from);
    people_add_tube(model, start, sn_lerp(start, people_joint(model->truth, to), 1 + overshoot), radius, radius, true);
}

/* The sample's joints, with only tubes for its arms and legs. */
static people_model bare_limbs(sinew_context *context, float arm_droop) {
    people_model model = people_posed(context, arm_droop);
    model.vertex_count = model.triangle_count = 0;
    add_limb(&model, "LeftArm", "LeftHand", 0.3f, 0.04f);
    add_limb(&model, "RightArm", "RightHand", 0.3f, 0.04f);
    add_limb(&model, "LeftUpLeg", "LeftFoot", 0.08f, 0.055f);
    add_limb(&model, "RightUpLeg", "RightFoot", 0.08f, 0.055f);
    return model;
}

static sinew_rig *guess_facing_forward(sinew_context *context, const people_model *model) {
    sinew_rig *rig = people_guess(context, model);
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = SINEW_TEMPLATE_HUMANOID;
    settings.faces = SINEW_AXIS_PLUS_Z;
    assert_ok(context, sinew_rig_set_template(context, rig, &settings));
    assert_ok(context, sinew_rig_build_skeleton(context, rig));
    return rig;
}

static void assert_joint(const people_model *model, const sinew_rig *rig, const char *name, float tolerance) {
    assert_points_near(people_joint(sinew_rig_skeleton(rig), name), people_joint(model->truth, name), tolerance);
}

static void a_narrow_waist_is_not_a_neck(void **state) {
    people_model model = bare_limbs(*state, 1.25f);
    sinew_vec3 hips = people_joint(model.truth, "Hips"), shoulder = people_joint(model.truth, "LeftArm");
    people_add_box(&model, sn_vec3(0, hips.y - 0.04f, 0), sn_vec3(0.32f, 0.16f, 0.22f));
    people_add_tube(&model, hips, sn_vec3(0, shoulder.y, 0), 0.04f, 0.04f, true);
    people_add_box(&model, sn_vec3(0, shoulder.y - 0.1f, 0), sn_vec3(2 * shoulder.x + 0.06f, 0.3f, 0.18f));
    people_add_box(&model, sn_vec3(0, shoulder.y + 0.08f, 0), sn_vec3(0.1f, 0.08f, 0.12f));
    for (int sign = -1; sign <= 1; sign += 2) { /* heavy forearms, that rest on the hips */
        sinew_vec3 wrist = people_joint(model.truth, sign > 0 ? "LeftHand" : "RightHand");
        people_add_ball(&model, wrist, sn_vec3(0.08f, 0.16f, 0.08f));
        people_add_tube(&model, sn_vec3(0, hips.y, 0), sn_vec3(wrist.x, hips.y - 0.04f, 0), 0.05f, 0.05f, true);
    }
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_joint(&model, rig, "LeftArm", 0.13f);

    sinew_rig_destroy(rig);
    people_free(&model);
}

static void bent_arms_do_not_draw_the_shoulders_after_them(void **state) {
    sinew_sample_options options = people_coarse();
    options.head_size = 2.5f;
    options.girth = 1.4f;
    options.leg_length = 0.5f;
    options.arm_length = 0.65f;
    options.elbow_bend = 0.9f;
    options.arm_droop = 0.3f;
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    assert_joint(&model, rig, "LeftArm", 0.05f);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_band_on_one_limb_leaves_its_bones_as_long_as_its_twins(void **state) {
    static const char *const BONES[][4] = {{"LeftArm", "LeftForeArm", "RightArm", "RightForeArm"},
                                           {"LeftUpLeg", "LeftLeg", "RightUpLeg", "RightLeg"}};
    sinew_sample_options options = people_coarse();
    options.stride = 0.15f;
    people_model model = people_sample(*state, &options);
    for (int limb = 0; limb < 2; limb++) {
        sinew_vec3 root = people_joint(model.truth, BONES[limb][0]), joint = people_joint(model.truth, BONES[limb][1]);
        float radius = limb ? 0.075f : 0.05f;
        for (int ring = 0; ring < 3; ring++)
            people_add_tube(&model, sn_lerp(root, joint, 0.8f), sn_lerp(root, joint, 0.86f + 0.01f * (float)ring),
                            radius, radius, true);
    }
    sinew_rig *rig = people_guess(*state, &model);
    const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
    for (int limb = 0; limb < 2; limb++)
        assert_near(sn_distance(people_joint(skeleton, BONES[limb][0]), people_joint(skeleton, BONES[limb][1])),
                    sn_distance(people_joint(skeleton, BONES[limb][2]), people_joint(skeleton, BONES[limb][3])), 0.012);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void the_ankle_of_a_birds_leg_is_at_the_foot_of_its_shin(void **state) {
    people_model model = people_posed(*state, 0);
    for (sinew_vec3 *point = model.positions; point < model.positions + model.vertex_count; point++)
        point->z -= sn_max(0.2f - fabsf(point->y - 0.28f), 0);
    sinew_rig *rig = guess_facing_forward(*state, &model);
    sinew_vec3 ankle = people_joint(sinew_rig_skeleton(rig), "LeftFoot");
    assert_near(ankle.z + sn_max(ankle.y - 0.08f, 0), people_joint(model.truth, "LeftFoot").z, 0.02);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_squat_figure_has_its_head_over_its_thick_arms(void **state) {
    people_model model = {0};
    people_add_box(&model, sn_vec3(0, 0.7f, 0), sn_vec3(0.5f, 0.6f, 0.45f));
    people_add_tube(&model, sn_vec3(0, 0.42f, 0), sn_vec3(0, 0.24f, 0), 0.07f, 0.17f, true);
    for (int sign = -1; sign <= 1; sign += 2) {
        float side = (float)sign;
        people_add_tube(&model, sn_vec3(0.04f * side, 0.38f, 0), sn_vec3(0.55f * side, 0.38f, 0), 0.08f, 0.08f, true);
        people_add_tube(&model, sn_vec3(0.11f * side, 0.26f, 0), sn_vec3(0.11f * side, 0, 0), 0.06f, 0.06f, true);
    }
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_near(people_joint(sinew_rig_skeleton(rig), "LeftArm").y, 0.38, 0.04);
    assert_between(sinew_rig_markers(rig)[marker_index(rig, "chin")].position.y, 0.39, 0.5);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_trunk_with_no_waist_is_doubted_and_stays_with_the_hips(void **state) {
    enum { BOTTOM_CORNER = 4 };
    people_model model = bare_limbs(*state, 0.3f);
    size_t trunk = model.vertex_count;
    float bottom = people_joint(model.truth, "LeftUpLeg").y - 0.1f,
          top = people_joint(model.truth, "LeftArm").y + 0.05f;
    people_add_box(&model, sn_vec3(0, (bottom + top) / 2, 0), sn_vec3(0.32f, top - bottom, 0.18f));
    people_attach(&model, trunk + BOTTOM_CORNER, trunk);
    people_attach(&model, trunk + BOTTOM_CORNER + 2, trunk);
    people_add_tube(&model, sn_vec3(0, top - 0.02f, 0), sn_vec3(0, top + 0.1f, 0), 0.045f, 0.045f, true);
    people_add_ball(&model, sn_vec3(0, top + 0.18f, 0), sn_vec3(0.1f, 0.12f, 0.1f));
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_ok(*state, sinew_rig_complete(*state, rig));
    assert_between(share_of(rig, trunk + BOTTOM_CORNER, "Hips"), 0.25, 0.75);
    assert_true(sinew_rig_markers(rig)[marker_index(rig, "groin")].doubtful);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void arms_fused_to_the_body_get_a_warning(void **state) {
    sinew_sample_options options = people_coarse();
    options.arm_droop = 1.66f;
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    assert_true(test_warned(*state, "fused-arms"));
    assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_HUMANOID);
    assert_true(people_doubts(rig) > 0);
    sinew_rig_destroy(rig);
    people_free(&model);
}

/* Turns all of the left arm beyond the elbow. */
static void bend_left_elbow(people_model *model, sinew_vec3 axis, float angle) {
    sinew_vec3 elbow = people_joint(model->truth, "LeftForeArm");
    for (sinew_vec3 *point = model->positions; point < model->positions + model->vertex_count; point++) {
        float share = sn_smoothstep(-0.04f, 0.04f, point->x - elbow.x);
        *point = sn_add(elbow, sn_rotate(sn_quat_about(axis, share * angle), sn_sub(*point, elbow)));
    }
}

static void a_forearm_may_be_raised_or_point_forward(void **state) {
    static const sinew_vec3 AXES[] = {{0, 0, 1}, {0, -1, 0}};
    const float angle = 1.7f;
    for (size_t i = 0; i < SN_COUNT(AXES); i++) {
        people_model model = people_posed(*state, 0);
        bend_left_elbow(&model, AXES[i], angle);
        sinew_vec3 elbow = people_joint(model.truth, "LeftForeArm");
        sinew_vec3 forearm = sn_sub(people_joint(model.truth, "LeftHand"), elbow);
        sinew_rig *rig = people_guess(*state, &model);
        assert_joint(&model, rig, "LeftForeArm", CLOSE);
        assert_joint(&model, rig, "RightHand", CLOSE);
        assert_points_near(bone_named(rig, "LeftHand").head,
                           sn_add(elbow, sn_rotate(sn_quat_about(AXES[i], angle), forearm)), CLOSE);
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

/* Its hair hides the neck, so that the waist is the only narrow place. */
static void a_slim_chest_and_head_are_not_one_great_head(void **state) {
    people_model model = bare_limbs(*state, 1.4f);
    sinew_vec3 hips = people_joint(model.truth, "Hips"), shoulder = people_joint(model.truth, "LeftArm");
    people_add_ball(&model, sn_vec3(0, hips.y - 0.1f, 0), sn_vec3(0.2f, 0.22f, 0.14f));
    people_add_tube(&model, hips, sn_vec3(0, shoulder.y, 0), 0.055f, 0.055f, true);
    people_add_tube(&model, sn_vec3(0, shoulder.y - 0.2f, 0), sn_vec3(0, 1.7f, 0), 0.115f, 0.115f, true);
    people_add_tube(&model, shoulder, people_joint(model.truth, "RightArm"), 0.04f, 0.04f, true);
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_joint(&model, rig, "LeftArm", USABLE);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void sticks_of_limbs_are_found_on_a_stout_body_with_a_tail(void **state) {
    people_model model = {0};
    people_add_ball(&model, sn_vec3(0, 0.65f, 0), sn_vec3(0.17f, 0.45f, 0.17f));
    people_add_tube(&model, sn_vec3(0, 0.35f, -0.05f), sn_vec3(0, 0.05f, -0.45f), 0.1f, 0.08f, true);
    people_attach(&model, 120, 108);
    for (int sign = -1; sign <= 1; sign += 2) {
        float side = (float)sign;
        people_add_tube(&model, sn_vec3(0.15f * side, 0.6f, 0), sn_vec3(0.5f * side, 0.6f, 0), 0.012f, 0.012f, true);
        people_add_tube(&model, sn_vec3(0.1f * side, 0.35f, 0), sn_vec3(0.14f * side, 0, 0), 0.012f, 0.012f, true);
    }
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_points_near(bone_named(rig, "LeftHand").head, sn_vec3(0.41f, 0.6f, 0), USABLE);
    assert_points_near(bone_named(rig, "LeftFoot").head, sn_vec3(0.135f, 0.04f, 0), CLOSE);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_tall_head_is_all_head(void **state) {
    people_model model = people_posed(*state, 0.5f);
    sinew_vec3 head = people_joint(model.truth, "Head");
    people_add_tube(&model, head, sn_add(head, sn_vec3(0, 0.7f, 0)), 0.13f, 0.13f, true);
    people_check(*state, &model, USABLE, "tall head");
}

static void the_head_bone_leans_into_a_head_that_juts_forward(void **state) {
    people_model model = people_posed(*state, 0.5f);
    sinew_vec3 neck = people_joint(model.truth, "Neck"), skull = sn_add(neck, sn_vec3(0, 0.14f, 0.24f));
    for (sinew_vec3 *point = model.positions; point < model.positions + model.vertex_count; point++)
        point->y = sn_min(point->y, neck.y + 0.05f);
    people_add_ball(&model, skull, sn_vec3(0.2f, 0.2f, 0.24f));
    sinew_rig *rig = guess_facing_forward(*state, &model);
    assert_near(people_joint(sinew_rig_skeleton(rig), "HeadTop_End").z, skull.z, 0.08);
    sinew_rig_destroy(rig);
    people_free(&model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(plain_poses_are_guessed_surely_and_symmetrically),
        TEST(any_proportions_and_pose_are_usable),
        TEST(a_chibi_is_a_person),
        TEST(a_robot_of_floating_parts_bends_between_them),
        TEST(a_narrow_waist_is_not_a_neck),
        TEST(bent_arms_do_not_draw_the_shoulders_after_them),
        TEST(a_band_on_one_limb_leaves_its_bones_as_long_as_its_twins),
        TEST(the_ankle_of_a_birds_leg_is_at_the_foot_of_its_shin),
        TEST(a_squat_figure_has_its_head_over_its_thick_arms),
        TEST(a_trunk_with_no_waist_is_doubted_and_stays_with_the_hips),
        TEST(arms_fused_to_the_body_get_a_warning),
        TEST(a_forearm_may_be_raised_or_point_forward),
        TEST(a_slim_chest_and_head_are_not_one_great_head),
        TEST(sticks_of_limbs_are_found_on_a_stout_body_with_a_tail),
        TEST(a_tall_head_is_all_head),
        TEST(the_head_bone_leans_into_a_head_that_juts_forward),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
