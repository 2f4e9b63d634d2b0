/* A detailed mesh that rides in a body's tetrahedra. */
#ifndef SN_SOFT_RIDER_H
#define SN_SOFT_RIDER_H

#include "geometry/bvh.h"
#include "soft/opening.h"

typedef struct sn_rider_vertex {
    sn_draw_vertex rest;
    sinew_vec3 home; /* a point near it, at rest, that lies within its tetrahedron: it says which side of a cut */
    sinew_vec3 shares, normal_shares;
    uint32_t tet;
    uint32_t number; /* scratch for sn_rider_renumber */
} sn_rider_vertex;

typedef struct sn_rider_triangle {
    uint32_t corners[3], material;
} sn_rider_triangle;

typedef struct sn_rider {
    sn_arena memory;
    sn_rider_vertex *vertices;
    sn_rider_triangle *triangles;
    size_t vertex_count, triangle_count;
    bool coloured;
    sn_paints paints;
    sn_draw_buffers buffers;
} sn_rider;

/* A hash table from a pair of vertices to a number. */
typedef struct sn_edge_map {
    struct sn_edge_entry {
        uint64_t key;
        uint32_t value;
    } * entries;
    size_t count, capacity;
} sn_edge_map;

/* rider.c. The pair's value, which is SN_NO_LINK at first. NULL if memory is short. */
uint32_t *sn_edge_value(sn_arena *arena, sn_edge_map *map, uint32_t a, uint32_t b);
sn_draw_vertex sn_blend_vertices(const sn_draw_vertex *a, const sn_draw_vertex *b, float t);
void sn_rider_destroy(sn_rider *rider);

/* Walks from `tet` to the nearest that it can reach; with `opening`, only among those on its own side. */
uint32_t sn_walk_to(const sinew_soft_body *body, uint32_t tet, sinew_vec3 point, const sn_opening *opening);
/* Sets the vertex's tetrahedron and shares; the second also its home. */
void sn_seat_vertex(const sinew_soft_body *body, sn_rider_vertex *vertex, uint32_t tet);
void sn_house_vertex(const sinew_soft_body *body, sn_rider_vertex *vertex, uint32_t tet);

/* rider_cut.c. Called when faces are open, but particles not yet parted nor tetrahedra removed. */
sinew_status sn_rider_cut(sinew_soft_body *body, const sn_opening *opening, sn_arena *scratch);
/* Gives each triangle whose corners ride in different pieces corners of its own, all in one. */
sinew_status sn_rider_unbridge(const sinew_soft_body *body, sn_rider *rider, sn_arena *scratch);
/* Follows a removal. `becomes` gives each old tetrahedron's new number, or SN_NO_LINK. */
void sn_rider_renumber(sn_rider *rider, const uint32_t *becomes);

#endif
