/* Measures a surface's loose pieces and sets aside those that would mislead a template: specks, flat sheets, and
   props, which are what has no counterpart across the mirror plane. Lengths are shares of the body's longest side. */
#include "rig/guess/pieces.h"

static const float SPECK_LENGTH = 0.012f, SHEET_THICKNESS = 0.02f, SHEET_WIDTH = 0.08f, SHEET_FLATNESS = 6;
static const float STICK_LENGTH = 0.25f, STICK_SLENDERNESS = 4, OFF_CENTRE = 0.07f, IMAGE_REACH = 0.02f;
static const float NEAR_TWIN_TOLERANCE = 0.2f, FAR_TWIN_TOLERANCE = 0.03f;

/* Beyond these shares of the area, such pieces are what the body is made of. */
static const float MOST_SPECKS = 0.05f, MOST_SHEETS = 0.7f, MOST_PROPS = 0.6f;

enum { IMAGE_SAMPLES = 24, MOST_PROP_TESTS = 512 };

typedef struct moments {
    double area, first[3], second[3][3];
    sinew_vec3 axes[3], low, high; /* principal axes, and the bounds along them */
    int samples, matched;          /* of the mirror image */
    bool suspect;
} moments;

bool sn_figure_has_triangle(void *figure, uint32_t triangle) {
    return sn_figure_has_vertex(figure, ((const sn_figure *)figure)->surface->indices[3 * (size_t)triangle]);
}

