/* core/calls/thread_table.h: each selected thread's weight, and how much of it a query keeps. */
#ifndef PTOP_CORE_CALLS_THREAD_TABLE_H
#define PTOP_CORE_CALLS_THREAD_TABLE_H

#include "core/calls/analysis.h"
#include "core/query/threads.h"

struct ptop_thread_row {
    ptop_thread_id thread;
    struct ptop_thread_load load; /* of the whole thread */
    double kept;                  /* the thread's part of the result's weight */
    double cpu_time;              /* of the whole thread; see ptop_thread_cpu_time */
};

struct ptop_thread_table {
    struct ptop_thread_row *at; /* in file order */
    uint32_t len, cap;
    bool is_filtered; /* whether the query may keep less than a whole thread */
};

/* Lists the first `limit` threads of the result, which must come from `query`. The caller frees
 * out->at, even on failure. */
bool ptop_thread_table_build(const struct ptop_result *result, const struct ptop_query *query,
                             uint64_t limit, struct ptop_thread_table *out, struct ptop_error *err);

#endif
