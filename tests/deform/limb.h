/* A straight limb along +Y: bones of length 1, inside a tube. */
#ifndef TESTS_DEFORM_LIMB_H
#define TESTS_DEFORM_LIMB_H

#include "support/testing.h"

enum { LIMB_BONES = 3, LIMB_SIDES = 8, LIMB_RINGS = 25, LIMB_VERTICES = LIMB_SIDES * LIMB_RINGS };

#define LIMB_RADIUS 0.25f

typedef struct limb {
    sinew_vec3 positions[LIMB_VERTICES];
    uint32_t indices[6 * (LIMB_VERTICES - LIMB_SIDES)];
} limb;

static inline sinew_mesh make_limb(limb *tube) {
    uint32_t *index = tube->indices;
    for (uint32_t i = 0; i < LIMB_VERTICES; i++) {
        uint32_t ring = i / LIMB_SIDES, next = ring * LIMB_SIDES + (i + 1) % LIMB_SIDES;
        float angle = 2 * SN_PI * (float)i / LIMB_SIDES, height = (float)ring * LIMB_BONES / (LIMB_RINGS - 1);
        tube->positions[i] = sn_vec3(LIMB_RADIUS * cosf(angle), height, -LIMB_RADIUS * sinf(angle));
        if (ring == 0)
            continue;
        memcpy(index, (uint32_t[]){i - LIMB_SIDES, next - LIMB_SIDES, next, i - LIMB_SIDES, next, i},
               6 * sizeof *index);
        index += 6;
    }
    return (sinew_mesh){tube->positions, LIMB_VERTICES, tube->indices, sizeof tube->indices / sizeof *index / 3};
}

/* Bones "upper", "middle" and "lower". The middle one has `segments`. */
static inline sinew_status make_limb_skeleton(sinew_context *context, int segments, sinew_skeleton **skeleton) {
    sinew_status status = sinew_skeleton_create(context, skeleton);
    for (int i = 0; i < LIMB_BONES && status == SINEW_OK; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.name = (const char *[]){"upper", "middle", "lower"}[i];
        bone.parent = i - 1;
        bone.head.y = (float)i;
        bone.tail.y = (float)i + 1;
        bone.curve.segments = i == 1 ? segments : 1;
        status = sinew_skeleton_add(context, *skeleton, &bone);
    }
    return status;
}

static inline float axis_distance(sinew_vec3 point) { return hypotf(point.x, point.z); }

#endif
