/* tui/widgets/function_columns.h: the rows of a table of functions, and the header that sorts it.
 */
#ifndef PTOP_TUI_WIDGETS_FUNCTION_COLUMNS_H
#define PTOP_TUI_WIDGETS_FUNCTION_COLUMNS_H

#include "core/calls/function_table.h"
#include "tui/state/side.h"
#include "tui/terminal/canvas.h"

struct function_columns {
    enum ptop_function_order order;
    int width[PTOP_FUNCTION_ORDER_COUNT]; /* 0 for a figure that is left out */
    int bar;
};

/* The figure that the table is sorted by is the last to be left out. */
struct function_columns function_columns_choose(int width, bool has_spans,
                                                enum ptop_function_order order);
/* The column that is so far from the left edge. */
enum ptop_function_order function_columns_at(const struct function_columns *columns, int x);

void function_columns_draw_header(const struct function_columns *columns, struct pen pen);
void function_columns_draw_row(const struct function_columns *columns, const struct side *side,
                               const struct ptop_function_row *row, struct pen pen);

/* A name and, if it fits, the library, to the end of the row. */
void function_columns_draw_name(const struct side *side, ptop_function_id function,
                                enum ptop_inlining inlining, const char *library, struct pen *pen);

#endif
