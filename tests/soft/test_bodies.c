/* Making bodies: filling, UVs, ties and files. */
#include <stdio.h>
#include <stdlib.h>

#include "soft/bodies.h"

static const sinew_vec3 ZERO = {0, 0, 0};

static void face_table_and_slots_are_as_documented(void **state) {
    static const int FACES[4][3] = {{1, 3, 2}, {0, 2, 3}, {0, 3, 1}, {0, 1, 2}};
    static const sinew_vec3 POINTS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 12; i++) {
        assert_int_equal(sinew_tet_face_corner(i / 3, i % 3), FACES[i / 3][i % 3]);
        assert_int_equal(sinew_tet_uv_slot(5, i / 3, i % 3), 60 + i);
    }
    for (uint32_t flip = 0; flip < 2; flip++) {
        sinew_soft_body *body;
        sinew_soft_buffers buffers;
        sinew_tet_mesh mesh = {POINTS, 4, (uint32_t[]){flip, !flip, 2, 3}, 1};
        assert_ok(*state, sinew_soft_body_create(*state, &mesh, &body));
        assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
        assert_sound(body);
        assert_near(soft_enclosed(&buffers.mesh), 1.0 / 6, 1e-6);
        sinew_soft_body_destroy(body);
    }
}

static void bad_tetrahedra_are_refused(void **state) {
    static const sinew_vec3 POINTS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}};
    static const struct {
        uint32_t corners[8];
        const char *message;
    } CASES[] = {{{0, 1, 2, 3, 0, 1, 2, 4}, "Tetrahedron 1 (counting from 0) is degenerate"},
                 {{0, 1, 2, 3, 0, 1, 3, 3}, "degenerate"},
                 {{0, 1, 2, 3, 1, 2, 3, 5}, "index 5"},
                 {{0, 1, 2, 3, 3, 2, 1, 0}, "overlap"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        sinew_soft_body *body;
        assert_fails(*state, sinew_soft_body_create(*state, &(sinew_tet_mesh){POINTS, 5, CASES[i].corners, 2}, &body),
                     SINEW_ERROR_MALFORMED, CASES[i].message);
        assert_null(body);
    }
}

static void fill_gives_about_the_count_in_good_shapes(void **state) {
    const sinew_mesh *whole = &soft_ball_model()->mesh;
    sinew_mesh holed = *whole;
    holed.triangle_count -= 2 * (size_t)BALL_SEGMENTS;
    for (size_t wanted = 300; wanted < 10000; wanted *= 3) {
        sinew_soft_body *body;
        assert_ok(*state, sinew_soft_body_fill(*state, wanted == 2700 ? &holed : whole, wanted, &body));
        sinew_soft_measures measures = sinew_soft_body_measure(body);
        assert_sound(body);
        assert_near((double)sinew_soft_body_tet_count(body) / (double)wanted, 1, wanted < 1000 ? 0.3 : 0.12);
        assert_near(measures.rest_volume / soft_enclosed(whole), 1, wanted < 1000 ? 0.05 : 0.02);
        assert_between(measures.worst_quality, 0.2, 1);
        assert_int_equal(measures.piece_count, 1);
        sinew_soft_body_destroy(body);
    }
}

static void creases_that_cross_the_lattice_are_not_notched(void **state) {
    sinew_soft_body *block = soft_block(*state, 1, 1, 1, 1, ZERO), *body;
    sinew_quat turn = sn_quat_about(sn_unit(sn_vec3(1, 2, 3)), 0.7f);
    for (size_t i = 0; i < 8; i++)
        sinew_soft_body_set_particle(block, i, sn_rotate(turn, sinew_soft_body_particle(block, i).rest), ZERO);
    sinew_soft_buffers buffers;
    assert_ok(*state, sinew_soft_body_surface(*state, block, &buffers));
    assert_ok(*state, sinew_soft_body_fill(*state, &buffers.mesh, 2000, &body));
    assert_sound(body);
    assert_near(sinew_soft_body_measure(body).rest_volume, 1, 0.005);
    sinew_soft_body_destroy(body);
    sinew_soft_body_destroy(block);
}

