/* Measures of one tetrahedron or triangle. */
#ifndef SN_SOFT_SHAPES_H
#define SN_SOFT_SHAPES_H

#include "base/maths.h"
#include "sinew/soft.h"

typedef struct sn_tet_shape {
    sinew_vec3 at[4];
} sn_tet_shape;

enum { SN_TET_EDGES = 6 };

static inline int sn_edge_corner(int edge, int end) {
    static const uint8_t edges[SN_TET_EDGES][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
    return edges[edge][end];
}

/* Positive for corners in a body's order. */
static inline float sn_tet_volume(const sn_tet_shape *shape) {
    const sinew_vec3 *at = shape->at;
    return -sn_dot(sn_sub(at[1], at[0]), sn_cross(sn_sub(at[2], at[0]), sn_sub(at[3], at[0]))) / 6;
}

static inline sinew_vec3 sn_tet_centre(const sn_tet_shape *shape) {
    return sn_scale(sn_add(sn_add(shape->at[0], shape->at[1]), sn_add(shape->at[2], shape->at[3])), 0.25f);
}

/* Twice the area, along the normal. */
static inline sinew_vec3 sn_triangle_area(const sinew_vec3 at[3]) {
    return sn_cross(sn_sub(at[1], at[0]), sn_sub(at[2], at[0]));
}

static inline sinew_vec3 sn_triangle_point(const sinew_vec3 at[3], sinew_vec3 shares) {
    return sn_add_scaled(sn_add_scaled(at[0], sn_sub(at[1], at[0]), shares.y), sn_sub(at[2], at[0]), shares.z);
}

static inline sinew_vec3 sn_triangle_centre(const sinew_vec3 at[3]) {
    return sn_scale(sn_add(sn_add(at[0], at[1]), at[2]), 1.0f / 3);
}

static inline sinew_vec2 sn_lerp_uv(sinew_vec2 a, sinew_vec2 b, float t) {
    return (sinew_vec2){sn_mix(a.x, b.x, t), sn_mix(a.y, b.y, t)};
}

static inline sinew_vec2 sn_blend_uvs(sinew_vec2 a, sinew_vec2 b, sinew_vec2 c, sinew_vec3 shares) {
    return (sinew_vec2){a.x * shares.x + b.x * shares.y + c.x * shares.z,
                        a.y * shares.x + b.y * shares.y + c.y * shares.z};
}

static inline void sn_mesh_triangle(const sinew_mesh *mesh, size_t triangle, sinew_vec3 at[3]) {
    for (int i = 0; i < 3; i++)
        at[i] = mesh->positions[mesh->indices[3 * triangle + i]];
}

/* The root mean square of the edges' lengths. */
float sn_tet_size(const sn_tet_shape *shape);

/* 1 when regular, 0 when flat, negative when inverted. */
float sn_tet_quality(const sn_tet_shape *shape);

/* The gradients of the second, third and fourth corners' barycentric coordinates. */
void sn_tet_gradients(const sn_tet_shape *shape, sinew_vec3 gradients[3]);

/* The shares of the second, third and fourth corners in a point, which may lie outside. */
sinew_vec3 sn_tet_shares(const sn_tet_shape *shape, sinew_vec3 point);
sinew_vec3 sn_tet_point(const sn_tet_shape *shape, sinew_vec3 shares);

/* The point itself if it is inside. */
sinew_vec3 sn_tet_nearest(const sn_tet_shape *shape, sinew_vec3 point);

/* The three corners' shares in the point's shadow on the triangle's plane, and in the nearest point. */
sinew_vec3 sn_triangle_shares(const sinew_vec3 at[3], sinew_vec3 point);
sinew_vec3 sn_triangle_nearest(const sinew_vec3 at[3], sinew_vec3 point);

#endif
