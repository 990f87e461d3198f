#include "tui/widgets/list.h"

static uint32_t clamp(int64_t value, int64_t highest) {
    return (uint32_t)PTOP_MAX(0, PTOP_MIN(value, highest));
}

static void move_cursor(struct list *list, int64_t by) {
    list->cursor = clamp(list->cursor + by, (int64_t)list->count - 1);
}

static void move_both(struct list *list, int64_t by) {
    list->top = clamp(list->top + by, (int64_t)list->count - list->rows.height);
    move_cursor(list, by);
}

void list_layout(struct list *list, struct canvas area, uint32_t count) {
    list->scrollbar = canvas_take_right(&area, 1);
    list->rows = area;
    list->count = count;
    move_cursor(list, 0);
    const int64_t height = PTOP_MAX(area.height, 1), cursor = list->cursor;
    int64_t top = list->top;
    /* After a jump, show what is around the cursor; after a step, scroll as little as can be. */
    if (cursor < top - WHEEL_ROWS || cursor >= top + height + WHEEL_ROWS)
        top = cursor - height * 2 / 3;
    top = PTOP_MAX(PTOP_MIN(top, cursor), cursor - height + 1);
    list->top = clamp(top, count - height);
}

void list_center(struct list *list, int height) {
    const uint32_t above = (uint32_t)height / 2;
    if (list->cursor < list->top + 2 || list->cursor + 2 >= list->top + (uint32_t)height)
        list->top = list->cursor > above ? list->cursor - above : 0;
}

uint32_t list_end(const struct list *list) {
    return clamp((int64_t)list->top + list->rows.height, list->count);
}

struct pen list_pen(const struct list *list, uint32_t row) {
    struct pen pen = canvas_pen(list->rows, (int)(row - list->top));
    pen.is_cursor = row == list->cursor;
    return pen;
}

void list_draw_scrollbar(const struct list *list) {
    const int64_t height = list->rows.height, count = list->count;
    if (count <= height)
        return;
    const int64_t length = PTOP_MAX(1, height * height / count);
    const int64_t first = list->top * (height - length) / (count - height);
    for (int64_t row = first; row < first + length; row++) {
        struct pen pen = canvas_pen(list->scrollbar, (int)row);
        pen_put(&pen, ROLE_QUIET, "┃");
    }
}

bool list_act(struct list *list, enum action_id action) {
    const int page = PTOP_MAX(1, list->rows.height - 1);
    switch (action) {
    case ACT_UP:
    case ACT_DOWN:
        move_cursor(list, action == ACT_UP ? -1 : 1);
        return true;
    case ACT_PAGE_UP:
    case ACT_PAGE_DOWN:
        move_both(list, action == ACT_PAGE_UP ? -page : page);
        return true;
    case ACT_FIRST:
    case ACT_LAST:
        move_cursor(list, action == ACT_FIRST ? -(int64_t)list->count : list->count);
        return true;
    default:
        return false;
    }
}

enum list_hit list_point(struct list *list, const struct user_input *mouse) {
    if (mouse->kind != INPUT_CLICK) {
        move_both(list, mouse->kind == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
        return LIST_MOVED;
    }
    const int64_t line = mouse->y - list->rows.y, last = (int64_t)list->count - 1;
    if (canvas_holds(list->scrollbar, mouse->x, mouse->y) && last >= list->rows.height) {
        list->cursor = clamp(line * last / PTOP_MAX(1, list->rows.height - 1), last);
        return LIST_MOVED;
    }
    if (!canvas_holds(list->rows, mouse->x, mouse->y) || list->top + line > last)
        return LIST_MISSED;
    const uint32_t before = list->cursor;
    list->cursor = clamp(list->top + line, last);
    return list->cursor == before ? LIST_CLICKED_CURSOR : LIST_MOVED;
}
