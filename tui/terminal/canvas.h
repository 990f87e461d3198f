/* tui/terminal/canvas.h: drawing within a rectangle. All text reaches the terminal through a pen,
 * which clips it and makes it safe. */
#ifndef PTOP_TUI_TERMINAL_CANVAS_H
#define PTOP_TUI_TERMINAL_CANVAS_H

#include "tui/terminal/theme.h"

struct canvas {
    const struct theme *theme;
    int x, y, width, height;
};

/* These cut a part off the canvas, no larger than it is, and return that part. */
struct canvas canvas_take_top(struct canvas *canvas, int rows);
struct canvas canvas_take_bottom(struct canvas *canvas, int rows);
struct canvas canvas_take_left(struct canvas *canvas, int columns);
struct canvas canvas_take_right(struct canvas *canvas, int columns);
bool canvas_holds(struct canvas canvas, int x, int y);

/* Writes rightwards along one row. */
struct pen {
    const struct theme *theme;
    int x, y, end;
    bool is_cursor; /* all that it writes then takes the cursor's look */
};

/* A row outside the canvas gives a pen that writes nothing. */
struct pen canvas_pen(struct canvas canvas, int row);
void canvas_wrap(struct canvas canvas, enum role role, struct ptop_text text);
void canvas_center(struct canvas canvas, int row, enum role role, const char *text);

static inline int pen_room(const struct pen *pen) {
    return pen->end - pen->x;
}

/* These give a pen for the next or the last columns, and take those from `pen`. */
struct pen pen_take(struct pen *pen, int columns);
struct pen pen_take_end(struct pen *pen, int columns);

/* Text that does not fit ends in an ellipsis. */
void pen_text(struct pen *pen, enum role role, struct ptop_text text);
void pen_put(struct pen *pen, enum role role, const char *text);
void pen_format(struct pen *pen, enum role role, const char *format, ...) PTOP_PRINTF(3, 4);
/* Aligned right in the next columns. A count that would touch the column before it is rounded. */
void pen_right(struct pen *pen, enum role role, int columns, const char *text);
/* At the end of the row; what is written next stops short of it. */
void pen_put_last(struct pen *pen, enum role role, const char *text);
void pen_repeat(struct pen *pen, enum role role, const char *symbol, int count);
/* Blanks to the end. */
void pen_finish(struct pen *pen, enum role role);
/* A function's name, shortened to the room that is left. */
void pen_name(struct pen *pen, enum role role, const char *name);
/* Fills the next columns with a bar; `start` and `length` are fractions of them. */
void pen_bar(struct pen *pen, enum role role, int columns, double start, double length);

#endif
