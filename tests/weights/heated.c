#include "weights/heated.h"

void test_heat_with(sinew_context *context, const test_outfit *outfit, test_item item, const sinew_treatment *chosen,
                    test_heated *result) {
    assert_ok(context, sinew_surface_create(context, &outfit->mesh, &result->surface));
    assert_between(sinew_surface_piece_count(result->surface), 1, MOST_PIECES);
    sinew_treatment given[MOST_PIECES] = {0};
    if (chosen)
        given[sinew_surface_piece_of_vertex(result->surface, item.first)] = *chosen;
    sinew_heat_options options = sinew_heat_defaults();
    options.treatments = given;
    options.used_treatments = result->used;
    assert_ok(context, sinew_heat_weights(context, result->surface, outfit->skeleton, &options, &result->weights));
    test_check_rows(result->weights);
}

void test_heat(sinew_context *context, const test_outfit *outfit, test_heated *result) {
    test_heat_with(context, outfit, outfit->body, NULL, result);
}

void test_heat_free(test_heated *result) {
    sinew_weights_destroy(result->weights);
    sinew_surface_destroy(result->surface);
}

size_t test_vertex_near(const test_heated *result, sinew_vec3 point) {
    sinew_hit hit;
    assert_true(sinew_surface_nearest(result->surface, point, &hit));
    return hit.vertex;
}

sinew_vec3 test_between_joints(const test_outfit *outfit, const char *from, const char *to, float t) {
    return sn_lerp(test_joint(outfit, from), test_joint(outfit, to), t);
}

sinew_vec3 test_beside_joint(const test_outfit *outfit, const char *bone, float x, float y, float z) {
    return sn_add(test_joint(outfit, bone), sn_vec3(x, y, z));
}

test_item test_add_skirt(test_outfit *outfit, float thickness) {
    return test_add_tube(outfit, (test_tube){test_beside_joint(outfit, "Hips", 0, 0.06f, 0),
                                             test_beside_joint(outfit, "Hips", 0, -0.5f, 0), 0.175f, 0.33f, 2 * SN_PI,
                                             thickness});
}

test_item test_add_cape(test_outfit *outfit, float thickness) {
    return test_add_tube(outfit, (test_tube){test_beside_joint(outfit, "Neck", 0, -0.03f, 0),
                                             test_beside_joint(outfit, "Hips", 0, -0.3f, 0), 0.19f, 0.38f, 0.8f * SN_PI,
                                             thickness});
}

test_item test_add_sword(test_outfit *outfit) {
    sinew_vec3 palm = test_between_joints(outfit, "RightHand", "RightHandMiddle1", 0.8f);
    return test_add_ball(outfit, sn_add(palm, sn_vec3(0, 0, 0.3f)), sn_vec3(0.012f, 0.025f, 0.45f));
}
