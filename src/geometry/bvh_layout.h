/* The tree as its builder and its kernels see it. */
#ifndef SN_GEOMETRY_BVH_LAYOUT_H
#define SN_GEOMETRY_BVH_LAYOUT_H

#include "base/kernels.h"
#include "geometry/bvh.h"

#define SN_BVH_LEAF 0x80000000u /* marks a child that is a leaf */
#define SN_BVH_MIXED UINT32_MAX

typedef struct sn_bvh_node {
    float bounds[2][3][SN_LANES]; /* low and high, by axis and child */
    uint32_t children[SN_LANES];  /* 0 for an unused lane; the used ones come first */
    uint32_t samples[SN_LANES];   /* a triangle of the one group that is below the child, or SN_BVH_MIXED */
} sn_bvh_node;

/* A leaf of n triangles is nine rows of n floats: a corner's x, y and z, and those of the two edges from it. The
   lanes past n read what follows, and are ignored. */
enum { SN_LEAF_ROWS = 9 };

struct sn_bvh {
    sinew_mesh mesh;
    sinew_simd simd;
    sn_bvh_node *nodes; /* parents first */
    size_t node_count;
    float *leaves; /* each at SN_LEAF_ROWS times its start */
    size_t leaf_count;
    uint32_t *leaf_starts; /* into `triangles`, with one more at the end */
    uint32_t *triangles;
};

typedef struct sn_bvh_query {
    sinew_vec3 origin, direction;
    float reach;
    sn_bvh_filter *filter;
    void *user;
    bool by_group;
} sn_bvh_query;

/* Both set the hit's triangle. The ray also sets its distance, u and v. */
SN_DECLARE_KERNEL(bool, sn_bvh_trace, (const sn_bvh *bvh, const sn_bvh_query *query, sn_bvh_hit *hit));
SN_DECLARE_KERNEL(bool, sn_bvh_approach, (const sn_bvh *bvh, const sn_bvh_query *query, sn_bvh_hit *hit));

#endif