static void legs_thinner_than_a_cell_stay_on_and_apart(void **state) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_ANIMAL);
    options.cell = 0.03f;
    sinew_sample *animal;
    assert_ok(*state, sinew_sample_create(*state, &options, &animal));
    sinew_mesh mesh = sinew_sample_mesh(animal);
    for (size_t wanted = 1500; wanted <= 3000; wanted += 1500) {
        sinew_soft_body *body;
        assert_ok(*state, sinew_soft_body_fill(*state, &mesh, wanted, &body));
        assert_sound(body);
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 1);
        assert_near(sinew_soft_body_measure(body).low.y, 0, 0.04);
        sinew_cut cut = soft_plane(sn_vec3(0, 0.2f, 0), sn_vec3(0, 1, 0));
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 5);
        sinew_soft_body_destroy(body);
    }
    sinew_sample_destroy(animal);
}

static void flat_and_open_sheets_are_refused(void **state) {
    static const sinew_vec3 POINTS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 1, 1}, {0, 1, 1}};
    const sinew_mesh *ball = &soft_ball_model()->mesh;
    const sinew_mesh sheets[] = {
        {POINTS, 6, (uint32_t[]){0, 1, 2, 2, 1, 3}, 2},
        {POINTS, 6, (uint32_t[]){0, 1, 4, 0, 4, 5}, 2},
        {POINTS, 6, (uint32_t[]){0, 1, 2, 2, 1, 3, 2, 3, 4, 2, 4, 5}, 4},
        {ball->positions, ball->vertex_count, ball->indices, ball->triangle_count / 4},
    };
    for (size_t i = 0; i < sizeof sheets / sizeof *sheets; i++) {
        sinew_soft_body *body;
        assert_fails(*state, sinew_soft_body_fill(*state, &sheets[i], 1000, &body), SINEW_ERROR_UNSUITABLE,
                     "open sheet");
    }
}

static sinew_soft_body *unwrapped_ball(sinew_context *context, sinew_unwrap unwrap, sinew_soft_buffers *buffers) {
    const soft_ball *ball = soft_ball_model();
    sinew_soft_body *body = soft_filled_ball(context, 1000);
    assert_ok(context, sinew_soft_body_unwrap(context, body, unwrap, &ball->mesh, &ball->appearance));
    assert_ok(context, sinew_soft_body_surface(context, body, buffers));
    return body;
}

static sinew_vec2 true_uv(sinew_vec3 point) {
    float turn = atan2f(point.x, point.z) / (2 * SN_PI);
    return (sinew_vec2){turn < 0 ? turn + 1 : turn, acosf(sn_unit(point).y) / SN_PI};
}

static float uv_distance(sinew_vec2 a, sinew_vec2 b) { return hypotf(a.x - b.x, a.y - b.y); }

static void source_uvs_do_not_smear_across_the_seam(void **state) {
    sinew_soft_buffers buffers;
    sinew_soft_body *body = unwrapped_ball(*state, SINEW_UNWRAP_AUTO, &buffers);
    const sinew_vec2 *uvs = buffers.appearance.uvs;
    for (size_t i = 0; i < buffers.mesh.vertex_count; i++) {
        sinew_vec3 point = buffers.mesh.positions[i];
        if (fabsf(point.y) < 0.4f)
            assert_between(uv_distance(uvs[i], uvs[i / 3 * 3 + (i + 1) % 3]), 0, 0.2);
        if (fabsf(point.y) < 0.4f && point.z < 0.2f)
            assert_between(uv_distance(uvs[i], true_uv(point)), 0, 0.01);
    }
    sinew_soft_body_destroy(body);
}

