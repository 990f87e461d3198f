#include "core/frames/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/base/sort.h"
#include "core/model/measures.h"
#include "core/model/program/thread_states.h"
#include "core/model/recording/left_out.h"

enum {
    FIRST_TYPICAL_PERCENT = 40,
    LAST_TYPICAL_PERCENT = 60,
    MOST_STRETCHES = 256, /* each costs a search of every series */
};

struct ptop_middle_ranks ptop_middle_ranks(uint64_t count) {
    const uint64_t first = (count * FIRST_TYPICAL_PERCENT + 99) / 100;
    const uint64_t last = PTOP_MAX(first, count * LAST_TYPICAL_PERCENT / 100);
    return (struct ptop_middle_ranks){first, last, (last - first) / MOST_STRETCHES + 1};
}

bool ptop_frame_stretch(const struct ptop_profile *profile, const struct ptop_scope *scope,
                        ptop_frame_row row, struct ptop_stretch *out) {
    const struct ptop_frame *frame = &scope->frames.at[row.i];
    *out = (struct ptop_stretch){ptop_scope_frame_thread(scope, frame), frame->time};
    if (out->thread.i == PTOP_NO_ROW && scope->threads.len == 1)
        out->thread = scope->threads.at[0];
    return out->thread.i < profile->threads.len && !frame->lacks_detail;
}

static bool add_other(const struct ptop_subject *subject, struct ptop_stretch stretch,
                      struct ptop_stretches *out, struct ptop_error *err) {
    const bool is_subject = stretch.thread.i == subject->thread.i &&
                            stretch.time.start == subject->time.start &&
                            stretch.time.end == subject->time.end;
    return is_subject || PTOP_PUSH(out, err, stretch);
}

static bool add_namesakes(const struct ptop_profile *profile, ptop_thread_id id,
                          const struct ptop_subject *subject, struct ptop_stretches *out,
                          struct ptop_error *err) {
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    for (uint32_t row = 0; row < thread->markers.len; row++) {
        const struct ptop_marker *marker = &thread->markers.at[row];
        if (marker->name.i == subject->name.i && marker->kind == PTOP_MARKER_INTERVAL)
            TRY(add_other(subject, (struct ptop_stretch){id, marker->time}, out, err));
    }
    for (uint32_t i = 0; i < thread->series.len; i++) {
        const struct ptop_series *series = &thread->series.at[i];
        for (uint32_t row = 0; series->duration && row < series->len; row++) {
            TRY(ptop_progress_check_at("finding the typical span", row, series->len, err));
            const ptop_function_id function = ptop_stack_function(profile, series->stack[row]);
            if (profile->functions.at[function.i].name.i == subject->name.i)
                TRY(add_other(subject, (struct ptop_stretch){id, ptop_span_range(series, row)}, out,
                              err));
        }
    }
    return true;
}

static bool drop_left_out(const struct ptop_profile *profile, struct ptop_stretches *stretches,
                          struct ptop_error *err) {
    struct ptop_left_out left_out = {0};
    const bool ok = ptop_left_out_find(profile, &left_out, err);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < stretches->len; i++)
        if (!ptop_is_left_out(&left_out, stretches->at[i].time))
            stretches->at[kept++] = stretches->at[i];
    stretches->len = kept;
    free(left_out.at);
    return ok;
}

static bool shortest_first(const void *a, const void *b) {
    return ptop_range_length(((const struct ptop_stretch *)a)->time) <
           ptop_range_length(((const struct ptop_stretch *)b)->time);
}

bool ptop_typical_spans(const struct ptop_profile *profile, const struct ptop_subject *subject,
                        struct ptop_stretches *out, struct ptop_error *err) {
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++)
        TRY(add_namesakes(profile, id, subject, out, err));
    TRY(drop_left_out(profile, out, err));
    if (out->len == 0)
        return true;
    TRY(ptop_sort(out->at, out->len, sizeof *out->at, shortest_first, err));
    const struct ptop_middle_ranks ranks = ptop_middle_ranks(out->len);
    out->len = 0;
    for (uint64_t rank = ranks.first; rank <= ranks.last; rank += ranks.step)
        out->at[out->len++] = out->at[rank - 1];
    out->scale = 1.0 / out->len;
    return true;
}

