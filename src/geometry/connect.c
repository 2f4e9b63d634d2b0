/* Finds what touches what on a welded surface. */
#include <string.h>

#include "base/parallel.h"
#include "geometry/sets.h"
#include "geometry/sort.h"
#include "geometry/weld.h"

enum { BLOCK = 4096, SMALL_FAN = 8 };

typedef struct connecting {
    sinew_surface *surface;
    uint32_t *sets;
    uint32_t *rings; /* each block's neighbours, from twice its first fan's start */
} connecting;

static void find_fans(const sinew_surface *surface) {
    const uint32_t *indices = surface->indices;
    uint32_t *starts = surface->fan_starts, *fans = surface->fans;
    size_t corners = 3 * surface->triangle_count;
    memset(starts, 0, (surface->vertex_count + 1) * sizeof *starts);
    for (size_t corner = 0; corner < corners; corner++)
        starts[indices[corner]]++;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        starts[vertex + 1] += starts[vertex];
    for (size_t corner = corners; corner-- > 0;)
        fans[--starts[indices[corner]]] = (uint32_t)corner;
}

static void find_sets(const sinew_surface *surface, uint32_t *sets) {
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++)
        sets[vertex] = vertex;
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        const uint32_t *corners = surface->indices + 3 * triangle;
        sn_join_sets(sets, sn_join_sets(sets, corners[0], corners[1]), corners[2]);
    }
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        sets[vertex] = sets[sets[vertex]];
}

static void find_fans_or_sets(void *data, size_t begin, size_t end, int worker) {
    (void)end, (void)worker;
    const connecting *job = data;
    if (begin == 0)
        find_fans(job->surface);
    else
        find_sets(job->surface, job->sets);
}

/* Sorts by counting the smaller ones, which has no branch to guess wrong. Spare places hold INT32_MAX. */
static void sort_small_fan(const int32_t *keys, size_t count, uint32_t *sorted) {
    for (size_t i = 0; i < count; i++) {
        int smaller = 0;
        for (size_t other = 0; other < SMALL_FAN; other++)
            smaller += keys[other] < keys[i];
        sorted[smaller] = (uint32_t)keys[i] / SMALL_FAN;
    }
}

static size_t find_ring(const sinew_surface *surface, const uint32_t *fan, size_t count, uint32_t *ring) {
    for (size_t i = 0; i < count; i++) {
        ring[i] = surface->indices[sn_next_corner(fan[i])];
        ring[count + i] = surface->indices[sn_previous_corner(fan[i])];
    }
    if (count > SMALL_FAN)
        return sn_sort_distinct(ring, 2 * count);
    for (uint32_t *half = ring; half < ring + 2 * count; half += count) {
        int32_t keys[SMALL_FAN] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX,
                                   INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
        for (size_t i = 0; i < count; i++)
            keys[i] = (int32_t)(half[i] * SMALL_FAN + i);
        sort_small_fan(keys, count, half);
    }
    bool is_closed = true;
    for (size_t i = 0; i < count; i++)
        is_closed &= (ring[i] == ring[count + i]) & (i == 0 || ring[i] != ring[i - 1]);
    return is_closed ? count : sn_sort_distinct(ring, 2 * count);
}

/* Leaves each vertex's count in neighbour_starts[vertex + 1]. */
static void find_rings(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const connecting *job = data;
    const sinew_surface *surface = job->surface;
    uint32_t *ring = job->rings + 2 * (size_t)surface->fan_starts[begin];
    for (size_t vertex = begin; vertex < end; vertex++) {
        const uint32_t *fan = surface->fans + surface->fan_starts[vertex];
        size_t count = surface->fan_starts[vertex + 1] - surface->fan_starts[vertex];
        count = find_ring(surface, fan, count, ring);
        surface->neighbour_starts[vertex + 1] = (uint32_t)count;
        ring += count;
    }
}

static void pack_rings(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const connecting *job = data;
    const uint32_t *starts = job->surface->neighbour_starts;
    memcpy(job->surface->neighbours + starts[begin], job->rings + 2 * (size_t)job->surface->fan_starts[begin],
           (starts[end] - starts[begin]) * sizeof *job->rings);
}

static sinew_status find_neighbours(connecting *job, sn_arena *scratch) {
    sinew_surface *surface = job->surface;
    job->rings = SN_NEW_UNCLEARED(scratch, uint32_t, 6 * surface->triangle_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, surface->vertex_count, BLOCK, find_rings, job));
    uint32_t *starts = surface->neighbour_starts;
    starts[0] = 0;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        starts[vertex + 1] += starts[vertex];
    surface->neighbours = SN_NEW_UNCLEARED(&surface->memory, uint32_t, starts[surface->vertex_count]);
    SN_TRY(sn_arena_status(&surface->memory));
    SN_TRY(sn_parallel_for(scratch->context, surface->vertex_count, BLOCK, pack_rings, job));
    sn_arena_release(scratch, job->rings);
    return SINEW_OK;
}

static void adopt_strays(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const connecting *job = data;
    const sinew_surface *surface = job->surface;
    for (size_t vertex = begin; vertex < end; vertex++) {
        if (sn_is_on_a_triangle(surface, vertex))
            continue;
        sn_bvh_hit hit;
        bool found = sn_bvh_nearest(surface->bvh, surface->positions[vertex], INFINITY, NULL, NULL, &hit);
        job->sets[vertex] = found ? job->sets[surface->indices[3 * hit.triangle]] : 0;
    }
}

static sinew_status number_pieces(const connecting *job, sn_arena *scratch) {
    sinew_surface *surface = job->surface;
    uint32_t *ordinals = SN_NEW(scratch, uint32_t, surface->vertex_count); /* for each set, its piece plus 1 */
    SN_TRY(sn_arena_status(scratch));
    for (size_t source = 0; source < surface->source_count; source++) {
        uint32_t vertex = surface->welded_of[source], *ordinal = &ordinals[job->sets[vertex]];
        if (*ordinal == 0)
            *ordinal = (uint32_t)++surface->piece_count;
        surface->piece_of[vertex] = *ordinal - 1;
    }
    return SINEW_OK;
}

sinew_status sn_connect_surface(sinew_surface *surface, sn_arena *scratch) {
    size_t count = surface->vertex_count;
    surface->fan_starts = SN_NEW_UNCLEARED(&surface->memory, uint32_t, count + 1);
    surface->fans = SN_NEW_UNCLEARED(&surface->memory, uint32_t, 3 * surface->triangle_count);
    surface->neighbour_starts = SN_NEW_UNCLEARED(&surface->memory, uint32_t, count + 1);
    surface->piece_of = SN_NEW_UNCLEARED(&surface->memory, uint32_t, count);
    SN_TRY(sn_arena_status(&surface->memory));
    connecting job = {.surface = surface, .sets = SN_NEW_UNCLEARED(scratch, uint32_t, count)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, 2, 1, find_fans_or_sets, &job));
    SN_TRY(find_neighbours(&job, scratch));

    sinew_mesh welded = {surface->positions, count, surface->indices, surface->triangle_count};
    SN_TRY(sn_bvh_build(&surface->memory, &welded, &surface->bvh));
    SN_TRY(sn_parallel_for(scratch->context, count, BLOCK, adopt_strays, &job));
    SN_TRY(number_pieces(&job, scratch));
    if (surface->piece_count > 1)
        sn_bvh_group(surface->bvh, surface->piece_of);
    return SINEW_OK;
}
