/* Linear and dual-quaternion skinning, a block of eight vertices at a time, one in each lane.
   Kavan, Collins, Zara and O'Sullivan, "Geometric skinning with approximate dual quaternion blending", 2008.

   A block's whole way from weights to output is too long a chain for a processor to overlap with the next block's.
   So a batch of blocks goes through short passes instead, with the values between them kept in the nearest cache. */
#include <math.h>

#include "deform/blocks.h"

enum { BATCH_BLOCKS = 8, BATCH_VERTICES = BATCH_BLOCKS * SN_LANES, MOST_TERMS = SINEW_MAX_INFLUENCES + 1 };
enum { LEAST_TABLED_VERTICES = 3 * SN_LANES };

/* Room for one block's values: four rows for each stream. */
typedef float block_rows[STREAM_COUNT][4 * SN_LANES];

/* Four floats of one term's entries, from byte `offset`. */
INLINE void fetch(blend terms, size_t term, size_t offset, sn_lanes quad[4]) {
    if (terms.shared) {
        const float *values = sn_strided(terms.entries[term], offset, 1);
        UNROLLED for (int i = 0; i < 4; i++) quad[i] = sn_lanes_all(values[i]);
        return;
    }
    const sn_palette_entry *const *entries = &terms.entries[term * SN_LANES];
    UNROLLED for (int i = 0; i < HALF; i++) {
        quad[i] = sn_lanes_load_halves(sn_strided(entries[i], offset, 1), sn_strided(entries[i + HALF], offset, 1));
    }
    sn_lanes_transpose_halves(quad);
}

/* Adds a term's `quads` times four floats to the sums; the first term starts them. */
INLINE void add_term(blend terms, size_t term, bool first, sn_lanes share, size_t offset, int quads, sn_lanes *sums) {
    UNROLLED for (int at = 0; at < 4 * quads; at += 4) {
        sn_lanes quad[4];
        fetch(terms, term, offset + at * sizeof(float), quad);
        UNROLLED for (int i = 0; i < 4; i++) {
            sums[at + i] = first ? sn_lanes_mul(share, quad[i]) : sn_lanes_mul_add(share, quad[i], sums[at + i]);
        }
    }
}

INLINE sn_lanes share_of(blend terms, size_t term) { return sn_lanes_load(&terms.shares[term * SN_LANES]); }

INLINE void blend_matrix(blend terms, size_t offset, sn_lanes matrix[12]) {
    add_term(terms, 0, true, share_of(terms, 0), offset, 3, matrix);
    for (size_t term = 1; term < terms.count; term++)
        add_term(terms, term, false, share_of(terms, term), offset, 3, matrix);
}

/* A term that points away from the sum so far is negated, so that the blend goes the short way round. */
INLINE void blend_motion(blend terms, sn_lanes motion[8]) {
    const size_t offset = offsetof(sn_palette_entry, motion);
    add_term(terms, 0, true, share_of(terms, 0), offset, 2, motion);
    sn_lanes slack = sn_lanes_all(0);
    for (size_t term = 1; term < terms.count; term++) {
        sn_lanes sign, real[4];
        if (terms.signs) {
            sign = sn_lanes_all(terms.signs[term]);
        } else {
            fetch(terms, term, offset, real);
            slack = sn_lanes_mul_add(share_of(terms, term - 1), sn_lanes_all(SN_HALF_TURN_SLACK), slack);
            sign = sn_lanes_and(sn_lanes_less(dot4(real, motion), slack), sn_lanes_all(-0.0f));
        }
        add_term(terms, term, false, sn_lanes_xor(share_of(terms, term), sign), offset, 2, motion);
    }
}

INLINE void transform(const sn_lanes matrix[12], const float *from, bool is_point, float *to) {
    sn_lanes value[3];
    load_rows(from, 3, value);
    UNROLLED for (int i = 0; i < 3; i++) {
        sn_lanes result = dot3(&matrix[4 * i], value);
        sn_lanes_store(&to[i * SN_LANES], is_point ? sn_lanes_add(result, matrix[4 * i + 3]) : result);
    }
}

