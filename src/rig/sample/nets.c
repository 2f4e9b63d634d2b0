/* Gibson, "Constrained elastic surface nets", 1998. A cell gets one vertex for each connected group of inside
   corners, so that neighbouring fingers share none. */
#include "rig/sample/sculpt.h"

enum { MOST_GRID_POINTS = 1 << 28 };

typedef struct grid {
    sinew_vec3 origin;
    float cell;
    int size[3];
    size_t stride[3];
    float *field;
    uint32_t *first_vertex; /* of each cell that the surface crosses */
    uint8_t group[256][8];  /* for each set of inside corners, each inside corner's group */
    uint8_t group_count[256];
} grid;

static void label_groups(grid *net) {
    for (int inside = 0; inside < 256; inside++) {
        int left = inside, count = 0;
        for (; left; count++) {
            int members = left & -left;
            for (int round = 0; round < 7; round++)
                for (int corner = 0; corner < 8; corner++)
                    if (members >> corner & 1)
                        members |= left & (1 << (corner ^ 1) | 1 << (corner ^ 2) | 1 << (corner ^ 4));
            for (int corner = 0; corner < 8; corner++)
                if (members >> corner & 1)
                    net->group[inside][corner] = (uint8_t)count;
            left &= ~members;
        }
        net->group_count[inside] = (uint8_t)count;
    }
}

/* The grid is symmetric about X = 0, so that a symmetric body gets a symmetric mesh. */
static sinew_status make_grid(const sn_sculpt *sculpt, sn_arena *scratch, grid *net) {
    sinew_vec3 low = sculpt->derived[0].low, high = sculpt->derived[0].high;
    for (int i = 1; i < sculpt->count; i++) {
        low = sn_lower(low, sculpt->derived[i].low);
        high = sn_upper(high, sculpt->derived[i].high);
    }
    net->cell = sculpt->options->cell;
    low.x = -ceilf(sn_max(-low.x, high.x) / net->cell) * net->cell;
    net->origin = low;
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        net->size[axis] = (int)(sn_component(sn_sub(high, low), axis) / net->cell) + 2;
        net->stride[axis] = count;
        count *= (size_t)net->size[axis];
    }
    if (count > MOST_GRID_POINTS)
        return sn_fail(sculpt->context, SINEW_ERROR_LIMIT, "the sample is too large for its cell. Use a larger cell.");
    net->field = SN_NEW_UNCLEARED(scratch, float, count);
    net->first_vertex = SN_NEW_UNCLEARED(scratch, uint32_t, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        net->field[i] = 1;
    label_groups(net);
    return SINEW_OK;
}

static size_t index_of(const grid *net, int x, int y, int z) {
    return (size_t)x + (size_t)y * net->stride[1] + (size_t)z * net->stride[2];
}

static void blend_capsule(grid *net, const sn_capsule *capsule, sinew_vec3 low, sinew_vec3 high) {
    int from[3], to[3];
    for (int axis = 0; axis < 3; axis++) {
        from[axis] = (int)(sn_component(sn_sub(low, net->origin), axis) / net->cell) + 1;
        to[axis] = sn_min_int((int)(sn_component(sn_sub(high, net->origin), axis) / net->cell), net->size[axis] - 2);
    }
    for (int z = from[2]; z <= to[2]; z++)
        for (int y = from[1]; y <= to[1]; y++)
            for (int x = from[0]; x <= to[0]; x++) {
                sinew_vec3 point = sn_add_scaled(net->origin, sn_vec3((float)x, (float)y, (float)z), net->cell),
                           outward;
                float *field = &net->field[index_of(net, x, y, z)];
                *field = sn_blend_distance(*field, sn_capsule_distance(capsule, point, &outward), capsule->blend);
            }
}

static float corner_field(const grid *net, size_t cell, int corner) {
    return net->field[cell + index_of(net, corner & 1, corner >> 1 & 1, corner >> 2)];
}

static int inside_corners(const grid *net, size_t cell) {
    int inside = 0;
    for (int corner = 0; corner < 8; corner++)
        inside |= (corner_field(net, cell, corner) < 0) << corner;
    return inside;
}

static sinew_vec3 corner_offset(int corner) {
    return sn_vec3((float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2));
}

