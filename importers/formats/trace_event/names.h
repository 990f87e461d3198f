/* importers/formats/trace_event/names.h: from what an event names to the profile's threads,
 * categories and locations. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_NAMES_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_NAMES_H

#include "importers/formats/trace_event/event.h"

/* The M event with which ptop names the measure of a track whose spans are not zones. */
#define TRACE_MEASURE_EVENT "ptop_measure"

struct trace_names {
    ptop_thread_id last_thread;
    struct ptop_map threads, locations;
    struct ptop_map thread_names, process_names, process_labels, measures; /* to strings */
};

/* These add what is new. */
bool trace_thread(struct trace_names *names, struct ptop_profile *profile, ptop_string_id pid,
                  ptop_string_id tid, ptop_thread_id *out, struct ptop_error *err);
bool trace_location(struct trace_names *names, struct ptop_profile *profile, ptop_string_id name,
                    ptop_string_id category, ptop_location_id *out, struct ptop_error *err);
bool trace_instant(struct ptop_profile *profile, ptop_string_id name, ptop_string_id category,
                   int64_t time, struct ptop_marker *out, struct ptop_error *err);
/* An instant with the event's name, category and args. */
bool trace_marker(const struct trace_event *event, struct ptop_profile *profile,
                  struct ptop_marker *out, struct ptop_error *err);

/* Takes note of an M event, which may come before or after the thread's events. */
bool trace_names_add_metadata(struct trace_names *names, const struct trace_event *event,
                              struct ptop_profile *profile, struct ptop_error *err);
/* The name that the file gives to the measure of the thread's spans, or none. */
ptop_string_id trace_measure_name(const struct trace_names *names,
                                  const struct ptop_thread *thread);
bool trace_names_apply(const struct trace_names *names, struct ptop_profile *profile,
                       struct ptop_error *err);
void trace_names_free(struct trace_names *names);

#endif
