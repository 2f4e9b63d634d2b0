#include <stdlib.h>

#include "base/system.h"
#include "soft/bodies.h"

static const sinew_vec3 ZERO = {0, 0, 0};
static const float GRAVITY = 9.81f;

static void set_material(sinew_context *context, sinew_soft_body *body, sinew_soft_law law, float young,
                         float poisson) {
    sinew_soft_material material = sinew_soft_material_defaults();
    material.law = law;
    material.young_modulus = young;
    material.poisson_ratio = poisson;
    material.damping = 20;
    assert_ok(context, sinew_soft_body_set_material(context, body, -1, &material));
}

static void pin_above(sinew_soft_body *body, float height) {
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++)
        if (sinew_soft_body_particle(body, i).rest.y > height)
            sinew_soft_body_pin(body, i, sinew_soft_body_particle(body, i).rest);
}

/* How far the particles that rest below a height have sunk, on average. */
static float sag_below(const sinew_soft_body *body, float height) {
    float sum = 0, count = 0;
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        sum += particle.rest.y < height ? particle.rest.y - particle.position.y : 0;
        count += particle.rest.y < height;
    }
    return sum / count;
}

static sinew_vec3 centre_of(const sinew_soft_body *body) {
    sinew_vec3 sum = ZERO;
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++)
        sum = sn_add_scaled(sum, sinew_soft_body_particle(body, i).position, sinew_soft_body_particle(body, i).mass);
    return sn_scale(sum, 1 / (float)sinew_soft_body_measure(body).mass);
}

static sinew_soft_world_options weightless(void) {
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.gravity = ZERO;
    return options;
}

static void finish(sinew_soft_world *world, sinew_soft_body *body) {
    assert_sound(body);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

typedef struct hanging {
    sinew_soft_law law;
    float young, poisson;
    int steps_per_second, substeps;
    float height; /* of its foot */
} hanging;

/* A filled bar 1 m long, over the textbook's density * gravity * length^2 / (2 * Young's modulus). */
static float stretch_over_textbook(sinew_context *context, hanging bar) {
    sinew_soft_body *block = soft_block(context, 1, 5, 1, 0.2f, sn_vec3(0, bar.height, 0)), *body;
    sinew_soft_buffers buffers;
    assert_ok(context, sinew_soft_body_surface(context, block, &buffers));
    assert_ok(context, sinew_soft_body_fill(context, &buffers.mesh, 800, &body));
    sinew_soft_body_destroy(block);
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.substeps = bar.substeps;
    options.bodies_collide = false;
    set_material(context, body, bar.law, bar.young, bar.poisson);
    pin_above(body, bar.height + 0.995f);
    sinew_soft_world *world = soft_world_of(context, body, &options, false);
    soft_run(context, world, 0.8f, bar.steps_per_second);
    float ratio = sag_below(body, bar.height + 0.005f) / (1000 * GRAVITY / (2 * bar.young));
    print_message("law %d, E %g, nu %g, %d steps of %d substeps, at %g m: %.3f\n", bar.law, bar.young, bar.poisson,
                  bar.steps_per_second, sinew_soft_world_substeps(world), bar.height, ratio);
    finish(world, body);
    return ratio;
}

static void hanging_bar_stretches_as_the_textbook_says(void **state) {
    static const hanging BARS[] = {
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0, 60},          {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.3f, 60},
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.49f, 60},      {SINEW_SOFT_NEO_HOOKEAN, 2e6f, 0.45f, 60},
        {SINEW_SOFT_EDGES_AND_VOLUME, 2e5f, 0.45f, 60},
    };
    for (size_t i = 0; i < sizeof BARS / sizeof *BARS; i++)
        assert_near(stretch_over_textbook(*state, BARS[i]), 1, 0.1);
}

static void stiffness_depends_on_neither_the_step_nor_the_place(void **state) {
    float usual = stretch_over_textbook(*state, (hanging){SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.45f, 60});
    static const hanging BARS[] = {
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.45f, 20},
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.45f, 500},
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.45f, 60, 40},
        {SINEW_SOFT_NEO_HOOKEAN, 2e5f, 0.45f, 60, 0, 500},
    };
    assert_near(usual, 1, 0.1);
    for (size_t i = 0; i < sizeof BARS / sizeof *BARS; i++)
        assert_near(stretch_over_textbook(*state, BARS[i]), usual, 0.03);
}

