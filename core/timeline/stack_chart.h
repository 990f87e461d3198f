/* core/timeline/stack_chart.h: a thread's sampled stacks against time, one stack for each column of
 * a window. Reading a window looks at a fixed number of samples in each column, however many there
 * are. A chart borrows the activity and the stacks that it was last read from. */
#ifndef PTOP_CORE_TIMELINE_STACK_CHART_H
#define PTOP_CORE_TIMELINE_STACK_CHART_H

#include "core/timeline/columns.h"

/* The stack of one sample, as the query leaves it. */
struct ptop_chart_stack {
    uint32_t position;     /* of the sample in the activity */
    uint32_t first, depth; /* in `nodes`, outermost first; a depth of 0 is an empty column */
    uint32_t shared;       /* how many outer functions it has in common with the column before */
};

struct ptop_stack_chart {
    struct ptop_activity *activity;
    const struct ptop_all_stacks *stacks;
    struct ptop_window window;
    PTOP_ARRAY(struct ptop_chart_stack) columns;
    PTOP_ARRAY(ptop_stack_node) nodes;
    uint32_t depth; /* of the deepest column */
};

/* Start with {0}. The activity must be one of samples. */
bool ptop_stack_chart_read(struct ptop_stack_chart *chart, struct ptop_activity *activity,
                           const struct ptop_all_stacks *stacks, struct ptop_window window,
                           struct ptop_error *err);
void ptop_stack_chart_free(struct ptop_stack_chart *chart);

/* Fills a cell for each column. The cells of one box have the same row: its first column's sample.
 */
void ptop_stack_chart_cells(const struct ptop_stack_chart *chart, uint32_t depth,
                            struct ptop_cell *cells);

struct ptop_chart_call {
    ptop_function_id function;
    ptop_category_id category;
    bool is_inlined;
};

/* The column's stack must be deeper than `depth`, here and for ptop_stack_chart_box. */
struct ptop_chart_call ptop_stack_chart_call(const struct ptop_stack_chart *chart, uint32_t column,
                                             uint32_t depth);

/* Neighbouring columns whose stacks agree down to some depth. */
struct ptop_chart_box {
    struct ptop_range time; /* to the sample where columns are that fine, else to the column */
    bool is_cut_short;      /* whether the window has an edge in it */
};

struct ptop_chart_box ptop_stack_chart_box(const struct ptop_stack_chart *chart, uint32_t column,
                                           uint32_t depth);

#endif
