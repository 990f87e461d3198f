#include "tui/commands/output/frame_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tui/commands/output/explanation.h"
#include "tui/text/excess.h"

enum { BAR_CELLS = 10, HISTOGRAM_BINS = 10, HISTOGRAM_CELLS = 18 };

static const struct ptop_completeness *losses_of(const struct frame_set *set) {
    return ptop_scope_frame_losses(&set->result->scope, &set->result->completeness);
}

static bool is_affected(const struct frame_set *set, const struct ptop_frame *frame) {
    return ptop_frame_is_affected(losses_of(set), frame->id);
}

/* A frame that has only skips has no place in time. */
static bool has_start(const struct frame_set *set, const struct ptop_frame *frame) {
    if (frame->record_count == 0)
        return true;
    const struct ptop_phase_record *records = set->result->profile->phase_log.records.at;
    for (uint32_t i = 0; i < frame->record_count; i++)
        if (records[frame->first_record + i].skip_reason.i == 0)
            return true;
    return false;
}

/* On the clock of --range. */
static int64_t start_of(const struct frame_set *set, const struct ptop_frame *frame) {
    return ptop_time_subtract(frame->time.start, set->result->profile->extent.start);
}

bool frame_set_select(const struct input *input, int64_t budget, struct frame_set *out,
                      struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    *out = (struct frame_set){.result = result, .budget = budget};
    const struct ptop_scope *scope = &result->scope;
    for (uint32_t row = 0; row < scope->frames.len; row++) {
        const struct ptop_frame *frame = &scope->frames.at[row];
        const bool is_shown = scope->frame.i == PTOP_NO_ROW ? ptop_scope_shows_frame(scope, frame)
                                                            : scope->frame.i == row;
        if (!is_shown)
            continue;
        TRY(PTOP_PUSH(&out->frames, err, *frame));
        out->over_budget += frame->duration > budget;
        out->affected += is_affected(out, frame);
    }
    TRY(ptop_frames_distribution(&out->frames, losses_of(out), &out->durations, err));
    out->histogram = ptop_histogram_for(&out->durations, HISTOGRAM_BINS);
    for (uint32_t i = 0; i < out->frames.len; i++)
        if (!is_affected(out, &out->frames.at[i]))
            ptop_histogram_add(&out->histogram, out->frames.at[i].duration);
    return out->frames.len == 0 || (ptop_explainer_new(result->profile, &out->explainer, err) &&
                                    ptop_explainer_run(out->explainer, &input->capture.query, err));
}

void frame_set_free(struct frame_set *set) {
    ptop_explainer_free(set->explainer);
    free(set->frames.at);
    *set = (struct frame_set){0};
}