static void regions_have_their_own_materials(void **state) {
    sinew_soft_body *body = soft_block(*state, 2, 12, 2, 1.0f / 12, ZERO);
    uint8_t regions[240];
    for (size_t i = 0; i < 240; i++) {
        sinew_soft_tet tet = sinew_soft_body_tet(body, i);
        float sum = 0;
        for (int k = 0; k < 4; k++)
            sum += sinew_soft_body_particle(body, tet.corners[k]).rest.y;
        regions[i] = sum / 4 < 0.5f ? 7 : 0;
    }
    set_material(*state, body, SINEW_SOFT_NEO_HOOKEAN, 8e5f, 0.3f);
    sinew_soft_material lower = sinew_soft_body_material(body, 0);
    lower.young_modulus = 1e5f;
    lower.density = 2000;
    assert_ok(*state, sinew_soft_body_set_regions(*state, body, regions));
    assert_ok(*state, sinew_soft_body_set_material(*state, body, 7, &lower));
    assert_near(sinew_soft_body_measure(body).mass, 1500.0 / 36, 1e-3);
    pin_above(body, 0.999f);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, false);
    soft_run(*state, world, 1, 60);
    float textbook = GRAVITY * (2000 * 0.125f / 1e5f + (2000 * 0.25f + 1000 * 0.125f) / 8e5f);
    assert_near(sag_below(body, 0.001f) / textbook, 1, 0.1);
    finish(world, body);
}

/* The worst error in the distance between two particles, so that it does not matter how the body has turned. */
static float shape_error(const sinew_soft_body *body) {
    float worst = 0;
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        for (size_t k = i % 7; k < i; k += 7) {
            sinew_soft_particle a = sinew_soft_body_particle(body, i), b = sinew_soft_body_particle(body, k);
            worst = sn_max(worst, fabsf(sn_distance(a.position, b.position) - sn_distance(a.rest, b.rest)));
        }
    }
    return worst;
}

static void flattened_or_scrambled_body_recovers(void **state) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 4; trial++) {
        sinew_soft_body *body = trial < 2 ? soft_filled_ball(*state, 600) : soft_block(*state, 6, 3, 3, 1.0f / 6, ZERO);
        for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
            sinew_vec3 rest = sinew_soft_body_particle(body, i).rest, anywhere = soft_random_disc(&seed, 0.5f, 1).point;
            sinew_soft_body_set_particle(body, i, trial % 2 ? anywhere : sn_vec3(rest.x, 0, rest.z), ZERO);
        }
        sinew_soft_world_options options = weightless();
        sinew_soft_world *world = soft_world_of(*state, body, &options, false);
        soft_run(*state, world, 1.5f, 60);
        sinew_soft_measures measures = sinew_soft_body_measure(body);
        assert_int_equal(measures.inverted_count, 0);
        assert_between(shape_error(body), 0, 0.01);
        finish(world, body);
    }
}

static void body_rests_on_the_floor_with_its_volume_and_weight(void **state) {
    for (int trial = 0; trial < 3; trial++) {
        float size = trial == 0 ? 1 : trial == 1 ? 0.05f : 5;
        sinew_soft_body *body = soft_block(*state, 4, 4, 4, size / 4, sn_vec3(0, 0.05f * size, 0));
        sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
        soft_run(*state, world, 3 * sqrtf(sn_max(size, 0.5f)), 60);
        sinew_soft_measures measures = sinew_soft_body_measure(body);
        print_message("volume %g\n", measures.volume / measures.rest_volume);
        assert_near(measures.volume / measures.rest_volume, 1, 0.02);
        assert_near(measures.low.y, 0, 1e-4 * size);
        assert_near(sinew_soft_world_tool_force(world, 0).y / (measures.mass * GRAVITY), -1, 0.05);
        finish(world, body);
    }
}

