#include "weights/table.h"

#include <string.h>

#include "base/maths.h"

sinew_status sinew_weights_create(sinew_context *context, size_t vertex_count, int influences, const uint16_t *bones,
                                  const float *shares, sinew_weights **weights) {
    *weights = NULL;
    if (influences < 1 || influences > SINEW_MAX_INFLUENCES)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "%d influences a vertex were asked for. Choose 1 to %d.",
                       influences, SINEW_MAX_INFLUENCES);
    sinew_weights *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    size_t width = (size_t)influences;
    made->vertex_count = vertex_count;
    made->influences = influences;
    made->bones = sn_arena_allocate(&made->memory, vertex_count, width * sizeof *bones, !bones);
    made->shares = sn_arena_allocate(&made->memory, vertex_count, width * sizeof *shares, !shares);
    if (sn_arena_status(&made->memory) != SINEW_OK) {
        sinew_weights_destroy(made);
        return SINEW_ERROR_MEMORY;
    }
    if (bones)
        memcpy(made->bones, bones, vertex_count * width * sizeof *bones);
    if (shares)
        memcpy(made->shares, shares, vertex_count * width * sizeof *shares);
    *weights = made;
    return SINEW_OK;
}

sinew_status sinew_weights_limited(sinew_context *context, const sinew_weights *source, int influences,
                                   sinew_weights **weights) {
    SN_TRY(sinew_weights_create(context, source->vertex_count, influences, NULL, NULL, weights));
    for (size_t vertex = 0; vertex < source->vertex_count; vertex++) {
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, source, vertex, 1);
        sn_row_store(&row, *weights, vertex);
    }
    return SINEW_OK;
}

void sinew_weights_destroy(sinew_weights *weights) {
    if (weights)
        sn_arena_free(&weights->memory);
}

size_t sinew_weights_vertex_count(const sinew_weights *weights) { return weights->vertex_count; }

int sinew_weights_influences(const sinew_weights *weights) { return weights->influences; }

const uint16_t *sinew_weights_bones(const sinew_weights *weights) { return weights->bones; }

const float *sinew_weights_shares(const sinew_weights *weights) { return weights->shares; }

float sinew_weights_share(const sinew_weights *weights, size_t vertex, int bone) {
    assert(vertex < weights->vertex_count);
    size_t width = (size_t)weights->influences;
    float share = 0;
    for (size_t slot = vertex * width; slot < (vertex + 1) * width; slot++)
        if (weights->bones[slot] == bone)
            share += weights->shares[slot];
    return share;
}

void sn_row_add(sn_row *row, int bone, float share) {
    if (!(share > 0) || !isfinite(share))
        return;
    int weakest = 0;
    for (int i = 0; i < row->count; i++) {
        if (row->bones[i] == bone) {
            row->shares[i] += share;
            return;
        }
        if (row->shares[i] < row->shares[weakest])
            weakest = i;
    }
    if (row->count == SN_ROW_CAPACITY && share <= row->shares[weakest])
        return;
    int slot = row->count < SN_ROW_CAPACITY ? row->count++ : weakest;
    row->bones[slot] = (uint16_t)bone;
    row->shares[slot] = share;
}

void sn_row_add_vertex(sn_row *row, const sinew_weights *weights, size_t vertex, float factor) {
    size_t width = (size_t)weights->influences;
    for (size_t slot = vertex * width; slot < (vertex + 1) * width; slot++)
        sn_row_add(row, weights->bones[slot], weights->shares[slot] * factor);
}

float sn_row_share(const sn_row *row, int bone) {
    for (int i = 0; i < row->count; i++)
        if (row->bones[i] == bone)
            return row->shares[i];
    return 0;
}

void sn_row_finish(sn_row *row, int limit) {
    for (int i = 1; i < row->count; i++) {
        uint16_t bone = row->bones[i];
        float share = row->shares[i];
        int to = i;
        for (; to > 0 && (row->shares[to - 1] < share || (row->shares[to - 1] == share && row->bones[to - 1] > bone));
             to--) {
            row->bones[to] = row->bones[to - 1];
            row->shares[to] = row->shares[to - 1];
        }
        row->bones[to] = bone;
        row->shares[to] = share;
    }
    row->count = sn_min_int(row->count, limit);
    /* In doubles, so that the rounded shares sum to 1 as closely as glTF demands. */
    double sum = 0;
    for (int i = 0; i < row->count; i++)
        sum += row->shares[i];
    if (fabs(sum - 1) <= 1e-7) /* finishing twice changes nothing */
        return;
    for (int i = 0; i < row->count; i++)
        row->shares[i] = (float)(row->shares[i] / sum);
}

void sn_row_store(sn_row *row, sinew_weights *weights, size_t vertex) {
    sn_row_finish(row, weights->influences);
    size_t first = vertex * (size_t)weights->influences;
    for (int i = 0; i < weights->influences; i++) {
        bool used = i < row->count && row->shares[i] > 0;
        weights->bones[first + (size_t)i] = used ? row->bones[i] : 0;
        weights->shares[first + (size_t)i] = used ? row->shares[i] : 0;
    }
}
