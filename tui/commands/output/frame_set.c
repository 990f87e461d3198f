#include "tui/commands/output/frame_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/frames/phase_summary.h"
#include "core/query/functions/own_code.h"
#include "tui/commands/output/explanation.h"
#include "tui/text/answer_text.h"
#include "tui/text/excess.h"

enum { BAR_CELLS = 10, HISTOGRAM_BINS = 10, HISTOGRAM_CELLS = 18 };

static bool has_start(const struct frame_set *set, const struct ptop_frame_entry *frame) {
    return ptop_frame_has_start(set->result->profile, &set->result->scope.frames.at[frame->row.i]);
}

/* On the clock of --range. */
static int64_t start_of(const struct frame_set *set, const struct ptop_frame_entry *frame) {
    return ptop_time_subtract(frame->start, set->result->profile->extent.start);
}

/* The next frame from *position on, which must exist. Commands do not list runs of lost frames. */
static const struct ptop_frame_entry *next_frame(const struct ptop_frame_list *list,
                                                 enum frame_order order, uint32_t *position) {
    if (order == FRAMES_SLOWEST_FIRST)
        return &list->entries.at[list->worst_first[(*position)++]];
    while (!list->entries.at[*position].is_kept)
        ++*position;
    return &list->entries.at[(*position)++];
}

static bool add_verdict(struct frame_set *set, struct ptop_answer_cache *cache, uint64_t id,
                        struct ptop_error *err) {
    struct ptop_frame_verdict verdict;
    TRY(ptop_frame_verdict(cache, set->explainer, id, &verdict, err));
    if (!verdict.cause.call.i && !verdict.reason.is_notable)
        return true;
    uint32_t *row = ptop_map_slot(&set->verdict_rows, id, err);
    TRY(row && PTOP_PUSH(&set->verdicts, err, verdict));
    *row = set->verdicts.len;
    return true;
}

bool frame_set_judge(struct frame_set *set, enum frame_order order, uint64_t limit,
                     struct ptop_error *err) {
    struct ptop_answer_cache cache = {0};
    bool ok = true;
    for (uint32_t i = 0, position = 0; ok && i < set->list.kept && i < limit; i++)
        ok = add_verdict(set, &cache, next_frame(&set->list, order, &position)->id, err);
    ptop_answer_cache_free(&cache);
    return ok;
}

static struct ptop_frame_verdict verdict_of(const struct frame_set *set, uint64_t id) {
    const uint32_t row = ptop_map_get(&set->verdict_rows, id);
    return row ? set->verdicts.at[row - 1] : (struct ptop_frame_verdict){0};
}

bool frame_set_select(const struct input *input, int64_t budget, struct frame_set *out,
                      struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    *out = (struct frame_set){.result = result, .budget = budget};
    TRY(ptop_frame_list_build_chosen(&result->scope, &result->completeness, &out->list, err));
    return out->list.kept == 0 || (ptop_owners_classify(input->capture.profile, err) &&
                                   ptop_explainer_new(result->profile, &out->explainer, err) &&
                                   ptop_explainer_run(out->explainer, &input->capture.query, err));
}

void frame_set_free(struct frame_set *set) {
    ptop_explainer_free(set->explainer);
    free(set->verdicts.at);
    ptop_map_free(&set->verdict_rows);
    ptop_frame_list_free(&set->list);
    *set = (struct frame_set){0};
}

void frame_set_print_statistics(struct page *page, const struct frame_set *set) {
    const char *marker = ptop_string(set->result->profile, set->result->scope.frame_marker);
    const uint32_t over_budget = ptop_frame_list_count_over(&set->list, set->budget);
    const uint32_t affected = ptop_frame_list_count_affected(&set->list);
    page_field(page, "Frames", "%s%s%s, %s over the budget of %s%s",
               quantity_count(set->list.kept).text, *marker ? " of " : "", marker,
               quantity_count(over_budget).text, quantity_time((double)set->budget).text,
               over_budget ? " (marked !)" : "");
    const struct ptop_distribution *durations = &set->list.whole;
    if (durations->count > 0)
        page_field(
            page, "", "median %s, p95 %s, p99 %s, slowest %s",
            quantity_time((double)durations->p50).text, quantity_time((double)durations->p95).text,
            quantity_time((double)durations->p99).text, quantity_time((double)durations->max).text);
    if (affected > 0)
        page_field(page, "", "these figures leave out %s that lost events",
                   quantity_count(affected).text);
}

void frame_set_print_histogram(struct page *page, const struct frame_set *set) {
    const struct ptop_histogram histogram =
        ptop_frame_list_histogram(&set->list, HISTOGRAM_BINS, NULL);
    if (histogram.len < 2)
        return;
    const double peak = ptop_histogram_peak(&histogram);
    page_end_line(page);
    page_cells(page, "%9s %12s", "From", "Frames");
    page_end_line(page);
    for (uint32_t bin = 0; bin < histogram.len; bin++) {
        char bar[HISTOGRAM_CELLS + 1] = "";
        memset(bar, '#', (size_t)ceil(histogram.counts[bin] / peak * HISTOGRAM_CELLS));
        page_cells(page, "%9s %12s%s%s",
                   quantity_time((double)ptop_histogram_bin_start(&histogram, bin)).text,
                   quantity_count(histogram.counts[bin]).text, *bar ? "  " : "", bar);
        page_end_line(page);
    }
}

