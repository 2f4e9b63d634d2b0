/* The inside of sinew_surface. Unit space is model space with the bounds' centre at 0 and the longest side 1. */
#ifndef SN_GEOMETRY_SURFACE_H
#define SN_GEOMETRY_SURFACE_H

#include "base/arena.h"
#include "base/maths.h"
#include "geometry/bvh.h"
#include "sinew/geometry.h"

struct sinew_surface {
    sn_arena memory;
    sinew_vec3 centre; /* of the bounds, in model space */
    float size;        /* the longest side in model units; never 0 */
    sinew_vec3 low, high;

    size_t source_count; /* vertices of the mesh that it was made from */
    uint32_t *welded_of; /* for each of those, its welded vertex */

    size_t vertex_count;   /* in an order that keeps near vertices together, not the source's */
    sinew_vec3 *positions; /* unit space */
    uint32_t *source_of;   /* the first source vertex in that place */

    size_t triangle_count;
    uint32_t *indices; /* winding as in the source, so not always consistent */

    /* Vertex v's neighbours, ascending, are neighbours[neighbour_starts[v]] up to neighbour_starts[v + 1]. */
    uint32_t *neighbour_starts, *neighbours;

    /* Likewise the corners at each vertex, as places in `indices`: corner / 3 is the triangle. */
    uint32_t *fan_starts, *fans;

    /* A vertex that no triangle uses joins the piece nearest to it, and has no neighbours. */
    size_t piece_count;
    uint32_t *piece_of; /* for each welded vertex */

    sn_bvh *bvh; /* over `indices`, in unit space, grouped by piece */
};

static inline sinew_vec3 sn_to_unit(const sinew_surface *surface, sinew_vec3 point) {
    return sn_scale(sn_sub(point, surface->centre), 1.0f / surface->size);
}

static inline sinew_vec3 sn_to_model(const sinew_surface *surface, sinew_vec3 point) {
    return sn_add_scaled(surface->centre, point, surface->size);
}

static inline bool sn_is_on_a_triangle(const sinew_surface *surface, size_t vertex) {
    return surface->fan_starts[vertex] != surface->fan_starts[vertex + 1];
}

static inline uint32_t sn_next_corner(uint32_t corner) { return corner + 1 - 3 * (uint32_t)(corner % 3 == 2); }
static inline uint32_t sn_previous_corner(uint32_t corner) { return corner - 1 + 3 * (uint32_t)(corner % 3 == 0); }

/* The welded vertex, of the hit triangle's three, that is nearest to the hit. */
uint32_t sn_nearest_corner(const sinew_surface *surface, const sn_bvh_hit *hit);

#endif
