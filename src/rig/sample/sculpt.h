/* A body as blended capsules around a skeleton, and its mesh. Lengths are metres. */
#ifndef SN_RIG_SAMPLE_SCULPT_H
#define SN_RIG_SAMPLE_SCULPT_H

#include "base/arena.h"
#include "base/maths.h"
#include "sinew/sample.h"

enum { SN_MAX_CAPSULES = 128 };

typedef struct sn_capsule {
    sinew_vec3 from, to;
    float from_radius, to_radius;
    float blend;        /* the width of its fillet with the capsules before it */
    uint32_t colour;    /* 0xRRGGBB, sRGB */
    sinew_vec3 stretch; /* of its thickness along each axis; zero means 1 */
    bool paint;         /* it only colours the surface that lies within it */
} sn_capsule;

typedef struct sn_sculpt {
    sinew_context *context;
    const sinew_sample_options *options;
    sinew_status status; /* the first failure in adding a bone */
    sinew_skeleton *skeleton;
    sinew_vec3 face_centre; /* of the ball that gets the finest triangles */
    float face_radius;
    int count;
    sn_capsule capsules[SN_MAX_CAPSULES];
    struct {
        sinew_vec3 low, high, colour;
    } derived[SN_MAX_CAPSULES];
} sn_sculpt;

typedef struct sn_sculpt_mesh {
    sinew_vec3 *positions, *normals;
    sinew_vec4 *colours;
    uint32_t *indices;
    size_t vertex_count, index_count;
} sn_sculpt_mesh;

/* field.c */
void sn_sculpt_add(sn_sculpt *sculpt, sn_capsule capsule);
#define SN_SCULPT(sculpt, ...) sn_sculpt_add(sculpt, (sn_capsule){__VA_ARGS__})
/* Adds capsules that are given about `centre` at size 1, and the mirror image of each that starts left of it. */
void sn_sculpt_features(sn_sculpt *sculpt, const sn_capsule *features, size_t count, sinew_vec3 centre, float size);
/* Returns the bone's index. Its name is `side` followed by `name`. */
int sn_sculpt_bone(sn_sculpt *sculpt, const char *side, const char *name, int parent, sinew_vec3 head, sinew_vec3 tail,
                   sinew_quat rotation, sinew_body_part part, bool deforms);
/* Signed, and negative inside. `outward` gets the unit gradient. */
float sn_capsule_distance(const sn_capsule *capsule, sinew_vec3 point, sinew_vec3 *outward);
/* Moves a point that is near the surface onto it. */
sinew_vec3 sn_sculpt_project(const sn_sculpt *sculpt, sinew_vec3 point, sinew_vec3 *normal);
/* Linear RGB, with borders blurred over `softness`. */
sinew_vec3 sn_sculpt_colour(const sn_sculpt *sculpt, sinew_vec3 point, float softness);

/* The share that a capsule at `distance` has in its union with what lies at `before`, and that union's distance. */
static inline float sn_blend_share(float before, float distance, float blend) {
    return sn_clamp(0.5f + 0.5f * (before - distance) / blend, 0, 1);
}
static inline float sn_blend_distance(float before, float distance, float blend) {
    float share = sn_blend_share(before, distance, blend);
    return sn_mix(before, distance, share) - blend * share * (1 - share);
}

void sn_sculpt_person(sn_sculpt *sculpt);
void sn_sculpt_animal(sn_sculpt *sculpt);

/* nets.c fills positions and indices; refine.c splits triangles, and adds normals and colours. */
sinew_status sn_sculpt_surface(const sn_sculpt *sculpt, sn_arena *memory, sn_arena *scratch, sn_sculpt_mesh *mesh);
sinew_status sn_sculpt_finish(const sn_sculpt *sculpt, sn_arena *memory, sn_arena *scratch, sn_sculpt_mesh *mesh);

#endif
