/* Welds by sorting along the Z-order curve, which also puts near vertices and triangles near in memory. */
#include "geometry/weld.h"

#include "base/parallel.h"
#include "geometry/sort.h"

/* Cells are a hundred weld distances wide. Each is cut into slices along X, so that a crowded one stays quick. */
enum { BLOCK = 8192, CELLS_PER_UNIT = 1000, SLICE_BITS = 7, SLICES = 1 << SLICE_BITS, SMALL_FAN = 64 };

typedef struct welding {
    sinew_surface *surface;
    const sinew_mesh *mesh;
    uint64_t *keys;
    sinew_vec3 *sorted; /* unit space */
    uint32_t *twins;    /* for each sorted vertex, an earlier one in its place or itself; then its welded vertex */
} welding;

/* The odd offset keeps the mirror plane off the cells' walls. */
static uint32_t slice_of(float coordinate) {
    return (uint32_t)sn_clamp((coordinate + 0.5117f) * (CELLS_PER_UNIT * SLICES), 0, SN_MORTON_CELLS * SLICES - 1);
}

static uint32_t cell_of(float coordinate) { return slice_of(coordinate) >> SLICE_BITS; }

static uint64_t place_of(uint32_t slice, uint32_t y, uint32_t z) {
    return (uint64_t)sn_morton(slice >> SLICE_BITS, y, z) << SLICE_BITS | (slice & (SLICES - 1));
}

static void make_vertex_keys(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++) {
        sinew_vec3 point = sn_to_unit(job->surface, job->mesh->positions[i]);
        job->keys[i] = sn_key(place_of(slice_of(point.x), cell_of(point.y), cell_of(point.z)), i);
    }
}

static void gather_positions(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++)
        job->sorted[i] = sn_to_unit(job->surface, job->mesh->positions[sn_key_index(job->keys[i])]);
}

/* Looks through the vertices before `vertex` whose places are from `first` to `last`. */
static size_t twin_between(const welding *job, size_t vertex, uint64_t first, uint64_t last) {
    size_t end = vertex;
    if (sn_key_value(job->keys[vertex]) > last)
        for (size_t low = 0; low < end;) {
            size_t middle = (low + end) / 2;
            if (sn_key_value(job->keys[middle]) > last)
                end = middle;
            else
                low = middle + 1;
        }
    for (; end > 0 && sn_key_value(job->keys[end - 1]) >= first; end--)
        if (sn_distance_squared(job->sorted[end - 1], job->sorted[vertex]) <= SN_WELD_DISTANCE * SN_WELD_DISTANCE)
            return end - 1;
    return vertex;
}

static size_t find_twin(const welding *job, size_t vertex) {
    const sinew_vec3 margin = {SN_WELD_DISTANCE, SN_WELD_DISTANCE, SN_WELD_DISTANCE};
    sinew_vec3 low = sn_sub(job->sorted[vertex], margin), high = sn_add(job->sorted[vertex], margin);
    uint32_t last_slice = slice_of(high.x), last_y = cell_of(high.y), last_z = cell_of(high.z);
    size_t twin = vertex;
    for (uint32_t slice = slice_of(low.x); slice <= last_slice; slice = (slice | (SLICES - 1)) + 1) {
        uint32_t more = (last_slice < (slice | (SLICES - 1)) ? last_slice : slice | (SLICES - 1)) - slice;
        for (uint32_t y = cell_of(low.y); y <= last_y; y++)
            for (uint32_t z = cell_of(low.z); z <= last_z; z++) {
                uint64_t first = place_of(slice, y, z);
                twin = sn_min_size(twin, twin_between(job, vertex, first, first + more));
            }
    }
    return twin;
}

static void find_twins(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++)
        job->twins[i] = (uint32_t)find_twin(job, i);
}

