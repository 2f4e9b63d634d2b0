/* The first guess for people: the template, the facing, the joints, and how sure it is of them. */
#include "rig/people.h"

#include <stdio.h>

#include "support/editing.h"

/* In metres, on a person 1.7 tall. The judge calls a rig usable up to 0.136. */
static const float CLOSE = 0.07f, USABLE = 0.1f;

static int doubts_of(const sinew_rig *rig) {
    int doubts = 0;
    for (int i = 0; i < sinew_marker_count(sinew_rig_template(rig)->kind); i++)
        doubts += sinew_rig_markers(rig)[i].doubtful;
    return doubts;
}

/* Guesses, checks and frees the model. */
static void check(sinew_context *context, people_model *model, float tolerance, const char *what) {
    sinew_rig *rig = people_guess(context, model);
    people_assert_joints(model, rig, tolerance, what);
    sinew_rig_destroy(rig);
    people_free(model);
}

static people_model posed(sinew_context *context, float arm_droop) {
    sinew_sample_options options = people_coarse();
    options.arm_droop = arm_droop;
    return people_sample(context, &options);
}

static void plain_poses_are_guessed_surely_and_symmetrically(void **state) {
    static const float droops[] = {0, 0.7f, 1.25f};
    for (size_t i = 0; i < SN_COUNT(droops); i++) {
        people_model model = posed(*state, droops[i]);
        sinew_rig *rig = people_guess(*state, &model);
        people_assert_joints(&model, rig, CLOSE, i == 0 ? "T-pose" : i == 1 ? "A-pose" : "arms down");
        assert_int_equal(doubts_of(rig), 0);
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
        check(*state, &model, USABLE, what);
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
        check(*state, &model, USABLE, "chibi");
    }
}

static void any_facing_up_axis_and_unit_gives_the_same_joints(void **state) {
    static const sinew_axis FRONTS[] = {SINEW_AXIS_PLUS_Z,  SINEW_AXIS_PLUS_X, SINEW_AXIS_MINUS_Z, SINEW_AXIS_MINUS_X,
                                        SINEW_AXIS_MINUS_Y, SINEW_AXIS_PLUS_X, SINEW_AXIS_PLUS_Y,  SINEW_AXIS_MINUS_X};
    for (int i = 0; i < 8; i++) {
        float unit = powf(10, (float)(i - 3));
        sinew_quat turn = sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), i < 4 ? 0 : SN_PI / 2),
                                      sn_quat_about(sn_vec3(0, 1, 0), SN_PI / 2 * (float)i));
        sinew_matrix move =
            sn_matrix_from_transform((sinew_transform){{3 * unit, -unit, 2 * unit}, turn, {unit, unit, unit}});
        people_model model = posed(*state, 0.6f);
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
    people_model model = posed(*state, 0);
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

static void weapons_and_a_helmet_do_not_mislead(void **state) {
    for (int kit = 0; kit < 3; kit++) {
        people_model model = posed(*state, 0.4f * (float)kit);
        sinew_vec3 left = people_joint(model.truth, "LeftHandMiddle1"),
                   right = people_joint(model.truth, "RightHandMiddle1");
        sinew_vec3 head = people_joint(model.truth, "Head");
        people_add_ball(&model, sn_add(head, sn_vec3(0, 0.17f, 0)), sn_vec3(0.15f, 0.15f, 0.16f));
        if (kit == 0) { /* a staff and a shield */
            people_add_tube(&model, sn_vec3(left.x, 0, left.z), sn_vec3(left.x, 2.1f, left.z), 0.02f, 0.03f, true);
            people_add_ball(&model, sn_add(right, sn_vec3(0, 0, 0.06f)), sn_vec3(0.3f, 0.3f, 0.05f));
        } else if (kit == 1) { /* a sword in each hand */
            people_add_box(&model, sn_add(left, sn_vec3(0, 0, 0.35f)), sn_vec3(0.03f, 0.06f, 0.9f));
            people_add_box(&model, sn_add(right, sn_vec3(0, 0, 0.35f)), sn_vec3(0.03f, 0.06f, 0.9f));
        } else { /* a hammer larger than the body */
            people_add_tube(&model, right, sn_add(right, sn_vec3(-0.3f, 0.9f, 0)), 0.03f, 0.03f, true);
            people_add_box(&model, sn_add(right, sn_vec3(-0.3f, 0.9f, 0)), sn_vec3(0.5f, 0.45f, 0.8f));
        }
        check(*state, &model, CLOSE, kit == 0 ? "staff" : kit == 1 ? "swords" : "hammer");
    }
}