static inline double sum_of_products(const double a[4], const double b[4]) {
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

/* A triangle's second moments are a twelfth of those of its corners and of their sum. Only the lower half of the
   matrix is summed. */
static void add_triangle(moments *sums, const sinew_vec3 corners[3], float area) {
    const double x[4] = {corners[0].x, corners[1].x, corners[2].x, (double)corners[0].x + corners[1].x + corners[2].x};
    const double y[4] = {corners[0].y, corners[1].y, corners[2].y, (double)corners[0].y + corners[1].y + corners[2].y};
    const double z[4] = {corners[0].z, corners[1].z, corners[2].z, (double)corners[0].z + corners[1].z + corners[2].z};
    const double third = area * (1.0 / 3), twelfth = third / 4;
    sums->area += area;
    sums->first[0] += third * x[3];
    sums->first[1] += third * y[3];
    sums->first[2] += third * z[3];
    sums->second[0][0] += twelfth * sum_of_products(x, x);
    sums->second[1][0] += twelfth * sum_of_products(y, x);
    sums->second[1][1] += twelfth * sum_of_products(y, y);
    sums->second[2][0] += twelfth * sum_of_products(z, x);
    sums->second[2][1] += twelfth * sum_of_products(z, y);
    sums->second[2][2] += twelfth * sum_of_products(z, z);
}

/* Orthogonal iteration. Where two axes tie it converges slowly, but then any pair will do. */
static void find_axes(moments *sums) {
    sinew_matrix spread = {0};
    for (int a = 0; a < 3; a++)
        for (int b = 0; b <= a; b++)
            spread.rows[a][b] = spread.rows[b][a] =
                (float)((sums->second[a][b] - sums->first[a] * sums->first[b] / sums->area) / sums->area);
    sinew_vec3 first = sn_unit(sn_vec3(0.6f, 0.7f, 0.4f)), second = sn_perpendicular(first);
    for (int i = 0; i < 16; i++) {
        first = sn_unit_or(sn_matrix_vector(&spread, first), first);
        second = sn_unit_or(sn_reject(sn_matrix_vector(&spread, second), first), sn_perpendicular(first));
    }
    sums->axes[0] = first;
    sums->axes[1] = second;
    sums->axes[2] = sn_cross(first, second);
}

static void measure_pieces(sn_figure *figure, moments *sums) {
    const sinew_surface *surface = figure->surface;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        sinew_vec3 corners[3];
        float area = sn_figure_triangle(figure, t, corners);
        add_triangle(&sums[surface->piece_of[surface->indices[3 * t]]], corners, area);
    }
    for (size_t p = 0; p < surface->piece_count; p++) {
        if (sums[p].area <= 0)
            continue;
        find_axes(&sums[p]);
        const double *first = sums[p].first, area = sums[p].area;
        figure->pieces[p].area = (float)area;
        figure->pieces[p].centre =
            sn_vec3((float)(first[0] / area), (float)(first[1] / area), (float)(first[2] / area));
    }
    for (size_t v = 0; v < surface->vertex_count; v++) {
        if (surface->neighbour_starts[v] == surface->neighbour_starts[v + 1])
            continue;
        sn_piece *piece = &figure->pieces[surface->piece_of[v]];
        moments *own = &sums[surface->piece_of[v]];
        sinew_vec3 point = surface->positions[v];
        sinew_vec3 turned = {sn_dot(point, own->axes[0]), sn_dot(point, own->axes[1]), sn_dot(point, own->axes[2])};
        bool first = piece->vertex_count++ == 0;
        piece->low = first ? point : sn_lower(piece->low, point);
        piece->high = first ? point : sn_upper(piece->high, point);
        own->low = first ? turned : sn_lower(own->low, turned);
        own->high = first ? turned : sn_upper(own->high, turned);
        piece->extents = sn_sub(own->high, own->low);
    }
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

/* A twin may be posed differently: a near one must be about the same size, and a far one just the same. */
static bool has_twin(const sn_figure *figure, const sn_piece *piece, int axis) {
    float place = figure->mirrors[axis].place, side = sn_component(piece->centre, axis) - place;
    for (const sn_piece *other = figure->pieces; other < figure->pieces + figure->surface->piece_count; other++) {
        bool near = sn_distance(sn_reflect(other->centre, axis, place), piece->centre) < fabsf(side);
        float tolerance = near ? NEAR_TWIN_TOLERANCE : FAR_TWIN_TOLERANCE;
        if ((sn_component(other->centre, axis) - place) * side < -0.25f * side * side &&
            alike(other->area, piece->area, tolerance) && alike(other->extents.x, piece->extents.x, 0.05f + tolerance))
            return true;
    }
    return false;
}

static void match_images(sn_figure *figure, moments *sums, int axis, float reach) {
    const sinew_surface *surface = figure->surface;
    for (size_t v = 0; v < surface->vertex_count; v++) {
        moments *own = &sums[surface->piece_of[v]];
        uint32_t every = figure->pieces[surface->piece_of[v]].vertex_count / IMAGE_SAMPLES + 1;
        if (!own->suspect || v % every)
            continue;
        sinew_vec3 image = sn_reflect(surface->positions[v], axis, figure->mirrors[axis].place);
        sn_bvh_hit hit;
        own->samples++;
        own->matched += sn_bvh_nearest(surface->bvh, image, reach, sn_figure_has_triangle, figure, &hit);
    }
}

static void set_aside_props(sn_figure *figure, moments *sums) {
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
            sums[p].suspect = !has_twin(figure, piece, axis);
            tests++;
        }
    }
    match_images(figure, sums, axis, IMAGE_REACH * size);
    for (size_t p = 0; p < count; p++)
        if (sums[p].suspect && sums[p].matched < 0.7f * (float)sums[p].samples)
            figure->pieces[p].role = SN_PIECE_PROP;
    limit_role(figure, SN_PIECE_PROP, MOST_PROPS);
}

sinew_status sn_figure_sort_pieces(sn_arena *scratch, sn_figure *figure, const bool *excluded) {
    size_t count = figure->surface->piece_count;
    figure->pieces = SN_NEW(&figure->memory, sn_piece, count);
    SN_TRY(sn_arena_status(&figure->memory));
    moments *sums = SN_NEW(scratch, moments, count);
    SN_TRY(sn_arena_status(scratch));
    measure_pieces(figure, sums);
    for (size_t p = 0; excluded && p < count; p++)
        figure->pieces[p].role = excluded[p] ? SN_PIECE_EXCLUDED : SN_PIECE_BODY;
    limit_role(figure, SN_PIECE_EXCLUDED, 1);
    set_aside_specks_and_sheets(figure);
    bound_body(figure);
    SN_TRY(sn_figure_find_mirrors(scratch->context, figure));
    set_aside_props(figure, sums);
    bound_body(figure);
    return SINEW_OK;
}
