/* importers/formats/trace_event/slices.h: a thread's B, E and X events, and their nesting into
 * spans. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_SLICES_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_SLICES_H

#include "core/model/profile.h"

/* In place of an end: a B, an E, or an X that was still running when the trace ended. */
#define TRACE_BEGINS INT64_MIN
#define TRACE_ENDS (INT64_MIN + 1)
#define TRACE_UNFINISHED (INT64_MIN + 2)
#define TRACE_EARLIEST (INT64_MIN + 3)

struct trace_slice {
    struct ptop_range time;
    union {
        ptop_location_id location;
        ptop_stack_id stack; /* once it is nested */
    };
    uint32_t note; /* a row of the notes plus one; 0 without args */
};

struct trace_note {
    ptop_payload_id payload, closing_payload;
};

struct trace_slices {
    PTOP_ARRAY(struct trace_slice) rows;
    PTOP_ARRAY(struct trace_note) notes;
    ptop_string_id measure; /* none for zones */
    int64_t last_time;      /* of any event on the thread */
    bool has_edges;         /* whether any row lacks its end */
};

struct trace_repairs {
    uint64_t stray_ends, left_open, shortened;
};

bool trace_slices_add(struct trace_slices *slices, struct ptop_range time,
                      ptop_location_id location, ptop_payload_id payload, struct ptop_error *err);
/* Gives the thread its spans, and a marker for each that has args or had to be shortened. */
bool trace_slices_resolve(struct trace_slices *slices, struct ptop_profile *profile,
                          ptop_thread_id thread, struct trace_repairs *repairs,
                          struct ptop_error *err);
/* Warns of the spans that were closed or shortened. */
bool trace_repairs_report(const struct trace_repairs *repairs, struct ptop_profile *profile,
                          struct ptop_error *err);
void trace_slices_free(struct trace_slices *slices);

#endif
