/* A body-centred cubic lattice: the corners and the centres of cubes. Each pair of neighbouring centres makes four
   tetrahedra with the edges of the square between them. */
#include "base/parallel.h"
#include "soft/fill.h"

enum { NODES_PER_TASK = 512, MARGIN = 1 };

typedef struct lattice {
    const sn_mould *mould;
    sn_grid cubes;
    uint32_t *numbers; /* 0, or 1 more than the node's particle */
    sinew_vec3 *positions;
    uint32_t *nodes, *corners;
    size_t particle_count, tet_count;
} lattice;

static sinew_vec3 place_of(const lattice *grid, size_t node) {
    return sn_node_place(&grid->cubes, grid->mould->cell, node);
}

static void classify_range(void *data, size_t begin, size_t end, int worker) {
    const lattice *grid = data;
    (void)worker;
    for (size_t node = begin; node < end; node++)
        grid->cubes.levels[node] =
            (int8_t)(sn_bvh_inside(grid->mould->bvh, place_of(grid, node)) ? SN_INSIDE : SN_OUTSIDE);
}

static sinew_status add_tet(sn_arena *scratch, lattice *grid, const size_t nodes[4]) {
    const int8_t *levels = grid->cubes.levels;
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
    size_t strides[3] = {2, 2 * grid->cubes.sides[0], 2 * grid->cubes.sides[0] * grid->cubes.sides[1]};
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
        grid.cubes.sides[axis] = 2 * (size_t)before[axis] + 1;
    }
    grid.cubes.origin =
        sn_add_scaled(sn_lerp(mould->low, mould->high, 0.5f), sn_vec3(before[0], before[1], before[2]), -mould->cell);
    size_t count = 2 * grid.cubes.sides[0] * grid.cubes.sides[1] * grid.cubes.sides[2];
    grid.cubes.levels = SN_NEW(scratch, int8_t, count);
    grid.numbers = SN_NEW(scratch, uint32_t, count);
    *body = NULL;
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, count, NODES_PER_TASK, classify_range, &grid));
    SN_TRY(sn_mark_thin_parts(scratch, mould, &grid.cubes));
    for (size_t z = 0; z + 1 < grid.cubes.sides[2]; z++)
        for (size_t y = 0; y + 1 < grid.cubes.sides[1]; y++)
            for (size_t x = 0; x + 1 < grid.cubes.sides[0]; x++)
                SN_TRY(add_cube(scratch, &grid, x + grid.cubes.sides[0] * (y + grid.cubes.sides[1] * z)));
    if (grid.tet_count == 0)
        return SINEW_OK;
    SN_TRY(sn_soft_begin(scratch->context,
                         &(sinew_tet_mesh){grid.positions, grid.particle_count, grid.corners, grid.tet_count}, body));
    for (size_t i = 0; i < grid.particle_count; i++) {
        (*body)->particles[i].level = grid.cubes.levels[grid.nodes[i]];
        if ((*body)->particles[i].level == SN_THIN)
            grid.positions[i] = grid.cubes.middles[grid.nodes[i]];
    }
    return sn_follow_thin_parts(mould, *body, grid.positions);
}
