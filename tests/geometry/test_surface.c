#include "geometry/network.h"
#include "geometry/sort.h"
#include "geometry/surface.h"
#include "support/testing.h"

enum { SOUP_TRIANGLES = 700, SOUP_VERTICES = 3 * SOUP_TRIANGLES };

typedef struct soup {
    sinew_vec3 positions[SOUP_VERTICES];
    uint32_t indices[SOUP_VERTICES];
} soup;

static sinew_vec3 random_point(uint64_t *seed, float reach) {
    float x = sn_random_between(seed, -reach, reach), y = sn_random_between(seed, -reach, reach);
    return sn_vec3(x, y, sn_random_between(seed, -reach, reach));
}

static sinew_mesh random_soup(soup *arrays, uint64_t seed) {
    for (uint32_t i = 0; i < SOUP_VERTICES; i++) {
        arrays->positions[i] =
            i % 3 ? sn_add(arrays->positions[i - 1], random_point(&seed, 0.2f)) : random_point(&seed, 1);
        arrays->indices[i] = i;
    }
    return (sinew_mesh){arrays->positions, SOUP_VERTICES, arrays->indices, SOUP_TRIANGLES};
}

static const sinew_vec3 cube_corners[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                          {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
static const uint32_t cube_indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                        2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};

static void unindexed_noisy_doubled_triangles_weld(void **state) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        sinew_vec3 positions[75], stretch = sn_add(sn_vec3(2, 2, 2), random_point(&seed, 1));
        uint32_t indices[75];
        for (uint32_t i = 0; i < 75; i++) {
            uint32_t corner = cube_indices[i < 36 ? i : i < 72 ? 71 - i : 0];
            positions[i] = sn_add(sn_mul(cube_corners[corner], stretch), random_point(&seed, 5e-6f));
            indices[i] = i;
        }
        sinew_surface *surface;
        assert_ok(*state, sinew_surface_create(*state, &(sinew_mesh){positions, 75, indices, 25}, &surface));
        assert_int_equal(surface->vertex_count, 8);
        assert_int_equal(surface->triangle_count, 12);
        assert_int_equal(surface->piece_count, 1);
        assert_int_equal(surface->neighbour_starts[8], 36);
        for (size_t i = 0; i < 75; i++)
            assert_true(surface->source_of[surface->welded_of[i]] <= i);
        sinew_surface_destroy(surface);
    }
}

static void pieces_follow_source_order_and_adopt_strays(void **state) {
    const sinew_vec3 positions[] = {{9, 0, 0}, {8, 0, 0}, {9, 1, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 2, 0}};
    sinew_surface *surface;
    assert_ok(*state,
              sinew_surface_create(*state, &(sinew_mesh){positions, 7, (uint32_t[]){3, 4, 5, 0, 1, 2}, 2}, &surface));
    assert_int_equal(sinew_surface_piece_count(surface), 2);
    for (size_t i = 0; i < 7; i++)
        assert_int_equal(sinew_surface_piece_of_vertex(surface, i), i >= 3);
    sinew_surface_destroy(surface);
}

static void empty_and_broken_meshes(void **state) {
    sinew_surface *surface;
    sinew_hit hit;
    for (size_t vertices = 0; vertices < 3; vertices++) {
        assert_ok(*state, sinew_surface_create(*state, &(sinew_mesh){cube_corners, vertices, NULL, 0}, &surface));
        assert_false(sinew_surface_nearest(surface, sn_vec3(0, 0, 0), &hit));
        assert_false(sinew_surface_cast_ray(surface, sn_vec3(0, 0, 0), sn_vec3(1, 0, 0), &hit));
        sinew_surface_destroy(surface);
    }
    assert_fails(*state, sinew_surface_create(*state, &(sinew_mesh){cube_corners, 7, cube_indices, 12}, &surface),
                 SINEW_ERROR_MALFORMED, "uses vertex 7");
    assert_fails(*state, sinew_surface_create(*state, &(sinew_mesh){&(sinew_vec3){0, NAN, 0}, 1, NULL, 0}, &surface),
                 SINEW_ERROR_MALFORMED, "finite");
}

static void rays_along_edges_hit_and_a_holed_box_encloses(void **state) {
    sinew_surface *surface;
    assert_ok(*state, sinew_surface_create(*state, &(sinew_mesh){cube_corners, 8, cube_indices, 11}, &surface));
    sinew_hit hit;
    assert_true(sinew_surface_cast_ray(surface, sn_vec3(0, 0, 5), sn_vec3(0, 0, -3), &hit));
    assert_near(hit.distance, 4, 1e-5);
    assert_true(sinew_surface_cast_ray(surface, sn_vec3(1, 1, 5), sn_vec3(0, 0, -1), &hit));
    assert_int_equal(hit.vertex, 7);
    assert_true(sn_bvh_inside(surface->bvh, sn_vec3(0.1f, 0, -0.1f)));
    assert_false(sn_bvh_inside(surface->bvh, sn_vec3(0, 0.51f, 0)));
    sinew_surface_destroy(surface);
}

static bool in_even_piece(void *user, uint32_t triangle) {
    const sinew_surface *surface = user;
    return surface->piece_of[surface->indices[3 * triangle]] % 2 == 0;
}

