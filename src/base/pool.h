/* The context's own threads, for hosts that bring no scheduler. */
#ifndef SN_BASE_POOL_H
#define SN_BASE_POOL_H

#include "sinew/base.h"

typedef struct sn_pool sn_pool;

/* Starts as many of `threads - 1` helpers as the system allows. NULL if memory is short. */
sn_pool *sn_pool_create(const sinew_allocator *allocator, int threads);
void sn_pool_destroy(sn_pool *pool);

/* Runs task(data, 0) here, and offers task(data, 1 and up) to the helpers. One that comes after task 0 has returned
   stays out, so task 0 must not return while work is unclaimed. Returns when all who joined have left. */
void sn_pool_share(sn_pool *pool, void (*task)(void *data, int index), void *data);

#endif
