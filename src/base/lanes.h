/* Eight floats at once. A kernel is written once, in a file named `*.lanes.c`, which the build compiles for each
   instruction set. There are always eight lanes and no fused multiply-add, so all builds give the same bits.

       in its header:  SN_DECLARE_KERNEL(void, sn_blend, (float *out, size_t count));
       in its file:    void SN_KERNEL(sn_blend)(float *out, size_t count) { ... }
       to call it:     SN_PICK_KERNEL(context->options.simd, sn_blend)(out, count);

   A comparison gives a mask, all ones in the lanes where it holds. Loads and stores need no alignment. */
#ifndef SN_BASE_LANES_H
#define SN_BASE_LANES_H

#include "base/kernels.h"

#if defined(SN_LANES_AVX2)
#include <immintrin.h>
#define SN_KERNEL(name) name##_avx2

typedef __m256 sn_lanes;
#define SN_LANES_BINARY(name, expression)                                                                              \
    static inline sn_lanes sn_lanes_##name(sn_lanes a, sn_lanes b) { return expression; }
SN_LANES_BINARY(add, _mm256_add_ps(a, b))
SN_LANES_BINARY(sub, _mm256_sub_ps(a, b))
SN_LANES_BINARY(mul, _mm256_mul_ps(a, b))
SN_LANES_BINARY(div, _mm256_div_ps(a, b))
SN_LANES_BINARY(min, _mm256_min_ps(a, b))
SN_LANES_BINARY(max, _mm256_max_ps(a, b))
SN_LANES_BINARY(less, _mm256_cmp_ps(a, b, _CMP_LT_OQ))
SN_LANES_BINARY(at_most, _mm256_cmp_ps(a, b, _CMP_LE_OQ))
SN_LANES_BINARY(and, _mm256_and_ps(a, b))
SN_LANES_BINARY(or, _mm256_or_ps(a, b))
SN_LANES_BINARY(xor, _mm256_xor_ps(a, b))
static inline sn_lanes sn_lanes_all(float value) { return _mm256_set1_ps(value); }
static inline sn_lanes sn_lanes_load(const float *from) { return _mm256_loadu_ps(from); }
static inline void sn_lanes_store(float *to, sn_lanes a) { _mm256_storeu_ps(to, a); }
static inline sn_lanes sn_lanes_sqrt(sn_lanes a) { return _mm256_sqrt_ps(a); }
static inline unsigned sn_lanes_bits(sn_lanes mask) { return (unsigned)_mm256_movemask_ps(mask); }
static inline sn_lanes sn_lanes_load_halves(const float *low, const float *high) {
    return _mm256_loadu2_m128(high, low);
}
static inline void sn_lanes_store_halves(float *low, float *high, sn_lanes a) { _mm256_storeu2_m128(high, low, a); }
static inline void sn_lanes_transpose_halves(sn_lanes rows[4]) {
    __m256 a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    __m256 c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(a, c, 0x44);
    rows[1] = _mm256_shuffle_ps(a, c, 0xEE);
    rows[2] = _mm256_shuffle_ps(b, d, 0x44);
    rows[3] = _mm256_shuffle_ps(b, d, 0xEE);
}
/* Writes x0 y0 z0 x1 y1 z1 and so on: 24 floats. */
static inline void sn_lanes_store_triples(float *to, sn_lanes x, sn_lanes y, sn_lanes z) {
    __m256 xy = _mm256_shuffle_ps(x, y, 0x88), yz = _mm256_shuffle_ps(y, z, 0xDD), zx = _mm256_shuffle_ps(z, x, 0xD8);
    sn_lanes_store_halves(to, to + 12, _mm256_shuffle_ps(xy, zx, 0x88));
    sn_lanes_store_halves(to + 4, to + 16, _mm256_shuffle_ps(yz, xy, 0xD8));
    sn_lanes_store_halves(to + 8, to + 20, _mm256_shuffle_ps(zx, yz, 0xDD));
}

#else
#include "base/lanes_half.h"

typedef struct sn_lanes {
    sn_half low, high;
} sn_lanes;
#define SN_LANES_BINARY(name)                                                                                          \
    static inline sn_lanes sn_lanes_##name(sn_lanes a, sn_lanes b) {                                                   \
        return (sn_lanes){sn_half_##name(a.low, b.low), sn_half_##name(a.high, b.high)};                               \
    }
SN_LANES_BINARY(add)
SN_LANES_BINARY(sub)
SN_LANES_BINARY(mul)
SN_LANES_BINARY(div)
SN_LANES_BINARY(min)
SN_LANES_BINARY(max)
SN_LANES_BINARY(less)
SN_LANES_BINARY(at_most)
SN_LANES_BINARY(and)
SN_LANES_BINARY(or)
SN_LANES_BINARY(xor)
static inline sn_lanes sn_lanes_all(float value) { return (sn_lanes){sn_half_all(value), sn_half_all(value)}; }
static inline sn_lanes sn_lanes_sqrt(sn_lanes a) { return (sn_lanes){sn_half_sqrt(a.low), sn_half_sqrt(a.high)}; }
static inline unsigned sn_lanes_bits(sn_lanes mask) { return sn_half_bits(mask.low) | sn_half_bits(mask.high) << 4; }
static inline sn_lanes sn_lanes_load_halves(const float *low, const float *high) {
    return (sn_lanes){sn_half_load(low), sn_half_load(high)};
}
static inline void sn_lanes_store_halves(float *low, float *high, sn_lanes a) {
    sn_half_store(low, a.low);
    sn_half_store(high, a.high);
}
static inline sn_lanes sn_lanes_load(const float *from) { return sn_lanes_load_halves(from, from + 4); }
static inline void sn_lanes_store(float *to, sn_lanes a) { sn_lanes_store_halves(to, to + 4, a); }
static inline void sn_lanes_transpose_halves(sn_lanes rows[4]) {
    sn_half_transpose(&rows[0].low, &rows[1].low, &rows[2].low, &rows[3].low);
    sn_half_transpose(&rows[0].high, &rows[1].high, &rows[2].high, &rows[3].high);
}
static inline void sn_lanes_store_triples(float *to, sn_lanes x, sn_lanes y, sn_lanes z) {
    sn_half_store_triples(to, x.low, y.low, z.low);
    sn_half_store_triples(to + 12, x.high, y.high, z.high);
}
#endif

/* a * b + c, rounded twice. */
static inline sn_lanes sn_lanes_mul_add(sn_lanes a, sn_lanes b, sn_lanes c) {
    return sn_lanes_add(sn_lanes_mul(a, b), c);
}

static inline sn_lanes sn_lanes_select(sn_lanes mask, sn_lanes yes, sn_lanes no) {
    return sn_lanes_xor(no, sn_lanes_and(mask, sn_lanes_xor(yes, no)));
}

#endif
