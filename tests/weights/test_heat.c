/* Bone heat on bodies, on what they wear and hold, and on rubbish. */
#include <stdlib.h>

#include "weights/outfit.h"

#define A_POSE 0.6f
#define ARMS_DOWN 1.3f

enum { MOST_PIECES = 4096 };

typedef struct weighed {
    sinew_surface *surface;
    sinew_weights *weights;
    sinew_treatment used[MOST_PIECES];
} weighed;

/* `chosen` may be NULL; otherwise it is the treatment of `item`. */
static void weigh_with(sinew_context *context, const test_outfit *outfit, test_item item, const sinew_treatment *chosen,
                       weighed *result) {
    assert_ok(context, sinew_surface_create(context, &outfit->mesh, &result->surface));
    assert_in_range(sinew_surface_piece_count(result->surface), 1, MOST_PIECES);
    sinew_treatment given[MOST_PIECES] = {0};
    if (chosen)
        given[sinew_surface_piece_of_vertex(result->surface, item.first)] = *chosen;
    sinew_heat_options options = sinew_heat_defaults();
    options.treatments = given;
    options.used_treatments = result->used;
    assert_ok(context, sinew_heat_weights(context, result->surface, outfit->skeleton, &options, &result->weights));
    test_check_rows(result->weights);
}

static void weigh(sinew_context *context, const test_outfit *outfit, weighed *result) {
    weigh_with(context, outfit, outfit->body, NULL, result);
}

static void forget(weighed *result) {
    sinew_weights_destroy(result->weights);
    sinew_surface_destroy(result->surface);
}

static sinew_treatment_kind kind_of(const weighed *result, test_item item) {
    return result->used[sinew_surface_piece_of_vertex(result->surface, item.first)].kind;
}

static void assert_rigid(const test_outfit *outfit, const weighed *result, test_item item, const char *bone) {
    if (kind_of(result, item) != SINEW_TREAT_RIGID)
        fail_msg("the piece on %s is not rigid", bone);
    int used = result->used[sinew_surface_piece_of_vertex(result->surface, item.first)].bone;
    assert_string_equal(sinew_skeleton_bone(outfit->skeleton, used)->name, bone);
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        assert_true(sinew_weights_share(result->weights, vertex, used) == 1);
}

static float mean_change(const weighed *a, const weighed *b, test_item item) {
    float sum = 0;
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        sum += test_row_difference(a->weights, vertex, b->weights, vertex);
    return sum / (float)item.count;
}

/* The greatest difference between the two ends of an edge. */
static float roughness(const test_outfit *outfit, const weighed *result, test_item item) {
    float most = 0;
    for (size_t corner = 0; corner < 3 * outfit->mesh.triangle_count; corner++) {
        size_t from = outfit->indices[corner], to = outfit->indices[corner - corner % 3 + (corner + 1) % 3];
        if (from >= item.first && from < item.first + item.count)
            most = sn_max(most, test_row_difference(result->weights, from, result->weights, to));
    }
    return most;
}

static size_t vertex_near(const weighed *result, sinew_vec3 point) {
    sinew_hit hit;
    assert_true(sinew_surface_nearest(result->surface, point, &hit));
    return hit.vertex;
}

static sinew_vec3 between(const test_outfit *outfit, const char *from, const char *to, float t) {
    return sn_lerp(test_joint(outfit, from), test_joint(outfit, to), t);
}

static sinew_vec3 beside(const test_outfit *outfit, const char *bone, float x, float y, float z) {
    return sn_add(test_joint(outfit, bone), sn_vec3(x, y, z));
}

static test_item add_skirt(test_outfit *outfit, float thickness) {
    return test_add_tube(outfit, (test_tube){beside(outfit, "Hips", 0, 0.06f, 0), beside(outfit, "Hips", 0, -0.5f, 0),
                                             0.175f, 0.33f, 2 * SN_PI, thickness});
}

static test_item add_cape(test_outfit *outfit, float thickness) {
    return test_add_tube(outfit, (test_tube){beside(outfit, "Neck", 0, -0.03f, 0), beside(outfit, "Hips", 0, -0.3f, 0),
                                             0.19f, 0.38f, 0.8f * SN_PI, thickness});
}

static test_item add_sword(test_outfit *outfit) {
    sinew_vec3 palm = between(outfit, "RightHand", "RightHandMiddle1", 0.8f);
    return test_add_ball(outfit, sn_add(palm, sn_vec3(0, 0, 0.3f)), sn_vec3(0.012f, 0.025f, 0.45f));
}