INLINE blend terms_of(const batch *work, size_t block, bool shared) {
    blend terms = work->terms;
    terms.shared = shared;
    terms.shares += block * work->vertices.step;
    terms.entries += shared ? 0 : block * MOST_TERMS * SN_LANES;
    return terms;
}

INLINE void apply_matrices(const batch *work, bool shared, bool scaled, block_rows *results) {
    const float *const *rows = work->vertices.rows;
    for (size_t block = 0, at = 0; block * SN_LANES < work->count; block++, at += work->vertices.step) {
        sn_lanes matrix[12];
        blend_matrix(terms_of(work, block, shared), offsetof(sn_palette_entry, affine), matrix);
        transform(matrix, &rows[POSITIONS][at], true, results[block][POSITIONS]);
        if (rows[TANGENTS])
            transform(matrix, &rows[TANGENTS][at], false, results[block][TANGENTS]);
        if (scaled && (rows[NORMALS] || rows[TANGENTS]))
            blend_matrix(terms_of(work, block, shared), offsetof(sn_palette_entry, normal), matrix);
        if (rows[NORMALS])
            transform(matrix, &rows[NORMALS][at], false, results[block][NORMALS]);
        if (rows[TANGENTS]) {
            sn_lanes mirrored = sn_lanes_and(matrix[3], sn_lanes_all(scaled ? -0.0f : 0.0f));
            sn_lanes_store(&results[block][TANGENTS][3 * SN_LANES],
                           sn_lanes_xor(sn_lanes_load(&rows[TANGENTS][at + 3 * SN_LANES]), mirrored));
        }
    }
}

static void normalise(block_rows *results, stream which, size_t vertex_count) {
    for (size_t block = 0; block * SN_LANES < vertex_count; block++) {
        sn_lanes value[3];
        load_rows(results[block][which], 3, value);
        sn_lanes factor = inverse_length(value);
        UNROLLED for (int i = 0; i < 3; i++) value[i] = sn_lanes_mul(value[i], factor);
        store_rows(results[block][which], 3, value);
    }
}

INLINE void blend_motions(const batch *work, bool shared, float *motions) {
    for (size_t block = 0; block * SN_LANES < work->count; block++) {
        sn_lanes motion[MOTION_ROWS];
        blend_motion(terms_of(work, block, shared), motion);
        motion[8] = sn_lanes_div(sn_lanes_all(2), dot4(motion, motion));
        store_rows(&motions[block * MOTION_ROWS * SN_LANES], MOTION_ROWS, motion);
    }
}

/* Writes one stream, after moving it if there are `motions`. */
INLINE void deliver(const batch *work, blocks from, const float *motions, stream which, void *stream_start,
                    size_t stride) {
    const float *rows = from.rows[which];
    char *to = (char *)stream_start + work->first * stride;
    for (size_t left = work->count, count; left > 0; left -= count, rows += from.step, to += count * stride) {
        count = left < SN_LANES ? left : SN_LANES;
        sn_lanes value[4];
        load_rows(rows, width_of(which), value);
        if (motions) {
            sn_lanes motion[MOTION_ROWS];
            load_rows(motions, MOTION_ROWS, motion);
            move_rigidly(motion, which == POSITIONS, value);
            motions += MOTION_ROWS * SN_LANES;
        }
        put_block(value, which, count, to, stride);
    }
}

static void skin_batch(const sinew_palette *palette, const batch *given, const sinew_vertices_out *out) {
    const batch work = *given; /* a copy, which no store can change */
    _Alignas(SN_ALIGNMENT) block_rows results[BATCH_BLOCKS];
    _Alignas(SN_ALIGNMENT) float motions[BATCH_BLOCKS * MOTION_ROWS * SN_LANES];
    blocks from = work.vertices;
    if (!palette->dual || palette->scaled) {
        if (work.terms.shared)
            apply_matrices(&work, true, palette->scaled, results);
        else
            apply_matrices(&work, false, palette->scaled, results);
        from.step = sizeof(block_rows) / sizeof(float);
        for (stream which = POSITIONS; which < STREAM_COUNT; which++) {
            if (from.rows[which] && which != POSITIONS)
                normalise(results, which, work.count);
            from.rows[which] = (const float *)results + which * 4 * SN_LANES;
        }
    }
    if (palette->dual && work.terms.shared)
        blend_motions(&work, true, motions);
    else if (palette->dual)
        blend_motions(&work, false, motions);
    deliver(&work, from, palette->dual ? motions : NULL, POSITIONS, out->positions, out->position_stride);
    if (out->normals)
        deliver(&work, from, palette->dual ? motions : NULL, NORMALS, out->normals, out->normal_stride);
    if (out->tangents)
        deliver(&work, from, palette->dual ? motions : NULL, TANGENTS, out->tangents, out->tangent_stride);
}

