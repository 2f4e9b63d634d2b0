/* One run of `sinew animate`: the clips that it has gathered for the model so far. */
#ifndef CLI_ANIMATE_H
#define CLI_ANIMATE_H

#include "cli/cli.h"

typedef struct animating {
    cli *run;
    const char *output;
    const sinew_skeleton *skeleton;
    sinew_retarget_options options;
    sinew_clip **clips;
    const char **origins; /* for each clip, its file; NULL for a built-in one */
    size_t count;
    const char *passed_over; /* the names that --only refused */
    json_object *sources;    /* for the report: each file's convention and mapping */
} animating;

/* Adds the clips of a file, of a folder, or of a built-in name. Returns an exit code, and has reported a failure. */
int animate_gather(animating *job, const char *operand);

#endif
