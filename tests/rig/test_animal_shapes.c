/* The quadruped template on animals of unusual build, which are made of boxes. */
#include "rig/animals.h"

/* Each is a centre and half its sides. One that is off the middle has a mirror image. */
static sinew_mesh boxes(const sinew_vec3 (*list)[2], size_t count) {
    enum { MOST = 24 };
    static const uint32_t faces[36] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    static sinew_vec3 positions[8 * MOST];
    static uint32_t indices[36 * MOST];
    size_t made = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        sinew_vec3 centre = sn_mul(list[i / 2][0], sn_vec3(i % 2 ? -1 : 1, 1, 1));
        if (i % 2 && centre.x == 0)
            continue;
        for (size_t c = 0; c < 8; c++)
            positions[8 * made + c] =
                sn_add(centre, sn_mul(list[i / 2][1], sn_vec3(c & 1 ? 1 : -1, c & 2 ? 1 : -1, c & 4 ? 1 : -1)));
        for (size_t c = 0; c < 36; c++)
            indices[36 * made + c] = (uint32_t)(8 * made) + faces[c];
        made++;
    }
    return (sinew_mesh){positions, 8 * made, indices, 12 * made};
}

/* The lists start with the trunk, the head, a front leg and a back leg. */
static sinew_rig *assert_boxes_rigged(sinew_context *context, const sinew_vec3 (*list)[2], size_t count) {
    sinew_mesh mesh = boxes(list, count);
    sinew_rig *rig = rig_mesh(context, &mesh);
    assert_int_equal(sinew_rig_template(rig)->faces, SINEW_AXIS_PLUS_Z);
    assert_int_equal(sinew_rig_template(rig)->up, SINEW_AXIS_PLUS_Y);
    assert_between(limb_share(rig, sn_add(list[1][0], list[1][1]), "Head"), 0.9, 1.001);
    assert_between(limb_share(rig, sn_add(list[0][0], sn_mul(list[0][1], sn_vec3(1, 1, -1))), "Neck1"), 0, 0.05);
    for (int leg = 0; leg < 4; leg += 2) {
        const sinew_vec3 *box = list[2 + leg / 2];
        assert_between(limb_share(rig, sn_sub(box[0], box[1]), leg_bone(leg, 0)), 0.95, 1.001);
        sinew_vec3 offset = sn_sub(bone_named(rig, leg_bone(leg, 2)).head, box[0]);
        assert_true(fabsf(offset.x) < box[1].x && fabsf(offset.z) < box[1].z);
    }
    return rig;
}

static void animals_of_loose_boxes_are_rigged(void **state) {
    static const sinew_vec3 pig[][2] = {{{0, 10, 0}, {5, 4, 8}},
                                        {{0, 12, 10}, {4, 4, 4}},
                                        {{3, 3, 5}, {2, 3, 2}},
                                        {{3, 3, -7}, {2, 3, 2}},
                                        {{0, 10.5f, 14.5f}, {2, 1.5f, 0.5f}}};
    static const sinew_vec3 toy[][2] = {{{0, 5, 0}, {3, 2.5f, 4.5f}},    {{0, 10, 5.5f}, {4.5f, 4, 4}},
                                        {{1.9f, 1.5f, 3}, {1, 1.5f, 1}}, {{1.9f, 1.5f, -3.3f}, {1, 1.5f, 1}},
                                        {{3, 15, 5}, {1, 1.2f, 0.5f}},   {{0, 7, -6}, {0.5f, 0.5f, 2}}};
    sinew_rig_destroy(assert_boxes_rigged(*state, pig, SN_COUNT(pig)));
    sinew_rig_destroy(assert_boxes_rigged(*state, toy, SN_COUNT(toy)));
}

static void antlers_follow_the_head_and_are_no_nose_or_ears(void **state) {
    static const sinew_vec3 stag[][2] = {{{0, 14, 0}, {3.5f, 4, 9}},        {{0, 24, 11}, {2.2f, 2.2f, 4}},
                                         {{2.3f, 5.5f, 7}, {1, 5.5f, 1}},   {{2.3f, 5.5f, -7}, {1, 5.5f, 1}},
                                         {{0, 20, 8}, {1.8f, 4, 1.8f}},     {{1.5f, 32, 10}, {0.4f, 6.5f, 0.4f}},
                                         {{1.5f, 36, 14}, {0.4f, 0.4f, 4}}, {{6, 37, 10}, {4.5f, 0.4f, 0.4f}}};
    sinew_rig *rig = assert_boxes_rigged(*state, stag, SN_COUNT(stag));
    assert_between(marker_named(rig, "nose").position.y, 21, 26.5);
    assert_near(share_of(rig, vertex_near(rig, sn_vec3(1.5f, 36, 18)), "Head"), 1, 0.02);
    assert_near(share_of(rig, vertex_near(rig, sn_vec3(-10.5f, 37, 10)), "Head"), 1, 0.02);
    sinew_rig_destroy(rig);
}

