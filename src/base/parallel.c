#include "base/parallel.h"

#include "base/pool.h"

typedef struct loop {
    sinew_context *context;
    sn_range_fn *task;
    void *data;
    size_t count, block;
    bool is_chore;
    bool is_hosted; /* then no worker is known to be the caller's thread, which alone may report progress */
    atomic_size_t next;
} loop;

static void claim_ranges(void *data, int worker) {
    loop *job = data;
    bool reports = worker == 0 && !job->is_hosted && !job->is_chore && job->context->options.progress;
    while (job->is_chore || !sn_cancelled(job->context)) {
        size_t begin = atomic_fetch_add_explicit(&job->next, job->block, memory_order_relaxed);
        if (begin >= job->count)
            return;
        size_t end = job->count - begin < job->block ? job->count : begin + job->block;
        job->task(job->data, begin, end, worker);
        if (reports)
            (void)sn_progress(job->context, (float)end / (float)job->count);
    }
}

static void share_out(loop *job) {
    sinew_context *context = job->context;
    const sinew_context_options *options = &context->options;
    bool shared = options->threads > 1 && job->count > job->block;
    job->is_hosted = shared && options->scheduler.run;
    if (shared && !job->is_hosted && !context->pool) {
        context->pool = sn_pool_create(&options->allocator, options->threads);
        shared = context->pool != NULL; /* one thread gives the same result */
    }
    context->in_parallel = true;
    if (job->is_hosted)
        options->scheduler.run(options->scheduler.user, claim_ranges, job, options->threads);
    else if (shared)
        sn_pool_share(context->pool, claim_ranges, job);
    else
        claim_ranges(job, 0);
    context->in_parallel = false;
}

sinew_status sn_parallel_for(sinew_context *context, size_t count, size_t block, sn_range_fn *task, void *data) {
    assert(block > 0 && !context->in_parallel);
    loop job = {context, task, data, count, block};
    share_out(&job);
    return job.is_hosted || sn_cancelled(context) ? sn_progress(context, 1) : SINEW_OK;
}

void sn_parallel_chore(sinew_context *context, size_t count, size_t block, sn_range_fn *task, void *data) {
    if (context && count > block && !context->in_parallel)
        share_out(&(loop){context, task, data, count, block, .is_chore = true});
    else
        task(data, 0, count, 0);
}
