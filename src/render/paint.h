/* The colour of a point on a triangle. */
#ifndef SN_RENDER_PAINT_H
#define SN_RENDER_PAINT_H

#include "geometry/albedo.h"
#include "render/shot.h"

typedef struct sn_paint {
    const sn_shot *view;
    sinew_appearance appearance; /* with normals, at least one material, and bone colours if weights are shown */
    bool creased;                /* the normals were made here, so sharp edges must be found */
    sn_linear_table linear;
} sn_paint;

sinew_status sn_paint_prepare(sn_arena *scratch, const sn_shot *view, sn_paint *paint);

const sinew_material *sn_paint_material(const sn_paint *paint, size_t triangle);

/* `shares` are the corners', corrected for perspective. The first is unlit, with alpha. */
sinew_vec4 sn_paint_albedo(const sn_paint *paint, size_t triangle, sinew_vec3 shares);
sinew_vec3 sn_paint_lit(const sn_paint *paint, size_t triangle, sinew_vec3 shares);

#endif
