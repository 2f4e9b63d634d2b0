/* Bone heat on bodies, and on rubbish. */
#include <stdlib.h>

#include "weights/heated.h"

static void limbs_follow_their_bones_and_blend_at_joints(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    test_heated result;
    test_heat(*state, &outfit, &result);
    static const char *const limbs[][3] = {{"LeftArm", "LeftForeArm", "LeftHand"},
                                           {"RightUpLeg", "RightLeg", "RightFoot"}};
    for (size_t i = 0; i < 2; i++) {
        for (size_t link = 0; link < 2; link++) {
            size_t middle =
                test_vertex_near(&result, test_between_joints(&outfit, limbs[i][link], limbs[i][link + 1], 0.55f));
            assert_between(sinew_weights_share(result.weights, middle, test_bone(&outfit, limbs[i][link])), 0.9, 1);
            size_t joint = test_vertex_near(&result, test_joint(&outfit, limbs[i][1]));
            assert_between(sinew_weights_share(result.weights, joint, test_bone(&outfit, limbs[i][link])), 0.2, 0.8);
        }
    }
    for (size_t slot = 0; slot < 4 * outfit.body.count; slot++)
        assert_true(sinew_skeleton_bone(outfit.skeleton, sinew_weights_bones(result.weights)[slot])->deforms);
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static void every_thread_count_and_instruction_set_gives_the_same_bytes(void **state) {
    sinew_sample_options options = test_person_options(ARMS_DOWN);
    options.cell = 0.016f;
    test_outfit outfit = test_outfit_around(*state, options);
    test_add_skirt(&outfit, 0);
    test_add_cape(&outfit, 0.01f);
    test_add_sword(&outfit);
    test_heated first, other;
    test_heat(*state, &outfit, &first);
    for (sinew_simd simd = SINEW_SIMD_SCALAR; simd <= SINEW_SIMD_NEON; simd++) {
        sinew_context_options choice = sinew_context_defaults();
        choice.simd = simd;
        choice.threads = 2 * (int)simd - 1;
        sinew_context *context;
        if (sinew_context_create(&choice, &context) == SINEW_ERROR_UNSUPPORTED && simd != SINEW_SIMD_SCALAR)
            continue;
        test_heat(context, &outfit, &other);
        size_t slots = 4 * outfit.mesh.vertex_count;
        assert_int_equal(memcmp(sinew_weights_bones(first.weights), sinew_weights_bones(other.weights), 2 * slots), 0);
        assert_memory_equal(sinew_weights_shares(first.weights), sinew_weights_shares(other.weights), 4 * slots);
        test_heat_free(&other);
        sinew_context_destroy(context);
    }
    test_heat_free(&first);
    test_outfit_free(&outfit);
}

static sinew_skeleton *scaled_skeleton(sinew_context *context, const sinew_skeleton *source, float scale) {
    sinew_skeleton *skeleton;
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    for (int i = 0; i < sinew_skeleton_bone_count(source); i++) {
        sinew_bone bone = *sinew_skeleton_bone(source, i);
        bone.head = sn_scale(bone.head, scale);
        bone.tail = sn_scale(bone.tail, scale);
        assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    }
    return skeleton;
}

/* Unindexed, with holes, and with flipped, doubled and collapsed triangles. `sources` gets each vertex's own. */
static void spoil(sinew_mesh clean, float scale, test_outfit *dirty, uint32_t *sources) {
    uint64_t seed = 7;
    for (size_t triangle = 0; triangle < clean.triangle_count; triangle++) {
        uint64_t fate = sn_random(&seed) % 100;
        static const uint32_t orders[][6] = {{0, 1, 2}, {2, 1, 0}, {0, 1, 2, 1, 2, 0}, {0, 1, 2, 0, 0, 1}};
        sinew_vec3 corners[3];
        for (size_t i = 0; i < 3 && fate > 0; i++) {
            sources[dirty->mesh.vertex_count + i] = clean.indices[3 * triangle + i];
            corners[i] = sn_scale(clean.positions[clean.indices[3 * triangle + i]], scale);
        }
        size_t order = fate < 30 ? 1 : fate < 35 ? 2 : fate < 40 ? 3 : 0;
        if (fate > 0)
            test_add_mesh(dirty, (sinew_mesh){corners, 3, orders[order], order < 2 ? 1 : 2});
    }
}

static void a_dirty_mesh_at_any_scale_gets_the_clean_ones_weights(void **state) {
    test_outfit clean = test_outfit_around(*state, test_person_options(A_POSE));
    test_heated expected, result;
    test_heat(*state, &clean, &expected);
    uint32_t *sources = malloc(3 * clean.mesh.triangle_count * sizeof *sources);
    size_t *firsts = malloc(clean.mesh.vertex_count * sizeof *firsts);
    assert_true(sources && firsts);
    static const float scales[] = {0.001f, 1000};
    for (size_t i = 0; i < 2; i++) {
        test_outfit dirty = test_outfit_empty();
        sinew_skeleton *skeleton = scaled_skeleton(*state, clean.skeleton, scales[i]);
        dirty.skeleton = skeleton;
        spoil(clean.mesh, scales[i], &dirty, sources);
        test_heat(*state, &dirty, &result);
        float sum = 0;
        for (size_t vertex = 0; vertex < dirty.mesh.vertex_count; vertex++) {
            sum += test_row_difference(expected.weights, sources[vertex], result.weights, vertex);
            firsts[sources[vertex]] = vertex;
        }
        assert_between(sum / (float)dirty.mesh.vertex_count, 0, 0.01);
        for (size_t vertex = 0; vertex < dirty.mesh.vertex_count; vertex++) { /* no seam can open */
            const uint16_t *bones = sinew_weights_bones(result.weights);
            const float *shares = sinew_weights_shares(result.weights);
            size_t twin = firsts[sources[vertex]];
            assert_memory_equal(bones + 4 * vertex, bones + 4 * twin, 4 * sizeof *bones);
            assert_memory_equal(shares + 4 * vertex, shares + 4 * twin, 4 * sizeof *shares);
        }
        test_heat_free(&result);
        sinew_skeleton_destroy(skeleton);
        test_outfit_free(&dirty);
    }
    free(sources);
    free(firsts);
    test_heat_free(&expected);
    test_outfit_free(&clean);
}

/* Some are flat, some lie on a line, and some are on a coarse grid, where all kinds of things coincide. */
static sinew_vec3 random_place(uint64_t *seed, uint64_t style, float scale) {
    sinew_vec3 point = {sn_random_between(seed, -1, 1), sn_random_between(seed, -1, 1), sn_random_between(seed, -1, 1)};
    point = style == 1 ? sn_vec3(point.x, point.y, 0) : style == 2 ? sn_vec3(point.x, 0, 0) : point;
    point = style == 3 ? sn_vec3(roundf(2 * point.x), roundf(2 * point.y), roundf(2 * point.z)) : point;
    return sn_scale(point, style == 4 ? 0 : scale);
}

static sinew_skeleton *random_skeleton(sinew_context *context, uint64_t *seed, uint64_t style, float scale) {
    sinew_skeleton *skeleton;
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    for (int i = 0, count = 1 + (int)(sn_random(seed) % 40); i < count; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.parent = (int)(sn_random(seed) % (uint64_t)(i + 1)) - 1;
        bone.head = random_place(seed, style, scale);
        bone.tail = sn_random(seed) % 2 ? bone.head : random_place(seed, style, scale);
        bone.part = (sinew_body_part)(sn_random(seed) % (SINEW_PART_TAIL + 1));
        bone.deforms = i == count - 1 || sn_random(seed) % 4;
        assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    }
    return skeleton;
}

static void any_soup_at_any_scale_gets_full_rows(void **state) {
    test_outfit soup = test_outfit_empty();
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round, style = sn_random(&seed) % 8;
        float scale = powf(10, sn_random_between(&seed, -12, 12));
        size_t count = soup.mesh.vertex_count = 1 + sn_random(&seed) % 150;
        for (size_t i = 0; i < count; i++)
            soup.positions[i] = random_place(&seed, style, scale);
        soup.mesh.triangle_count = sn_random(&seed) % (round % 2 ? 2 * count : count / 3 + 1);
        for (size_t i = 0; i < 3 * soup.mesh.triangle_count; i++)
            soup.indices[i] = (uint32_t)(round % 4 ? sn_random(&seed) % count : i);
        sinew_skeleton *skeleton = random_skeleton(*state, &seed, sn_random(&seed) % 8, round % 9 ? scale : 1);
        soup.skeleton = skeleton;
        test_heated result;
        sinew_treatment chosen = {(sinew_treatment_kind)(round % 5), -1};
        test_heat_with(*state, &soup, (test_item){0}, &chosen, &result);
        for (size_t slot = 0; slot < 4 * count; slot++)
            assert_true(sinew_weights_shares(result.weights)[slot] == 0 ||
                        sinew_skeleton_bone(skeleton, sinew_weights_bones(result.weights)[slot])->deforms);
        test_heat_free(&result);
        sinew_skeleton_destroy(skeleton);
    }
    test_outfit_free(&soup);
}

