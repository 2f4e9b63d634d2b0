/* The insides of the palette and the prepared skin, and the kernels that read them. */
#ifndef SN_DEFORM_SKINNING_H
#define SN_DEFORM_SKINNING_H

#include "base/arena.h"
#include "base/kernels.h"
#include "sinew/skinning.h"

/* A vertex whose shares sum to no more than this stays where it is. */
#define SN_LEAST_TOTAL_SHARE 1e-4f

/* Two rotations half a turn apart, as a mirrored bone and its parent are, have a dot product of 0 and no short way
   round. Left to rounding, neighbouring vertices would go different ways. So up to this product, with w >= 0 in
   both, they count as opposed. */
#define SN_HALF_TURN_SLACK 1e-6f

/* A rigid motion, as a unit dual quaternion, that follows an affine remainder. */
typedef struct sn_split_motion {
    sinew_quat real, dual;
    sinew_matrix remainder;
} sn_split_motion;

/* Splits the way Blender does, so that the remainder acts about the bone's rest frame. */
sn_split_motion sn_split_deformation(const sinew_matrix *deformation, const sinew_matrix *rest_frame);

typedef struct sn_palette_entry {
    float affine[12]; /* rows of the whole matrix, or of what the dual quaternion leaves */
    float normal[12]; /* its inverse transpose, at unit volume; [3] is -1 for a mirror and otherwise 1 */
    float motion[8];  /* the dual quaternion: real, then dual */
} sn_palette_entry;

struct sinew_palette {
    sn_arena memory;
    sinew_simd simd;
    bool dual;
    bool scaled; /* some bone is not rigid; otherwise `normal`, and a remainder, need not be read */
    int bone_count;
    sinew_matrix *rest_frames; /* may be NULL */
    sn_palette_entry *entries; /* one more than there are bones: the last never moves */
};

enum { SN_MOST_RUN_BONES = SN_LANES * SINEW_MAX_INFLUENCES };

/* Blocks in a row that have the same bones. It ends where the next begins. */
typedef struct sn_skin_run {
    size_t first_vertex, first_bone, first_float;
} sn_skin_run;

/* A block's floats are rows of SN_LANES: the position's three, the normal's three and the tangent's four if the mesh
   has them, then one row of normalised shares for each of its run's bones. */
struct sinew_prepared_skin {
    sn_arena memory;
    size_t vertex_count;
    bool has_normals, has_tangents;
    int vertex_rows;
    uint32_t *remap;
    size_t run_count;
    sn_skin_run *runs; /* and one more, at the end */
    uint16_t *bones;
    float *rows;
};

const sn_skin_run *sn_find_run(const sinew_prepared_skin *prepared, size_t vertex);

/* Where in `rows` the block of one of the run's vertices starts. */
static inline size_t sn_block_start(const sinew_prepared_skin *prepared, const sn_skin_run *run, size_t vertex) {
    size_t block_floats = ((size_t)prepared->vertex_rows + run[1].first_bone - run->first_bone) * SN_LANES;
    return run->first_float + (vertex - run->first_vertex) / SN_LANES * block_floats;
}

/* Strides are never 0 here, and an array that is skipped is NULL in `posed`. */
SN_DECLARE_KERNEL(void, sn_skin,
                  (const sinew_palette *palette, const sinew_influences *influences, const sinew_vertices *rest,
                   const sinew_vertices_out *posed, size_t first, size_t end));
SN_DECLARE_KERNEL(void, sn_skin_prepared,
                  (const sinew_palette *palette, const sinew_prepared_skin *prepared, const sinew_vertices_out *posed,
                   size_t first, size_t end));

/* The same views with packed strides spelt out. */
sinew_vertices sn_spelt_vertices(const sinew_vertices *vertices);
sinew_influences sn_spelt_influences(const sinew_influences *influences);

static inline const void *sn_strided(const void *items, size_t stride, size_t index) {
    return (const char *)items + stride * index;
}

#endif