static void queries_agree_with_trying_every_triangle(void **state) {
    static soup arrays;
    static sn_bvh *singles[SOUP_TRIANGLES];
    sinew_mesh mesh = random_soup(&arrays, 7);
    sinew_surface *surface;
    assert_ok(*state, sinew_surface_create(*state, &mesh, &surface));
    for (size_t i = 0; i < SOUP_TRIANGLES; i++)
        assert_ok(*state, sn_bvh_build(&surface->memory,
                                       &(sinew_mesh){surface->positions, SOUP_VERTICES, surface->indices + 3 * i, 1},
                                       &singles[i]));
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        sinew_vec3 point = random_point(&seed, 0.6f), direction = sn_unit(random_point(&seed, 1));
        float first = INFINITY, nearest = INFINITY;
        sn_bvh_hit hit;
        for (uint32_t i = 0; i < SOUP_TRIANGLES; i++) {
            if (sn_bvh_ray(singles[i], point, direction, INFINITY, NULL, NULL, &hit))
                first = sn_min(first, hit.distance);
            assert_true(sn_bvh_nearest(singles[i], point, INFINITY, NULL, NULL, &hit));
            assert_true(hit.distance <= sn_distance(point, surface->positions[surface->indices[3 * i + 1]]) + 1e-6f);
            nearest = in_even_piece(surface, i) ? sn_min(nearest, hit.distance) : nearest;
        }
        assert_int_equal(sn_bvh_ray(surface->bvh, point, direction, INFINITY, NULL, NULL, &hit), first < INFINITY);
        assert_true(first == INFINITY || hit.distance == first);
        assert_true(sn_bvh_nearest_by_group(surface->bvh, point, INFINITY, in_even_piece, surface, &hit));
        assert_near(hit.distance, nearest, 1e-6);
        assert_false(sn_bvh_nearest(surface->bvh, point, nearest * 0.99f, in_even_piece, surface, &hit));
    }
    sinew_surface_destroy(surface);
}

static void numbers_sort_at_any_length(void **state) {
    (void)state;
    uint64_t seed = 5;
    uint32_t numbers[300];
    for (size_t count = 0; count < SN_COUNT(numbers); count++) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = (uint32_t)(sn_random(&seed) % 200);
        size_t kept = sn_sort_distinct(numbers, count);
        for (size_t i = 1; i < kept; i++)
            assert_true(numbers[i - 1] < numbers[i]);
    }
}

/* Against many sweeps of Gauss-Seidel in doubles, on a sheet with sources from faint to firm. */
static void the_network_solver_agrees_with_relaxation(void **state) {
    enum { SIDE = 26, COUNT = SIDE * SIDE, TERMINALS = 6 };
    static sinew_vec3 positions[COUNT];
    static uint32_t indices[6 * COUNT];
    static uint16_t terminals[COUNT][SN_NETWORK_SLOTS];
    static float values[COUNT][SN_NETWORK_SLOTS];
    static double expected[COUNT][TERMINALS];
    uint64_t seed = 5;
    sinew_mesh mesh = {positions, COUNT, indices, 0};
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t row = i / SIDE, quad[6] = {i, i + 1, i + SIDE, i + 1, i + SIDE + 1, i + SIDE};
        positions[i] = sn_add(sn_vec3((float)(i % SIDE), (float)row, 0), random_point(&seed, 0.3f));
        if (i % SIDE + 1 < SIDE && row + 1 < SIDE) {
            memcpy(indices + 3 * mesh.triangle_count, quad, sizeof quad);
            mesh.triangle_count += 2;
        }
        terminals[i][0] = (uint16_t)(sn_random(&seed) % TERMINALS);
        values[i][0] = i % 7 ? 0 : powf(10, sn_random_between(&seed, -4, 3));
    }
    sinew_surface *surface;
    assert_ok(*state, sinew_surface_create(*state, &mesh, &surface));
    sn_arena arena = sn_arena_make(*state);
    sn_network network = {.terminals = &terminals[0][0], .values = &values[0][0]};
    assert_ok(*state, sn_network_from_surface(&arena, surface, &(sn_link){3, COUNT - 5, 2}, 1, &network));
    for (size_t step = 0; step < (size_t)1000 * COUNT; step++) {
        size_t vertex = step % COUNT;
        double sums[TERMINALS] = {0}, total = sums[terminals[vertex][0]] = values[vertex][0];
        for (uint32_t edge = network.edge_starts[vertex]; edge < network.edge_starts[vertex + 1]; edge++) {
            total += network.conductances[edge];
            for (int t = 0; t < TERMINALS; t++)
                sums[t] += network.conductances[edge] * expected[network.edge_ends[edge]][t];
        }
        for (int t = 0; t < TERMINALS; t++)
            expected[vertex][t] = sums[t] / total;
    }
    assert_ok(*state, sn_network_solve(*state, &network));
    for (size_t vertex = 0; vertex < COUNT; vertex++) {
        for (size_t slot = 0; slot < SN_NETWORK_SLOTS && values[vertex][slot] > 0; slot++)
            expected[vertex][terminals[vertex][slot]] -= values[vertex][slot];
        for (int t = 0; t < TERMINALS; t++)
            assert_near(expected[vertex][t], 0, 1e-3);
    }
    sn_arena_free(&arena);
    sinew_surface_destroy(surface);
}

static sinew_status create_surface(sinew_context *context, void *mesh) {
    sinew_surface *surface;
    sinew_status status = sinew_surface_create(context, mesh, &surface);
    sinew_surface_destroy(surface);
    return status;
}

static void survives_failure_and_cancellation(void **state) {
    (void)state;
    static soup arrays;
    sinew_mesh mesh = random_soup(&arrays, 9);
    test_sweep(create_surface, &mesh, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unindexed_noisy_doubled_triangles_weld),
        TEST(pieces_follow_source_order_and_adopt_strays),
        TEST(empty_and_broken_meshes),
        TEST(rays_along_edges_hit_and_a_holed_box_encloses),
        TEST(queries_agree_with_trying_every_triangle),
        TEST(numbers_sort_at_any_length),
        TEST(the_network_solver_agrees_with_relaxation),
        TEST(survives_failure_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
