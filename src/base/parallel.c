#include "base/parallel.h"

#include "base/pool.h"

typedef struct loop {
    sinew_context *context;
    sn_range_fn *task;
    void *data;
    size_t count, block;
    bool worker_0_is_caller; /* only the caller's thread may report progress */
    atomic_size_t next;
} loop;

static void claim_ranges(void *data, int worker) {
    loop *job = data;
    bool reports = worker == 0 && job->worker_0_is_caller && job->context->options.progress;
    while (!sn_cancelled(job->context)) {
        size_t begin = atomic_fetch_add_explicit(&job->next, job->block, memory_order_relaxed);
        if (begin >= job->count)
            return;
        size_t end = job->count - begin < job->block ? job->count : begin + job->block;
        job->task(job->data, begin, end, worker);
        if (reports)
            (void)sn_progress(job->context, (float)end / (float)job->count);
    }
}

sinew_status sn_parallel_for(sinew_context *context, size_t count, size_t block, sn_range_fn *task, void *data) {
    assert(block > 0 && !context->in_parallel);
    const sinew_context_options *options = &context->options;
    bool shared = options->threads > 1 && count > block, hosted = shared && options->scheduler.run;
    if (shared && !hosted && !context->pool) {
        context->pool = sn_pool_create(&options->allocator, options->threads);
        shared = context->pool != NULL; /* one thread gives the same result */
    }
    loop job = {context, task, data, count, block, !hosted, 0};
    context->in_parallel = true;
    if (hosted)
        options->scheduler.run(options->scheduler.user, claim_ranges, &job, options->threads);
    else if (shared)
        sn_pool_share(context->pool, claim_ranges, &job);
    else
        claim_ranges(&job, 0);
    context->in_parallel = false;
    return hosted || sn_cancelled(context) ? sn_progress(context, 1) : SINEW_OK;
}
