#include <stdlib.h>

#include "soft/bodies.h"

static const sinew_vec3 ZERO = {0, 0, 0};

static sinew_soft_body *textured_ball(sinew_context *context, size_t tets, sinew_unwrap unwrap) {
    const soft_ball *ball = soft_ball_model();
    sinew_soft_body *body = soft_filled_ball(context, tets);
    assert_ok(context, sinew_soft_body_unwrap(context, body, unwrap, &ball->mesh, &ball->appearance));
    return body;
}

static void assert_kept(const sinew_soft_body *body, sinew_soft_measures before) {
    sinew_soft_measures after = sinew_soft_body_measure(body);
    assert_sound(body);
    assert_near(after.mass / before.mass, 1, 1e-5);
    assert_near(after.rest_volume / before.rest_volume, 1, 1e-5);
    assert_between(after.worst_quality, 0.01, 1);
}

static void plane_parts_a_body_and_reports_it(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 12; trial++) {
        sinew_soft_body *body = soft_block(*state, 4, 4, 4, 0.25f, sn_vec3(-0.5f, -0.5f, -0.5f));
        sinew_soft_measures before = sinew_soft_body_measure(body);
        /* Between particles, through them, and a hair beside them. */
        sinew_cut cut = soft_plane(sn_vec3(trial == 0 ? 0.1f : trial == 1 ? 0 : 1e-6f, 0, 0), sn_vec3(2, 0, 0));
        if (trial > 2)
            cut = soft_random_disc(&seed, 0.2f, 5);
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        assert_kept(body, before);
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
        const sinew_soft_event_info *event = sinew_soft_body_next_event(body);
        assert_true(event && !event->torn);
        assert_between(event->area, 1.999, trial > 2 ? 3 : 2.001);
        assert_near(sn_dot(sn_sub(event->position, cut.point), event->normal), 0, 0.01);
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        cut.point = sn_scale(event->normal, 9);
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        assert_null(sinew_soft_body_next_event(body));
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
        sinew_soft_body_destroy(body);
    }
}

