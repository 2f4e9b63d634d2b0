/* What a person wears, carries or stands on must not move the joints. */
#include "rig/people.h"
#include "support/editing.h"

static void weapons_and_a_helmet_do_not_mislead(void **state) {
    for (int kit = 0; kit < 3; kit++) {
        people_model model = people_posed(*state, 0.4f * (float)kit);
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
        people_check(*state, &model, CLOSE, kit == 0 ? "staff" : kit == 1 ? "swords" : "hammer");
    }
}

/* Pauldrons, bracers, tassets, knee guards, greaves and a breastplate, each a loose piece. */
static void add_armour(people_model *model) {
    static const char *const JOINTS[][6] = {
        {"LeftArm", "LeftForeArm", "LeftHand", "LeftUpLeg", "LeftLeg", "LeftFoot"},
        {"RightArm", "RightForeArm", "RightHand", "RightUpLeg", "RightLeg", "RightFoot"}};
    for (int side = 0; side < 2; side++) {
        sinew_vec3 at[6];
        for (int i = 0; i < 6; i++)
            at[i] = people_joint(model->truth, JOINTS[side][i]);
        float out = side ? -1 : 1;
        people_add_ball(model, sn_add(at[0], sn_vec3(0.04f * out, 0.06f, 0)), sn_vec3(0.12f, 0.07f, 0.11f));
        people_add_tube(model, sn_lerp(at[1], at[2], 0.2f), sn_lerp(at[1], at[2], 0.9f), 0.065f, 0.05f, false);
        people_add_box(model, sn_add(at[3], sn_vec3(0.1f * out, -0.08f, 0)), sn_vec3(0.02f, 0.24f, 0.18f));
        people_add_ball(model, sn_add(at[4], sn_vec3(0, 0, 0.06f)), sn_vec3(0.06f, 0.07f, 0.03f));
        people_add_tube(model, sn_lerp(at[4], at[5], 0.2f), sn_lerp(at[4], at[5], 0.85f), 0.075f, 0.06f, false);
    }
    people_add_box(model, sn_add(people_joint(model->truth, "Spine2"), sn_vec3(0, -0.04f, 0.13f)),
                   sn_vec3(0.3f, 0.3f, 0.04f));
}

static void armour_plates_leave_the_markers_alone(void **state) {
    for (int pose = 0; pose < 3; pose++) {
        sinew_sample_options options = people_coarse();
        options.cell = 0.012f; /* with fingers apart, so that their markers have a place */
        options.arm_droop = 0.45f * (float)pose;
        people_model model = people_sample(*state, &options);
        sinew_rig *bare = people_guess(*state, &model);
        add_armour(&model);
        sinew_rig *armoured = people_guess(*state, &model);
        people_assert_joints(&model, armoured, CLOSE, "armour");
        assert_int_equal(people_doubts(armoured), 0);
        for (int i = 0; i < sinew_marker_count(SINEW_TEMPLATE_HUMANOID); i++)
            assert_points_near(sinew_rig_markers(armoured)[i].position, sinew_rig_markers(bare)[i].position, 0.03);
        sinew_rig_destroy(armoured);
        sinew_rig_destroy(bare);
        people_free(&model);
    }
}

static void a_robe_hair_a_brim_and_a_cape_do_not_hide_the_joints(void **state) {
    people_model model = people_posed(*state, 0.8f);
    sinew_vec3 head = people_joint(model.truth, "Head"), hips = people_joint(model.truth, "Hips");
    people_add_tube(&model, sn_vec3(0, 0.15f, 0), sn_add(hips, sn_vec3(0, 0.05f, 0)), 0.33f, 0.16f, false);
    people_add_ball(&model, sn_add(head, sn_vec3(0, -0.03f, -0.13f)), sn_vec3(0.14f, 0.27f, 0.07f));
    people_add_box(&model, sn_add(head, sn_vec3(0, 0.22f, 0)), sn_vec3(0.6f, 0.012f, 0.6f));
    people_add_box(&model, sn_vec3(0, 0.85f, -0.18f), sn_vec3(0.5f, 0.85f, 0.005f));
    people_check(*state, &model, CLOSE, "robed");
}