static void limbs_follow_their_bones_and_blend_at_joints(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    weighed result;
    weigh(*state, &outfit, &result);
    static const char *const limbs[][3] = {{"LeftArm", "LeftForeArm", "LeftHand"},
                                           {"RightUpLeg", "RightLeg", "RightFoot"}};
    for (size_t i = 0; i < 2; i++) {
        for (size_t link = 0; link < 2; link++) {
            size_t middle = vertex_near(&result, between(&outfit, limbs[i][link], limbs[i][link + 1], 0.55f));
            assert_between(sinew_weights_share(result.weights, middle, test_bone(&outfit, limbs[i][link])), 0.9, 1);
            size_t joint = vertex_near(&result, test_joint(&outfit, limbs[i][1]));
            assert_between(sinew_weights_share(result.weights, joint, test_bone(&outfit, limbs[i][link])), 0.2, 0.8);
        }
    }
    for (size_t slot = 0; slot < 4 * outfit.body.count; slot++)
        assert_true(sinew_skeleton_bone(outfit.skeleton, sinew_weights_bones(result.weights)[slot])->deforms);
    forget(&result);
    test_outfit_free(&outfit);
}

static void every_thread_count_and_instruction_set_gives_the_same_bytes(void **state) {
    sinew_sample_options options = test_person_options(ARMS_DOWN);
    options.cell = 0.016f;
    test_outfit outfit = test_outfit_around(*state, options);
    add_skirt(&outfit, 0);
    add_cape(&outfit, 0.01f);
    add_sword(&outfit);
    weighed first, other;
    weigh(*state, &outfit, &first);
    for (sinew_simd simd = SINEW_SIMD_SCALAR; simd <= SINEW_SIMD_NEON; simd++) {
        sinew_context_options choice = sinew_context_defaults();
        choice.simd = simd;
        choice.threads = 2 * (int)simd - 1;
        sinew_context *context;
        if (sinew_context_create(&choice, &context) == SINEW_ERROR_UNSUPPORTED && simd != SINEW_SIMD_SCALAR)
            continue;
        weigh(context, &outfit, &other);
        size_t slots = 4 * outfit.mesh.vertex_count;
        assert_int_equal(memcmp(sinew_weights_bones(first.weights), sinew_weights_bones(other.weights), 2 * slots), 0);
        assert_memory_equal(sinew_weights_shares(first.weights), sinew_weights_shares(other.weights), 4 * slots);
        forget(&other);
        sinew_context_destroy(context);
    }
    forget(&first);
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
    weighed expected, result;
    weigh(*state, &clean, &expected);
    uint32_t *sources = malloc(3 * clean.mesh.triangle_count * sizeof *sources);
    size_t *firsts = malloc(clean.mesh.vertex_count * sizeof *firsts);
    assert_true(sources && firsts);
    static const float scales[] = {0.001f, 1000};
    for (size_t i = 0; i < 2; i++) {
        test_outfit dirty = test_outfit_empty();
        sinew_skeleton *skeleton = scaled_skeleton(*state, clean.skeleton, scales[i]);
        dirty.skeleton = skeleton;
        spoil(clean.mesh, scales[i], &dirty, sources);
        weigh(*state, &dirty, &result);
        float sum = 0;
        for (size_t vertex = 0; vertex < dirty.mesh.vertex_count; vertex++) {
            sum += test_row_difference(expected.weights, sources[vertex], result.weights, vertex);
            firsts[sources[vertex]] = vertex;
        }
        assert_between(sum / (float)dirty.mesh.vertex_count, 0, 0.01);
        for (size_t vertex = 0; vertex < dirty.mesh.vertex_count; vertex++) /* no seam can open */
            assert_memory_equal(sinew_weights_shares(result.weights) + 4 * vertex,
                                sinew_weights_shares(result.weights) + 4 * firsts[sources[vertex]], 4 * sizeof(float));
        forget(&result);
        sinew_skeleton_destroy(skeleton);
        test_outfit_free(&dirty);
    }
    free(sources);
    free(firsts);
    forget(&expected);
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
        weighed result;
        sinew_treatment chosen = {(sinew_treatment_kind)(round % 5), -1};
        weigh_with(*state, &soup, (test_item){0}, &chosen, &result);
        for (size_t slot = 0; slot < 4 * count; slot++)
            assert_true(sinew_weights_shares(result.weights)[slot] == 0 ||
                        sinew_skeleton_bone(skeleton, sinew_weights_bones(result.weights)[slot])->deforms);
        forget(&result);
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
    weighed result;
    weigh(*state, &tangle, &result);
    forget(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&tangle);
}

