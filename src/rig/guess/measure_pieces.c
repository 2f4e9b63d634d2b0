/* Each loose piece's area, centre, bounds and principal extents. */
#include "base/parallel.h"
#include "rig/guess/pieces.h"

/* Each range of triangles or vertices keeps a sum for every piece, so there are few ranges where pieces are small. */
enum { MOST_RANGES = 16, VERTICES_PER_SUM = 32, SMALLEST_RANGE = 4096 };

typedef struct moments {
    double area, first[3], second[3][3];
} moments;

typedef struct box {
    sinew_vec3 low, high;
} box;

typedef struct bounds {
    box plain, principal;
    uint32_t count;
} bounds;

typedef struct survey {
    const sn_figure *figure;
    size_t block;
    moments *moments; /* by range, then by piece */
    bounds *bounds;   /* likewise */
    sinew_vec3 *axes; /* three for each piece */
} survey;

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
static void find_axes(const moments *sums, sinew_vec3 axes[3]) {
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
    axes[0] = first;
    axes[1] = second;
    axes[2] = sn_cross(first, second);
}

static void add_moments(moments *sums, const moments *more) {
    sums->area += more->area;
    for (int a = 0; a < 3; a++) {
        sums->first[a] += more->first[a];
        for (int b = 0; b <= a; b++)
            sums->second[a][b] += more->second[a][b];
    }
}

static box join(box a, box b) { return (box){sn_lower(a.low, b.low), sn_upper(a.high, b.high)}; }

static inline void add_bounds(bounds *own, bounds more) {
    if (own->count == 0)
        *own = more;
    else if (more.count)
        *own = (bounds){join(own->plain, more.plain), join(own->principal, more.principal), own->count + more.count};
}

static void sum_triangles(void *data, size_t begin, size_t end, int worker) {
    const survey *job = data;
    const sinew_surface *surface = job->figure->surface;
    moments *sums = job->moments + begin / job->block * surface->piece_count;
    (void)worker;
    for (size_t t = begin; t < end;) { /* a run is summed apart, as neighbouring ranges' sums share cache lines */
        uint32_t piece = surface->piece_of[surface->indices[3 * t]];
        moments run = {0};
        for (; t < end && surface->piece_of[surface->indices[3 * t]] == piece; t++) {
            sinew_vec3 corners[3];
            float area = sn_figure_triangle(job->figure, t, corners);
            add_triangle(&run, corners, area);
        }
        add_moments(&sums[piece], &run);
    }
}

static void bound_vertices(void *data, size_t begin, size_t end, int worker) {
    const survey *job = data;
    const sinew_surface *surface = job->figure->surface;
    bounds *sums = job->bounds + begin / job->block * surface->piece_count;
    (void)worker;
    for (size_t v = begin; v < end;) {
        size_t piece = surface->piece_of[v];
        const sinew_vec3 *axes = job->axes + 3 * piece;
        bounds run = {0};
        for (; v < end && surface->piece_of[v] == piece; v++) {
            sinew_vec3 point = surface->positions[v];
            sinew_vec3 turned = {sn_dot(point, axes[0]), sn_dot(point, axes[1]), sn_dot(point, axes[2])};
            add_bounds(&run, (bounds){{point, point}, {turned, turned}, sn_is_on_a_triangle(surface, v)});
        }
        add_bounds(&sums[piece], run);
    }
}

sinew_status sn_figure_measure_pieces(sn_arena *scratch, sn_figure *figure) {
    const sinew_surface *surface = figure->surface;
    size_t count = surface->piece_count;
    size_t ranges = 1 + surface->vertex_count / (VERTICES_PER_SUM * count + SMALLEST_RANGE);
    ranges = ranges < MOST_RANGES ? ranges : MOST_RANGES;
    figure->pieces = SN_NEW(&figure->memory, sn_piece, count);
    SN_TRY(sn_arena_status(&figure->memory));
    survey job = {figure, surface->triangle_count / ranges + 1, SN_NEW(scratch, moments, (ranges * count)),
                  SN_NEW(scratch, bounds, (ranges * count)), SN_NEW(scratch, sinew_vec3, 3 * count)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, surface->triangle_count, job.block, sum_triangles, &job));
    for (size_t p = 0; p < count; p++) {
        for (size_t range = 1; range < ranges; range++)
            add_moments(&job.moments[p], &job.moments[range * count + p]);
        const double *first = job.moments[p].first, area = job.moments[p].area;
        if (area <= 0)
            continue;
        find_axes(&job.moments[p], job.axes + 3 * p);
        figure->pieces[p].area = (float)area;
        figure->pieces[p].centre =
            sn_vec3((float)(first[0] / area), (float)(first[1] / area), (float)(first[2] / area));
    }
    job.block = surface->vertex_count / ranges + 1;
    SN_TRY(sn_parallel_for(scratch->context, surface->vertex_count, job.block, bound_vertices, &job));
    for (size_t p = 0; p < count; p++) {
        bounds *own = &job.bounds[p];
        for (size_t range = 1; range < ranges; range++)
            add_bounds(own, job.bounds[range * count + p]);
        figure->pieces[p].low = own->plain.low;
        figure->pieces[p].high = own->plain.high;
        figure->pieces[p].extents = sn_sub(own->principal.high, own->principal.low);
        figure->pieces[p].vertex_count = own->count;
    }
    return SINEW_OK;
}
