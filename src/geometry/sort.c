#include "geometry/sort.h"

#include <string.h>

#include "base/parallel.h"

enum { DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS, BLOCK = 32768, SHORT_LIST = 48 };

typedef struct radix_pass {
    const uint64_t *from;
    uint64_t *to;
    int shift;
    uint32_t (*places)[DIGITS]; /* for each block: how many keys have each digit, then where they go */
    uint64_t *used_bits;        /* for each block */
} radix_pass;

static void count_digits(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const radix_pass pass = *(const radix_pass *)data;
    uint32_t *counts = memset(pass.places[begin / BLOCK], 0, sizeof *pass.places);
    uint64_t used = 0;
    for (size_t i = begin; i < end; i++) {
        counts[pass.from[i] >> pass.shift & (DIGITS - 1)]++;
        used |= pass.from[i];
    }
    pass.used_bits[begin / BLOCK] = used;
}

static void move_keys(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const radix_pass pass = *(const radix_pass *)data;
    uint32_t *places = pass.places[begin / BLOCK];
    for (size_t i = begin; i < end; i++)
        pass.to[places[pass.from[i] >> pass.shift & (DIGITS - 1)]++] = pass.from[i];
}

static void counts_to_places(const radix_pass *pass, size_t blocks) {
    uint32_t next = 0;
    for (size_t digit = 0; digit < DIGITS; digit++)
        for (size_t block = 0; block < blocks; block++) {
            uint32_t here = pass->places[block][digit];
            pass->places[block][digit] = next;
            next += here;
        }
}

sinew_status sn_sort_keys(sn_arena *arena, uint64_t **keys, size_t count) {
    size_t blocks = (count + BLOCK - 1) / BLOCK;
    radix_pass pass = {.to = SN_NEW_UNCLEARED(arena, uint64_t, count),
                       .places = sn_arena_allocate(arena, blocks, sizeof *pass.places, false),
                       .used_bits = SN_NEW(arena, uint64_t, blocks)};
    SN_TRY(sn_arena_status(arena));
    uint64_t used = UINT64_MAX;
    for (pass.shift = SN_INDEX_BITS; pass.shift < 64 && used >> pass.shift; pass.shift += DIGIT_BITS) {
        uint64_t *unsorted = *keys;
        pass.from = unsorted;
        SN_TRY(sn_parallel_for(arena->context, count, BLOCK, count_digits, &pass));
        counts_to_places(&pass, blocks);
        SN_TRY(sn_parallel_for(arena->context, count, BLOCK, move_keys, &pass));
        *keys = pass.to;
        pass.to = unsorted;
        used = 0;
        for (size_t block = 0; block < blocks; block++)
            used |= pass.used_bits[block];
    }
    sn_arena_release(arena, pass.to);
    sn_arena_release(arena, pass.places);
    sn_arena_release(arena, pass.used_bits);
    return SINEW_OK;
}

/* Shell's method, with Ciura's ratio between gaps. It needs no memory, which qsort may take. */
static void sort_numbers(uint32_t *numbers, size_t count) {
    for (size_t gap = count > SHORT_LIST ? count / 3 | 1 : 1; gap > 0; gap = gap > 1 ? gap * 4 / 9 | 1 : 0)
        for (size_t i = gap; i < count; i++) {
            uint32_t number = numbers[i];
            size_t to = i;
            for (; to >= gap && numbers[to - gap] > number; to -= gap)
                numbers[to] = numbers[to - gap];
            numbers[to] = number;
        }
}

size_t sn_sort_distinct(uint32_t *numbers, size_t count) {
    sort_numbers(numbers, count);
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) {
        numbers[kept] = numbers[i];
        kept += numbers[kept] != numbers[kept - 1];
    }
    return kept;
}
