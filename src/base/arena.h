/* A set of allocations that is freed in one call. Each is a block of its own, so sanitizers see overruns.

       sn_arena scratch = sn_arena_make(context);
       sinew_status status = do_the_work(&scratch, ...);    allocates freely, then SN_TRY(sn_arena_status(scratch))
       sn_arena_free(&scratch);

   One thread uses an arena at a time, but each parallel task may have its own. An arena may be moved by assignment. */
#ifndef SN_BASE_ARENA_H
#define SN_BASE_ARENA_H

#include "base/context.h"

enum { SN_ALIGNMENT = 32 };

typedef struct sn_arena {
    sinew_context *context;
    struct sn_block *newest;
    bool failed; /* since the last sn_arena_status */
} sn_arena;

static inline sn_arena sn_arena_make(sinew_context *context) { return (sn_arena){.context = context}; }

/* Frees everything. The arena may itself lie in one of its blocks; if it does not, it can be used again. */
void sn_arena_free(sn_arena *arena);

/* Aligned to SN_ALIGNMENT. NULL only on failure, also for a count of 0. */
void *sn_arena_allocate(sn_arena *arena, size_t count, size_t size, bool zeroed);
void *sn_arena_copy(sn_arena *arena, const void *items, size_t count, size_t size);

/* Frees one allocation early. NULL is allowed. */
void sn_arena_release(sn_arena *arena, const void *memory);

/* Makes the array that `items` points to, NULL at first, hold `count` items, with room to spare. What it held is
   kept, and the rest is not cleared. On failure the array is as it was. */
bool sn_arena_reserve(sn_arena *arena, void *items, size_t count, size_t size);

char *sn_arena_text(sn_arena *arena, const char *text);
char *sn_arena_format(sn_arena *arena, const char *format, ...) SN_PRINTF(2, 3);

/* Reports the allocations that failed since the last call as the context's error. */
static inline sinew_status sn_arena_status(sn_arena *arena) {
    if (!arena->failed)
        return SINEW_OK;
    arena->failed = false;
    sn_out_of_memory(arena->context);
    return SINEW_ERROR_MEMORY;
}

/* A zeroed object whose first member is the arena that holds it: sn_arena_free(&object->memory) frees both.
   On failure it sets the context's error. */
void *sn_arena_new_owner(sinew_context *context, size_t size);

#define SN_NEW(arena, type, count) ((type *)sn_arena_allocate(arena, count, sizeof(type), true))
#define SN_NEW_UNCLEARED(arena, type, count) ((type *)sn_arena_allocate(arena, count, sizeof(type), false))
#define SN_COPY(arena, type, items, count) ((type *)sn_arena_copy(arena, items, count, sizeof(type)))
#define SN_RESERVE(arena, items, count) sn_arena_reserve(arena, &(items), count, sizeof *(items))
#define SN_PUSH(arena, items, count, ...)                                                                              \
    (SN_RESERVE(arena, items, (size_t)(count) + 1) && ((items)[count] = (__VA_ARGS__), ++(count), true))

#endif
