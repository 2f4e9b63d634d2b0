/* The steps that fill a sinew_surface, in their order. */
#ifndef SN_GEOMETRY_WELD_H
#define SN_GEOMETRY_WELD_H

#include "geometry/surface.h"

/* Vertices nearer than this, in unit space, are one. */
#define SN_WELD_DISTANCE 1e-5f

/* Needs `centre` and `size`. Sets the vertices. */
sinew_status sn_weld_vertices(sinew_surface *surface, sn_arena *scratch, const sinew_mesh *mesh);

/* Sets the triangles. */
sinew_status sn_weld_triangles(sinew_surface *surface, sn_arena *scratch, const sinew_mesh *mesh);

/* Sets fans, neighbours, the search tree and pieces. */
sinew_status sn_connect_surface(sinew_surface *surface, sn_arena *scratch);

#endif
