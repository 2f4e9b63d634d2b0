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

    size_t vertex_count;
    sinew_vec3 *positions; /* unit space */
    uint32_t *source_of;   /* the first source vertex in that place */

    size_t triangle_count;
    uint32_t *indices; /* winding as in the source, so not always consistent */

    /* Vertex v's neighbours, ascending, are neighbours[neighbour_starts[v]] up to neighbour_starts[v + 1]. */
    uint32_t *neighbour_starts, *neighbours;

    /* A vertex that no triangle uses joins the piece nearest to it, and has no neighbours. */
    size_t piece_count;
    uint32_t *piece_of; /* for each welded vertex */

    sn_bvh *bvh; /* over `indices`, in unit space */
};

static inline sinew_vec3 sn_to_unit(const sinew_surface *surface, sinew_vec3 point) {
    return sn_scale(sn_sub(point, surface->centre), 1.0f / surface->size);
}

static inline sinew_vec3 sn_to_model(const sinew_surface *surface, sinew_vec3 point) {
    return sn_add_scaled(surface->centre, point, surface->size);
}

#endif
