/* The solver's parts. A front is one node of the dissection tree: the vertices that it eliminates, its pivots, and
   the later vertices and the terminals that they touch by then, its border. */
#ifndef SN_GEOMETRY_CHOLESKY_FRONTS_H
#define SN_GEOMETRY_CHOLESKY_FRONTS_H

#include "base/kernels.h"
#include "geometry/network.h"

enum { SN_DEEPEST_FRONT = 96 };

#define SN_UNRANKED UINT32_MAX

/* A vertex while it is being ordered. */
typedef struct sn_site {
    float at[3];
    float reach; /* its longest edge */
    uint32_t vertex;
} sn_site;

/* Dense matrices are cut into panels of SN_LANES rows. Within a panel, each column's rows lie together. The pivots'
   rows come first, padded to whole panels, and then the border's. */
typedef struct sn_front_shape {
    uint32_t pivots;
    uint32_t neighbours; /* the border's vertices; its terminals follow them */
    uint32_t border;
} sn_front_shape;

static inline size_t sn_panels(size_t rows) { return (rows + SN_LANES - 1) / SN_LANES; }
static inline size_t sn_first_border_row(sn_front_shape shape) { return SN_LANES * sn_panels(shape.pivots); }
static inline size_t sn_row_panels(sn_front_shape shape) { return sn_panels(shape.pivots) + sn_panels(shape.border); }

/* Where a panel starts in a lower triangle of `width` panels that goes on as a rectangle. */
static inline size_t sn_panel_start(size_t panel, size_t width) {
    size_t sloping = panel < width ? panel : width;
    return (sloping * (sloping + 1) / 2 + (panel - sloping) * width) * SN_LANES * SN_LANES;
}

/* Terminals are never eliminated, so they need no columns. */
static inline size_t sn_column_panels(sn_front_shape shape) {
    return sn_panels(shape.pivots) + sn_panels(shape.neighbours);
}

/* The factor keeps only the pivots' columns, as the share that each pivot takes from each later row. Shares are
   packed into 16 bits, with no sign and 11 of fraction: errors do not grow in a weighted mean, and the factor is most
   of the memory. */
static inline size_t sn_factor_start(sn_front_shape shape, size_t panel) {
    size_t whole = shape.pivots / SN_LANES, sloping = panel < whole ? panel : whole;
    return sn_panel_start(sloping, whole) + (panel - sloping) * shape.pivots * SN_LANES;
}

typedef struct sn_front {
    struct sn_front *children[2]; /* either may be NULL */
    uint32_t first, end;          /* the ranks of its whole subtree, which end with its pivots */
    sn_front_shape shape;
    uint32_t *border; /* ascending ranks; terminal t has rank vertex_count + t */
    uint16_t *factor;
    float *matrix;  /* what the elimination left for the parent; later the solution, for the children */
    uint16_t *live; /* the terminals that the solution has columns for */
    uint32_t live_count;
} sn_front;

/* Memory that a front needs only until its parent, or its children, are done. */
typedef struct sn_front_space {
    float *matrix;
    uint16_t *live;
} sn_front_space;

/* One thread's memory. */
typedef struct sn_solver_worker {
    _Alignas(SN_ALIGNMENT) sn_arena memory;
    char *chunk;
    size_t chunk_left;
    uint32_t *lists; /* scratch */
    float *peaks;    /* scratch */
    float *unpacked; /* scratch */
    sn_front_space spaces[SN_DEEPEST_FRONT + 1][2];
} sn_solver_worker;

typedef struct sn_solver {
    sn_network *network;
    sinew_simd simd;
    sn_site *sites;  /* by rank, in the end */
    uint32_t *ranks; /* for each vertex, its place in the order of elimination */
} sn_solver;

/* These may run on many threads. One that returns NULL or false has run out of memory. */

/* Lasts as long as the worker. */
void *sn_solver_take(const sn_solver *solver, sn_solver_worker *worker, size_t bytes);

/* Ranks the front's pivots, and gives it children unless it is small or `is_deepest`. */
bool sn_split_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, bool is_deepest);

/* Its children must be eliminated. `space` grows in `memory`. */
bool sn_eliminate_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, sn_arena *memory,
                        sn_front_space *space);

/* Its parent, if any, must be solved. Writes the pivots' slots. */
bool sn_solve_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, const sn_front *parent,
                    sn_arena *memory, sn_front_space *space);

/* Sets rows[i] to the parent's row for the child's border[i]. */
void sn_rows_in_parent(const sn_front *child, const sn_front *parent, uint32_t *rows);

/* Eliminates the pivots from `matrix`, and writes their columns to `factor`. */
SN_DECLARE_KERNEL(void, sn_factor_front, (sn_front_shape shape, float *matrix, uint16_t *factor));

/* `values` has `width` floats a row, a multiple of SN_LANES. Fills the pivots' rows from the border's.
   `unpacked` has room for SN_LANES floats a row. */
SN_DECLARE_KERNEL(void, sn_substitute_front,
                  (sn_front_shape shape, const uint16_t *factor, float *unpacked, float *values, size_t width));

#endif