static void two_hundred_discs_keep_the_volume_and_the_surface_closed(void **state) {
    sinew_soft_body *body = soft_filled_ball(*state, 2000);
    sinew_soft_measures before = sinew_soft_body_measure(body);
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.gravity = ZERO;
    sinew_soft_world *world = soft_world_of(*state, body, &options, false);
    uint64_t seed = 2;
    int opened = 0;
    for (int i = 0; i < 200; i++) {
        sinew_cut cut = soft_random_disc(&seed, 0.35f, 0.08f);
        cut.in_rest_space = i % 2;
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        opened += sinew_soft_body_next_event(body) != NULL;
        if (i % 20 == 19)
            soft_run(*state, world, 2.0f / 60, 60);
    }
    sinew_soft_buffers buffers;
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    print_message("%d cuts opened; %zu tetrahedra in %zu pieces; worst quality %g; volume %.6f\n", opened,
                  sinew_soft_body_tet_count(body), sinew_soft_body_measure(body).piece_count,
                  sinew_soft_body_measure(body).worst_quality, soft_enclosed(&buffers.mesh) / before.volume);
    assert_between(opened, 180, 200);
    assert_kept(body, before);
    assert_near(soft_enclosed(&buffers.mesh) / before.volume, 1, 0.001);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static void chopped_body_comes_to_rest_on_the_floor(void **state) {
    sinew_soft_body *body = soft_block(*state, 4, 4, 4, 0.25f, sn_vec3(-0.5f, 0, -0.5f));
    sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
    uint64_t seed = 3;
    for (int i = 0; i < 4; i++) {
        sinew_cut cut = soft_random_disc(&seed, 0.3f, 5);
        cut.point.y += 0.5f;
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        soft_run(*state, world, 0.1f, 60);
    }
    soft_run(*state, world, 4, 60);
    sinew_soft_measures measures = sinew_soft_body_measure(body);
    double energy = 0;
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        energy += particle.mass * sn_dot(particle.velocity, particle.velocity);
    }
    assert_sound(body);
    assert_between(sqrt(energy / measures.mass), 0, 0.1);
    assert_near(measures.volume / measures.rest_volume, 1, 0.02);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static void blade_cuts_partway_and_then_through_a_moving_body(void **state) {
    for (int removes = 0; removes < 2; removes++) {
        sinew_soft_body *body = soft_filled_ball(*state, 1500);
        sinew_soft_world_options options = sinew_soft_world_defaults();
        options.gravity = sn_vec3(0.1f, 0, 0.05f);
        sinew_soft_world *world = soft_world_of(*state, body, &options, false);
        sinew_soft_measures before = sinew_soft_body_measure(body);
        sinew_cut cut = sinew_cut_defaults();
        cut.shape = SINEW_CUT_BLADE;
        cut.removes = removes;
        float area = 0, removed = 0;
        for (int i = 0; i <= 40; i++) {
            float y = 0.6f - 0.03f * (float)i, x = 0.05f + 0.2f * y * y;
            memcpy(cut.blade_from, cut.blade_to, sizeof cut.blade_to);
            cut.blade_to[0] = sn_vec3(x, y, -1);
            cut.blade_to[1] = sn_vec3(x, y, 1);
            if (i > 0)
                assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
            soft_run(*state, world, 1.0f / 60, 60);
            for (const sinew_soft_event_info *event; (event = sinew_soft_body_next_event(body)); area += event->area)
                removed += event->removed_volume;
            if (i == 20) {
                assert_int_equal(sinew_soft_body_measure(body).piece_count, 1);
                assert_between(area, 0.55, removes ? 3 : 0.9);
            }
        }
        assert_sound(body);
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
        assert_near((sinew_soft_body_measure(body).rest_volume + removed) / before.rest_volume, 1, 1e-4);
        assert_between(removed, removes ? 0.03 : 0, removes ? 0.2 : 0);
        sinew_soft_world_destroy(world);
        sinew_soft_body_destroy(body);
    }
}

static void curved_or_trembling_stroke_leaves_no_crumbs_and_no_threads(void **state) {
    uint64_t seed = 8;
    for (int trial = 0; trial < 8; trial++) {
        sinew_soft_body *body = soft_block(*state, 7, 7, 3, 1.0f / 7, sn_vec3(-0.5f, -0.5f, -0.2f));
        sinew_cut cut = sinew_cut_defaults();
        cut.shape = SINEW_CUT_BLADE;
        for (int i = 0; i <= 40; i++) {
            float y = 0.6f - 0.03f * (float)i;
            float x =
                0.02f * (float)trial + (trial % 2 ? 0.2f * sinf(5 * y) : sn_random_between(&seed, -0.015f, 0.015f));
            memcpy(cut.blade_from, cut.blade_to, sizeof cut.blade_to);
            cut.blade_to[0] = sn_vec3(x, y, -1);
            cut.blade_to[1] = sn_vec3(x, y, 1);
            if (i > 0)
                assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        }
        assert_sound(body);
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
        sinew_soft_body_destroy(body);
    }
}

static void everything_can_be_cut_away(void **state) {
    sinew_soft_body *body = soft_block(*state, 1, 1, 1, 1, ZERO);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
    sinew_cut cut = soft_plane(sn_vec3(0.5f, 0, 0), sn_vec3(1, 0, 0));
    cut.removes = true;
    assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
    soft_run(*state, world, 0.1f, 60);
    sinew_soft_buffers buffers;
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    assert_int_equal(buffers.mesh.triangle_count + sinew_soft_body_tet_count(body), 0);
    cut.normal = ZERO;
    assert_fails(*state, sinew_soft_body_cut(*state, body, &cut), SINEW_ERROR_ARGUMENT, "normal");
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static void bar_tears_only_past_its_limit(void **state) {
    sinew_soft_body *body = soft_block(*state, 8, 2, 2, 0.125f, ZERO);
    sinew_soft_measures before = sinew_soft_body_measure(body);
    sinew_soft_material material = sinew_soft_material_defaults();
    material.tear_strain = 0.4f;
    assert_ok(*state, sinew_soft_body_set_material(*state, body, -1, &material));
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.gravity = ZERO;
    sinew_soft_world *world = soft_world_of(*state, body, &options, false);
    for (int step = 0; step < 120; step++) {
        for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
            sinew_vec3 rest = sinew_soft_body_particle(body, i).rest;
            if (rest.x == 0 || rest.x == 1)
                sinew_soft_body_pin(body, i, sn_vec3(rest.x * (1 + 0.01f * (float)step), rest.y, rest.z));
        }
        soft_run(*state, world, 1.0f / 60, 60);
        assert_false(step < 25 && sinew_soft_body_next_event(body));
    }
    const sinew_soft_event_info *event = sinew_soft_body_next_event(body);
    assert_true(event && event->torn);
    assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
    assert_kept(body, before);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static sinew_vec2 uv_seen(const sinew_soft_body *body, sinew_vec3 from) {
    sinew_soft_hit hit;
    assert_true(sinew_soft_body_pick(body, from, sn_scale(from, -1), &hit));
    return hit.uv;
}

static void texture_stays_put_through_cuts(void **state) {
    enum { RAYS = 300 };
    for (sinew_unwrap unwrap = SINEW_UNWRAP_SOURCE; unwrap <= SINEW_UNWRAP_BOX; unwrap++) {
        sinew_soft_body *body = textured_ball(*state, 400, unwrap);
        sinew_vec3 eyes[RAYS];
        sinew_vec2 seen[RAYS];
        uint64_t seed = 4;
        for (int i = 0; i < RAYS; i++) {
            eyes[i] = sn_unit(soft_random_disc(&seed, 1, 1).point);
            seen[i] = uv_seen(body, eyes[i]);
        }
        for (int i = 0; i < 8; i++) {
            sinew_cut cut = soft_random_disc(&seed, 0.3f, i % 2 ? 5 : 0.3f);
            assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        }
        for (int i = 0; i < RAYS; i++) {
            assert_near(uv_seen(body, eyes[i]).x, seen[i].x, 1e-5);
            assert_near(uv_seen(body, eyes[i]).y, seen[i].y, 1e-5);
        }
        sinew_soft_body_destroy(body);
    }
}

static bool within(sinew_ranges list, size_t index) {
    for (size_t i = 0; i < list.count; i++)
        if (index >= list.ranges[i].first && index - list.ranges[i].first < list.ranges[i].count)
            return true;
    return false;
}

/* A host's copy of the buffers, which it brings up to date from the ranges alone. */
typedef struct mirror {
    sinew_vec3 positions[30000];
    sinew_vec2 uvs[30000];
    uint32_t materials[10000];
} mirror;

static size_t follow(mirror *copy, const sinew_soft_buffers *buffers) {
    size_t repainted = 0;
    for (size_t i = 0; i < buffers->mesh.vertex_count; i++) {
        if (within(buffers->moved, i))
            copy->positions[i] = buffers->mesh.positions[i];
        if (within(buffers->repainted, i))
            copy->uvs[i] = buffers->appearance.uvs[i];
        if (within(buffers->remade, i / 3))
            copy->materials[i / 3] = buffers->appearance.triangle_materials[i / 3];
        repainted += within(buffers->repainted, i);
    }
    assert_memory_equal(copy->positions, buffers->mesh.positions, buffers->mesh.vertex_count * sizeof(sinew_vec3));
    assert_memory_equal(copy->uvs, buffers->appearance.uvs, buffers->mesh.vertex_count * sizeof(sinew_vec2));
    assert_memory_equal(copy->materials, buffers->appearance.triangle_materials, buffers->mesh.triangle_count * 4);
    return repainted;
}

static void ranges_cover_what_changed_and_little_more(void **state) {
    sinew_soft_body *body = textured_ball(*state, 3000, SINEW_UNWRAP_SOURCE);
    mirror *copy = calloc(1, sizeof *copy);
    sinew_soft_buffers buffers;
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    size_t whole = follow(copy, &buffers);
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    assert_int_equal(buffers.moved.count + buffers.repainted.count + buffers.remade.count, 0);
    uint64_t seed = 6;
    for (int i = 0; i < 10; i++) {
        sinew_cut cut = soft_random_disc(&seed, 1, 0.12f);
        cut.point = sn_scale(sn_unit(cut.point), 0.45f);
        cut.removes = i % 3 == 2;
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
        assert_between(follow(copy, &buffers), 1, (double)whole / 3);
    }
    free(copy);
    sinew_soft_body_destroy(body);
}

static void opened_faces_take_the_planes_uvs_and_the_inside_material(void **state) {
    sinew_soft_body *body = soft_block(*state, 3, 3, 3, 1.0f / 3, ZERO);
    sinew_cut cut = soft_plane(sn_vec3(0.5f, 0.5f, 0.5f), sn_vec3(0, 0, 1));
    assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
    sinew_soft_buffers buffers;
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    assert_string_equal(buffers.appearance.materials[1].name, "Inside");
    for (size_t i = 0; i < buffers.mesh.vertex_count; i++) {
        sinew_vec3 at = buffers.mesh.positions[i];
        sinew_vec2 uv = buffers.appearance.uvs[i];
        bool inside = fabsf(at.z - 0.5f) < 1e-6f && fabsf(buffers.appearance.normals[i].z) > 0.9f;
        assert_int_equal(buffers.appearance.triangle_materials[i / 3], inside);
        if (inside)
            assert_near(hypotf(uv.x - 0.5f, uv.y - 0.5f), sn_distance(at, cut.point), 1e-5);
    }
    sinew_soft_body_destroy(body);
}

static float longest_skin_edge(const sinew_soft_buffers *buffers) {
    float longest = 0;
    for (size_t i = 0; i < 3 * buffers->mesh.triangle_count; i++)
        longest = sn_max(longest, sn_distance(buffers->mesh.positions[buffers->mesh.indices[i]],
                                              buffers->mesh.positions[buffers->mesh.indices[i / 3 * 3 + (i + 1) % 3]]));
    return longest;
}

static float skin_area(const sinew_soft_buffers *buffers) {
    float area = 0;
    for (size_t i = 0; i < buffers->mesh.triangle_count; i++) {
        const uint32_t *at = &buffers->mesh.indices[3 * i];
        const sinew_vec3 *points = buffers->mesh.positions;
        if (buffers->appearance.triangle_materials[i] == 0)
            area += sn_length(sn_cross(sn_sub(points[at[1]], points[at[0]]), sn_sub(points[at[2]], points[at[0]]))) / 2;
    }
    return area;
}

/* Moves each piece bodily to a place of its own, far from the others. */
static void scatter(sinew_soft_body *body) {
    size_t count = sinew_soft_body_particle_count(body);
    size_t *pieces = malloc(count * sizeof *pieces);
    for (size_t i = 0; i < count; i++)
        pieces[i] = i;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < 4 * sinew_soft_body_tet_count(body); i++) {
            sinew_soft_tet tet = sinew_soft_body_tet(body, i / 4);
            size_t *own = &pieces[tet.corners[i % 4]], next = pieces[tet.corners[(i + 1) % 4]];
            changed |= next < *own;
            *own = sn_min_size(*own, next);
        }
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t seed = pieces[i];
        sinew_soft_body_set_particle(
            body, i, sn_add(sinew_soft_body_particle(body, i).rest, soft_random_disc(&seed, 20, 1).point), ZERO);
    }
    free(pieces);
}

