#include "weights/spread.h"

#include <string.h>

#include "base/parallel.h"

enum { BLOCK = 4096 };

/* Where more bones tie than there are slots, lowering by the first loser would leave nothing. */
#define MOST_LOWERING 0.9f

typedef struct trimming {
    const sinew_surface *surface;
    const sinew_weights *table;
    float least_ratio;
    sinew_weights *weights;
} trimming;

sinew_weights *sn_new_slot_table(sn_arena *arena, const sinew_surface *surface) {
    size_t slots = surface->vertex_count * SN_NETWORK_SLOTS;
    sinew_weights table = {.vertex_count = surface->vertex_count,
                           .influences = SN_NETWORK_SLOTS,
                           .bones = SN_NEW_UNCLEARED(arena, uint16_t, slots),
                           .shares = SN_NEW_UNCLEARED(arena, float, slots)};
    return SN_COPY(arena, sinew_weights, &table, 1);
}

sinew_status sn_spread(sinew_context *context, const sinew_surface *surface, const sn_link *links, size_t link_count,
                       sinew_weights *table) {
    SN_TRY(sn_begin_stage(context, "Weighing"));
    sn_arena scratch = sn_arena_make(context);
    sn_network network = {.terminals = table->bones, .values = table->shares};
    sinew_status status = sn_network_from_surface(&scratch, surface, links, link_count, &network);
    if (status == SINEW_OK)
        status = sn_network_solve(context, &network);
    sn_arena_free(&scratch);
    return status;
}

static void trim_rows(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const trimming *job = data;
    int limit = job->weights->influences;
    for (size_t vertex = begin; vertex < end; vertex++) {
        size_t first = vertex * SN_NETWORK_SLOTS;
        sn_row row;
        memcpy(row.bones, job->table->bones + first, SN_NETWORK_SLOTS * sizeof *row.bones);
        memcpy(row.shares, job->table->shares + first, SN_NETWORK_SLOTS * sizeof *row.shares);
        for (row.count = 0; row.count < SN_NETWORK_SLOTS && row.shares[row.count] > 0;)
            row.count++;
        sn_row_finish(&row, SN_NETWORK_SLOTS);
        float lowering = sn_clamp(row.count > limit ? row.shares[limit] : 0, job->least_ratio * row.shares[0],
                                  MOST_LOWERING * row.shares[0]);
        int kept = 0;
        for (; kept < row.count && row.shares[kept] > lowering; kept++)
            row.shares[kept] -= lowering;
        row.count = kept;
        sn_row_store(&row, job->weights, job->surface->source_of[vertex]);
    }
}

static void copy_to_twins(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const trimming *job = data;
    sinew_weights *weights = job->weights;
    size_t width = (size_t)weights->influences;
    for (size_t vertex = begin; vertex < end; vertex++) {
        size_t first = job->surface->source_of[job->surface->welded_of[vertex]];
        for (size_t slot = 0; slot < width && first != vertex; slot++) {
            weights->bones[vertex * width + slot] = weights->bones[first * width + slot];
            weights->shares[vertex * width + slot] = weights->shares[first * width + slot];
        }
    }
}

sinew_status sn_keep_strongest(sinew_context *context, const sinew_surface *surface, const sinew_weights *table,
                               float least_ratio, sinew_weights *weights) {
    trimming job = {surface, table, least_ratio, weights};
    SN_TRY(sn_parallel_for(context, surface->vertex_count, BLOCK, trim_rows, &job));
    bool has_twins = surface->source_count > surface->vertex_count;
    return has_twins ? sn_parallel_for(context, surface->source_count, BLOCK, copy_to_twins, &job) : SINEW_OK;
}
