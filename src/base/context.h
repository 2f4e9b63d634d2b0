/* Errors, warnings, progress and option reading, for the library's own use. */
#ifndef SN_BASE_CONTEXT_H
#define SN_BASE_CONTEXT_H

#include <assert.h>
#include <stdatomic.h>

#include "sinew/base.h"

#if defined(__MINGW32__)
#define SN_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define SN_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define SN_PRINTF(format_at, values_at)
#endif

#define SN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller. For functions whose memory is in an arena that somebody else frees. */
#define SN_TRY(call)                                                                                                   \
    do {                                                                                                               \
        sinew_status sn_tried = (call);                                                                                \
        if (sn_tried != SINEW_OK)                                                                                      \
            return sn_tried;                                                                                           \
    } while (0)

enum { SN_MESSAGE_SIZE = 2048, SN_MAX_WARNINGS = 64, SN_MAX_THREADS = 256 };

struct sinew_context {
    sinew_context_options options; /* with every default and automatic choice filled in */
    struct sn_pool *pool;
    bool in_parallel;
    atomic_bool cancelled;
    const char *stage;
    char error[SN_MESSAGE_SIZE];
    size_t warning_count;
    struct {
        const char *code;
        char text[SN_MESSAGE_SIZE / 2];
    } warnings[SN_MAX_WARNINGS];
};

/* None of these may be called from a parallel task, except sn_cancelled. */

/* Records the message and returns `status`. */
sinew_status sn_fail(sinew_context *context, sinew_status status, const char *format, ...) SN_PRINTF(3, 4);
sinew_status sn_out_of_memory(sinew_context *context);

/* Puts "`name`: " before a failure's message, unless it starts so already, and returns `status`. */
sinew_status sn_blame(sinew_context *context, sinew_status status, const char *name);

/* `code` is a string literal. */
void sn_warn(sinew_context *context, const char *code, const char *format, ...) SN_PRINTF(3, 4);

/* Each tells the host, and fails if the job is cancelled. `stage` is a string literal: "Weighing". */
sinew_status sn_begin_stage(sinew_context *context, const char *stage);
sinew_status sn_progress(sinew_context *context, float done);

static inline bool sn_cancelled(const sinew_context *context) {
    return atomic_load_explicit(&context->cancelled, memory_order_relaxed);
}

/* Lays as much of the caller's struct as its `size` covers over `defaults`, so that older callers keep working. */
void sn_overlay_options(void *defaults, const void *given);

/* The other way: fills a caller's struct of `size` bytes from one of ours, which starts with its own size. */
void sn_hand_out(void *made, size_t size, const void *value);

#endif
