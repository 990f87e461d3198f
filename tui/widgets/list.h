/* tui/widgets/list.h: a cursor in rows that scroll. The owner draws the rows. */
#ifndef PTOP_TUI_WIDGETS_LIST_H
#define PTOP_TUI_WIDGETS_LIST_H

#include "tui/terminal/canvas.h"
#include "tui/terminal/input.h"
#include "tui/viewer/actions.h"

enum { WHEEL_ROWS = 3 };

struct list {
    uint32_t count, cursor, top;
    struct canvas rows, scrollbar;
};

/* Gives the list its place, and scrolls the cursor into it. */
void list_layout(struct list *list, struct canvas area, uint32_t count);
/* Before a layout in so many rows: scrolls a cursor that is near an edge to the middle. */
void list_center(struct list *list, int height);
/* The row after the last one on screen. */
uint32_t list_end(const struct list *list);
struct pen list_pen(const struct list *list, uint32_t row);
void list_draw_scrollbar(const struct list *list);

/* False for an action that is not a move. */
bool list_act(struct list *list, enum action_id action);

enum list_hit { LIST_MISSED, LIST_MOVED, LIST_CLICKED_CURSOR };
enum list_hit list_point(struct list *list, const struct user_input *mouse);

#endif
