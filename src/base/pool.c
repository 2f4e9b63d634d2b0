#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "base/context.h"

/* Helpers poll this often before they sleep, some tens of microseconds: a solver's loops follow each other faster
   than a sleeping thread wakes. */
enum { POLLS = 2000 };

typedef struct helper {
    sn_pool *pool;
    pthread_t thread;
    int index;
} helper;

struct sn_pool {
    sinew_allocator allocator;
    pthread_mutex_t lock;
    pthread_cond_t wake;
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
        pthread_mutex_lock(&pool->lock);
        atomic_fetch_add(&pool->sleeping, 1);
        while (atomic_load(&pool->round) == seen && !atomic_load(&pool->stopping))
            pthread_cond_wait(&pool->wake, &pool->lock);
        atomic_fetch_sub(&pool->sleeping, 1);
        pthread_mutex_unlock(&pool->lock);
    }
    return atomic_load(&pool->round);
}

static void *help(void *argument) {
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
    return NULL;
}

static void wake_all(sn_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

sn_pool *sn_pool_create(const sinew_allocator *allocator, int threads) {
    sn_pool *pool = allocator->allocate(allocator->user, sizeof *pool, _Alignof(sn_pool));
    if (!pool)
        return NULL;
    *pool = (sn_pool){.allocator = *allocator, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    /* Helpers inherit a full mask, so the host's signals reach only its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->helper_count < threads - 1; pool->helper_count++) {
        helper *next = &pool->helpers[pool->helper_count];
        *next = (helper){.pool = pool, .index = pool->helper_count + 1};
        if (pthread_create(&next->thread, NULL, help, next) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pool;
}

void sn_pool_destroy(sn_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    wake_all(pool);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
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
            sched_yield();
        }
    }
}
