/* Linear and dual-quaternion skinning, eight vertices at a time, one in each lane.
   Kavan, Collins, Zara and O'Sullivan, "Geometric skinning with approximate dual quaternion blending", 2008. */
#include "deform/skinning.h"

#include <string.h>

#include "base/lanes.h"

/* The helpers pass up to 24 registers' worth between them, which only inlining and unrolling keep out of memory. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 12")

enum { HALF = SN_LANES / 2, TRIPLE_BYTES = 3 * sizeof(float), ROWS_AHEAD = 64 };

/* What is blended for one block. Each term has a row of shares, and one bone for all lanes or else one for each. */
typedef struct terms {
    const sinew_palette *palette;
    const uint16_t *bones;
    const float *shares;
    size_t count;
    bool shared;
} terms;

typedef struct block {
    sn_lanes position[3], normal[3], tangent[4];
} block;

/* Four floats of one term's palette entries, from byte `offset`. */
INLINE void fetch(terms blend, size_t term, size_t offset, sn_lanes *quad) {
    const char *base = (const char *)blend.palette->entries + offset;
    if (blend.shared) {
        size_t bone = blend.bones[term], last = (size_t)blend.palette->bone_count;
        const float *entry = sn_strided(base, sizeof(sn_palette_entry), bone < last ? bone : last);
        UNROLLED for (int i = 0; i < 4; i++) quad[i] = sn_lanes_all(entry[i]);
        return;
    }
    const uint16_t *bones = &blend.bones[term * SN_LANES];
    UNROLLED for (int i = 0; i < HALF; i++) {
        quad[i] = sn_lanes_load_halves(sn_strided(base, sizeof(sn_palette_entry), bones[i]),
                                       sn_strided(base, sizeof(sn_palette_entry), bones[i + HALF]));
    }
    sn_lanes_transpose_halves(quad);
}

INLINE void blend_matrix(terms blend, size_t offset, sn_lanes matrix[12]) {
    UNROLLED for (int i = 0; i < 12; i++) matrix[i] = sn_lanes_all(0);
    for (size_t term = 0; term < blend.count; term++) {
        sn_lanes share = sn_lanes_load(&blend.shares[term * SN_LANES]), quad[4];
        UNROLLED for (int row = 0; row < 3; row++) {
            fetch(blend, term, offset + row * sizeof(float[4]), quad);
            UNROLLED for (int i = 0; i < 4; i++) {
                matrix[4 * row + i] = sn_lanes_mul_add(share, quad[i], matrix[4 * row + i]);
            }
        }
    }
}

INLINE sn_lanes dot3(const sn_lanes *a, const sn_lanes *b) {
    return sn_lanes_mul_add(a[2], b[2], sn_lanes_mul_add(a[1], b[1], sn_lanes_mul(a[0], b[0])));
}

INLINE sn_lanes dot4(const sn_lanes *a, const sn_lanes *b) { return sn_lanes_mul_add(a[3], b[3], dot3(a, b)); }

/* a * b - c * d */
INLINE sn_lanes cross_term(sn_lanes a, sn_lanes b, sn_lanes c, sn_lanes d) {
    return sn_lanes_sub(sn_lanes_mul(a, b), sn_lanes_mul(c, d));
}

/* The rigid matrix of a dual quaternion of any length. */
INLINE void matrix_of_motion(const sn_lanes real[4], const sn_lanes dual[4], sn_lanes matrix[12]) {
    sn_lanes factor = sn_lanes_div(sn_lanes_all(2), sn_lanes_max(dot4(real, real), sn_lanes_all(1e-30f))), scaled[4];
    UNROLLED for (int i = 0; i < 4; i++) scaled[i] = sn_lanes_mul(real[i], factor);
    UNROLLED for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        sn_lanes even = sn_lanes_mul(scaled[i], real[j]), odd = sn_lanes_mul(scaled[k], real[3]);
        matrix[4 * i + i] =
            sn_lanes_sub(sn_lanes_all(1), sn_lanes_mul_add(scaled[j], real[j], sn_lanes_mul(scaled[k], real[k])));
        matrix[4 * i + j] = sn_lanes_sub(even, odd);
        matrix[4 * j + i] = sn_lanes_add(even, odd);
        matrix[4 * i + 3] = sn_lanes_add(cross_term(scaled[3], dual[i], dual[3], scaled[i]),
                                         cross_term(scaled[j], dual[k], scaled[k], dual[j]));
    }
}

