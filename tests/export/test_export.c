/* Reduction's accuracy and seams, Euler angles, and export under failed allocation and cancellation. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/fbx/scene.h"
#include "support/testing.h"

/* The sample person on its true skeleton, with heat weights. */
static sinew_model *make_person(sinew_context *context, float cell) {
    sinew_sample_options shape = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    shape.cell = cell;
    shape.crisp = false;
    sinew_sample *sample;
    sinew_surface *surface;
    sinew_weights *weights;
    sinew_model *model;
    assert_ok(context, sinew_sample_create(context, &shape, &sample));
    sinew_mesh mesh = sinew_sample_mesh(sample);
    assert_ok(context, sinew_surface_create(context, &mesh, &surface));
    assert_ok(context, sinew_heat_weights(context, surface, sinew_sample_skeleton(sample), NULL, &weights));
    assert_ok(context, sinew_model_from_mesh(context, "Body", &mesh, NULL, &model));
    assert_ok(context, sinew_model_set_rig(context, model, sinew_sample_skeleton(sample), weights));
    sinew_weights_destroy(weights);
    sinew_surface_destroy(surface);
    sinew_sample_destroy(sample);
    return model;
}

static sinew_export *reduced_to(sinew_context *context, const sinew_model *model, size_t triangles) {
    sinew_export_options options = sinew_export_defaults();
    options.triangles = triangles;
    sinew_export *ready;
    assert_ok(context, sinew_export_create(context, model, &options, &ready));
    return ready;
}

static sinew_mesh posed_mesh(sinew_context *context, const sinew_model *model, const sinew_transform *pose) {
    sinew_mesh mesh = sinew_model_mesh(model);
    sinew_vec3 *posed = malloc(mesh.vertex_count * sizeof *posed);
    sinew_weights *weights;
    assert_ok(context, sinew_model_weights(context, model, &weights));
    assert_ok(context, sinew_skin_pose(context, sinew_model_skeleton(model), pose, weights, SINEW_SKIN_LINEAR,
                                       &(sinew_vertices){mesh.positions}, &(sinew_vertices_out){posed}));
    sinew_weights_destroy(weights);
    mesh.positions = posed;
    return mesh;
}

/* Of the first mesh's vertices, or else of its triangles' middles, since a reduced mesh's vertices lie on the full one.
 */
static float farthest_point(sinew_context *context, const sinew_mesh *from, bool middles, const sinew_mesh *to) {
    sinew_surface *surface;
    float farthest = 0;
    assert_ok(context, sinew_surface_create(context, to, &surface));
    for (size_t i = 0; i < (middles ? from->triangle_count : from->vertex_count); i++) {
        sinew_vec3 point = middles ? sn_vec3(0, 0, 0) : from->positions[i];
        for (size_t k = 0; middles && k < 3; k++)
            point = sn_add_scaled(point, from->positions[from->indices[3 * i + k]], 1.0f / 3);
        sinew_hit hit;
        assert_true(sinew_surface_nearest(surface, point, &hit));
        farthest = sn_max(farthest, hit.distance);
    }
    sinew_surface_destroy(surface);
    return farthest;
}

static float distance_between(sinew_context *context, const sinew_mesh *full, const sinew_mesh *few) {
    return sn_max(farthest_point(context, full, false, few), farthest_point(context, few, true, full));
}

static void half_a_million_triangles_in_twenty_thousand_stay_close_in_every_pose(void **state) {
    sinew_context *context = *state;
#ifdef __SANITIZE_ADDRESS__
    sinew_model *model = make_person(context, 0.012f);
#else
    sinew_model *model = make_person(context, 0.003f);
    assert_true(sinew_model_mesh(model).triangle_count >= 500000);
#endif
    sinew_export *ready = reduced_to(context, model, 20000);
    assert_between(sinew_model_mesh(sinew_export_model(ready)).triangle_count, 19990, 20000);
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    size_t bones = (size_t)sinew_skeleton_bone_count(skeleton);
    sinew_transform *poses = calloc((SINEW_TEST_POSE_COUNT + 1) * bones, sizeof *poses);
    sinew_rest_pose(skeleton, poses);
    assert_ok(context, sinew_test_poses(context, skeleton, poses + bones));
    float height = sinew_model_describe(model)->high.y - sinew_model_describe(model)->low.y;
    for (size_t i = 0; i <= SINEW_TEST_POSE_COUNT; i++) {
        sinew_mesh full = posed_mesh(context, model, poses + i * bones);
        sinew_mesh few = posed_mesh(context, sinew_export_model(ready), poses + i * bones);
        float share = distance_between(context, &full, &few) / height;
        printf("%zu triangles, %s: %.3f%% of the height\n", full.triangle_count,
               i ? sinew_test_pose_name((int)i - 1) : "rest", (double)(100 * share));
        assert_between(share, 0, 0.005);
        free((void *)full.positions);
        free((void *)few.positions);
    }
    free(poses);
    sinew_export_destroy(ready);
    sinew_model_destroy(model);
}

