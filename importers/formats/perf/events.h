/* importers/formats/perf/events.h: the threads, measures and facts that perf script's headers name.
 */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_EVENTS_H
#define PTOP_IMPORTERS_FORMATS_PERF_EVENTS_H

#include "core/model/profile.h"
#include "importers/formats/perf/syntax.h"

/* A header that has outlived its line. */
struct ptop_perf_event {
    ptop_string_id comm, pid, tid, name;
    int64_t time;
    uint64_t period;
};

struct ptop_perf_periods {
    double sum, count;
};

/* Ready once `profile` is set. */
struct ptop_perf_events {
    struct ptop_profile *profile;
    struct ptop_map threads, measures;            /* to one more than the row */
    PTOP_ARRAY(struct ptop_perf_periods) periods; /* by measure */
};

void ptop_perf_events_free(struct ptop_perf_events *events);

/* *event holds the previous one, or zeroes. */
bool ptop_perf_keep_header(struct ptop_perf_events *events, const struct ptop_perf_header *header,
                           struct ptop_perf_event *event, struct ptop_error *err);
bool ptop_perf_find_thread(struct ptop_perf_events *events, const struct ptop_perf_event *event,
                           ptop_thread_id *out, struct ptop_error *err);
/* With the empty stack, only the measure is made. */
bool ptop_perf_add_sample(struct ptop_perf_events *events, const struct ptop_perf_event *event,
                          ptop_stack_id stack, struct ptop_error *err);
/* A line that starts with "#". */
bool ptop_perf_read_comment(struct ptop_perf_events *events, struct ptop_text line,
                            struct ptop_error *err);
/* Adds the measures that count samples. */
bool ptop_perf_events_finish(struct ptop_perf_events *events, struct ptop_error *err);

#endif