/* A term that points away from the sum so far is negated, so that the blend goes the short way round. */
INLINE void blend_motion(terms blend, sn_lanes matrix[12]) {
    const size_t real_at = offsetof(sn_palette_entry, motion), dual_at = real_at + sizeof(float[4]);
    sn_lanes real[4], dual[4], quad[4], share = sn_lanes_load(blend.shares);
    fetch(blend, 0, real_at, real);
    fetch(blend, 0, dual_at, dual);
    UNROLLED for (int i = 0; i < 4; i++) {
        real[i] = sn_lanes_mul(share, real[i]);
        dual[i] = sn_lanes_mul(share, dual[i]);
    }
    for (size_t term = 1; term < blend.count; term++) {
        fetch(blend, term, real_at, quad);
        sn_lanes opposed = sn_lanes_and(sn_lanes_less(dot4(quad, real), sn_lanes_all(0)), sn_lanes_all(-0.0f));
        share = sn_lanes_xor(sn_lanes_load(&blend.shares[term * SN_LANES]), opposed);
        UNROLLED for (int i = 0; i < 4; i++) real[i] = sn_lanes_mul_add(share, quad[i], real[i]);
        fetch(blend, term, dual_at, quad);
        UNROLLED for (int i = 0; i < 4; i++) dual[i] = sn_lanes_mul_add(share, quad[i], dual[i]);
    }
    matrix_of_motion(real, dual, matrix);
}

INLINE void turn(const sn_lanes matrix[12], sn_lanes *vector) {
    sn_lanes x = dot3(&matrix[0], vector), y = dot3(&matrix[4], vector), z = dot3(&matrix[8], vector);
    vector[0] = x;
    vector[1] = y;
    vector[2] = z;
}

INLINE void move(const sn_lanes matrix[12], sn_lanes *point) {
    turn(matrix, point);
    UNROLLED for (int i = 0; i < 3; i++) point[i] = sn_lanes_add(point[i], matrix[4 * i + 3]);
}

INLINE void normalise(sn_lanes *vector) {
    sn_lanes length = sn_lanes_sqrt(sn_lanes_max(dot3(vector, vector), sn_lanes_all(1e-30f)));
    sn_lanes factor = sn_lanes_div(sn_lanes_all(1), length);
    UNROLLED for (int i = 0; i < 3; i++) vector[i] = sn_lanes_mul(vector[i], factor);
}

INLINE void apply_affine(terms blend, block *vertices, bool normals, bool tangents) {
    sn_lanes matrix[12];
    blend_matrix(blend, offsetof(sn_palette_entry, affine), matrix);
    move(matrix, vertices->position);
    if (tangents) {
        turn(matrix, vertices->tangent);
        normalise(vertices->tangent);
    }
    if (blend.palette->scaled && (normals || tangents)) {
        blend_matrix(blend, offsetof(sn_palette_entry, normal), matrix);
        if (tangents)
            vertices->tangent[3] = sn_lanes_xor(vertices->tangent[3], sn_lanes_and(matrix[3], sn_lanes_all(-0.0f)));
    }
    if (normals) {
        turn(matrix, vertices->normal);
        normalise(vertices->normal);
    }
}

INLINE void apply(terms blend, block *vertices, bool normals, bool tangents) {
    if (!blend.palette->dual || blend.palette->scaled)
        apply_affine(blend, vertices, normals, tangents);
    if (!blend.palette->dual)
        return;
    sn_lanes matrix[12];
    blend_motion(blend, matrix);
    move(matrix, vertices->position);
    if (normals)
        turn(matrix, vertices->normal);
    if (tangents)
        turn(matrix, vertices->tangent);
}

/* Reads `width` floats of `count` vertices. With `spare`, a vertex follows them, so four floats can always be read. */
INLINE void read_stream(const char *from, size_t stride, size_t count, bool spare, int width, sn_lanes *rows) {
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
    UNROLLED for (int i = 0; i < width; i++) rows[i] = quad[i];
}

INLINE void write_stream(char *to, size_t stride, size_t count, int width, const sn_lanes *rows) {
    if (count == SN_LANES && stride == TRIPLE_BYTES) {
        sn_lanes_store_triples((float *)to, rows[0], rows[1], rows[2]);
        return;
    }
    sn_lanes quad[4] = {rows[0], rows[1], rows[2], rows[width - 1]};
    sn_lanes_transpose_halves(quad);
    float staged[SN_LANES][4];
    UNROLLED for (int i = 0; i < HALF; i++) sn_lanes_store_halves(staged[i], staged[i + HALF], quad[i]);
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, staged[i], width * sizeof(float));
}

INLINE void write_block(const sinew_vertices_out *out, size_t at, size_t count, const block *vertices) {
    write_stream((char *)out->positions + at * out->position_stride, out->position_stride, count, 3,
                 vertices->position);
    if (out->normals)
        write_stream((char *)out->normals + at * out->normal_stride, out->normal_stride, count, 3, vertices->normal);
    if (out->tangents)
        write_stream((char *)out->tangents + at * out->tangent_stride, out->tangent_stride, count, 4,
                     vertices->tangent);
}

