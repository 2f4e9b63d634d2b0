/* Weights from the capsules around bones. */
#ifndef SINEW_ENVELOPE_H
#define SINEW_ENVELOPE_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 1 inside the bone's radius, decaying quadratically to 0 over its `distance`. The envelope's weight is left out. */
SINEW_API float sinew_envelope_falloff(const sinew_bone *bone, sinew_vec3 point);

/* Fits radii and distance to the surface, for each deforming bone whose radii are both 0. Such a bone also gets a
   tail if it has none. */
SINEW_API sinew_status sinew_fit_envelopes(sinew_context *context, sinew_skeleton *skeleton,
                                           const sinew_surface *surface);

typedef struct sinew_envelope_options {
    size_t size;
    int influences; /* 4 */
} sinew_envelope_options;

SINEW_DEFAULTS(sinew_envelope_options, sinew_envelope_defaults);

/* Shares are falloff times the envelope's weight. Envelopes that are not set are fitted first, and a vertex that
   none reaches follows the nearest, so every vertex of the surface's mesh gets a full row. */
SINEW_API sinew_status sinew_envelope_weights(sinew_context *context, const sinew_surface *surface,
                                              const sinew_skeleton *skeleton, const sinew_envelope_options *options,
                                              sinew_weights **weights);

#ifdef __cplusplus
}
#endif
#endif
