#include "core/timeline/stack_chart.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CANDIDATES = 16 };

/* The samples of one column that compete to stand for it. Their nodes are at the end of the
 * chart's. */
struct candidates {
    struct ptop_chart_stack stack[MOST_CANDIDATES];
    double weight[MOST_CANDIDATES];
    uint32_t count;
};

/* PTOP_NO_ROW below the stack's end. */
static uint32_t function_at(const struct ptop_stack_chart *chart, struct ptop_chart_stack stack,
                            uint32_t depth) {
    return depth < stack.depth
               ? chart->stacks->weighted.base.function[chart->nodes.at[stack.first + depth]].i
               : PTOP_NO_ROW;
}

/* How much of the sample belongs to the time. One that covers no time counts by its weight. */
static double weight_in(const struct ptop_activity *activity, uint32_t position,
                        struct ptop_range time) {
    const struct ptop_range cover = ptop_activity_cover(activity, position);
    if (activity->time_per_unit > 0 && cover.start < cover.end)
        return (double)ptop_range_length(ptop_range_intersect(cover, time));
    return cover.end < time.end
               ? fabs(ptop_sample_weight(activity->events.series, activity->rows.at[position]))
               : 0;
}

static bool add_candidate(struct ptop_stack_chart *chart, uint32_t position, double weight,
                          struct candidates *candidates, struct ptop_error *err) {
    const struct ptop_activity *activity = chart->activity;
    const struct ptop_series *series = activity->events.series;
    const uint32_t row = activity->rows.at[position];
    if (weight == 0 ||
        !ptop_event_filter_keeps(activity->event_filter, activity->thread, series, row))
        return true;
    const ptop_stack_node *parent = chart->stacks->weighted.base.parent;
    const ptop_stack_node end =
        ptop_all_stacks_end(chart->stacks, activity->thread, series->stack[row]);
    struct ptop_chart_stack stack = {.position = position, .first = chart->nodes.len};
    for (ptop_stack_node node = end; node; node = parent[node])
        stack.depth++;
    if (stack.depth == 0)
        return true;
    TRY(PTOP_RESERVE(&chart->nodes, (size_t)stack.first + stack.depth, err));
    uint32_t next = chart->nodes.len = stack.first + stack.depth;
    for (ptop_stack_node node = end; node; node = parent[node])
        chart->nodes.at[--next] = node;
    candidates->stack[candidates->count] = stack;
    candidates->weight[candidates->count++] = weight;
    return true;
}

static bool gather(struct ptop_stack_chart *chart, struct ptop_range time, struct candidates *out,
                   struct ptop_error *err) {
    struct ptop_activity *activity = chart->activity;
    const uint32_t first = ptop_activity_find(activity, time.start);
    /* The first sample after the column may cover some of it. */
    const uint32_t end = PTOP_MIN(ptop_activity_find(activity, time.end) + 1, activity->rows.len);
    const uint64_t count = end - first, tries = PTOP_MIN(count, MOST_CANDIDATES);
    for (uint64_t i = 0; i < tries; i++) {
        const uint32_t position = first + (uint32_t)((2 * i + 1) * count / (2 * tries));
        TRY(add_candidate(chart, position, weight_in(activity, position, time), out, err));
    }
    if (out->count || count == tries)
        return true;
    /* A filter may keep so few samples that all the tries miss them. */
    const uint32_t position = ptop_activity_next_counted(activity, first, end - 1);
    return add_candidate(chart, position, weight_in(activity, position, time), out, err);
}

/* Follows the heaviest call down from the root, so that a busy caller is not hidden by the variety
 * of what it calls. */
static struct ptop_chart_stack elect(const struct ptop_stack_chart *chart,
                                     struct candidates *candidates) {
    for (uint32_t depth = 0; candidates->count > 1; depth++) {
        uint32_t functions[MOST_CANDIDATES], heaviest = PTOP_NO_ROW, kept = 0;
        double most = 0;
        for (uint32_t i = 0; i < candidates->count; i++)
            functions[i] = function_at(chart, candidates->stack[i], depth);
        for (uint32_t i = 0; i < candidates->count; i++) {
            if (i > 0 && functions[i] == heaviest)
                continue;
            double weight = 0;
            for (uint32_t other = i; other < candidates->count; other++)
                weight += functions[other] == functions[i] ? candidates->weight[other] : 0;
            if (i == 0 || weight > most) {
                most = weight;
                heaviest = functions[i];
            }
        }
        for (uint32_t i = 0; i < candidates->count; i++) {
            if (functions[i] != heaviest)
                continue;
            candidates->stack[kept] = candidates->stack[i];
            candidates->weight[kept++] = candidates->weight[i];
        }
        candidates->count = heaviest == PTOP_NO_ROW ? 1 : kept;
    }
    return candidates->stack[0];
}

