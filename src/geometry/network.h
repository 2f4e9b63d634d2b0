/* Steady flow through a network: each vertex settles at the mean of its neighbours and its terminals, weighted by
   conductance, and the answer is how much of each terminal it holds. This is (L + diag(sum h)) w = h for every
   terminal at once, solved directly by nested dissection and multifrontal Cholesky. */
#ifndef SN_GEOMETRY_NETWORK_H
#define SN_GEOMETRY_NETWORK_H

#include "geometry/surface.h"

enum { SN_NETWORK_SLOTS = 8 };

typedef struct sn_network {
    size_t vertex_count;
    const sinew_vec3 *positions; /* unit space; they only guide the order of elimination */

    /* Vertex v's edges are those from edge_starts[v] up to edge_starts[v + 1]. Both ends list an edge. */
    uint32_t *edge_starts, *edge_ends;
    float *conductances;

    /* SN_NETWORK_SLOTS for each vertex, ending early with a value of 0. Going in, the conductance to each terminal.
       Coming out, the largest shares, in no order; none for a vertex that no terminal reaches. */
    uint16_t *terminals;
    float *values;
} sn_network;

/* An edge that is not the surface's own. */
typedef struct sn_link {
    uint32_t from, to;
    float conductance;
} sn_link;

/* Sets all but the slots: the surface's edges with their cotangent weights, kept positive, and the links. */
sinew_status sn_network_from_surface(sn_arena *arena, const sinew_surface *surface, const sn_link *links,
                                     size_t link_count, sn_network *network);

/* A tangle too dense for any factorisation, such as triangles between random vertices, loses its longest edges. */
sinew_status sn_network_solve(sinew_context *context, sn_network *network);

#endif