enum { AROUND = 16, ALONG = 60, TUBE_CORNERS = 6 * AROUND * ALONG };

/* A straight, faceted tube, one unit long, with a vertex for each corner and one UV seam down its length. */
static sinew_model *make_tube(sinew_context *context) {
    static sinew_vec3 positions[TUBE_CORNERS], normals[TUBE_CORNERS];
    static sinew_vec2 uvs[TUBE_CORNERS];
    static uint32_t corners[TUBE_CORNERS];
    static uint16_t bones[2 * TUBE_CORNERS];
    static float shares[2 * TUBE_CORNERS];
    for (int i = 0; i < TUBE_CORNERS; i++) {
        int side = i / 6 % AROUND, step = side + "\0\0\1\0\1\1"[i % 6], ring = i / 6 / AROUND + "\0\1\1\0\1\0"[i % 6];
        float angle = 2 * SN_PI * (float)(step % AROUND) / AROUND, facing = 2 * SN_PI * ((float)side + 0.5f) / AROUND;
        positions[i] = sn_vec3(0.05f * cosf(angle), (float)ring / ALONG, 0.05f * sinf(angle));
        normals[i] = sn_vec3(cosf(facing), 0, sinf(facing));
        uvs[i] = (sinew_vec2){(float)step / AROUND, positions[i].y};
        corners[i] = (uint32_t)i;
        bones[2 * i + 1] = 1;
        shares[2 * i + 1] = sn_smoothstep(0.4f, 0.6f, positions[i].y);
        shares[2 * i] = 1 - shares[2 * i + 1];
    }
    sinew_model *model;
    sinew_skeleton *skeleton;
    sinew_weights *weights;
    assert_ok(context,
              sinew_model_from_mesh(context, "Tube", &(sinew_mesh){positions, TUBE_CORNERS, corners, TUBE_CORNERS / 3},
                                    &(sinew_appearance){.normals = normals, .uvs = uvs}, &model));
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    for (int i = 0; i < 2; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.name = i ? "Lower" : "Upper";
        bone.parent = i - 1;
        bone.head.y = 0.5f * (float)i;
        assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    }
    assert_ok(context, sinew_weights_create(context, TUBE_CORNERS, 2, bones, shares, &weights));
    assert_ok(context, sinew_model_set_rig(context, model, skeleton, weights));
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
    return model;
}

/* By shape alone, any ring of a straight tube could go. */
static void a_straight_limb_keeps_its_seam_its_facets_and_rings_to_bend_by(void **state) {
    sinew_context *context = *state;
    sinew_model *model = make_tube(context), *few;
    sinew_export *ready = reduced_to(context, model, 300);
    sinew_appearance look;
    assert_ok(context, sinew_model_copy(context, sinew_export_model(ready), &few));
    assert_ok(context, sinew_model_appearance(context, few, &look));
    sinew_mesh mesh = sinew_model_mesh(few);
    assert_between(mesh.triangle_count, 290, 300);
    for (size_t i = 0; i < 3 * mesh.triangle_count; i++) {
        uint32_t a = mesh.indices[i], b = mesh.indices[i - i % 3 + (i + 1) % 3];
        assert_between(fabsf(look.uvs[a].x - look.uvs[b].x), 0, 0.3);
        assert_near(look.uvs[a].y, mesh.positions[a].y, 1e-6);
        assert_between(sn_dot(look.normals[a], look.normals[b]), 0.7, 1.001);
    }
    sinew_transform pose[3];
    sinew_rest_pose(sinew_model_skeleton(model), pose);
    pose[2].rotation = sn_quat_about(sn_vec3(0, 0, 1), SN_PI / 2);
    sinew_mesh full = posed_mesh(context, model, pose), bent = posed_mesh(context, few, pose);
    assert_between(distance_between(context, &full, &bent), 0, 0.008);
    free((void *)full.positions);
    free((void *)bent.positions);
    sinew_export_destroy(ready);
    ready = reduced_to(context, model, 1);
    assert_int_equal(test_warned(context, "too-many-triangles"),
                     sinew_model_mesh(sinew_export_model(ready)).triangle_count > 1);
    sinew_export_destroy(ready);
    sinew_model_destroy(few);
    sinew_model_destroy(model);
}

