/* Clips made from a skeleton's own proportions. */
#ifndef SINEW_BUILTIN_H
#define SINEW_BUILTIN_H

#include "anatomy.h"
#include "clip.h"
#include "twist.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_builtin_options {
    size_t size;
    bool in_place; /* false: a gait travels one stride in each loop */
    sinew_far_end far_end;
} sinew_builtin_options;

SINEW_DEFAULTS(sinew_builtin_options, sinew_builtin_defaults);

/* People have idle, walk, run, jump and wave; animals idle, walk, trot and gallop. NULL past the last. */
SINEW_API const char *sinew_builtin_name(sinew_body_plan plan, size_t index);

/* A looping clip for any skeleton that is recognised as a person's or an animal's. */
SINEW_API sinew_status sinew_builtin_clip(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                                          const sinew_builtin_options *options, sinew_clip **clip);

#ifdef __cplusplus
}
#endif
#endif
