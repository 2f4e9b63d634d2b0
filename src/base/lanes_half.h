/* Four floats at once, for the instruction sets on which sn_lanes is a pair. Include base/lanes.h instead. */
#ifndef SN_BASE_LANES_HALF_H
#define SN_BASE_LANES_HALF_H

#include <stdint.h>

#define SN_HALF_BINARY(name, expression)                                                                               \
    static inline sn_half sn_half_##name(sn_half a, sn_half b) { return expression; }

#if defined(SN_LANES_SSE2)
#include <emmintrin.h>
#define SN_KERNEL(name) name##_sse2

typedef __m128 sn_half;
SN_HALF_BINARY(add, _mm_add_ps(a, b))
SN_HALF_BINARY(sub, _mm_sub_ps(a, b))
SN_HALF_BINARY(mul, _mm_mul_ps(a, b))
SN_HALF_BINARY(div, _mm_div_ps(a, b))
SN_HALF_BINARY(min, _mm_min_ps(a, b))
SN_HALF_BINARY(max, _mm_max_ps(a, b))
SN_HALF_BINARY(less, _mm_cmplt_ps(a, b))
SN_HALF_BINARY(at_most, _mm_cmple_ps(a, b))
SN_HALF_BINARY(and, _mm_and_ps(a, b))
SN_HALF_BINARY(or, _mm_or_ps(a, b))
SN_HALF_BINARY(xor, _mm_xor_ps(a, b))
static inline sn_half sn_half_all(float value) { return _mm_set1_ps(value); }
static inline sn_half sn_half_load(const float *from) { return _mm_loadu_ps(from); }
static inline void sn_half_store(float *to, sn_half a) { _mm_storeu_ps(to, a); }
static inline sn_half sn_half_sqrt(sn_half a) { return _mm_sqrt_ps(a); }
static inline unsigned sn_half_bits(sn_half mask) { return (unsigned)_mm_movemask_ps(mask); }
static inline void sn_half_transpose(sn_half *a, sn_half *b, sn_half *c, sn_half *d) {
    _MM_TRANSPOSE4_PS(*a, *b, *c, *d);
}
static inline void sn_half_store_triples(float *to, sn_half x, sn_half y, sn_half z) {
    __m128 xy = _mm_shuffle_ps(x, y, 0x88), yz = _mm_shuffle_ps(y, z, 0xDD), zx = _mm_shuffle_ps(z, x, 0xD8);
    _mm_storeu_ps(to, _mm_shuffle_ps(xy, zx, 0x88));
    _mm_storeu_ps(to + 4, _mm_shuffle_ps(yz, xy, 0xD8));
    _mm_storeu_ps(to + 8, _mm_shuffle_ps(zx, yz, 0xDD));
}

#elif defined(SN_LANES_NEON)
#include <arm_neon.h>
#define SN_KERNEL(name) name##_neon

typedef float32x4_t sn_half;
#define SN_HALF_BITWISE(operation) vreinterpretq_f32_u32(operation(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)))
SN_HALF_BINARY(add, vaddq_f32(a, b))
SN_HALF_BINARY(sub, vsubq_f32(a, b))
SN_HALF_BINARY(mul, vmulq_f32(a, b))
SN_HALF_BINARY(div, vdivq_f32(a, b))
/* Not vminq and vmaxq, which treat NaN and -0 otherwise than x86 does. */
SN_HALF_BINARY(min, vbslq_f32(vcltq_f32(a, b), a, b))
SN_HALF_BINARY(max, vbslq_f32(vcgtq_f32(a, b), a, b))
SN_HALF_BINARY(less, vreinterpretq_f32_u32(vcltq_f32(a, b)))
SN_HALF_BINARY(at_most, vreinterpretq_f32_u32(vcleq_f32(a, b)))
SN_HALF_BINARY(and, SN_HALF_BITWISE(vandq_u32))
SN_HALF_BINARY(or, SN_HALF_BITWISE(vorrq_u32))
SN_HALF_BINARY(xor, SN_HALF_BITWISE(veorq_u32))
static inline sn_half sn_half_all(float value) { return vdupq_n_f32(value); }
static inline sn_half sn_half_load(const float *from) { return vld1q_f32(from); }
static inline void sn_half_store(float *to, sn_half a) { vst1q_f32(to, a); }
static inline sn_half sn_half_sqrt(sn_half a) { return vsqrtq_f32(a); }
static inline unsigned sn_half_bits(sn_half mask) {
    const int32x4_t places = {0, 1, 2, 3};
    return vaddvq_u32(vshlq_u32(vshrq_n_u32(vreinterpretq_u32_f32(mask), 31), places));
}
static inline void sn_half_transpose(sn_half *a, sn_half *b, sn_half *c, sn_half *d) {
    float32x4x2_t top = vtrnq_f32(*a, *b), bottom = vtrnq_f32(*c, *d);
    *a = vcombine_f32(vget_low_f32(top.val[0]), vget_low_f32(bottom.val[0]));
    *b = vcombine_f32(vget_low_f32(top.val[1]), vget_low_f32(bottom.val[1]));
    *c = vcombine_f32(vget_high_f32(top.val[0]), vget_high_f32(bottom.val[0]));
    *d = vcombine_f32(vget_high_f32(top.val[1]), vget_high_f32(bottom.val[1]));
}
static inline void sn_half_store_triples(float *to, sn_half x, sn_half y, sn_half z) {
    vst3q_f32(to, ((float32x4x3_t){{x, y, z}}));
}

