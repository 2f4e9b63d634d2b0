/* Hashes and seeded random numbers, the same on every machine. Neither is cryptographic. */
#ifndef SN_BASE_HASH_H
#define SN_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The SplitMix64 finaliser: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014. */
static inline uint64_t sn_scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

/* Rig files store this hash, so it must never change. Chain calls by passing the last result as `seed`. */
static inline uint64_t sn_hash(uint64_t seed, const void *data, size_t size) {
    const uint8_t *bytes = data;
    uint64_t hash = sn_scramble(seed + size + 1);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && at + i < size; i++)
            word |= (uint64_t)bytes[at + i] << 8 * i;
        hash = sn_scramble(hash ^ word);
    }
    return hash;
}

static inline uint64_t sn_random(uint64_t *state) { return sn_scramble(*state += 0x9E3779B97F4A7C15u); }

static inline float sn_random_between(uint64_t *state, float low, float high) {
    return low + (high - low) * ((float)(sn_random(state) >> 40) / 16777216.0f);
}

#endif
