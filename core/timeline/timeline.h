/* core/timeline/timeline.h: a profile as tracks against time. The index is built once for each
 * generation; core/timeline/columns.h then reads any stretch of it at a cost that follows the
 * number of columns. The timeline borrows the profile, and must not move. One thread at a time may
 * use it. */
#ifndef PTOP_CORE_TIMELINE_TIMELINE_H
#define PTOP_CORE_TIMELINE_TIMELINE_H

#include "core/model/recording/left_out.h"
#include "core/query/scope.h"
#include "core/timeline/activity.h"

enum ptop_track_kind {
    PTOP_TRACK_FRAMES,
    PTOP_TRACK_COUNTER,
    PTOP_TRACK_ACTIVITY,
    PTOP_TRACK_SPANS,
    PTOP_TRACK_MARKERS,
    PTOP_TRACK_STACKS, /* one depth of a stack chart; see core/timeline/details.h */
};

struct ptop_track {
    enum ptop_track_kind kind;
    ptop_thread_id thread;         /* PTOP_NO_ROW for frames and counters */
    ptop_measure_id measure;       /* PTOP_NO_ROW unless it shows a series */
    ptop_string_id process;        /* its name, for a counter or an activity */
    uint32_t level;                /* among the counters, or the tracks of a series or of markers */
    struct ptop_activity activity; /* an activity track has this, and the others have the index */
    struct ptop_interval_index index;
    double least, most;              /* of a counter's values */
    struct ptop_completeness losses; /* of frames */
    const char *marker_name;         /* if the track has all the thread's markers of one name */
    ptop_string_id marker_name_id;
    int32_t to_states; /* from a track of CPU time to its thread's wall track; else 0 */
    const struct ptop_stack_chart *chart; /* of stacks, which have no index */
};

struct ptop_timeline {
    const struct ptop_profile *profile;
    uint64_t generation;
    struct ptop_range whole;              /* the samples and spans or, without any, all else */
    struct ptop_range limits;             /* also the markers and counters that lie outside that */
    PTOP_ARRAY(struct ptop_track) tracks; /* the counters, then each thread's */
    struct ptop_track frames;
    struct ptop_left_out left_out;
    struct ptop_query query; /* what the event filter was made from */
    struct ptop_event_filter event_filter;
};

/* Start with {0}. Does nothing while the profile and its generation are the same. A failure leaves
 * the timeline zeroed. */
bool ptop_timeline_update(struct ptop_timeline *timeline, const struct ptop_profile *profile,
                          struct ptop_error *err);
void ptop_timeline_free(struct ptop_timeline *timeline); /* leaves it zeroed */

enum ptop_thread_display { PTOP_THREAD_HIDDEN, PTOP_THREAD_CLOSED, PTOP_THREAD_OPEN };

struct ptop_timeline_row {
    struct ptop_track *track;
    bool is_heading; /* a thread's first row: its activity in the scope's measure, or a blank */
    bool has_more;   /* whether opening the thread shows more rows */
};

struct ptop_timeline_rows {
    struct ptop_timeline_row *at;
    uint32_t len, cap;
};

/* Applies the query's filters and borrows its scope's frames: call it again when they change. */
bool ptop_timeline_follow(struct ptop_timeline *timeline, const struct ptop_query *query,
                          const struct ptop_scope *scope, struct ptop_error *err);
/* Replaces `rows` with the frames, the counters and the threads. `display` has an entry for each
 * thread. The rows hold until the index is built again; the caller frees rows->at. */
bool ptop_timeline_list(struct ptop_timeline *timeline, ptop_measure_id measure,
                        const enum ptop_thread_display *display, struct ptop_timeline_rows *rows,
                        struct ptop_error *err);

/* The counter's, the measure's, "frames" or "markers". */
const char *ptop_track_name(const struct ptop_profile *profile, const struct ptop_track *track);
/* Of a span, a marker, or a sample's leaf function; "" for anything else. */
const char *ptop_track_event_name(const struct ptop_profile *profile,
                                  const struct ptop_track *track, uint32_t row);
/* The time of the first event at `time` or later, or of the last one before it. */
bool ptop_track_seek(const struct ptop_track *track, int64_t time, bool forward, int64_t *out);

#endif
