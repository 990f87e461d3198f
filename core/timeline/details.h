/* core/timeline/details.h: the tracks that an open thread has only on request: a stack chart, and a
 * track for each name of marker. Nothing is built for a thread that does not ask. The details
 * borrow the timeline: free them when it is built again. */
#ifndef PTOP_CORE_TIMELINE_DETAILS_H
#define PTOP_CORE_TIMELINE_DETAILS_H

#include "core/timeline/stack_chart.h"

struct ptop_detail_request {
    bool stacks, marker_names;
    uint32_t least_depth; /* the chart has this many tracks even where the stacks are shallower */
};

struct ptop_thread_details {
    struct ptop_stack_chart chart;
    PTOP_ARRAY(struct ptop_track) depths, names;
};

/* Start with {0}. Must not move. */
struct ptop_details {
    PTOP_ARRAY(struct ptop_thread_details) threads;
    struct ptop_all_stacks stacks; /* as `query` leaves them; zeroed until a chart needs them */
    struct ptop_query query;
};

/* The activity that a thread's stack chart shows: that of the measure if it has samples, else the
 * first that has. NULL if none has. */
struct ptop_track *ptop_thread_samples(const struct ptop_timeline *timeline, ptop_thread_id thread,
                                       ptop_measure_id measure);

/* Adds to the rows from ptop_timeline_list what `requests`, which has an entry for each thread,
 * asks for. A chart is as deep as the window's stacks, so call both again when the window changes.
 * The timeline must follow the query. */
bool ptop_details_list(struct ptop_details *details, const struct ptop_timeline *timeline,
                       const struct ptop_query *query, ptop_measure_id measure,
                       const struct ptop_detail_request *requests, struct ptop_window window,
                       struct ptop_timeline_rows *rows, struct ptop_error *err);
void ptop_details_free(struct ptop_details *details); /* leaves it zeroed */

#endif