static void riding_mesh_follows_and_is_cut_with_the_body(void **state) {
    const soft_ball *ball = soft_ball_model();
    uint64_t seed = 7;
    for (int trial = 0; trial < 6; trial++) {
        sinew_soft_body *body = soft_filled_ball(*state, 500);
        sinew_soft_buffers buffers;
        assert_ok(*state, sinew_soft_body_embed(*state, body, &ball->mesh, &ball->appearance));
        assert_ok(*state, sinew_soft_body_detail(*state, body, &buffers));
        for (size_t i = 0; i < BALL_VERTICES; i++) {
            assert_points_near(buffers.mesh.positions[i], ball->positions[i], 1e-5);
            assert_points_near(buffers.appearance.normals[i], ball->normals[i], 1e-3);
        }
        float area = skin_area(&buffers);
        for (int i = 0; i < 3; i++) {
            sinew_cut cut = soft_random_disc(&seed, 0.2f, 5);
            cut.removes = trial == 5 && i == 1;
            assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        }
        scatter(body);
        assert_ok(*state, sinew_soft_body_detail(*state, body, &buffers));
        assert_between(longest_skin_edge(&buffers), 0, 0.5);
        assert_between(skin_area(&buffers) / area, trial == 5 ? 0.6 : 0.999, 1.001);
        assert_memory_equal(&buffers.appearance.uvs[40], &ball->uvs[40], trial == 5 ? 0 : sizeof(sinew_vec2));
        sinew_soft_body_destroy(body);
    }
}