#else
#include <math.h>
#include <string.h>
#define SN_KERNEL(name) name##_scalar

typedef union sn_half {
    float f[4];
    uint32_t u[4];
} sn_half;
#define SN_HALF_EACH(name, member, expression)                                                                         \
    static inline sn_half sn_half_##name(sn_half a, sn_half b) {                                                       \
        sn_half result;                                                                                                \
        for (int i = 0; i < 4; i++)                                                                                    \
            result.member[i] = (expression);                                                                           \
        return result;                                                                                                 \
    }
SN_HALF_EACH(add, f, a.f[i] + b.f[i])
SN_HALF_EACH(sub, f, a.f[i] - b.f[i])
SN_HALF_EACH(mul, f, a.f[i] * b.f[i])
SN_HALF_EACH(div, f, a.f[i] / b.f[i])
SN_HALF_EACH(min, f, a.f[i] < b.f[i] ? a.f[i] : b.f[i])
SN_HALF_EACH(max, f, a.f[i] > b.f[i] ? a.f[i] : b.f[i])
SN_HALF_EACH(less, u, a.f[i] < b.f[i] ? UINT32_MAX : 0)
SN_HALF_EACH(at_most, u, a.f[i] <= b.f[i] ? UINT32_MAX : 0)
SN_HALF_EACH(and, u, a.u[i] & b.u[i])
SN_HALF_EACH(or, u, a.u[i] | b.u[i])
SN_HALF_EACH(xor, u, a.u[i] ^ b.u[i])
static inline sn_half sn_half_all(float value) { return (sn_half){{value, value, value, value}}; }
static inline sn_half sn_half_load(const float *from) { return (sn_half){{from[0], from[1], from[2], from[3]}}; }
static inline void sn_half_store(float *to, sn_half a) { memcpy(to, a.f, sizeof a.f); }
static inline sn_half sn_half_sqrt(sn_half a) {
    return (sn_half){{sqrtf(a.f[0]), sqrtf(a.f[1]), sqrtf(a.f[2]), sqrtf(a.f[3])}};
}
static inline unsigned sn_half_bits(sn_half mask) {
    return mask.u[0] >> 31 | mask.u[1] >> 31 << 1 | mask.u[2] >> 31 << 2 | mask.u[3] >> 31 << 3;
}
static inline void sn_half_transpose(sn_half *a, sn_half *b, sn_half *c, sn_half *d) {
    const sn_half old[4] = {*a, *b, *c, *d};
    sn_half *rows[4] = {a, b, c, d};
    for (int i = 0; i < 16; i++)
        rows[i / 4]->u[i % 4] = old[i % 4].u[i / 4];
}
static inline void sn_half_store_triples(float *to, sn_half x, sn_half y, sn_half z) {
    for (int i = 0; i < 4; i++)
        memcpy(&to[3 * i], (float[]){x.f[i], y.f[i], z.f[i]}, sizeof(float[3]));
}
#endif

#endif
