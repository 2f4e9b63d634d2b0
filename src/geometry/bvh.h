/* A search tree over triangles. Queries do not allocate, and may run on many threads at once. */
#ifndef SN_GEOMETRY_BVH_H
#define SN_GEOMETRY_BVH_H

#include "base/arena.h"
#include "sinew/geometry.h"

typedef struct sn_bvh sn_bvh;

typedef struct sn_bvh_hit {
    uint32_t triangle;
    float distance;
    float u, v; /* the shares of the triangle's second and third corners */
    sinew_vec3 position;
} sn_bvh_hit;

/* Says whether a triangle counts. A NULL filter takes all. */
typedef bool sn_bvh_filter(void *user, uint32_t triangle);

/* The tree lives in the arena. The mesh's arrays must outlive it. */
sinew_status sn_bvh_build(sn_arena *arena, const sinew_mesh *mesh, sn_bvh **bvh);

/* The first triangle within `reach` along the unit `direction`, met from either side. */
bool sn_bvh_ray(const sn_bvh *bvh, sinew_vec3 origin, sinew_vec3 direction, float reach, sn_bvh_filter *filter,
                void *user, sn_bvh_hit *hit);

/* The nearest point within `reach`. */
bool sn_bvh_nearest(const sn_bvh *bvh, sinew_vec3 point, float reach, sn_bvh_filter *filter, void *user,
                    sn_bvh_hit *hit);

/* Tells the tree which group each vertex is in. A triangle's corners share one. At first there is one group. */
void sn_bvh_group(sn_bvh *bvh, const uint32_t *group_of_vertex);

/* sn_bvh_nearest for a filter that takes or refuses whole groups, which lets it pass over whole branches. */
bool sn_bvh_nearest_by_group(const sn_bvh *bvh, sinew_vec3 point, float reach, sn_bvh_filter *filter, void *user,
                             sn_bvh_hit *hit);

/* Whether a point is enclosed. Needs no normals, and puts up with holes and overlapping pieces. */
bool sn_bvh_inside(const sn_bvh *bvh, sinew_vec3 point);

#endif
