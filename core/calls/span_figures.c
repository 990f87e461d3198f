#include "core/calls/span_figures.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/lock_model.h"
#include "core/model/lock_waits.h"
#include "core/model/measures.h"

struct durations {
    int64_t *at;
    uint32_t len, cap;
    size_t most;
    PTOP_ARRAY(struct ptop_duration_group) waits; /* in place of `at`, for lock waits */
    ptop_function_id function;
};

struct reading {
    const struct ptop_scope *scope;
    PTOP_ARRAY(struct durations) wanted;
    uint32_t *of_stack; /* 1 more than its function's row in `wanted`, or 0 */
};

static bool choose(struct reading *reading, const struct ptop_span_figures *figures,
                   const ptop_function_id *functions, uint32_t count, struct ptop_error *err) {
    for (uint32_t i = 0; i < count; i++)
        TRY(figures->is_known[functions[i].i] ||
            PTOP_PUSH(&reading->wanted, err, (struct durations){.function = functions[i]}));
    return true;
}

static bool mark_stacks(struct reading *reading, const struct ptop_profile *profile,
                        struct ptop_error *err) {
    uint32_t *of_function;
    TRY(PTOP_NEW(reading->of_stack, profile->stacks.len, err) &&
        PTOP_NEW(of_function, profile->functions.len, err));
    for (uint32_t i = 0; i < reading->wanted.len; i++)
        of_function[reading->wanted.at[i].function.i] = i + 1;
    for (ptop_stack_id stack = {1}; stack.i < profile->stacks.len; stack.i++)
        reading->of_stack[stack.i] = of_function[ptop_stack_function(profile, stack).i];
    free(of_function);
    return true;
}

static bool gather_block(struct reading *reading, const struct ptop_series *series,
                         struct ptop_rows rows, struct ptop_error *err) {
    const bool is_whole = ptop_scope_holds_block(reading->scope, series, rows);
    const ptop_stack_id *stacks = series->stack;
    const uint32_t *of_stack = reading->of_stack;
    for (uint32_t span = rows.first; span < rows.end; span++) {
        const uint32_t row_plus_one = of_stack[stacks[span].i];
        struct ptop_range clipped;
        if (row_plus_one &&
            (is_whole || ptop_scope_clip_span(reading->scope, series, span, &clipped)))
            TRY(PTOP_PUSH(&reading->wanted.at[row_plus_one - 1], err, series->duration[span]));
    }
    return true;
}

static bool count_block(struct reading *reading, const struct ptop_series *series,
                        struct ptop_rows rows, struct ptop_error *err) {
    (void)err;
    for (uint32_t span = rows.first; span < rows.end; span++) {
        const uint32_t row_plus_one = reading->of_stack[series->stack[span].i];
        if (row_plus_one)
            reading->wanted.at[row_plus_one - 1].most++;
    }
    return true;
}

typedef bool block_reader(struct reading *reading, const struct ptop_series *series,
                          struct ptop_rows rows, struct ptop_error *err);

static bool read_blocks(struct reading *reading, const struct ptop_profile *profile,
                        block_reader *read_block, struct ptop_error *err) {
    const struct ptop_scope *scope = reading->scope;
    for (uint32_t i = 0; i < scope->threads.len; i++) {
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[scope->threads.at[i].i], scope->measure_id);
        if (!series || !series->duration)
            continue;
        const struct ptop_range reach = ptop_scope_reach(scope, series);
        for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, reach, &rows);)
            TRY(ptop_progress_check("reading spans", rows.first, series->len, err) &&
                read_block(reading, series, rows, err));
    }
    return true;
}

static bool gather_thread_waits(struct reading *reading, const struct ptop_series *series,
                                const struct ptop_map *pooled, struct ptop_error *err) {
    for (uint32_t span = 0; span < series->len; span++) {
        const uint32_t row_plus_one = reading->of_stack[series->stack[span].i];
        struct ptop_range clipped;
        TRY(ptop_progress_check_at("reading spans", span, series->len, err));
        if (row_plus_one && ptop_scope_clip_span(reading->scope, series, span, &clipped))
            TRY(PTOP_PUSH(
                &reading->wanted.at[row_plus_one - 1].waits, err,
                (struct ptop_duration_group){series->duration[span],
                                             ptop_waits_in_span(pooled, series->time[span])}));
    }
    return true;
}

/* One span may stand for many short lock waits. */
static bool gather_waits(struct reading *reading, const struct ptop_profile *profile,
                         struct ptop_error *err) {
    const struct ptop_scope *scope = reading->scope;
    struct ptop_map pooled = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scope->threads.len; i++) {
        const struct ptop_thread *thread = &profile->threads.at[scope->threads.at[i].i];
        const struct ptop_series *series = ptop_thread_series(thread, scope->measure_id);
        if (series && series->duration)
            ok = ptop_index_pooled_waits(profile, thread, &pooled, err) &&
                 gather_thread_waits(reading, series, &pooled, err);
    }
    ptop_map_free(&pooled);
    return ok;
}

/* Many lists would outgrow their room at once and be copied, which costs more than counting. */
static bool gather(struct reading *reading, const struct ptop_profile *profile,
                   struct ptop_error *err) {
    if (reading->scope->measure_id.i == ptop_find_measure(profile, PTOP_LOCK_WAIT_MEASURE).i)
        return gather_waits(reading, profile, err);
    TRY(reading->wanted.len == 1 || read_blocks(reading, profile, count_block, err));
    for (uint32_t i = 0; i < reading->wanted.len; i++)
        TRY(PTOP_RESERVE(&reading->wanted.at[i], reading->wanted.at[i].most, err));
    return read_blocks(reading, profile, gather_block, err);
}

bool ptop_span_figures_learn(struct ptop_span_figures *figures, const struct ptop_profile *profile,
                             const struct ptop_scope *scope, const ptop_function_id *functions,
                             uint32_t count, struct ptop_error *err) {
    if (figures->cap < profile->functions.len) {
        ptop_span_figures_free(figures);
        TRY(PTOP_NEW(figures->of_function, profile->functions.len, err) &&
            PTOP_NEW(figures->is_known, profile->functions.len, err));
        figures->cap = profile->functions.len;
    }
    struct reading reading = {.scope = scope};
    bool ok = choose(&reading, figures, functions, count, err);
    if (ok && reading.wanted.len)
        ok = mark_stacks(&reading, profile, err) && gather(&reading, profile, err);
    for (uint32_t i = 0; i < reading.wanted.len; i++) {
        const struct durations *own = &reading.wanted.at[i];
        ok = ok && ptop_progress_check("finding percentiles", i, reading.wanted.len, err);
        if (ok) {
            figures->of_function[own->function.i] =
                own->waits.len ? ptop_distribution_of_groups(own->waits.at, own->waits.len)
                               : ptop_distribution_of(own->at, own->len);
            figures->is_known[own->function.i] = true;
        }
        free(own->at);
        free(own->waits.at);
    }
    free(reading.wanted.at);
    free(reading.of_stack);
    return ok;
}

void ptop_span_figures_free(struct ptop_span_figures *figures) {
    free(figures->of_function);
    free(figures->is_known);
    *figures = (struct ptop_span_figures){0};
}
