/* Puts a rigged model on another model's skeleton. */
#ifndef SINEW_FIT_H
#define SINEW_FIT_H

#include "model.h"
#include "twist.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_fit_options {
    size_t size;
    bool keep_proportions; /* false. The target's joints move to the mesh, which is only posed. */
    sinew_far_end far_end;
} sinew_fit_options;

SINEW_DEFAULTS(sinew_fit_options, sinew_fit_defaults);

/* A copy of a rigged model on the target's skeleton, whose names, hierarchy and node transforms it has exactly. The
   mesh is posed and stretched onto the joints, and its weights go over by role and onto the twist bones. Both must
   be people, or both animals. It has no clips for bones. */
SINEW_API sinew_status sinew_model_fit(sinew_context *context, const sinew_model *model, const sinew_model *target,
                                       const sinew_fit_options *options, sinew_model **fitted);

#ifdef __cplusplus
}
#endif
#endif
