#include "base/pool.h"

#include "base/context.h"
#include "base/threads.h"

/* Helpers poll this often before they sleep, some tens of microseconds: a solver's loops follow each other faster
   than a sleeping thread wakes. */
enum { POLLS = 2000 };

typedef struct helper {
    sn_pool *pool;
    sn_thread thread;
    int index;
} helper;

struct sn_pool {
    sinew_allocator allocator;
    sn_lock lock;
    sn_condition wake;
    void (*task)(void *data, int index);
    void *data;
    atomic_uint round; /* odd while a task is on offer */
    atomic_int inside, sleeping;
    atomic_bool stopping;
    int helper_count;
    helper helpers[SN_MAX_THREADS];
};

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static unsigned await_round_after(sn_pool *pool, unsigned seen) {
    for (int i = 0; i < POLLS && atomic_load(&pool->round) == seen; i++)
        relax();
    if (atomic_load(&pool->round) == seen) {
        sn_lock_take(&pool->lock);
        atomic_fetch_add(&pool->sleeping, 1);
        while (atomic_load(&pool->round) == seen && !atomic_load(&pool->stopping))
            sn_condition_wait(&pool->wake, &pool->lock);
        atomic_fetch_sub(&pool->sleeping, 1);
        sn_lock_give(&pool->lock);
    }
    return atomic_load(&pool->round);
}

static SN_THREAD_RESULT help(void *argument) {
    const helper *self = argument;
    sn_pool *pool = self->pool;
    for (unsigned seen = 0; !atomic_load(&pool->stopping);) {
        seen = await_round_after(pool, seen);
        if (seen % 2 == 0)
            continue;
        /* Step in first and look again: the owner closes the round first and then counts who is inside. */
        atomic_fetch_add(&pool->inside, 1);
        if (atomic_load(&pool->round) == seen)
            pool->task(pool->data, self->index);
        atomic_fetch_sub(&pool->inside, 1);
    }
    return 0;
}

static void wake_all(sn_pool *pool) {
    sn_lock_take(&pool->lock);
    sn_condition_wake_all(&pool->wake);
    sn_lock_give(&pool->lock);
}

sn_pool *sn_pool_create(const sinew_allocator *allocator, int threads) {
    sn_pool *pool = allocator->allocate(allocator->user, sizeof *pool, _Alignof(sn_pool));
    if (!pool)
        return NULL;
    *pool = (sn_pool){.allocator = *allocator, .lock = SN_LOCK_INIT, .wake = SN_CONDITION_INIT};
    for (; pool->helper_count < threads - 1; pool->helper_count++) {
        helper *next = &pool->helpers[pool->helper_count];
        *next = (helper){.pool = pool, .index = pool->helper_count + 1};
        if (!sn_thread_start(&next->thread, help, next))
            break;
    }
    return pool;
}

void sn_pool_destroy(sn_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    wake_all(pool);
    for (int i = 0; i < pool->helper_count; i++)
        sn_thread_join(pool->helpers[i].thread);
    sn_condition_destroy(&pool->wake, &pool->lock);
    pool->allocator.release(pool->allocator.user, pool, sizeof *pool);
}

void sn_pool_share(sn_pool *pool, void (*task)(void *data, int index), void *data) {
    pool->task = task;
    pool->data = data;
    atomic_fetch_add(&pool->round, 1);
    if (atomic_load(&pool->sleeping) > 0)
        wake_all(pool);
    task(data, 0);
    atomic_fetch_add(&pool->round, 1);
    for (int polls = 0; atomic_load(&pool->inside) > 0;) {
        if (polls < POLLS) {
            polls++;
            relax();
        } else {
            sn_thread_yield();
        }
    }
}