static sinew_status use_everything(sinew_context *context, sinew_soft_body *body, sinew_soft_world *world) {
    const soft_ball *ball = soft_ball_model();
    sinew_cut cut = soft_plane(sn_vec3(0.1f, 0, 0), sn_vec3(1, 0.2f, 0.1f)),
              removal = soft_plane(ZERO, sn_vec3(0, 1, 0));
    sinew_soft_buffers buffers;
    removal.removes = true;
    sinew_status status = sinew_soft_body_unwrap(context, body, SINEW_UNWRAP_SOURCE, &ball->mesh, &ball->appearance);
    status = status ? status : sinew_soft_body_embed(context, body, &ball->mesh, &ball->appearance);
    status = status ? status : sinew_soft_world_add(context, world, body);
    status = status ? status : sinew_soft_body_cut(context, body, &cut);
    status = status ? status : sinew_soft_body_cut(context, body, &removal);
    status = status ? status : sinew_soft_world_step(context, world, 0.01f);
    status = status ? status : sinew_soft_body_detail(context, body, &buffers);
    assert_sound(body);
    return status;
}

static sinew_status whole_life(sinew_context *context, void *data) {
    (void)data;
    sinew_soft_body *body;
    sinew_soft_world *world = NULL;
    sinew_status status = sinew_soft_body_fill(context, &soft_ball_model()->mesh, 100, &body);
    status = status ? status : sinew_soft_world_create(context, NULL, &world);
    status = status ? status : use_everything(context, body, world);
    sinew_soft_body_destroy(body);
    sinew_soft_world_destroy(world);
    return status;
}

static void failed_allocation_and_cancellation_leave_it_sound(void **state) {
    (void)state;
    test_sweep(whole_life, NULL, 15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(plane_parts_a_body_and_reports_it),
        TEST(two_hundred_discs_keep_the_volume_and_the_surface_closed),
        TEST(chopped_body_comes_to_rest_on_the_floor),
        TEST(blade_cuts_partway_and_then_through_a_moving_body),
        TEST(curved_or_trembling_stroke_leaves_no_crumbs_and_no_threads),
        TEST(everything_can_be_cut_away),
        TEST(bar_tears_only_past_its_limit),
        TEST(texture_stays_put_through_cuts),
        TEST(ranges_cover_what_changed_and_little_more),
        TEST(opened_faces_take_the_planes_uvs_and_the_inside_material),
        TEST(riding_mesh_follows_and_is_cut_with_the_body),
        TEST(failed_allocation_and_cancellation_leave_it_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
