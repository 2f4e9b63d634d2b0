/* One job on many models, spread over the cores. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "cli/cli.h"

typedef struct batch_item {
    const char *model;
    const char *stem; /* its outputs' path without their ending; no two items share one */
} batch_item;

enum { BATCH_DOUBTFUL = 3, BATCH_SKIPPED = 4 };

/* Gets a run of its own. Returns CLI_DONE, CLI_FAILED or one of the above. */
typedef int batch_job(cli *run, const batch_item *item, const void *data);

/* Whether the operands or -o ask for more than one output. */
bool batch_is_wanted(const cli *run);

/* Lists the operands, and the models in and below those that are folders. The caller frees `items`. */
int batch_list(cli *run, batch_item **items, size_t *count);

/* Carries on past a failure, prints the reports in the items' order and then a summary, and returns an exit code. */
int batch_run(cli *run, const batch_item *items, size_t count, batch_job *job, const void *data);

#endif
