/* Which way triangles face, where the file's winding cannot be trusted. */
#ifndef SN_GEOMETRY_WINDING_H
#define SN_GEOMETRY_WINDING_H

#include "geometry/surface.h"

/* Makes triangles agree across each edge that exactly two share, then turns each such patch so that its votes add
   up to more than 0. A triangle's vote says how sure it is that its own winding faces outward; without votes, a
   patch faces away from its own middle. `signs` gets 1 where the winding faces outward, else -1. */
sinew_status sn_find_outward_signs(sinew_context *context, const sinew_surface *surface, const float *votes,
                                   int8_t *signs);

/* Twice the triangle's area, along the normal of its own winding. */
static inline sinew_vec3 sn_face_normal(const sinew_surface *surface, size_t triangle) {
    const uint32_t *corners = surface->indices + 3 * triangle;
    sinew_vec3 first = surface->positions[corners[0]];
    return sn_cross(sn_sub(surface->positions[corners[1]], first), sn_sub(surface->positions[corners[2]], first));
}

static inline sinew_vec3 sn_face_middle(const sinew_surface *surface, size_t triangle) {
    const uint32_t *corners = surface->indices + 3 * triangle;
    const sinew_vec3 *at = surface->positions;
    return sn_scale(sn_add(at[corners[0]], sn_add(at[corners[1]], at[corners[2]])), 1.0f / 3);
}

/* The outward unit normal, weighted by angle, or zero if there is none. `area` gets a third of the fan's. */
sinew_vec3 sn_vertex_normal(const sinew_surface *surface, const int8_t *signs, size_t vertex, float *area);

#endif
