#include "tui/commands/output/frame_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tui/text/quantity.h"

enum { BAR_CELLS = 24 };

static bool is_affected(const struct frame_set *set, const struct ptop_frame *frame) {
    return ptop_frame_is_affected(&set->result->completeness, frame->id);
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

bool frame_set_select(const struct ptop_result *result, int64_t budget, struct frame_set *out,
                      struct ptop_error *err) {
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
    return ptop_frames_distribution(&out->frames, &result->completeness, &out->durations, err);
}

void frame_set_free(struct frame_set *set) {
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
    page_field(page, "Frames", "%s%s%s, %s over the budget of %s",
               quantity_count(set->frames.len).text, *marker ? " of " : "", marker,
               quantity_count(set->over_budget).text, quantity_time((double)set->budget).text);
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
    const char *note = is_affected(set, frame)         ? "lost events"
                       : frame->duration > set->budget ? "over budget"
                                                       : NULL;
    if (note)
        page_cells(page, "  %-*s  %s", BAR_CELLS, bar, note);
    else if (*bar)
        page_cells(page, "  %s", bar);
    page_end_line(page);
}

void frame_set_print_rows(struct page *page, const struct frame_set *set, uint64_t limit) {
    int64_t longest = 1;
    for (uint32_t i = 0; i < set->frames.len; i++)
        longest = PTOP_MAX(longest, set->frames.at[i].duration);
    page_end_line(page);
    page_cells(page, "%9s %12s %9s", "Frame", "Start (ms)", "Duration");
    page_end_line(page);
    for (uint32_t i = 0; i < set->frames.len && i < limit; i++)
        print_row(page, set, &set->frames.at[i], longest);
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
    emit_end_object(json);
}

void frame_set_emit_rows(struct emitter *json, const char *key, const struct frame_set *set,
                         uint64_t limit) {
    emit_list(json, key);
    for (uint32_t i = 0; i < set->frames.len && i < limit; i++)
        frame_set_emit_frame(json, NULL, set, i);
    emit_end_list(json);
}
