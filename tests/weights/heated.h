/* Bone heat on an outfit, and the places and gear that its tests share. */
#ifndef TESTS_WEIGHTS_HEATED_H
#define TESTS_WEIGHTS_HEATED_H

#include "weights/outfit.h"

#define A_POSE 0.6f
#define ARMS_DOWN 1.3f

enum { MOST_PIECES = 4096 };

typedef struct test_heated {
    sinew_surface *surface;
    sinew_weights *weights;
    sinew_treatment used[MOST_PIECES];
} test_heated;

/* `chosen` may be NULL; otherwise it is the treatment of `item`. */
void test_heat_with(sinew_context *context, const test_outfit *outfit, test_item item, const sinew_treatment *chosen,
                    test_heated *result);
void test_heat(sinew_context *context, const test_outfit *outfit, test_heated *result);
void test_heat_free(test_heated *result);
size_t test_vertex_near(const test_heated *result, sinew_vec3 point);
sinew_vec3 test_between_joints(const test_outfit *outfit, const char *from, const char *to, float t);
sinew_vec3 test_beside_joint(const test_outfit *outfit, const char *bone, float x, float y, float z);
test_item test_add_skirt(test_outfit *outfit, float thickness);
test_item test_add_cape(test_outfit *outfit, float thickness);
test_item test_add_sword(test_outfit *outfit);

#endif
