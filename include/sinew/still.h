/* Freezes a rigged model in a pose. */
#ifndef SINEW_STILL_H
#define SINEW_STILL_H

#include "model.h"
#include "skinning.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A turn of one bone, on top of the pose that it has, about its own axes. */
typedef struct sinew_bone_turn {
    const char *bone; /* its name, with or without a prefix such as "mixamorig:" */
    sinew_quat rotation;
} sinew_bone_turn;

typedef struct sinew_still_options {
    size_t size;
    const char *clip; /* the name of one of the model's clips, which also sets its morph targets. NULL: at rest. */
    float time;       /* in that clip; past its end, the last pose holds */
    const sinew_bone_turn *turns;
    size_t turn_count;
    sinew_skin_method method;
} sinew_still_options;

SINEW_DEFAULTS(sinew_still_options, sinew_still_defaults);

/* Bakes the pose into positions, normals, tangents and morph targets, which go on working. Skins, clips and the
   bones that carry nothing are removed. */
SINEW_API sinew_status sinew_model_make_still(sinew_context *context, sinew_model *model,
                                              const sinew_still_options *options);

#ifdef __cplusplus
}
#endif
#endif
