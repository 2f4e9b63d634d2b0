/* The one parallel loop. */
#ifndef SN_BASE_PARALLEL_H
#define SN_BASE_PARALLEL_H

#include "base/context.h"

/* Does items `begin` up to `end`. `worker` is below sinew_context_threads(), and no two calls that run at once
   share it, so it may pick scratch memory. It must not affect results. */
typedef void sn_range_fn(void *data, size_t begin, size_t end, int worker);

/* Cuts `count` items into ranges of `block`, the same at any thread count, so that sums kept for each range
   (`begin / block`) are reproducible. Ranges start in ascending order. It reports progress, and fails only when
   cancelled, leaving ranges undone. A task must not start another loop. */
sinew_status sn_parallel_for(sinew_context *context, size_t count, size_t block, sn_range_fn *task, void *data);

/* For short work that must not be left half done: it reports nothing and cannot be cancelled. Inside another loop,
   or without a context, it is one range on the caller's thread. */
void sn_parallel_chore(sinew_context *context, size_t count, size_t block, sn_range_fn *task, void *data);

#endif
