/* Bodies made in code, and what must hold for every body. */
#ifndef TESTS_SOFT_BODIES_H
#define TESTS_SOFT_BODIES_H

#include "support/testing.h"

/* A block of cubes of five tetrahedra each, with its lowest corner at `low`. */
sinew_soft_body *soft_block(sinew_context *context, int x, int y, int z, float cube, sinew_vec3 low);

enum {
    BALL_RINGS = 16,
    BALL_SEGMENTS = 32,
    BALL_VERTICES = (BALL_RINGS + 1) * (BALL_SEGMENTS + 1),
    BALL_PICTURE = 128
};

/* A ball of radius 0.5 about the origin, with a seam where its UVs wrap. Its picture's red is u, and its green v. */
typedef struct soft_ball {
    sinew_mesh mesh;
    sinew_appearance appearance;
    sinew_material material;
    sinew_vec3 positions[BALL_VERTICES], normals[BALL_VERTICES];
    sinew_vec2 uvs[BALL_VERTICES];
    uint32_t indices[6 * BALL_RINGS * BALL_SEGMENTS];
    uint8_t pixels[4 * BALL_PICTURE * BALL_PICTURE];
} soft_ball;

const soft_ball *soft_ball_model(void);
sinew_soft_body *soft_filled_ball(sinew_context *context, size_t tets);

/* A world that holds the body; with a floor, in slot 0 at y = 0. `options` may be NULL. */
sinew_soft_world *soft_world_of(sinew_context *context, sinew_soft_body *body, const sinew_soft_world_options *options,
                                bool floor);
void soft_run(sinew_context *context, sinew_soft_world *world, float seconds, int steps_per_second);

sinew_cut soft_plane(sinew_vec3 point, sinew_vec3 normal);
sinew_cut soft_random_disc(uint64_t *seed, float reach, float radius);

/* All is finite, each tetrahedron is in a body's order, each joined face has one neighbour, and the surface has no
   open edge. */
void assert_sound(const sinew_soft_body *body);

/* The volume that triangles enclose. */
double soft_enclosed(const sinew_mesh *mesh);
uint64_t soft_hash(const sinew_soft_body *body);

#endif
