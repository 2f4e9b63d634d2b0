/* The table of which bones move each vertex. */
#ifndef SINEW_WEIGHTS_H
#define SINEW_WEIGHTS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_MAX_INFLUENCES 8

/* The same number of slots for each vertex. A slot holds a bone's index and its share. In a table that Sinew made,
   shares are sorted, strongest first, and sum to 1; an unused slot has bone 0 and share 0. */
typedef struct sinew_weights sinew_weights;

/* `bones` and `shares` hold vertex_count * influences values and are copied as they are; NULL gives zeros. */
SINEW_API sinew_status sinew_weights_create(sinew_context *context, size_t vertex_count, int influences,
                                            const uint16_t *bones, const float *shares, sinew_weights **weights);

/* A copy that keeps each vertex's strongest `influences` bones, sorted and summing to 1. An empty row stays so. */
SINEW_API sinew_status sinew_weights_limited(sinew_context *context, const sinew_weights *source, int influences,
                                             sinew_weights **weights);
SINEW_API void sinew_weights_destroy(sinew_weights *weights);

SINEW_API size_t sinew_weights_vertex_count(const sinew_weights *weights);
SINEW_API int sinew_weights_influences(const sinew_weights *weights);
SINEW_API const uint16_t *sinew_weights_bones(const sinew_weights *weights);
SINEW_API const float *sinew_weights_shares(const sinew_weights *weights);

/* One bone's share of one vertex. */
SINEW_API float sinew_weights_share(const sinew_weights *weights, size_t vertex, int bone);

#ifdef __cplusplus
}
#endif
#endif
