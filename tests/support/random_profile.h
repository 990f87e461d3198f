/* tests/support/random_profile.h: a random profile, and the same data as a list of plain samples.
 * It has the measures "cpu" and "zones". Each millisecond of a span is listed as a sample, which
 * weighs nothing unless the span is the innermost.
 * Few functions, some of one name, make recursion and matches likely. */
#ifndef PTOP_TESTS_SUPPORT_RANDOM_PROFILE_H
#define PTOP_TESTS_SUPPORT_RANDOM_PROFILE_H

#include "tests/support/naive_query.h"
#include "tests/support/random.h"

enum { RANDOM_THREADS = 2 };

struct random_profile {
    struct random random;
    struct ptop_profile *profile;
    PTOP_ARRAY(struct naive_sample) samples;
    PTOP_ARRAY(ptop_function_id) functions; /* those that stacks are made of */
    ptop_measure_id cpu, zones;
    int64_t end_ms;
};

/* Freed at teardown. */
struct random_profile *random_profile_new(uint64_t seed);
/* Adds samples, spans and markers to each thread for this long, and publishes them. */
void random_profile_extend(struct random_profile *self, uint32_t ms);

#endif