static void atlas_cells_are_congruent_apart_and_baked(void **state) {
    sinew_soft_buffers buffers;
    sinew_soft_body *body = unwrapped_ball(*state, SINEW_UNWRAP_ATLAS, &buffers);
    sinew_image picture = buffers.appearance.materials[0].texture;
    const sinew_vec2 *uvs = buffers.appearance.uvs;
    const sinew_vec3 *points = buffers.mesh.positions;
    float scale = uv_distance(uvs[0], uvs[1]) / sn_distance(points[0], points[1]), side = (float)picture.width;
    sinew_vec3(*bounds)[2] = calloc(buffers.mesh.triangle_count, sizeof *bounds);
    for (size_t t = 0; t < buffers.mesh.triangle_count; t++) {
        sinew_vec3 texels[3], middle = ZERO, centre = ZERO;
        for (size_t k = 0, i = 3 * t; k < 3; k++, i++) {
            size_t next = 3 * t + (k + 1) % 3;
            assert_near(uv_distance(uvs[i], uvs[next]) / sn_distance(points[i], points[next]) / scale, 1, 1e-3);
            texels[k] = sn_vec3(uvs[i].x * side, uvs[i].y * side, 0);
            middle = sn_add_scaled(middle, texels[k], 1.0f / 3);
            centre = sn_add_scaled(centre, points[i], 1.0f / 3);
        }
        assert_true(sn_cross(sn_sub(texels[1], texels[0]), sn_sub(texels[2], texels[0])).z < 0);
        sn_bounds(texels, 3, &bounds[t][0], &bounds[t][1]);
        assert_true(bounds[t][0].x >= 2 && bounds[t][0].y >= 2 && sn_largest(bounds[t][1]) <= side - 1.99f);
        for (size_t other = 0; other < t; other++)
            assert_true(sn_largest(sn_upper(sn_sub(bounds[t][0], bounds[other][1]),
                                            sn_sub(bounds[other][0], bounds[t][1]))) > 3.99f);
        const uint8_t *texel = &picture.pixels[4 * ((size_t)middle.y * (size_t)picture.width + (size_t)middle.x)];
        if (centre.z < 0.2f && fabsf(centre.y) < 0.4f)
            assert_between(uv_distance((sinew_vec2){texel[0] / 255.0f, texel[1] / 255.0f}, true_uv(centre)), 0, 0.02);
    }
    free(bounds);
    sinew_soft_body_destroy(body);
}

/* A tetrahedron with one face on the surface has no reason for its slots to disagree. */
static void box_and_cut_uvs_fill_every_slot_of_a_corner(void **state) {
    sinew_soft_buffers buffers;
    sinew_soft_body *body = unwrapped_ball(*state, SINEW_UNWRAP_BOX, &buffers);
    size_t checked[2] = {0};
    for (int after_cut = 0; after_cut < 2; after_cut++) {
        for (size_t i = 0; i < sinew_soft_body_tet_count(body); i++) {
            sinew_soft_tet tet = sinew_soft_body_tet(body, i);
            int shown = 0, own = 0;
            for (int face = 0; face < 4; face++) {
                shown += tet.materials[face] >= 0;
                own = tet.materials[face] >= 0 ? face : own;
            }
            for (int k = 0; k < 3 * 12 && shown == 1 && tet.materials[own] == after_cut; k++) {
                if (sinew_tet_face_corner(k % 12 / 3, k % 3) != sinew_tet_face_corner(own, k / 12))
                    continue;
                assert_memory_equal(&sinew_soft_body_uvs(body)[sinew_tet_uv_slot(i, k % 12 / 3, k % 3)],
                                    &sinew_soft_body_uvs(body)[sinew_tet_uv_slot(i, own, k / 12)], sizeof(sinew_vec2));
                checked[after_cut]++;
            }
        }
        sinew_cut cut = soft_plane(sn_vec3(0.05f, 0, 0), sn_vec3(1, 0.3f, 0));
        assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
    }
    assert_true(checked[0] > 900 && checked[1] > 900);
    sinew_soft_body_destroy(body);
}

static sinew_soft_body *saved_and_loaded(sinew_context *context, sinew_soft_body *body) {
    sinew_soft_body *loaded;
    assert_ok(context, sinew_soft_body_save(context, body, test_scratch_path("body.softbody")));
    assert_ok(context, sinew_soft_body_load(context, test_scratch_path("body.softbody"), NULL, &loaded));
    assert_int_equal(soft_hash(loaded), soft_hash(body));
    return loaded;
}

/* Of every triangle's places, UVs and material, in whatever order the triangles come. */
static uint64_t hash_drawing(const sinew_soft_buffers *buffers) {
    uint64_t sum = 0;
    for (size_t t = 0; t < buffers->mesh.triangle_count; t++) {
        uint64_t hash = buffers->appearance.triangle_materials[t];
        for (const uint32_t *at = &buffers->mesh.indices[3 * t]; at < &buffers->mesh.indices[3 * t + 3]; at++) {
            hash = sn_hash(hash, &buffers->mesh.positions[*at], sizeof(sinew_vec3));
            hash = sn_hash(hash, &buffers->appearance.uvs[*at], sizeof(sinew_vec2));
        }
        sum += hash;
    }
    sinew_image picture = buffers->appearance.materials[0].texture;
    return sn_hash(sum, picture.pixels, 4 * (size_t)picture.width * (size_t)picture.height);
}

