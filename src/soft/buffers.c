#include <string.h>

#include "soft/body.h"

/* Ranges that are this near are joined: one upload is cheaper than two. */
enum { RANGE_GAP = 16 };

static void note(sn_range_list *list, size_t index) {
    sinew_range *last = list->count ? &list->ranges[list->count - 1] : NULL;
    if (last && index < last->first + last->count + RANGE_GAP)
        last->count = index + 1 - last->first;
    else
        list->ranges[list->count++] = (sinew_range){index, 1};
}

/* Whether the value is new. What lies beyond the old end is. */
static inline bool store(void *to, const void *value, size_t size, bool beyond) {
    bool differs = beyond || memcmp(to, value, size) != 0;
    memcpy(to, value, size);
    return differs;
}

sinew_status sn_draw_begin(sn_arena *arena, sn_draw_buffers *buffers, size_t vertices, size_t triangles,
                           bool coloured) {
    SN_RESERVE(arena, buffers->positions, vertices);
    SN_RESERVE(arena, buffers->normals, vertices);
    SN_RESERVE(arena, buffers->uvs, vertices);
    if (coloured)
        SN_RESERVE(arena, buffers->colours, vertices);
    SN_RESERVE(arena, buffers->indices, 3 * triangles);
    SN_RESERVE(arena, buffers->materials, triangles);
    SN_RESERVE(arena, buffers->moved.ranges, vertices / RANGE_GAP + 1);
    SN_RESERVE(arena, buffers->repainted.ranges, vertices / RANGE_GAP + 1);
    SN_RESERVE(arena, buffers->remade.ranges, triangles / RANGE_GAP + 1);
    buffers->moved.count = buffers->repainted.count = buffers->remade.count = 0;
    return sn_arena_status(arena);
}

void sn_draw_put_vertex(sn_draw_buffers *buffers, size_t index, const sn_draw_vertex *vertex) {
    bool beyond = index >= buffers->vertex_count;
    bool moved = store(&buffers->positions[index], &vertex->position, sizeof vertex->position, beyond);
    if (store(&buffers->normals[index], &vertex->normal, sizeof vertex->normal, beyond) || moved)
        note(&buffers->moved, index);
    bool tinted = buffers->colours && store(&buffers->colours[index], &vertex->colour, sizeof vertex->colour, beyond);
    if (store(&buffers->uvs[index], &vertex->uv, sizeof vertex->uv, beyond) || tinted)
        note(&buffers->repainted, index);
}

void sn_draw_put_triangle(sn_draw_buffers *buffers, size_t index, const uint32_t corners[3], uint32_t material) {
    bool beyond = index >= buffers->triangle_count;
    bool rewired = store(&buffers->indices[3 * index], corners, 3 * sizeof *corners, beyond);
    if (store(&buffers->materials[index], &material, sizeof material, beyond) || rewired)
        note(&buffers->remade, index);
}

void sn_draw_put_face(sn_draw_buffers *buffers, const sinew_soft_body *body, uint32_t face, size_t triangle,
                      size_t first_vertex, uint32_t material) {
    sinew_vec3 at[3];
    sn_face_places(body, face, false, at);
    sinew_vec3 normal = sn_unit_or(sn_triangle_area(at), sn_vec3(0, 1, 0));
    uint32_t corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = (uint32_t)first_vertex + (uint32_t)i;
        sn_draw_put_vertex(buffers, corners[i],
                           &(sn_draw_vertex){at[i], normal, *sn_face_uv(body, face, i), {1, 1, 1, 1}});
    }
    sn_draw_put_triangle(buffers, triangle, corners, material);
}

sinew_soft_buffers sn_draw_end(sn_draw_buffers *buffers, size_t vertices, size_t triangles, const sn_paints *paints) {
    buffers->vertex_count = vertices;
    buffers->triangle_count = triangles;
    return (sinew_soft_buffers){
        .mesh = {buffers->positions, vertices, buffers->indices, triangles},
        .appearance = {.normals = buffers->normals,
                       .uvs = buffers->uvs,
                       .colours = buffers->colours,
                       .triangle_materials = buffers->materials,
                       .materials = paints->materials,
                       .material_count = paints->count + 1},
        .moved = {buffers->moved.ranges, buffers->moved.count},
        .repainted = {buffers->repainted.ranges, buffers->repainted.count},
        .remade = {buffers->remade.ranges, buffers->remade.count},
    };
}

sinew_status sinew_soft_body_surface(sinew_context *context, sinew_soft_body *body, sinew_soft_buffers *buffers) {
    SN_TRY(sn_soft_take_up(context, body));
    size_t count = body->surface_count;
    SN_TRY(sn_draw_begin(&body->memory, &body->flat, 3 * count, count, false));
    for (size_t i = 0; i < count; i++) {
        uint16_t kind = *sn_face_kind(body, body->surface_faces[i]);
        uint32_t material = kind == SN_FACE_INSIDE ? (uint32_t)body->paints.count : kind;
        sn_draw_put_face(&body->flat, body, body->surface_faces[i], i, 3 * i, material);
    }
    *buffers = sn_draw_end(&body->flat, 3 * count, count, &body->paints);
    return SINEW_OK;
}
