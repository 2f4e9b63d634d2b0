#include "weights/outfit.h"

#include <stdlib.h>

enum { MOST_VERTICES = 1 << 17, MOST_TRIANGLES = 1 << 18, AROUND = 24, ALONG = 12 };

sinew_sample_options test_person_options(float arm_droop) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.025f;
    options.crisp = false;
    options.arm_droop = arm_droop;
    return options;
}

test_outfit test_outfit_empty(void) {
    test_outfit outfit = {.positions = malloc(MOST_VERTICES * sizeof *outfit.positions),
                          .indices = malloc(sizeof *outfit.indices * 3 * MOST_TRIANGLES)};
    assert_true(outfit.positions && outfit.indices);
    outfit.mesh = (sinew_mesh){outfit.positions, 0, outfit.indices, 0};
    return outfit;
}

test_outfit test_outfit_around(sinew_context *context, sinew_sample_options options) {
    test_outfit outfit = test_outfit_empty();
    assert_ok(context, sinew_sample_create(context, &options, &outfit.sample));
    outfit.skeleton = sinew_sample_skeleton(outfit.sample);
    outfit.body = test_add_mesh(&outfit, sinew_sample_mesh(outfit.sample));
    return outfit;
}

void test_outfit_free(test_outfit *outfit) {
    sinew_sample_destroy(outfit->sample);
    free(outfit->positions);
    free(outfit->indices);
}

int test_bone(const test_outfit *outfit, const char *bone) {
    int index = sinew_skeleton_find(outfit->skeleton, bone);
    assert_true(index >= 0);
    return index;
}

sinew_vec3 test_joint(const test_outfit *outfit, const char *bone) {
    return sinew_skeleton_bone(outfit->skeleton, test_bone(outfit, bone))->head;
}

static void add_vertex(test_outfit *outfit, sinew_vec3 point) {
    assert_true(outfit->mesh.vertex_count < MOST_VERTICES);
    outfit->positions[outfit->mesh.vertex_count++] = point;
}

static void add_triangle(test_outfit *outfit, size_t a, size_t b, size_t c) {
    assert_true(outfit->mesh.triangle_count < MOST_TRIANGLES);
    uint32_t *corners = outfit->indices + 3 * outfit->mesh.triangle_count++;
    corners[0] = (uint32_t)a, corners[1] = (uint32_t)b, corners[2] = (uint32_t)c;
}

static test_item item_from(const test_outfit *outfit, size_t first) {
    return (test_item){first, outfit->mesh.vertex_count - first};
}

test_item test_add_mesh(test_outfit *outfit, sinew_mesh mesh) {
    size_t first = outfit->mesh.vertex_count;
    for (size_t i = 0; i < mesh.vertex_count; i++)
        add_vertex(outfit, mesh.positions[i]);
    for (const uint32_t *corners = mesh.indices; corners < mesh.indices + 3 * mesh.triangle_count; corners += 3)
        add_triangle(outfit, first + corners[0], first + corners[1], first + corners[2]);
    return item_from(outfit, first);
}

/* Joins the rows of AROUND + 1 vertices that have been added since `first`. */
static test_item join_rows(test_outfit *outfit, size_t first) {
    for (size_t at = first; at + AROUND + 2 < outfit->mesh.vertex_count; at++) {
        if ((at - first) % (AROUND + 1) == AROUND)
            continue;
        add_triangle(outfit, at, at + AROUND + 1, at + 1);
        add_triangle(outfit, at + 1, at + AROUND + 1, at + AROUND + 2);
    }
    return item_from(outfit, first);
}

static void add_row(test_outfit *outfit, sinew_vec3 centre, float across, float deep, float arc) {
    for (int i = 0; i <= AROUND; i++) {
        float angle = arc * ((float)i / AROUND - 0.5f);
        add_vertex(outfit, sn_add(centre, sn_vec3(-across * sinf(angle), 0, -deep * cosf(angle))));
    }
}