static void uvs_come_back_exactly_after_unwrap_save_load_and_rebuild(void **state) {
    const soft_ball *ball = soft_ball_model();
    for (sinew_unwrap unwrap = SINEW_UNWRAP_SOURCE; unwrap <= SINEW_UNWRAP_BOX; unwrap++) {
        sinew_soft_buffers before, after;
        sinew_soft_body *body = unwrapped_ball(*state, unwrap, &before);
        assert_ok(*state, sinew_soft_body_embed(*state, body, &ball->mesh, &ball->appearance));
        uint64_t seed = unwrap;
        for (int cuts = 0; cuts < 2; cuts++) {
            sinew_soft_body *loaded = saved_and_loaded(*state, body);
            assert_ok(*state, sinew_soft_body_surface(*state, body, &before));
            assert_ok(*state, sinew_soft_body_surface(*state, loaded, &after));
            assert_int_equal(hash_drawing(&after), hash_drawing(&before));
            assert_ok(*state, sinew_soft_body_detail(*state, body, &before));
            assert_ok(*state, sinew_soft_body_detail(*state, loaded, &after));
            assert_int_equal(hash_drawing(&after), hash_drawing(&before));
            sinew_soft_body_destroy(loaded);
            for (int i = 0; i < 4; i++) {
                sinew_cut cut = soft_random_disc(&seed, 0.3f, i ? 0.25f : 5);
                cut.removes = i == 3;
                assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
            }
        }
        sinew_soft_body_destroy(body);
    }
}

/* The ball, tied to one upright bone. */
static sinew_soft_body *tied_ball(sinew_context *context) {
    const sinew_mesh *mesh = &soft_ball_model()->mesh;
    sinew_soft_body *body = soft_filled_ball(context, 800);
    sinew_skeleton *skeleton;
    sinew_weights *weights;
    sinew_bone bone = sinew_bone_defaults();
    bone.name = "Spine";
    bone.head = sn_vec3(0, -0.2f, 0);
    bone.tail = sn_vec3(0, 0.2f, 0);
    uint16_t bones[BALL_VERTICES] = {0};
    float shares[BALL_VERTICES];
    for (size_t i = 0; i < BALL_VERTICES; i++)
        shares[i] = 1;
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    assert_ok(context, sinew_weights_create(context, BALL_VERTICES, 1, bones, shares, &weights));
    assert_ok(context, sinew_soft_body_tie(context, body, skeleton, mesh, weights, NULL));
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
    return body;
}

/* The least and the most that any particle lies from where the bone would put it. */
static sinew_vec2 lag_behind(const sinew_soft_body *body, float x) {
    sinew_vec2 lag = {INFINITY, 0};
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        float off = sn_distance(particle.position, sn_add(particle.rest, sn_vec3(x, 0, 0)));
        lag = (sinew_vec2){sn_min(lag.x, off), sn_max(lag.y, off)};
    }
    return lag;
}