static void damping_does_not_slow_a_fall(void **state) {
    sinew_soft_body *body = soft_block(*state, 2, 2, 2, 0.5f, ZERO);
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.drag = 0;
    set_material(*state, body, SINEW_SOFT_NEO_HOOKEAN, 0, 0.45f);
    sinew_soft_world *world = soft_world_of(*state, body, &options, false);
    soft_run(*state, world, 1, 60);
    assert_near(sag_below(body, 2), GRAVITY / 2, 0.05);
    finish(world, body);
}

static void friction_holds_on_a_gentle_slope_and_slides_on_a_steep_one(void **state) {
    for (int steep = 0; steep < 2; steep++) {
        sinew_soft_body *body = soft_block(*state, 4, 1, 4, 0.25f, ZERO);
        sinew_soft_world_options options = sinew_soft_world_defaults();
        options.gravity.x = GRAVITY * (steep ? 0.9f : 0.4f);
        sinew_soft_world *world = soft_world_of(*state, body, &options, true);
        soft_run(*state, world, 1, 60);
        assert_near(centre_of(body).x - 0.5f, steep ? (0.9f - 0.6f) * GRAVITY / 2 : 0, steep ? 0.15 : 0.02);
        finish(world, body);
    }
}

static void pins_travel_and_a_hand_feels_the_weight(void **state) {
    sinew_soft_body *body = soft_block(*state, 3, 3, 3, 0.1f, ZERO);
    set_material(*state, body, SINEW_SOFT_NEO_HOOKEAN, 0, 0.45f);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, false);
    sinew_soft_body_pin(body, 0, sn_vec3(0.01f, 0, 0));
    soft_run(*state, world, 0.05f, 60);
    assert_points_near(sinew_soft_body_particle(body, 0).position, sn_vec3(0.01f, 0, 0), 0);
    sinew_soft_body_unpin(body, 0);
    sinew_soft_body_grab(body, 2, sn_vec3(0.15f, 0.3f, 0.15f), 0.15f);
    for (int i = 1; i <= 30; i++) {
        sinew_soft_body_move_grab(body, 2, sn_vec3(0.15f, 0.3f + 0.01f * (float)i, 0.15f));
        soft_run(*state, world, 1.0f / 60, 60);
    }
    soft_run(*state, world, 1.5f, 60);
    assert_near(centre_of(body).y, 0.45, 0.04);
    assert_near(sinew_soft_body_grab_force(body, 2).y / (27 * GRAVITY), -1, 0.05);
    sinew_soft_body_release(body, 2);
    soft_run(*state, world, 0.5f, 60);
    assert_between(centre_of(body).y, -2, -0.5);
    finish(world, body);
}

static void stitches_hold_a_cut_shut(void **state) {
    sinew_soft_body *body = soft_block(*state, 2, 4, 2, 0.1f, ZERO);
    sinew_cut cut = soft_plane(sn_vec3(0, 0.2f, 0), sn_vec3(0, 1, 0));
    assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
    pin_above(body, 0.399f);
    size_t count = sinew_soft_body_particle_count(body), pairs[9][2], made = 0;
    for (size_t i = 0; i < count * count; i++) {
        size_t a = i / count, b = i % count;
        if (a < b && sn_distance(sinew_soft_body_particle(body, a).rest, sinew_soft_body_particle(body, b).rest) == 0) {
            assert_ok(*state, sinew_soft_body_stitch(*state, body, a, b, 0));
            memcpy(pairs[made++], (size_t[]){a, b}, sizeof pairs[0]);
        }
    }
    sinew_soft_world *world = soft_world_of(*state, body, NULL, false);
    soft_run(*state, world, 0.5f, 60);
    assert_between(sag_below(body, 0.001f), 0, 0.03);
    for (size_t i = 0; i < made; i++)
        sinew_soft_body_unstitch(body, pairs[i][1], pairs[i][0]);
    soft_run(*state, world, 0.5f, 60);
    assert_between(sag_below(body, 0.001f), 1, 1.5);
    assert_fails(*state, sinew_soft_body_stitch(*state, body, 0, count, 0), SINEW_ERROR_ARGUMENT, "two different");
    finish(world, body);
}

