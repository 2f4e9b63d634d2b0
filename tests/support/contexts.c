/* Contexts that count their memory, and can be made to fail. */
#include <stdlib.h>

#include "base/context.h"
#include "base/system.h"
#include "support/testing.h"

typedef struct ledger {
    atomic_long live_bytes, allocations;
    long failing_allocation; /* counted from 1; 0 for none */
    long reports, cancelling_report;
} ledger;

static void *counted_allocate(void *user, size_t size, size_t alignment) {
    ledger *books = user;
    if (atomic_fetch_add(&books->allocations, 1) + 1 == books->failing_allocation)
        return NULL;
    void *memory = sn_system_allocator().allocate(NULL, size, alignment);
    if (memory)
        atomic_fetch_add(&books->live_bytes, (long)size);
    return memory;
}

static void counted_release(void *user, void *memory, size_t size) {
    atomic_fetch_sub(&((ledger *)user)->live_bytes, (long)size);
    sn_system_allocator().release(NULL, memory, size);
}

static bool counted_progress(void *user, const char *stage, float done) {
    ledger *books = user;
    assert_true(stage && done >= 0 && done <= 1);
    return ++books->reports != books->cancelling_report;
}

static sinew_context *counted_context(ledger *books, int threads) {
    sinew_context_options options = sinew_context_defaults();
    options.allocator = (sinew_allocator){counted_allocate, counted_release, books};
    options.progress = counted_progress;
    options.progress_user = books;
    options.threads = threads;
    sinew_context *context = NULL;
    assert_int_equal(sinew_context_create(&options, &context), SINEW_OK);
    return context;
}

int test_open_context(void **state) {
    *state = counted_context(calloc(1, sizeof(ledger)), 2);
    return 0;
}

int test_close_context(void **state) {
    sinew_context *context = *state;
    ledger *books = context->options.allocator.user;
    sinew_context_destroy(context);
    long leaked = books->live_bytes;
    free(books);
    /* A skip jumps past the test's own clean-up, so tests look for ../shared before they allocate. */
    if (leaked)
        print_error("%ld bytes were not given back\n", leaked);
    return leaked != 0;
}

bool test_warned(const sinew_context *context, const char *code) {
    for (size_t i = 0; i < sinew_context_warning_count(context); i++)
        if (strcmp(sinew_context_warning(context, i).code, code) == 0)
            return true;
    return false;
}

static void run_once(test_job *job, void *data, ledger *books, sinew_status expected) {
    sinew_context *context = counted_context(books, 1);
    sinew_status status = job(context, data);
    if (status != expected || (status != SINEW_OK && !sinew_context_error(context)[0]))
        fail_msg("status %d, not %d, with allocation %ld failing and report %ld cancelling: \"%s\"", status, expected,
                 books->failing_allocation, books->cancelling_report, sinew_context_error(context));
    sinew_context_destroy(context);
    if (books->live_bytes)
        fail_msg("%ld bytes leak with allocation %ld failing and report %ld cancelling", (long)books->live_bytes,
                 books->failing_allocation, books->cancelling_report);
}

void test_sweep(test_job *job, void *data, int points) {
    ledger whole = {0};
    run_once(job, data, &whole, SINEW_OK);
    /* The first allocation is the context's own. */
    for (long at = 2; at <= whole.allocations; at += whole.allocations / points + 1)
        run_once(job, data, &(ledger){.failing_allocation = at}, SINEW_ERROR_MEMORY);
    for (long at = 1; at <= whole.reports; at += whole.reports / points + 1)
        run_once(job, data, &(ledger){.cancelling_report = at}, SINEW_ERROR_CANCELLED);
}
