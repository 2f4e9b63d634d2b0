/* Derives weights that bind a surface to a skeleton. */
#ifndef SINEW_BINDING_H
#define SINEW_BINDING_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_treatment_kind {
    SINEW_TREAT_GUESS = 0,
    SINEW_TREAT_SKIN = 1,     /* bends with the bones inside it, or with the skin beneath */
    SINEW_TREAT_RIGID = 2,    /* wholly on one bone */
    SINEW_TREAT_CLOTH = 3,    /* hangs from the trunk, head or thighs; the arms do not drag it */
    SINEW_TREAT_FOLLOWER = 4, /* has no say in the body's weights, and takes its own from the body */
} sinew_treatment_kind;

/* How one loose piece of a surface is weighted. */
typedef struct sinew_treatment {
    sinew_treatment_kind kind;
    int bone; /* for a rigid piece, the bone's index, or -1 to have it guessed */
} sinew_treatment;

typedef struct sinew_heat_options {
    size_t size;
    int influences;                    /* 4 */
    const sinew_treatment *treatments; /* one for each piece; NULL: guess all */
    sinew_treatment *used_treatments;  /* if not NULL, gets what was done with each piece */
} sinew_heat_options;

SINEW_API sinew_heat_options sinew_heat_defaults(void);

/* Bone heat: each deforming bone warms the surface that it is nearest to and can see, and the warmth spreads.
   Every vertex of the surface's mesh gets a full row, whatever the mesh. Unknown tails are inferred. */
SINEW_API sinew_status sinew_heat_weights(sinew_context *context, const sinew_surface *surface,
                                          const sinew_skeleton *skeleton, const sinew_heat_options *options,
                                          sinew_weights **weights);

#ifdef __cplusplus
}
#endif
#endif