static void specks_eyes_and_a_shirt_cost_the_body_nothing(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    weighed bare, dressed;
    weigh(*state, &outfit, &bare);
    sinew_vec3 face = outfit.positions[vertex_near(&bare, beside(&outfit, "Head", 0.04f, 0.1f, 0.3f))];
    test_item eye = test_add_ball(&outfit, face, sn_vec3(0.014f, 0.014f, 0.014f));
    test_item tooth = test_add_ball(&outfit, beside(&outfit, "Head", 0, 0.04f, 0.05f), sn_vec3(0.02f, 0.004f, 0.004f));
    test_item speck = test_add_ball(&outfit, sn_add(between(&outfit, "LeftLeg", "LeftFoot", 0.5f), sn_vec3(0.2f, 0, 0)),
                                    sn_vec3(0.003f, 0.003f, 0.003f));
    const float gap = 0.012f, low = test_joint(&outfit, "Spine").y, high = test_joint(&outfit, "Neck").y;
    test_item shirt = test_add_layer(&outfit, outfit.sample, low, high, gap);
    weigh(*state, &outfit, &dressed);
    assert_between(mean_change(&bare, &dressed, outfit.body), 0, 0.03);
    assert_rigid(&outfit, &dressed, eye, "Head");
    assert_rigid(&outfit, &dressed, tooth, "Head");
    assert_rigid(&outfit, &dressed, speck, "LeftLeg");
    float parting = 0;
    for (size_t vertex = 0, worn = shirt.first; vertex < outfit.body.count; vertex++)
        if (outfit.positions[vertex].y >= low && outfit.positions[vertex].y <= high)
            parting += test_row_difference(dressed.weights, vertex, dressed.weights, worn++) / (float)shirt.count;
    assert_between(parting, 0, 0.1);
    forget(&bare);
    forget(&dressed);
    test_outfit_free(&outfit);
}

static void a_hanging_arm_does_not_move_a_fat_flank(void **state) {
    sinew_sample_options options = test_person_options(ARMS_DOWN);
    options.girth = 1.5f;
    options.cell = 0.018f;
    test_outfit outfit = test_outfit_around(*state, options);
    weighed result;
    weigh(*state, &outfit, &result);
    for (int step = 0; step <= 6; step++) {
        sinew_hit flank, arm;
        sinew_vec3 from = between(&outfit, "Hips", "Spine1", (float)step / 10), left = {1, 0, 0};
        assert_true(sinew_surface_cast_ray(result.surface, from, left, &flank));
        assert_true(sinew_surface_cast_ray(result.surface, sn_add_scaled(flank.position, left, 1e-3f), left, &arm));
        assert_between(test_most_on(&outfit, result.weights, (test_item){flank.vertex, 1}, SN_ARM_PARTS), 0, 0.02);
    }
    forget(&result);
    test_outfit_free(&outfit);
}

static void raised_arms_do_not_move_long_hair_or_a_hat_brim(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(-0.8f));
    test_item brim = test_add_ball(&outfit, beside(&outfit, "Head", 0, 0.17f, 0), sn_vec3(0.4f, 0.008f, 0.4f));
    test_item hair =
        test_add_tube(&outfit, (test_tube){beside(&outfit, "Head", 0, 0.15f, 0), beside(&outfit, "Head", 0, -0.4f, 0),
                                           0.12f, 0.24f, SN_PI, 0.02f});
    weighed result;
    weigh(*state, &outfit, &result);
    assert_rigid(&outfit, &result, brim, "Head");
    assert_int_equal(kind_of(&result, hair), SINEW_TREAT_CLOTH);
    assert_true(test_most_on(&outfit, result.weights, hair, SN_ARM_PARTS) == 0);
    assert_between(test_mean_on(&outfit, result.weights, (test_item){hair.first, 25}, SN_HEAD_PARTS), 0.95, 1.001);
    forget(&result);
    test_outfit_free(&outfit);
}

