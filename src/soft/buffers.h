/* Render buffers that know what changed in them. */
#ifndef SN_SOFT_BUFFERS_H
#define SN_SOFT_BUFFERS_H

#include "base/arena.h"
#include "sinew/soft.h"

typedef struct sn_range_list {
    sinew_range *ranges;
    size_t count;
} sn_range_list;

typedef struct sn_draw_buffers {
    sinew_vec3 *positions, *normals;
    sinew_vec2 *uvs;
    sinew_vec4 *colours; /* may be NULL */
    uint32_t *indices, *materials;
    size_t vertex_count, triangle_count; /* as last handed out */
    sn_range_list moved, repainted, remade;
} sn_draw_buffers;

typedef struct sn_draw_vertex {
    sinew_vec3 position, normal;
    sinew_vec2 uv;
    sinew_vec4 colour;
} sn_draw_vertex;

struct sn_paints;

/* Makes room and clears the ranges. Then put every vertex and triangle, each in ascending order, and end. */
sinew_status sn_draw_begin(sn_arena *arena, sn_draw_buffers *buffers, size_t vertices, size_t triangles, bool coloured);
void sn_draw_put_vertex(sn_draw_buffers *buffers, size_t index, const sn_draw_vertex *vertex);
void sn_draw_put_triangle(sn_draw_buffers *buffers, size_t index, const uint32_t corners[3], uint32_t material);
/* A flat-shaded face of the body, as one triangle and three vertices. */
void sn_draw_put_face(sn_draw_buffers *buffers, const sinew_soft_body *body, uint32_t face, size_t triangle,
                      size_t first_vertex, uint32_t material);
sinew_soft_buffers sn_draw_end(sn_draw_buffers *buffers, size_t vertices, size_t triangles,
                               const struct sn_paints *paints);

#endif
