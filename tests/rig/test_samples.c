/* The generated samples. */
#include <stdlib.h>

#include "base/context.h"
#include "support/testing.h"

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Each edge is walked as often one way as the other, and the triangles face outward. */
static void assert_closed(const sinew_mesh *mesh) {
    size_t count = 3 * mesh->triangle_count;
    uint64_t *edges = malloc(2 * count * sizeof *edges), *reversed = edges + count;
    double volume = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *at = &mesh->indices[i - i % 3];
        edges[i] = (uint64_t)at[i % 3] << 32 | at[(i + 1) % 3];
        reversed[i] = edges[i] << 32 | edges[i] >> 32;
        volume += sn_dot(mesh->positions[at[0]], sn_cross(mesh->positions[at[1]], mesh->positions[at[2]])) / 18;
    }
    qsort(edges, count, sizeof *edges, compare_keys);
    qsort(reversed, count, sizeof *edges, compare_keys);
    assert_true(memcmp(edges, reversed, count * sizeof *edges) == 0);
    assert_between(volume, 0.005, 1);
    free(edges);
}

/* It stands on the ground in one piece, around its skeleton. */
static void assert_sound(sinew_context *context, const sinew_sample_options *options) {
    sinew_sample *sample;
    sinew_surface *surface;
    assert_ok(context, sinew_sample_create(context, options, &sample));
    sinew_mesh mesh = sinew_sample_mesh(sample);
    assert_closed(&mesh);
    assert_ok(context, sinew_surface_create(context, &mesh, &surface));
    assert_int_equal(sinew_surface_piece_count(surface), 1);
    sinew_vec3 low, high;
    sn_bounds(mesh.positions, mesh.vertex_count, &low, &high);
    assert_near(low.y, 0, options->cell);
    const sinew_appearance look = sinew_sample_appearance(sample);
    for (size_t v = 0; v < mesh.vertex_count; v++) {
        assert_near(sn_length(look.normals[v]), 1, 1e-4);
        assert_between(look.colours[v].x, 0, 1);
    }
    const sinew_skeleton *skeleton = sinew_sample_skeleton(sample);
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        sinew_hit hit;
        assert_true(sinew_surface_nearest(surface, bone->head, &hit));
        if (bone->deforms && hit.distance > options->cell &&
            sn_dot(look.normals[hit.vertex], sn_sub(bone->head, hit.position)) > 0)
            fail_msg("%s lies outside", bone->name);
    }
    sinew_surface_destroy(surface);
    sinew_sample_destroy(sample);
}

static void the_defaults_are_sound(void **state) {
    for (int kind = SINEW_SAMPLE_PERSON; kind <= SINEW_SAMPLE_ANIMAL; kind++) {
        sinew_sample_options options = sinew_sample_defaults((sinew_sample_kind)kind);
        assert_sound(*state, &options);
    }
}

static void other_proportions_are_sound(void **state) {
    uint64_t seed = 11;
    for (int round = 0; round < 12; round++) {
        sinew_sample_options options = sinew_sample_defaults((sinew_sample_kind)(round % 2));
        options.cell = 0.03f;
        options.crisp = round % 3 == 0;
        options.head_size = sn_random_between(&seed, 0.7f, 2.5f);
        options.girth = sn_random_between(&seed, 0.7f, 2);
        options.leg_length = sn_random_between(&seed, 0.7f, 1.6f);
        options.neck_length = sn_random_between(&seed, 0.5f, 2);
        options.arm_droop = sn_random_between(&seed, -0.3f, 0.8f);
        options.tail_curl = sn_random_between(&seed, 0, 2);
        options.fingers = round / 2;
        assert_sound(*state, &options);
    }
}

static void options_out_of_range_are_named(void **state) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_ANIMAL);
    sinew_sample *sample;
    options.girth = NAN;
    assert_fails(*state, sinew_sample_create(*state, &options, &sample), SINEW_ERROR_ARGUMENT, "girth must be from");
    assert_null(sample);
}

static sinew_status sample_job(sinew_context *context, void *options) {
    sinew_sample *sample;
    sinew_status status = sinew_sample_create(context, options, &sample);
    sinew_sample_destroy(sample);
    return status;
}

static void failures_and_cancelling_leak_nothing(void **state) {
    (void)state;
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_ANIMAL);
    options.cell = 0.08f;
    test_sweep(sample_job, &options, 20);
}

static void the_command_writes_the_same_bytes_on_any_threads(void **state) {
    (void)state;
    const char *paths[] = {test_scratch_path("one.glb"), test_scratch_path("three.glb")};
    char *files[2];
    size_t sizes[2];
    for (int i = 0; i < 2; i++) {
        assert_int_equal(RUN_SINEW("sample", "animal", "-o", paths[i], "--threads", i ? "3" : "1").code, 0);
        files[i] = test_read_file(paths[i], &sizes[i]);
    }
    assert_true(sizes[0] == sizes[1] && memcmp(files[0], files[1], sizes[0]) == 0);
    free(files[0]);
    free(files[1]);
    assert_int_equal(RUN_SINEW("sample", "teapot").code, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_defaults_are_sound),
        TEST(other_proportions_are_sound),
        TEST(options_out_of_range_are_named),
        TEST(failures_and_cancelling_leak_nothing),
        TEST(the_command_writes_the_same_bytes_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