static void a_robe_hair_a_brim_and_a_cape_do_not_hide_the_joints(void **state) {
    people_model model = posed(*state, 0.8f);
    sinew_vec3 head = people_joint(model.truth, "Head"), hips = people_joint(model.truth, "Hips");
    people_add_tube(&model, sn_vec3(0, 0.15f, 0), sn_add(hips, sn_vec3(0, 0.05f, 0)), 0.33f, 0.16f, false);
    people_add_ball(&model, sn_add(head, sn_vec3(0, -0.03f, -0.13f)), sn_vec3(0.14f, 0.27f, 0.07f));
    people_add_box(&model, sn_add(head, sn_vec3(0, 0.22f, 0)), sn_vec3(0.6f, 0.012f, 0.6f));
    people_add_box(&model, sn_vec3(0, 0.85f, -0.18f), sn_vec3(0.5f, 0.85f, 0.005f));
    check(*state, &model, CLOSE, "robed");
}

static void a_tail_wings_or_a_belly_leave_the_spine_inside(void **state) {
    for (int extra = 0; extra < 3; extra++) {
        people_model model = posed(*state, 0.6f);
        sinew_vec3 hips = people_joint(model.truth, "Hips"), chest = people_joint(model.truth, "Spine2");
        if (extra == 0)
            people_add_tube(&model, hips, sn_vec3(0, 0.1f, -0.8f), 0.09f, 0.03f, true);
        for (int side = -1; side <= 1 && extra == 1; side += 2)
            people_add_ball(&model, sn_add(chest, sn_vec3(0.5f * (float)side, 0.15f, -0.13f)),
                            sn_vec3(0.48f, 0.28f, 0.035f));
        if (extra == 2)
            people_add_ball(&model, sn_add(hips, sn_vec3(0, 0.14f, 0.1f)), sn_vec3(0.2f, 0.22f, 0.24f));
        sinew_rig *rig = people_guess(*state, &model);
        people_assert_joints(&model, rig, USABLE, extra == 0 ? "tail" : extra == 1 ? "wings" : "belly");
        assert_near(people_joint(sinew_rig_skeleton(rig), "Spine").z, 0, 0.06);
        assert_near(people_joint(sinew_rig_skeleton(rig), "Spine2").z, 0, 0.06);
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

/* Every bone of the sample's body becomes a tube that touches no other. */
static void a_robot_of_floating_parts_bends_between_them(void **state) {
    people_model model = posed(*state, 0.5f);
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
    check(*state, &model, CLOSE, "robot");
}

static void add_limb(people_model *model, const char *from, const char *to, float overshoot, float radius) {
    sinew_vec3 start = people_joint(model->truth, from);
    people_add_tube(model, start, sn_lerp(start, people_joint(model->truth, to), 1 + overshoot), radius, radius, true);
}

/* The sample's joints, with only tubes for its arms and legs. */
static people_model bare_limbs(sinew_context *context, float arm_droop) {
    people_model model = posed(context, arm_droop);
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
    people_model model = posed(*state, 0);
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

static void holes_and_flipped_faces_change_little(void **state) {
    people_model model = posed(*state, 0.6f);
    uint64_t random = 7;
    for (uint32_t *corners = model.indices; corners < model.indices + 3 * model.triangle_count; corners += 3) {
        uint64_t draw = sn_random(&random) % 40;
        uint32_t first = corners[0];
        corners[0] = draw < 10 ? corners[1] : first;
        corners[1] = draw < 10 && draw > 0 ? first : corners[1];
    }
    people_add_box(&model, sn_vec3(9, 4, -7), sn_vec3(0.002f, 0.002f, 0.002f));
    check(*state, &model, CLOSE, "soup");
}

static void an_excluded_mesh_has_no_say(void **state) {
    people_model model = posed(*state, 0.6f);
    size_t body = model.triangle_count;
    people_add_box(&model, sn_vec3(0, 0.7f, 0), sn_vec3(1.5f, 1.4f, 1));
    bool *excluded = test_calloc(model.triangle_count, sizeof *excluded);
    memset(excluded + body, true, model.triangle_count - body);
    sinew_rig_options options = sinew_rig_defaults();
    options.excluded_triangles = excluded;
    sinew_mesh mesh = people_mesh(&model);
    sinew_rig *rig;
    assert_ok(*state, sinew_rig_create(*state, &mesh, &options, &rig));
    assert_ok(*state, sinew_rig_build_skeleton(*state, rig));
    people_assert_joints(&model, rig, CLOSE, "crate");
    sinew_rig_destroy(rig);
    test_free(excluded);
    people_free(&model);
}

static void a_plinth_is_not_the_feet(void **state) {
    people_model model = posed(*state, 0.6f);
    people_add_tube(&model, sn_vec3(0, -0.2f, 0), sn_vec3(0, 0.005f, 0), 0.5f, 0.45f, true);
    check(*state, &model, CLOSE, "plinth");
}

static void arms_fused_to_the_body_get_a_warning(void **state) {
    sinew_sample_options options = people_coarse();
    options.arm_droop = 1.66f;
    people_model model = people_sample(*state, &options);
    sinew_rig *rig = people_guess(*state, &model);
    assert_true(test_warned(*state, "fused-arms"));
    assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_HUMANOID);
    assert_true(doubts_of(rig) > 0);
    sinew_rig_destroy(rig);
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
        assert_true(doubts_of(rig) > 0);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(plain_poses_are_guessed_surely_and_symmetrically),
        TEST(any_proportions_and_pose_are_usable),
        TEST(a_chibi_is_a_person),
        TEST(any_facing_up_axis_and_unit_gives_the_same_joints),
        TEST(settings_overrule_the_guess),
        TEST(weapons_and_a_helmet_do_not_mislead),
        TEST(a_robe_hair_a_brim_and_a_cape_do_not_hide_the_joints),
        TEST(a_tail_wings_or_a_belly_leave_the_spine_inside),
        TEST(a_robot_of_floating_parts_bends_between_them),
        TEST(a_narrow_waist_is_not_a_neck),
        TEST(bent_arms_do_not_draw_the_shoulders_after_them),
        TEST(a_band_on_one_limb_leaves_its_bones_as_long_as_its_twins),
        TEST(the_ankle_of_a_birds_leg_is_at_the_foot_of_its_shin),
        TEST(a_squat_figure_has_its_head_over_its_thick_arms),
        TEST(stumps_of_legs_do_not_turn_a_chibi_round),
        TEST(a_trunk_with_no_waist_is_doubted_and_stays_with_the_hips),
        TEST(an_animal_with_wings_is_told_that_they_get_no_bones),
        TEST(holes_and_flipped_faces_change_little),
        TEST(an_excluded_mesh_has_no_say),
        TEST(a_plinth_is_not_the_feet),
        TEST(arms_fused_to_the_body_get_a_warning),
        TEST(other_shapes_get_a_rig_and_an_honest_warning),
        TEST(threads_and_simd_change_nothing),
        TEST(failed_allocation_and_cancellation_are_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
