/* Finds a solid's separate parts, and joins them along the shortest tree of gaps. */
#include "geometry/voxels.h"

#include <stdlib.h>

enum { MAX_PARTS = 128, CRUMB_CELLS = 4 };

/* A bridge is as wide as the faces that are no more than this many cells farther apart than the nearest. */
static const float BRIDGE_SLACK = 1.2f;

/* A part that floats more than this many of its own widths away is no part of the body. */
static const float FLOATING_REACH = 1.6f;

sinew_status sn_voxels_label(sn_arena *arena, const sn_voxels *voxels, float low, float high, int **labels, int **sizes,
                             int *count) {
    int *label = *labels = SN_NEW(arena, int, voxels->count), *queue = SN_NEW_UNCLEARED(arena, int, voxels->count);
    int steps[SN_VOXEL_NEIGHBOURS], groups = 0;
    const float *depth = voxels->depth;
    *sizes = NULL;
    (void)SN_PUSH(arena, *sizes, groups, 0);
    SN_TRY(sn_arena_status(arena));
    sn_voxels_neighbours(voxels, steps, NULL);
    for (int seed = 0; seed < voxels->count; seed++) {
        if (depth[seed] < low || depth[seed] > high || label[seed])
            continue;
        int end = 0;
        label[queue[end++] = seed] = groups;
        for (int next = 0; next < end; next++)
            for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++) {
                int cell = queue[next] + steps[i];
                if (!label[cell] && depth[cell] >= low && depth[cell] <= high)
                    label[queue[end++] = cell] = groups;
            }
        if (!SN_PUSH(arena, *sizes, groups, end))
            break;
    }
    sn_arena_release(arena, queue);
    *count = groups - 1;
    return sn_arena_status(arena);
}

typedef struct joining {
    sn_voxels *voxels;
    int part_count;
    int *part_of; /* for solid cells */
    int *nearest; /* for every cell, a solid cell that is nearest; 0 until it is known */
    float gaps[MAX_PARTS][MAX_PARTS];
    bool bridged[MAX_PARTS][MAX_PARTS], joined[MAX_PARTS];
    float reaches[MAX_PARTS]; /* the widest gap that a part may lie across */
} joining;

/* Keeps the largest parts, renumbered from 0 in `sizes`, and empties the rest. */
static void keep_largest(joining *job, int *sizes, int groups) {
    for (; job->part_count < MAX_PARTS; job->part_count++) {
        int largest = 0;
        for (int group = 1; group <= groups; group++)
            largest = sizes[group] > sizes[largest] ? group : largest;
        if (sizes[largest] < (job->part_count ? CRUMB_CELLS : 1))
            break;
        job->reaches[job->part_count] = FLOATING_REACH * cbrtf((float)sizes[largest]);
        sizes[largest] = -1 - job->part_count;
    }
    for (int cell = 0; cell < job->voxels->count; cell++) {
        job->part_of[cell] = -1 - sizes[job->part_of[cell]];
        if (job->part_of[cell] < 0)
            job->voxels->depth[cell] = 0;
    }
}

/* Steps that wrap round the grid's side find nothing nearer: the gaps are measured again between the cells. */
static void grow_parts(joining *job, int *queue) {
    const sn_voxels *voxels = job->voxels;
    int end = 0;
    for (int cell = 0; cell < voxels->count; cell++)
        if (voxels->depth[cell] > 0)
            job->nearest[queue[end++] = cell] = cell;
    for (int next = 0; next < end; next++)
        for (int i = 0; i < 6; i++) {
            int cell = queue[next] + (i < 3 ? voxels->stride[i] : -voxels->stride[i - 3]);
            if (cell >= 0 && cell < voxels->count && !job->nearest[cell])
                job->nearest[queue[end++] = cell] = job->nearest[queue[next]];
        }
}

static void draw_line(sn_voxels *voxels, sinew_vec3 from, sinew_vec3 to) {
    int steps = (int)(2 * sn_distance(from, to)) + 1;
    for (int i = 0; i <= steps; i++)
        voxels->depth[sn_voxels_cell_at(voxels, sn_lerp(from, to, (float)i / (float)steps))] = 1;
}

/* Visits the places where two grown parts meet, to measure their gap or to bridge it. */
static void visit_fronts(joining *job, bool bridging) {
    sn_voxels *voxels = job->voxels;
    for (int axis = 0; axis < 3; axis++) {
        int stride = abs(voxels->stride[axis]);
        for (int cell = 0; cell + stride < voxels->count; cell++) {
            int a = job->part_of[job->nearest[cell]], b = job->part_of[job->nearest[cell + stride]];
            if (a == b || (bridging && !job->bridged[a][b]))
                continue;
            sinew_vec3 from = sn_voxels_middle(voxels, job->nearest[cell]);
            sinew_vec3 to = sn_voxels_middle(voxels, job->nearest[cell + stride]);
            float gap = sn_distance(from, to);
            if (!bridging)
                job->gaps[a][b] = job->gaps[b][a] = sn_min(job->gaps[a][b], gap);
            else if (gap <= job->gaps[a][b] + BRIDGE_SLACK)
                draw_line(voxels, from, to);
        }
    }
}

/* Prim's tree, with every gap that ties, so that a symmetric model gets symmetric bridges. */
static void choose_bridges(joining *job) {
    bool *joined = job->joined;
    joined[0] = true;
    for (int round = 1; round < job->part_count; round++) {
        float least = INFINITY;
        int newest = 0;
        for (int a = 0; a < job->part_count; a++)
            for (int b = 0; joined[a] && b < job->part_count; b++)
                if (!joined[b] && job->gaps[a][b] < sn_min(least, job->reaches[b] + 1)) {
                    least = job->gaps[a][b];
                    newest = b;
                }
        if (!newest)
            return;
        for (int a = 0; a < job->part_count; a++)
            if (joined[a] && job->gaps[a][newest] == least)
                job->bridged[a][newest] = job->bridged[newest][a] = true;
        joined[newest] = true;
    }
}

static sinew_status join(sn_arena *scratch, sn_voxels *voxels) {
    joining *job = SN_NEW(scratch, joining, 1);
    SN_TRY(sn_arena_status(scratch));
    int *sizes, groups;
    job->voxels = voxels;
    SN_TRY(sn_voxels_label(scratch, voxels, 1, INFINITY, &job->part_of, &sizes, &groups));
    if (groups < 2)
        return SINEW_OK;
    keep_largest(job, sizes, groups);
    if (job->part_count < 2)
        return SINEW_OK;
    job->nearest = SN_NEW(scratch, int, voxels->count);
    int *queue = SN_NEW_UNCLEARED(scratch, int, voxels->count);
    SN_TRY(sn_arena_status(scratch));
    for (int a = 0; a < job->part_count; a++)
        for (int b = 0; b < job->part_count; b++)
            job->gaps[a][b] = INFINITY;
    grow_parts(job, queue);
    visit_fronts(job, false);
    choose_bridges(job);
    for (int cell = 0; cell < voxels->count; cell++)
        if (job->part_of[cell] >= 0 && !job->joined[job->part_of[cell]])
            voxels->depth[cell] = 0;
    visit_fronts(job, true);
    return sn_voxels_measure_depth(scratch->context, voxels);
}

sinew_status sn_voxels_join(sinew_context *context, sn_voxels *voxels) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = join(&scratch, voxels);
    sn_arena_free(&scratch);
    return status;
}