static void tied_flesh_jiggles_settles_and_falls_when_cut_off(void **state) {
    sinew_soft_body *made = tied_ball(*state), *body = saved_and_loaded(*state, made);
    sinew_soft_body_destroy(made);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, false);
    sinew_matrix pose = SN_MATRIX_IDENTITY;
    for (int i = 1; i <= 3; i++) {
        pose.rows[0][3] = 0.04f * (float)i;
        sinew_soft_body_pose(body, &pose, false);
        soft_run(*state, world, 1.0f / 60, 60);
    }
    assert_between(lag_behind(body, 0.12f).x, 0, 1e-6);
    assert_between(lag_behind(body, 0.12f).y, 0.03, 0.2);
    soft_run(*state, world, 2, 60);
    assert_between(lag_behind(body, 0.12f).y, 0, 0.02);
    sinew_cut cut = soft_plane(sn_vec3(0.35f, 0, 0), sn_vec3(1, -0.3f, 0));
    assert_ok(*state, sinew_soft_body_cut(*state, body, &cut));
    soft_run(*state, world, 0.6f, 60);
    assert_between(lag_behind(body, 0.12f).x, 0, 1e-6);
    assert_between(lag_behind(body, 0.12f).y, 1, 3);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static void first_version_of_the_body_file_still_loads(void **state) {
    sinew_soft_body *body;
    sinew_soft_buffers buffers;
    assert_ok(*state,
              sinew_soft_body_load(*state, test_source_path("tests/fixtures/soft/version1.softbody"), NULL, &body));
    assert_ok(*state, sinew_soft_body_detail(*state, body, &buffers));
    assert_sound(body);
    assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
    assert_near(sinew_soft_body_measure(body).mass, 500.0 / 6, 1e-3);
    assert_near(sinew_soft_body_material(body, 3).young_modulus, 12345, 0);
    assert_true(sinew_soft_body_particle(body, 1).pinned && !sinew_soft_body_particle(body, 0).pinned);
    assert_int_equal(buffers.appearance.materials[0].texture.pixels[1], 200);
    assert_near(buffers.appearance.uvs[1].x, 0.75, 0);
    sinew_soft_body_destroy(body);
}

static sinew_status load_bytes(sinew_context *context, const char *name, const void *data, size_t size,
                               sinew_soft_body **body) {
    test_write_file(test_scratch_path(name), data, size);
    return sinew_soft_body_load(context, test_scratch_path(name), NULL, body);
}

static void damaged_or_later_body_file_is_refused(void **state) {
    size_t size;
    char *file = test_read_file(test_source_path("tests/fixtures/soft/version1.softbody"), &size);
    sinew_soft_body *body;
    for (size_t kept = 0; kept < size; kept += size / 20)
        assert_fails(*state, load_bytes(*state, "a.softbody", file, kept, &body), SINEW_ERROR_MALFORMED, "a.softbody");
    file[100] ^= 1;
    assert_fails(*state, load_bytes(*state, "a.softbody", file, size, &body), SINEW_ERROR_MALFORMED, "damaged");
    file[8] = 2;
    assert_fails(*state, load_bytes(*state, "a.softbody", file, size, &body), SINEW_ERROR_UNSUPPORTED, "Update Sinew");
    free(file);
}

/* Each holds two tetrahedra of opposite orientation, in regions 1 and 7, with a volume of a half. */
static void every_tetrahedral_format_gives_the_same_body(void **state) {
    static const char *const NAMES[] = {"zero.node",  "one.ele",      "text22.msh", "binary22.msh",
                                        "text41.msh", "binary41.msh", "one.mesh",   "zero.mesh",
                                        "text2.vtk",  "binary2.vtk",  "text51.vtk", "binary51.vtk"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        char relative[64];
        snprintf(relative, sizeof relative, "fuzz/seeds/tets/%s", NAMES[i]);
        sinew_soft_body *body;
        assert_ok(*state, sinew_soft_body_load(*state, test_source_path(relative), NULL, &body));
        assert_sound(body);
        assert_int_equal(sinew_soft_body_tet_count(body), 2);
        assert_near(sinew_soft_body_measure(body).rest_volume, 0.5, 1e-6);
        assert_true(sinew_soft_body_tet(body, 0).region == 1 && sinew_soft_body_tet(body, 1).region == 7);
        sinew_soft_body_destroy(body);
    }
}

#define MEDIT "MeshVersionFormatted 2\nDimension 3\nVertices 4\n0 0 0 0\n1 0 0 0\n0 1 0 0\n"

