/* core/frames/frame_events.h: the samples or spans of each frame, found in one pass over the
 * series, so that weighing a frame then costs only what it holds. Borrows the profile and the
 * scope. */
#ifndef PTOP_CORE_FRAMES_FRAME_EVENTS_H
#define PTOP_CORE_FRAMES_FRAME_EVENTS_H

#include "core/frames/baseline.h"

struct ptop_frame_series {
    const struct ptop_series *series;
    struct ptop_intervals kept;
    ptop_thread_id thread;
    /* Such a thread weighs more in any longer frame, whatever made that frame long. */
    bool is_occupied; /* it has weight nearly all the time */
    bool is_parked;   /* and nearly all of that in one stack */
};

/* Neighbouring rows of one series that all touch one frame. */
struct ptop_frame_run {
    uint32_t entry;
    struct ptop_rows rows;
    uint32_t earlier; /* the same frame's run before this one; 0 ends the list */
};

struct ptop_frame_events {
    const struct ptop_profile *profile;
    const struct ptop_scope *scope;
    bool has_unparked_thread; /* among the entries */
    uint32_t *entry_plus_one; /* for each thread of the profile */
    bool is_filtered;
    PTOP_ARRAY(struct ptop_frame_series) entries;
    PTOP_ARRAY(struct ptop_frame_run) runs;
    uint32_t *last_run; /* for each frame */
};

/* Frames are taken whole, whatever the scope's range. Those made from one thread's markers hold
 * that thread's events only, if it has any. Free *out even on failure. */
bool ptop_frame_events_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                             const struct ptop_query *query, struct ptop_frame_events *out,
                             struct ptop_error *err);
void ptop_frame_events_free(struct ptop_frame_events *events); /* leaves it zeroed */

/* The thread that marked the frame; PTOP_NO_ROW unless it is known and has events to weigh. */
ptop_thread_id ptop_frame_events_thread(const struct ptop_frame_events *events,
                                        ptop_frame_row frame);

/* With no thread for the frame, both choices take every thread that is not parked. */
enum ptop_frame_reach {
    PTOP_OWN_THREAD,
    PTOP_OTHER_THREADS_TOO, /* but not the occupied ones */
    PTOP_REACH_COUNT,
};

/* Applies the query's marker filters. */
void ptop_frame_events_weigh(const struct ptop_frame_events *events, ptop_frame_row frame,
                             enum ptop_frame_reach reach, ptop_weight_visitor *visit,
                             void *context);

#endif
