/* Sets aside the loose pieces that would mislead a template: specks, flat sheets, and
   props, which are what has no counterpart across the mirror plane. Lengths are shares of the body's longest side. */
#include "rig/guess/pieces.h"

static const float SPECK_LENGTH = 0.012f, SHEET_THICKNESS = 0.02f, SHEET_WIDTH = 0.08f, SHEET_FLATNESS = 6;
static const float STICK_LENGTH = 0.25f, STICK_SLENDERNESS = 4, OFF_CENTRE = 0.07f, IMAGE_REACH = 0.02f;
static const float NEAR_TWIN_TOLERANCE = 0.2f, FAR_TWIN_TOLERANCE = 0.03f;

/* Beyond these shares of the area, such pieces are what the body is made of. */
static const float MOST_SPECKS = 0.05f, MOST_SHEETS = 0.7f, MOST_PROPS = 0.6f;

enum { IMAGE_SAMPLES = 24, MOST_PROP_TESTS = 512, FEWEST_IN_COPY = 25 };

/* How much of a piece has body at its mirror image. */
typedef struct image {
    bool suspect;
    int samples, matched;
} image;

bool sn_figure_has_triangle(void *user, uint32_t triangle) {
    const sn_figure *figure = user;
    const uint32_t *corners = figure->surface->indices + 3 * (size_t)triangle;
    return sn_figure_has_vertex(figure, corners[0]) ||
           (figure->on_base && (sn_figure_has_vertex(figure, corners[1]) || sn_figure_has_vertex(figure, corners[2])));
}

/* Returns the longest side. */
static float bound_body(sn_figure *figure) {
    bool first = true;
    for (size_t p = 0; p < figure->surface->piece_count; p++) {
        const sn_piece *piece = &figure->pieces[p];
        if (piece->role != SN_PIECE_BODY || piece->vertex_count == 0)
            continue;
        figure->low = first ? piece->low : sn_lower(figure->low, piece->low);
        figure->high = first ? piece->high : sn_upper(figure->high, piece->high);
        first = false;
    }
    return sn_largest(sn_sub(figure->high, figure->low));
}

/* Gives the pieces of a role back to the body if they have over `most` of the area. */
static void limit_role(sn_figure *figure, sn_piece_role role, float most) {
    float area = 0, body = 0;
    for (size_t p = 0; p < figure->surface->piece_count; p++) {
        area += figure->pieces[p].role == role ? figure->pieces[p].area : 0;
        body += figure->pieces[p].role == SN_PIECE_BODY ? figure->pieces[p].area : 0;
    }
    for (size_t p = 0; area >= most * (area + body) && p < figure->surface->piece_count; p++)
        if (figure->pieces[p].role == role)
            figure->pieces[p].role = SN_PIECE_BODY;
}

static void set_aside_specks_and_sheets(sn_figure *figure) {
    size_t count = figure->surface->piece_count;
    float area = 0;
    for (size_t p = 0; p < count; p++)
        area += figure->pieces[p].role == SN_PIECE_BODY ? figure->pieces[p].area : 0;
    float size = sn_min(bound_body(figure), 2 * sqrtf(area)); /* a far speck must not set the scale */
    for (sn_piece *piece = figure->pieces; piece < figure->pieces + count; piece++)
        if (piece->role == SN_PIECE_BODY && piece->extents.x < SPECK_LENGTH * size)
            piece->role = SN_PIECE_SPECK;
    limit_role(figure, SN_PIECE_SPECK, MOST_SPECKS);
    size = bound_body(figure);
    for (sn_piece *piece = figure->pieces; piece < figure->pieces + count; piece++)
        if (piece->role == SN_PIECE_BODY && piece->extents.z < SHEET_THICKNESS * size &&
            piece->extents.y > sn_max(SHEET_FLATNESS * piece->extents.z, SHEET_WIDTH * size))
            piece->role = SN_PIECE_SHEET;
    limit_role(figure, SN_PIECE_SHEET, MOST_SHEETS);
}

static bool alike(float a, float b, float tolerance) { return fabsf(a - b) <= tolerance * sn_max(a, b); }

/* A twin may be posed differently: a near one, or one with as many vertices, must be about the same size, and any other
 * just the same. */