/* No plane cuts such a mesh cheaply, so a plain factorisation would take minutes and gigabytes. */
static void a_tangle_of_long_triangles_is_weighed_too(void **state) {
    test_outfit tangle = test_outfit_empty();
    uint64_t seed = 1;
    size_t count = tangle.mesh.vertex_count = tangle.mesh.triangle_count = 9000;
    for (size_t i = 0; i < count; i++)
        tangle.positions[i] = random_place(&seed, 0, 1);
    for (size_t i = 0; i < 3 * count; i++)
        tangle.indices[i] = (uint32_t)(i % 3 ? sn_random(&seed) % count : i / 3);
    sinew_skeleton *skeleton = random_skeleton(*state, &seed, 0, 1);
    tangle.skeleton = skeleton;
    test_heated result;
    test_heat(*state, &tangle, &result);
    test_heat_free(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&tangle);
}

static void a_fingertip_that_pokes_into_a_thigh_does_not_move_it(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
    sinew_skeleton *skeleton = scaled_skeleton(*state, outfit.skeleton, 1);
    int finger = test_bone(&outfit, "LeftHandThumb3");
    sinew_bone bone = *sinew_skeleton_bone(skeleton, finger);
    sinew_vec3 thigh = test_between_joints(&outfit, "LeftUpLeg", "LeftLeg", 0.3f);
    bone.tail = sn_add(thigh, sn_vec3(0.04f, 0, 0));
    assert_ok(*state, sinew_skeleton_set(*state, skeleton, finger, &bone));
    outfit.skeleton = skeleton;
    test_heated result;
    test_heat(*state, &outfit, &result);
    for (size_t vertex = 0; vertex < outfit.body.count; vertex++)
        if (sn_distance(outfit.positions[vertex], thigh) < 0.11f)
            assert_true(sinew_weights_share(result.weights, vertex, finger) == 0);
    assert_false(test_warned(*state, "joined-limbs"));
    test_heat_free(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&outfit);
}

