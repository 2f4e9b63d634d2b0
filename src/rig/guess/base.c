/* The base that a statue or a scan stands on: where it ends, and which bone it follows. */
#include "rig/guess/pieces.h"
#include "skeleton/skeleton.h"
#include "weights/table.h"

/* Shares of the height. */
static const float HIGHEST_BASE = 0.25f, NARROWEST_BASE = 0.2f, RIM = 0.04f;

static const float SEAM = 2; /* in cells: from where a base has all the weight to where the feet have */

static float area_of_row(const sn_voxels *solid, int y) {
    int cells = 0;
    for (int z = 0; z < solid->size[2]; z++)
        for (int x = 0; x < solid->size[0]; x++)
            cells += solid->depth[sn_voxels_cell(solid, x, y, z)] > 0;
    return (float)cells;
}

/* A base is a broad slab from the ground up, that ends abruptly under a much slimmer body. */
float sn_find_base(const sn_view *view) {
    const sn_voxels *solid = &view->solid;
    float height = view->high.y, broad = sn_square(NARROWEST_BASE * height);
    int top = 0;
    for (int y = sn_voxels_index(solid, 1, 1); y < sn_voxels_index(solid, 1, HIGHEST_BASE * height); y++) {
        sinew_vec3 middle = {0, solid->origin.y + (float)y, 0};
        float area = sn_voxels_solid(solid, middle) ? area_of_row(solid, y) : 0;
        if (area < broad)
            break;
        if (area > 3 * area_of_row(solid, sn_voxels_index(solid, 1, middle.y + sn_max(RIM * height, 3))))
            top = area_of_row(solid, y + 1) < 0.8f * area || !top ? y + 1 : top;
    }
    return top ? solid->origin.y + (float)top - 0.5f : 0;
}

static float height_of(const sn_view *view, sinew_vec3 point) { return sn_view_from_unit(view, point).y; }

static bool is_loose_base(const sn_view *view, const sn_piece *piece) {
    sinew_vec3 a = sn_view_from_unit(view, piece->low), b = sn_view_from_unit(view, piece->high);
    if (view->figure->on_base)
        return sn_max(a.y, b.y) < SEAM && height_of(view, piece->centre) < 0;
    return piece->role == SN_PIECE_SHEET && sn_max(a.y, b.y) < SEAM && a.x * b.x < 0;
}

static bool has_loose_base(const sn_view *view) {
    const sn_figure *figure = view->figure;
    for (const sn_piece *piece = figure->pieces; piece < figure->pieces + figure->surface->piece_count; piece++)
        if (piece->extents.y * figure->cells_per_unit > NARROWEST_BASE * view->high.y && is_loose_base(view, piece))
            return true;
    return false;
}

bool sn_stands_on_base(const sn_view *view) { return view->figure->on_base || has_loose_base(view); }

void sn_weigh_base(const sn_view *view, const sinew_skeleton *skeleton, const sinew_treatment *given,
                   sinew_treatment *used, sinew_weights *weights) {
    const sinew_surface *surface = view->figure->surface;
    if (!sn_stands_on_base(view) || skeleton->count == 0 || !skeleton->bones[0].deforms)
        return;
    bool loose = has_loose_base(view); /* then the feet that are sunk in it are not its own */
    for (size_t vertex = 0; vertex < surface->source_count; vertex++) {
        uint32_t welded = surface->welded_of[vertex], piece = surface->piece_of[welded];
        bool whole = is_loose_base(view, &view->figure->pieces[piece]);
        float own =
            whole || loose ? (float)whole : 1 - sn_smoothstep(0, SEAM, height_of(view, surface->positions[welded]));
        if (own == 0 || given[piece].kind != SINEW_TREAT_GUESS)
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, weights, vertex, 1 - own);
        sn_row_add(&row, 0, own);
        sn_row_store(&row, weights, vertex);
        if (whole)
            used[piece] = (sinew_treatment){SINEW_TREAT_RIGID, 0};
    }
}
