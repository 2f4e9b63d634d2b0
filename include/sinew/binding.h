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

SINEW_DEFAULTS(sinew_heat_options, sinew_heat_defaults);

/* Bone heat: each deforming bone warms the surface that it is nearest to and can see, and the warmth spreads.
   Every vertex of the surface's mesh gets a full row, whatever the mesh. Unknown tails are inferred. */
SINEW_API sinew_status sinew_heat_weights(sinew_context *context, const sinew_surface *surface,
                                          const sinew_skeleton *skeleton, const sinew_heat_options *options,
                                          sinew_weights **weights);

/* Gives a tail to each bone that has none, as after loading glTF: at the child that it points to, or else where it
   leaves the surface. End markers stay points. `surface` may be NULL; last bones then take after their parents. */
SINEW_API sinew_status sinew_infer_tails(sinew_context *context, sinew_skeleton *skeleton,
                                         const sinew_surface *surface);

/* Weighs some bones again: they get their shares from `fresh`, and the other bones divide the rest as they did in
   `old`. Where no other bone had a share, `fresh` decides. The result is as wide as the wider table. */
SINEW_API sinew_status sinew_merge_weights(sinew_context *context, const sinew_weights *old, const sinew_weights *fresh,
                                           const int *bones, size_t bone_count, sinew_weights **weights);

typedef struct sinew_transfer_options {
    size_t size;
    int influences; /* 4 */
    float distance; /* weights are copied across gaps up to this share of the body's longest side: 0.03 */
    float angle;    /* and where the two surfaces face the same way to within this: 0.61, or 35 degrees */
} sinew_transfer_options;

SINEW_DEFAULTS(sinew_transfer_options, sinew_transfer_defaults);

/* Binds a garment, or another level of detail, to a weighted body in the same model space. Weights are copied where
   it lies close and faces the same way, and filled in smoothly elsewhere. Its pieces do not affect one another. */
SINEW_API sinew_status sinew_transfer_weights(sinew_context *context, const sinew_surface *body,
                                              const sinew_weights *body_weights, const sinew_surface *garment,
                                              const sinew_transfer_options *options, sinew_weights **weights);

#ifdef __cplusplus
}
#endif
#endif
