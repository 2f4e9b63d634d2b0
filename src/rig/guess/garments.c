/* Finds what hides an upright body: long hair, packs, thick capes and skirts. A garment crosses the mirror
   plane, but at nearly every height another piece is there too, nearer to the body's axis or inside it. */
#include "rig/guess/pieces.h"

enum { MOST_ROWS = 160, MOST_LAYERS = 12, MOST_CROSSINGS = 32 };

/* Shares of the height. */
static const float SHORTEST_GARMENT = 0.07f, HIGHEST_HEM = 0.45f;
static const float WIDEST_SKIRT = 2.2f;    /* of its depth */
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
    int alone; /* rows of its upper half in which it is all that there is of the body */
} tally;

static bool first_hit(const sn_view *view, sinew_vec3 from, sinew_vec3 direction, float *distance, uint32_t *piece) {
    const sinew_surface *surface = view->figure->surface;
    sn_bvh_hit hit;
    if (!sn_bvh_ray(surface->bvh, sn_view_to_unit(view, from), sn_view_direction_to_unit(view, direction), 4,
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

/* The skin under a jacket is often deleted, and then the jacket is the body: it has sleeves, or holds the two halves
   together. */
static bool is_garment(const sn_view *view, const sn_piece *piece, tally counts) {
    sinew_vec3 a = sn_view_from_unit(view, piece->low), b = sn_view_from_unit(view, piece->high);
    sinew_vec3 low = sn_lower(a, b), span = sn_sub(sn_upper(a, b), low);
    float rows = (float)counts.rows, height = view->high.y;
    if (rows < sn_max(SHORTEST_GARMENT * height, 0.7f * span.y)) /* trousers leave the plane */
        return false;
    if ((float)counts.beside >= LEAST_REDUNDANT * rows)
        return true;
    return (float)counts.around >= LEAST_REDUNDANT * rows && low.y < HIGHEST_HEM * height && span.y < 0.7f * height &&
           counts.alone < 2 && rows > 0.85f * span.y && span.x < WIDEST_SKIRT * span.z;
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

sinew_status sn_mark_garments(sn_arena *scratch, const sn_view *view, sn_piece *pieces, bool *any) {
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
            bool beside = lies_beside_another(&rows[y], own, axis),
                 around = lies_around_another(view, own, (float)y + 0.5f);
            tallies[own->piece].beside += beside;
            tallies[own->piece].around += around;
            tallies[own->piece].alone +=
                !around && rows[y].count == 1 && (float)y > sn_view_from_unit(view, pieces[own->piece].centre).y;
        }
    for (size_t p = 0; p < piece_count; p++)
        if (is_garment(view, &pieces[p], tallies[p]) || is_weapon(view, &pieces[p])) {
            pieces[p].role = SN_PIECE_GARMENT;
            *any = true;
        }
    return SINEW_OK;
}
