/* Sorting by integer keys, and keys that keep near points together. */
#ifndef SN_GEOMETRY_SORT_H
#define SN_GEOMETRY_SORT_H

#include "base/arena.h"

/* A key is a value above an index of this many bits. */
enum { SN_INDEX_BITS = 27, SN_MORTON_CELLS = 1024 };

static inline uint64_t sn_key(uint64_t value, size_t index) { return value << SN_INDEX_BITS | index; }
static inline uint64_t sn_key_value(uint64_t key) { return key >> SN_INDEX_BITS; }
static inline uint32_t sn_key_index(uint64_t key) { return (uint32_t)(key & ((1u << SN_INDEX_BITS) - 1)); }

static inline uint32_t sn_spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FFu;
    bits = (bits | bits << 8) & 0x0300F00Fu;
    bits = (bits | bits << 4) & 0x030C30C3u;
    return (bits | bits << 2) & 0x09249249u;
}

/* A cell's 30-bit place along the Z-order curve. Each coordinate is below SN_MORTON_CELLS. */
static inline uint32_t sn_morton(uint32_t x, uint32_t y, uint32_t z) {
    return sn_spread_bits(x) << 2 | sn_spread_bits(y) << 1 | sn_spread_bits(z);
}

/* A stable, parallel radix sort by the keys' values. `*keys` is the arena's, and may be replaced. */
sinew_status sn_sort_keys(sn_arena *arena, uint64_t **keys, size_t count);

/* Sorts in place, drops repeats, and returns how many are left. It is quick on short lists. */
size_t sn_sort_distinct(uint32_t *numbers, size_t count);

/* Where a number stands in a list that holds it. */
static inline size_t sn_place_among(const uint32_t *ascending, size_t count, uint32_t wanted) {
    size_t place = 0;
    for (; count > 1; count -= count / 2)
        place += ascending[place + count / 2] <= wanted ? count / 2 : 0;
    return place;
}

#endif
