#include "tui/terminal/canvas.h"

#include <math.h>

#include "tui/text/cells.h"
#include "tui/text/quantity.h"
#include "tui/text/shorten.h"

static int within(int wanted, int most) {
    return PTOP_MAX(0, PTOP_MIN(wanted, most));
}

struct canvas canvas_take_top(struct canvas *canvas, int rows) {
    struct canvas part = *canvas;
    part.height = within(rows, canvas->height);
    canvas->y += part.height;
    canvas->height -= part.height;
    return part;
}

struct canvas canvas_take_bottom(struct canvas *canvas, int rows) {
    struct canvas part = *canvas;
    *canvas = canvas_take_top(&part, part.height - rows);
    return part;
}

struct canvas canvas_take_left(struct canvas *canvas, int columns) {
    struct canvas part = *canvas;
    part.width = within(columns, canvas->width);
    canvas->x += part.width;
    canvas->width -= part.width;
    return part;
}

struct canvas canvas_take_right(struct canvas *canvas, int columns) {
    struct canvas part = *canvas;
    *canvas = canvas_take_left(&part, part.width - columns);
    return part;
}

bool canvas_holds(struct canvas canvas, int x, int y) {
    return x >= canvas.x && x < canvas.x + canvas.width && y >= canvas.y &&
           y < canvas.y + canvas.height;
}

struct pen canvas_pen(struct canvas canvas, int row) {
    const int width = row >= 0 && row < canvas.height ? canvas.width : 0;
    return (struct pen){canvas.theme, canvas.x, canvas.y + row, canvas.x + width, false};
}

void canvas_wrap(struct canvas canvas, enum role role, struct ptop_text text) {
    for (int row = 0; row < canvas.height && text.len; row++) {
        struct pen pen = canvas_pen(canvas, row);
        pen_text(&pen, role, row + 1 < canvas.height ? cells_take_line(&text, canvas.width) : text);
    }
}

void canvas_center(struct canvas canvas, int row, enum role role, const char *text) {
    struct pen pen = canvas_pen(canvas, row);
    pen_take(&pen, (canvas.width - cells_width(ptop_text_of(text))) / 2);
    pen_put(&pen, role, text);
}

struct pen pen_take(struct pen *pen, int columns) {
    struct pen part = *pen;
    part.end = pen->x += within(columns, pen_room(pen));
    return part;
}

struct pen pen_take_end(struct pen *pen, int columns) {
    struct pen part = *pen;
    part.x = pen->end -= within(columns, pen_room(pen));
    return part;
}

/* Takes a character and the marks that combine with it, and gives their width. */
static int take_cluster(struct ptop_text *text, wchar_t cluster[CCHARW_MAX + 1]) {
    const struct cell base = cells_take(text);
    size_t len = 0;
    cluster[len++] = base.character;
    for (struct ptop_text rest = *text; rest.len; *text = rest) {
        const struct cell mark = cells_take(&rest);
        if (mark.width)
            break;
        if (len < CCHARW_MAX)
            cluster[len++] = mark.character;
    }
    cluster[len] = 0;
    return base.width;
}

static void write_clipped(struct pen *pen, enum role role, struct ptop_text text) {
    const attr_t look = pen->theme->look[pen->is_cursor ? ROLE_CURSOR : role];
    while (text.len) {
        wchar_t cluster[CCHARW_MAX + 1];
        const int width = take_cluster(&text, cluster);
        if (width > pen_room(pen))
            return;
        cchar_t cell;
        if (width &&
            setcchar(&cell, cluster, look & ~A_COLOR, (short)PAIR_NUMBER(look), NULL) == OK)
            mvadd_wch(pen->y, pen->x, &cell);
        pen->x += width;
    }
}

void pen_text(struct pen *pen, enum role role, struct ptop_text text) {
    if (cells_prefix(text, pen_room(pen)).len == text.len) {
        write_clipped(pen, role, text);
        return;
    }
    write_clipped(pen, role, cells_prefix(text, pen_room(pen) - 1));
    write_clipped(pen, role, ptop_text_of("… "));
}

void pen_put(struct pen *pen, enum role role, const char *text) {
    pen_text(pen, role, ptop_text_of(text));
}

void pen_format(struct pen *pen, enum role role, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_put(pen, role, text);
}

void pen_right(struct pen *pen, enum role role, int columns, const char *text) {
    struct pen field = pen_take(pen, columns);
    struct quantity shorter;
    if ((int)strlen(text) >= columns && quantity_shorten(text, &shorter))
        text = shorter.text;
    pen_repeat(&field, role, " ", pen_room(&field) - cells_width(ptop_text_of(text)));
    pen_put(&field, role, text);
}

void pen_put_last(struct pen *pen, enum role role, const char *text) {
    struct pen field = pen_take_end(pen, cells_width(ptop_text_of(text)));
    pen_put(&field, role, text);
}

void pen_repeat(struct pen *pen, enum role role, const char *symbol, int count) {
    for (count = PTOP_MIN(count, pen_room(pen)); count > 0; count--)
        write_clipped(pen, role, ptop_text_of(symbol));
}

void pen_finish(struct pen *pen, enum role role) {
    pen_repeat(pen, role, " ", pen_room(pen));
}

void pen_name(struct pen *pen, enum role role, const char *name) {
    struct short_name storage;
    pen_text(pen, role, shorten_name(ptop_text_of(name), pen_room(pen), &storage));
}

static double fraction(double value) {
    return value > 0 ? fmin(value, 1) : 0;
}

void pen_bar(struct pen *pen, enum role role, int columns, double start, double length) {
    static const char *const partial[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    struct pen field = pen_take(pen, columns);
    field.is_cursor = false; /* reversed blocks would show the opposite */
    if (!(length > 0))
        return;
    const int eighths = PTOP_MAX(1, (int)lround(fraction(length) * columns * 8));
    const int first = (int)lround(fraction(start) * columns);
    pen_take(&field, PTOP_MIN(first, columns - (eighths + 7) / 8));
    pen_repeat(&field, role, "█", eighths / 8);
    pen_repeat(&field, role, partial[eighths % 8], 1);
}
