/* core/calls/process_listing.h: the tree of processes, with what a query keeps of each.
 * Where a capture lists no processes, the threads with one process id stand for one. */
#ifndef PTOP_CORE_CALLS_PROCESS_LISTING_H
#define PTOP_CORE_CALLS_PROCESS_LISTING_H

#include "core/calls/analysis.h"

enum ptop_process_order { PTOP_PROCESSES_BY_START, PTOP_PROCESSES_BY_WEIGHT };

struct ptop_listed_process {
    struct ptop_process process; /* its `parent` is a row of the profile, as ever */
    uint32_t number;             /* stays the same as the table is built again */
    uint32_t depth, end;         /* its descendants are the rows after it, up to `end` */
    uint32_t thread_count;
    double cpu_time;      /* in nanoseconds, whatever the query; 0 if the capture does not say */
    double weight, total; /* that the query keeps: without and with the descendants */
    int64_t lifetime;     /* of one that still runs, until the capture ends; -1 if unknown */
    bool is_listed;       /* by the capture, rather than made up from its threads */
    bool is_selected;     /* whether the query selects any of its threads, or all threads */
    bool leads_to_selected;
};

struct ptop_process_listing {
    struct ptop_listed_process *at; /* each before its children */
    uint32_t len;
    uint32_t *row_of_thread;
    struct ptop_range time; /* that the recording and the lifetimes within it cover */
    bool has_cpu_time;
    bool weighs_cpu_time; /* whether each weight is just the CPU time */
};

/* The result must come from `query`. Free *out even on failure. */
bool ptop_process_listing_build(const struct ptop_result *result, const struct ptop_query *query,
                                enum ptop_process_order order, struct ptop_process_listing *out,
                                struct ptop_error *err);
void ptop_process_listing_free(struct ptop_process_listing *table); /* leaves it zeroed */

/* Replaces the query's threads by those of this row, and of its descendants if so asked.
 * Fails if there are none. */
bool ptop_process_select(const struct ptop_profile *profile,
                         const struct ptop_process_listing *table, uint32_t row,
                         bool with_descendants, struct ptop_query *query, struct ptop_error *err);

/* Whether the capture has more than one. */
bool ptop_has_several_processes(const struct ptop_profile *profile);

#endif
