/* Nested dissection (George, "Nested dissection of a regular finite element mesh", 1973) by planes. A body is thin
   in most places, so planes find separators nearly as small as graph methods do, in a fraction of their time. */
#include "geometry/cholesky/fronts.h"

enum { LEAF_SIZE = 16, SURVEYED_SIZE = 1024, SURVEY_SAMPLES = 4096, BINS = 24, HUB_MARGIN = 8 };

/* A surveyed cut leaves at least this share on each side. */
#define LEAST_SIDE 0.2f

typedef struct plane {
    int axis;
    float at; /* the near side is below this */
} plane;

typedef struct extent {
    float low[3], high[3], sum[3];
    size_t count;
} extent;

static extent measure(const sn_site *sites, size_t count, size_t step) {
    extent box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i += step, box.count++)
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = sn_min(box.low[axis], sites[i].at[axis]);
            box.high[axis] = sn_max(box.high[axis], sites[i].at[axis]);
            box.sum[axis] += sites[i].at[axis];
        }
    return box;
}

static plane across_longest_side(const extent *box) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = box->high[axis] - box->low[axis] > box->high[longest] - box->low[longest] ? axis : longest;
    return (plane){longest, box->sum[longest] / (float)box->count};
}

/* Tries planes along one axis, and keeps the one that seems to cut the fewest edges for the vertices that it parts. */
static void survey_axis(const sn_site *sites, size_t count, size_t step, const extent *box, int axis, plane *best,
                        float *least_cost) {
    float width = (box->high[axis] - box->low[axis]) / BINS, members[BINS + 1] = {0}, crossings[BINS + 1] = {0};
    if (!(width > 1e-12f))
        return;
    float per_unit = 1 / width;
    for (size_t i = 0; i < count; i += step) {
        int bin = (int)sn_min((sites[i].at[axis] - box->low[axis]) * per_unit, BINS);
        members[bin]++;
        crossings[bin] += sn_min(sites[i].reach * per_unit, 2);
    }
    float below = 0;
    for (int bin = 1; bin < BINS; bin++) {
        below += members[bin - 1] / (float)box->count;
        float cost = (crossings[bin - 1] + crossings[bin]) / (below * (1 - below) + 1e-9f);
        if (below >= LEAST_SIDE && below <= 1 - LEAST_SIDE && cost < *least_cost) {
            *least_cost = cost;
            *best = (plane){axis, box->low[axis] + width * (float)bin};
        }
    }
}

static plane choose_plane(const sn_site *sites, size_t count) {
    size_t step = count / SURVEY_SAMPLES + 1;
    extent box = measure(sites, count, step);
    plane best = across_longest_side(&box);
    float least_cost = INFINITY;
    for (int axis = 0; axis < 3 && count >= SURVEYED_SIZE; axis++)
        survey_axis(sites, count, step, &box, axis, &best, &least_cost);
    return best;
}

/* Puts the near side first, and returns its size. */
static size_t partition(sn_site *sites, size_t count, plane cut) {
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        sn_site site = sites[i];
        bool is_near = sites[i].at[cut.axis] < cut.at;
        sites[i] = sites[near];
        sites[near] = site;
        near += is_near;
    }
    return near;
}

/* Gives one end of each of a near vertex's cut edges a passing rank: the vertex itself, unless the other end is a
   hub such as a cone's tip. An unranked neighbour is always in the same subtree. Returns whether it marked a hub. */
static bool cover_cut_edges(const sn_solver *solver, uint32_t vertex, plane cut) {
    const sn_network *network = solver->network;
    const uint32_t *starts = network->edge_starts;
    bool marked_hub = false;
    for (uint32_t edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        uint32_t other = network->edge_ends[edge];
        if ((sn_component(network->positions[other], cut.axis) < cut.at) | (solver->ranks[other] != SN_UNRANKED))
            continue;
        if (starts[other + 1] - starts[other] <= 2 * (starts[vertex + 1] - starts[vertex]) + HUB_MARGIN) {
            solver->ranks[vertex] = 0;
            break;
        }
        solver->ranks[other] = 0;
        marked_hub = true;
    }
    return marked_hub;
}

static void swap_sites(sn_site *a, sn_site *b) {
    sn_site held = *a;
    *a = *b;
    *b = held;
}

/* Orders the sites as near side, far side, separator, and sets the two sides' sizes. */
static void separate(const sn_solver *solver, sn_site *sites, size_t count, plane cut, size_t sides[2]) {
    size_t near = partition(sites, count, cut), end = count;
    bool has_hubs = false;
    for (size_t i = near; i-- > 0;) {
        if (sites[i].at[cut.axis] + sites[i].reach < cut.at)
            continue;
        has_hubs |= cover_cut_edges(solver, sites[i].vertex, cut);
        if (solver->ranks[sites[i].vertex] != SN_UNRANKED) {
            swap_sites(&sites[i], &sites[--near]);
            swap_sites(&sites[near], &sites[--end]);
        }
    }
    for (size_t i = end; has_hubs && i-- > near;)
        if (solver->ranks[sites[i].vertex] != SN_UNRANKED)
            swap_sites(&sites[i], &sites[--end]);
    sides[0] = near;
    sides[1] = end - near;
}

bool sn_split_front(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, bool is_deepest) {
    sn_site *sites = solver->sites + front->first;
    size_t count = front->end - front->first, sides[2] = {0, 0};
    if (count > LEAF_SIZE && !is_deepest)
        separate(solver, sites, count, choose_plane(sites, count), sides);
    uint32_t rank = front->first;
    for (int side = 0; side < 2; side++) {
        if (sides[side] == 0)
            continue;
        front->children[side] = sn_solver_take(solver, worker, sizeof *front);
        if (!front->children[side])
            return false;
        *front->children[side] = (sn_front){.first = rank, .end = rank + (uint32_t)sides[side]};
        rank += (uint32_t)sides[side];
    }
    front->shape.pivots = front->end - rank;
    for (; rank < front->end; rank++)
        solver->ranks[solver->sites[rank].vertex] = rank;
    return true;
}
