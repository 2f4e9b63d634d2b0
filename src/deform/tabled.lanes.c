/* Skins positions and normals in long runs of a few rigid bones, which hold most of a mesh.

   Shares sum to 1, so a blend is the first bone plus shares of each other's difference from it: one term fewer. Those
   are spread over the lanes once for the whole run. */
#include <math.h>

#include "deform/blocks.h"

enum { BYTES_AHEAD = 1280, CACHE_LINE = 64 };

typedef struct tabled_run {
    sn_lanes table[MOST_TABLED][12];
    const float *rows, *shares; /* of the first block */
    size_t step, first, end;
    sinew_vertices_out out;
} tabled_run;

static void fill_table(blend terms, bool dual, tabled_run *run) {
    const float *base = dual ? terms.entries[0]->motion : terms.entries[0]->affine;
    for (size_t term = 0; term < terms.count; term++) {
        const float *own = dual ? terms.entries[term]->motion : terms.entries[term]->affine;
        float sign = dual && signbit(terms.signs[term]) ? -1.0f : 1.0f;
        for (int i = 0; i < (dual ? 8 : 12); i++)
            run->table[term][i] = sn_lanes_all(term == 0 ? base[i] : sign * own[i] - base[i]);
    }
}

INLINE sn_lanes tabled(const tabled_run *run, int count, const sn_lanes *shares, int index) {
    sn_lanes sum = run->table[0][index];
    UNROLLED for (int term = 1; term < count; term++) sum =
        sn_lanes_mul_add(shares[term], run->table[term][index], sum);
    return sum;
}

/* The address ahead may lie past the array, which a prefetch allows and a pointer does not. */
INLINE void start_block(const tabled_run *run, size_t at, int count, sn_lanes *shares) {
    uintptr_t ahead = (uintptr_t)&run->rows[at] + BYTES_AHEAD;
    UNROLLED for (int i = 0; i < (7 + count) / 2; i++) {
        __builtin_prefetch((const void *)(ahead + (uintptr_t)i * CACHE_LINE)); /* NOLINT(performance-no-int-to-ptr) */
    }
    load_rows(&run->shares[at], count, shares);
}

INLINE void put_tabled(const tabled_run *run, stream which, size_t vertex, const sn_lanes *value) {
    size_t stride = which == POSITIONS ? run->out.position_stride : run->out.normal_stride;
    char *start = which == POSITIONS ? run->out.positions : run->out.normals;
    put_block(value, which, SN_LANES, start + vertex * stride, stride);
}

INLINE void put_unit_normals(const tabled_run *run, size_t vertex, sn_lanes *value, sn_lanes factor) {
    UNROLLED for (int i = 0; i < 3; i++) value[i] = sn_lanes_mul(value[i], factor);
    put_tabled(run, NORMALS, vertex, value);
}

/* Each turn starts one block's division and finishes the block before, so that the divider works meanwhile. */
INLINE void skin_tabled_linear(const tabled_run *run, int count) {
    sn_lanes factor = sn_lanes_all(0), last[3] = {factor, factor, factor};
    for (size_t vertex = run->first, at = 0; vertex < run->end; vertex += SN_LANES, at += run->step) {
        sn_lanes shares[MOST_TABLED], point[3], normal[3], matrix[4], rest[6];
        start_block(run, at, count, shares);
        UNROLLED for (int row = 0; row < 3; row++) {
            UNROLLED for (int i = 0; i < 4; i++) matrix[i] = tabled(run, count, shares, 4 * row + i);
            load_rows(&run->rows[at], 6, rest);
            point[row] = sn_lanes_add(dot3(matrix, rest), matrix[3]);
            normal[row] = dot3(matrix, &rest[3]);
        }
        sn_lanes next_factor = inverse_length(normal);
        put_tabled(run, POSITIONS, vertex, point);
        if (at > 0)
            put_unit_normals(run, vertex - SN_LANES, last, factor);
        factor = next_factor;
        UNROLLED for (int i = 0; i < 3; i++) last[i] = normal[i];
    }
    put_unit_normals(run, run->end - SN_LANES, last, factor);
}

INLINE void skin_tabled_dual(const tabled_run *run, int count) {
    for (size_t vertex = run->first, at = 0; vertex < run->end; vertex += SN_LANES, at += run->step) {
        sn_lanes shares[MOST_TABLED], motion[MOTION_ROWS], value[3];
        start_block(run, at, count, shares);
        UNROLLED for (int i = 0; i < 4; i++) motion[i] = tabled(run, count, shares, i);
        motion[8] = sn_lanes_div(sn_lanes_all(2), dot4(motion, motion));
        UNROLLED for (int i = 4; i < 8; i++) motion[i] = tabled(run, count, shares, i);
        UNROLLED for (stream which = POSITIONS; which <= NORMALS; which++) {
            load_rows(&run->rows[at + which * 3 * SN_LANES], 3, value);
            move_rigidly(motion, which == POSITIONS, value);
            put_tabled(run, which, vertex, value);
        }
    }
}

size_t SN_KERNEL(sn_skin_tabled)(const batch *work, bool dual, const sinew_vertices_out *out) {
    tabled_run run;
    fill_table(work->terms, dual, &run);
    run.rows = work->vertices.rows[POSITIONS];
    run.shares = work->terms.shares;
    run.step = work->vertices.step;
    run.first = work->first;
    run.end = work->first + work->count / SN_LANES * SN_LANES;
    run.out = *out;
    UNROLLED for (int count = 1; count <= MOST_TABLED; count++) {
        if ((size_t)count == work->terms.count && dual)
            skin_tabled_dual(&run, count);
        else if ((size_t)count == work->terms.count)
            skin_tabled_linear(&run, count);
    }
    return run.end;
}