static void a_hanging_trunk_is_no_leg_and_the_skull_is_the_heads(void **state) {
    static const sinew_vec3 elephant[][2] = {{{0, 16, 0}, {6, 6, 10}},
                                             {{0, 18, 14}, {4, 4.5f, 4.5f}},
                                             {{3.8f, 5.5f, 7}, {2, 5.5f, 2}},
                                             {{3.8f, 5.5f, -7}, {2, 5.5f, 2}},
                                             {{0, 8, 17.5f}, {1, 7, 1}}};
    sinew_rig *rig = assert_boxes_rigged(*state, elephant, SN_COUNT(elephant));
    assert_points_near(marker_named(rig, "nose").position, sn_vec3(0, 1, 17.5f), 2);
    assert_between(marker_named(rig, "head").position.z, 9, 14);
    sinew_rig_destroy(rig);
}

static void a_tail_may_be_thicker_than_the_rump(void **state) {
    static const sinew_vec3 squirrel[][2] = {{{0, 8, 0}, {2.2f, 2.2f, 7}},     {{0, 11, 9}, {2.5f, 2.5f, 3.5f}},
                                             {{1.5f, 3, 5}, {0.7f, 3, 0.7f}},  {{1.5f, 3, -5}, {0.7f, 3, 0.7f}},
                                             {{0, 9, -9}, {0.8f, 0.8f, 2.5f}}, {{0, 9, -17}, {3.2f, 3.2f, 6}}};
    sinew_mesh mesh = boxes(squirrel, SN_COUNT(squirrel));
    sinew_template_settings settings = sinew_template_defaults();
    settings.faces = SINEW_AXIS_PLUS_Z;
    sinew_rig *rig;
    assert_ok(*state, sinew_rig_create(*state, &mesh, NULL, &rig));
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_ok(*state, sinew_rig_complete(*state, rig));
    assert_between(marker_named(rig, "tail_base").position.z, -9, -5);
    assert_between(limb_share(rig, sn_vec3(3, 12, -23), "Tail1"), 0.95, 1.001);
    sinew_rig_destroy(rig);
}

static void paws_that_touch_are_still_two_legs(void **state) {
    static const sinew_vec3 calf[][2] = {{{0, 14, 0}, {3.5f, 3.5f, 7}},
                                         {{0, 19, 9}, {2.5f, 2.5f, 4}},
                                         {{2.3f, 5.5f, 5}, {1, 5.5f, 1}},
                                         {{2.3f, 5.5f, -5}, {1, 5.5f, 1}},
                                         {{2.3f, 0.4f, 0}, {0.8f, 0.4f, 4.5f}}};
    sinew_mesh mesh = boxes(calf, SN_COUNT(calf));
    sinew_rig *rig = rig_mesh(*state, &mesh);
    assert_near(marker_named(rig, "left_elbow").position.z, 5, 1);
    assert_near(marker_named(rig, "left_hock").position.z, -5, 1);
    sinew_rig_destroy(rig);
}

static void a_table_is_doubted(void **state) {
    static const sinew_vec3 table[][2] = {
        {{0, 15, 0}, {8, 0.8f, 14}}, {{7, 7.5f, 13}, {0.8f, 7.5f, 0.8f}}, {{7, 7.5f, -13}, {0.8f, 7.5f, 0.8f}}};
    sinew_mesh mesh = boxes(table, SN_COUNT(table));
    sinew_rig *rig;
    assert_ok(*state, sinew_rig_create(*state, &mesh, NULL, &rig));
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = SINEW_TEMPLATE_QUADRUPED;
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_ok(*state, sinew_rig_complete(*state, rig));
    assert_weights_whole(rig);
    assert_between(sinew_rig_confidence(rig), 0, 0.4);
    assert_true(marker_named(rig, "head").doubtful && test_warned(*state, "unknown-shape"));
    sinew_rig_destroy(rig);
}

static void a_pedestal_follows_the_root(void **state) {
    static const sinew_vec3 statue[][2] = {{{0, 14, 0}, {3.5f, 3.5f, 7}},
                                           {{0, 19, 9}, {2.5f, 2.5f, 4}},
                                           {{2.3f, 5.5f, 5}, {1, 5.5f, 1}},
                                           {{2.3f, 5.5f, -5}, {1, 5.5f, 1}},
                                           {{0, -0.8f, 0}, {5, 1, 10}}};
    sinew_rig *rig = assert_boxes_rigged(*state, statue, SN_COUNT(statue));
    assert_true(test_warned(*state, "on-a-base"));
    assert_near(share_of(rig, vertex_near(rig, sn_vec3(5, 0.2f, 10)), "Root"), 1, 1e-6);
    sinew_rig_destroy(rig);
}

