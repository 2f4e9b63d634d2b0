/* Divides a body into compact clusters, and colours the graph in which clusters that touch are neighbours.
   The parts of a split tetrahedron stay in its cluster and touch nothing new, so cuts keep the colouring valid. */
#include <string.h>

#include "soft/body.h"

enum { CLUSTER_TETS = 900, OVERGROWN_TETS = 4 * CLUSTER_TETS, DEEPEST = 64 };

typedef struct division {
    sinew_vec3 *centres;
    uint32_t *order;
    uint32_t *ends; /* of each cluster in `order` */
    size_t count;
} division;

/* Parts the range at the mean along its longest side, and returns where the second part starts. */
static uint32_t bisect(const division *work, uint32_t begin, uint32_t end) {
    sinew_vec3 low = work->centres[work->order[begin]], high = low;
    for (uint32_t i = begin; i < end; i++) {
        low = sn_lower(low, work->centres[work->order[i]]);
        high = sn_upper(high, work->centres[work->order[i]]);
    }
    sinew_vec3 sides = sn_sub(high, low);
    int axis = sides.x >= sn_largest(sides) ? 0 : sides.y >= sides.z ? 1 : 2;
    double mean = 0;
    for (uint32_t i = begin; i < end; i++)
        mean += (double)sn_component(work->centres[work->order[i]], axis) / (end - begin);
    uint32_t middle = begin;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t tet = work->order[i];
        if (sn_component(work->centres[tet], axis) < mean) {
            work->order[i] = work->order[middle];
            work->order[middle++] = tet;
        }
    }
    return middle;
}

static void divide(division *work, uint32_t begin, uint32_t end, int depth) {
    if (end - begin <= CLUSTER_TETS) {
        work->ends[work->count++] = end;
        return;
    }
    uint32_t middle = depth < DEEPEST ? bisect(work, begin, end) : begin;
    if (middle == begin || middle == end)
        middle = begin + (end - begin) / 2;
    divide(work, begin, middle, depth + 1);
    divide(work, middle, end, depth + 1);
}

static int colour_cluster(const sinew_soft_body *body, const uint32_t *tets, size_t count, uint64_t *colours_at) {
    uint64_t taken = 0;
    for (size_t i = 0; i < 4 * count; i++)
        taken |= colours_at[body->tets[tets[i / 4]].corners[i % 4]];
    int colour = 0;
    while (colour < SN_SERIAL_COLOUR && taken >> colour & 1)
        colour++;
    for (size_t i = 0; i < 4 * count; i++)
        colours_at[body->tets[tets[i / 4]].corners[i % 4]] |= (uint64_t)1 << colour;
    return colour;
}

static void free_clusters(sinew_soft_body *body) {
    for (size_t i = 0; i < body->schedule.cluster_count; i++) {
        sn_arena_release(&body->memory, body->schedule.clusters[i].edges);
        sn_arena_release(&body->memory, body->schedule.clusters[i].volumes);
        sn_arena_release(&body->memory, body->schedule.clusters[i].solids);
    }
    sn_arena_release(&body->memory, body->schedule.clusters);
}

static sinew_status make_clusters(sinew_soft_body *body, sn_arena *scratch) {
    size_t count = body->tet_count;
    division work = {SN_NEW_UNCLEARED(scratch, sinew_vec3, count), SN_NEW_UNCLEARED(scratch, uint32_t, count),
                     SN_NEW_UNCLEARED(scratch, uint32_t, count + 1), 0};
    uint64_t *colours_at = SN_NEW(scratch, uint64_t, body->particle_count);
    uint8_t *colours = SN_NEW(scratch, uint8_t, count + 1);
    SN_TRY(sn_arena_status(scratch));
    for (uint32_t i = 0; i < count; i++) {
        sn_tet_shape shape = sn_shape_of(body, i, true);
        work.centres[i] = sn_tet_centre(&shape);
        work.order[i] = i;
    }
    divide(&work, 0, (uint32_t)count, 0);
    sn_schedule made = {.clusters = SN_NEW(&body->memory, sn_cluster, work.count), .cluster_count = work.count};
    SN_TRY(sn_arena_status(&body->memory));
    for (uint32_t i = 0, begin = 0; i < work.count; begin = work.ends[i++]) {
        colours[i] = (uint8_t)colour_cluster(body, &work.order[begin], work.ends[i] - begin, colours_at);
        for (int later = colours[i] + 1; later <= SN_COLOURS; later++)
            made.colour_starts[later]++;
    }
    size_t next[SN_COLOURS];
    memcpy(next, made.colour_starts, sizeof next);
    for (uint32_t i = 0, at = 0; i < work.count; i++) {
        size_t cluster = next[colours[i]]++;
        made.clusters[cluster].changed = true;
        for (; at < work.ends[i]; at++)
            body->tets[work.order[at]].cluster = (uint32_t)cluster;
    }
    free_clusters(body);
    body->schedule = made;
    return SINEW_OK;
}

static sinew_status list_members(const sinew_soft_body *body, sn_arena *scratch, sn_members *members) {
    size_t count = body->schedule.cluster_count;
    members->starts = SN_NEW(scratch, uint32_t, count + 2);
    members->tets = SN_NEW_UNCLEARED(scratch, uint32_t, body->tet_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < body->tet_count; i++)
        members->starts[body->tets[i].cluster + 2]++;
    for (size_t i = 0; i < count; i++)
        members->starts[i + 2] += members->starts[i + 1];
    for (uint32_t i = 0; i < body->tet_count; i++)
        members->tets[members->starts[body->tets[i].cluster + 1]++] = i;
    return SINEW_OK;
}

sinew_status sn_list_clusters(sinew_soft_body *body, sn_arena *scratch, sn_members *members) {
    bool fit = body->schedule.cluster_count > 0;
    if (fit)
        SN_TRY(list_members(body, scratch, members));
    for (size_t i = 0; fit && i < body->schedule.cluster_count; i++)
        fit = members->starts[i + 1] - members->starts[i] <= OVERGROWN_TETS;
    if (fit)
        return SINEW_OK;
    SN_TRY(make_clusters(body, scratch));
    return list_members(body, scratch, members);
}