/* Lays out a block's bones and normalised shares by term, and returns the number of terms. */
INLINE size_t gather_terms(const sinew_influences *influences, uint16_t still_bone, size_t at, size_t count,
                           uint16_t *bones, float *shares) {
    size_t term_count = (size_t)influences->count;
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        size_t vertex = at + (lane < count ? lane : 0);
        const uint16_t *own_bones = sn_strided(influences->bones, influences->bone_stride, vertex);
        const float *own_shares = sn_strided(influences->shares, influences->share_stride, vertex);
        for (size_t term = 0; term < term_count; term++) {
            bones[term * SN_LANES + lane] = own_bones[term] < still_bone ? own_bones[term] : still_bone;
            shares[term * SN_LANES + lane] = own_shares[term];
        }
    }
    sn_lanes total = sn_lanes_all(0), one = sn_lanes_all(1);
    for (size_t term = 0; term < term_count; term++)
        total = sn_lanes_add(total, sn_lanes_load(&shares[term * SN_LANES]));
    sn_lanes weighted = sn_lanes_less(sn_lanes_all(SN_LEAST_TOTAL_SHARE), total), factor = sn_lanes_div(one, total);
    for (float *row = shares; row < &shares[term_count * SN_LANES]; row += SN_LANES)
        sn_lanes_store(row, sn_lanes_and(weighted, sn_lanes_mul(sn_lanes_load(row), factor)));
    if (sn_lanes_bits(weighted) == (1u << SN_LANES) - 1)
        return term_count;
    sn_lanes_store(&shares[term_count * SN_LANES], sn_lanes_select(weighted, sn_lanes_all(0), one));
    for (size_t lane = 0; lane < SN_LANES; lane++)
        bones[term_count * SN_LANES + lane] = still_bone;
    return term_count + 1;
}

void SN_KERNEL(sn_skin)(const sinew_palette *palette, const sinew_influences *influences, const sinew_vertices *rest,
                        const sinew_vertices_out *posed, size_t first, size_t end) {
    const sinew_vertices in = *rest;
    const sinew_vertices_out out = *posed;
    for (size_t at = first; at < end; at += SN_LANES) {
        bool spare = end - at > SN_LANES;
        size_t count = spare ? SN_LANES : end - at;
        uint16_t bones[(SINEW_MAX_INFLUENCES + 1) * SN_LANES];
        float shares[(SINEW_MAX_INFLUENCES + 1) * SN_LANES];
        size_t term_count = gather_terms(influences, (uint16_t)palette->bone_count, at, count, bones, shares);
        block vertices = {0};
        read_stream(sn_strided(in.positions, in.position_stride, at), in.position_stride, count, spare, 3,
                    vertices.position);
        if (out.normals)
            read_stream(sn_strided(in.normals, in.normal_stride, at), in.normal_stride, count, spare, 3,
                        vertices.normal);
        if (out.tangents)
            read_stream(sn_strided(in.tangents, in.tangent_stride, at), in.tangent_stride, count, spare, 4,
                        vertices.tangent);
        apply((terms){palette, bones, shares, term_count, false}, &vertices, out.normals, out.tangents);
        write_block(&out, at, count, &vertices);
    }
}

INLINE void load_rows(const float *from, int count, sn_lanes *rows) {
    UNROLLED for (int i = 0; i < count; i++) rows[i] = sn_lanes_load(&from[i * SN_LANES]);
}

void SN_KERNEL(sn_skin_prepared)(const sinew_palette *palette, const sinew_prepared_skin *prepared,
                                 const sinew_vertices_out *posed, size_t first, size_t end) {
    const sinew_vertices_out out = *posed;
    const size_t vertex_rows = (size_t)prepared->vertex_rows;
    for (size_t at = first; at < end; at += SN_LANES) {
        size_t index = at / SN_LANES, start = prepared->bone_starts[index];
        const float *rows = &prepared->rows[(index * vertex_rows + start) * SN_LANES];
        const float *shares = &rows[vertex_rows * SN_LANES];
        block vertices = {0};
        load_rows(rows, 3, vertices.position);
        if (out.normals)
            load_rows(&rows[3 * SN_LANES], 3, vertices.normal);
        if (out.tangents)
            load_rows(shares - 4 * SN_LANES, 4, vertices.tangent);
        terms blend = {palette, &prepared->bones[start], shares, prepared->bone_starts[index + 1] - start, true};
        apply(blend, &vertices, out.normals, out.tangents);
        write_block(&out, at, end - at < SN_LANES ? end - at : SN_LANES, &vertices);
    }
}
