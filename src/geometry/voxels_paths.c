/* Shortest paths through a solid (Dijkstra, 1959), and the tips of its limbs as the persistent maxima of their
   lengths (Edelsbrunner, Letscher and Zomorodian, "Topological persistence and simplification", 2002). */
#include "geometry/voxels.h"

#include "geometry/voxels_queue.h"

sinew_status sn_voxels_paths(sn_arena *arena, const sn_voxels *voxels, sn_path_options options, sn_paths *paths) {
    assert(voxels->depth[options.source] > 0);
    float *distance = SN_NEW_UNCLEARED(arena, float, voxels->count), lengths[SN_VOXEL_NEIGHBOURS];
    *paths = (sn_paths){.distance = distance};
    paths->previous = SN_NEW_UNCLEARED(arena, int, voxels->count);
    paths->order = SN_NEW_UNCLEARED(arena, int, voxels->count);
    sn_queue queue = {.arena = arena};
    sn_queue_push(&queue, 0, options.source);
    SN_TRY(sn_arena_status(arena));
    int steps[SN_VOXEL_NEIGHBOURS];
    sn_voxels_neighbours(voxels, steps, lengths);
    for (int cell = 0; cell < voxels->count; cell++)
        distance[cell] = INFINITY;
    distance[options.source] = 0;
    paths->previous[options.source] = -1;
    while (queue.count) {
        sn_queued next = sn_queue_pop(&queue);
        if (next.key > distance[next.item])
            continue;
        if (options.limit > 0 && next.key > options.limit)
            break;
        paths->order[paths->reached++] = next.item;
        if (next.item == options.target)
            break;
        for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++) {
            int cell = next.item + steps[i];
            float depth = voxels->depth[cell];
            if (depth == 0 || distance[cell] <= next.key)
                continue;
            float length = next.key + (options.medial ? lengths[i] / (depth * depth) : lengths[i]);
            if (length < distance[cell]) {
                distance[cell] = length;
                paths->previous[cell] = next.item;
                sn_queue_push(&queue, length, cell);
            }
        }
    }
    sn_arena_release(arena, queue.items);
    return sn_arena_status(arena);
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
        int cell = paths->order[k], own = summit_of[cell] = cell;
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
