/* tui/text/time_axis.h: moments, and the marks of a time axis, counted from the capture's start. */
#ifndef PTOP_TUI_TEXT_TIME_AXIS_H
#define PTOP_TUI_TEXT_TIME_AXIS_H

#include "core/timeline/columns.h"
#include "tui/text/quantity.h"

/* With the digits that tell apart moments `step` nanoseconds from each other: "1.25 s". */
struct quantity time_axis_moment(int64_t time, int64_t step);

struct time_axis {
    struct ptop_window window;
    int64_t origin, step, next;
};

struct time_mark {
    uint32_t column;
    struct quantity label;
};

/* Marks fall on round times, far enough apart for their labels. */
struct time_axis time_axis_of(struct ptop_window window, int64_t origin);
bool time_axis_next(struct time_axis *axis, struct time_mark *mark);

#endif
