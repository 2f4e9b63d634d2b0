/* Shortest paths through a solid (Dijkstra, 1959), and the tips of its limbs as the persistent maxima of their
   lengths (Edelsbrunner, Letscher and Zomorodian, "Topological persistence and simplification", 2002). */
#include "geometry/voxels.h"

#include "geometry/voxels_queue.h"

/* The cells that wait, nearest first. Where steps cost only their length there are three costs, and a plain list for
   each stays sorted by itself. */
typedef struct frontier {
    sn_queue heap, lists[3];
    size_t taken[3];
    bool medial;
} frontier;

static void wait_for(frontier *cells, float distance, int cell, float step) {
    if (cells->medial)
        sn_queue_push(&cells->heap, distance, cell);
    else
        sn_queue_append(&cells->lists[(step > 1.2f) + (step > 1.6f)], distance, cell);
}

static bool take(frontier *cells, sn_queued *next) {
    if (cells->heap.count) {
        *next = sn_queue_pop(&cells->heap);
        return true;
    }
    int best = -1;
    for (int i = 0; i < 3; i++)
        if (cells->taken[i] < cells->lists[i].count &&
            (best < 0 || cells->lists[i].items[cells->taken[i]].key < next->key)) {
            *next = cells->lists[i].items[cells->taken[i]];
            best = i;
        }
    if (best >= 0)
        cells->taken[best]++;
    return best >= 0;
}

static void spread(const sn_voxels *voxels, sn_path_options options, frontier *cells, sn_paths *paths) {
    int steps[SN_VOXEL_NEIGHBOURS];
    float lengths[SN_VOXEL_NEIGHBOURS], *distance = paths->distance;
    sn_voxels_neighbours(voxels, steps, lengths);
    wait_for(cells, 0, options.source, 1);
    for (sn_queued next = {0}; take(cells, &next);) {
        if (next.key > distance[next.item])
            continue;
        if (options.limit > 0 && next.key > options.limit)
            break;
        paths->order[paths->reached++] = next.item;
        if (next.item == options.target)
            break;
        for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++) {
            int cell = next.item + steps[i];
            float length =
                next.key + (options.medial ? lengths[i] / sn_square(sn_max(voxels->depth[cell], 1)) : lengths[i]);
            if (length < distance[cell]) {
                distance[cell] = length;
                paths->previous[cell] = next.item;
                wait_for(cells, length, cell, lengths[i]);
            }
        }
    }
}

sinew_status sn_voxels_paths(sn_arena *arena, const sn_voxels *voxels, sn_path_options options, sn_paths *paths) {
    assert(voxels->depth[options.source] > 0);
    float *distance = SN_NEW_UNCLEARED(arena, float, voxels->count);
    *paths = (sn_paths){.distance = distance};
    paths->previous = SN_NEW_UNCLEARED(arena, int, voxels->count);
    paths->order = SN_NEW_UNCLEARED(arena, int, voxels->count);
    SN_TRY(sn_arena_status(arena));
    for (int cell = 0; cell < voxels->count; cell++) /* no path beats an empty cell's, so one test does for both */
        distance[cell] = voxels->depth[cell] > 0 ? INFINITY : 0;
    distance[options.source] = 0;
    paths->previous[options.source] = -1;
    sn_arena scratch = sn_arena_make(arena->context);
    frontier cells = {{&scratch}, {{&scratch}, {&scratch}, {&scratch}}, .medial = options.medial};
    spread(voxels, options, &cells, paths);
    for (int cell = 0; cell < voxels->count; cell++)
        distance[cell] = voxels->depth[cell] > 0 ? distance[cell] : INFINITY;
    sinew_status status = sn_arena_status(&scratch);
    sn_arena_free(&scratch);
    return status;
}

static int find_summit(int *summit_of, int cell) {
    while (summit_of[cell] != cell)
        cell = summit_of[cell] = summit_of[summit_of[cell]];
    return cell;
}

static void keep_tip(sn_tip tip, sn_tip *tips, int capacity, int *count) {
    int place = *count < capacity ? (*count)++ : capacity;
    for (; place > 0 && tips[place - 1].persistence < tip.persistence; place--)
        if (place < capacity)
            tips[place] = tips[place - 1];
    if (place < capacity)
        tips[place] = tip;
}

sinew_status sn_voxels_tips(sinew_context *context, const sn_voxels *voxels, const sn_paths *paths, float least,
                            sn_tip *tips, int capacity, int *count) {
    sn_arena scratch = sn_arena_make(context);
    int *summit_of = SN_NEW(&scratch, int, voxels->count), steps[SN_VOXEL_NEIGHBOURS];
    SN_TRY(sn_arena_status(&scratch));
    const float *distance = paths->distance;
    sn_voxels_neighbours(voxels, steps, NULL);
    *count = 0;
    for (int k = paths->reached - 1; k >= 0; k--) {
        int cell = paths->order[k], own = summit_of[cell] = cell, any = 0, all = -1;
        for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++) {
            int other = summit_of[cell + steps[i]];
            any |= other;
            all &= other | -(other == 0);
        }
        if (any == all) { /* the neighbours agree, as they mostly do */
            summit_of[cell] = find_summit(summit_of, any);
            continue;
        }
        for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++) {
            if (!summit_of[cell + steps[i]] || summit_of[cell + steps[i]] == own)
                continue;
            int other = find_summit(summit_of, cell + steps[i]);
            if (other == own)
                continue;
            int lower = distance[own] <= distance[other] ? own : other;
            if (distance[lower] - distance[cell] >= least)
                keep_tip((sn_tip){lower, distance[lower] - distance[cell]}, tips, capacity, count);
            own = summit_of[lower] = own + other - lower;
        }
    }
    int farthest = paths->order[paths->reached - 1];
    keep_tip((sn_tip){farthest, distance[farthest]}, tips, capacity, count);
    sn_arena_free(&scratch);
    return SINEW_OK;
}
