/* Joins a solid's separate parts along the shortest tree of gaps. The parts grow, a layer at a time, until they meet.
 */
#include "geometry/voxels.h"

enum { MAX_PARTS = 128, CRUMB_CELLS = 4, SPARE_LAYERS = 2 };

/* A bridge is as wide as the faces that are no more than this many cells farther apart than the nearest. */
static const float BRIDGE_SLACK = 1.2f;

/* A part that floats more than this many of its own widths away is no part of the body. */
static const float FLOATING_REACH = 1.6f;

/* Two solid cells of different parts that face each other. */
typedef struct meeting {
    int from, to;
    float gap;
} meeting;

typedef struct joining {
    sn_voxels *voxels;
    sn_groups groups;
    int part_count;
    uint8_t *part_of; /* for each cell that has been reached */
    int *nearest;     /* for each cell, the solid cell that reached it first; 0 until one has */
    int *queue, queued;
    meeting *meetings;
    int meeting_count;
    float gaps[MAX_PARTS][MAX_PARTS];
    float reaches[MAX_PARTS]; /* the widest gap that a part may lie across */
    bool bridged[MAX_PARTS][MAX_PARTS], joined[MAX_PARTS];
} joining;

/* Turns each run's group into its part, numbered from the largest, or into a negative number if it is too small. */
static void number_parts(joining *job) {
    int *sizes = job->groups.sizes;
    for (; job->part_count < MAX_PARTS; job->part_count++) {
        int largest = 0;
        for (int group = 1; group < job->groups.count; group++)
            largest = sizes[group] > sizes[largest] ? group : largest;
        if (sizes[largest] < (job->part_count ? CRUMB_CELLS : 1))
            break;
        job->reaches[job->part_count] = FLOATING_REACH * cbrtf((float)sizes[largest]) + 1;
        sizes[largest] = -1 - job->part_count;
    }
    for (int i = 0; i < job->groups.run_count; i++)
        job->groups.runs[i].group = -1 - sizes[job->groups.runs[i].group];
}

/* Steps that wrap round the grid's side find nothing nearer, as gaps are measured between the solid cells. */
static void grow_from(sn_arena *scratch, joining *job, int cell) {
    const sn_voxels *voxels = job->voxels;
    for (int i = 0; i < 6; i++) {
        int next = cell + (i < 3 ? voxels->stride[i] : -voxels->stride[i - 3]), a = job->part_of[cell];
        if (next < 0 || next >= voxels->count)
            continue;
        if (!job->nearest[next]) {
            job->nearest[job->queue[job->queued++] = next] = job->nearest[cell];
            job->part_of[next] = (uint8_t)a;
        } else if (job->part_of[next] != a) {
            int b = job->part_of[next], from = job->nearest[cell], to = job->nearest[next];
            float gap = sn_distance(sn_voxels_middle(voxels, from), sn_voxels_middle(voxels, to));
            if (gap <= job->gaps[a][b] + BRIDGE_SLACK)
                (void)SN_PUSH(scratch, job->meetings, job->meeting_count, (meeting){from, to, gap});
            job->gaps[a][b] = job->gaps[b][a] = sn_min(job->gaps[a][b], gap);
        }
    }
}

/* Prim's tree, with every gap that ties, so that a symmetric model gets symmetric bridges. Returns the widest gap
   that could still bring in a part. */
static float choose_bridges(joining *job) {
    float nearest[MAX_PARTS], wanted = 0;
    for (int a = 0; a < job->part_count; a++) {
        nearest[a] = INFINITY;
        job->joined[a] = false;
        for (int b = 0; b < job->part_count; b++)
            job->bridged[a][b] = false;
    }
    for (int newest = 0; newest >= 0;) {
        int last = newest;
        job->joined[last] = true;
        newest = -1;
        for (int b = 0; b < job->part_count; b++) {
            if (job->joined[b]) {
                job->bridged[last][b] = job->bridged[b][last] = job->gaps[last][b] == nearest[last];
                continue;
            }
            nearest[b] = sn_min(nearest[b], job->gaps[last][b]);
            if (nearest[b] < job->reaches[b] && (newest < 0 || nearest[b] < nearest[newest]))
                newest = b;
        }
    }
    for (int a = 0; a < job->part_count; a++)
        wanted = job->joined[a] ? wanted : sn_max(wanted, job->reaches[a]);
    return wanted;
}

static sinew_status grow_parts(sn_arena *scratch, joining *job) {
    job->nearest = SN_NEW(scratch, int, job->voxels->count);
    job->part_of = SN_NEW_UNCLEARED(scratch, uint8_t, job->voxels->count);
    job->queue = SN_NEW_UNCLEARED(scratch, int, job->voxels->count);
    SN_TRY(sn_arena_status(scratch));
    for (int a = 0; a < job->part_count; a++)
        for (int b = 0; b < job->part_count; b++)
            job->gaps[a][b] = INFINITY;
    for (const sn_run *run = job->groups.runs; run < job->groups.runs + job->groups.run_count; run++)
        for (int cell = run->begin; cell < run->end && run->group >= 0; cell++) {
            job->nearest[cell] = cell;
            job->part_of[cell] = (uint8_t)run->group;
            if (job->voxels->depth[cell] <= 1)
                job->queue[job->queued++] = cell;
        }
    for (int layer = 0, next = 0, spare = SPARE_LAYERS; spare >= 0; layer++) {
        for (int end = job->queued; next < end; next++)
            grow_from(scratch, job, job->queue[next]);
        spare -= choose_bridges(job) <= 1.5f * (float)layer;
    }
    return sn_arena_status(scratch);
}

static void draw_line(sn_voxels *voxels, sinew_vec3 from, sinew_vec3 to) {
    int steps = (int)(2 * sn_distance(from, to)) + 1;
    for (int i = 0; i <= steps; i++)
        voxels->depth[sn_voxels_cell_at(voxels, sn_lerp(from, to, (float)i / (float)steps))] = 1;
}

static sinew_status join(sn_arena *scratch, sn_voxels *voxels) {
    joining *job = SN_NEW(scratch, joining, 1);
    SN_TRY(sn_arena_status(scratch));
    job->voxels = voxels;
    SN_TRY(sn_voxels_group(scratch, voxels, 1, INFINITY, &job->groups));
    if (job->groups.count < 2)
        return SINEW_OK;
    number_parts(job);
    job->joined[0] = true;
    if (job->part_count > 1)
        SN_TRY(grow_parts(scratch, job));
    for (const sn_run *run = job->groups.runs; run < job->groups.runs + job->groups.run_count; run++)
        for (int cell = run->begin; cell < run->end && (run->group < 0 || !job->joined[run->group]); cell++)
            voxels->depth[cell] = 0;
    for (int i = 0; i < job->meeting_count; i++) {
        meeting pair = job->meetings[i];
        int a = job->part_of[pair.from], b = job->part_of[pair.to];
        if (job->bridged[a][b] && pair.gap <= job->gaps[a][b] + BRIDGE_SLACK)
            draw_line(voxels, sn_voxels_middle(voxels, pair.from), sn_voxels_middle(voxels, pair.to));
    }
    return job->part_count > 1 ? sn_voxels_measure_depth(scratch->context, voxels) : SINEW_OK;
}

sinew_status sn_voxels_join(sinew_context *context, sn_voxels *voxels) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = join(&scratch, voxels);
    sn_arena_free(&scratch);
    return status;
}
