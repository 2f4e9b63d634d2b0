/* Back substitution, from the root down. No vertex in a subtree holds more of an outside terminal than the subtree's
   border does, so a terminal that has faded there is dropped. The cost then hardly depends on how many there are. */
#include <string.h>

#include "geometry/cholesky/fronts.h"

#define FADED 3e-4f

static size_t width_for(size_t live_count) { return SN_LANES * sn_panels(live_count); }

static uint16_t terminal_at(const sn_solver *solver, const sn_front *front, size_t place) {
    return (uint16_t)(front->border[place] - solver->network->vertex_count);
}

/* Sets the front's live terminals, and for each its column in the parent. */
static void choose_live(sn_front *front, const sn_front *parent, const uint32_t *rows, float *restrict peaks,
                        uint32_t *columns) {
    size_t width = width_for(parent->live_count);
    for (size_t column = 0; column < width; column++)
        peaks[column] = width > SN_LANES ? 0 : 1;
    for (size_t i = 0; i < front->shape.border && width > SN_LANES; i++)
        for (size_t group = 0; group < width; group += SN_LANES) {
            const float *restrict values = parent->matrix + rows[i] * width + group;
            for (size_t lane = 0; lane < SN_LANES; lane++)
                peaks[group + lane] = sn_max(peaks[group + lane], values[lane]);
        }
    front->live_count = 0;
    for (uint32_t column = 0; column < parent->live_count; column++) {
        columns[front->live_count] = column;
        front->live[front->live_count] = parent->live[column];
        front->live_count += peaks[column] > FADED;
    }
}

static bool clear_values(sn_front *front, sn_arena *memory, sn_front_space *space) {
    size_t size = sn_row_panels(front->shape) * SN_LANES * width_for(front->live_count);
    if (!SN_RESERVE(memory, space->matrix, size))
        return false;
    front->matrix = memset(space->matrix, 0, size * sizeof(float));
    return true;
}

/* The root's border is the terminals, each wholly itself. */
static bool start_from_terminals(const sn_solver *solver, sn_front *root, sn_arena *memory, sn_front_space *space) {
    root->live_count = root->shape.border;
    if (!clear_values(root, memory, space))
        return false;
    for (size_t i = 0; i < root->live_count; i++) {
        root->live[i] = terminal_at(solver, root, i);
        root->matrix[(sn_first_border_row(root->shape) + i) * width_for(root->live_count) + i] = 1;
    }
    return true;
}

static bool start_from_parent(sn_solver_worker *worker, sn_front *front, const sn_front *parent, sn_arena *memory,
                              sn_front_space *space) {
    size_t parent_width = width_for(parent->live_count);
    if (!SN_RESERVE(&worker->memory, worker->lists, front->shape.border + parent_width) ||
        !SN_RESERVE(&worker->memory, worker->peaks, parent_width))
        return false;
    uint32_t *rows = worker->lists, *columns = rows + front->shape.border;
    sn_rows_in_parent(front, parent, rows);
    choose_live(front, parent, rows, worker->peaks, columns);
    if (!clear_values(front, memory, space))
        return false;
    size_t width = width_for(front->live_count);
    float *to = front->matrix + sn_first_border_row(front->shape) * width;
    for (size_t i = 0; i < front->shape.border; i++, to += width) {
        const float *from = parent->matrix + rows[i] * parent_width;
        if (parent_width == SN_LANES)
            memcpy(to, from, SN_LANES * sizeof *to);
        else
            for (size_t column = 0; column < front->live_count; column++)
                to[column] = from[columns[column]];
    }
    return true;
}

static void store_largest(const sn_front *front, const float *row, uint16_t *terminals, float *values) {
    size_t count = 0, column = 0;
    for (; column < front->live_count && count < SN_NETWORK_SLOTS; column++) {
        terminals[count] = front->live[column];
        values[count] = row[column];
        count += row[column] > FADED;
    }
    for (; column < front->live_count; column++) {
        if (row[column] <= FADED)
            continue;
        size_t least = 0;
        for (size_t slot = 1; slot < SN_NETWORK_SLOTS; slot++)
            least = values[slot] < values[least] ? slot : least;
        if (row[column] > values[least]) {
            terminals[least] = front->live[column];
            values[least] = row[column];
        }
    }
    for (; count < SN_NETWORK_SLOTS; count++)
        values[count] = 0;
}

bool sn_solve_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, const sn_front *parent,
                    sn_arena *memory, sn_front_space *space) {
    if (!SN_RESERVE(memory, space->live, parent ? parent->live_count : front->shape.border))
        return false;
    front->live = space->live;
    if (parent ? !start_from_parent(worker, front, parent, memory, space)
               : !start_from_terminals(solver, front, memory, space))
        return false;
    size_t width = width_for(front->live_count);
    if (!SN_RESERVE(&worker->memory, worker->unpacked, sn_row_panels(front->shape) * SN_LANES * SN_LANES))
        return false;
    SN_PICK_KERNEL(solver->simd, sn_substitute_front)
    (front->shape, front->factor, worker->unpacked, front->matrix, width);
    const sn_site *pivots = solver->sites + front->end - front->shape.pivots;
    for (size_t i = 0; i < front->shape.pivots; i++) {
        size_t slots = (size_t)pivots[i].vertex * SN_NETWORK_SLOTS;
        store_largest(front, front->matrix + i * width, solver->network->terminals + slots,
                      solver->network->values + slots);
    }
    return true;
}