sinew_status sn_weld_vertices(sinew_surface *surface, sn_arena *scratch, const sinew_mesh *mesh) {
    size_t count = surface->source_count = mesh->vertex_count;
    welding job = {surface, mesh, SN_NEW_UNCLEARED(scratch, uint64_t, count),
                   SN_NEW_UNCLEARED(scratch, sinew_vec3, count), SN_NEW_UNCLEARED(scratch, uint32_t, count)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, make_vertex_keys, &job));
    SN_TRY(sn_sort_keys(scratch, &job.keys, count));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, gather_positions, &job));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, find_twins, &job));

    uint32_t places = 0;
    for (size_t i = 0; i < count; i++)
        job.twins[i] = job.twins[i] == i ? places++ : job.twins[job.twins[i]];
    surface->welded_of = SN_NEW_UNCLEARED(&surface->memory, uint32_t, count);
    surface->positions = SN_NEW_UNCLEARED(&surface->memory, sinew_vec3, places);
    surface->source_of = SN_NEW_UNCLEARED(&surface->memory, uint32_t, places);
    SN_TRY(sn_arena_status(&surface->memory));
    for (size_t i = 0; i < count; i++) {
        uint32_t source = sn_key_index(job.keys[i]), welded = job.twins[i];
        surface->welded_of[source] = welded;
        bool is_new = welded == surface->vertex_count;
        surface->vertex_count += is_new;
        if (is_new || source < surface->source_of[welded]) {
            surface->source_of[welded] = source;
            surface->positions[welded] = job.sorted[i];
        }
    }
    return SINEW_OK;
}

/* A triangle's welded corners, in the same cyclic order, with the lowest first. */
static void welded_corners(const welding *job, size_t triangle, uint32_t corners[3]) {
    const uint32_t *source = job->mesh->indices + 3 * triangle, *welded_of = job->surface->welded_of;
    uint32_t a = welded_of[source[0]], b = welded_of[source[1]], c = welded_of[source[2]];
    const uint32_t twice[5] = {a, b, c, a, b};
    int lowest = (b < a && b <= c) + 2 * (c < a && c < b);
    for (int i = 0; i < 3; i++)
        corners[i] = twice[lowest + i];
}

static void make_triangle_keys(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++) {
        uint32_t corners[3];
        welded_corners(job, i, corners);
        job->keys[i] = sn_key(corners[0], i);
    }
}

static void gather_triangles(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++)
        welded_corners(job, sn_key_index(job->keys[i]), job->surface->indices + 3 * i);
}

/* Repeats share their lowest corner, so they are close in the order. Only a fan of more than SMALL_FAN triangles
   can hide one, and there it does no harm. */
static bool is_spare(const uint32_t *indices, size_t triangle) {
    const uint32_t *own = indices + 3 * triangle;
    if (own[0] == own[1] || own[1] == own[2] || own[2] == own[0])
        return true;
    bool repeats = false;
    for (size_t back = 1; back <= sn_min_size(triangle, SMALL_FAN) && *(own - 3 * back) == own[0]; back++) {
        const uint32_t *other = own - 3 * back;
        repeats |= ((other[1] == own[1]) & (other[2] == own[2])) | ((other[1] == own[2]) & (other[2] == own[1]));
    }
    return repeats;
}

static void mark_spare_triangles(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const welding *job = data;
    for (size_t i = begin; i < end; i++)
        if (is_spare(job->surface->indices, i))
            job->keys[i] = UINT64_MAX;
}

sinew_status sn_weld_triangles(sinew_surface *surface, sn_arena *scratch, const sinew_mesh *mesh) {
    size_t count = mesh->triangle_count;
    welding job = {.surface = surface, .mesh = mesh, .keys = SN_NEW_UNCLEARED(scratch, uint64_t, count)};
    SN_TRY(sn_arena_status(scratch));
    uint32_t *indices = surface->indices = SN_NEW_UNCLEARED(&surface->memory, uint32_t, 3 * count);
    SN_TRY(sn_arena_status(&surface->memory));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, make_triangle_keys, &job));
    SN_TRY(sn_sort_keys(scratch, &job.keys, count));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, gather_triangles, &job));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, mark_spare_triangles, &job));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (job.keys[i] == UINT64_MAX)
            continue;
        for (size_t corner = 0; corner < 3 && kept != i; corner++)
            indices[3 * kept + corner] = indices[3 * i + corner];
        kept++;
    }
    surface->triangle_count = kept;
    return SINEW_OK;
}
