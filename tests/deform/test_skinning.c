#include "cross/skinning_cases.h"
#include "support/testing.h"

static sinew_vec3 direction_of(sinew_vec4 tangent) { return sn_vec3(tangent.x, tangent.y, tangent.z); }

static void every_instruction_set_gives_the_scalar_bits(void **state) {
    (void)state;
    uint64_t scalar = 0, wide = 0;
    int compared = 0;
    assert_true(hash_skinning_cases(SINEW_SIMD_SCALAR, &scalar));
    for (sinew_simd simd = SINEW_SIMD_SSE2; simd <= SINEW_SIMD_NEON; simd++) {
        if (!hash_skinning_cases(simd, &wide))
            continue;
        assert_int_equal(wide, scalar);
        compared++;
    }
    if (compared == 0)
        skip();
}

static void linear_skinning_is_the_weighted_mean_and_empty_rows_stay(void **state) {
    for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
        skinning_case job = make_skinning_case(seed);
        job.method = SINEW_SKIN_LINEAR;
        skinned result;
        assert_ok(*state, run_skinning_case(*state, &job, false, &result));
        for (size_t i = 0; i < job.count; i++) {
            sinew_vec3 sum = {0};
            float total = 0;
            for (size_t slot = i * job.influences; slot < (i + 1) * job.influences; slot++) {
                sinew_vec3 moved = sn_matrix_point(&job.matrices[job.bones[slot]], job.positions[i]);
                sum = sn_add_scaled(sum, moved, job.shares[slot]);
                total += job.shares[slot];
            }
            assert_points_near(result.positions[i], total > 0 ? sn_scale(sum, 1 / total) : job.positions[i], 1e-5);
        }
    }
}

static void one_bone_moves_a_frame_exactly_by_either_method_even_mirrored(void **state) {
    for (uint64_t seed = 0; seed < CASE_COUNT; seed += 8) {
        skinning_case job = make_skinning_case(seed);
        job.with_tangents = true;
        sinew_matrix mirror = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
        if (seed % 3 == 0)
            job.matrices[0] = sn_matrix_mul(&job.matrices[0], &mirror);
        skinned result;
        assert_ok(*state, run_skinning_case(*state, &job, false, &result));
        for (size_t i = 0; i < job.count; i++) {
            sinew_matrix matrix = job.shares[i] > 0 ? job.matrices[job.bones[i]] : SN_MATRIX_IDENTITY;
            sinew_vec3 tangent = direction_of(job.tangents[i]), across = sn_cross(job.normals[i], tangent);
            sinew_vec3 normal = sn_cross(sn_matrix_vector(&matrix, tangent), sn_matrix_vector(&matrix, across));
            float side = sn_matrix_determinant(&matrix) < 0 ? -1.0f : 1.0f;
            assert_points_near(result.positions[i], sn_matrix_point(&matrix, job.positions[i]), 1e-5);
            assert_points_near(direction_of(result.tangents[i]), sn_unit(sn_matrix_vector(&matrix, tangent)), 1e-5);
            assert_points_near(result.normals[i], sn_scale(sn_unit(normal), side), 1e-5);
            assert_near(result.tangents[i].w, job.tangents[i].w * side, 0);
        }
    }
}

static void the_prepared_form_agrees_with_the_plain_one(void **state) {
    for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
        skinning_case job = make_skinning_case(seed);
        job.bones[0] = CASE_BONES + 100; /* a bone that the palette lacks */
        skinned plain, prepared;
        assert_ok(*state, run_skinning_case(*state, &job, false, &plain));
        assert_ok(*state, run_skinning_case(*state, &job, true, &prepared));
        for (size_t i = 0; i < job.count; i++) {
            assert_points_near(prepared.positions[i], plain.positions[i], 1e-5);
            assert_points_near(prepared.normals[i], plain.normals[i], 1e-5);
            assert_points_near(direction_of(prepared.tangents[i]), direction_of(plain.tangents[i]), 1e-5);
        }
    }
}

typedef struct interleaved {
    sinew_vec3 position;
    float guard;
    sinew_vec4 tangent;
    uint16_t bones[SINEW_MAX_INFLUENCES];
    float shares[SINEW_MAX_INFLUENCES];
    sinew_vec3 normal; /* last, so that the sanitizer sees a read past it */
} interleaved;

static void interleaved_vertices_are_skinned_in_place_in_any_ranges(void **state) {
    for (uint64_t seed = 0; seed < 32; seed++) {
        skinning_case job = make_skinning_case(seed);
        skinned expected;
        assert_ok(*state, run_skinning_case(*state, &job, false, &expected));
        interleaved *all = calloc(job.count, sizeof *all);
        for (size_t i = 0; i < job.count; i++) {
            all[i] = (interleaved){job.positions[i], 7, job.tangents[i], .normal = job.normals[i]};
            memcpy(all[i].bones, &job.bones[i * job.influences], job.influences * sizeof *job.bones);
            memcpy(all[i].shares, &job.shares[i * job.influences], job.influences * sizeof *job.shares);
        }
        sinew_palette *palette;
        assert_ok(*state, sinew_palette_create(*state, CASE_BONES, NULL, job.method, &palette));
        sinew_palette_set(palette, job.matrices);
        size_t stride = sizeof *all, cut = job.count / 3;
        sinew_influences influences = {all->bones, all->shares, job.influences, stride, stride};
        sinew_vertices rest = {&all->position, &all->normal, &all->tangent, stride, stride, stride};
        sinew_vertices_out posed = {&all->position, &all->normal, &all->tangent, stride, stride, stride};
        sinew_skin(palette, &influences, &rest, &posed, cut, job.count - cut);
        sinew_skin(palette, &influences, &rest, &posed, 0, cut);
        for (size_t i = 0; i < job.count; i++) {
            assert_points_near(all[i].position, expected.positions[i], 0);
            assert_points_near(all[i].normal, expected.normals[i], 0);
            assert_points_near(direction_of(all[i].tangent), direction_of(expected.tangents[i]), 0);
            assert_near(all[i].guard, 7, 0);
        }
        sinew_palette_destroy(palette);
        free(all);
    }
}