static int compare_slowest_first(const void *left, const void *right) {
    const struct ptop_frame *a = left, *b = right;
    if (a->duration != b->duration)
        return a->duration > b->duration ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void frame_set_sort_slowest_first(struct frame_set *set) {
    if (set->frames.len > 1)
        qsort(set->frames.at, set->frames.len, sizeof *set->frames.at, compare_slowest_first);
}

void frame_set_print_statistics(struct page *page, const struct frame_set *set) {
    const char *marker = ptop_string(set->result->profile, set->result->scope.frame_marker);
    page_field(page, "Frames", "%s%s%s, %s over the budget of %s%s",
               quantity_count(set->frames.len).text, *marker ? " of " : "", marker,
               quantity_count(set->over_budget).text, quantity_time((double)set->budget).text,
               set->over_budget ? " (marked !)" : "");
    const struct ptop_distribution *durations = &set->durations;
    if (durations->count > 0)
        page_field(
            page, "", "median %s, p95 %s, p99 %s, slowest %s",
            quantity_time((double)durations->p50).text, quantity_time((double)durations->p95).text,
            quantity_time((double)durations->p99).text, quantity_time((double)durations->max).text);
    if (set->affected > 0)
        page_field(page, "", "these figures leave out %s that lost events",
                   quantity_count(set->affected).text);
}

void frame_set_print_histogram(struct page *page, const struct frame_set *set) {
    const struct ptop_histogram *histogram = &set->histogram;
    if (histogram->len < 2)
        return;
    const double peak = ptop_histogram_peak(histogram);
    page_end_line(page);
    page_cells(page, "%9s %12s", "From", "Frames");
    page_end_line(page);
    for (uint32_t bin = 0; bin < histogram->len; bin++) {
        char bar[HISTOGRAM_CELLS + 1] = "";
        memset(bar, '#', (size_t)ceil(histogram->counts[bin] / peak * HISTOGRAM_CELLS));
        page_cells(page, "%9s %12s%s%s",
                   quantity_time((double)ptop_histogram_bin_start(histogram, bin)).text,
                   quantity_count(histogram->counts[bin]).text, *bar ? "  " : "", bar);
        page_end_line(page);
    }
}

static void print_row(struct page *page, const struct frame_set *set,
                      const struct ptop_frame *frame, int64_t longest) {
    page_cells(page, "%9" PRIu64, frame->id);
    if (has_start(set, frame))
        page_cells(page, " %12.3f", (double)start_of(set, frame) / PTOP_NS_PER_MS);
    else
        page_cells(page, " %12s", "-");
    page_cells(page, " %9s", quantity_time((double)frame->duration).text);

    char bar[BAR_CELLS + 1] = "";
    memset(bar, '#', (size_t)ceil(fmax(0, (double)frame->duration) / (double)longest * BAR_CELLS));
    const struct ptop_cause cause = ptop_main_cause(set->explainer, frame->id);
    const bool has_loss = is_affected(set, frame), has_note = has_loss || cause.call.i;
    if (*bar || has_note)
        page_cells(page, " %c %-*s", frame->duration > set->budget ? '!' : ' ',
                   has_note ? BAR_CELLS : 0, bar);
    if (has_loss)
        page_cells(page, "  lost events%s", cause.call.i ? ";" : "");
    if (!cause.call.i) {
        page_end_line(page);
        return;
    }
    const struct ptop_result *all = ptop_explainer_typical(set->explainer)->result;
    page_cells(page, "  %s ", excess_with_unit(cause.weight, all->scope.measure.unit).text);
    cause_print_place(page, all, &cause);
    page_function(page, ptop_function_name(all->profile, all->calls.function[cause.call.i]), "");
}

void frame_set_print_rows(struct page *page, const struct frame_set *set, uint64_t limit) {
    int64_t longest = 1;
    for (uint32_t i = 0; i < set->frames.len; i++)
        longest = PTOP_MAX(longest, set->frames.at[i].duration);
    page_end_line(page);
    page_cells(page, "%9s %12s %9s   %*s  %s", "Frame", "Start (ms)", "Duration", BAR_CELLS, "",
               "Main cause");
    page_end_line(page);
    for (uint32_t i = 0; i < set->frames.len && i < limit; i++)
        print_row(page, set, &set->frames.at[i], longest);
}

static void emit_histogram(struct emitter *json, const struct ptop_histogram *histogram) {
    emit_list(json, "histogram");
    for (uint32_t bin = 0; bin < histogram->len; bin++) {
        emit_object(json, NULL);
        emit_integer(json, "fromNanos", ptop_histogram_bin_start(histogram, bin));
        emit_count(json, "count", histogram->counts[bin]);
        emit_end_object(json);
    }
    emit_end_list(json);
}

void frame_set_emit_statistics(struct emitter *json, const struct frame_set *set) {
    emit_object(json, "frameStatistics");
    emit_optional_string(json, "marker",
                         ptop_string(set->result->profile, set->result->scope.frame_marker));
    emit_count(json, "count", set->frames.len);
    emit_count(json, "affectedCount", set->affected);
    emit_count(json, "overBudgetCount", set->over_budget);
    emit_integer(json, "budgetNanos", set->budget);
    if (set->durations.count > 0) {
        emit_object(json, "durationNanos");
        emit_integer(json, "min", set->durations.min);
        emit_integer(json, "mean", set->durations.mean);
        emit_integer(json, "p50", set->durations.p50);
        emit_integer(json, "p95", set->durations.p95);
        emit_integer(json, "p99", set->durations.p99);
        emit_integer(json, "max", set->durations.max);
        emit_end_object(json);
    }
    emit_histogram(json, &set->histogram);
    emit_end_object(json);
}

void frame_set_emit_frame(struct emitter *json, const char *key, const struct frame_set *set,
                          uint32_t position) {
    const struct ptop_frame *frame = &set->frames.at[position];
    emit_object(json, key);
    emit_count(json, "frameId", frame->id);
    if (has_start(set, frame))
        emit_integer(json, "startNanos", start_of(set, frame));
    emit_integer(json, "durationNanos", frame->duration);
    emit_bool(json, "overBudget", frame->duration > set->budget);
    emit_bool(json, "affected", is_affected(set, frame));
    const struct ptop_cause cause = ptop_main_cause(set->explainer, frame->id);
    if (cause.call.i) {
        emit_object(json, "cause");
        cause_emit(json, ptop_explainer_typical(set->explainer)->result, &cause);
        emit_end_object(json);
    }
    emit_end_object(json);
}

void frame_set_emit_rows(struct emitter *json, const char *key, const struct frame_set *set,
                         uint64_t limit) {
    emit_list(json, key);
    for (uint32_t i = 0; i < set->frames.len && i < limit; i++)
        frame_set_emit_frame(json, NULL, set, i);
    emit_end_list(json);
}
