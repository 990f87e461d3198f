/* tests/support/random.h: numbers that depend on the seed alone, on any machine. */
#ifndef PTOP_TESTS_SUPPORT_RANDOM_H
#define PTOP_TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* SplitMix64. `limit` is not 0. */
static inline uint32_t random_below(struct random *random, uint32_t limit) {
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)((bits >> 32) * limit >> 32);
}

static inline bool one_in(struct random *random, uint32_t count) {
    return random_below(random, count) == 0;
}

#define RANDOM_ITEM(random, array) ((array)[random_below(random, sizeof(array) / sizeof *(array))])

#endif
