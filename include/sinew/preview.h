/* A picture or a short film of a model and its rig. */
#ifndef SINEW_PREVIEW_H
#define SINEW_PREVIEW_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_preview_options {
    size_t size;
    int side;         /* of each view, 64 to 2048 pixels: 400 */
    const char *clip; /* the name of one of the model's clips, or of a built-in one; may be NULL */
} sinew_preview_options;

SINEW_DEFAULTS(sinew_preview_options, sinew_preview_defaults);

/* Writes by the path's ending:
   - `.png`: a sheet of the model, its skeleton, its weights and the test poses, or of eight moments of `clip`.
     A still model is shown from four sides.
   - `.gif`: a film of `clip`; without one, of the clip that the file is named after, or else the model's first,
     or else a walk, or else a turntable. The camera keeps up with a clip that travels. */
SINEW_API sinew_status sinew_model_save_preview(sinew_context *context, sinew_model *model,
                                                const sinew_preview_options *options, const char *path);

#ifdef __cplusplus
}
#endif
#endif
