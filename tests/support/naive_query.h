/* tests/support/naive_query.h: a query applied to one sample at a time, in the plainest way.
 * It shares no logic with core/, which it is there to check. */
#ifndef PTOP_TESTS_SUPPORT_NAIVE_QUERY_H
#define PTOP_TESTS_SUPPORT_NAIVE_QUERY_H

#include "core/model/profile.h"
#include "core/query/query.h"

enum { NAIVE_MAX_DEPTH = 10 };

struct naive_sample {
    ptop_thread_id thread;
    ptop_measure_id measure;
    int64_t time;
    double weight;
    uint32_t depth;
    ptop_function_id functions[NAIVE_MAX_DEPTH]; /* root first */
    ptop_category_id categories[NAIVE_MAX_DEPTH];
};

/* The query names its measure, and selects threads as #N. */
bool naive_in_scope(const struct ptop_profile *profile, const struct ptop_query *query,
                    const struct naive_sample *sample);

/* Everything after the scope but inversion. A dropped sample gets a depth of 0. Names are plain or
 * NAME@LIBRARY, and a marker search is one term that is looked for in markers' names. */
void naive_filter(const struct ptop_profile *profile, const struct ptop_query *query,
                  struct naive_sample *sample);

void naive_reverse(struct naive_sample *sample);

#endif
