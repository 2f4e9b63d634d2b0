/* The unlit colour of a point on a triangle: its material's, times its vertices' and its texture's. */
#ifndef SN_GEOMETRY_ALBEDO_H
#define SN_GEOMETRY_ALBEDO_H

#include "sinew/geometry.h"

typedef struct sn_linear_table {
    float of_byte[256]; /* from sRGB */
} sn_linear_table;

void sn_fill_linear_table(sn_linear_table *linear);

/* Linear RGBA. `at` are the triangle's vertices, and `shares` theirs in the point. */
sinew_vec4 sn_albedo(const sn_linear_table *linear, const sinew_appearance *appearance, const sinew_material *material,
                     const uint32_t at[3], sinew_vec3 shares);

#endif
