/* The sample person, with things to wear and hold added as loose pieces. */
#ifndef TESTS_WEIGHTS_OUTFIT_H
#define TESTS_WEIGHTS_OUTFIT_H

#include "support/testing.h"
#include "weights/parts.h"

/* A run of an outfit's vertices. */
typedef struct test_item {
    size_t first, count;
} test_item;

typedef struct test_outfit {
    sinew_mesh mesh;
    sinew_vec3 *positions;
    uint32_t *indices;
    sinew_sample *sample; /* NULL for an outfit with nobody in it */
    const sinew_skeleton *skeleton;
    test_item body;
} test_outfit;

/* Coarse, for quick tests. */
sinew_sample_options test_person_options(float arm_droop);

test_outfit test_outfit_empty(void);
test_outfit test_outfit_around(sinew_context *context, sinew_sample_options options);
void test_outfit_free(test_outfit *outfit);

sinew_vec3 test_joint(const test_outfit *outfit, const char *bone);
int test_bone(const test_outfit *outfit, const char *bone);

test_item test_add_mesh(test_outfit *outfit, sinew_mesh mesh);
test_item test_add_ball(test_outfit *outfit, sinew_vec3 centre, sinew_vec3 radii);

/* An upright tube through the centres, or part of one: `arc` is its angle, about the back. With a thickness it has
   two walls, and is closed. */
typedef struct test_tube {
    sinew_vec3 top, bottom;
    float top_radius, bottom_radius, arc, thickness;
} test_tube;

test_item test_add_tube(test_outfit *outfit, test_tube tube);

/* The triangles of `skin` between two heights, moved out along its normals. */
test_item test_add_layer(test_outfit *outfit, const sinew_sample *skin, float low, float high, float gap);

/* The greatest and the mean share that the parts have in an item. */
float test_most_on(const test_outfit *outfit, const sinew_weights *weights, test_item item, uint32_t parts);
float test_mean_on(const test_outfit *outfit, const sinew_weights *weights, test_item item, uint32_t parts);

/* The summed difference between two rows, 0 to 2. */
float test_row_difference(const sinew_weights *a, size_t of_a, const sinew_weights *b, size_t of_b);

/* Asserts that each row is sorted and sums to 1, and that unused slots name bone 0. */
void test_check_rows(const sinew_weights *weights);

#endif