static void a_skirt_follows_hips_and_both_thighs_smoothly(void **state) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
        test_item skirt = add_skirt(&outfit, is_thick ? 0.01f : 0);
        weighed result;
        weigh(*state, &outfit, &result);
        assert_int_equal(kind_of(&result, skirt), SINEW_TREAT_CLOTH);
        assert_true(test_most_on(&outfit, result.weights, skirt, SN_ARM_PARTS | SN_FOOT_PARTS) == 0);
        assert_between(test_mean_on(&outfit, result.weights, (test_item){skirt.first, 25}, SN_TRUNK_PARTS), 0.7, 1.001);
        size_t front = vertex_near(&result, beside(&outfit, "Hips", 0, -0.32f, 0.3f));
        size_t side = vertex_near(&result, beside(&outfit, "Hips", 0.22f, -0.32f, 0.15f));
        assert_true(front >= skirt.first && side >= skirt.first);
        assert_between(sinew_weights_share(result.weights, front, test_bone(&outfit, "LeftUpLeg")), 0.3, 0.55);
        assert_between(sinew_weights_share(result.weights, front, test_bone(&outfit, "RightUpLeg")), 0.3, 0.55);
        assert_between(sinew_weights_share(result.weights, side, test_bone(&outfit, "LeftUpLeg")), 0.6, 1);
        assert_between(roughness(&outfit, &result, skirt), 0, 0.7);
        for (size_t row = 0; is_thick && row <= 12; row++) /* the lining stays under the cloth */
            assert_between(test_row_difference(result.weights, skirt.first + 25 * row + 9, result.weights,
                                               skirt.first + 25 * (25 - row) + 9),
                           0, 0.1);
        forget(&result);
        test_outfit_free(&outfit);
    }
}

static void a_cape_follows_the_back_and_not_the_arms(void **state) {
    for (int is_thick = 0; is_thick < 2; is_thick++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(ARMS_DOWN));
        test_item cape = add_cape(&outfit, is_thick ? 0.008f : 0);
        weighed result;
        weigh(*state, &outfit, &result);
        assert_int_equal(kind_of(&result, cape), SINEW_TREAT_CLOTH);
        assert_true(test_most_on(&outfit, result.weights, cape, SN_ARM_PARTS | SN_LEG_PARTS) == 0);
        assert_between(test_mean_on(&outfit, result.weights, cape, SN_PART(SPINE) | SN_PART(PELVIS)), 0.95, 1.001);
        assert_between(sinew_weights_share(result.weights, cape.first + 12, test_bone(&outfit, "Spine2")), 0.9, 1);
        assert_between(roughness(&outfit, &result, cape), 0, 0.4);
        forget(&result);
        test_outfit_free(&outfit);
    }
}

static void weapons_helmets_and_plates_stay_rigid(void **state) {
    static const float droops[] = {0, ARMS_DOWN};
    for (size_t i = 0; i < 2; i++) {
        test_outfit outfit = test_outfit_around(*state, test_person_options(droops[i]));
        sinew_vec3 palm = between(&outfit, "LeftHand", "LeftHandMiddle1", 0.8f);
        test_item sword = add_sword(&outfit);
        test_item jewel =
            test_add_ball(&outfit, outfit.positions[sword.first + 6 * 25 + 12], sn_vec3(0.02f, 0.02f, 0.02f));
        test_item staff = test_add_ball(&outfit, sn_vec3(palm.x, 0.9f, palm.z + 0.04f), sn_vec3(0.02f, 0.9f, 0.02f));
        test_item helmet = test_add_ball(&outfit, beside(&outfit, "Head", 0, 0.09f, 0), sn_vec3(0.14f, 0.16f, 0.15f));
        test_item greave =
            test_add_ball(&outfit, sn_add(between(&outfit, "LeftLeg", "LeftFoot", 0.3f), sn_vec3(0, 0, 0.06f)),
                          sn_vec3(0.05f, 0.14f, 0.02f));
        test_item pack =
            test_add_ball(&outfit, beside(&outfit, "Spine2", 0, 0.03f, -0.19f), sn_vec3(0.15f, 0.2f, 0.1f));
        test_item holster =
            test_add_ball(&outfit, beside(&outfit, "RightUpLeg", -0.085f, -0.2f, 0), sn_vec3(0.02f, 0.1f, 0.05f));
        weighed result;
        weigh(*state, &outfit, &result);
        assert_rigid(&outfit, &result, sword, "RightHand");
        assert_rigid(&outfit, &result, jewel, "RightHand");
        assert_rigid(&outfit, &result, staff, "LeftHand");
        assert_rigid(&outfit, &result, helmet, "Head");
        assert_rigid(&outfit, &result, greave, "LeftLeg");
        assert_rigid(&outfit, &result, pack, "Spine2");
        assert_rigid(&outfit, &result, holster, "RightUpLeg");
        forget(&result);
        test_outfit_free(&outfit);
    }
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
    weighed result;
    weigh(*state, &robot, &result);
    for (size_t i = 0; i < 10; i++)
        assert_rigid(&robot, &result, parts[i], bones[i]);
    forget(&result);
    test_outfit_free(&robot);
    test_outfit_free(&person);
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
    weighed result;
    weigh(*state, &hand, &result);
    assert_int_equal(sinew_surface_piece_count(result.surface), 1);
    for (int i = 0; i < 2; i++)
        for (size_t vertex = fingers[i].first; vertex < fingers[i].first + 9 * 25; vertex++)
            assert_true(sinew_weights_share(result.weights, vertex, 2 - i) == 0);
    forget(&result);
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
    weighed result;
    weigh(*state, &horn, &result);
    for (size_t vertex = 0; vertex < horn.mesh.vertex_count; vertex++)
        assert_true(horn.positions[vertex].y < 1.1f || sinew_weights_share(result.weights, vertex, 1) == 1);
    forget(&result);
    sinew_skeleton_destroy(skeleton);
    test_outfit_free(&horn);
}

