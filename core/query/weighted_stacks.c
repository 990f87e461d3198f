#include "core/query/weighted_stacks.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/intervals.h"

/* One for each stack of the profile. */
struct tally {
    double weight;
    uint32_t events;
    ptop_stack_node node;
};

struct weighing {
    const struct ptop_profile *profile;
    const struct ptop_scope *scope;
    const struct ptop_intervals *kept; /* NULL without marker filters */
    struct tally *tallies;
    double scope_weight;
};

static void count(struct tally *tally, double weight) {
    tally->weight += weight;
    tally->events += tally->events < UINT32_MAX;
}

static void weigh_samples(struct weighing *weighing, const struct ptop_series *series,
                          struct ptop_rows rows) {
    const struct ptop_range range = weighing->scope->range;
    double sum = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const int64_t time = series->time[row];
        if (time < range.start || time >= range.end || !series->stack[row].i)
            continue;
        const double weight = ptop_sample_weight(series, row);
        sum += weight;
        if (!weighing->kept || ptop_intervals_hold(weighing->kept, time))
            count(&weighing->tallies[series->stack[row].i], weight);
    }
    weighing->scope_weight += sum;
}

static void weigh_spans(struct weighing *weighing, const struct ptop_series *series,
                        struct ptop_rows rows) {
    for (uint32_t row = rows.first; row < rows.end; row++) {
        struct ptop_range time;
        if (!ptop_scope_clip_span(weighing->scope, series, row, &time))
            continue;
        int64_t length = ptop_range_length(time);
        weighing->scope_weight += series->has_parent[row] ? 0 : (double)length;
        if (weighing->kept) {
            length = ptop_intervals_overlap(weighing->kept, time);
            if (!length && !ptop_intervals_hold(weighing->kept, time.start))
                continue;
        }
        const ptop_stack_id stack = series->stack[row];
        count(&weighing->tallies[stack.i], (double)length);
        if (series->has_parent[row])
            weighing->tallies[weighing->profile->stacks.parent[stack.i].i].weight -= (double)length;
    }
}

/* The same, for a block that nothing clips or filters, as most are. */
static void weigh_whole_spans(struct weighing *weighing, const struct ptop_series *series,
                              struct ptop_rows rows) {
    const ptop_stack_id *parents = weighing->profile->stacks.parent;
    double sum = weighing->scope_weight;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const double length = (double)series->duration[row];
        count(&weighing->tallies[series->stack[row].i], length);
        if (series->has_parent[row])
            weighing->tallies[parents[series->stack[row].i].i].weight -= length;
        else
            sum += length;
    }
    weighing->scope_weight = sum;
}

static void weigh_block(struct weighing *weighing, const struct ptop_series *series,
                        struct ptop_rows rows) {
    if (!series->duration)
        weigh_samples(weighing, series, rows);
    else if (weighing->kept || !ptop_scope_holds_block(weighing->scope, series, rows))
        weigh_spans(weighing, series, rows);
    else
        weigh_whole_spans(weighing, series, rows);
}

static bool weigh_thread(struct weighing *weighing, const struct ptop_thread *thread,
                         const struct ptop_query *query, struct ptop_error *err) {
    const struct ptop_series *series = ptop_thread_series(thread, weighing->scope->measure_id);
    struct ptop_range extent = {0};
    if (!series || !ptop_series_extent(series, &extent))
        return true;
    const struct ptop_range reach = ptop_scope_reach(weighing->scope, series);
    extent.end = ptop_time_add(extent.end, 1);

    struct ptop_intervals kept = {0};
    weighing->kept = ptop_has_marker_filter(query) ? &kept : NULL;
    bool ok =
        !weighing->kept || ptop_intervals_kept(weighing->profile, thread, query,
                                               ptop_range_intersect(reach, extent), &kept, err);
    for (struct ptop_rows rows = {0}; ok && ptop_series_next_rows(series, reach, &rows);) {
        weigh_block(weighing, series, rows);
        ok = ptop_progress_check("weighing stacks", rows.end, series->len, err);
    }
    weighing->kept = NULL;
    free(kept.at);
    return ok;
}

static bool is_leaf(const struct tally *tally) {
    return tally->events || tally->weight != 0;
}

static bool allocate_stage(const struct ptop_weighted_stacks *weighted, size_t leaves,
                           struct ptop_stage *out, struct ptop_error *err) {
    return PTOP_NEW(out->parent, weighted->len, err) &&
           PTOP_NEW(out->function, weighted->len, err) && PTOP_NEW(out->node_of_leaf, leaves, err);
}

