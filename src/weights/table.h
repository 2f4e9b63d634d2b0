/* The inside of sinew_weights, and one vertex's row while it is worked on. */
#ifndef SN_WEIGHTS_TABLE_H
#define SN_WEIGHTS_TABLE_H

#include "base/arena.h"
#include "sinew/weights.h"

struct sinew_weights {
    sn_arena memory;
    size_t vertex_count;
    int influences;
    uint16_t *bones;
    float *shares;
};

enum { SN_ROW_CAPACITY = 32 };

/* Distinct bones with positive shares, in no order and of any sum. Start one with `count` 0. */
typedef struct sn_row {
    int count;
    uint16_t bones[SN_ROW_CAPACITY];
    float shares[SN_ROW_CAPACITY];
} sn_row;

/* Ignores a share that is not positive. A full row gives up its weakest bone for a stronger one. */
void sn_row_add(sn_row *row, int bone, float share);

/* Adds a vertex's shares, times `factor`. */
void sn_row_add_vertex(sn_row *row, const sinew_weights *weights, size_t vertex, float factor);

float sn_row_share(const sn_row *row, int bone);

/* Sorts, strongest first and equals by index, keeps at most `limit`, and makes the sum 1. */
void sn_row_finish(sn_row *row, int limit);

/* Finishes the row for the table's width, and writes it. */
void sn_row_store(sn_row *row, sinew_weights *weights, size_t vertex);

#endif