/* Both are thinner than a tetrahedron, and aimed between the particles. */
static void moving_sphere_and_capsule_dent_it_and_feel_it(void **state) {
    for (sinew_tool_shape shape = SINEW_TOOL_SPHERE; shape <= SINEW_TOOL_CAPSULE; shape++) {
        sinew_soft_body *body = soft_block(*state, 4, 2, 4, 0.1f, ZERO);
        sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
        sinew_soft_tool tool = sinew_soft_tool_defaults();
        tool.shape = shape;
        tool.radius = 0.02f;
        for (int i = 0; i < 90; i++) {
            tool.point = sn_vec3(0.23f, 0.23f - 0.002f * (float)sn_min_int(i, 20), 0.17f);
            tool.end = sn_add(tool.point, sn_vec3(0, 0, 0.5f));
            assert_ok(*state, sinew_soft_world_set_tool(*state, world, 5, &tool));
            soft_run(*state, world, 1.0f / 60, 60);
            assert_true(i > 0 || sn_length(sinew_soft_world_tool_force(world, 5)) == 0);
        }
        sinew_soft_hit hit;
        assert_true(sinew_soft_body_pick(body, tool.point, sn_vec3(0, -1, 0), &hit));
        assert_near(hit.distance, 0.02, 0.003);
        float pressed = sinew_soft_world_tool_force(world, 5).y;
        assert_between(pressed, 50, 5000);
        assert_near(-sinew_soft_world_tool_force(world, 0).y / (pressed + 32 * GRAVITY), 1, 0.1);
        finish(world, body);
    }
}

static void bodies_and_cut_pieces_stack(void **state) {
    sinew_soft_body *lower = soft_block(*state, 4, 4, 4, 0.1f, ZERO);
    sinew_soft_body *upper = soft_block(*state, 3, 2, 3, 0.09f, sn_vec3(0.06f, 0.5f, 0.07f));
    sinew_cut cut = soft_plane(sn_vec3(0, 0.17f, 0), sn_vec3(0.1f, 1, 0));
    assert_ok(*state, sinew_soft_body_cut(*state, lower, &cut));
    assert_int_equal(sinew_soft_body_measure(lower).piece_count, 2);
    sinew_soft_world *world = soft_world_of(*state, lower, NULL, true);
    assert_ok(*state, sinew_soft_world_add(*state, world, upper));
    assert_fails(*state, sinew_soft_world_add(*state, world, upper), SINEW_ERROR_ARGUMENT, "already");
    soft_run(*state, world, 2, 60);
    assert_near(sinew_soft_body_measure(lower).high.y, 0.39, 0.02);
    assert_near(sinew_soft_body_measure(upper).low.y, 0.38, 0.025);
    sinew_soft_body_destroy(upper);
    finish(world, lower);
}

/* A slit makes a flap of the top, which sags through the rest if nothing stops it. */
static void body_collides_with_itself(void **state) {
    float sags[2];
    for (int collides = 0; collides < 2; collides++) {
        sinew_soft_body *body = soft_block(*state, 10, 3, 2, 0.1f, ZERO);
        sinew_cut cut = soft_plane(sn_vec3(1, 0.2f, 0.1f), sn_vec3(0, 1, 0));
        cut.shape = SINEW_CUT_DISC;
        cut.radius = 0.8f;
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 1);
        sinew_soft_world_options options = sinew_soft_world_defaults();
        options.bodies_collide = collides;
        sinew_soft_world *world = soft_world_of(*state, body, &options, true);
        soft_run(*state, world, 1, 60);
        sags[collides] = 0.3f - sinew_soft_body_particle(body, 10 + 11 * 3).position.y;
        finish(world, body);
    }
    assert_between(sags[0], 0.1, 0.3);
    assert_between(sags[1], 0, 0.02);
}