static bool has_twin(const sn_figure *figure, const sn_piece *piece, int axis) {
    float place = figure->mirrors[axis].place, side = sn_component(piece->centre, axis) - place;
    for (const sn_piece *other = figure->pieces; other < figure->pieces + figure->surface->piece_count; other++) {
        bool near = sn_distance(sn_reflect(other->centre, axis, place), piece->centre) < fabsf(side);
        bool copy = other->vertex_count == piece->vertex_count && piece->vertex_count >= FEWEST_IN_COPY;
        float tolerance = near || copy ? NEAR_TWIN_TOLERANCE : FAR_TWIN_TOLERANCE;
        if ((sn_component(other->centre, axis) - place) * side < -0.25f * side * side &&
            alike(other->area, piece->area, tolerance) && alike(other->extents.x, piece->extents.x, 0.05f + tolerance))
            return true;
    }
    return false;
}

static void match_images(sn_figure *figure, image *images, int axis, float reach) {
    const sinew_surface *surface = figure->surface;
    for (size_t v = 0; v < surface->vertex_count; v++) {
        image *own = &images[surface->piece_of[v]];
        if (!own->suspect || v % (figure->pieces[surface->piece_of[v]].vertex_count / IMAGE_SAMPLES + 1))
            continue;
        sinew_vec3 reflected = sn_reflect(surface->positions[v], axis, figure->mirrors[axis].place);
        sn_bvh_hit hit;
        own->samples++;
        own->matched += sn_bvh_nearest(surface->bvh, reflected, reach, sn_figure_has_triangle, figure, &hit);
    }
}

/* A tail or a head that is swung aside still starts on the mirror plane, at an end of the body's length. */
static bool is_swung_aside(const sn_figure *figure, const sn_piece *piece, int axis, float reach) {
    sinew_vec3 sides = sn_sub(figure->high, figure->low);
    int along = (axis + (sn_component(sides, (axis + 1) % 3) > sn_component(sides, (axis + 2) % 3) ? 1 : 2)) % 3;
    float place = figure->mirrors[axis].place, half = sn_component(sides, along) / 2;
    float out = fabsf(sn_component(sn_sub(piece->centre, figure->low), along) - half);
    float inset = sn_min(sn_component(sn_sub(piece->low, figure->low), along),
                         sn_component(sn_sub(figure->high, piece->high), along));
    return sn_component(piece->low, axis) < place + reach && sn_component(piece->high, axis) > place - reach &&
           out > half / 2 && inset < reach;
}

static void set_aside_props(sn_figure *figure, image *images) {
    const sn_mirror *mirrors = figure->mirrors;
    int axis = mirrors[2].error + 0.05f < mirrors[0].error ? 2 : 0, tests = 0;
    axis = mirrors[1].error + 0.1f < mirrors[axis].error ? 1 : axis;
    float size = bound_body(figure);
    size_t count = figure->surface->piece_count;
    for (size_t p = 0; p < count && tests < MOST_PROP_TESTS; p++) {
        const sn_piece *piece = &figure->pieces[p];
        bool stick = piece->extents.x > sn_max(STICK_LENGTH * size, STICK_SLENDERNESS * piece->extents.y);
        bool off_centre = fabsf(sn_component(piece->centre, axis) - mirrors[axis].place) > OFF_CENTRE * size;
        if (piece->role == SN_PIECE_BODY && (stick || off_centre)) {
            images[p].suspect =
                !has_twin(figure, piece, axis) && !is_swung_aside(figure, piece, axis, IMAGE_REACH * size);
            tests++;
        }
    }
    if (tests)
        match_images(figure, images, axis, IMAGE_REACH * size);
    for (size_t p = 0; p < count; p++)
        if (images[p].suspect && images[p].matched < 0.7f * (float)images[p].samples)
            figure->pieces[p].role = SN_PIECE_PROP;
    limit_role(figure, SN_PIECE_PROP, MOST_PROPS);
}

sinew_status sn_figure_sort_pieces(sn_arena *scratch, sn_figure *figure, const bool *excluded, sinew_quat *turn) {
    size_t count = figure->surface->piece_count;
    image *images = SN_NEW(scratch, image, count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_figure_measure_pieces(scratch, figure));
    for (size_t p = 0; excluded && p < count; p++)
        figure->pieces[p].role = excluded[p] ? SN_PIECE_EXCLUDED : SN_PIECE_BODY;
    limit_role(figure, SN_PIECE_EXCLUDED, 1);
    set_aside_specks_and_sheets(figure);
    bound_body(figure);
    SN_TRY(sn_figure_find_mirrors(scratch, figure, turn));
    set_aside_props(figure, images);
    bound_body(figure);
    return SINEW_OK;
}
