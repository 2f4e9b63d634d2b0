/* Questions about a solid, and its distance transform. */
#include "geometry/voxels.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "geometry/voxels_depth.h"

sn_voxels sn_voxels_turned(const sn_voxels *voxels, const sinew_vec3 axes[3]) {
    sn_voxels turned = *voxels;
    float origin[3];
    for (int axis = 0; axis < 3; axis++) {
        int source = axes[axis].x != 0 ? 0 : axes[axis].y != 0 ? 1 : 2;
        int last = voxels->size[source] - 1;
        turned.size[axis] = last + 1;
        turned.stride[axis] = voxels->stride[source];
        origin[axis] = sn_component(voxels->origin, source);
        if (sn_component(axes[axis], source) < 0) {
            turned.first += last * turned.stride[axis];
            turned.stride[axis] = -turned.stride[axis];
            origin[axis] = -origin[axis] - (float)last;
        }
    }
    turned.origin = sn_vec3(origin[0], origin[1], origin[2]);
    return turned;
}

sinew_vec3 sn_voxels_middle(const sn_voxels *voxels, int cell) {
    int index[3];
    for (int axis = 0; axis < 3; axis++) {
        int stored = cell / abs(voxels->stride[axis]) % voxels->size[axis];
        index[axis] = voxels->stride[axis] < 0 ? voxels->size[axis] - 1 - stored : stored;
    }
    return sn_voxels_point(voxels, index[0], index[1], index[2]);
}

float sn_voxels_depth(const sn_voxels *voxels, sinew_vec3 point) {
    sinew_vec3 p = sn_sub(point, voxels->origin);
    if (!(p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x < (float)(voxels->size[0] - 1) &&
          p.y < (float)(voxels->size[1] - 1) && p.z < (float)(voxels->size[2] - 1)))
        return 0;
    int x = (int)p.x, y = (int)p.y, z = (int)p.z;
    const float *corner = voxels->depth + sn_voxels_cell(voxels, x, y, z);
    float planes[2];
    for (int i = 0; i < 2; i++) {
        const float *below = corner + i * voxels->stride[2], *above = below + voxels->stride[1];
        planes[i] = sn_mix(sn_mix(below[0], below[voxels->stride[0]], p.x - (float)x),
                           sn_mix(above[0], above[voxels->stride[0]], p.x - (float)x), p.y - (float)y);
    }
    return sn_mix(planes[0], planes[1], p.z - (float)z);
}

float sn_voxels_run(const sn_voxels *voxels, sinew_vec3 point, sinew_vec3 direction) {
    const float step = 0.5f;
    int most = 2 * (voxels->size[0] + voxels->size[1] + voxels->size[2]), steps = 0;
    while (steps < most && sn_voxels_solid(voxels, sn_add_scaled(point, direction, step * (float)steps)))
        steps++;
    return sn_max(step * ((float)steps - 0.5f), 0);
}

int sn_voxels_nearest(const sn_voxels *voxels, sinew_vec3 point, float reach) {
    int best = sn_voxels_cell_at(voxels, point), low[3], high[3];
    if (voxels->depth[best] > 0)
        return best;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = sn_voxels_index(voxels, axis, sn_component(point, axis) - reach);
        high[axis] = sn_voxels_index(voxels, axis, sn_component(point, axis) + reach);
    }
    float least = reach * reach;
    best = -1;
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++) {
                int cell = sn_voxels_cell(voxels, x, y, z);
                if (voxels->depth[cell] == 0)
                    continue;
                float squared = sn_distance_squared(point, sn_voxels_point(voxels, x, y, z));
                if (squared < least) {
                    least = squared;
                    best = cell;
                }
            }
    return best;
}

void sn_voxels_neighbours(const sn_voxels *voxels, int steps[SN_VOXEL_NEIGHBOURS], float lengths[SN_VOXEL_NEIGHBOURS]) {
    int count = 0;
    for (int i = 0; i <= SN_VOXEL_NEIGHBOURS; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (x == 0 && y == 0 && z == 0)
            continue;
        if (lengths)
            lengths[count] = sqrtf((float)(x * x + y * y + z * z));
        steps[count++] = x * voxels->stride[0] + y * voxels->stride[1] + z * voxels->stride[2];
    }
}

static sinew_status measure_depth(sn_arena *scratch, sn_voxels *voxels) {
    enum { BLOCKS_PER_TASK = 4096 };
    size_t blocks = (size_t)voxels->count / SN_LANES; /* the cells left over are in the border */
    float *squared = SN_NEW_UNCLEARED(scratch, float, voxels->count), *depth = voxels->depth;
    SN_TRY(sn_arena_status(scratch));
    memset(squared + voxels->count - SN_LANES, 0, SN_LANES * sizeof *squared);
    for (size_t block = 0; block < blocks; block++) {
        float own[SN_LANES];
        for (int i = 0; i < SN_LANES; i++)
            own[i] = depth[block * SN_LANES + i] * 1e9f;
        memcpy(squared + block * SN_LANES, own, sizeof own);
    }
    for (int axis = 0; axis < 3; axis++) {
        sn_depth_pass pass = {axis == 1 ? depth : squared, axis == 1 ? squared : depth, voxels->stride[axis],
                              axis == 2};
        SN_TRY(sn_parallel_for(scratch->context, blocks, BLOCKS_PER_TASK,
                               SN_PICK_KERNEL(scratch->context->options.simd, sn_spread_depth), &pass));
    }
    return SINEW_OK;
}

sinew_status sn_voxels_measure_depth(sinew_context *context, sn_voxels *voxels) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = measure_depth(&scratch, voxels);
    sn_arena_free(&scratch);
    return status;
}
