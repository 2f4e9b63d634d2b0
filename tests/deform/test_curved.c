#include "deform/limb.h"

enum { SEGMENTS = 4, CHAINED_BONES = LIMB_BONES + SEGMENTS + 1 };

typedef struct rigged_limb {
    limb tube;
    sinew_skeleton *skeleton, *chained;
    sinew_weights *weights, *chained_weights;
    sinew_transform pose[LIMB_BONES];
} rigged_limb;

/* Each vertex is wholly on the bone beside it. */
static sinew_status open_limb(sinew_context *context, rigged_limb *rig) {
    *rig = (rigged_limb){0};
    make_limb(&rig->tube);
    uint16_t bones[LIMB_VERTICES];
    float shares[LIMB_VERTICES];
    for (size_t i = 0; i < LIMB_VERTICES; i++) {
        bones[i] = (uint16_t)sn_min_int((int)rig->tube.positions[i].y, LIMB_BONES - 1);
        shares[i] = 1;
    }
    sinew_status status = make_limb_skeleton(context, SEGMENTS, &rig->skeleton);
    if (status != SINEW_OK)
        return status;
    sinew_rest_pose(rig->skeleton, rig->pose);
    return sinew_weights_create(context, LIMB_VERTICES, 1, bones, shares, &rig->weights);
}

static void close_limb(rigged_limb *rig) {
    sinew_skeleton_destroy(rig->skeleton);
    sinew_skeleton_destroy(rig->chained);
    sinew_weights_destroy(rig->weights);
    sinew_weights_destroy(rig->chained_weights);
}

static sinew_status skin(sinew_context *context, const rigged_limb *rig, sinew_skin_method method, sinew_vec3 *posed) {
    return sinew_skin_pose(context, rig->skeleton, rig->pose, rig->weights, method,
                           &(sinew_vertices){rig->tube.positions}, &(sinew_vertices_out){posed});
}

static void a_curved_bone_spreads_its_childs_twist_evenly(void **state) {
    rigged_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    rig.pose[2].rotation = sn_quat_about(sn_vec3(0, 1, 0), 2);
    sinew_vec3 posed[LIMB_VERTICES];
    assert_ok(*state, skin(*state, &rig, SINEW_SKIN_DUAL_QUATERNION, posed));
    for (size_t i = 0; i < LIMB_VERTICES; i++) {
        sinew_vec3 point = rig.tube.positions[i];
        sinew_quat twist = sn_quat_about(sn_vec3(0, 1, 0), 2 * sn_clamp(point.y - 1, 0, 1));
        assert_points_near(posed[i], sn_rotate(twist, point), 1e-5);
    }
    close_limb(&rig);
}

static void between_evenly_bent_neighbours_the_curve_is_a_circular_arc(void **state) {
    rigged_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    const float bend = 0.6f;
    rig.pose[1].rotation = rig.pose[2].rotation = sn_quat_about(sn_vec3(0, 0, 1), bend);
    sinew_vec3 points[SEGMENTS + 1];
    assert_ok(*state, sinew_bone_curve_points(*state, rig.skeleton, rig.pose, 1, points));
    float radius = 0.5f / sinf(bend);
    for (int i = 0; i <= SEGMENTS; i++) {
        float angle = 2 * bend * (float)i / SEGMENTS;
        assert_points_near(points[i], sn_vec3(radius * (cosf(angle) - 1), 1 + radius * sinf(angle), 0), 1e-3);
    }
    assert_ok(*state, sinew_bone_curve_points(*state, rig.skeleton, NULL, 2, points));
    assert_points_near(points[1], sn_vec3(0, 3, 0), 1e-6);
    close_limb(&rig);
}

static sinew_status chain(sinew_context *context, rigged_limb *rig) {
    return sinew_chain_curved_bones(context, rig->skeleton, rig->weights, rig->tube.positions, 4, &rig->chained,
                                    &rig->chained_weights);
}

