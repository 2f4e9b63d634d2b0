/* Solids on a grid, against slow and obvious ways to get the same answers. */
#include "geometry/voxels.h"
#include "rig/people.h"

static sn_voxels random_solid(sn_arena *arena, uint64_t seed, int percent) {
    sn_voxels voxels;
    sinew_vec3 high = {(float)(5 + seed % 7), (float)(6 + seed % 3), 7};
    assert_ok(arena->context, sn_voxels_create(arena, sn_vec3(0, 0, 0), high, sn_vec3(0, 0, 0), 1, &voxels));
    for (int cell = 0; cell < voxels.count; cell++) {
        sinew_vec3 point = sn_voxels_middle(&voxels, cell);
        bool within = sn_distance(sn_lower(sn_upper(point, sn_vec3(0, 0, 0)), high), point) == 0;
        voxels.depth[cell] = (float)(within && (int)(sn_random(&seed) % 100) < percent);
    }
    assert_ok(arena->context, sn_voxels_measure_depth(arena->context, &voxels));
    return voxels;
}

/* At 40 cells a unit. It frees the model. */
static sn_voxels solid_of(sn_arena *arena, people_model *model) {
    sinew_mesh mesh = people_mesh(model);
    sinew_vec3 low, high, zero = {0};
    sn_voxels voxels;
    sn_bounds(mesh.positions, mesh.vertex_count, &low, &high);
    assert_ok(arena->context, sn_voxels_create(arena, low, high, zero, 40, &voxels));
    assert_ok(arena->context, sn_voxels_fill(arena->context, &mesh, zero, 40, &voxels));
    people_free(model);
    return voxels;
}

static void depth_is_the_distance_to_the_nearest_empty_cell(void **state) {
    sn_arena arena = sn_arena_make(*state);
    for (uint64_t seed = 0; seed < 4; seed++) {
        sn_voxels voxels = random_solid(&arena, seed, 100 - 2 * (int)seed);
        for (int cell = 0; cell < voxels.count; cell += 3) {
            float least = INFINITY;
            for (int other = 0; other < voxels.count; other++)
                if (voxels.depth[other] == 0)
                    least =
                        sn_min(least, sn_distance(sn_voxels_middle(&voxels, cell), sn_voxels_middle(&voxels, other)));
            assert_near(voxels.depth[cell], least, 1e-5);
        }
    }
    sn_arena_free(&arena);
}

static void paths_are_shortest_and_reach_exactly_one_group(void **state) {
    sn_arena arena = sn_arena_make(*state);
    for (uint64_t seed = 0; seed < 20; seed++) {
        sn_voxels voxels = random_solid(&arena, seed, 6 + (int)seed);
        sn_groups groups;
        sn_paths paths;
        int steps[SN_VOXEL_NEIGHBOURS];
        float lengths[SN_VOXEL_NEIGHBOURS];
        sn_voxels_neighbours(&voxels, steps, lengths);
        assert_ok(*state, sn_voxels_group(&arena, &voxels, 1, INFINITY, &groups));
        sn_run start = groups.runs[groups.run_count / 2];
        assert_ok(*state, sn_voxels_paths(&arena, &voxels, (sn_path_options){.source = start.begin}, &paths));
        assert_int_equal(paths.reached, groups.sizes[start.group]);
        for (int i = 0; i < groups.run_count; i++)
            assert_int_equal(paths.distance[groups.runs[i].begin] < INFINITY, groups.runs[i].group == start.group);
        for (int i = 1; i < paths.reached; i++) {
            float least = INFINITY;
            for (int k = 0; k < SN_VOXEL_NEIGHBOURS; k++)
                least = sn_min(least, paths.distance[paths.order[i] + steps[k]] + lengths[k]);
            assert_near(paths.distance[paths.order[i]], least, 1e-4);
            assert_true(paths.distance[paths.order[i]] >= paths.distance[paths.order[i - 1]]);
        }
    }
    sn_arena_free(&arena);
}

static void an_open_tube_is_filled_a_wire_kept_and_a_sheet_dropped(void **state) {
    sn_arena arena = sn_arena_make(*state);
    people_model model = {0};
    people_add_tube(&model, sn_vec3(0, 0, 0), sn_vec3(0, 1, 0), 0.25f, 0.25f, false);
    people_add_ball(&model, sn_vec3(0, 1, 0), sn_vec3(0.26f, 0.26f, 0.26f));
    people_add_tube(&model, sn_vec3(0, 0.51f, 0.01f), sn_vec3(1, 0.51f, 0.01f), 0.002f, 0.002f, true);
    people_add_box(&model, sn_vec3(0, 0.5f, -0.51f), sn_vec3(0.7f, 0.7f, 0.001f));
    sn_voxels voxels = solid_of(&arena, &model);
    assert_near(sn_voxels_depth(&voxels, sn_vec3(0, 20, 0)), 10, 0.6);
    assert_near(sn_voxels_run(&voxels, sn_vec3(0, 20, 0), sn_vec3(1, 0, 0)), 40, 1);
    assert_int_equal(sn_voxels_nearest(&voxels, sn_vec3(0, 20, -20), 4), -1);
    sn_arena_free(&arena);
}

static void near_parts_are_bridged_far_ones_dropped_and_limbs_end_in_tips(void **state) {
    sn_arena arena = sn_arena_make(*state);
    people_model model = {0};
    people_add_ball(&model, sn_vec3(0, 0, 0), sn_vec3(0.2f, 0.2f, 0.2f));
    people_add_box(&model, sn_vec3(0.6f, 0, 0), sn_vec3(0.6f, 0.11f, 0.11f));
    people_add_box(&model, sn_vec3(0, 0.4f, 0), sn_vec3(0.11f, 0.5f, 0.11f));
    people_add_box(&model, sn_vec3(0, 0, 0.9f), sn_vec3(0.11f, 0.11f, 0.11f));
    sn_voxels voxels = solid_of(&arena, &model);
    assert_false(sn_voxels_solid(&voxels, sn_vec3(10, 0, 0)));
    assert_ok(*state, sn_voxels_join(*state, &voxels));
    assert_true(sn_voxels_solid(&voxels, sn_vec3(10, 0, 0)));
    assert_false(sn_voxels_solid(&voxels, sn_vec3(0, 0, 36)));
    sn_paths paths;
    sn_tip tips[8];
    int count;
    assert_ok(*state,
              sn_voxels_paths(&arena, &voxels,
                              (sn_path_options){.source = sn_voxels_cell_at(&voxels, sn_vec3(0, 0, 0))}, &paths));
    assert_ok(*state, sn_voxels_tips(*state, &voxels, &paths, 4, tips, 8, &count));
    assert_int_equal(count, 2);
    assert_points_near(sn_voxels_middle(&voxels, tips[0].cell), sn_vec3(36, 0, 0), 3.2);
    assert_points_near(sn_voxels_middle(&voxels, tips[1].cell), sn_vec3(0, 26, 0), 3.2);
    sn_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(depth_is_the_distance_to_the_nearest_empty_cell),
        TEST(paths_are_shortest_and_reach_exactly_one_group),
        TEST(an_open_tube_is_filled_a_wire_kept_and_a_sheet_dropped),
        TEST(near_parts_are_bridged_far_ones_dropped_and_limbs_end_in_tips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
