/* tui/viewer/heading.h: the rows that say what is being looked at. */
#ifndef PTOP_TUI_VIEWER_HEADING_H
#define PTOP_TUI_VIEWER_HEADING_H

#include "tui/state/workspace.h"
#include "tui/terminal/canvas.h"

/* Completeness has first claim on the row. */
void heading_draw_title(const struct workspace *workspace, struct pen pen);
/* One side of a comparison: its name and completeness, then what else fits. */
void heading_draw_side(const struct workspace *workspace, uint32_t which, struct pen pen);
/* The find and the count of warnings, at the end of `wanted` or, where that is too short, of
 * `spare`. Takes the columns that it uses. */
void heading_draw_alerts(const struct workspace *workspace, enum context context,
                         struct pen *wanted, struct pen *spare);
/* The latest steps that fit, and how much of the weight they keep; of two captures, how that
 * changed. */
void heading_draw_breadcrumb(const struct workspace *workspace, struct pen pen);

#endif
