/* Tells the body from what it wears and carries. */
#ifndef SN_RIG_GUESS_PIECES_H
#define SN_RIG_GUESS_PIECES_H

#include "rig/guess/figure.h"

/* Makes the figure's pieces, all of them part of the body. */
sinew_status sn_figure_measure_pieces(sn_arena *scratch, sn_figure *figure);

/* Fills the figure's pieces, mirror planes and bounds. `excluded` may be NULL, and `turn` is as below. */
sinew_status sn_figure_sort_pieces(sn_arena *scratch, sn_figure *figure, const bool *excluded, sinew_quat *turn);

/* Fills the figure's mirror planes from the pieces that are still in the body. `turn` may be NULL; it gets the heading.
 */
sinew_status sn_figure_find_mirrors(sn_arena *scratch, sn_figure *figure, sinew_quat *turn);

/* The least rotation that takes an axis of unit space to the body's side. Unless that is clear, it is the identity. */
sinew_status sn_figure_find_heading(sinew_context *context, const sn_figure *figure, const sinew_vec3 *samples,
                                    int count, sinew_quat *turn);

/* From 0 to 1, in shares of `reach`: how far from the body lie the images of every so many samples. */
float sn_mirror_mismatch(const sn_figure *figure, const sinew_vec3 *samples, int count, int every, sinew_vec3 normal,
                         float place, float reach);

/* Fills the figure's empty grid with the body's triangles. */
sinew_status sn_figure_fill_solid(sn_arena *scratch, sn_figure *figure);

/* Gives garments their role in `pieces`, a copy of the figure's. Sets `any` if there is one. */
sinew_status sn_mark_garments(sn_arena *scratch, const sn_view *view, sn_piece *pieces, bool *any);

/* The height of the base's top, or 0 if there is none. */
float sn_find_base(const sn_view *view);

/* An sn_bvh_filter whose `user` is the figure. */
bool sn_figure_has_triangle(void *user, uint32_t triangle);

static inline sinew_vec3 sn_reflect(sinew_vec3 point, int axis, float place) {
    return sn_add(point, sn_along_axis(axis, 2 * (place - sn_component(point, axis))));
}

/* Gets a triangle's corners in unit space and returns its area. */
static inline float sn_figure_triangle(const sn_figure *figure, size_t triangle, sinew_vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = figure->surface->positions[figure->surface->indices[3 * triangle + i]];
    return sn_length(sn_cross(sn_sub(corners[1], corners[0]), sn_sub(corners[2], corners[0]))) / 2;
}

#endif