static void a_chain_of_plain_bones_bends_as_the_curved_bone_does(void **state) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed;
        rigged_limb rig;
        assert_ok(*state, open_limb(*state, &rig));
        sinew_bone middle = *sinew_skeleton_bone(rig.skeleton, 1);
        middle.curve.offset_in.x = sn_random_between(&random, -0.3f, 0.3f);
        middle.rotation = seed % 2 ? sn_quat_about(sn_vec3(1, 0, 0), 1) : middle.rotation; /* +Y is not along it */
        assert_ok(*state, sinew_skeleton_set(*state, rig.skeleton, 1, &middle));
        sinew_rest_pose(rig.skeleton, rig.pose);
        for (int i = 0; i < LIMB_BONES; i++) {
            sinew_vec3 axis = sn_unit(sn_vec3(1, sn_random_between(&random, -2, 2), 1));
            rig.pose[i].rotation = sn_quat_mul(rig.pose[i].rotation, sn_quat_about(axis, (float)seed / 20));
        }
        assert_ok(*state, chain(*state, &rig));
        assert_int_equal(sinew_skeleton_bone_count(rig.chained), CHAINED_BONES);
        assert_int_equal(sinew_skeleton_find(rig.chained, "middle_curve4"), CHAINED_BONES - 1);
        assert_int_equal(sinew_skeleton_bone(rig.chained, 1)->curve.segments, 1);

        sinew_transform pose[CHAINED_BONES];
        sinew_vec3 curved[LIMB_VERTICES], plain[LIMB_VERTICES];
        assert_ok(*state, sinew_chained_pose(*state, rig.skeleton, rig.pose, pose));
        assert_ok(*state, skin(*state, &rig, SINEW_SKIN_LINEAR, curved));
        assert_ok(*state, sinew_skin_pose(*state, rig.chained, pose, rig.chained_weights, SINEW_SKIN_LINEAR,
                                          &(sinew_vertices){rig.tube.positions}, &(sinew_vertices_out){plain}));
        for (size_t i = 0; i < LIMB_VERTICES; i++) {
            assert_points_near(plain[i], curved[i], 1e-5);
            if (seed == 0)
                assert_points_near(curved[i], rig.tube.positions[i], 1e-5);
        }
        close_limb(&rig);
    }
}

static void a_flattened_bone_gives_numbers(void **state) {
    rigged_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    rig.pose[1].scale = sn_vec3(0, 0, 0);
    sinew_vec3 posed[LIMB_VERTICES];
    for (sinew_skin_method method = SINEW_SKIN_LINEAR; method <= SINEW_SKIN_DUAL_QUATERNION; method++) {
        assert_ok(*state, skin(*state, &rig, method, posed));
        assert_points_near(posed[LIMB_VERTICES / 2], sn_vec3(0, 1, 0), 1e-5);
    }
    close_limb(&rig);
}

static void weights_for_another_skeleton_are_refused(void **state) {
    rigged_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    sinew_weights_destroy(rig.weights);
    assert_ok(*state, sinew_weights_create(*state, 1, 1, &(uint16_t){9}, &(float){1}, &rig.weights));
    sinew_vec3 posed;
    assert_fails(*state, skin(*state, &rig, SINEW_SKIN_LINEAR, &posed), SINEW_ERROR_ARGUMENT, "bone 9");
    close_limb(&rig);
}

static sinew_status skin_and_chain(sinew_context *context, void *data) {
    (void)data;
    rigged_limb rig;
    sinew_vec3 posed[LIMB_VERTICES];
    sinew_status status = open_limb(context, &rig);
    if (status == SINEW_OK)
        status = skin(context, &rig, SINEW_SKIN_DUAL_QUATERNION, posed);
    if (status == SINEW_OK)
        status = chain(context, &rig);
    close_limb(&rig);
    return status;
}

static void survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    test_sweep(skin_and_chain, NULL, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_curved_bone_spreads_its_childs_twist_evenly),
        TEST(between_evenly_bent_neighbours_the_curve_is_a_circular_arc),
        TEST(a_chain_of_plain_bones_bends_as_the_curved_bone_does),
        TEST(a_flattened_bone_gives_numbers),
        TEST(weights_for_another_skeleton_are_refused),
        TEST(survives_failed_allocation_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
