/* Runs the dissection tree on all threads. Its crown is walked level by level; each branch below is one task, whose
   data stays in the cache from ordering to elimination. Results do not depend on which thread does what. */
#include "base/parallel.h"
#include "geometry/cholesky/fronts.h"

enum { SITE_BLOCK = 8192, SMALLEST_BRANCH = 512, LARGEST_BRANCH = 32768, BRANCHES = 32, CROWN_LEVELS = 48 };
enum { SMALLEST_CHUNK = 1 << 16, LARGEST_CHUNK = (8 << 20) - 4096, CHUNK_BYTES_PER_VERTEX = 32 };

/* A surface's separators have about the square root of its vertices. Far beyond that, it is a tangle. */
#define TANGLE_FLOOR 2500.0f
#define TANGLE_FACTOR 12.0f

typedef struct stem {
    sn_front *front;
    size_t parent; /* among the crown's stems */
    sn_arena memory;
    sn_front_space space;
} stem;

typedef struct schedule {
    sn_solver solver;
    sn_arena memory;
    sn_solver_worker *workers;
    stem *crown, *branches; /* the crown by level. Its first stem is empty, and the root's parent. */
    size_t crown_count, branch_count, branch_size;
    size_t level_starts[CROWN_LEVELS + 2], level_count;
    stem *stems; /* those of the running loop */
    atomic_bool failed;
} schedule;

void *sn_solver_take(const sn_solver *solver, sn_solver_worker *worker, size_t bytes) {
    bytes = (bytes + SN_ALIGNMENT - 1) / SN_ALIGNMENT * SN_ALIGNMENT;
    size_t chunk_size = solver->network->vertex_count * CHUNK_BYTES_PER_VERTEX;
    chunk_size = sn_min_size(sn_max_size(chunk_size, SMALLEST_CHUNK), LARGEST_CHUNK);
    if (bytes > chunk_size / 8)
        return sn_arena_allocate(&worker->memory, bytes, 1, false);
    if (!worker->chunk || bytes > worker->chunk_left) {
        worker->chunk = sn_arena_allocate(&worker->memory, chunk_size, 1, false);
        worker->chunk_left = chunk_size;
        if (!worker->chunk)
            return NULL;
    }
    worker->chunk += bytes;
    worker->chunk_left -= bytes;
    return worker->chunk - bytes;
}

static void make_sites(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const sn_solver *solver = data;
    const sn_network *network = solver->network;
    for (size_t vertex = begin; vertex < end; vertex++) {
        sinew_vec3 at = network->positions[vertex];
        float reach = 0;
        for (uint32_t edge = network->edge_starts[vertex]; edge < network->edge_starts[vertex + 1]; edge++)
            reach = sn_max(reach, sn_distance_squared(at, network->positions[network->edge_ends[edge]]));
        /* The margin covers rounding: a cut edge that went unnoticed would break the tree. */
        solver->sites[vertex] = (sn_site){{at.x, at.y, at.z}, sqrtf(reach) + 1e-6f, (uint32_t)vertex};
        solver->ranks[vertex] = SN_UNRANKED;
    }
}

static bool split_branch(const sn_solver *solver, sn_solver_worker *worker, sn_front *front, int depth) {
    return !front || (sn_split_front(solver, worker, front, depth == SN_DEEPEST_FRONT) &&
                      split_branch(solver, worker, front->children[0], depth + 1) &&
                      split_branch(solver, worker, front->children[1], depth + 1));
}

static bool eliminate_below(const sn_solver *solver, sn_solver_worker *worker, const sn_front *front, int depth) {
    for (int side = 0; side < 2; side++) {
        sn_front *child = front->children[side];
        if (child && !(eliminate_below(solver, worker, child, depth + 1) &&
                       sn_eliminate_front(solver, worker, child, &worker->memory, &worker->spaces[depth][side])))
            return false;
    }
    return true;
}

static bool solve_below(const sn_solver *solver, sn_solver_worker *worker, const sn_front *front, int depth) {
    for (int side = 0; side < 2; side++) {
        sn_front *child = front->children[side];
        if (child && !(sn_solve_front(solver, worker, child, front, &worker->memory, &worker->spaces[depth][0]) &&
                       solve_below(solver, worker, child, depth + 1)))
            return false;
    }
    return true;
}

static void split_stem(void *data, size_t index, size_t end, int worker) {
    (void)end;
    schedule *plan = data;
    if (!sn_split_front(&plan->solver, &plan->workers[worker], plan->stems[index].front, false))
        plan->failed = true;
}

static void eliminate_stem(void *data, size_t index, size_t end, int worker_index) {
    (void)end;
    schedule *plan = data;
    stem *own = &plan->stems[index];
    sn_solver_worker *worker = &plan->workers[worker_index];
    bool is_ready = plan->stems != plan->branches || (split_branch(&plan->solver, worker, own->front, 0) &&
                                                      eliminate_below(&plan->solver, worker, own->front, 0));
    if (!is_ready || !sn_eliminate_front(&plan->solver, worker, own->front, &own->memory, &own->space))
        plan->failed = true;
}

static void solve_stem(void *data, size_t index, size_t end, int worker_index) {
    (void)end;
    schedule *plan = data;
    stem *own = &plan->stems[index];
    sn_solver_worker *worker = &plan->workers[worker_index];
    const sn_front *parent = plan->crown[own->parent].front;
    bool solved =
        plan->stems == plan->branches
            ? sn_solve_front(&plan->solver, worker, own->front, parent, &worker->memory, &worker->spaces[0][1]) &&
                  solve_below(&plan->solver, worker, own->front, 0)
            : sn_solve_front(&plan->solver, worker, own->front, parent, &own->memory, &own->space);
    if (!solved)
        plan->failed = true;
}

