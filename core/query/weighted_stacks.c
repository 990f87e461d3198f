#include "core/query/weighted_stacks.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/intervals.h"
#include "core/query/split.h"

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
        PTOP_NEW(weighted->is_inlined, weighted->len, err) &&
        PTOP_RESERVE(&weighted->leaves, leaves, err) &&
        allocate_stage(weighted, leaves, &weighted->base, err));

    ptop_stack_node node = tallies[0].node = 0;
    for (ptop_stack_id stack = {1}; stack.i < stacks->len; stack.i++) {
        TRY(ptop_progress_check_at("gathering stacks", stack.i, stacks->len, err));
        struct tally *tally = &tallies[stack.i];
        if (!tally->node)
            continue;
        tally->node = ++node;
        ptop_weighted_stacks_set_node(weighted, node, stack,
                                      tallies[stacks->parent[stack.i].i].node);
        if (is_leaf(tally)) {
            weighted->base.node_of_leaf[weighted->leaves.len] = node;
            weighted->leaves.at[weighted->leaves.len++] =
                (struct ptop_leaf){tally->weight, tally->events, stack};
        }
    }
    return true;
}

static bool take_tally(struct tally *tallies, ptop_thread_id thread, ptop_stack_id stack,
                       struct ptop_split_leaves *out, struct ptop_error *err) {
    const struct tally tally = tallies[stack.i];
    tallies[stack.i] = (struct tally){0};
    return !stack.i || !is_leaf(&tally) ||
           PTOP_PUSH(out, err,
                     (struct ptop_split_leaf){{tally.weight, tally.events, stack}, thread});
}

/* Appends one thread's leaves, and clears the tallies again. It follows the thread's events,
 * because a pass over all stacks for each of thousands of threads would be slow. */
static bool weigh_apart(struct weighing *weighing, ptop_thread_id id,
                        const struct ptop_query *query, struct ptop_split_leaves *out,
                        struct ptop_error *err) {
    const struct ptop_thread *thread = &weighing->profile->threads.at[id.i];
    const struct ptop_series *series = ptop_thread_series(thread, weighing->scope->measure_id);
    if (!series)
        return true;
    TRY(weigh_thread(weighing, thread, query, err));
    const ptop_stack_id *parents = weighing->profile->stacks.parent;
    const struct ptop_range reach = ptop_scope_reach(weighing->scope, series);
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, reach, &rows);) {
        TRY(ptop_progress_check("weighing stacks", rows.end, series->len, err));
        for (uint32_t row = rows.first; row < rows.end; row++) {
            TRY(take_tally(weighing->tallies, id, series->stack[row], out, err));
            if (series->duration && series->has_parent[row])
                TRY(take_tally(weighing->tallies, id, parents[series->stack[row].i], out, err));
        }
    }
    return true;
}

static bool split(struct weighing *weighing, const struct ptop_query *query,
                  struct ptop_weighted_stacks *out, struct ptop_error *err) {
    const struct ptop_scope *scope = weighing->scope;
    struct ptop_split_leaves leaves = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && out->is_by_thread && i < scope->threads.len; i++)
        ok = weigh_apart(weighing, scope->threads.at[i], query, &leaves, err);
    for (ptop_stack_id stack = {1}; ok && !out->is_by_thread && stack.i < out->profile->stacks.len;
         stack.i++)
        ok = take_tally(weighing->tallies, (ptop_thread_id){0}, stack, &leaves, err);
    ok = ok && ptop_split_stacks(out, &leaves, err);
    free(leaves.at);
    return ok;
}

bool ptop_weighted_stacks_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                                const struct ptop_query *query, struct ptop_weighted_stacks *out,
                                struct ptop_error *err) {
    struct weighing weighing = {.profile = profile, .scope = scope};
    *out = (struct ptop_weighted_stacks){.profile = profile,
                                         .is_by_thread = ptop_query_splits_threads(query)};
    bool ok = PTOP_NEW(weighing.tallies, profile->stacks.len, err);
    for (uint32_t i = 0; ok && !out->is_by_thread && i < scope->threads.len; i++)
        ok = weigh_thread(&weighing, &profile->threads.at[scope->threads.at[i].i], query, err);
    ok = ok &&
         (query->split_by ? split(&weighing, query, out, err) : gather(out, weighing.tallies, err));
    out->scope_weight = weighing.scope_weight;
    free(weighing.tallies);
    if (!ok)
        ptop_weighted_stacks_free(out);
    return ok;
}

/* The leaves of a split by thread are in the order of the scope's threads. */
static void sum_split_leaves(const struct ptop_weighted_stacks *weighted,
                             const struct ptop_scope *scope, const bool *is_counted,
                             uint32_t thread_count, double *weights) {
    for (uint32_t leaf = 0, i = 0; leaf < weighted->leaves.len; leaf++) {
        const ptop_thread_id thread =
            ptop_weighted_stacks_thread(weighted, weighted->base.node_of_leaf[leaf]);
        while (scope->threads.at[i].i != thread.i)
            i++;
        if (i < thread_count && is_counted[leaf])
            weights[i] += weighted->leaves.at[leaf].weight;
    }
}

bool ptop_weigh_by_thread(const struct ptop_weighted_stacks *weighted,
                          const struct ptop_scope *scope, const struct ptop_query *query,
                          const bool *is_counted, uint32_t thread_count, double *weights,
                          struct ptop_error *err) {
    if (weighted->is_by_thread) {
        sum_split_leaves(weighted, scope, is_counted, thread_count, weights);
        return true;
    }
    /* Otherwise a query keeps or drops a stack whichever thread it is on. */
    const struct ptop_profile *profile = weighted->profile;
    struct weighing weighing = {.profile = profile, .scope = scope};
    struct ptop_split_leaves leaves = {0};
    bool *counts_stack = NULL;
    bool ok = PTOP_NEW(weighing.tallies, profile->stacks.len, err) &&
              PTOP_NEW(counts_stack, profile->stacks.len, err);
    for (uint32_t leaf = 0; ok && leaf < weighted->leaves.len; leaf++)
        counts_stack[weighted->leaves.at[leaf].stack.i] = is_counted[leaf];
    for (uint32_t i = 0; ok && i < thread_count; i++) {
        leaves.len = 0;
        ok = weigh_apart(&weighing, scope->threads.at[i], query, &leaves, err);
        for (uint32_t row = 0; row < leaves.len; row++)
            weights[i] +=
                counts_stack[leaves.at[row].leaf.stack.i] ? leaves.at[row].leaf.weight : 0;
    }
    free(weighing.tallies);
    free(counts_stack);
    free(leaves.at);
    return ok;
}

void ptop_weighted_stacks_free(struct ptop_weighted_stacks *weighted) {
    free(weighted->stack);
    free(weighted->is_inlined);
    free(weighted->root);
    free(weighted->thread_of_root.at);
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
