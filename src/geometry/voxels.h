/* A mesh as a solid on a grid, with each cell's depth below the surface. */
#ifndef SN_GEOMETRY_VOXELS_H
#define SN_GEOMETRY_VOXELS_H

#include "base/arena.h"
#include "base/maths.h"
#include "sinew/geometry.h"

enum { SN_VOXEL_BORDER = 2 }; /* empty cells on every side, so a solid cell's neighbours always exist */

/* A grid's space is measured in cells. Strides are signed, so a turned grid shares its cells, and their numbers,
   with the grid that it came from. */
typedef struct sn_voxels {
    int size[3], stride[3];
    int first;         /* the number of cell (0, 0, 0) */
    int count;         /* of all cells */
    sinew_vec3 origin; /* the middle of cell (0, 0, 0) */
    float *depth;      /* from a cell's middle to the nearest empty cell's: 0 outside, 1 or more inside */
} sn_voxels;

/* An empty grid that holds the box. `centre` becomes its zero and the middle of a cell, so a mirror plane through it
   stays one. */
sinew_status sn_voxels_create(sn_arena *arena, sinew_vec3 low, sinew_vec3 high, sinew_vec3 centre, float cells_per_unit,
                              sn_voxels *voxels);

/* Fills an empty grid with triangles that lie in its box. It needs no normals, and puts up with holes and overlapping
   pieces. Parts thinner than a cell are kept, except wide sheets. A limb's radius is about its depth less a half. */
sinew_status sn_voxels_fill(sinew_context *context, const sinew_mesh *mesh, sinew_vec3 centre, float cells_per_unit,
                            sn_voxels *voxels);

/* Bridges the gaps between floating parts, each across its whole nearest face, and clears away crumbs. */
sinew_status sn_voxels_join(sinew_context *context, sn_voxels *voxels);

/* Cells with consecutive numbers. */
typedef struct sn_run {
    int begin, end, group;
} sn_run;

typedef struct sn_groups {
    sn_run *runs;
    int *sizes; /* each group's number of cells */
    int run_count, count;
} sn_groups;

/* Finds the connected groups of cells whose depth is between `low`, which is over 0, and `high`. */
sinew_status sn_voxels_group(sn_arena *arena, const sn_voxels *voxels, float low, float high, sn_groups *groups);

/* The same groups as a number for each cell, from 1; other cells get 0. */
sinew_status sn_voxels_label(sn_arena *arena, const sn_voxels *voxels, float low, float high, int **labels);

enum { SN_VOXEL_NEIGHBOURS = 26 };

/* What to add to a cell's number for each neighbour, and how far away that is. `lengths` may be NULL. */
void sn_voxels_neighbours(const sn_voxels *voxels, int steps[SN_VOXEL_NEIGHBOURS], float lengths[SN_VOXEL_NEIGHBOURS]);

/* Makes `depth` true again after cells were set to 0 or 1. */
sinew_status sn_voxels_measure_depth(sinew_context *context, sn_voxels *voxels);

/* The same cells in a space whose X, Y and Z are these signed axes of the grid's own. */
sn_voxels sn_voxels_turned(const sn_voxels *voxels, const sinew_vec3 axes[3]);

static inline int sn_voxels_cell(const sn_voxels *voxels, int x, int y, int z) {
    return voxels->first + x * voxels->stride[0] + y * voxels->stride[1] + z * voxels->stride[2];
}

static inline sinew_vec3 sn_voxels_point(const sn_voxels *voxels, int x, int y, int z) {
    return sn_add(voxels->origin, sn_vec3((float)x, (float)y, (float)z));
}

/* The index along an axis of the cells that hold a coordinate, kept within the grid. */
static inline int sn_voxels_index(const sn_voxels *voxels, int axis, float coordinate) {
    return (int)sn_clamp(coordinate - sn_component(voxels->origin, axis) + 0.5f, 0, (float)(voxels->size[axis] - 1));
}

/* A point beyond the grid gets an empty cell of the border. */
static inline int sn_voxels_cell_at(const sn_voxels *voxels, sinew_vec3 point) {
    return sn_voxels_cell(voxels, sn_voxels_index(voxels, 0, point.x), sn_voxels_index(voxels, 1, point.y),
                          sn_voxels_index(voxels, 2, point.z));
}

static inline bool sn_voxels_solid(const sn_voxels *voxels, sinew_vec3 point) {
    return voxels->depth[sn_voxels_cell_at(voxels, point)] > 0;
}

sinew_vec3 sn_voxels_middle(const sn_voxels *voxels, int cell);

/* Interpolated between cells. */
float sn_voxels_depth(const sn_voxels *voxels, sinew_vec3 point);

/* How far the solid goes on from a point along a unit direction; 0 from outside. */
float sn_voxels_run(const sn_voxels *voxels, sinew_vec3 point, sinew_vec3 direction);

/* The solid cell nearest to a point, or -1 if there is none within `reach`. */
int sn_voxels_nearest(const sn_voxels *voxels, sinew_vec3 point, float reach);

/* Shortest paths through the solid from one cell. The arrays are indexed by cell number. */
typedef struct sn_paths {
    float *distance; /* INFINITY where not reached */
    int *previous;   /* the next cell toward the source; -1 at the source; unset where not reached */
    int *order;      /* the cells reached, nearest first */
    int reached;
} sn_paths;

typedef struct sn_path_options {
    int source;
    int target;  /* stop on reaching this cell; 0, which is never solid, for none */
    float limit; /* stop at this distance; 0 for none */
    bool medial; /* a step costs its length over depth squared, so paths keep to the middle of limbs */
} sn_path_options;

sinew_status sn_voxels_paths(sn_arena *arena, const sn_voxels *voxels, sn_path_options options, sn_paths *paths);

/* The end of a limb, ear or tail: a local maximum of distance. */
typedef struct sn_tip {
    int cell;
    float persistence; /* how far it stands out before it merges with a farther tip */
} sn_tip;

/* Fills up to `capacity` tips that stand out by `least` or more, the most persistent first. */
sinew_status sn_voxels_tips(sinew_context *context, const sn_voxels *voxels, const sn_paths *paths, float least,
                            sn_tip *tips, int capacity, int *count);

#endif