/* Appends what was kept of the time, for each thread, and adds its length to *length. */
static bool add_kept(struct ptop_stretches *out, const struct ptop_scope *scope,
                     const struct ptop_left_out *left_out, struct ptop_range time, double *length,
                     struct ptop_error *err) {
    out->are_side_by_side = scope->threads.len > 1;
    for (uint32_t gap = ptop_left_out_after(left_out, time.start); time.start < time.end; gap++) {
        const struct ptop_range next =
            gap < left_out->len ? left_out->at[gap] : (struct ptop_range){time.end, time.end};
        const struct ptop_range kept = {time.start, PTOP_MIN(time.end, next.start)};
        for (uint32_t i = 0; kept.start < kept.end && i < scope->threads.len; i++)
            TRY(PTOP_PUSH(out, err, (struct ptop_stretch){scope->threads.at[i], kept}));
        *length += kept.start < kept.end ? (double)ptop_range_length(kept) : 0;
        time.start = next.end;
    }
    return true;
}

bool ptop_range_and_rest(const struct ptop_profile *profile, const struct ptop_scope *scope,
                         struct ptop_range range, struct ptop_stretches *own,
                         struct ptop_stretches *rest, struct ptop_error *err) {
    const struct ptop_range untrimmed = ptop_query_range(profile, &(struct ptop_query){0});
    const struct ptop_range whole = ptop_range_intersect(untrimmed, profile->extent);
    struct ptop_left_out left_out = {0};
    double own_length = 0, rest_length = 0;
    range = ptop_range_intersect(range, whole);
    const bool ok = ptop_left_out_find(profile, &left_out, err) &&
                    add_kept(own, scope, &left_out, range, &own_length, err) &&
                    (own_length == 0 ||
                     (add_kept(rest, scope, &left_out,
                               (struct ptop_range){whole.start, range.start}, &rest_length, err) &&
                      add_kept(rest, scope, &left_out, (struct ptop_range){range.end, whole.end},
                               &rest_length, err)));
    rest->scale = rest_length > 0 ? own_length / rest_length : 0;
    free(left_out.at);
    return ok;
}

/* A wall sample that ends later than this after a stretch is not looked for. */
enum { LONGEST_WALL_SAMPLE = PTOP_NS_PER_S };

static double weight_within(const struct ptop_series *series, uint32_t row, bool is_wall,
                            struct ptop_range time, const struct ptop_intervals *kept) {
    if (series->duration) {
        const struct ptop_range part = ptop_range_intersect(ptop_span_range(series, row), time);
        return (double)(kept ? ptop_intervals_overlap(kept, part) : ptop_range_length(part));
    }
    const int64_t end = series->time[row];
    const double weight = ptop_sample_weight(series, row);
    if (kept && !ptop_intervals_hold(kept, end))
        return 0;
    if (!is_wall)
        return end >= time.start && end < time.end ? weight : 0;
    const struct ptop_range cover = {
        ptop_time_subtract(end, (int64_t)fmax(0, fmin(weight, 0x1p62))), end};
    return (double)ptop_range_length(ptop_range_intersect(cover, time));
}

void ptop_stretches_weigh(const struct ptop_profile *profile,
                          const struct ptop_stretches *stretches, ptop_measure_id measure,
                          const struct ptop_event_filter *filter, ptop_weight_visitor *visit,
                          void *context) {
    if (measure.i == PTOP_NO_ROW)
        return;
    const bool is_wall = measure.i == ptop_find_measure(profile, PTOP_WALL_MEASURE).i &&
                         profile->measures.at[measure.i].unit == PTOP_UNIT_NANOSECONDS;
    for (uint32_t i = 0; i < stretches->len; i++) {
        const struct ptop_stretch stretch = stretches->at[i];
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[stretch.thread.i], measure);
        const struct ptop_intervals *kept =
            filter && filter->times.len ? &filter->times.at[stretch.thread.i] : NULL;
        const struct ptop_range reach = {
            stretch.time.start, ptop_time_add(stretch.time.end, is_wall ? LONGEST_WALL_SAMPLE : 0)};
        for (struct ptop_rows rows = {0}; series && ptop_series_next_rows(series, reach, &rows);) {
            for (uint32_t row = rows.first; row < rows.end; row++) {
                ptop_progress_report_at("weighing events", row, series->len);
                const double weight = weight_within(series, row, is_wall, stretch.time, kept);
                const ptop_stack_id stack = series->stack[row];
                if (weight == 0)
                    continue;
                visit(context, stretch.thread, stack, weight);
                if (series->duration && series->has_parent[row])
                    visit(context, stretch.thread, profile->stacks.parent[stack.i], -weight);
            }
        }
    }
}