static sinew_status run(schedule *plan, stem *stems, size_t count, sn_range_fn *task) {
    plan->stems = stems;
    SN_TRY(sn_parallel_for(plan->memory.context, count, 1, task, plan));
    return plan->failed ? sn_out_of_memory(plan->memory.context) : SINEW_OK;
}

static sinew_status run_level(schedule *plan, size_t level, sn_range_fn *task) {
    const size_t *starts = plan->level_starts + level;
    return run(plan, plan->crown + starts[0], starts[1] - starts[0], task);
}

static sinew_status add_stem(schedule *plan, sn_front *front, size_t parent) {
    stem added = {front, parent, sn_arena_make(plan->memory.context)};
    if (!front || (front->end - front->first > plan->branch_size && plan->level_count < CROWN_LEVELS))
        (void)SN_PUSH(&plan->memory, plan->crown, plan->crown_count, added);
    else
        (void)SN_PUSH(&plan->memory, plan->branches, plan->branch_count, added);
    return sn_arena_status(&plan->memory);
}

static sinew_status grow_crown(schedule *plan) {
    size_t count = plan->solver.network->vertex_count;
    sn_front *root = SN_NEW(&plan->memory, sn_front, 1);
    SN_TRY(sn_arena_status(&plan->memory));
    root->end = (uint32_t)count;
    plan->branch_size = sn_min_size(sn_max_size(count / BRANCHES, SMALLEST_BRANCH), LARGEST_BRANCH);
    plan->crown_count = plan->branch_count = plan->level_count = 0;
    SN_TRY(sn_parallel_for(plan->memory.context, count, SITE_BLOCK, make_sites, &plan->solver));
    SN_TRY(add_stem(plan, NULL, 0));
    SN_TRY(add_stem(plan, root, 0));
    for (plan->level_starts[0] = 1; plan->level_starts[plan->level_count] < plan->crown_count;) {
        size_t level = plan->level_count++;
        plan->level_starts[level + 1] = plan->crown_count;
        SN_TRY(run_level(plan, level, split_stem));
        for (size_t parent = plan->level_starts[level]; parent < plan->level_starts[level + 1]; parent++)
            for (int side = 0; side < 2; side++)
                if (plan->crown[parent].front->children[side])
                    SN_TRY(add_stem(plan, plan->crown[parent].front->children[side], parent));
    }
    return SINEW_OK;
}

static bool is_tangle(const schedule *plan) {
    for (size_t i = 1; i < plan->crown_count; i++) {
        const sn_front *front = plan->crown[i].front;
        if (front->shape.pivots > sn_max(TANGLE_FLOOR, TANGLE_FACTOR * sqrtf((float)(front->end - front->first))))
            return true;
    }
    return false;
}

static void drop_edges_over(sn_network *network, float length) {
    uint32_t kept = 0, edge = 0;
    for (size_t vertex = 0; vertex < network->vertex_count; vertex++) {
        for (; edge < network->edge_starts[vertex + 1]; edge++) {
            network->edge_ends[kept] = network->edge_ends[edge];
            network->conductances[kept] = network->conductances[edge];
            kept += sn_distance(network->positions[vertex], network->positions[network->edge_ends[edge]]) <= length;
        }
        network->edge_starts[vertex + 1] = kept;
    }
}

/* Frees the matrices of the stems whose parents are from `first_parent` on. */
static void free_spaces(stem *stems, size_t count, size_t first_parent) {
    for (size_t i = 0; i < count; i++)
        if (stems[i].parent >= first_parent) {
            sn_arena_free(&stems[i].memory);
            stems[i].space = (sn_front_space){0};
        }
}

static sinew_status solve(schedule *plan) {
    sn_network *network = plan->solver.network;
    plan->solver.sites = SN_NEW_UNCLEARED(&plan->memory, sn_site, network->vertex_count);
    plan->solver.ranks = SN_NEW_UNCLEARED(&plan->memory, uint32_t, network->vertex_count);
    SN_TRY(grow_crown(plan));
    for (int halvings = 2; is_tangle(plan); halvings++) {
        drop_edges_over(network, ldexpf(1, -halvings));
        SN_TRY(grow_crown(plan));
    }
    SN_TRY(run(plan, plan->branches, plan->branch_count, eliminate_stem));
    for (size_t level = plan->level_count; level-- > 0;) {
        SN_TRY(run_level(plan, level, eliminate_stem));
        free_spaces(plan->crown, plan->crown_count, plan->level_starts[level]);
        free_spaces(plan->branches, plan->branch_count, plan->level_starts[level]);
    }
    for (size_t level = 0; level < plan->level_count; level++)
        SN_TRY(run_level(plan, level, solve_stem));
    return run(plan, plan->branches, plan->branch_count, solve_stem);
}

sinew_status sn_network_solve(sinew_context *context, sn_network *network) {
    schedule plan = {.solver = {network, context->options.simd}, .memory = sn_arena_make(context)};
    size_t threads = (size_t)context->options.threads;
    plan.workers = SN_NEW(&plan.memory, sn_solver_worker, threads);
    SN_TRY(sn_arena_status(&plan.memory));
    for (size_t i = 0; i < threads; i++)
        plan.workers[i].memory = sn_arena_make(context);
    sinew_status status = solve(&plan);
    free_spaces(plan.crown, plan.crown_count, 0);
    free_spaces(plan.branches, plan.branch_count, 0);
    for (size_t i = 0; i < threads; i++)
        sn_arena_free(&plan.workers[i].memory);
    sn_arena_free(&plan.memory);
    return status;
}
