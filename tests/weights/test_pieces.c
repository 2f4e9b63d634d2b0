/* Bone heat on what bodies wear and hold. */
#include "weights/heated.h"

static sinew_treatment_kind kind_of(const test_heated *result, test_item item) {
    return result->used[sinew_surface_piece_of_vertex(result->surface, item.first)].kind;
}

static void assert_rigid(const test_outfit *outfit, const test_heated *result, test_item item, const char *bone) {
    if (kind_of(result, item) != SINEW_TREAT_RIGID)
        fail_msg("the piece on %s is not rigid", bone);
    int used = result->used[sinew_surface_piece_of_vertex(result->surface, item.first)].bone;
    assert_string_equal(sinew_skeleton_bone(outfit->skeleton, used)->name, bone);
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        assert_true(sinew_weights_share(result->weights, vertex, used) == 1);
}

static float mean_change(const test_heated *a, const test_heated *b, test_item item) {
    float sum = 0;
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        sum += test_row_difference(a->weights, vertex, b->weights, vertex);
    return sum / (float)item.count;
}

/* The greatest difference between the two ends of an edge. */
static float roughness(const test_outfit *outfit, const test_heated *result, test_item item) {
    float most = 0;
    for (size_t corner = 0; corner < 3 * outfit->mesh.triangle_count; corner++) {
        size_t from = outfit->indices[corner], to = outfit->indices[corner - corner % 3 + (corner + 1) % 3];
        if (from >= item.first && from < item.first + item.count)
            most = sn_max(most, test_row_difference(result->weights, from, result->weights, to));
    }
    return most;
}

static void specks_eyes_and_a_shirt_cost_the_body_nothing(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    test_heated bare, dressed;
    test_heat(*state, &outfit, &bare);
    sinew_vec3 face = outfit.positions[test_vertex_near(&bare, test_beside_joint(&outfit, "Head", 0.04f, 0.1f, 0.3f))];
    test_item eye = test_add_ball(&outfit, face, sn_vec3(0.014f, 0.014f, 0.014f));
    test_item tooth =
        test_add_ball(&outfit, test_beside_joint(&outfit, "Head", 0, 0.04f, 0.05f), sn_vec3(0.02f, 0.004f, 0.004f));
    test_item speck =
        test_add_ball(&outfit, sn_add(test_between_joints(&outfit, "LeftLeg", "LeftFoot", 0.5f), sn_vec3(0.2f, 0, 0)),
                      sn_vec3(0.003f, 0.003f, 0.003f));
    const float gap = 0.012f, low = test_joint(&outfit, "Spine").y, high = test_joint(&outfit, "Neck").y;
    test_item shirt = test_add_layer(&outfit, outfit.sample, low, high, gap);
    test_heat(*state, &outfit, &dressed);
    assert_between(mean_change(&bare, &dressed, outfit.body), 0, 0.03);
    assert_rigid(&outfit, &dressed, eye, "Head");
    assert_rigid(&outfit, &dressed, tooth, "Head");
    assert_rigid(&outfit, &dressed, speck, "LeftLeg");
    float parting = 0;
    for (size_t vertex = 0, worn = shirt.first; vertex < outfit.body.count; vertex++)
        if (outfit.positions[vertex].y >= low && outfit.positions[vertex].y <= high)
            parting += test_row_difference(dressed.weights, vertex, dressed.weights, worn++) / (float)shirt.count;
    assert_between(parting, 0, 0.1);
    test_heat_free(&bare);
    test_heat_free(&dressed);
    test_outfit_free(&outfit);
}

