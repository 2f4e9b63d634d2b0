/* Fills a mesh by ray stabbing: Nooruddin and Turk, "Simplification and repair of polygonal models using volumetric
   techniques", 2003. A cell is inside if five of the six axis rays from its middle meet a triangle. The rays are
   exact, so a gap narrower than a cell stays open wherever a cell's middle falls in it. */
#include "geometry/voxels.h"

#include "base/parallel.h"

enum { LEAST_HITS = 5, SHEET_CELLS = 300, PLANES_PER_TASK = 8 };

/* What a cell's depth stands for while the solid is being made. */
static const float INSIDE = 1, THIN = 0.5f, SHELTERED = 0.25f;

/* The first and last triangle along each row of cells. */
typedef struct span {
    float first, last;
} span;

typedef struct filling {
    sn_voxels *voxels;
    const sinew_mesh *mesh;
    sinew_vec3 *points; /* the mesh's positions, in cells from the first */
    span *spans[3];     /* for rows along each axis, indexed by the lower of the other axes and then the higher */
    bool *touched;
} filling;

static void stab(filling *job, int axis, const sinew_vec3 corners[3]) {
    int across = axis == 0, along = axis == 2 ? 1 : 2;
    float u[3], v[3], w[3];
    for (int i = 0; i < 3; i++) {
        u[i] = sn_component(corners[i], across);
        v[i] = sn_component(corners[i], along);
        w[i] = sn_component(corners[i], axis);
    }
    const float slack = 1e-3f; /* a ray through a shared edge must not slip between its triangles */
    int u_low = (int)(sn_min(u[0], sn_min(u[1], u[2])) - slack) + 1;
    int v_low = (int)(sn_min(v[0], sn_min(v[1], v[2])) - slack) + 1;
    int u_high = (int)(sn_max(u[0], sn_max(u[1], u[2])) + slack);
    int v_high = (int)(sn_max(v[0], sn_max(v[1], v[2])) + slack);
    float area = (u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0]);
    if (u_low > u_high || fabsf(area) < 1e-9f)
        return;
    for (int j = v_low; j <= v_high; j++)
        for (int i = u_low; i <= u_high; i++) {
            float du = (float)i - u[0], dv = (float)j - v[0];
            float second = (du * (v[2] - v[0]) - (u[2] - u[0]) * dv) / area;
            float third = ((u[1] - u[0]) * dv - du * (v[1] - v[0])) / area;
            if (second < -slack || third < -slack || second + third > 1 + slack)
                continue;
            float hit = w[0] + second * (w[1] - w[0]) + third * (w[2] - w[0]);
            span *row = &job->spans[axis][i + j * job->voxels->size[across]];
            *row = (span){sn_min(row->first, hit), sn_max(row->last, hit)};
        }
}

static void touch_point(filling *job, sinew_vec3 point) {
    sinew_vec3 rounded = sn_add(point, sn_vec3(0.5f, 0.5f, 0.5f));
    job->touched[sn_voxels_cell(job->voxels, (int)rounded.x, (int)rounded.y, (int)rounded.z)] = true;
}

