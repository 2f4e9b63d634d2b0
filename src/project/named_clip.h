/* The clip that a user means by a name. */
#ifndef SN_PROJECT_NAMED_CLIP_H
#define SN_PROJECT_NAMED_CLIP_H

#include "sinew/animation.h"
#include "sinew/builtin.h"

/* One of the model's clips, or else a built-in one played in place. The error lists the choices. */
sinew_status sn_named_clip(sinew_context *context, const sinew_model *model, const char *name, sinew_clip **clip);

#endif