static void a_hand_that_is_one_surface_with_a_thigh_is_a_warning(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(1.66f));
    test_heated result;
    test_heat(*state, &outfit, &result);
    assert_true(test_warned(*state, "joined-limbs"));
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static void a_hanging_arm_does_not_move_a_fat_flank(void **state) {
    sinew_sample_options options = test_person_options(ARMS_DOWN);
    options.girth = 1.5f;
    options.cell = 0.018f;
    test_outfit outfit = test_outfit_around(*state, options);
    test_heated result;
    test_heat(*state, &outfit, &result);
    for (int step = 0; step <= 6; step++) {
        sinew_hit flank, arm;
        sinew_vec3 from = test_between_joints(&outfit, "Hips", "Spine1", (float)step / 10), left = {1, 0, 0};
        assert_true(sinew_surface_cast_ray(result.surface, from, left, &flank));
        assert_true(sinew_surface_cast_ray(result.surface, sn_add_scaled(flank.position, left, 1e-3f), left, &arm));
        assert_between(test_most_on(&outfit, result.weights, (test_item){flank.vertex, 1}, SN_ARM_PARTS), 0, 0.02);
    }
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static int add_bone(sinew_context *context, sinew_skeleton *skeleton, int parent, sinew_vec3 head, sinew_vec3 tail) {
    sinew_bone bone = sinew_bone_defaults();
    bone.parent = parent;
    bone.head = head;
    bone.tail = tail;
    assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    return sinew_skeleton_bone_count(skeleton) - 1;
}

/* Two fingers, joined at the bottom. The thin one's bone is nearer to the thick one's side than its own bone is. */
static void no_finger_moves_its_neighbour_a_millimetre_away(void **state) {
    test_outfit hand = test_outfit_empty();
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    add_bone(*state, skeleton, -1, sn_vec3(0, -0.03f, 0), sn_vec3(0, -0.01f, 0));
    static const float radii[] = {0.012f, 0.005f}, places[] = {-0.0125f, 0.0055f};
    test_item fingers[2];
    for (int i = 0; i < 2; i++) {
        sinew_vec3 base = {places[i], 0, 0}, tip = {places[i], 0.08f, 0};
        fingers[i] = test_add_tube(&hand, (test_tube){tip, base, radii[i], radii[i], 2 * SN_PI, 0});
        add_bone(*state, skeleton, 0, base, tip);
        for (size_t vertex = hand.mesh.vertex_count - 25; vertex < hand.mesh.vertex_count; vertex++)
            hand.positions[vertex] = sn_vec3(0, -0.03f, 0);
    }
    hand.skeleton = skeleton;
    test_heated result;
    test_heat(*state, &hand, &result);
    assert_int_equal(sinew_surface_piece_count(result.surface), 1);
    for (int i = 0; i < 2; i++)
        for (size_t vertex = fingers[i].first; vertex < fingers[i].first + 9 * 25; vertex++)
            assert_true(sinew_weights_share(result.weights, vertex, 2 - i) == 0);
    test_heat_free(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&hand);
}

static void what_lies_beyond_the_last_bone_follows_it_fully(void **state) {
    test_outfit horn = test_outfit_empty();
    test_add_tube(&horn, (test_tube){{0.5f, 3, 0}, {0, 0, 0}, 0, 0.2f, 2 * SN_PI, 0});
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    add_bone(*state, skeleton, -1, sn_vec3(0, 0, 0), sn_vec3(0.08f, 0.5f, 0));
    add_bone(*state, skeleton, 0, sn_vec3(0.08f, 0.5f, 0), sn_vec3(0.16f, 1, 0));
    horn.skeleton = skeleton;
    test_heated result;
    test_heat(*state, &horn, &result);
    for (size_t vertex = 0; vertex < horn.mesh.vertex_count; vertex++)
        assert_true(horn.positions[vertex].y < 1.1f || sinew_weights_share(result.weights, vertex, 1) == 1);
    test_heat_free(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&horn);
}

static void long_toes_follow_the_toe_bone_fully(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    float ball = test_joint(&outfit, "LeftToeBase").z, end = test_joint(&outfit, "LeftToe_End").z;
    for (sinew_vec3 *point = outfit.positions; point < outfit.positions + outfit.body.count; point++)
        if (point->y < 0.15f && point->z > ball)
            point->z = ball + 4 * (point->z - ball);
    test_heated result;
    test_heat(*state, &outfit, &result);
    size_t beyond = 0;
    for (size_t vertex = 0; vertex < outfit.body.count; vertex++) {
        sinew_vec3 point = outfit.positions[vertex];
        if (point.y > 0.15f || point.z < end)
            continue;
        int toe = test_bone(&outfit, point.x > 0 ? "LeftToeBase" : "RightToeBase");
        assert_near(sinew_weights_share(result.weights, vertex, toe), 1, 0);
        beyond++;
    }
    assert_between(beyond, 20, 1000);
    test_heat_free(&result);
    test_outfit_free(&outfit);
}

static sinew_status weigh_outfit(sinew_context *context, void *data) {
    const test_outfit *outfit = data;
    sinew_surface *surface;
    sinew_weights *weights = NULL;
    sinew_status status = sinew_surface_create(context, &outfit->mesh, &surface);
    sinew_treatment treatments[4] = {[3] = {SINEW_TREAT_FOLLOWER, -1}};
    sinew_heat_options options = sinew_heat_defaults();
    options.treatments = treatments;
    if (status == SINEW_OK)
        status = sinew_heat_weights(context, surface, outfit->skeleton, &options, &weights);
    sinew_weights_destroy(weights);
    sinew_surface_destroy(surface);
    return status;
}

static void survives_failure_and_cancellation(void **state) {
    test_outfit person = test_outfit_around(*state, test_person_options(A_POSE)), outfit = test_outfit_empty();
    outfit.skeleton = person.skeleton;
    test_add_ball(&outfit, test_joint(&outfit, "Spine"), sn_vec3(0.8f, 0.9f, 0.2f));
    test_add_skirt(&outfit, 0);
    test_add_cape(&outfit, 0);
    test_add_sword(&outfit);
    test_sweep(weigh_outfit, &outfit, 60);
    test_outfit_free(&outfit);
    test_outfit_free(&person);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(limbs_follow_their_bones_and_blend_at_joints),
        TEST(every_thread_count_and_instruction_set_gives_the_same_bytes),
        TEST(a_dirty_mesh_at_any_scale_gets_the_clean_ones_weights),
        TEST(any_soup_at_any_scale_gets_full_rows),
        TEST(a_tangle_of_long_triangles_is_weighed_too),
        TEST(a_fingertip_that_pokes_into_a_thigh_does_not_move_it),
        TEST(a_hand_that_is_one_surface_with_a_thigh_is_a_warning),
        TEST(a_hanging_arm_does_not_move_a_fat_flank),
        TEST(no_finger_moves_its_neighbour_a_millimetre_away),
        TEST(what_lies_beyond_the_last_bone_follows_it_fully),
        TEST(long_toes_follow_the_toe_bone_fully),
        TEST(survives_failure_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
