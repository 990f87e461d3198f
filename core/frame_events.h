/* core/frame_events.h: the samples or spans of each frame, found in one pass over the series, so
 * that weighing a frame then costs only what it holds. Borrows the profile and the scope. */
#ifndef PTOP_CORE_FRAME_EVENTS_H
#define PTOP_CORE_FRAME_EVENTS_H

#include "core/intervals.h"
#include "core/scope.h"

struct ptop_frame_source {
    const struct ptop_series *series;
    struct ptop_intervals kept;
};

/* Neighbouring rows of one source that all touch one frame. */
struct ptop_frame_run {
    uint32_t source;
    struct ptop_rows rows;
    uint32_t earlier; /* the same frame's run before this one; 0 ends the list */
};

struct ptop_frame_events {
    const struct ptop_profile *profile;
    const struct ptop_scope *scope;
    ptop_thread_id only_thread; /* PTOP_NO_ROW when all of the scope's threads count */
    bool is_filtered;
    PTOP_ARRAY(struct ptop_frame_source) sources;
    PTOP_ARRAY(struct ptop_frame_run) runs;
    uint32_t *last_run; /* for each frame */
};

/* Frames are taken whole, whatever the scope's range. Those made from one thread's markers hold
 * that thread's events only, if it has any. Free *out even on failure. */
bool ptop_frame_events_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                             const struct ptop_query *query, struct ptop_frame_events *out,
                             struct ptop_error *err);
void ptop_frame_events_free(struct ptop_frame_events *events); /* leaves it zeroed */

/* Receives self weight. A span also gives its parent's stack a negative one. */
typedef void ptop_weight_visitor(void *context, ptop_stack_id stack, double weight);
/* Applies the query's marker filters. */
void ptop_frame_events_weigh(const struct ptop_frame_events *events, ptop_frame_row frame,
                             ptop_weight_visitor *visit, void *context);

#endif
