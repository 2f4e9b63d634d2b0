/* A binary heap of numbered items, least key first, for shortest paths. */
#ifndef SN_GEOMETRY_VOXELS_QUEUE_H
#define SN_GEOMETRY_VOXELS_QUEUE_H

#include "base/arena.h"

typedef struct sn_queued {
    float key;
    int item;
} sn_queued;

typedef struct sn_queue {
    sn_arena *arena;
    sn_queued *items;
    size_t count, capacity;
} sn_queue;

/* Adds an item at the end, without keeping the heap's order. A failure to grow drops the item and shows in the
   arena's status. */
static inline bool sn_queue_append(sn_queue *queue, float key, int item) {
    if (queue->count == queue->capacity) {
        size_t capacity = 2 * queue->capacity + 1024;
        if (!SN_RESERVE(queue->arena, queue->items, capacity))
            return false;
        queue->capacity = capacity;
    }
    queue->items[queue->count++] = (sn_queued){key, item};
    return true;
}

static inline void sn_queue_push(sn_queue *queue, float key, int item) {
    if (!sn_queue_append(queue, key, item))
        return;
    size_t place = queue->count - 1;
    for (; place > 0 && queue->items[(place - 1) / 2].key > key; place = (place - 1) / 2)
        queue->items[place] = queue->items[(place - 1) / 2];
    queue->items[place] = (sn_queued){key, item};
}

static inline sn_queued sn_queue_pop(sn_queue *queue) {
    sn_queued *items = queue->items, first = items[0], last = items[--queue->count];
    size_t place = 0;
    for (size_t child = 1; child < queue->count; child = 2 * place + 1) {
        child += items[child + 1].key < items[child].key; /* past the end lies `last`, which stops the loop */
        if (items[child].key >= last.key)
            break;
        items[place] = items[child];
        place = child;
    }
    items[place] = last;
    return first;
}

#endif