/* Marks the cells that the triangle passes through, in rows parallel to its shortest side. */
static void touch(filling *job, const sinew_vec3 corners[3]) {
    const float spacing = 0.7f;
    float sides[3];
    int apex = 0;
    for (int i = 0; i < 3; i++) {
        sides[i] = sn_distance_squared(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        apex = sides[i] < sides[apex] ? i : apex;
    }
    float longest = sn_max(sides[0], sn_max(sides[1], sides[2]));
    touch_point(job, corners[apex]);
    if (longest < sn_square(spacing / 2))
        return;
    int rows = (int)(sqrtf(longest) / spacing) + 1;
    float base = sqrtf(sides[apex]) / spacing;
    for (int row = 1; row <= rows; row++) {
        float t = (float)row / (float)rows;
        sinew_vec3 from = sn_lerp(corners[apex], corners[(apex + 1) % 3], t);
        sinew_vec3 to = sn_lerp(corners[apex], corners[(apex + 2) % 3], t);
        int steps = (int)(base * t) + 1;
        for (int i = 0; i <= steps; i++)
            touch_point(job, sn_lerp(from, to, (float)i / (float)steps));
    }
}

/* Task 0 touches, and each of the others stabs along one axis. */
static void draw_triangles(void *data, size_t task, size_t end, int worker) {
    filling *job = data;
    (void)end;
    (void)worker;
    for (size_t t = 0; t < job->mesh->triangle_count; t++) {
        const uint32_t *own = job->mesh->indices + 3 * t;
        const sinew_vec3 corners[3] = {job->points[own[0]], job->points[own[1]], job->points[own[2]]};
        if (task == 0)
            touch(job, corners);
        else
            stab(job, (int)task - 1, corners);
    }
}

static int hits(span row, int index) { return (row.first <= (float)index) + (row.last >= (float)index); }

static void fill_inside(void *data, size_t begin, size_t end, int worker) {
    const filling *job = data;
    const int *size = job->voxels->size;
    (void)worker;
    for (int z = SN_VOXEL_BORDER + (int)begin; z < SN_VOXEL_BORDER + (int)end; z++)
        for (int y = SN_VOXEL_BORDER; y < size[1] - SN_VOXEL_BORDER; y++) {
            span row = job->spans[0][y + z * size[1]];
            int by_z = z * size[0], by_y = y * size[0];
            float *depth = job->voxels->depth + sn_voxels_cell(job->voxels, 0, y, z);
            for (int x = SN_VOXEL_BORDER; x < size[0] - SN_VOXEL_BORDER && row.first <= row.last; x++) {
                int count = hits(row, x) + hits(job->spans[1][by_z + x], y) + hits(job->spans[2][by_y + x], z);
                depth[x] = count >= LEAST_HITS ? INSIDE : count == LEAST_HITS - 1 ? SHELTERED : 0;
            }
        }
}

/* Where rays through two holes cross, cells are missed. Such a pocket is inside if it nowhere meets the open air. */
static sinew_status fill_pockets(sn_arena *scratch, sn_voxels *voxels) {
    sn_groups pockets;
    SN_TRY(sn_voxels_group(scratch, voxels, SHELTERED, SHELTERED, &pockets));
    bool *open = SN_NEW(scratch, bool, pockets.count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < pockets.run_count; i++) {
        sn_run run = pockets.runs[i];
        for (int cell = run.begin; cell < run.end && !open[run.group]; cell++)
            for (int axis = 0; axis < 3; axis++)
                open[run.group] |=
                    voxels->depth[cell - voxels->stride[axis]] == 0 || voxels->depth[cell + voxels->stride[axis]] == 0;
    }
    for (int i = 0; i < pockets.run_count; i++)
        for (int cell = pockets.runs[i].begin; cell < pockets.runs[i].end; cell++)
            voxels->depth[cell] = open[pockets.runs[i].group] ? 0 : INSIDE;
    return SINEW_OK;
}

static bool has_neighbour(const float *cell, const int *steps, float value) {
    for (int i = 0; i < SN_VOXEL_NEIGHBOURS; i++)
        if (cell[steps[i]] == value)
            return true;
    return false;
}

/* Surface with nothing inside it is a finger, a tail or a sheet. All but the sheets join the solid. */
static sinew_status add_thin_parts(sn_arena *scratch, filling *job) {
    sn_voxels *voxels = job->voxels;
    float *depth = voxels->depth;
    int steps[SN_VOXEL_NEIGHBOURS], inside = 0;
    sn_voxels_neighbours(voxels, steps, NULL);
    for (int cell = 0; cell < voxels->count; cell++) {
        inside += depth[cell] == INSIDE;
        if (job->touched[cell] && depth[cell] == 0 && !has_neighbour(depth + cell, steps, INSIDE))
            depth[cell] = THIN;
    }
    sn_groups thin;
    SN_TRY(sn_voxels_group(scratch, voxels, THIN, THIN, &thin));
    for (int i = 0; i < thin.run_count; i++) {
        bool sheet = thin.sizes[thin.runs[i].group] > SHEET_CELLS && thin.sizes[thin.runs[i].group] < inside;
        for (int cell = thin.runs[i].begin; cell < thin.runs[i].end; cell++) {
            depth[cell] = sheet ? 0 : INSIDE;
            for (int k = 0; k < SN_VOXEL_NEIGHBOURS && !sheet; k++)
                if (job->touched[cell + steps[k]])
                    depth[cell + steps[k]] = INSIDE;
        }
    }
    return SINEW_OK;
}

static sinew_status fill(sn_arena *scratch, const sinew_mesh *mesh, sinew_vec3 centre, float cells_per_unit,
                         sn_voxels *voxels) {
    filling job = {voxels, mesh, SN_NEW_UNCLEARED(scratch, sinew_vec3, mesh->vertex_count),
                   .touched = SN_NEW(scratch, bool, voxels->count)};
    for (int axis = 0; axis < 3; axis++)
        job.spans[axis] = SN_NEW_UNCLEARED(scratch, span, voxels->count / voxels->size[axis]);
    SN_TRY(sn_arena_status(scratch));
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < voxels->count / voxels->size[axis]; row++)
            job.spans[axis][row] = (span){INFINITY, -INFINITY};
    for (size_t v = 0; v < mesh->vertex_count; v++)
        job.points[v] = sn_sub(sn_scale(sn_sub(mesh->positions[v], centre), cells_per_unit), voxels->origin);
    SN_TRY(sn_parallel_for(scratch->context, 4, 1, draw_triangles, &job));
    SN_TRY(sn_parallel_for(scratch->context, (size_t)(voxels->size[2] - 2 * SN_VOXEL_BORDER), PLANES_PER_TASK,
                           fill_inside, &job));
    SN_TRY(fill_pockets(scratch, voxels));
    SN_TRY(add_thin_parts(scratch, &job));
    return sn_voxels_measure_depth(scratch->context, voxels);
}

sinew_status sn_voxels_create(sn_arena *arena, sinew_vec3 low, sinew_vec3 high, sinew_vec3 centre, float cells_per_unit,
                              sn_voxels *voxels) {
    *voxels = (sn_voxels){.count = 1};
    float origin[3];
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = floorf(sn_component(sn_sub(low, centre), axis) * cells_per_unit) - SN_VOXEL_BORDER;
        float end = ceilf(sn_component(sn_sub(high, centre), axis) * cells_per_unit) + SN_VOXEL_BORDER;
        voxels->size[axis] = (int)(end - origin[axis]) + 1;
        voxels->stride[axis] = voxels->count;
        voxels->count *= voxels->size[axis];
    }
    voxels->origin = sn_vec3(origin[0], origin[1], origin[2]);
    voxels->depth = SN_NEW(arena, float, voxels->count);
    return sn_arena_status(arena);
}

sinew_status sn_voxels_fill(sinew_context *context, const sinew_mesh *mesh, sinew_vec3 centre, float cells_per_unit,
                            sn_voxels *voxels) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = fill(&scratch, mesh, centre, cells_per_unit, voxels);
    sn_arena_free(&scratch);
    return status;
}