/* Turns the first `width` floats of `count` vertices into rows, and may write four. With `spare`, enough vertices
   follow that four floats can be read from each. */
INLINE void read_stream(const char *from, size_t stride, size_t count, bool spare, int width, float *rows) {
    float staged[SN_LANES][4];
    if (!spare) {
        memset(staged, 0, sizeof staged);
        for (size_t i = 0; i < count; i++)
            memcpy(staged[i], from + i * stride, width * sizeof(float));
        from = (const char *)staged;
        stride = sizeof staged[0];
    }
    sn_lanes quad[4];
    UNROLLED for (int i = 0; i < HALF; i++) {
        quad[i] = sn_lanes_load_halves(sn_strided(from, stride, i), sn_strided(from, stride, i + HALF));
    }
    sn_lanes_transpose_halves(quad);
    store_rows(rows, 4, quad);
}

/* Makes the shares sum to 1. Lanes that have none get one more term, which stays; returns the number of terms. */
INLINE size_t normalise_shares(float *shares, size_t count) {
    sn_lanes total = sn_lanes_all(0), one = sn_lanes_all(1);
    for (size_t term = 0; term < count; term++)
        total = sn_lanes_add(total, sn_lanes_load(&shares[term * SN_LANES]));
    sn_lanes weighted = sn_lanes_less(sn_lanes_all(SN_LEAST_TOTAL_SHARE), total), factor = sn_lanes_div(one, total);
    for (float *row = shares; row < &shares[count * SN_LANES]; row += SN_LANES)
        sn_lanes_store(row, sn_lanes_and(weighted, sn_lanes_mul(sn_lanes_load(row), factor)));
    sn_lanes_store(&shares[count * SN_LANES], sn_lanes_select(weighted, sn_lanes_all(0), one));
    return count + (sn_lanes_bits(weighted) != (1u << SN_LANES) - 1);
}

INLINE const sn_palette_entry *entry_of(const sn_palette_entry *entries, int bone_count, int bone) {
    return &entries[bone < bone_count ? bone : bone_count];
}

typedef struct gathered {
    block_rows vertices;
    float shares[MOST_TERMS * SN_LANES];
} gathered;

/* Reads the block from `at` of a range that ends at `end`. Returns the number of its terms. */
INLINE size_t gather(const sinew_palette *palette, sinew_influences table, sinew_vertices in, size_t at, size_t end,
                     gathered *block, const sn_palette_entry **entries) {
    bool spare = end - at >= SN_LANES + 3;
    size_t count = end - at < SN_LANES ? end - at : SN_LANES;
    for (int term = 0; term < table.count; term += 4)
        read_stream(sn_strided(&table.shares[term], table.share_stride, at), table.share_stride, count, spare,
                    table.count - term < 4 ? table.count - term : 4, &block->shares[term * SN_LANES]);
    const sn_palette_entry *all = palette->entries;
    const int bone_count = palette->bone_count;
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        const uint16_t *bones = sn_strided(table.bones, table.bone_stride, at + (lane < count ? lane : 0));
        for (int term = 0; term < table.count; term++)
            entries[term * SN_LANES + lane] = entry_of(all, bone_count, bones[term]);
        entries[table.count * SN_LANES + lane] = &all[bone_count];
    }
    const void *streams[STREAM_COUNT] = {in.positions, in.normals, in.tangents};
    const size_t strides[STREAM_COUNT] = {in.position_stride, in.normal_stride, in.tangent_stride};
    UNROLLED for (stream which = POSITIONS; which < STREAM_COUNT; which++) {
        if (streams[which])
            read_stream(sn_strided(streams[which], strides[which], at), strides[which], count, spare, width_of(which),
                        block->vertices[which]);
    }
    return normalise_shares(block->shares, (size_t)table.count);
}

