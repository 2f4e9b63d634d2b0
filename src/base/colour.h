/* Between sRGB and linear light, by IEC 61966-2-1. Channels run from 0 to 1. */
#ifndef SN_BASE_COLOUR_H
#define SN_BASE_COLOUR_H

#include "base/maths.h"

static inline float sn_linear_from_srgb(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static inline float sn_srgb_from_linear(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

/* Linear RGB from sRGB's 0xRRGGBB. */
static inline sinew_vec3 sn_colour_from_hex(uint32_t hex) {
    return sn_vec3(sn_linear_from_srgb((float)(hex >> 16 & 255) / 255),
                   sn_linear_from_srgb((float)(hex >> 8 & 255) / 255), sn_linear_from_srgb((float)(hex & 255) / 255));
}

#endif
