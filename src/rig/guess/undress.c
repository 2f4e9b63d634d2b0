/* Takes off what hides an upright body: long hair, packs, thick capes, skirts and plinths. A garment crosses the mirror
   plane, but at nearly every height another piece is there too, nearer to the body's axis or inside it. */
#include "rig/guess/pieces.h"

enum { MOST_ROWS = 160, MOST_LAYERS = 12, MOST_CROSSINGS = 32 };

/* Shares of the height. */
static const float SHORTEST_GARMENT = 0.07f, HIGHEST_HEM = 0.45f, HIGHEST_PLINTH = 0.25f, NARROWEST_PLINTH = 0.2f;
static const float LEAST_LEFT = 0.25f;     /* of the volume */
static const float LEAST_REDUNDANT = 0.8f; /* of a piece's rows */

/* Where one piece lies along a row of the mirror plane. */
typedef struct layer {
    uint32_t piece;
    float back, front;
} layer;

typedef struct row {
    layer layers[MOST_LAYERS];
    int count;
} row;

typedef struct tally {
    int rows, beside, around;
} tally;

static bool first_hit(const sn_view *view, sinew_vec3 from, sinew_vec3 direction, float *distance, uint32_t *piece) {
    const sinew_surface *surface = view->figure->surface;
    sn_bvh_hit hit;
    if (!sn_bvh_ray(surface->bvh, sn_view_to_unit(view, from), sn_view_direction_to_model(view, direction), 4,
                    sn_figure_has_triangle, (void *)view->figure, &hit))
        return false;
    *distance = hit.distance * view->figure->cells_per_unit;
    *piece = surface->piece_of[surface->indices[3 * (size_t)hit.triangle]];
    return true;
}

static void cut_row(const sn_view *view, float y, row *cut) {
    sinew_vec3 from = {0.1f, y, view->low.z - 1};
    float distance;
    uint32_t piece;
    for (int i = 0; i < MOST_CROSSINGS && first_hit(view, from, sn_vec3(0, 0, 1), &distance, &piece); i++) {
        from.z += distance + 0.02f;
        int k = 0;
        while (k < cut->count && cut->layers[k].piece != piece)
            k++;
        if (k == cut->count && k < MOST_LAYERS)
            cut->layers[cut->count++] = (layer){piece, from.z};
        if (k < cut->count)
            cut->layers[k].front = from.z;
    }
}

static float middle_of(const layer *own) { return (own->back + own->front) / 2; }

/* The depth that most rows have inside them, away from their ends. */
static float find_axis(const sn_view *view, const row *rows, int count) {
    float best = 0, most = 0;
    for (int step = 0; (float)step < view->high.z - view->low.z; step++) {
        float z = view->low.z + (float)step, votes = 0;
        for (const row *cut = rows; cut < rows + count; cut++) {
            float vote = 0;
            for (const layer *own = cut->layers; own < cut->layers + cut->count; own++)
                vote = sn_max(vote, 1 - sn_square(2 * (z - middle_of(own)) / (own->front - own->back + 1)));
            votes += vote;
        }
        best = votes > most ? z : best;
        most = sn_max(votes, most);
    }
    return best;
}

static bool lies_beside_another(const row *cut, const layer *own, float axis) {
    for (const layer *other = cut->layers; other < cut->layers + cut->count; other++)
        if (other->front > other->back && fabsf(middle_of(other) - axis) < fabsf(middle_of(own) - axis) &&
            fabsf(middle_of(own) - middle_of(other)) >
                0.22f * sn_max(other->front - other->back, own->front - own->back))
            return true;
    return false;
}

static bool lies_around_another(const sn_view *view, const layer *own, float y) {
    for (int i = 0; i < 3; i++) {
        sinew_vec3 from = {0, y, sn_mix(own->back, own->front, 0.35f + 0.15f * (float)i)};
        float distance;
        uint32_t piece;
        if (first_hit(view, from, sn_vec3(1, 0, 0), &distance, &piece) && piece != own->piece)
            return true;
    }
    return false;
}

static bool is_garment(const sn_view *view, const sn_piece *piece, tally counts) {
    float a = sn_view_from_unit(view, piece->low).y, b = sn_view_from_unit(view, piece->high).y;
    float rows = (float)counts.rows;
    if (rows < sn_max(SHORTEST_GARMENT * view->high.y, 0.7f * fabsf(a - b))) /* trousers leave the plane */
        return false;
    return (float)counts.beside >= LEAST_REDUNDANT * rows ||
           ((float)counts.around >= LEAST_REDUNDANT * rows && sn_min(a, b) < HIGHEST_HEM * view->high.y &&
            fabsf(a - b) < 0.7f * view->high.y);
}

/* A pair of swords or staffs passes for twin limbs, until it is known which way the body stands. */
static bool is_weapon(const sn_view *view, const sn_piece *piece) {
    sinew_vec3 span = sn_sub(sn_view_from_unit(view, piece->high), sn_view_from_unit(view, piece->low));
    sinew_vec3 centre = sn_view_from_unit(view, piece->centre);
    float height = view->high.y, length = piece->extents.x * view->figure->cells_per_unit;
    bool upright = length > 0.55f * height || centre.y + fabsf(span.y) / 2 > 0.9f * height;
    return piece->role == SN_PIECE_BODY && fabsf(centre.x) > 0.1f * height && length > 0.22f * height &&
           piece->extents.x > 7 * piece->extents.z && fabsf(span.x) < 0.6f * length &&
           (fabsf(span.z) > 0.55f * length || upright);
}

