/* A body-centred cubic lattice: the corners and the centres of cubes. Each pair of neighbouring centres makes four
   tetrahedra with the edges of the square between them. */
#include "base/parallel.h"
#include "soft/fill.h"

/* In cells. */
static const float THIN_REACH = 0.5f, THIN_THICKNESS = 0.8f, THIN_START = 1e-3f;
enum { NODES_PER_TASK = 512, MARGIN = 1 };

typedef struct lattice {
    const sn_mould *mould;
    sinew_vec3 origin;
    size_t sides[3]; /* node 2 * (x + sides[0] * (y + sides[1] * z)) is a cube's lowest corner; the next, its centre */
    int8_t *levels;
    uint32_t *numbers; /* 0, or 1 more than the node's particle */
    sinew_vec3 *positions;
    uint32_t *nodes, *corners;
    size_t particle_count, tet_count;
} lattice;

static sinew_vec3 place_of(const lattice *grid, size_t node) {
    size_t cube = node / 2, x = cube % grid->sides[0], y = cube / grid->sides[0] % grid->sides[1];
    size_t z = cube / grid->sides[0] / grid->sides[1];
    float half = node % 2 ? 0.5f : 0;
    return sn_add_scaled(grid->origin, sn_vec3((float)x + half, (float)y + half, (float)z + half), grid->mould->cell);
}

static bool is_beside_thin_part(const sn_mould *mould, sinew_vec3 point) {
    sn_bvh_hit near, far;
    if (!sn_bvh_nearest(mould->bvh, point, THIN_REACH * mould->cell, NULL, NULL, &near) || near.distance == 0)
        return false;
    sinew_vec3 way = sn_unit(sn_sub(near.position, point));
    sinew_vec3 start = sn_add_scaled(near.position, way, THIN_START * mould->cell);
    sinew_vec3 end = sn_add_scaled(start, way, THIN_THICKNESS * mould->cell);
    if (!sn_bvh_ray(mould->bvh, end, sn_scale(way, -1), THIN_THICKNESS * mould->cell, NULL, NULL, &far))
        return false;
    sinew_vec3 middle = sn_lerp(start, far.position, 0.5f);
    return sn_distance(point, middle) < THIN_REACH * mould->cell && !sn_bvh_inside(mould->bvh, end) &&
           sn_bvh_inside(mould->bvh, middle);
}

static void classify_range(void *data, size_t begin, size_t end, int worker) {
    const lattice *grid = data;
    (void)worker;
    for (size_t node = begin; node < end; node++) {
        sinew_vec3 point = place_of(grid, node);
        grid->levels[node] = (int8_t)(sn_bvh_inside(grid->mould->bvh, point)    ? SN_INSIDE
                                      : is_beside_thin_part(grid->mould, point) ? SN_BESIDE_THIN
                                                                                : SN_OUTSIDE);
    }
}

static sinew_status add_tet(sn_arena *scratch, lattice *grid, const size_t nodes[4]) {
    const int8_t *levels = grid->levels;
    if (levels[nodes[0]] > 0 && levels[nodes[1]] > 0 && levels[nodes[2]] > 0 && levels[nodes[3]] > 0)
        return SINEW_OK;
    SN_RESERVE(scratch, grid->corners, 4 * (grid->tet_count + 1));
    SN_RESERVE(scratch, grid->positions, grid->particle_count + 4);
    SN_RESERVE(scratch, grid->nodes, grid->particle_count + 4);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < 4; i++) {
        if (!grid->numbers[nodes[i]]) {
            grid->positions[grid->particle_count] = place_of(grid, nodes[i]);
            grid->nodes[grid->particle_count] = (uint32_t)nodes[i];
            grid->numbers[nodes[i]] = (uint32_t)++grid->particle_count;
        }
        grid->corners[4 * grid->tet_count + i] = grid->numbers[nodes[i]] - 1;
    }
    grid->tet_count++;
    return SINEW_OK;
}

static sinew_status add_cube(sn_arena *scratch, lattice *grid, size_t cube) {
    size_t strides[3] = {2, 2 * grid->sides[0], 2 * grid->sides[0] * grid->sides[1]};
    for (int axis = 0; axis < 3; axis++) {
        size_t next = 2 * cube + strides[axis], u = strides[(axis + 1) % 3], v = strides[(axis + 2) % 3];
        size_t square[4] = {next, next + u, next + u + v, next + v};
        for (int i = 0; i < 4; i++)
            SN_TRY(add_tet(scratch, grid, (size_t[]){2 * cube + 1, next + 1, square[i], square[(i + 1) % 4]}));
    }
    return SINEW_OK;
}

sinew_status sn_lay_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body **body) {
    lattice grid = {.mould = mould};
    float before[3]; /* cells before the centre: the lattice is as symmetric as the model */
    for (int axis = 0; axis < 3; axis++) {
        before[axis] = ceilf(sn_component(sn_sub(mould->high, mould->low), axis) / 2 / mould->cell) + MARGIN + 1;
        grid.sides[axis] = 2 * (size_t)before[axis] + 1;
    }
    grid.origin =
        sn_add_scaled(sn_lerp(mould->low, mould->high, 0.5f), sn_vec3(before[0], before[1], before[2]), -mould->cell);
    size_t count = 2 * grid.sides[0] * grid.sides[1] * grid.sides[2];
    grid.levels = SN_NEW(scratch, int8_t, count);
    grid.numbers = SN_NEW(scratch, uint32_t, count);
    *body = NULL;
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, count, NODES_PER_TASK, classify_range, &grid));
    for (size_t z = 0; z + 1 < grid.sides[2]; z++)
        for (size_t y = 0; y + 1 < grid.sides[1]; y++)
            for (size_t x = 0; x + 1 < grid.sides[0]; x++)
                SN_TRY(add_cube(scratch, &grid, x + grid.sides[0] * (y + grid.sides[1] * z)));
    if (grid.tet_count == 0)
        return SINEW_OK;
    SN_TRY(sn_soft_begin(scratch->context,
                         &(sinew_tet_mesh){grid.positions, grid.particle_count, grid.corners, grid.tet_count}, body));
    for (size_t i = 0; i < grid.particle_count; i++)
        (*body)->particles[i].level = grid.levels[grid.nodes[i]];
    return SINEW_OK;
}
