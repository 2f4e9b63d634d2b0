/* The stages of sinew_soft_body_fill. They work on a body that sn_soft_begin made. */
#ifndef SN_SOFT_FILL_H
#define SN_SOFT_FILL_H

#include "geometry/bvh.h"
#include "soft/body.h"

typedef struct sn_mould {
    const sinew_mesh *mesh;
    sn_bvh *bvh;
    sinew_vec3 low, high;
    float cell; /* the side of the lattice's cubes */
} sn_mould;

/* The levels of a lattice's particles. 0 is on the surface. */
#define SN_OUTSIDE 1.0f
#define SN_INSIDE (-1.0f)
#define SN_THIN (-2.0f) /* counted in and never moved onto the surface, since it stands for a thin part */

typedef struct sn_grid {
    sinew_vec3 origin;
    size_t sides[3]; /* node 2 * (x + sides[0] * (y + sides[1] * z)) is a cube's lowest corner; the next, its centre */
    int8_t *levels;
    sinew_vec3 *middles; /* for each thin node, the nearest middle of its part */
} sn_grid;

static inline sinew_vec3 sn_node_place(const sn_grid *grid, float cell, size_t node) {
    size_t cube = node / 2, x = cube % grid->sides[0], y = cube / grid->sides[0] % grid->sides[1];
    size_t z = cube / grid->sides[0] / grid->sides[1];
    float half = node % 2 ? 0.5f : 0;
    return sn_add_scaled(grid->origin, sn_vec3((float)x + half, (float)y + half, (float)z + half), cell);
}

/* thin.c. The second moves thin nodes toward their `middles`, which for other particles are their own places, and
   puts a node outside in each gap that they would bridge. */
sinew_status sn_mark_thin_parts(sn_arena *scratch, const sn_mould *mould, sn_grid *grid);
sinew_status sn_follow_thin_parts(const sn_mould *mould, sinew_soft_body *body, const sinew_vec3 *middles);

/* lattice.c. The lattice's tetrahedra that have a corner inside; NULL if there are none. */
sinew_status sn_lay_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body **body);

/* trim.c. Cuts away what is outside, and leaves a manifold without crumbs. */
sinew_status sn_trim_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body *body);

/* fit.c. Moves particles to follow the surface and its creases, and to mend the worst shapes. */
sinew_status sn_fit_lattice(const sn_mould *mould, sinew_soft_body *body);

#endif
