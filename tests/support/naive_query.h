/* tests/support/naive_query.h: a query applied to one sample at a time, in the plainest way.
 * It shares no logic with core/, which it is there to check. */
#ifndef PTOP_TESTS_SUPPORT_NAIVE_QUERY_H
#define PTOP_TESTS_SUPPORT_NAIVE_QUERY_H

#include "core/model/profile.h"
#include "core/query/query.h"

enum { NAIVE_MAX_DEPTH = 10, NAIVE_ROOM = NAIVE_MAX_DEPTH + 1 /* for the root of a split */ };

struct naive_sample {
    ptop_thread_id thread;
    ptop_measure_id measure;
    int64_t time;
    double weight;
    uint32_t depth;
    ptop_function_id functions[NAIVE_ROOM]; /* root first */
    ptop_category_id categories[NAIVE_ROOM];
    bool is_inlined[NAIVE_ROOM];
    const char *tenant, *state; /* labels; NULL for none */
};

/* The query names its measure, and selects threads as #N. */
bool naive_in_scope(const struct ptop_profile *profile, const struct ptop_query *query,
                    const struct naive_sample *sample);

/* Everything after the scope but inversion. A dropped sample gets a depth of 0. The arguments are
 * as ptop_selector_spell gives them, but qualified by a library at most, or are patterns of the
 * form /^A|B/. A marker search is one term that is looked for in markers' names. Library code is
 * that of tests/support/random_profile.c, and the profile is prepared, so that groups have ids. */
void naive_filter(const struct ptop_profile *profile, const struct ptop_query *query,
                  struct naive_sample *sample);

void naive_reverse(struct naive_sample *sample);

#endif