void SN_KERNEL(sn_skin)(const sinew_palette *palette, const sinew_influences *influences, const sinew_vertices *rest,
                        const sinew_vertices_out *posed, size_t first, size_t end) {
    sinew_vertices in = *rest;
    in.normals = posed->normals ? in.normals : NULL;
    in.tangents = posed->tangents ? in.tangents : NULL;
    const sn_palette_entry *entries[BATCH_BLOCKS * MOST_TERMS * SN_LANES];
    _Alignas(SN_ALIGNMENT) gathered read[BATCH_BLOCKS];
    batch work = {{entries, read->shares},
                  {{read->vertices[POSITIONS], in.normals ? read->vertices[NORMALS] : NULL,
                    in.tangents ? read->vertices[TANGENTS] : NULL},
                   sizeof *read / sizeof(float)}};
    for (work.first = first; work.first < end; work.first += work.count) {
        work.count = end - work.first < BATCH_VERTICES ? end - work.first : BATCH_VERTICES;
        work.terms.count = 0;
        for (size_t block = 0; block * SN_LANES < work.count; block++) {
            size_t terms = gather(palette, *influences, in, work.first + block * SN_LANES, end, &read[block],
                                  &entries[block * MOST_TERMS * SN_LANES]);
            work.terms.count = terms > work.terms.count ? terms : work.terms.count;
        }
        skin_batch(palette, &work, posed);
    }
}

INLINE bool are_opposed(const sn_palette_entry *a, const sn_palette_entry *b) {
    const float *p = a->motion, *q = b->motion;
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3] < SN_HALF_TURN_SLACK;
}

/* If signs exist that put every two rotations on one side, they are the ones that each lane's sum would choose. */
static bool find_signs(const sn_palette_entry *const *entries, size_t count, float *signs) {
    for (size_t i = 0; i < count; i++) {
        bool negated = are_opposed(entries[i], entries[0]);
        signs[i] = negated ? -0.0f : 0.0f;
        for (size_t k = 1; k < i; k++)
            if (are_opposed(entries[i], entries[k]) != (negated != (signbit(signs[k]) != 0)))
                return false;
    }
    return true;
}

void SN_KERNEL(sn_skin_prepared)(const sinew_palette *palette, const sinew_prepared_skin *prepared,
                                 const sinew_vertices_out *posed, size_t first, size_t end) {
    for (const sn_skin_run *run = sn_find_run(prepared, first); first < end; first = (++run)->first_vertex) {
        const sn_palette_entry *entries[SN_MOST_RUN_BONES];
        float signs[SN_MOST_RUN_BONES];
        batch work = {{entries, NULL, run[1].first_bone - run->first_bone, true}};
        for (size_t i = 0; i < work.terms.count; i++)
            entries[i] = entry_of(palette->entries, palette->bone_count, prepared->bones[run->first_bone + i]);
        if (palette->dual && find_signs(entries, work.terms.count, signs))
            work.terms.signs = signs;
        size_t stop = end < run[1].first_vertex ? end : run[1].first_vertex;
        bool is_tabled = !palette->scaled && posed->normals && !posed->tangents && work.terms.count <= MOST_TABLED &&
                         (!palette->dual || work.terms.signs) &&
                         run[1].first_vertex - run->first_vertex >= LEAST_TABLED_VERTICES;
        for (work.first = first; work.first < stop; work.first += work.count) {
            work.count = stop - work.first < BATCH_VERTICES || is_tabled ? stop - work.first : BATCH_VERTICES;
            const float *rows = &prepared->rows[sn_block_start(prepared, run, work.first)];
            work.terms.shares = &rows[prepared->vertex_rows * SN_LANES];
            work.vertices = (blocks){{rows, posed->normals ? &rows[3 * SN_LANES] : NULL,
                                      posed->tangents ? work.terms.shares - 4 * SN_LANES : NULL},
                                     ((size_t)prepared->vertex_rows + work.terms.count) * SN_LANES};
            if (is_tabled && work.count >= SN_LANES)
                work.count = SN_KERNEL(sn_skin_tabled)(&work, palette->dual, posed) - work.first;
            else
                skin_batch(palette, &work, posed);
        }
    }
}
