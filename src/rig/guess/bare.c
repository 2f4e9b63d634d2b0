/* Makes the figure that a template is shown: without its base, and for a person without garments. */
#include "rig/guess/pieces.h"

static const float LEAST_LEFT = 0.25f, LEAST_ON_BASE = 0.1f; /* of the volume */

static float volume_of(const sn_voxels *solid) {
    int cells = 0;
    for (int cell = 0; cell < solid->count; cell++)
        cells += solid->depth[cell] > 0;
    return (float)cells;
}

static void raise_floor(sn_figure *bare, const sn_view *view, float top) {
    sinew_vec3 a = sn_view_to_unit(view, sn_vec3(view->low.x, top, view->low.z)), b = sn_view_to_unit(view, view->high);
    bare->low = sn_lower(a, b);
    bare->high = sn_upper(a, b);
    bare->on_base = true;
    bare->up = view->axes[1];
    bare->floor = sn_dot(a, bare->up);
}

/* Triangles that reach into the base leave stumps in it. */
static sinew_status clear_below(sinew_context *context, sn_figure *bare, const sn_view *view, float top) {
    const sn_voxels *solid = &view->solid;
    for (int y = 0; solid->origin.y + (float)y < top; y++)
        for (int z = 0; z < solid->size[2]; z++)
            for (int x = 0; x < solid->size[0]; x++)
                bare->solid.depth[sn_voxels_cell(solid, x, y, z)] = 0;
    return sn_voxels_measure_depth(context, &bare->solid);
}

static sinew_status strip(sn_arena *scratch, sn_figure *figure, const sn_view *view, bool undress, sn_figure **result) {
    sn_piece *pieces = SN_COPY(scratch, sn_piece, figure->pieces, figure->surface->piece_count);
    SN_TRY(sn_arena_status(scratch));
    bool dressed = false;
    float base = sn_find_base(view);
    if (undress)
        SN_TRY(sn_mark_garments(scratch, view, pieces, &dressed));
    if (!dressed && base == 0) {
        *result = figure;
        return SINEW_OK;
    }
    sn_figure *bare = SN_COPY(&figure->memory, sn_figure, figure, 1);
    SN_TRY(sn_arena_status(&figure->memory));
    bare->tip_count = 0;
    bare->pieces = SN_COPY(&figure->memory, sn_piece, pieces, figure->surface->piece_count);
    bare->solid.depth = SN_NEW(&figure->memory, float, bare->solid.count);
    SN_TRY(sn_arena_status(&figure->memory));
    if (base > 0)
        raise_floor(bare, view, base);
    SN_TRY(sn_figure_fill_solid(scratch, bare));
    if (base > 0)
        SN_TRY(clear_below(scratch->context, bare, view, base));
    /* In a frame that is not the body's, the body itself passes for a garment. */
    bool gutted = volume_of(&bare->solid) < (base > 0 ? LEAST_ON_BASE : LEAST_LEFT) * volume_of(&figure->solid);
    *result = gutted ? figure : bare;
    return SINEW_OK;
}

sinew_status sn_figure_strip(sn_figure *figure, sinew_axis faces, sinew_axis up, bool undress) {
    sn_figure **bare = &figure->bare[undress][sn_axis_line(faces)][up - SINEW_AXIS_PLUS_X];
    if (*bare)
        return SINEW_OK;
    /* The result must not depend on which of the two facings asks first. */
    sn_view view = sn_figure_view(figure, (sinew_axis)(SINEW_AXIS_PLUS_X + 2 * sn_axis_line(faces)), up);
    sn_arena scratch = sn_arena_make(figure->memory.context);
    sinew_status status = strip(&scratch, figure, &view, undress, bare);
    sn_arena_free(&scratch);
    return status;
}
