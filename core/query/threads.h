/* core/query/threads.h: naming threads, and finding the one that did the work. */
#ifndef PTOP_CORE_QUERY_THREADS_H
#define PTOP_CORE_QUERY_THREADS_H

#include "core/query/scope.h"

struct ptop_thread_load {
    uint32_t events;     /* samples or spans */
    double weight, busy; /* all of it, and the part that is not idle */
    double cpu;          /* nanoseconds; 0 unless the measure's own samples say */
};

/* Takes time in proportion to the thread's events: keep the answer. */
struct ptop_thread_load ptop_thread_load(const struct ptop_profile *profile, ptop_thread_id thread,
                                         ptop_measure_id measure);

/* In nanoseconds, whichever measure `load` is of; 0 when the capture does not say. It takes as
 * long as the load. */
double ptop_thread_cpu_time(const struct ptop_profile *profile, ptop_thread_id thread,
                            const struct ptop_thread_load *load);

/* An order for sorting: by CPU time, else by weight that is not idle, else by events. */
int ptop_busier_first(const struct ptop_thread_load *a, const struct ptop_thread_load *b);
/* The first in that order. PTOP_NO_ROW when there are no threads. */
ptop_thread_id ptop_busiest_thread(const struct ptop_profile *profile, ptop_measure_id measure);

/* What the threads outside the scope weigh, in its measure and range. */
double ptop_weight_of_other_threads(const struct ptop_profile *profile,
                                    const struct ptop_scope *scope);

#define PTOP_PROCESS_SELECTOR "process:"
#define PTOP_TREE_SELECTOR "tree:"

/* A selector is PID:TID, #N (from 0, in file order), process:PID, tree:PID (with the descendants),
 * or part of the thread's name or of its process's name or label. */
bool ptop_thread_matches(const struct ptop_profile *profile, ptop_thread_id thread,
                         const char *selector);
/* Adds a selector for this thread alone to those of the query. */
bool ptop_thread_select(const struct ptop_profile *profile, ptop_thread_id thread,
                        struct ptop_query *query, struct ptop_error *err);

#endif