static void a_half_turn_collapses_linearly_and_keeps_its_radius_with_dual_quaternions(void **state) {
    skinning_case job = {.count = 1, .influences = 2, .positions = {{0.5f, 1, 0}}, .bones = {0, 1}, .shares = {1, 1}};
    job.matrices[0] = SN_MATRIX_IDENTITY;
    job.matrices[1] = sn_matrix_rigid(sn_vec3(0, 0, 0), sn_quat_about(sn_vec3(0, 1, 0), SN_PI));
    skinned result;
    assert_ok(*state, run_skinning_case(*state, &job, false, &result));
    assert_points_near(result.positions[0], sn_vec3(0, 1, 0), 1e-6);
    job.method = SINEW_SKIN_DUAL_QUATERNION;
    assert_ok(*state, run_skinning_case(*state, &job, false, &result));
    assert_points_near(result.positions[0], sn_vec3(0, 1, copysignf(0.5f, result.positions[0].z)), 1e-6);
}

static void dual_quaternions_go_the_short_way_round_whatever_their_signs(void **state) {
    skinning_case job = {.count = 1, .influences = 3, .method = SINEW_SKIN_DUAL_QUATERNION, .positions = {{1, 0, 0}}};
    /* With steps of 2, the first and last rotations are over half a turn apart, so no signs suit every lane. */
    for (int trial = 0; trial < 60; trial++) {
        float middle = 0.21f * (float)trial, step = trial % 2 ? 2 : 0.5f;
        for (int i = 0; i < 3; i++) {
            job.bones[i] = (uint16_t)i;
            job.shares[i] = i == 0 ? 8 : 1;
            float angle = middle + step * (float[]){0, -1, 1}[i];
            job.matrices[i] = sn_matrix_rigid(sn_vec3(0, 0, 0), sn_quat_about(sn_vec3(0, 0, 1), angle));
        }
        for (int i = 3; i < CASE_BONES; i++)
            job.matrices[i] = SN_MATRIX_IDENTITY;
        skinned result;
        for (int prepare = 0; prepare < 2; prepare++) {
            assert_ok(*state, run_skinning_case(*state, &job, prepare, &result));
            assert_points_near(result.positions[0], sn_vec3(cosf(middle), sinf(middle), 0), 1e-5);
        }
    }
}

static void at_exactly_half_a_turn_all_vertices_go_the_same_way(void **state) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        skinning_case job = make_skinning_case(8 + 1 + 32 * seed); /* two rigid dual quaternions */
        sinew_matrix half_turn = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}}, back;
        job.matrices[1] = sn_matrix_mul(&job.matrices[0], &half_turn);
        assert_true(sn_matrix_invert(&job.matrices[0], &back));
        for (size_t i = 0; i < job.count; i++) {
            job.positions[i] = sn_vec3(1, 0, 0);
            job.bones[2 * i + 1] = !(job.bones[2 * i] = i % 2);
            job.shares[2 * i + 1] = 1 - (job.shares[2 * i] = 0.3f + 0.002f * (float)i);
        }
        skinned results[2];
        for (int prepare = 0; prepare < 2; prepare++) {
            assert_ok(*state, run_skinning_case(*state, &job, prepare, &results[prepare]));
            float first = sn_matrix_point(&back, results[0].positions[0]).z;
            for (size_t i = 0; i < job.count; i++)
                assert_between(sn_matrix_point(&back, results[prepare].positions[i]).z * first, 0.4, 1.001);
        }
    }
}

static sinew_status prepare_and_skin(sinew_context *context, void *data) {
    skinned result;
    return run_skinning_case(context, data, true, &result);
}

static void survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    skinning_case job = make_skinning_case(3);
    test_sweep(prepare_and_skin, &job, 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_instruction_set_gives_the_scalar_bits),
        TEST(linear_skinning_is_the_weighted_mean_and_empty_rows_stay),
        TEST(one_bone_moves_a_frame_exactly_by_either_method_even_mirrored),
        TEST(the_prepared_form_agrees_with_the_plain_one),
        TEST(interleaved_vertices_are_skinned_in_place_in_any_ranges),
        TEST(a_half_turn_collapses_linearly_and_keeps_its_radius_with_dual_quaternions),
        TEST(dual_quaternions_go_the_short_way_round_whatever_their_signs),
        TEST(at_exactly_half_a_turn_all_vertices_go_the_same_way),
        TEST(survives_failed_allocation_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
