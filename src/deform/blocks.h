/* What the skinning kernels share: blocks of eight vertices, one in each lane, and the arithmetic on them. */
#ifndef SN_DEFORM_BLOCKS_H
#define SN_DEFORM_BLOCKS_H

#include <string.h>

#include "base/lanes.h"
#include "deform/skinning.h"

/* The helpers pass whole matrices between them, which only inlining and unrolling keep in registers. */
#define INLINE static inline __attribute__((always_inline))
#if defined(__OPTIMIZE__)
#define UNROLLED _Pragma("GCC unroll 12")
#else
#define UNROLLED
#endif

enum { HALF = SN_LANES / 2, MOTION_ROWS = 9, MOST_TABLED = 4 };

typedef enum stream { POSITIONS, NORMALS, TANGENTS, STREAM_COUNT } stream;

/* The terms that are blended for a block. Each has a row of shares, and one palette entry for all lanes if `shared`,
   or else one for each. */
typedef struct blend {
    const sn_palette_entry *const *entries;
    const float *shares;
    size_t count;
    bool shared;
    const float *signs; /* NULL, or for each term 0 or -0: with these, all dual quaternions lie on one side */
} blend;

/* Rows of SN_LANES floats. Each block's lie `step` floats after the last block's. */
typedef struct blocks {
    const float *rows[STREAM_COUNT]; /* NULL for a stream that is skipped */
    size_t step;
} blocks;

/* Vertices that are skinned together. The shares have the vertices' step. */
typedef struct batch {
    blend terms;
    blocks vertices;
    size_t first, count;
} batch;

INLINE int width_of(stream which) { return which == TANGENTS ? 4 : 3; }

INLINE void load_rows(const float *from, int count, sn_lanes *rows) {
    UNROLLED for (int i = 0; i < count; i++) rows[i] = sn_lanes_load(&from[i * SN_LANES]);
}

INLINE void store_rows(float *to, int count, const sn_lanes *rows) {
    UNROLLED for (int i = 0; i < count; i++) sn_lanes_store(&to[i * SN_LANES], rows[i]);
}

INLINE sn_lanes dot3(const sn_lanes *a, const sn_lanes *b) {
    return sn_lanes_mul_add(a[2], b[2], sn_lanes_mul_add(a[1], b[1], sn_lanes_mul(a[0], b[0])));
}

INLINE sn_lanes dot4(const sn_lanes *a, const sn_lanes *b) { return sn_lanes_mul_add(a[3], b[3], dot3(a, b)); }

/* The cross product of a quaternion's vector part with `b`, and if asked its w times `b`. */
INLINE void spin(const sn_lanes a[4], const sn_lanes *b, bool with_w, sn_lanes *result) {
    UNROLLED for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        result[i] = sn_lanes_sub(sn_lanes_mul(a[j], b[k]), sn_lanes_mul(a[k], b[j]));
        if (with_w)
            result[i] = sn_lanes_mul_add(a[3], b[i], result[i]);
    }
}

/* With the real part (r, w), the dual part (d, e) and f = 2 / |(r, w)|^2, a point p goes to
   p + f (r x (r x p + w p + d) + w d - e r). A direction leaves d and e out. */
INLINE void move_rigidly(const sn_lanes motion[MOTION_ROWS], bool is_point, sn_lanes *value) {
    sn_lanes inner[3], outer[3];
    const sn_lanes *dual = &motion[4], factor = motion[8];
    spin(motion, value, true, inner);
    UNROLLED for (int i = 0; is_point && i < 3; i++) inner[i] = sn_lanes_add(inner[i], dual[i]);
    spin(motion, inner, false, outer);
    UNROLLED for (int i = 0; i < 3; i++) {
        if (is_point)
            outer[i] = sn_lanes_add(outer[i],
                                    sn_lanes_sub(sn_lanes_mul(motion[3], dual[i]), sn_lanes_mul(dual[3], motion[i])));
        value[i] = sn_lanes_mul_add(factor, outer[i], value[i]);
    }
}

INLINE sn_lanes inverse_length(const sn_lanes *value) {
    return sn_lanes_div(sn_lanes_all(1), sn_lanes_sqrt(sn_lanes_max(dot3(value, value), sn_lanes_all(1e-30f))));
}

/* Kept out of the loops, which mostly write packed vertices. */
static __attribute__((noinline)) void put_strided(const float *rows, int width, size_t count, char *to, size_t stride) {
    sn_lanes value[4];
    load_rows(rows, 4, value);
    sn_lanes_transpose_halves(value);
    float staged[SN_LANES][4];
    UNROLLED for (int i = 0; i < HALF; i++) sn_lanes_store_halves(staged[i], staged[i + HALF], value[i]);
    for (size_t i = 0; i < count; i++) {
        if (width == 4)
            memcpy(to + i * stride, staged[i], 4 * sizeof(float));
        else
            memcpy(to + i * stride, staged[i], 3 * sizeof(float));
    }
}

INLINE void put_block(const sn_lanes *value, stream which, size_t count, char *to, size_t stride) {
    if (which != TANGENTS && count == SN_LANES && stride == sizeof(sinew_vec3)) {
        sn_lanes_store_triples((float *)to, value[0], value[1], value[2]);
        return;
    }
    _Alignas(SN_ALIGNMENT) float rows[4 * SN_LANES];
    store_rows(rows, 3, value);
    sn_lanes_store(&rows[3 * SN_LANES], value[width_of(which) - 1]);
    put_strided(rows, width_of(which), count, to, stride);
}

/* Skins the whole blocks of `work`, which may be any number, and returns the vertex after them. It has positions and
   normals, at most MOST_TABLED shared and rigid terms, and if `dual` their signs. */
size_t SN_KERNEL(sn_skin_tabled)(const batch *work, bool dual, const sinew_vertices_out *out);

#endif
