/* core/timeline/columns.h: a stretch of time cut into columns, and what a track holds in each. */
#ifndef PTOP_CORE_TIMELINE_COLUMNS_H
#define PTOP_CORE_TIMELINE_COLUMNS_H

#include "core/timeline/timeline.h"

struct ptop_window {
    int64_t start, length; /* at least a nanosecond for each column */
    uint32_t columns;      /* at least 1 */
};

/* The window that shows `range`, or more if that is too short for the columns. */
struct ptop_window ptop_window_on(struct ptop_range range, uint32_t columns);
/* Where a column starts; `columns` gives the window's end. */
int64_t ptop_window_edge(struct ptop_window window, uint32_t column);
struct ptop_range ptop_window_column(struct ptop_window window, uint32_t column);
/* The column that holds the time, or the nearest one. */
uint32_t ptop_window_find(struct ptop_window window, int64_t time);
/* Scales the length, and keeps `fixed` where it is among the columns. */
struct ptop_window ptop_window_zoom(struct ptop_window window, int64_t fixed, double factor);
/* Moves and shortens the window as little as puts it inside the limits. */
struct ptop_window ptop_window_confine(struct ptop_window window, struct ptop_range limits);

struct ptop_cell {
    /* What stands for the column, or PTOP_NO_ROW: the span or marker that fills most of it, the
     * longest frame, the counter's highest value, or a sample from its middle. */
    uint32_t row;
    uint32_t count; /* of the events that start in it */
    double value;   /* the amount of activity, the counter's value, or a duration */
    double level;   /* from 0 to 1: of all the time, the counter's range or the greatest cell */
    ptop_function_id function; /* in a stack chart */
    ptop_category_id category;
    /* In a track of CPU time, where the thread waited for a CPU or the disk more than it ran. */
    ptop_category_id wait_category;
    double wait_level;    /* with the time that it ran */
    bool is_filtered_out; /* whether the query drops this span */
    bool is_lost;         /* whether frames here lost events, or were lost whole */
    bool is_left_out; /* the recorder did not keep the thread's events here, so it was not idle */
};

/* Fills a cell for each column. A stack chart must have been read for this window. */
void ptop_track_read(const struct ptop_timeline *timeline, struct ptop_track *track,
                     struct ptop_window window, struct ptop_cell *cells);
/* How many cells from `first` on have its row. */
uint32_t ptop_cells_run(const struct ptop_cell *cells, uint32_t first, uint32_t columns);

#endif
