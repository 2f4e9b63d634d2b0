/* Declares and picks among the builds of a kernel. base/lanes.h says how one is written. */
#ifndef SN_BASE_KERNELS_H
#define SN_BASE_KERNELS_H

#include "sinew/base.h"

enum { SN_LANES = 8 };

#define SN_DECLARE_KERNEL(result, name, parameters)                                                                    \
    result name##_avx2 parameters;                                                                                     \
    result name##_sse2 parameters;                                                                                     \
    result name##_neon parameters;                                                                                     \
    result name##_scalar parameters

#if defined(__x86_64__)
#define SN_PICK_KERNEL(simd, name)                                                                                     \
    ((simd) == SINEW_SIMD_AVX2 ? name##_avx2 : (simd) == SINEW_SIMD_SSE2 ? name##_sse2 : name##_scalar)
#elif defined(__aarch64__)
#define SN_PICK_KERNEL(simd, name) ((simd) == SINEW_SIMD_NEON ? name##_neon : name##_scalar)
#else
#define SN_PICK_KERNEL(simd, name) ((void)(simd), name##_scalar)
#endif

#endif
