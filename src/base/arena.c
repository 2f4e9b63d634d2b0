#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"

/* Stands before each allocation. */
typedef struct sn_block {
    _Alignas(SN_ALIGNMENT) struct sn_block *older;
    struct sn_block *newer;
    size_t bytes; /* after this header */
} sn_block;

static void release_block(const sinew_context *context, sn_block *block) {
    const sinew_allocator *allocator = &context->options.allocator;
    allocator->release(allocator->user, block, sizeof *block + block->bytes);
}

void sn_arena_free(sn_arena *arena) {
    const sinew_context *context = arena->context;
    sn_block *block = arena->newest;
    arena->newest = NULL;
    arena->failed = false;
    while (block) {
        sn_block *older = block->older;
        release_block(context, block);
        block = older;
    }
}

typedef struct filling {
    char *to;
    const char *from; /* NULL: zeros */
} filling;

static void fill_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const filling *job = data;
    if (job->from)
        memcpy(job->to + begin, job->from + begin, end - begin);
    else
        memset(job->to + begin, 0, end - begin);
}

/* The first write to fresh memory costs a fault for each page, so all threads share a large one. */
static void *fill(const sn_arena *arena, void *to, const void *from, size_t bytes) {
    sn_parallel_chore(arena->context, bytes, 512 << 10, fill_range, &(filling){to, from});
    return to;
}

void *sn_arena_allocate(sn_arena *arena, size_t count, size_t size, bool zeroed) {
    const sinew_allocator *allocator = &arena->context->options.allocator;
    bool fits = size == 0 || count <= SIZE_MAX / 2 / size;
    sn_block *block = fits ? allocator->allocate(allocator->user, sizeof *block + count * size, SN_ALIGNMENT) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = (sn_block){.older = arena->newest, .bytes = count * size};
    if (arena->newest)
        arena->newest->newer = block;
    arena->newest = block;
    return zeroed ? fill(arena, block + 1, NULL, block->bytes) : block + 1;
}

void *sn_arena_copy(sn_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = sn_arena_allocate(arena, count, size, false);
    return copy && count ? fill(arena, copy, items, count * size) : copy;
}

void sn_arena_release(sn_arena *arena, const void *memory) {
    if (!memory)
        return;
    sn_block *block = (sn_block *)memory - 1;
    assert(block->newer || arena->newest == block);
    if (block->older)
        block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        arena->newest = block->older;
    release_block(arena->context, block);
}

bool sn_arena_reserve(sn_arena *arena, void *items, size_t count, size_t size) {
    void *old;
    memcpy(&old, items, sizeof old);
    size_t capacity = old ? ((sn_block *)old - 1)->bytes / size : 0;
    if (old && count <= capacity)
        return true;
    size_t roomy = 2 * capacity + 8;
    void *grown = sn_arena_allocate(arena, count > roomy ? count : roomy, size, false);
    if (!grown)
        return false;
    if (old)
        memcpy(grown, old, capacity * size);
    sn_arena_release(arena, old);
    memcpy(items, &grown, sizeof grown);
    return true;
}

char *sn_arena_text(sn_arena *arena, const char *text) { return sn_arena_copy(arena, text, strlen(text) + 1, 1); }

char *sn_arena_format(sn_arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *text = sn_arena_allocate(arena, length < 0 ? SIZE_MAX : (size_t)length + 1, 1, false);
    if (text) {
        va_start(values, format);
        vsnprintf(text, (size_t)length + 1, format, values);
        va_end(values);
    }
    return text;
}

void *sn_arena_new_owner(sinew_context *context, size_t size) {
    sn_arena arena = sn_arena_make(context);
    sn_arena *owner = sn_arena_allocate(&arena, 1, size, true);
    if (sn_arena_status(&arena) == SINEW_OK)
        *owner = arena;
    return owner;
}
