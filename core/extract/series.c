/* Samples and spans under a query. A transform moves or drops self time, so spans are taken apart
 * into that and put together again: one that loses a part of its time becomes several. */
#include <stdlib.h>

#include "core/compare/noise.h"
#include "core/extract/job.h"
#include "core/model/builder.h"
#include "core/model/self_time.h"
#include "core/query/intervals.h"

struct copying {
    struct extract_job *job;
    ptop_thread_id thread; /* of the input */
    struct ptop_series *out;
    struct ptop_intervals kept; /* by the range and the marker filters */
    struct ptop_nester nester;
};

static bool copy_samples(struct copying *copying, const struct ptop_series *series) {
    struct extract_job *job = copying->job;
    const struct ptop_measure *measure = &job->from->measures.at[series->measure.i];
    const bool is_aggregated =
        job->into->measures.at[copying->out->measure.i].method == PTOP_AGGREGATED;
    const double factor =
        extract_sample_factor(measure, &job->into->measures.at[copying->out->measure.i]);
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, job->scope.range, &rows);) {
        for (uint32_t row = rows.first; row < rows.end; row++) {
            if (!ptop_intervals_hold(&copying->kept, series->time[row]))
                continue;
            struct ptop_sample sample = {
                ptop_time_add(series->time[row], job->shift), series->stack[row],
                ptop_sample_weight(series, row) * factor, series->cpu ? series->cpu[row] : 0};
            TRY(ptop_row_copier_stack(&job->copy, copying->thread, &sample.stack));
            if (!sample.stack.i && job->transforms_stacks)
                continue;
            ptop_labels_id labels = ptop_stack_labels(job->from, series->stack[row]);
            TRY(!labels.i || (ptop_row_copier_labels(&job->copy, &labels) &&
                              ptop_label_stack(job->into, labels, &sample.stack, job->err)));
            TRY(ptop_series_add_sample(copying->out, &sample, job->err));
            if (is_aggregated)
                TRY(ptop_series_set_variance(
                    copying->out, copying->out->len - 1,
                    ptop_sample_variance(measure, series, row) * factor * factor, job->err));
        }
    }
    return true;
}

/* Cuts the spans to the scope. Their stacks stay the input's unless they go to the extract. */
static bool clip_spans(struct copying *copying, const struct ptop_series *series,
                       struct ptop_series *out) {
    struct extract_job *job = copying->job;
    const struct ptop_range reach = ptop_scope_reach(&job->scope, series);
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, reach, &rows);) {
        for (uint32_t row = rows.first; row < rows.end; row++) {
            struct ptop_range time;
            if (!ptop_scope_clip_span(&job->scope, series, row, &time))
                continue;
            struct ptop_span span = {.start = time.start,
                                     .duration = ptop_range_length(time),
                                     .stack = series->stack[row],
                                     .has_parent = series->has_parent[row]};
            if (series->frame && series->frame[row].i != PTOP_NO_ROW) {
                span.frame = job->frames[series->frame[row].i];
                span.has_frame = span.frame.i != PTOP_NO_ROW;
            }
            if (out == copying->out) {
                span.start = ptop_time_add(span.start, job->shift);
                TRY(ptop_row_copier_stack(&job->copy, copying->thread, &span.stack));
            }
            TRY(ptop_series_add_span(out, &span, job->err));
        }
    }
    return true;
}

static bool spend_kept(struct copying *copying, struct ptop_stretch stretch) {
    struct extract_job *job = copying->job;
    stretch.time = extract_shift(job, stretch.time);
    TRY(ptop_row_copier_stack(&job->copy, copying->thread, &stretch.stack));
    if (!stretch.stack.i)
        return true;
    if (!job->query->invert)
        return ptop_nester_spend(&copying->nester, stretch, job->err);
    const struct ptop_span span = {stretch.time.start,
                                   ptop_range_length(stretch.time),
                                   stretch.stack,
                                   false,
                                   stretch.frame.i != PTOP_NO_ROW,
                                   stretch.frame};
    return ptop_series_add_span(copying->out, &span, job->err);
}

static bool spend(void *context, struct ptop_stretch stretch, struct ptop_error *err) {
    (void)err;
    struct copying *copying = context;
    const struct ptop_intervals *kept = &copying->kept;
    const struct ptop_range time = stretch.time;
    if (time.end <= time.start) {
        const int64_t back =
            ptop_intervals_overlap(kept, (struct ptop_range){time.end, time.start});
        stretch.time.end = time.start - back;
        return !(back || ptop_intervals_hold(kept, time.start)) || spend_kept(copying, stretch);
    }
    const uint32_t started = ptop_intervals_started_by(kept, time.start);
    for (uint32_t i = started - (started > 0); i < kept->len && kept->at[i].time.start < time.end;
         i++) {
        stretch.time = ptop_range_intersect(time, kept->at[i].time);
        TRY(stretch.time.start >= stretch.time.end || spend_kept(copying, stretch));
    }
    return true;
}

static void leave(void *context, ptop_stack_id stack) {
    struct copying *copying = context;
    const struct ptop_row_copier *copy = &copying->job->copy;
    ptop_nester_leave(&copying->nester,
                      copy->upright[ptop_all_stacks_node(&copy->stacks, copying->thread, stack)]);
}

static bool transform_spans(struct copying *copying, const struct ptop_series *series) {
    struct extract_job *job = copying->job;
    struct ptop_series clipped = {0};
    bool ok = clip_spans(copying, series, &clipped) &&
              ptop_stretches_visit(&job->from->stacks, &clipped,
                                   (struct ptop_stretch_visitor){spend, leave, copying}, job->err);
    ptop_series_free(&clipped);
    ptop_nester_leave_all(&copying->nester);
    for (uint32_t i = 0; ok && i < copying->nester.spans.len; i++)
        ok = ptop_series_add_span(copying->out, &copying->nester.spans.at[i], job->err);
    return ok;
}

bool extract_series(struct extract_job *job, const struct ptop_thread *thread,
                    const struct ptop_series *series, ptop_thread_id copy) {
    const ptop_measure_id measure = job->measures[series->measure.i];
    struct ptop_range extent = {0};
    if (measure.i == PTOP_NO_ROW || !ptop_series_extent(series, &extent))
        return true;
    extent.end = ptop_time_add(extent.end, 1);
    struct copying copying = {.job = job,
                              .thread = {(uint32_t)(thread - job->from->threads.at)},
                              .nester.stacks = &job->into->stacks};
    const bool ok =
        ptop_intern_series(job->into, copy, measure, &copying.out, job->err) &&
        ptop_intervals_kept(job->from, thread, job->query,
                            ptop_range_intersect(ptop_scope_reach(&job->scope, series), extent),
                            &copying.kept, job->err) &&
        (!series->duration        ? copy_samples(&copying, series)
         : job->transforms_stacks ? transform_spans(&copying, series)
                                  : clip_spans(&copying, series, copying.out));
    free(copying.kept.at);
    ptop_nester_free(&copying.nester);
    return ok;
}
