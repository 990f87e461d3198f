#include "core/query/scope.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/suggest.h"
#include "core/model/recording/left_out.h"
#include "core/query/marker_frames.h"
#include "core/query/threads.h"

static bool check_selector(const struct ptop_profile *profile, const char *selector,
                           struct ptop_error *err) {
    for (ptop_thread_id thread = {0}; thread.i < profile->threads.len; thread.i++)
        if (ptop_thread_matches(profile, thread, selector))
            return true;
    struct ptop_suggestions nearest = {.wanted = ptop_text_of(selector)};
    for (uint32_t i = 0; i < profile->threads.len; i++)
        ptop_suggestions_consider(&nearest, ptop_string_text(profile, profile->threads.at[i].name));
    ptop_error_set(err, PTOP_E_QUERY, "PID:TID, #N or part of a thread's name",
                   "ptop threads lists the threads.", "no thread matches \"%.200s\"", selector);
    ptop_suggestions_offer(&nearest, err);
    return false;
}

static bool select_threads(const struct ptop_profile *profile, const struct ptop_query *query,
                           struct ptop_scope *scope, struct ptop_error *err) {
    for (uint32_t i = 0; !profile->is_followed && i < query->threads.len; i++)
        TRY(check_selector(profile, query->threads.at[i], err));
    for (ptop_thread_id thread = {0}; thread.i < profile->threads.len; thread.i++) {
        bool selected = query->threads.len == 0;
        for (uint32_t i = 0; !selected && i < query->threads.len; i++)
            selected = ptop_thread_matches(profile, thread, query->threads.at[i]);
        if (selected)
            TRY(PTOP_PUSH(&scope->threads, err, thread));
    }
    return true;
}

static bool has_events(const struct ptop_profile *profile, const struct ptop_scope *scope,
                       ptop_measure_id measure) {
    for (uint32_t i = 0; i < scope->threads.len; i++) {
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[scope->threads.at[i].i], measure);
        if (series && series->len)
            return true;
    }
    return false;
}

static ptop_measure_id default_measure(const struct ptop_profile *profile,
                                       const struct ptop_scope *scope) {
    enum rank { NONE, EMPTY, OTHER, SPANS, CPU, FORMATS_OWN } best_rank = NONE;
    ptop_measure_id best = {PTOP_NO_ROW};
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++) {
        const struct ptop_measure *measure = &profile->measures.at[id.i];
        const enum rank rank = !has_events(profile, scope, id)                       ? EMPTY
                               : id.i == profile->default_measure.i                  ? FORMATS_OWN
                               : !strcmp(ptop_string(profile, measure->name), "cpu") ? CPU
                               : measure->kind == PTOP_SPANS                         ? SPANS
                                                                                     : OTHER;
        if (rank > best_rank) {
            best_rank = rank;
            best = id;
        }
    }
    return best;
}

static bool find_measure(const struct ptop_profile *profile, const char *wanted,
                         ptop_measure_id *out, struct ptop_error *err) {
    char known[400] = "";
    for (out->i = 0; out->i < profile->measures.len; out->i++) {
        const char *name = ptop_string(profile, profile->measures.at[out->i].name);
        if (strcmp(name, wanted) == 0)
            return true;
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", name);
    }
    out->i = PTOP_NO_ROW;
    return profile->is_followed ||
           PTOP_FAIL(err, PTOP_E_QUERY, "a measure that the capture has",
                     "Pass one of the capture's measures, or leave the option out.",
                     "no measure is named \"%.200s\"; the capture has %s", wanted,
                     *known ? known : "none");
}

static bool select_measure(const struct ptop_profile *profile, const struct ptop_query *query,
                           struct ptop_scope *scope, struct ptop_error *err) {
    if (query->measure)
        TRY(find_measure(profile, query->measure, &scope->measure_id, err));
    else
        scope->measure_id = default_measure(profile, scope);
    if (scope->measure_id.i != PTOP_NO_ROW)
        scope->measure = profile->measures.at[scope->measure_id.i];
    return true;
}

static bool make_frames(const struct ptop_profile *profile, const char *marker,
                        struct ptop_scope *scope, struct ptop_error *err) {
    ptop_string_id name;
    if (!ptop_strings_find(&profile->strings, ptop_text_of(marker), &name))
        return true;
    struct ptop_frames candidate = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scope->threads.len; i++) {
        ok = ptop_frames_of_marker(profile, &profile->threads.at[scope->threads.at[i].i], name,
                                   &candidate, err);
        if (ok && candidate.len > scope->frames.len) {
            const struct ptop_frames fewer = scope->frames;
            scope->frames = candidate;
            scope->frame_marker = name;
            scope->frame_thread = scope->threads.at[i];
            candidate = fewer;
        }
    }
    free(candidate.at);
    return ok;
}

static bool refuse_frame_marker(const struct ptop_profile *profile, const struct ptop_scope *scope,
                                const char *marker, struct ptop_error *err) {
    struct ptop_suggestions nearest = {.wanted = ptop_text_of(marker)};
    for (uint32_t t = 0; t < scope->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[scope->threads.at[t].i];
        for (uint32_t i = 0; i < thread->markers.len; i++) {
            const struct ptop_text name = ptop_string_text(profile, thread->markers.at[i].name);
            if (!ptop_text_equal(name, nearest.wanted))
                ptop_suggestions_consider(&nearest, name);
        }
    }
    ptop_error_set(err, PTOP_E_QUERY, "the name of an interval, a span, or two or more instants",
                   "Check the name, and that the selected threads have it.",
                   "no marker or span named \"%.200s\" makes a frame", marker);
    ptop_suggestions_offer(&nearest, err);
    return false;
}