static void a_chosen_treatment_overrules_the_guess(void **state) {
    test_outfit outfit = test_outfit_around(*state, test_person_options(A_POSE));
    weighed bare, result;
    weigh(*state, &outfit, &bare);
    test_item pad = test_add_ball(&outfit, beside(&outfit, "LeftArm", 0.09f, -0.04f, 0), sn_vec3(0.11f, 0.09f, 0.08f));

    weigh_with(*state, &outfit, pad, &(sinew_treatment){SINEW_TREAT_RIGID, test_bone(&outfit, "Hips")}, &result);
    assert_rigid(&outfit, &result, pad, "Hips");
    assert_between(mean_change(&bare, &result, outfit.body), 0, 0.01);
    forget(&result);
    weigh_with(*state, &outfit, pad, &(sinew_treatment){SINEW_TREAT_RIGID, -1}, &result);
    assert_rigid(&outfit, &result, pad, "LeftArm");
    forget(&result);
    for (sinew_treatment_kind kind = SINEW_TREAT_SKIN; kind <= SINEW_TREAT_FOLLOWER; kind += 3) {
        weigh_with(*state, &outfit, pad, &(sinew_treatment){kind, -1}, &result);
        assert_int_equal(kind_of(&result, pad), kind);
        assert_between(test_mean_on(&outfit, result.weights, pad, SN_ARM_PARTS), 0.5, 0.99);
        assert_between(mean_change(&bare, &result, outfit.body), 0, kind == SINEW_TREAT_FOLLOWER ? 1e-3 : 0.02);
        forget(&result);
    }
    sinew_treatment wrong[2] = {{SINEW_TREAT_RIGID, 1000}};
    sinew_heat_options options = sinew_heat_defaults();
    options.treatments = wrong;
    assert_fails(*state, sinew_heat_weights(*state, bare.surface, outfit.skeleton, &options, &result.weights),
                 SINEW_ERROR_ARGUMENT, "does not exist");
    assert_null(result.weights);
    forget(&bare);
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
    add_skirt(&outfit, 0);
    add_cape(&outfit, 0);
    add_sword(&outfit);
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
        TEST(specks_eyes_and_a_shirt_cost_the_body_nothing),
        TEST(a_hanging_arm_does_not_move_a_fat_flank),
        TEST(raised_arms_do_not_move_long_hair_or_a_hat_brim),
        TEST(a_skirt_follows_hips_and_both_thighs_smoothly),
        TEST(a_cape_follows_the_back_and_not_the_arms),
        TEST(weapons_helmets_and_plates_stay_rigid),
        TEST(each_part_of_a_robot_is_rigid_on_its_bone),
        TEST(no_finger_moves_its_neighbour_a_millimetre_away),
        TEST(what_lies_beyond_the_last_bone_follows_it_fully),
        TEST(a_chosen_treatment_overrules_the_guess),
        TEST(survives_failure_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
