/* The stages of sinew_soft_fill. They work on a body that sn_soft_begin made. */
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
#define SN_BESIDE_THIN (-2.0f) /* outside, but counted in, so that a part thinner than a cell is not lost */

/* lattice.c. The lattice's tetrahedra that have a corner inside; NULL if there are none. */
sinew_status sn_lay_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body **body);

/* trim.c. Cuts away what is outside, and leaves a manifold without crumbs. */
sinew_status sn_trim_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body *body);

/* fit.c. Moves particles to follow the surface and its creases, and to mend the worst shapes. */
sinew_status sn_fit_lattice(const sn_mould *mould, sinew_soft_body *body);

#endif