static void raised_arms_do_not_move_long_hair_or_a_hat_brim(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(-0.8f));
    test_item brim =
        test_add_ball(&outfit, test_beside_joint(&outfit, "Head", 0, 0.17f, 0), sn_vec3(0.4f, 0.008f, 0.4f));
    test_item hair = test_add_tube(&outfit, (test_tube){test_beside_joint(&outfit, "Head", 0, 0.15f, 0),
                                                        test_beside_joint(&outfit, "Head", 0, -0.4f, 0), 0.12f, 0.24f,
                                                        SN_PI, 0.02f});
    test_heated result;
    test_heat(*state, &outfit, &result);
    assert_rigid(&outfit, &result, brim, "Head");
    assert_int_equal(kind_of(&result, hair), SINEW_TREAT_CLOTH);
    assert_true(test_most_on(&outfit, result.weights, hair, SN_ARM_PARTS) == 0);
    assert_between(test_mean_on(&outfit, result.weights, (test_item){hair.first, 25}, SN_HEAD_PARTS), 0.95, 1.001);
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static void a_skirt_follows_hips_and_both_thighs_smoothly(void **state) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
        test_item skirt = test_add_skirt(&outfit, is_thick ? 0.01f : 0);
        test_heated result;
        test_heat(*state, &outfit, &result);
        assert_int_equal(kind_of(&result, skirt), SINEW_TREAT_CLOTH);
        assert_true(test_most_on(&outfit, result.weights, skirt, SN_ARM_PARTS | SN_FOOT_PARTS) == 0);
        assert_between(test_mean_on(&outfit, result.weights, (test_item){skirt.first, 25}, SN_TRUNK_PARTS), 0.7, 1.001);
        size_t front = test_vertex_near(&result, test_beside_joint(&outfit, "Hips", 0, -0.32f, 0.3f));
        size_t side = test_vertex_near(&result, test_beside_joint(&outfit, "Hips", 0.22f, -0.32f, 0.15f));
        assert_true(front >= skirt.first && side >= skirt.first);
        assert_between(sinew_weights_share(result.weights, front, test_bone(&outfit, "LeftUpLeg")), 0.3, 0.55);
        assert_between(sinew_weights_share(result.weights, front, test_bone(&outfit, "RightUpLeg")), 0.3, 0.55);
        assert_between(sinew_weights_share(result.weights, side, test_bone(&outfit, "LeftUpLeg")), 0.6, 1);
        assert_between(roughness(&outfit, &result, skirt), 0, 0.7);
        for (size_t row = 0; is_thick && row <= 12; row++) /* the lining stays under the cloth */
            assert_between(test_row_difference(result.weights, skirt.first + 25 * row + 9, result.weights,
                                               skirt.first + 25 * (25 - row) + 9),
                           0, 0.1);
        test_heat_free(&result);
        test_outfit_free(&outfit);
    }
}

static void a_cape_follows_the_back_and_not_the_arms(void **state) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
        test_item cape = test_add_cape(&outfit, is_thick ? 0.008f : 0);
        test_heated result;
        test_heat(*state, &outfit, &result);
        assert_int_equal(kind_of(&result, cape), SINEW_TREAT_CLOTH);
        assert_true(test_most_on(&outfit, result.weights, cape, SN_ARM_PARTS | SN_LEG_PARTS) == 0);
        assert_between(test_mean_on(&outfit, result.weights, cape, SN_PART(SPINE) | SN_PART(PELVIS)), 0.95, 1.001);
        assert_between(sinew_weights_share(result.weights, cape.first + 12, test_bone(&outfit, "Spine2")), 0.9, 1);
        assert_between(roughness(&outfit, &result, cape), 0, 0.4);
        test_heat_free(&result);
        test_outfit_free(&outfit);
    }
}

static void weapons_helmets_and_plates_stay_rigid(void **state) {
    static const float droops[] = {0, ARMS_DOWN};
    for (size_t i = 0; i < 2; i++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(droops[i]));
        sinew_vec3 palm = test_between_joints(&outfit, "LeftHand", "LeftHandMiddle1", 0.8f);
        test_item sword = test_add_sword(&outfit);
        test_item jewel =
            test_add_ball(&outfit, outfit.positions[sword.first + 6 * 25 + 12], sn_vec3(0.02f, 0.02f, 0.02f));
        test_item staff = test_add_ball(&outfit, sn_vec3(palm.x, 0.9f, palm.z + 0.04f), sn_vec3(0.02f, 0.9f, 0.02f));
        test_item helmet =
            test_add_ball(&outfit, test_beside_joint(&outfit, "Head", 0, 0.09f, 0), sn_vec3(0.14f, 0.16f, 0.15f));
        test_item greave = test_add_ball(
            &outfit, sn_add(test_between_joints(&outfit, "LeftLeg", "LeftFoot", 0.3f), sn_vec3(0, 0, 0.06f)),
            sn_vec3(0.05f, 0.14f, 0.02f));
        test_item pack =
            test_add_ball(&outfit, test_beside_joint(&outfit, "Spine2", 0, 0.03f, -0.19f), sn_vec3(0.15f, 0.2f, 0.1f));
        test_item holster = test_add_ball(&outfit, test_beside_joint(&outfit, "RightUpLeg", -0.085f, -0.2f, 0),
                                          sn_vec3(0.02f, 0.1f, 0.05f));
        test_heated result;
        test_heat(*state, &outfit, &result);
        assert_rigid(&outfit, &result, sword, "RightHand");
        assert_rigid(&outfit, &result, jewel, "RightHand");
        assert_rigid(&outfit, &result, staff, "LeftHand");
        assert_rigid(&outfit, &result, helmet, "Head");
        assert_rigid(&outfit, &result, greave, "LeftLeg");
        assert_rigid(&outfit, &result, pack, "Spine2");
        assert_rigid(&outfit, &result, holster, "RightUpLeg");
        test_heat_free(&result);
        test_outfit_free(&outfit);
    }
}