static void a_tail_wings_or_a_belly_leave_the_spine_inside(void **state) {
    for (int extra = 0; extra < 3; extra++) {
        people_model model = people_posed(*state, 0.6f);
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

static void holes_and_flipped_faces_change_little(void **state) {
    people_model model = people_posed(*state, 0.6f);
    uint64_t random = 7;
    for (uint32_t *corners = model.indices; corners < model.indices + 3 * model.triangle_count; corners += 3) {
        uint64_t draw = sn_random(&random) % 40;
        uint32_t first = corners[0];
        corners[0] = draw < 10 ? corners[1] : first;
        corners[1] = draw < 10 && draw > 0 ? first : corners[1];
    }
    people_add_box(&model, sn_vec3(9, 4, -7), sn_vec3(0.002f, 0.002f, 0.002f));
    people_check(*state, &model, CLOSE, "soup");
}

static void an_excluded_mesh_has_no_say(void **state) {
    people_model model = people_posed(*state, 0.6f);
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

static void a_base_is_not_the_feet_and_follows_the_hips(void **state) {
    static const float THICKNESSES[] = {0.2f, 0.004f};
    for (size_t i = 0; i < SN_COUNT(THICKNESSES); i++) {
        people_model model = people_posed(*state, 0.6f);
        size_t base = model.vertex_count, sole = 0;
        for (size_t v = 0; v < base; v++)
            sole = model.positions[v].y < model.positions[sole].y ? v : sole;
        people_add_tube(&model, sn_vec3(0, 0.005f - THICKNESSES[i], 0), sn_vec3(0, 0.005f, 0), 0.5f, 0.45f, true);
        sinew_rig *rig = people_guess(*state, &model);
        people_assert_joints(&model, rig, CLOSE, "base");
        assert_true(test_warned(*state, "on-a-base"));
        assert_ok(*state, sinew_rig_complete(*state, rig));
        for (size_t v = base; v < model.vertex_count; v++)
            assert_near(share_of(rig, v, "Hips"), 1, 1e-6);
        assert_near(share_of(rig, sole, "Hips"), 0, 1e-3);
        sinew_rig_destroy(rig);
        people_free(&model);
    }
}

/* The trunk and arms are one piece, which overlaps the legs and the neck but has no skin of its own under it. */
static void a_jacket_with_no_body_under_it_is_the_body(void **state) {
    people_model model = {0};
    people_add_tube(&model, sn_vec3(0, 0.25f, 0), sn_vec3(0, 0.62f, 0), 0.14f, 0.14f, true);
    for (int sign = -1; sign <= 1; sign += 2) {
        size_t sleeve = model.vertex_count;
        people_add_tube(&model, sn_vec3(0.13f * (float)sign, 0.56f, 0), sn_vec3(0.52f * (float)sign, 0.56f, 0), 0.04f,
                        0.04f, true);
        people_attach(&model, sleeve + 12, sleeve);
    }
    people_add_tube(&model, sn_vec3(0, 0.24f, 0), sn_vec3(0, 0.58f, 0), 0.12f, 0.12f, true);
    people_add_ball(&model, sn_vec3(0, 0.82f, 0), sn_vec3(0.2f, 0.2f, 0.2f));
    for (int sign = -1; sign <= 1; sign += 2)
        people_add_tube(&model, sn_vec3(0.08f * (float)sign, 0.28f, 0), sn_vec3(0.08f * (float)sign, 0, 0), 0.045f,
                        0.045f, true);
    sinew_rig *rig = people_guess(*state, &model);
    sinew_vec3 wrist = people_joint(sinew_rig_skeleton(rig), "LeftHand");
    assert_between(fabsf(wrist.x), 0.35, 0.5);
    assert_near(wrist.y, 0.56, 0.03);
    sinew_rig_destroy(rig);
    people_free(&model);
}

static void a_trailing_robe_does_not_turn_its_wearer_round(void **state) {
    people_model model = people_posed(*state, 0.6f);
    size_t body = model.vertex_count;
    people_add_tube(&model, sn_vec3(0, 0, 0), people_joint(model.truth, "Hips"), 0.3f, 0.16f, true);
    for (sinew_vec3 *point = model.positions + body; point < model.positions + model.vertex_count; point++)
        point->z -= point->z < -0.1f && point->y < 0.05f ? 0.15f : 0;
    people_attach(&model, body + 12, body);
    sinew_rig *rig = people_guess(*state, &model);
    assert_int_equal(sinew_rig_template(rig)->faces, SINEW_AXIS_PLUS_Z);
    sinew_rig_destroy(rig);
    people_free(&model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(weapons_and_a_helmet_do_not_mislead),
        TEST(armour_plates_leave_the_markers_alone),
        TEST(a_robe_hair_a_brim_and_a_cape_do_not_hide_the_joints),
        TEST(a_tail_wings_or_a_belly_leave_the_spine_inside),
        TEST(holes_and_flipped_faces_change_little),
        TEST(an_excluded_mesh_has_no_say),
        TEST(a_base_is_not_the_feet_and_follows_the_hips),
        TEST(a_jacket_with_no_body_under_it_is_the_body),
        TEST(a_trailing_robe_does_not_turn_its_wearer_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