static void print_row(struct page *page, const struct frame_set *set,
                      const struct ptop_frame_entry *frame, int64_t longest) {
    page_cells(page, "%9" PRIu64, frame->id);
    if (has_start(set, frame))
        page_cells(page, " %12.3f", (double)start_of(set, frame) / PTOP_NS_PER_MS);
    else
        page_cells(page, " %12s", "-");
    page_cells(page, " %9s", quantity_time((double)frame->duration).text);

    char bar[BAR_CELLS + 1] = "";
    memset(bar, '#', (size_t)ceil(fmax(0, (double)frame->duration) / (double)longest * BAR_CELLS));
    const struct ptop_frame_verdict verdict = verdict_of(set, frame->id);
    const struct ptop_cause cause = verdict.cause;
    const bool has_loss = frame->is_affected, has_cause = cause.call.i || verdict.shows_reason;
    const bool has_note = has_loss || has_cause;
    if (*bar || has_note)
        page_cells(page, " %c %-*s", frame->duration > set->budget ? '!' : ' ',
                   has_note ? BAR_CELLS : 0, bar);
    if (has_loss)
        page_cells(page, "  lost events%s", has_cause ? ";" : "");
    if (verdict.shows_reason) {
        page_cells(page, "  %s ", excess_amount(verdict.time, PTOP_UNIT_NANOSECONDS).text);
        page_name(page,
                  reason_in_list(set->result->profile, &verdict.reason,
                                 (int)page->width - (int)page->column)
                      .text,
                  "");
        return;
    }
    if (!cause.call.i) {
        page_end_line(page);
        return;
    }
    const struct ptop_result *all = ptop_explainer_typical(set->explainer)->result;
    page_cells(page, "  %s ", excess_with_unit(cause.weight, all->scope.measure.unit).text);
    cause_print_place(page, all, &cause);
    page_function(page, ptop_function_name(all->profile, all->calls.function[cause.call.i]), "");
}

void frame_set_print_rows(struct page *page, const struct frame_set *set, enum frame_order order,
                          uint64_t limit) {
    const struct ptop_frame_list *list = &set->list;
    const int64_t longest = PTOP_MAX(1, list->entries.at[list->worst_first[0]].duration);
    page_end_line(page);
    page_cells(page, "%9s %12s %9s   %*s  %s", "Frame", "Start (ms)", "Duration", BAR_CELLS, "",
               "Main cause");
    page_end_line(page);
    for (uint32_t i = 0, position = 0; i < set->list.kept && i < limit; i++)
        print_row(page, set, next_frame(list, order, &position), longest);
}

static void emit_histogram(struct emitter *json, const struct ptop_frame_list *list) {
    const struct ptop_histogram histogram = ptop_frame_list_histogram(list, HISTOGRAM_BINS, NULL);
    emit_list(json, "histogram");
    for (uint32_t bin = 0; bin < histogram.len; bin++) {
        emit_object(json, NULL);
        emit_integer(json, "fromNanos", ptop_histogram_bin_start(&histogram, bin));
        emit_count(json, "count", histogram.counts[bin]);
        emit_end_object(json);
    }
    emit_end_list(json);
}

void frame_set_emit_statistics(struct emitter *json, const struct frame_set *set) {
    emit_object(json, "frameStatistics");
    emit_optional_string(json, "marker",
                         ptop_string(set->result->profile, set->result->scope.frame_marker));
    emit_count(json, "count", set->list.kept);
    emit_count(json, "affectedCount", ptop_frame_list_count_affected(&set->list));
    emit_count(json, "overBudgetCount", ptop_frame_list_count_over(&set->list, set->budget));
    emit_integer(json, "budgetNanos", set->budget);
    const struct ptop_distribution *durations = &set->list.whole;
    if (durations->count > 0) {
        emit_object(json, "durationNanos");
        emit_integer(json, "min", durations->min);
        emit_integer(json, "mean", durations->mean);
        emit_integer(json, "p50", durations->p50);
        emit_integer(json, "p95", durations->p95);
        emit_integer(json, "p99", durations->p99);
        emit_integer(json, "max", durations->max);
        emit_end_object(json);
    }
    emit_histogram(json, &set->list);
    emit_end_object(json);
}

void frame_set_emit_frame(struct emitter *json, const char *key, const struct frame_set *set,
                          const struct ptop_frame_entry *frame) {
    emit_object(json, key);
    emit_count(json, "frameId", frame->id);
    if (has_start(set, frame))
        emit_integer(json, "startNanos", start_of(set, frame));
    emit_integer(json, "durationNanos", frame->duration);
    emit_bool(json, "overBudget", frame->duration > set->budget);
    emit_bool(json, "affected", frame->is_affected);
    const struct ptop_frame_verdict verdict = verdict_of(set, frame->id);
    const struct ptop_cause cause = verdict.cause;
    if (cause.call.i) {
        emit_object(json, "cause");
        cause_emit(json, ptop_explainer_typical(set->explainer)->result, &cause);
        emit_end_object(json);
    }
    if (verdict.reason.is_notable)
        reason_emit(json, "reason", set->result->profile, &verdict.reason);
    emit_end_object(json);
}

void frame_set_emit_rows(struct emitter *json, const char *key, const struct frame_set *set,
                         enum frame_order order, uint64_t limit) {
    emit_list(json, key);
    for (uint32_t i = 0, position = 0; i < set->list.kept && i < limit; i++)
        frame_set_emit_frame(json, NULL, set, next_frame(&set->list, order, &position));
    emit_end_list(json);
}
