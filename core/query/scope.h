/* core/query/scope.h: a query's threads, measure, frames and range, looked up in one profile. */
#ifndef PTOP_CORE_QUERY_SCOPE_H
#define PTOP_CORE_QUERY_SCOPE_H

#include "core/model/profile.h"
#include "core/query/query.h"

struct ptop_scope {
    PTOP_ARRAY(ptop_thread_id) threads; /* in file order */
    ptop_measure_id measure_id;         /* PTOP_NO_ROW when the profile has no measure */
    struct ptop_measure measure;        /* zeroed in that case */

    /* The profile's own frames, unless markers make them: those of --frame-marker, or else
     * the profile's default frame marker, on the selected thread that has the most. Owned. */
    struct ptop_frames frames;
    ptop_string_id frame_marker; /* 0 for the profile's own frames */
    ptop_thread_id frame_thread; /* whose markers those are */
    ptop_frame_row frame;        /* the one that --frame-id chose, or PTOP_NO_ROW */

    struct ptop_range query_range; /* what ptop_query_range gives */
    struct ptop_range range;       /* the part of that within the chosen frame */
};

/* The time that --range and --last leave, on the profile's clock, less what was trimmed. */
struct ptop_range ptop_query_range(const struct ptop_profile *profile,
                                   const struct ptop_query *query);

/* Fails on a thread, measure, frame or frame marker that the profile lacks, unless the profile is
 * followed: there it selects nothing. On failure *out is zeroed. */
bool ptop_scope_resolve(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_scope *out, struct ptop_error *err);
void ptop_scope_free(struct ptop_scope *scope);

/* The losses that name the scope's frames: those made from markers are numbered apart. */
const struct ptop_completeness *
ptop_scope_frame_losses(const struct ptop_scope *scope,
                        const struct ptop_completeness *completeness);

/* The thread that marked one of the scope's frames; PTOP_NO_ROW when that is not known. */
static inline ptop_thread_id ptop_scope_frame_thread(const struct ptop_scope *scope,
                                                     const struct ptop_frame *frame) {
    if (scope->frame_marker.i)
        return scope->frame_thread;
    return (ptop_thread_id){frame->thread_plus_one ? frame->thread_plus_one - 1 : PTOP_NO_ROW};
}

/* Whether any of the time lies in the scope's range. */
bool ptop_scope_touches(const struct ptop_scope *scope, struct ptop_range time);
/* Whether any of the frame lies in --range. */
bool ptop_scope_shows_frame(const struct ptop_scope *scope, const struct ptop_frame *frame);

/* Whether the span lies at least partly in the scope, and that part of its time. */
bool ptop_scope_clip_span(const struct ptop_scope *scope, const struct ptop_series *series,
                          uint32_t row, struct ptop_range *out);
/* Whether every span of a run that ptop_series_next_rows gave lies wholly in the scope. */
static inline bool ptop_scope_holds_block(const struct ptop_scope *scope,
                                          const struct ptop_series *series, struct ptop_rows rows) {
    const struct ptop_range block = series->blocks.at[rows.first / PTOP_BLOCK_ROWS];
    return (!series->frame || scope->frame.i == PTOP_NO_ROW) && block.start >= scope->range.start &&
           block.end < scope->range.end;
}
/* The time range to pass to ptop_series_next_rows for this series. */
struct ptop_range ptop_scope_reach(const struct ptop_scope *scope,
                                   const struct ptop_series *series);

#endif