static void a_blade_stays_on_its_pole_and_a_shield_on_its_arm(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
    sinew_vec3 palm = test_between_joints(&outfit, "RightHand", "RightHandMiddle1", 0.8f);
    test_item pole = test_add_ball(&outfit, sn_vec3(palm.x, 1.2f, palm.z + 0.04f), sn_vec3(0.02f, 1.2f, 0.02f));
    test_item blade = test_add_ball(&outfit, sn_vec3(palm.x, 2.25f, palm.z + 0.14f), sn_vec3(0.005f, 0.15f, 0.1f));
    test_item shield =
        test_add_ball(&outfit, test_beside_joint(&outfit, "LeftHand", 0.19f, 0.15f, 0), sn_vec3(0.01f, 0.4f, 0.25f));
    test_heated result;
    test_heat(*state, &outfit, &result);
    assert_rigid(&outfit, &result, pole, "RightHand");
    assert_rigid(&outfit, &result, blade, "RightHand");
    assert_rigid(&outfit, &result, shield, "LeftHand");
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static void wings_that_rise_over_the_head_follow_the_back(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
    test_item wing =
        test_add_ball(&outfit, test_beside_joint(&outfit, "Spine2", 0.15f, 0.15f, -0.42f), sn_vec3(0.01f, 0.5f, 0.35f));
    test_heated result;
    test_heat(*state, &outfit, &result);
    assert_between(test_mean_on(&outfit, result.weights, wing, SN_TRUNK_PARTS), 0.9, 1.001);
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static void each_part_of_a_robot_is_rigid_on_its_bone(void **state) {
    test_outfit person = test_outfit_around(*state, test_person_options(0)), robot = test_outfit_empty();
    robot.skeleton = person.skeleton;
    static const char *const bones[] = {"Head",         "Spine1",    "LeftArm", "LeftForeArm", "RightArm",
                                        "RightForeArm", "LeftUpLeg", "LeftLeg", "RightUpLeg",  "RightLeg"};
    test_item parts[10];
    for (size_t i = 0; i < 10; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(robot.skeleton, test_bone(&robot, bones[i]));
        sinew_vec3 half = sn_scale(sn_sub(bone->tail, bone->head), 0.55f);
        parts[i] = test_add_ball(&robot, sn_lerp(bone->head, bone->tail, 0.5f),
                                 sn_upper(sn_upper(half, sn_scale(half, -1)), sn_vec3(0.06f, 0.06f, 0.06f)));
    }
    test_heated result;
    test_heat(*state, &robot, &result);
    for (size_t i = 0; i < 10; i++)
        assert_rigid(&robot, &result, parts[i], bones[i]);
    test_heat_free(&result);
    test_outfit_free(&robot);
    test_outfit_free(&person);
}

static void a_chosen_treatment_overrules_the_guess(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    test_heated bare, result;
    test_heat(*state, &outfit, &bare);
    test_item pad =
        test_add_ball(&outfit, test_beside_joint(&outfit, "LeftArm", 0.09f, -0.04f, 0), sn_vec3(0.11f, 0.09f, 0.08f));

    test_heat_with(*state, &outfit, pad, &(sinew_treatment){SINEW_TREAT_RIGID, test_bone(&outfit, "Hips")}, &result);
    assert_rigid(&outfit, &result, pad, "Hips");
    assert_between(mean_change(&bare, &result, outfit.body), 0, 0.01);
    test_heat_free(&result);
    test_heat_with(*state, &outfit, pad, &(sinew_treatment){SINEW_TREAT_RIGID, -1}, &result);
    assert_rigid(&outfit, &result, pad, "LeftArm");
    test_heat_free(&result);
    for (sinew_treatment_kind kind = SINEW_TREAT_SKIN; kind <= SINEW_TREAT_FOLLOWER; kind += 3) {
        test_heat_with(*state, &outfit, pad, &(sinew_treatment){kind, -1}, &result);
        assert_int_equal(kind_of(&result, pad), kind);
        assert_between(test_mean_on(&outfit, result.weights, pad, SN_ARM_PARTS), 0.5, 0.99);
        assert_between(mean_change(&bare, &result, outfit.body), 0, kind == SINEW_TREAT_FOLLOWER ? 1e-3 : 0.02);
        test_heat_free(&result);
    }
    sinew_treatment wrong[2] = {{SINEW_TREAT_RIGID, 1000}};
    sinew_heat_options options = sinew_heat_defaults();
    options.treatments = wrong;
    assert_fails(*state, sinew_heat_weights(*state, bare.surface, outfit.skeleton, &options, &result.weights),
                 SINEW_ERROR_ARGUMENT, "does not exist");
    assert_null(result.weights);
    test_heat_free(&bare);
    test_outfit_free(&outfit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(specks_eyes_and_a_shirt_cost_the_body_nothing), TEST(raised_arms_do_not_move_long_hair_or_a_hat_brim),
        TEST(a_skirt_follows_hips_and_both_thighs_smoothly), TEST(a_cape_follows_the_back_and_not_the_arms),
        TEST(weapons_helmets_and_plates_stay_rigid),         TEST(a_blade_stays_on_its_pole_and_a_shield_on_its_arm),
        TEST(wings_that_rise_over_the_head_follow_the_back), TEST(each_part_of_a_robot_is_rigid_on_its_bone),
        TEST(a_chosen_treatment_overrules_the_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
