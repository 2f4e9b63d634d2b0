/* Finds the nearest triangle at nine samples in each pixel, a band of rows at a time, and shades what is seen. */
#include <string.h>

#include "base/parallel.h"
#include "render/paint.h"

enum { DENSITY = 3, BAND_ROWS = 16 };

typedef struct sample {
    float nearness; /* 1 / depth; 0 where nothing is */
    uint32_t triangle;
    float second, third; /* those corners' shares */
} sample;

typedef struct raster {
    sn_shot *view;
    sn_paint paint;
    sinew_vec3 *screen;
    struct row_span {
        int16_t top, bottom;
    } * rows;        /* of each triangle */
    sample *samples; /* a band for each worker */
    size_t band_size;
} raster;

bool sn_facet_prepare(const sn_shot *view, const sinew_vec3 corners[3], int density, int top, int bottom,
                      sn_facet *facet) {
    sinew_vec3 half = {0.5f, 0.5f, 0};
    sinew_vec3 a = sn_sub(sn_scale(corners[0], (float)density), half),
               b = sn_sub(sn_scale(corners[1], (float)density), half),
               c = sn_sub(sn_scale(corners[2], (float)density), half);
    sinew_vec3 low = sn_lower(a, sn_lower(b, c)), high = sn_upper(a, sn_upper(b, c));
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (low.z <= 0 || fabsf(area) < 1e-9f)
        return false;
    *facet = (sn_facet){{a.x, a.y},
                        {(c.y - a.y) / area, (a.x - c.x) / area},
                        {(a.y - b.y) / area, (b.x - a.x) / area},
                        sn_max_int((int)ceilf(low.x), 0),
                        sn_min_int((int)floorf(high.x), view->width * density - 1),
                        sn_max_int((int)ceilf(low.y), top * density),
                        sn_min_int((int)floorf(high.y), bottom * density - 1)};
    return facet->left <= facet->right && facet->top <= facet->bottom;
}

static void scan_triangle(const raster *work, size_t triangle, int top, int bottom, sample *band) {
    const uint32_t *at = &work->view->drawing->mesh.indices[3 * triangle];
    const sinew_vec3 corners[3] = {work->screen[at[0]], work->screen[at[1]], work->screen[at[2]]};
    sn_facet facet;
    if (!sn_facet_prepare(work->view, corners, DENSITY, top, bottom, &facet))
        return;
    float cutoff = sn_paint_material(&work->paint, triangle)->alpha_cutoff;
    sinew_vec3 shares, nearnesses = {corners[0].z, corners[1].z, corners[2].z};
    for (int y = facet.top; y <= facet.bottom; y++) {
        sample *row = band + (size_t)(y - top * DENSITY) * (size_t)work->view->width * DENSITY;
        for (int x = facet.left; x <= facet.right; x++) {
            if (!sn_facet_covers(&facet, x, y, &shares))
                continue;
            float nearness = sn_dot(shares, nearnesses);
            if (nearness <= row[x].nearness)
                continue;
            shares = sn_scale(sn_mul(shares, nearnesses), 1 / nearness);
            if (cutoff <= 0 || sn_paint_albedo(&work->paint, triangle, shares).w >= cutoff)
                row[x] = (sample){nearness, (uint32_t)triangle, shares.y, shares.z};
        }
    }
}

/* An untextured triangle is shaded once for all its samples that follow each other; a texture needs each. */
static sinew_vec3 resolve_pixel(const raster *work, const sample *first, sinew_vec3 behind) {
    sinew_vec3 sum = {0, 0, 0}, colour = behind;
    uint32_t shaded = UINT32_MAX;
    for (int i = 0; i < DENSITY * DENSITY; i++) {
        const sample *seen = first + i / DENSITY * work->view->width * DENSITY + i % DENSITY;
        if (seen->nearness > 0 &&
            (seen->triangle != shaded || sn_paint_material(&work->paint, shaded)->texture.pixels)) {
            shaded = seen->triangle;
            colour =
                sn_paint_lit(&work->paint, shaded, sn_vec3(1 - seen->second - seen->third, seen->second, seen->third));
        }
        sum = sn_add(sum, seen->nearness > 0 ? colour : behind);
    }
    return shaded == UINT32_MAX ? behind : sn_scale(sum, 1.0f / (DENSITY * DENSITY));
}

static void draw_band(void *data, size_t begin, size_t end, int worker) {
    const raster *work = data;
    int top = (int)begin, bottom = (int)end, width = work->view->width;
    sample *band = work->samples + (size_t)worker * work->band_size;
    memset(band, 0, work->band_size * sizeof *band);
    for (size_t i = 0; i < work->view->drawing->mesh.triangle_count; i++)
        if (work->rows[i].top < bottom && work->rows[i].bottom >= top)
            scan_triangle(work, i, top, bottom, band);
    for (int y = top; y < bottom; y++)
        for (int x = 0; x < width; x++) {
            sinew_vec3 *pixel = &work->view->pixels[y * width + x];
            *pixel = resolve_pixel(work, band + ((y - top) * DENSITY * width + x) * DENSITY, *pixel);
        }
}

sinew_status sn_draw_mesh(sn_arena *scratch, sn_shot *view) {
    const sinew_mesh *mesh = &view->drawing->mesh;
    raster work = {view, .band_size = (size_t)view->width * BAND_ROWS * DENSITY * DENSITY};
    work.screen = SN_NEW_UNCLEARED(scratch, sinew_vec3, mesh->vertex_count);
    work.rows = SN_NEW_UNCLEARED(scratch, struct row_span, mesh->triangle_count);
    work.samples = SN_NEW_UNCLEARED(scratch, sample, work.band_size * (size_t)sinew_context_threads(scratch->context));
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_paint_prepare(scratch, view, &work.paint));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        work.screen[i] = sn_shot_project(view, mesh->positions[i]);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = &mesh->indices[3 * i];
        float a = work.screen[at[0]].y, b = work.screen[at[1]].y, c = work.screen[at[2]].y;
        work.rows[i].top = (int16_t)sn_clamp(sn_min(a, sn_min(b, c)), -1, (float)view->height);
        work.rows[i].bottom = (int16_t)sn_clamp(sn_max(a, sn_max(b, c)), -1, (float)view->height);
    }
    return sn_parallel_for(scratch->context, (size_t)view->height, BAND_ROWS, draw_band, &work);
}
