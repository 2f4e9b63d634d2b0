/* Connected groups of cells, found on runs and not on single cells: He, Chao and Suzuki, "A run-based two-scan
   labeling algorithm", 2008. */
#include "geometry/voxels.h"

#include <stdlib.h>

static int find_first(sn_run *runs, int run) {
    while (runs[run].group != run)
        run = runs[run].group = runs[runs[run].group].group;
    return run;
}

/* Unites each run with those that it would touch if it lay `back` cells earlier. */
static void unite(sn_groups *groups, int back) {
    sn_run *runs = groups->runs;
    for (int run = 0, earliest = 0; run < groups->run_count; run++) {
        while (runs[earliest].end < runs[run].begin - back)
            earliest++;
        for (int other = earliest; runs[other].begin <= runs[run].end - back; other++) {
            int a = find_first(runs, run), b = find_first(runs, other);
            runs[sn_max_int(a, b)].group = sn_min_int(a, b);
        }
    }
}

sinew_status sn_voxels_group(sn_arena *arena, const sn_voxels *voxels, float low, float high, sn_groups *groups) {
    const float *depth = voxels->depth;
    *groups = (sn_groups){0};
    for (int cell = 0; cell < voxels->count; cell++) {
        int begin = cell;
        while (depth[cell] >= low && depth[cell] <= high)
            cell++;
        if (cell > begin && !SN_PUSH(arena, groups->runs, groups->run_count, (sn_run){begin, cell, groups->run_count}))
            break;
    }
    groups->sizes = SN_NEW(arena, int, groups->run_count);
    SN_TRY(sn_arena_status(arena));
    int a = abs(voxels->stride[0]), b = abs(voxels->stride[1]), c = abs(voxels->stride[2]);
    int plane = sn_max_int(a, sn_max_int(b, c)), row = a + b + c - plane - 1;
    unite(groups, row);
    for (int i = -1; i <= 1; i++)
        unite(groups, plane + i * row);
    for (int i = 0; i < groups->run_count; i++) {
        sn_run *run = &groups->runs[i];
        run->group = run->group == i ? groups->count++ : groups->runs[run->group].group;
        groups->sizes[run->group] += run->end - run->begin;
    }
    return SINEW_OK;
}

sinew_status sn_voxels_label(sn_arena *arena, const sn_voxels *voxels, float low, float high, int **labels) {
    sn_groups groups;
    SN_TRY(sn_voxels_group(arena, voxels, low, high, &groups));
    *labels = SN_NEW(arena, int, voxels->count);
    SN_TRY(sn_arena_status(arena));
    for (int i = 0; i < groups.run_count; i++)
        for (int cell = groups.runs[i].begin; cell < groups.runs[i].end; cell++)
            (*labels)[cell] = groups.runs[i].group + 1;
    return SINEW_OK;
}