test_item test_add_ball(test_outfit *outfit, sinew_vec3 centre, sinew_vec3 radii) {
    size_t first = outfit->mesh.vertex_count;
    for (int row = 0; row <= ALONG; row++) {
        float angle = SN_PI * (float)row / ALONG;
        add_row(outfit, sn_add(centre, sn_vec3(0, radii.y * cosf(angle), 0)), radii.x * sinf(angle),
                radii.z * sinf(angle), 2 * SN_PI);
    }
    return join_rows(outfit, first);
}

test_item test_add_tube(test_outfit *outfit, test_tube tube) {
    size_t first = outfit->mesh.vertex_count;
    for (int row = 0; row <= (tube.thickness > 0 ? 2 * ALONG + 2 : ALONG); row++) {
        bool is_lining = row > ALONG && row <= 2 * ALONG + 1;
        float down = (float)(row <= ALONG ? row : is_lining ? 2 * ALONG + 1 - row : 0) / ALONG;
        float radius = sn_mix(tube.top_radius, tube.bottom_radius, down) - (is_lining ? tube.thickness : 0);
        add_row(outfit, sn_lerp(tube.top, tube.bottom, down), radius, 0.8f * radius, tube.arc);
    }
    return join_rows(outfit, first);
}

test_item test_add_layer(test_outfit *outfit, const sinew_sample *skin, float low, float high, float gap) {
    sinew_mesh mesh = sinew_sample_mesh(skin);
    const sinew_vec3 *normals = sinew_sample_appearance(skin).normals;
    size_t first = outfit->mesh.vertex_count, *places = calloc(mesh.vertex_count, sizeof *places);
    assert_non_null(places);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        if (mesh.positions[i].y < low || mesh.positions[i].y > high)
            continue;
        add_vertex(outfit, sn_add_scaled(mesh.positions[i], normals[i], gap));
        places[i] = outfit->mesh.vertex_count;
    }
    for (const uint32_t *corners = mesh.indices; corners < mesh.indices + 3 * mesh.triangle_count; corners += 3)
        if (places[corners[0]] && places[corners[1]] && places[corners[2]])
            add_triangle(outfit, places[corners[0]] - 1, places[corners[1]] - 1, places[corners[2]] - 1);
    free(places);
    return item_from(outfit, first);
}

static float share_on(const test_outfit *outfit, const sinew_weights *weights, size_t vertex, uint32_t parts) {
    size_t width = (size_t)sinew_weights_influences(weights);
    float sum = 0;
    for (size_t slot = vertex * width; slot < (vertex + 1) * width; slot++)
        if (sn_part_bit(sinew_skeleton_bone(outfit->skeleton, sinew_weights_bones(weights)[slot])->part) & parts)
            sum += sinew_weights_shares(weights)[slot];
    return sum;
}

float test_most_on(const test_outfit *outfit, const sinew_weights *weights, test_item item, uint32_t parts) {
    float most = 0;
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        most = sn_max(most, share_on(outfit, weights, vertex, parts));
    return most;
}

float test_mean_on(const test_outfit *outfit, const sinew_weights *weights, test_item item, uint32_t parts) {
    float sum = 0;
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        sum += share_on(outfit, weights, vertex, parts);
    return sum / (float)item.count;
}

float test_row_difference(const sinew_weights *a, size_t of_a, const sinew_weights *b, size_t of_b) {
    size_t width = (size_t)sinew_weights_influences(a);
    float common = 0;
    for (size_t slot = of_a * width; slot < (of_a + 1) * width; slot++)
        common += sn_min(sinew_weights_shares(a)[slot], sinew_weights_share(b, of_b, sinew_weights_bones(a)[slot]));
    return sn_max(2 - 2 * common, 0);
}

void test_check_rows(const sinew_weights *weights) {
    size_t width = (size_t)sinew_weights_influences(weights);
    for (size_t vertex = 0; vertex < sinew_weights_vertex_count(weights); vertex++) {
        const float *shares = sinew_weights_shares(weights) + vertex * width;
        double sum = 0;
        for (size_t slot = 0; slot < width; slot++) {
            assert_between(shares[slot], 0, slot ? shares[slot - 1] : 1);
            assert_true(shares[slot] > 0 || sinew_weights_bones(weights)[vertex * width + slot] == 0);
            sum += shares[slot];
        }
        assert_near(sum, 1, 4e-7);
    }
}