static void euler_angles_give_the_turn_back_also_at_the_poles(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int trial = 0; trial < 3000; trial++) {
        float given[3];
        for (int i = 0; i < 3; i++)
            given[i] = i == 1 && trial % 3 ? (trial % 3 == 1 ? 90.0f : -90.0f) : sn_random_between(&seed, -400, 400);
        double angles[3] = {given[0], given[1], given[2]};
        sinew_quat turn = SN_QUAT_IDENTITY, again = SN_QUAT_IDENTITY;
        for (int i = 0; i < 3; i++)
            turn = sn_quat_mul(sn_quat_about(sn_vec3(i == 0, i == 1, i == 2), sn_radians(given[i])), turn);
        sn_fbx_euler(turn, angles);
        for (int i = 0; i < 3; i++) {
            again = sn_quat_mul(sn_quat_about(sn_vec3(i == 0, i == 1, i == 2), sn_radians((float)angles[i])), again);
            assert_near(angles[i], given[i], 0.1);
        }
        assert_near(fabsf(sn_quat_dot(turn, again)), 1, 1e-6);
    }
}

static bool hash_bytes(void *hash, const void *data, size_t size) {
    *(uint64_t *)hash = sn_hash(*(uint64_t *)hash, data, size);
    return true;
}

typedef struct export_job {
    sinew_export_options options;
    uint64_t hash;
} export_job;

static sinew_status export_and_pose(sinew_context *context, void *data) {
    export_job *job = data;
    sinew_model *model;
    sinew_export *ready = NULL;
    sinew_still_options still = sinew_still_defaults();
    still.clip = "walk";
    uint64_t hash = 0;
    sinew_status status = sinew_model_load(context, test_source_path("fuzz/seeds/export/avatar.gltf"), NULL, &model);
    if (status == SINEW_OK)
        status = sinew_export_create(context, model, &job->options, &ready);
    if (status == SINEW_OK)
        status = sinew_export_write(context, ready, hash_bytes, &hash);
    if (status == SINEW_OK) {
        assert_true(job->hash == 0 || job->hash == hash);
        job->hash = hash;
    }
    sinew_export_destroy(ready);
    if (status == SINEW_OK)
        status = sinew_model_make_still(context, model, &still);
    sinew_model_destroy(model);
    return status;
}

static void every_format_survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    export_job jobs[] = {{sinew_export_preset(SINEW_ENGINE_UNREAL)},
                         {sinew_export_preset(SINEW_ENGINE_GODOT)},
                         {sinew_export_preset(SINEW_ENGINE_VRM)},
                         {sinew_export_defaults()}};
    jobs[0].options.lods = 2;
    jobs[1].options.height = 2;
    jobs[3].options.format = SINEW_FORMAT_BVH;
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        test_sweep(export_and_pose, &jobs[i], 60);
}

static void options_out_of_range_are_refused(void **state) {
    sinew_context *context = *state;
    export_job job = {sinew_export_defaults()};
    job.options.height = NAN;
    assert_fails(context, export_and_pose(context, &job), SINEW_ERROR_ARGUMENT, "height");
    job.options = sinew_export_defaults();
    job.options.names = SINEW_NAMES_ANIMAL;
    assert_fails(context, export_and_pose(context, &job), SINEW_ERROR_ARGUMENT, "names");
    job.options = sinew_export_preset(SINEW_ENGINE_VRM);
    job.options.terms = &(sinew_vrm_terms){.size = sizeof(sinew_vrm_terms), .credit = "maybe"};
    assert_fails(context, export_and_pose(context, &job), SINEW_ERROR_ARGUMENT, "creditNotation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(half_a_million_triangles_in_twenty_thousand_stay_close_in_every_pose),
        TEST(a_straight_limb_keeps_its_seam_its_facets_and_rings_to_bend_by),
        TEST(euler_angles_give_the_turn_back_also_at_the_poles),
        TEST(every_format_survives_failed_allocation_and_cancellation),
        TEST(options_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
