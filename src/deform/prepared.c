/* Sorts vertices by their sets of bones, so that a block reads each bone once for all its lanes. A block that spans
   two sets takes their union, which needs no padding and keeps the order a plain permutation. */
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "deform/skinning.h"

_Static_assert(SINEW_SKIN_BLOCK == SN_LANES, "a block fills the lanes");

enum { STILL_BONE = UINT16_MAX };

typedef struct sorted_vertex {
    uint16_t bones[SINEW_MAX_INFLUENCES]; /* ascending, then zeros */
    uint32_t vertex;
    int count;
} sorted_vertex;

/* Keeps `set` ascending and without repeats. Returns its new size. */
static int insert_bone(uint16_t *set, int count, uint16_t bone) {
    int at = 0;
    while (at < count && set[at] < bone)
        at++;
    if (at < count && set[at] == bone)
        return count;
    memmove(&set[at + 1], &set[at], (size_t)(count - at) * sizeof *set);
    set[at] = bone;
    return count + 1;
}

/* 0 for a vertex that stays. */
static float share_factor(const sinew_influences *influences, size_t vertex) {
    const float *shares = sn_strided(influences->shares, influences->share_stride, vertex);
    float total = 0;
    for (int i = 0; i < influences->count; i++)
        total += shares[i];
    return total > SN_LEAST_TOTAL_SHARE ? 1 / total : 0;
}

static sorted_vertex describe(const sinew_influences *influences, size_t vertex) {
    sorted_vertex sorted = {.vertex = (uint32_t)vertex};
    const uint16_t *bones = sn_strided(influences->bones, influences->bone_stride, vertex);
    const float *shares = sn_strided(influences->shares, influences->share_stride, vertex);
    if (share_factor(influences, vertex) == 0)
        return (sorted_vertex){{STILL_BONE}, sorted.vertex, 1};
    for (int i = 0; i < influences->count; i++)
        if (shares[i] != 0)
            sorted.count = insert_bone(sorted.bones, sorted.count, bones[i]);
    return sorted;
}

