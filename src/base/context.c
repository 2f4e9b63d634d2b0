#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/pool.h"
#include "base/system.h"

const char *sinew_version(void) { return SINEW_VERSION; }

void sinew_context_defaults_into(sinew_context_options *made, size_t size) {
    sinew_context_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

void sn_overlay_options(void *defaults, const void *given) {
    if (!given)
        return;
    size_t ours = *(const size_t *)defaults, theirs = *(const size_t *)given;
    assert(theirs >= sizeof(size_t) && "options must come from their defaults function");
    memcpy(defaults, given, theirs < ours ? theirs : ours);
    *(size_t *)defaults = ours;
}

void sn_hand_out(void *made, size_t size, const void *value) {
    assert(size >= sizeof(size_t) && "pass the size of the struct");
    size_t ours = *(const size_t *)value;
    memset(made, 0, size);
    memcpy(made, value, size < ours ? size : ours);
    *(size_t *)made = size;
}

static sinew_simd best_simd(void) {
    static const sinew_simd fastest_first[] = {SINEW_SIMD_AVX2, SINEW_SIMD_SSE2, SINEW_SIMD_NEON};
    for (size_t i = 0; i < SN_COUNT(fastest_first); i++)
        if (sn_system_has_simd(fastest_first[i]))
            return fastest_first[i];
    return SINEW_SIMD_SCALAR;
}

sinew_status sinew_context_create(const sinew_context_options *options, sinew_context **context) {
    *context = NULL;
    sinew_context_options chosen = sinew_context_defaults();
    sn_overlay_options(&chosen, options);
    if (chosen.threads < 0 || !chosen.allocator.allocate != !chosen.allocator.release)
        return SINEW_ERROR_ARGUMENT;
    if (!chosen.allocator.allocate)
        chosen.allocator = sn_system_allocator();
    if (chosen.threads == 0)
        chosen.threads = sn_system_cores();
    if (chosen.threads > SN_MAX_THREADS)
        chosen.threads = SN_MAX_THREADS;
    if (chosen.simd == SINEW_SIMD_BEST)
        chosen.simd = best_simd();
    if (!sn_system_has_simd(chosen.simd))
        return SINEW_ERROR_UNSUPPORTED;

    sinew_context *made = chosen.allocator.allocate(chosen.allocator.user, sizeof *made, _Alignof(sinew_context));
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->options = chosen;
    made->pool = NULL;
    made->in_parallel = false;
    atomic_init(&made->cancelled, false);
    sinew_context_reset(made);
    *context = made;
    return SINEW_OK;
}

void sinew_context_destroy(sinew_context *context) {
    if (!context)
        return;
    sn_pool_destroy(context->pool);
    context->options.allocator.release(context->options.allocator.user, context, sizeof *context);
}

int sinew_context_threads(const sinew_context *context) { return context->options.threads; }

sinew_simd sinew_context_simd(const sinew_context *context) { return context->options.simd; }

void sinew_context_cancel(sinew_context *context) { atomic_store(&context->cancelled, true); }

const char *sinew_context_error(const sinew_context *context) { return context->error; }

size_t sinew_context_warning_count(const sinew_context *context) { return context->warning_count; }

sinew_warning sinew_context_warning(const sinew_context *context, size_t index) {
    assert(index < context->warning_count);
    return (sinew_warning){context->warnings[index].code, context->warnings[index].text};
}

void sinew_context_reset(sinew_context *context) {
    atomic_store(&context->cancelled, false);
    context->stage = "Working";
    context->error[0] = '\0';
    context->warning_count = 0;
}

/* A message that is too long is cut between characters, so that it stays UTF-8. */
static void format_message(char *text, size_t capacity, const char *format, va_list values) {
    if (vsnprintf(text, capacity, format, values) < (int)capacity)
        return;
    size_t end = capacity - sizeof "...";
    while (end > 0 && ((unsigned char)text[end] & 0xC0) == 0x80)
        end--;
    memcpy(text + end, "...", sizeof "...");
}

sinew_status sn_fail(sinew_context *context, sinew_status status, const char *format, ...) {
    char text[SN_MESSAGE_SIZE]; /* the values may include the old message */
    va_list values;
    va_start(values, format);
    format_message(text, sizeof text, format, values);
    va_end(values);
    memcpy(context->error, text, strlen(text) + 1);
    return status;
}

sinew_status sn_out_of_memory(sinew_context *context) {
    return sn_fail(context, SINEW_ERROR_MEMORY, "out of memory. Close other programs, or use a smaller model.");
}

sinew_status sn_blame(sinew_context *context, sinew_status status, const char *name) {
    size_t length = strlen(name);
    if (status == SINEW_OK || (strncmp(context->error, name, length) == 0 && context->error[length] == ':'))
        return status;
    return sn_fail(context, status, "%s: %s", name, context->error);
}

void sn_warn(sinew_context *context, const char *code, const char *format, ...) {
    char text[sizeof context->warnings[0].text];
    va_list values;
    va_start(values, format);
    format_message(text, sizeof text, format, values);
    va_end(values);
    size_t of_this_kind = 0;
    for (size_t i = 0; i < context->warning_count; i++) {
        if (strcmp(context->warnings[i].text, text) == 0)
            return;
        of_this_kind += strcmp(context->warnings[i].code, code) == 0;
    }
    /* A flood of one kind must not crowd out the others. */
    if (context->warning_count == SN_MAX_WARNINGS || of_this_kind >= SN_MAX_WARNINGS / 4)
        return;
    context->warnings[context->warning_count].code = code;
    memcpy(context->warnings[context->warning_count++].text, text, strlen(text) + 1);
}

sinew_status sn_begin_stage(sinew_context *context, const char *stage) {
    context->stage = stage;
    return sn_progress(context, 0);
}

sinew_status sn_progress(sinew_context *context, float done) {
    if (context->options.progress && !context->options.progress(context->options.progress_user, context->stage, done))
        sinew_context_cancel(context);
    return sn_cancelled(context) ? sn_fail(context, SINEW_ERROR_CANCELLED, "cancelled.") : SINEW_OK;
}
