/* Runs a batch: a thread for each core, each taking the next model with a context of its own. */
#include <pthread.h>
#include <stdlib.h>

#include "cli/batch.h"

typedef struct batch {
    cli start; /* what each item begins from: a copy, since saying a line changes `run` */
    const batch_item *items;
    size_t count;
    batch_job *job;
    const void *data;
    int threads_each;

    pthread_mutex_t lock; /* for all below */
    cli *run;
    size_t next, finished, printed;
    char **reports; /* of items that finished before their turn */
    size_t outcomes[BATCH_SKIPPED + 1];
} batch;

static bool carry_on(void *user, const char *stage, float done) {
    (void)user, (void)stage, (void)done;
    return !cli_interrupted();
}

/* Gives the item's JSON line, or an empty one, in `report`. */
static int run_item(const batch *all, const batch_item *item, char **report) {
    size_t size;
    cli run = all->start;
    run.texts = NULL;
    run.text_count = 0;
    run.warnings = NULL;
    run.quiet = true; /* the batch says one line for it */
    run.reports = open_memstream(report, &size);
    sinew_context_options options = sinew_context_defaults();
    options.threads = all->threads_each;
    options.progress = carry_on;
    int outcome = CLI_FAILED;
    if (run.reports && sinew_context_create(&options, &run.context) == SINEW_OK) {
        outcome = all->job(&run, item, all->data);
        sinew_context_destroy(run.context);
    }
    if (run.reports)
        fclose(run.reports);
    cli_free_texts(&run);
    return outcome;
}

static void record(batch *all, size_t index, int outcome, char *report) {
    static const char *const words[] = {[CLI_DONE] = "done",
                                        [CLI_FAILED] = "FAILED",
                                        [BATCH_DOUBTFUL] = "done, but doubtful",
                                        [BATCH_SKIPPED] = "skipped, as its output is there"};
    if (outcome != CLI_FAILED || !cli_interrupted()) { /* one that was cancelled is still to go */
        all->outcomes[outcome]++;
        cli_say(all->run, "[%zu/%zu] %s: %s", ++all->finished, all->count, all->items[index].model, words[outcome]);
    }
    all->reports[index] = report ? report : calloc(1, 1);
    for (; all->printed < all->count && all->reports[all->printed]; all->printed++) {
        fputs(all->reports[all->printed], stdout);
        free(all->reports[all->printed]);
    }
    fflush(stdout);
}

static void *work(void *data) {
    batch *all = data;
    pthread_mutex_lock(&all->lock);
    while (all->next < all->count && !cli_interrupted()) {
        size_t index = all->next++;
        char *report = NULL;
        pthread_mutex_unlock(&all->lock);
        int outcome = run_item(all, &all->items[index], &report);
        pthread_mutex_lock(&all->lock);
        record(all, index, outcome, report);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

int batch_run(cli *run, const batch_item *items, size_t count, batch_job *job, const void *data) {
    int cores = sinew_context_threads(run->context), workers = count < (size_t)cores ? (int)count : cores, started = 0;
    batch all = {*run,
                 items,
                 count,
                 job,
                 data,
                 cores / workers,
                 PTHREAD_MUTEX_INITIALIZER,
                 run,
                 .reports = calloc(count, sizeof(char *))};
    pthread_t *threads = calloc((size_t)workers, sizeof *threads);
    if (all.reports && threads) {
        while (started < workers - 1 && pthread_create(&threads[started], NULL, work, &all) == 0)
            started++;
        work(&all);
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
    free(all.reports);
    cli_say(run, "%zu of %zu models done in %.1f s (%zu doubtful), %zu skipped, %zu failed.",
            all.outcomes[CLI_DONE] + all.outcomes[BATCH_DOUBTFUL], count, cli_seconds() - run->started,
            all.outcomes[BATCH_DOUBTFUL], all.outcomes[BATCH_SKIPPED], all.outcomes[CLI_FAILED]);
    if (all.finished < count)
        cli_say(run, "Stopped with %zu to go. Add --skip-existing to go on from here.", count - all.finished);
    return all.outcomes[CLI_FAILED] || all.finished < count ? CLI_FAILED : CLI_DONE;
}
