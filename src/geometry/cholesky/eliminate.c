/* Gathers one front's matrix from the network and from its children: Liu, "The multifrontal method for sparse matrix
   solution: theory and practice", 1992. */
#include <string.h>

#include "geometry/cholesky/fronts.h"
#include "geometry/sort.h"

enum { RECENT_BITS = 7 };

static size_t most_contacts(const sn_solver *solver, const sn_front *front) {
    size_t count = 0;
    for (uint32_t rank = front->end - front->shape.pivots; rank < front->end; rank++) {
        const uint32_t *starts = solver->network->edge_starts + solver->sites[rank].vertex;
        count += starts[1] - starts[0] + SN_NETWORK_SLOTS;
    }
    return count;
}

/* Appends a rank unless it is too early or was seen lately, which leaves the sort little to do. */
static inline size_t note_contact(uint32_t *contacts, size_t count, uint32_t *recent, uint32_t rank, uint32_t least) {
    uint32_t *seen = &recent[rank * 0x9E3779B1u >> (32 - RECENT_BITS)];
    contacts[count] = rank;
    count += (rank >= least) & (*seen != rank);
    *seen = rank;
    return count;
}

/* The later vertices and the terminals that the pivots touch themselves, ascending. */
static size_t list_contacts(const sn_solver *solver, const sn_front *front, uint32_t *contacts) {
    const sn_network network = *solver->network;
    uint32_t recent[1 << RECENT_BITS] = {0}, end = front->end;
    size_t count = 0;
    for (uint32_t rank = end - front->shape.pivots; rank < end; rank++) {
        size_t vertex = solver->sites[rank].vertex, slots = vertex * SN_NETWORK_SLOTS;
        for (uint32_t edge = network.edge_starts[vertex], last = network.edge_starts[vertex + 1]; edge < last; edge++)
            count = note_contact(contacts, count, recent, solver->ranks[network.edge_ends[edge]], end);
        for (size_t slot = slots; slot < slots + SN_NETWORK_SLOTS && network.values[slot] > 0; slot++)
            count =
                note_contact(contacts, count, recent, (uint32_t)network.vertex_count + network.terminals[slot], end);
    }
    return sn_sort_distinct(contacts, count);
}

static size_t unite(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count, uint32_t *united) {
    size_t i = 0, j = 0, count = 0;
    while (i < a_count && j < b_count) {
        uint32_t from_a = a[i], from_b = b[j];
        united[count++] = from_a < from_b ? from_a : from_b;
        i += from_a <= from_b;
        j += from_b <= from_a;
    }
    while (i < a_count)
        united[count++] = a[i++];
    while (j < b_count)
        united[count++] = b[j++];
    return count;
}

static bool find_border(const sn_solver *solver, sn_solver_worker *worker, sn_front *front) {
    size_t room = most_contacts(solver, front) + 1;
    for (int side = 0; side < 2; side++)
        room += front->children[side] ? front->children[side]->shape.border : 0;
    if (!SN_RESERVE(&worker->memory, worker->lists, 2 * room))
        return false;
    uint32_t *border = worker->lists, *spare = worker->lists + room;
    size_t count = list_contacts(solver, front, border);
    for (int side = 0; side < 2; side++) {
        const sn_front *child = front->children[side];
        if (!child)
            continue;
        size_t own = 0;
        while (own < child->shape.border && child->border[own] < front->end)
            own++;
        uint32_t *united = spare;
        count = unite(border, count, child->border + own, child->shape.border - own, united);
        spare = border;
        border = united;
    }
    front->shape.border = front->shape.neighbours = (uint32_t)count;
    while (front->shape.neighbours > 0 && border[front->shape.neighbours - 1] >= solver->network->vertex_count)
        front->shape.neighbours--;
    front->border = sn_solver_take(solver, worker, count * sizeof *border);
    return front->border && memcpy(front->border, border, count * sizeof *border);
}

void sn_rows_in_parent(const sn_front *child, const sn_front *parent, uint32_t *rows) {
    uint32_t i = 0, count = child->shape.border, first_border_row = (uint32_t)sn_first_border_row(parent->shape);
    for (; i < count && child->border[i] < parent->end; i++)
        rows[i] = child->border[i] - (parent->end - parent->shape.pivots);
    for (uint32_t place = 0; i < count; place++) {
        rows[i] = first_border_row + place;
        i += parent->border[place] == child->border[i];
    }
}

/* Where a row's entry for column 0 is. */
static inline size_t row_start(size_t row, size_t width) {
    return sn_panel_start(row / SN_LANES, width) + row % SN_LANES;
}

static inline size_t row_of(const sn_front *front, uint32_t rank) {
    if (rank < front->end)
        return rank - (front->end - front->shape.pivots);
    return sn_first_border_row(front->shape) + sn_place_among(front->border, front->shape.border, rank);
}

static void add_own_edges(const sn_solver *solver, const sn_front *front) {
    const sn_network network = *solver->network;
    size_t width = sn_column_panels(front->shape);
    float *column = front->matrix;
    for (uint32_t rank = front->end - front->shape.pivots; rank < front->end; rank++, column += SN_LANES) {
        size_t vertex = solver->sites[rank].vertex, slots = vertex * SN_NETWORK_SLOTS;
        for (uint32_t edge = network.edge_starts[vertex]; edge < network.edge_starts[vertex + 1]; edge++) {
            uint32_t other = solver->ranks[network.edge_ends[edge]];
            if (other > rank)
                column[row_start(row_of(front, other), width)] += network.conductances[edge];
        }
        for (size_t slot = slots; slot < slots + SN_NETWORK_SLOTS && network.values[slot] > 0; slot++)
            column[row_start(row_of(front, (uint32_t)network.vertex_count + network.terminals[slot]), width)] +=
                network.values[slot];
    }
}

static void add_child(const sn_front *front, const sn_front *child, uint32_t *rows) {
    sn_rows_in_parent(child, front, rows);
    size_t width = sn_column_panels(front->shape), child_width = sn_column_panels(child->shape);
    size_t skipped = sn_first_border_row(child->shape);
    for (size_t i = 1; i < child->shape.border; i++) {
        const float *from = child->matrix + row_start(skipped + i, child_width) + skipped * SN_LANES;
        float *to = front->matrix + row_start(rows[i], width);
        for (size_t j = 0, count = sn_min_size(i, child->shape.neighbours); j < count; j++)
            to[(size_t)rows[j] * SN_LANES] += from[j * SN_LANES];
    }
}

bool sn_eliminate_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, sn_arena *memory,
                        sn_front_space *space) {
    if (!find_border(solver, worker, front))
        return false;
    size_t panels = sn_row_panels(front->shape), size = sn_panel_start(panels, sn_column_panels(front->shape));
    front->factor = sn_solver_take(solver, worker, sn_factor_start(front->shape, panels) * sizeof *front->factor);
    if (!front->factor || !SN_RESERVE(memory, space->matrix, size))
        return false;
    front->matrix = memset(space->matrix, 0, size * sizeof(float));
    add_own_edges(solver, front);
    for (int side = 0; side < 2; side++)
        if (front->children[side])
            add_child(front, front->children[side], worker->lists);
    SN_PICK_KERNEL(solver->simd, sn_factor_front)(front->shape, front->matrix, front->factor);
    return true;
}