static sinew_status mark_garments(sn_arena *scratch, const sn_view *view, sn_piece *pieces, bool *any) {
    size_t piece_count = view->figure->surface->piece_count;
    int count = sn_min_int((int)view->high.y, MOST_ROWS);
    row *rows = SN_NEW(scratch, row, count);
    tally *tallies = SN_NEW(scratch, tally, piece_count);
    SN_TRY(sn_arena_status(scratch));
    for (int y = 0; y < count; y++)
        cut_row(view, (float)y + 0.5f, &rows[y]);
    float axis = find_axis(view, rows, count);
    for (int y = 0; y < count; y++)
        for (const layer *own = rows[y].layers; own < rows[y].layers + rows[y].count; own++) {
            tallies[own->piece].rows++;
            tallies[own->piece].beside += lies_beside_another(&rows[y], own, axis);
            tallies[own->piece].around += lies_around_another(view, own, (float)y + 0.5f);
        }
    for (size_t p = 0; p < piece_count; p++)
        if (is_garment(view, &pieces[p], tallies[p]) || is_weapon(view, &pieces[p])) {
            pieces[p].role = SN_PIECE_GARMENT;
            *any = true;
        }
    return SINEW_OK;
}

static int volume_of(const sn_voxels *solid) {
    int cells = 0;
    for (int cell = 0; cell < solid->count; cell++)
        cells += solid->depth[cell] > 0;
    return cells;
}

static float area_of_row(const sn_voxels *solid, int y) {
    int cells = 0;
    for (int z = 0; z < solid->size[2]; z++)
        for (int x = 0; x < solid->size[0]; x++)
            cells += solid->depth[sn_voxels_cell(solid, x, y, z)] > 0;
    return (float)cells;
}

/* The first row above a plinth, or 0: a broad slab from the ground up, that ends abruptly under a much slimmer body. */
static int find_plinth(const sn_view *view) {
    const sn_voxels *solid = &view->solid;
    float height = view->high.y, broad = sn_square(NARROWEST_PLINTH * height);
    int top = 0;
    for (int y = sn_voxels_index(solid, 1, 1); y < sn_voxels_index(solid, 1, HIGHEST_PLINTH * height); y++) {
        sinew_vec3 middle = {0, solid->origin.y + (float)y, 0};
        float area = sn_voxels_solid(solid, middle) ? area_of_row(solid, y) : 0;
        if (area < broad)
            break;
        if (area > 3 * area_of_row(solid, sn_voxels_index(solid, 1, middle.y + 0.04f * height)))
            top = area_of_row(solid, y + 1) < 0.8f * area || !top ? y + 1 : top;
    }
    return top;
}

static sinew_status cut_plinth(sn_arena *scratch, sn_figure *bare, const sn_view *view, int top) {
    const sn_voxels *solid = &view->solid;
    for (int y = 0; y < top; y++)
        for (int z = 0; z < solid->size[2]; z++)
            for (int x = 0; x < solid->size[0]; x++)
                bare->solid.depth[sn_voxels_cell(solid, x, y, z)] = 0;
    sinew_vec3 a = sn_view_to_unit(view, sn_vec3(view->low.x, solid->origin.y + (float)top - 0.5f, view->low.z));
    sinew_vec3 b = sn_view_to_unit(view, view->high);
    bare->low = sn_lower(a, b);
    bare->high = sn_upper(a, b);
    return sn_voxels_measure_depth(scratch->context, &bare->solid);
}

static sinew_status undress(sn_arena *scratch, sn_figure *figure, const sn_view *view, const sn_figure **result) {
    sn_figure *bare = SN_COPY(&figure->memory, sn_figure, figure, 1);
    sn_piece *pieces = SN_COPY(&figure->memory, sn_piece, figure->pieces, figure->surface->piece_count);
    SN_TRY(sn_arena_status(&figure->memory));
    bool any = false;
    int plinth = find_plinth(view);
    SN_TRY(mark_garments(scratch, view, pieces, &any));
    if (!any && !plinth) {
        *result = figure;
        return SINEW_OK;
    }
    bare->pieces = pieces;
    bare->solid.depth = SN_NEW(&figure->memory, float, bare->solid.count);
    SN_TRY(sn_arena_status(&figure->memory));
    SN_TRY(sn_figure_fill_solid(scratch, bare));
    if (plinth)
        SN_TRY(cut_plinth(scratch, bare, view, plinth));
    /* In a frame that is not the body's, the body itself passes for a garment. */
    bool gutted = (float)volume_of(&bare->solid) < (plinth ? 0.1f : LEAST_LEFT) * (float)volume_of(&figure->solid);
    *result = gutted ? figure : bare;
    return SINEW_OK;
}

sinew_status sn_figure_undress(sn_figure *figure, sinew_axis faces, sinew_axis up) {
    const sn_figure **bare = &figure->bare[sn_axis_line(faces)][sn_axis_line(up)];
    if (*bare)
        return SINEW_OK;
    /* The result must not depend on which of the two facings asks first. */
    sn_view view = sn_figure_view(figure, (sinew_axis)(SINEW_AXIS_PLUS_X + 2 * sn_axis_line(faces)), up);
    sn_arena scratch = sn_arena_make(figure->memory.context);
    sinew_status status = undress(&scratch, figure, &view, bare);
    sn_arena_free(&scratch);
    return status;
}