static int by_bones(const void *left, const void *right) {
    const sorted_vertex *a = left, *b = right;
    for (int i = 0; i < SINEW_MAX_INFLUENCES; i++)
        if (a->bones[i] != b->bones[i])
            return a->bones[i] - b->bones[i];
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static int block_bones(const sorted_vertex *sorted, size_t vertex_count, size_t block, uint16_t *set) {
    int count = 0;
    for (size_t at = block * SN_LANES; at < sn_min_size((block + 1) * SN_LANES, vertex_count); at++)
        for (int i = 0; i < sorted[at].count; i++)
            count = insert_bone(set, count, sorted[at].bones[i]);
    return count;
}

/* Returns the lane's place in the row after the last one written. */
static float *copy_to_lane(float *lane, const void *items, size_t stride, size_t vertex, int width) {
    for (int i = 0; items && i < width; i++, lane += SN_LANES)
        *lane = ((const float *)sn_strided(items, stride, vertex))[i];
    return lane;
}

static sinew_status list_runs(sinew_prepared_skin *prepared, const sorted_vertex *sorted) {
    sn_arena *memory = &prepared->memory;
    sn_skin_run next = {0};
    size_t last_count = 0;
    for (; next.first_vertex < prepared->vertex_count; next.first_vertex += SN_LANES) {
        if (!SN_RESERVE(memory, prepared->bones, next.first_bone + SN_MOST_RUN_BONES))
            return sn_arena_status(memory);
        uint16_t *set = &prepared->bones[next.first_bone];
        size_t count = (size_t)block_bones(sorted, prepared->vertex_count, next.first_vertex / SN_LANES, set);
        if (count != last_count || memcmp(set - count, set, count * sizeof *set) != 0) {
            if (!SN_PUSH(memory, prepared->runs, prepared->run_count, next))
                return sn_arena_status(memory);
            next.first_bone += last_count = count;
        }
        next.first_float += ((size_t)prepared->vertex_rows + count) * SN_LANES;
    }
    if (SN_RESERVE(memory, prepared->runs, prepared->run_count + 1))
        prepared->runs[prepared->run_count] = next;
    prepared->rows = SN_NEW(memory, float, next.first_float);
    return sn_arena_status(memory);
}

const sn_skin_run *sn_find_run(const sinew_prepared_skin *prepared, size_t vertex) {
    const sn_skin_run *run = prepared->runs;
    for (size_t count = prepared->run_count; count > 1; count -= count / 2)
        if (run[count / 2].first_vertex <= vertex)
            run += count / 2;
    return run;
}

static void fill_lane(sinew_prepared_skin *prepared, const sinew_influences *influences, const sinew_vertices *rest,
                      size_t place, size_t vertex) {
    const sn_skin_run *run = sn_find_run(prepared, place);
    size_t start = run->first_bone, bone_count = run[1].first_bone - start;
    float *lane = &prepared->rows[sn_block_start(prepared, run, place) + place % SN_LANES];
    lane = copy_to_lane(lane, rest->positions, rest->position_stride, vertex, 3);
    lane = copy_to_lane(lane, rest->normals, rest->normal_stride, vertex, 3);
    lane = copy_to_lane(lane, rest->tangents, rest->tangent_stride, vertex, 4);
    prepared->remap[vertex] = (uint32_t)place;

    float factor = share_factor(influences, vertex);
    if (factor == 0) {
        lane[(bone_count - 1) * SN_LANES] = 1; /* STILL_BONE sorts last */
        return;
    }
    const uint16_t *bones = sn_strided(influences->bones, influences->bone_stride, vertex);
    const float *shares = sn_strided(influences->shares, influences->share_stride, vertex);
    for (size_t term = 0; term < bone_count; term++)
        for (int i = 0; i < influences->count; i++)
            if (bones[i] == prepared->bones[start + term])
                lane[term * SN_LANES] += shares[i] * factor;
}

static sinew_status prepare(sinew_prepared_skin *prepared, sinew_influences influences, sinew_vertices rest) {
    sn_arena *memory = &prepared->memory;
    size_t count = prepared->vertex_count;
    sorted_vertex *sorted = SN_NEW_UNCLEARED(memory, sorted_vertex, count);
    prepared->remap = SN_NEW_UNCLEARED(memory, uint32_t, count);
    SN_TRY(sn_arena_status(memory));
    SN_TRY(sn_begin_stage(memory->context, "Sorting vertices"));
    for (size_t vertex = 0; vertex < count; vertex++)
        sorted[vertex] = describe(&influences, vertex);
    qsort(sorted, count, sizeof *sorted, by_bones);
    SN_TRY(sn_progress(memory->context, 0.7f));

    SN_TRY(list_runs(prepared, sorted));
    for (size_t place = 0; place < count; place++)
        fill_lane(prepared, &influences, &rest, place, sorted[place].vertex);
    sn_arena_release(memory, sorted);
    return SINEW_OK;
}

sinew_status sinew_prepared_skin_create(sinew_context *context, const sinew_influences *influences,
                                        const sinew_vertices *rest, size_t vertex_count,
                                        sinew_prepared_skin **prepared) {
    assert(rest->positions || vertex_count == 0);
    *prepared = NULL;
    if (vertex_count > UINT32_MAX)
        return sn_fail(context, SINEW_ERROR_LIMIT, "the mesh has over 2^32 vertices. Prepare it in parts.");
    if (influences->count < 1 || influences->count > SINEW_MAX_INFLUENCES)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a vertex cannot have %d influences. Give 1 to %d.",
                       influences->count, SINEW_MAX_INFLUENCES);
    sinew_prepared_skin *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->vertex_count = vertex_count;
    made->has_normals = rest->normals;
    made->has_tangents = rest->tangents;
    made->vertex_rows = 3 + (rest->normals ? 3 : 0) + (rest->tangents ? 4 : 0);
    sinew_status status = prepare(made, sn_spelt_influences(influences), sn_spelt_vertices(rest));
    if (status == SINEW_OK)
        *prepared = made;
    else
        sinew_prepared_skin_destroy(made);
    return status;
}

void sinew_prepared_skin_destroy(sinew_prepared_skin *prepared) {
    if (prepared)
        sn_arena_free(&prepared->memory);
}

const uint32_t *sinew_prepared_skin_remap(const sinew_prepared_skin *prepared) { return prepared->remap; }