static bool select_frames(const struct ptop_profile *profile, const struct ptop_query *query,
                          struct ptop_scope *scope, struct ptop_error *err) {
    if (query->frame_marker) {
        TRY(make_frames(profile, query->frame_marker, scope, err));
        return scope->frames.len || profile->is_followed ||
               refuse_frame_marker(profile, scope, query->frame_marker, err);
    }
    if (profile->frames.len == 0)
        return !profile->default_frame_marker ||
               make_frames(profile, profile->default_frame_marker, scope, err);
    TRY(PTOP_RESERVE(&scope->frames, profile->frames.len, err));
    scope->frames.len = profile->frames.len;
    memcpy(scope->frames.at, profile->frames.at, profile->frames.len * sizeof *profile->frames.at);
    return true;
}

struct ptop_range ptop_query_range(const struct ptop_profile *profile,
                                   const struct ptop_query *query) {
    struct ptop_range range = PTOP_ALL_TIME;
    if (query->has_range)
        range = (struct ptop_range){ptop_time_add(profile->extent.start, query->range.start),
                                    ptop_time_add(profile->extent.start, query->range.end)};
    if (query->last)
        range.start = PTOP_MAX(range.start, ptop_time_subtract(profile->extent.end, query->last));
    if (profile->trimmed.events)
        range.start = PTOP_MAX(range.start, profile->trimmed.until);
    return range;
}

static bool select_range(const struct ptop_profile *profile, const struct ptop_query *query,
                         struct ptop_scope *scope, struct ptop_error *err) {
    scope->range = scope->query_range = ptop_query_range(profile, query);
    scope->frame.i = PTOP_NO_ROW;
    if (!query->frame_id)
        return true;

    const struct ptop_frames *frames = &scope->frames;
    scope->frame = ptop_frames_find(frames, query->frame_id);
    if (scope->frame.i == PTOP_NO_ROW && profile->is_followed) {
        scope->range = (struct ptop_range){0};
        return true;
    }
    if (frames->len == 0)
        return PTOP_FAIL(err, PTOP_E_QUERY, "a capture with frames",
                         "Make frames out of markers or spans with --frame-marker.",
                         "there is no frame %" PRIu64 ": the capture has no frames",
                         query->frame_id);
    if (scope->frame.i == PTOP_NO_ROW)
        return PTOP_FAIL(err, PTOP_E_QUERY, "the id of a frame that the capture holds",
                         "ptop frames lists the frames.",
                         "there is no frame %" PRIu64 "; the first is %" PRIu64
                         " and the last %" PRIu64,
                         query->frame_id, frames->at[0].id, frames->at[frames->len - 1].id);
    scope->range = ptop_range_intersect(scope->range, frames->at[scope->frame.i].time);
    return true;
}

static bool mark_left_out(const struct ptop_profile *profile, struct ptop_frames *frames,
                          struct ptop_error *err) {
    struct ptop_left_out left_out = {0};
    const bool ok = ptop_left_out_find(profile, &left_out, err);
    for (uint32_t row = 0; ok && left_out.len && row < frames->len; row++)
        frames->at[row].lacks_detail = ptop_is_left_out(&left_out, frames->at[row].time);
    free(left_out.at);
    return ok;
}

bool ptop_scope_resolve(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_scope *out, struct ptop_error *err) {
    *out = (struct ptop_scope){0};
    if (select_threads(profile, query, out, err) && select_measure(profile, query, out, err) &&
        select_frames(profile, query, out, err) && mark_left_out(profile, &out->frames, err) &&
        select_range(profile, query, out, err))
        return true;
    ptop_scope_free(out);
    return false;
}

void ptop_scope_free(struct ptop_scope *scope) {
    free(scope->threads.at);
    free(scope->frames.at);
    *scope = (struct ptop_scope){0};
}

const struct ptop_completeness *
ptop_scope_frame_losses(const struct ptop_scope *scope,
                        const struct ptop_completeness *completeness) {
    static const struct ptop_completeness nothing_lost = {.status = PTOP_COMPLETE};
    return scope->frame_marker.i ? &nothing_lost : completeness;
}

/* Something that takes no time lies in a range when its moment does. */
static bool touches(struct ptop_range time, struct ptop_range range) {
    return time.start < range.end && (time.end > range.start || time.start >= range.start);
}

bool ptop_scope_touches(const struct ptop_scope *scope, struct ptop_range time) {
    return scope->range.start < scope->range.end && touches(time, scope->range);
}

bool ptop_scope_shows_frame(const struct ptop_scope *scope, const struct ptop_frame *frame) {
    return touches(frame->time, scope->query_range);
}

static bool selects_by_row(const struct ptop_scope *scope, const struct ptop_series *series) {
    return series->frame && scope->frame.i != PTOP_NO_ROW && !scope->frame_marker.i;
}

bool ptop_scope_clip_span(const struct ptop_scope *scope, const struct ptop_series *series,
                          uint32_t row, struct ptop_range *out) {
    const bool by_row = selects_by_row(scope, series);
    const struct ptop_range range = by_row ? scope->query_range : scope->range;
    const struct ptop_range time = ptop_span_range(series, row);
    *out = ptop_range_intersect(time, range);
    return range.start < range.end && touches(time, range) &&
           (!by_row || series->frame[row].i == scope->frame.i);
}

struct ptop_range ptop_scope_reach(const struct ptop_scope *scope,
                                   const struct ptop_series *series) {
    /* A frame's own spans include an empty one at its very end. */
    return (struct ptop_range){scope->range.start,
                               ptop_time_add(scope->range.end, selects_by_row(scope, series))};
}