static bool add_column(struct ptop_stack_chart *chart, struct ptop_error *err) {
    const uint32_t column = chart->columns.len, first = chart->nodes.len;
    struct candidates candidates = {0};
    TRY(gather(chart, ptop_window_column(chart->window, column), &candidates, err));
    struct ptop_chart_stack stack = elect(chart, &candidates);
    if (stack.depth)
        memmove(chart->nodes.at + first, chart->nodes.at + stack.first,
                stack.depth * sizeof *chart->nodes.at);
    stack.first = first;
    chart->nodes.len = first + stack.depth;
    while (column > 0 && stack.shared < stack.depth &&
           function_at(chart, stack, stack.shared) ==
               function_at(chart, chart->columns.at[column - 1], stack.shared))
        stack.shared++;
    chart->depth = PTOP_MAX(chart->depth, stack.depth);
    return PTOP_PUSH(&chart->columns, err, stack);
}

bool ptop_stack_chart_read(struct ptop_stack_chart *chart, struct ptop_activity *activity,
                           const struct ptop_all_stacks *stacks, struct ptop_window window,
                           struct ptop_error *err) {
    chart->activity = activity;
    chart->stacks = stacks;
    chart->window = window;
    chart->columns.len = chart->nodes.len = chart->depth = 0;
    while (chart->columns.len < window.columns)
        TRY(add_column(chart, err));
    return true;
}

void ptop_stack_chart_free(struct ptop_stack_chart *chart) {
    free(chart->columns.at);
    free(chart->nodes.at);
    *chart = (struct ptop_stack_chart){0};
}

struct ptop_chart_call ptop_stack_chart_call(const struct ptop_stack_chart *chart, uint32_t column,
                                             uint32_t depth) {
    const struct ptop_weighted_stacks *weighted = &chart->stacks->weighted;
    const ptop_stack_node node = chart->nodes.at[chart->columns.at[column].first + depth];
    const ptop_function_id function = weighted->base.function[node];
    return (struct ptop_chart_call){function, ptop_weighted_stacks_category(weighted, node),
                                    ptop_node_is_inlined(weighted, node, function)};
}

void ptop_stack_chart_cells(const struct ptop_stack_chart *chart, uint32_t depth,
                            struct ptop_cell *cells) {
    for (uint32_t i = 0; i < chart->columns.len; i++) {
        const struct ptop_chart_stack stack = chart->columns.at[i];
        if (depth >= stack.depth) {
            cells[i] = (struct ptop_cell){.row = PTOP_NO_ROW};
        } else if (depth < stack.shared) {
            cells[i] = cells[i - 1];
        } else {
            const struct ptop_chart_call call = ptop_stack_chart_call(chart, i, depth);
            cells[i] = (struct ptop_cell){.row = chart->activity->rows.at[stack.position],
                                          .function = call.function,
                                          .category = call.category};
        }
    }
}

/* The column's time or, if no two samples end in it, that of the sample that stands for it. A cover
 * ends at its sample and starts at the one before, so it is moved to hold just its own. */
static struct ptop_range time_of(const struct ptop_stack_chart *chart, uint32_t column) {
    const struct ptop_activity *activity = chart->activity;
    const struct ptop_range time = ptop_window_column(chart->window, column);
    if (ptop_activity_find(activity, time.end) - ptop_activity_find(activity, time.start) > 1)
        return time;
    const uint32_t position = chart->columns.at[column].position;
    const struct ptop_range cover = ptop_activity_cover(activity, position);
    return (struct ptop_range){ptop_time_add(cover.start, position > 0 && cover.start < cover.end),
                               ptop_time_add(cover.end, 1)};
}

struct ptop_chart_box ptop_stack_chart_box(const struct ptop_stack_chart *chart, uint32_t column,
                                           uint32_t depth) {
    uint32_t first = column, last = column;
    while (chart->columns.at[first].shared > depth)
        first--;
    while (last + 1 < chart->columns.len && chart->columns.at[last + 1].shared > depth)
        last++;
    const struct ptop_range time = {time_of(chart, first).start, time_of(chart, last).end};
    const struct ptop_activity *activity = chart->activity;
    const bool may_start_earlier = first == 0 && ptop_activity_find(activity, time.start) > 0;
    const bool may_end_later = last + 1 == chart->columns.len &&
                               ptop_activity_find(activity, time.end) < activity->rows.len;
    return (struct ptop_chart_box){time, may_start_earlier || may_end_later};
}
