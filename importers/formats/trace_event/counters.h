/* importers/formats/trace_event/counters.h: C events. Each number in their args is a counter of its
 * process. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_COUNTERS_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_COUNTERS_H

#include "importers/formats/trace_event/event.h"

struct trace_counters {
    struct ptop_map rows; /* from process and name to a row of the profile's counters, plus one */
    struct ptop_buffer name;
};

/* *added tells whether the event had any number. */
bool trace_counters_add(struct trace_counters *counters, const struct trace_event *event,
                        struct ptop_profile *profile, bool *added, struct ptop_error *err);
/* Puts each counter's readings in order of time. */
bool trace_counters_sort(struct ptop_profile *profile, struct ptop_error *err);
void trace_counters_free(struct trace_counters *counters);

#endif