static void ears_are_told_from_horns(void **state) {
    static const sinew_vec3 cow[][2] = {
        {{0, 14, 0}, {3.5f, 3.5f, 7}},          {{0, 19, 9}, {3, 3, 4}},
        {{2.3f, 5.5f, 5}, {1, 5.5f, 1}},        {{2.3f, 5.5f, -5}, {1, 5.5f, 1}},
        {{1.8f, 23.5f, 8}, {0.5f, 2.2f, 0.5f}}, {{4.2f, 20.5f, 7.5f}, {1.4f, 0.7f, 0.4f}}};
    sinew_rig *rig = assert_boxes_rigged(*state, cow, SN_COUNT(cow));
    assert_points_near(marker_named(rig, "left_ear_tip").position, sn_vec3(5.6f, 20.5f, 7.5f), 1.2);
    assert_points_near(marker_named(rig, "right_ear_tip").position, sn_vec3(-5.6f, 20.5f, 7.5f), 1.2);
    sinew_rig_destroy(rig);
}

static void a_loose_tail_may_swing_aside(void **state) {
    static const sinew_vec3 calf[][2] = {{{0, 14, 0}, {3.5f, 3.5f, 7}},
                                         {{0, 19, 9}, {2.5f, 2.5f, 4}},
                                         {{2.3f, 5.5f, 5}, {1, 5.5f, 1}},
                                         {{2.3f, 5.5f, -5}, {1, 5.5f, 1}},
                                         {{0, 16, -11}, {0.5f, 0.5f, 4.5f}}};
    sinew_mesh mesh = boxes(calf, SN_COUNT(calf));
    for (size_t corner = mesh.vertex_count - 8; corner < mesh.vertex_count - 4; corner++)
        ((sinew_vec3 *)mesh.positions)[corner].x += 5;
    sinew_rig *rig = rig_mesh(*state, &mesh);
    assert_false(marker_named(rig, "tail_tip").absent);
    assert_points_near(marker_named(rig, "tail_tip").position, sn_vec3(5, 16, -15.5f), 1);
    sinew_rig_destroy(rig);
}

static void an_outstretched_paw_is_no_nose(void **state) {
    static const sinew_vec3 cat[][2] = {{{0, 14, 0}, {3.5f, 3.5f, 7}},       {{0, 18, 8}, {2.5f, 2.5f, 3}},
                                        {{2.3f, 5.5f, 5}, {1, 5.5f, 1}},     {{2.3f, 5.5f, -5}, {1, 5.5f, 1}},
                                        {{1.5f, 1.3f, 12}, {1.4f, 1.3f, 7}}, {{0, 16, -10}, {0.5f, 0.5f, 4}}};
    sinew_mesh mesh = boxes(cat, SN_COUNT(cat));
    sinew_rig *rig = rig_mesh(*state, &mesh);
    assert_between(marker_named(rig, "nose").position.y, 15, 21);
    sinew_rig_destroy(rig);
}

static void a_sitting_animal_is_no_person(void **state) {
    static const sinew_vec3 cat[][2] = {
        {{0, 5, -4}, {4, 5, 5}},         {{0, 25, 5}, {3, 3, 3.5f}},  {{1.8f, 8, 5.5f}, {0.9f, 8, 0.9f}},
        {{3.5f, 0.8f, 0}, {1, 0.8f, 3}}, {{0, 12, -1}, {3.5f, 4, 4}}, {{0, 17, 2.5f}, {3, 3.5f, 4}},
        {{0, 21, 4}, {1.8f, 2, 1.8f}}};
    sinew_mesh mesh = boxes(cat, SN_COUNT(cat));
    sinew_rig *rig = rig_mesh(*state, &mesh);
    assert_near(marker_named(rig, "left_elbow").position.z, 5.5, 1.5);
    sinew_rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(animals_of_loose_boxes_are_rigged),
        TEST(antlers_follow_the_head_and_are_no_nose_or_ears),
        TEST(a_hanging_trunk_is_no_leg_and_the_skull_is_the_heads),
        TEST(a_tail_may_be_thicker_than_the_rump),
        TEST(paws_that_touch_are_still_two_legs),
        TEST(a_table_is_doubted),
        TEST(a_pedestal_follows_the_root),
        TEST(ears_are_told_from_horns),
        TEST(a_loose_tail_may_swing_aside),
        TEST(an_outstretched_paw_is_no_nose),
        TEST(a_sitting_animal_is_no_person),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
