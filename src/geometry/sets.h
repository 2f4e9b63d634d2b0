/* Disjoint sets. `parents[i]` starts as i; a set is named by its lowest member. */
#ifndef SN_GEOMETRY_SETS_H
#define SN_GEOMETRY_SETS_H

#include <stdint.h>

static inline uint32_t sn_set_of(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Returns the name of the joined set. */
static inline uint32_t sn_join_sets(uint32_t *parents, uint32_t a, uint32_t b) {
    a = sn_set_of(parents, a);
    b = sn_set_of(parents, b);
    return parents[a] = parents[b] = a < b ? a : b;
}

#endif
