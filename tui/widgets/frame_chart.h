/* tui/widgets/frame_chart.h: frames as bars. A column that several share shows the longest, so that
 * no stutter is averaged away. A zeroed chart is ready for layout. */
#ifndef PTOP_TUI_WIDGETS_FRAME_CHART_H
#define PTOP_TUI_WIDGETS_FRAME_CHART_H

#include "tui/state/side.h"
#include "tui/terminal/canvas.h"

/* Rows of the frame list's entries. */
struct chart_column {
    uint32_t first, last, worst;
    bool has_loss, is_gap;
};

struct frame_chart {
    struct canvas area;
    PTOP_ARRAY(struct chart_column) columns;
    uint64_t frames_revision;
    int64_t least_scale; /* set by the owner, to put two charts on one scale */
};

/* Goes through the frames only when they, or the width, have changed. */
bool frame_chart_layout(struct frame_chart *chart, const struct side *side, struct canvas area,
                        struct ptop_error *err);
void frame_chart_free(struct frame_chart *chart);

/* The duration at the top of the chart, and the row of the budget's line: -1 if it is above. */
int64_t frame_chart_scale(const struct ptop_frame_list *frames, int64_t budget);
int frame_chart_budget_row(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                           int64_t budget);

enum role frame_chart_role(const struct ptop_frame_entry *entry, int64_t budget);
void frame_chart_draw(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                      int64_t budget, uint32_t cursor);
/* For a chart of one row. A `current_id` of 0 marks no frame. */
void frame_chart_draw_strip(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                            int64_t budget, uint64_t current_id);

/* The entry that the bar at a screen column shows, or PTOP_NO_ROW. */
uint32_t frame_chart_entry_at(const struct frame_chart *chart, int x);
/* The first column, counted from the chart's edge, that holds the entry. */
int frame_chart_column_of(const struct frame_chart *chart, uint32_t entry);
/* The entry of the next bar to the left (-1) or right (1); at the edge, the same entry. */
uint32_t frame_chart_step(const struct frame_chart *chart, uint32_t entry, int step);

#endif
