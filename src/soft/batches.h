/* Constraints as the kernels take them. A cluster is a compact lump of tetrahedra that one thread solves, and that
   a cut rebuilds. Clusters of one colour share no particle, nor do a batch's lanes, unless one repeats another. */
#ifndef SN_SOFT_BATCHES_H
#define SN_SOFT_BATCHES_H

#include "base/context.h"
#include "base/kernels.h"
#include "sinew/soft.h"

enum { SN_COLOURS = 64, SN_SERIAL_COLOUR = SN_COLOURS - 1 /* for clusters that found no other */ };

typedef struct sn_edge_batch {
    uint32_t particles[2][SN_LANES];
    float length[SN_LANES], compliance[SN_LANES];
} sn_edge_batch;

typedef struct sn_volume_batch {
    uint32_t particles[4][SN_LANES];
    float determinant[SN_LANES], compliance[SN_LANES];
} sn_volume_batch;

typedef struct sn_solid_batch {
    uint32_t particles[4][SN_LANES];
    float gradients[3][3][SN_LANES];       /* see sn_tet_gradients */
    float shear[SN_LANES], bulk[SN_LANES]; /* each modulus times the rest volume */
} sn_solid_batch;

typedef struct sn_cluster {
    sn_edge_batch *edges;
    sn_volume_batch *volumes;
    sn_solid_batch *solids;
    size_t edge_count, volume_count, solid_count; /* batches */
    bool changed;
} sn_cluster;

typedef struct sn_schedule {
    sn_cluster *clusters; /* by colour */
    size_t cluster_count;
    size_t colour_starts[SN_COLOURS + 1];
} sn_schedule;

/* clusters.c. Lists each cluster's tetrahedra, dividing the body anew at first and when a cluster has grown large. */
typedef struct sn_members {
    uint32_t *starts, *tets;
} sn_members;
struct sn_arena;
sinew_status sn_list_clusters(sinew_soft_body *body, struct sn_arena *scratch, sn_members *members);

/* batches.c. Rebuilds the clusters that changed. */
sinew_status sn_build_batches(sinew_soft_body *body, struct sn_arena *scratch, const sn_members *members);

typedef struct sn_motion {
    sinew_vec4 *points, *velocities, *predicted;
    sinew_vec3 kick; /* gravity times the substep */
    float inverse_substep;
    float advance; /* the substep, or 0 only to bring the velocities up to date */
} sn_motion;

/* `begin` is even. */
SN_DECLARE_KERNEL(void, sn_integrate, (const sn_motion *motion, size_t begin, size_t end));
SN_DECLARE_KERNEL(void, sn_solve_cluster, (const sn_cluster *cluster, sinew_vec4 *points, float substep));

#endif