static uint64_t hash_of_a_run(int threads, sinew_simd simd) {
    sinew_context_options options = sinew_context_defaults();
    options.threads = threads;
    options.simd = simd;
    sinew_context *context;
    assert_int_equal(sinew_context_create(&options, &context), SINEW_OK);
    sinew_soft_body *body = soft_filled_ball(context, 5000);
    sinew_soft_world *world = soft_world_of(context, body, NULL, false);
    sinew_cut cut = soft_plane(ZERO, sn_vec3(1, 2, 3));
    pin_above(body, 0.3f);
    soft_run(context, world, 2.0f / 60, 60);
    assert_ok(context, sinew_soft_body_cut(context, body, &cut));
    set_material(context, body, SINEW_SOFT_EDGES_AND_VOLUME, 0, 0.45f);
    soft_run(context, world, 2.0f / 60, 60);
    uint64_t hash = soft_hash(body);
    finish(world, body);
    sinew_context_destroy(context);
    return hash;
}

static void same_bits_at_any_thread_count_and_instruction_set(void **state) {
    (void)state;
    assert_int_equal(hash_of_a_run(3, SINEW_SIMD_BEST), hash_of_a_run(1, SINEW_SIMD_SCALAR));
}

static void *counting_allocate(void *count, size_t size, size_t alignment) {
    ++*(_Atomic long *)count;
    return sn_system_allocator().allocate(NULL, size, alignment);
}

static void step_and_redraw_allocate_nothing(void **state) {
    (void)state;
    _Atomic long count = 0;
    sinew_context_options options = sinew_context_defaults();
    options.allocator = (sinew_allocator){counting_allocate, sn_system_allocator().release, (void *)&count};
    options.threads = 2;
    sinew_context *context;
    assert_int_equal(sinew_context_create(&options, &context), SINEW_OK);
    sinew_soft_body *body = soft_block(context, 8, 6, 8, 0.1f, ZERO);
    sinew_cut cut = soft_plane(sn_vec3(0, 0.33f, 0), sn_vec3(0.2f, 1, 0));
    sinew_soft_buffers buffers;
    assert_ok(context, sinew_soft_body_cut(context, body, &cut));
    assert_ok(context, sinew_soft_body_surface(context, body, &buffers));
    sinew_soft_world *world = soft_world_of(context, body, NULL, true);
    long before = count;
    sinew_soft_body_grab(body, 0, sn_vec3(0, 0.6f, 0), 0.1f);
    soft_run(context, world, 0.1f, 60);
    assert_ok(context, sinew_soft_body_surface(context, body, &buffers));
    assert_int_equal(count, before);
    finish(world, body);
    sinew_context_destroy(context);
}

static void wrong_settings_are_refused(void **state) {
    sinew_soft_body *body = soft_block(*state, 1, 1, 1, 1, ZERO);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, false);
    sinew_soft_material material = sinew_soft_material_defaults();
    sinew_soft_tool tool = sinew_soft_tool_defaults();
    material.poisson_ratio = 0.5f;
    tool.shape = SINEW_TOOL_SPHERE;
    assert_fails(*state, sinew_soft_body_set_material(*state, body, 0, &material), SINEW_ERROR_ARGUMENT, "Poisson");
    assert_fails(*state, sinew_soft_world_set_tool(*state, world, 0, &tool), SINEW_ERROR_ARGUMENT, "radius");
    assert_fails(*state, sinew_soft_world_step(*state, world, NAN), SINEW_ERROR_ARGUMENT, "from 0 to 1");
    finish(world, body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(hanging_bar_stretches_as_the_textbook_says),
        TEST(stiffness_depends_on_neither_the_step_nor_the_place),
        TEST(regions_have_their_own_materials),
        TEST(flattened_or_scrambled_body_recovers),
        TEST(body_rests_on_the_floor_with_its_volume_and_weight),
        TEST(damping_does_not_slow_a_fall),
        TEST(friction_holds_on_a_gentle_slope_and_slides_on_a_steep_one),
        TEST(pins_travel_and_a_hand_feels_the_weight),
        TEST(stitches_hold_a_cut_shut),
        TEST(moving_sphere_and_capsule_dent_it_and_feel_it),
        TEST(bodies_and_cut_pieces_stack),
        TEST(body_collides_with_itself),
        TEST(same_bits_at_any_thread_count_and_instruction_set),
        TEST(step_and_redraw_allocate_nothing),
        TEST(wrong_settings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