static void faulty_tetrahedral_files_say_what_is_wrong(void **state) {
    static const char *const CASES[][3] = {
        {"a.mesh", MEDIT "0 0 1 0\nTetrahedra 1\n1 2 3 9 0\n", "bad index: none of the 4 vertices has the number 9"},
        {"a.mesh", MEDIT "1 1 0 0\nTetrahedra 1\n1 2 3 4 0\n", "degenerate"},
        {"a.mesh", MEDIT "0 0 0,5 0\n", "line 7: \"0,5\" is not a number"},
        {"a.mesh", MEDIT "0 0 1 0\nTriangles 1\n1 2 3 0\n", "no tetrahedra"},
        {"a.mesh", MEDIT "0 0 1 0\nHexahedra 1\n1 2 3 4 1 2 3 4 0\n", "not tetrahedra"},
        {"a.mesh", MEDIT "0 0 1 0\nTetrahedra 2\n1 2 3 4 0\n", "ends too soon"},
        {"a.msh", "$MeshFormat\n4 0 8\n$EndMeshFormat\n", "Save it as 2.2 or 4.1"},
        {"a.vtk", "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\n", "UNSTRUCTURED_GRID"},
        {"lonely.node", "1 3 0 0\n0 0 0 0\n", "lonely.ele is missing"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        sinew_soft_body *body;
        assert_int_not_equal(load_bytes(*state, CASES[i][0], CASES[i][1], strlen(CASES[i][1]), &body), SINEW_OK);
        assert_contains(sinew_context_error(*state), CASES[i][0]);
        assert_contains(sinew_context_error(*state), CASES[i][2]);
    }
}

static void corpus_of_tetrahedra_loads(void **state) {
    static const struct {
        const char *path;
        size_t tets;
    } FILES[] = {{"corpus/tets/bar.msh", 2523},  {"corpus/tets/koala_v2.msh", 11684}, {"corpus/tets/sphere.msh", 6851},
                 {"corpus/tets/spot.ele", 2359}, {"corpus/tets/spot.mesh", 2359},     {"corpus/tets/spot.vtk", 2359},
                 {"corpus/tets/torus.msh", 491}};
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
        sinew_soft_body *body;
        assert_ok(*state, sinew_soft_body_load(*state, test_shared_path(FILES[i].path), NULL, &body));
        assert_int_equal(sinew_soft_body_tet_count(body), FILES[i].tets);
        assert_sound(body);
        sinew_soft_body_destroy(body);
    }
}

static sinew_status play_and_write(sinew_context *context, void *path) {
    sinew_soft_scene *scene;
    sinew_model *model = NULL;
    sinew_cut cut = soft_plane(sn_vec3(0.2f, 0, 0), sn_vec3(1, 0, 0));
    sinew_status status = sinew_soft_scene_load(context, path, NULL, NULL, &scene);
    status = status ? status : sinew_soft_scene_add_cut(context, scene, &cut, 0.02f);
    status = status ? status : sinew_soft_scene_play(context, scene, 0.05f, SINEW_SOFT_RECORD_MORPHS);
    status = status ? status : sinew_soft_scene_model(context, scene, &model);
    status = status ? status
                    : sinew_soft_body_save(context, sinew_soft_scene_body(scene, 0), test_scratch_path("b.softbody"));
    sinew_model_destroy(model);
    sinew_soft_scene_destroy(scene);
    return status;
}

static void files_and_scenes_survive_failed_allocation_and_cancellation(void **state) {
    (void)state;
    test_sweep(play_and_write, (void *)test_source_path("fuzz/seeds/tets/text41.msh"), 150);
    test_sweep(play_and_write, (void *)test_source_path("tests/fixtures/soft/version1.softbody"), 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(face_table_and_slots_are_as_documented),
        TEST(bad_tetrahedra_are_refused),
        TEST(fill_gives_about_the_count_in_good_shapes),
        TEST(creases_that_cross_the_lattice_are_not_notched),
        TEST(legs_thinner_than_a_cell_stay_on_and_apart),
        TEST(flat_and_open_sheets_are_refused),
        TEST(source_uvs_do_not_smear_across_the_seam),
        TEST(atlas_cells_are_congruent_apart_and_baked),
        TEST(box_and_cut_uvs_fill_every_slot_of_a_corner),
        TEST(uvs_come_back_exactly_after_unwrap_save_load_and_rebuild),
        TEST(tied_flesh_jiggles_settles_and_falls_when_cut_off),
        TEST(first_version_of_the_body_file_still_loads),
        TEST(damaged_or_later_body_file_is_refused),
        TEST(every_tetrahedral_format_gives_the_same_body),
        TEST(faulty_tetrahedral_files_say_what_is_wrong),
        TEST(corpus_of_tetrahedra_loads),
        TEST(files_and_scenes_survive_failed_allocation_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