/* The mean of the points where a group's edges leave the body, within the cell. */
static sinew_vec3 mean_crossing(const grid *net, size_t cell, int inside, int group) {
    sinew_vec3 sum = {0, 0, 0};
    float count = 0;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++) {
            int other = corner ^ 1 << axis;
            if (!(inside >> corner & 1) || inside >> other & 1 || net->group[inside][corner] != group)
                continue;
            float here = corner_field(net, cell, corner), there = corner_field(net, cell, other);
            sum = sn_add(sum, sn_lerp(corner_offset(corner), corner_offset(other), here / (here - there)));
            count++;
        }
    return sn_scale(sum, 1 / count);
}

/* The quad around the edge that leaves a cell's first corner along `axis`. The other three cells come earlier. */
static void add_quad(const grid *net, size_t cell, int axis, bool starts_inside, sn_arena *memory,
                     sn_sculpt_mesh *mesh) {
    static const int around[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    uint32_t quad[4];
    for (int i = 0; i < 4; i++) {
        size_t neighbour = cell - around[i][0] * net->stride[u] - around[i][1] * net->stride[v];
        int corner = around[i][0] << u | around[i][1] << v | !starts_inside << axis;
        quad[starts_inside ? i : 3 - i] =
            net->first_vertex[neighbour] + net->group[inside_corners(net, neighbour)][corner];
    }
    const sinew_vec3 *at = mesh->positions;
    int first = sn_distance_squared(at[quad[0]], at[quad[2]]) > sn_distance_squared(at[quad[1]], at[quad[3]]);
    static const int corners[6] = {0, 1, 2, 0, 2, 3};
    if (SN_RESERVE(memory, mesh->indices, mesh->index_count + 6))
        for (int i = 0; i < 6; i++)
            mesh->indices[mesh->index_count++] = quad[(first + corners[i]) % 4];
}

static sinew_status mesh_cell(const sn_sculpt *sculpt, grid *net, const int at[3], sn_arena *memory,
                              sn_sculpt_mesh *mesh) {
    size_t cell = index_of(net, at[0], at[1], at[2]);
    int inside = inside_corners(net, cell);
    if (inside == 0 || inside == 255)
        return SINEW_OK;
    net->first_vertex[cell] = (uint32_t)mesh->vertex_count;
    for (int group = 0; group < net->group_count[inside]; group++) {
        sinew_vec3 place =
            sn_add(sn_vec3((float)at[0], (float)at[1], (float)at[2]), mean_crossing(net, cell, inside, group));
        sinew_vec3 normal, point = sn_sculpt_project(sculpt, sn_add_scaled(net->origin, place, net->cell), &normal);
        if (!SN_PUSH(memory, mesh->positions, mesh->vertex_count, point))
            return sn_arena_status(memory);
    }
    for (int axis = 0; axis < 3; axis++)
        if ((inside & 1) != (inside >> (1 << axis) & 1))
            add_quad(net, cell, axis, inside & 1, memory, mesh);
    return sn_arena_status(memory);
}

sinew_status sn_sculpt_surface(const sn_sculpt *sculpt, sn_arena *memory, sn_arena *scratch, sn_sculpt_mesh *mesh) {
    grid net = {0};
    SN_TRY(make_grid(sculpt, scratch, &net));
    for (int i = 0; i < sculpt->count; i++) {
        if (!sculpt->capsules[i].paint)
            blend_capsule(&net, &sculpt->capsules[i], sculpt->derived[i].low, sculpt->derived[i].high);
        SN_TRY(sn_progress(sculpt->context, 0.5f * (float)i / (float)sculpt->count));
    }
    for (int z = 0; z + 1 < net.size[2]; z++) {
        for (int y = 0; y + 1 < net.size[1]; y++)
            for (int x = 0; x + 1 < net.size[0]; x++)
                if (net.field[index_of(&net, x, y, z)] < 1)
                    SN_TRY(mesh_cell(sculpt, &net, (const int[]){x, y, z}, memory, mesh));
        SN_TRY(sn_progress(sculpt->context, 0.5f + 0.5f * (float)z / (float)net.size[2]));
    }
    return SINEW_OK;
}