static bool gather(struct ptop_weighted_stacks *weighted, struct tally *tallies,
                   struct ptop_error *err) {
    const struct ptop_stacks *stacks = &weighted->profile->stacks;
    uint32_t leaves = 0;
    weighted->len = 1;
    for (uint32_t stack = stacks->len - 1; stack > 0; stack--) {
        TRY(ptop_progress_check_at("gathering stacks", stacks->len - stack, stacks->len, err));
        leaves += is_leaf(&tallies[stack]);
        if (tallies[stack].node || is_leaf(&tallies[stack])) {
            tallies[stack].node = tallies[stacks->parent[stack].i].node = 1;
            weighted->len++;
        }
    }
    TRY(PTOP_NEW(weighted->stack, weighted->len, err) &&
        PTOP_RESERVE(&weighted->leaves, leaves, err) &&
        allocate_stage(weighted, leaves, &weighted->base, err));

    ptop_stack_node node = tallies[0].node = 0;
    for (ptop_stack_id stack = {1}; stack.i < stacks->len; stack.i++) {
        TRY(ptop_progress_check_at("gathering stacks", stack.i, stacks->len, err));
        struct tally *tally = &tallies[stack.i];
        if (!tally->node)
            continue;
        tally->node = ++node;
        weighted->stack[node] = stack;
        weighted->base.parent[node] = tallies[stacks->parent[stack.i].i].node;
        weighted->base.function[node] = ptop_stack_function(weighted->profile, stack);
        if (is_leaf(tally)) {
            weighted->base.node_of_leaf[weighted->leaves.len] = node;
            weighted->leaves.at[weighted->leaves.len++] =
                (struct ptop_leaf){tally->weight, tally->events, stack};
        }
    }
    return true;
}

bool ptop_weighted_stacks_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                                const struct ptop_query *query, struct ptop_weighted_stacks *out,
                                struct ptop_error *err) {
    struct weighing weighing = {.profile = profile, .scope = scope};
    *out = (struct ptop_weighted_stacks){.profile = profile};
    bool ok = PTOP_NEW(weighing.tallies, profile->stacks.len, err);
    for (uint32_t i = 0; ok && i < scope->threads.len; i++)
        ok = weigh_thread(&weighing, &profile->threads.at[scope->threads.at[i].i], query, err);
    out->scope_weight = weighing.scope_weight;
    ok = ok && gather(out, weighing.tallies, err);
    free(weighing.tallies);
    if (!ok)
        ptop_weighted_stacks_free(out);
    return ok;
}

static double take_tally(struct tally *tallies, const bool *is_counted, ptop_stack_id stack) {
    const double weight = is_counted[stack.i] ? tallies[stack.i].weight : 0;
    tallies[stack.i].weight = 0;
    return weight;
}

/* Sums and clears what one thread added to the tallies. It follows the thread's events, because a
 * pass over all stacks for each of thousands of threads would be slow. */
static double take_tallies(const struct weighing *weighing, const struct ptop_series *series,
                           const bool *is_counted) {
    const ptop_stack_id *parents = weighing->profile->stacks.parent;
    const struct ptop_range reach = ptop_scope_reach(weighing->scope, series);
    double sum = 0;
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, reach, &rows);) {
        for (uint32_t row = rows.first; row < rows.end; row++) {
            sum += take_tally(weighing->tallies, is_counted, series->stack[row]);
            if (series->duration && series->has_parent[row])
                sum += take_tally(weighing->tallies, is_counted, parents[series->stack[row].i]);
        }
    }
    return sum;
}

bool ptop_weigh_by_thread(const struct ptop_profile *profile, const struct ptop_scope *scope,
                          const struct ptop_query *query, const bool *is_counted,
                          uint32_t thread_count, double *weights, struct ptop_error *err) {
    struct weighing weighing = {.profile = profile, .scope = scope};
    bool ok = PTOP_NEW(weighing.tallies, profile->stacks.len, err);
    for (uint32_t i = 0; ok && i < thread_count; i++) {
        const struct ptop_thread *thread = &profile->threads.at[scope->threads.at[i].i];
        const struct ptop_series *series = ptop_thread_series(thread, scope->measure_id);
        ok = weigh_thread(&weighing, thread, query, err);
        weights[i] = ok && series ? take_tallies(&weighing, series, is_counted) : 0;
    }
    free(weighing.tallies);
    return ok;
}

void ptop_weighted_stacks_free(struct ptop_weighted_stacks *weighted) {
    free(weighted->stack);
    free(weighted->leaves.at);
    ptop_stage_free(&weighted->base);
    *weighted = (struct ptop_weighted_stacks){0};
}

bool ptop_stage_copy(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                     struct ptop_stage *out, struct ptop_error *err) {
    *out = (struct ptop_stage){0};
    if (!allocate_stage(weighted, weighted->leaves.len, out, err)) {
        ptop_stage_free(out);
        return false;
    }
    memcpy(out->parent, stage->parent, weighted->len * sizeof *out->parent);
    memcpy(out->function, stage->function, weighted->len * sizeof *out->function);
    memcpy(out->node_of_leaf, stage->node_of_leaf,
           weighted->leaves.len * sizeof *out->node_of_leaf);
    return true;
}

void ptop_stage_free(struct ptop_stage *stage) {
    free(stage->parent);
    free(stage->function);
    free(stage->node_of_leaf);
    *stage = (struct ptop_stage){0};
}
