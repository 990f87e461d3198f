/* core/query/event_filter.h: which samples and spans a query's transforms and filters keep, on any
 * thread and at any time. It holds for one generation of the profile. A zeroed sieve keeps
 * everything. */
#ifndef PTOP_CORE_QUERY_EVENT_FILTER_H
#define PTOP_CORE_QUERY_EVENT_FILTER_H

#include "core/query/intervals.h"

struct ptop_sieve {
    bool *keeps_stack;                       /* NULL: every one */
    PTOP_ARRAY(struct ptop_intervals) times; /* for each thread; none without marker filters */
};

/* Whether the two queries make the same sieve. */
bool ptop_sieve_agrees(const struct ptop_query *a, const struct ptop_query *b);
/* Free *out even on failure. */
bool ptop_sieve_build(const struct ptop_profile *profile, const struct ptop_query *query,
                      struct ptop_sieve *out, struct ptop_error *err);
void ptop_sieve_free(struct ptop_sieve *sieve); /* leaves it zeroed */

/* A forest in which stack N is node N and leaf N - 1, with its base stage as the query's
 * transforms and filters leave it. Free *out even on failure. */
struct ptop_forest;
bool ptop_sieve_reshape(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_forest *out, struct ptop_error *err);

/* A span is kept if any of its time is. */
bool ptop_sieve_keeps(const struct ptop_sieve *sieve, ptop_thread_id thread,
                      const struct ptop_series *series, uint32_t row);

#endif
