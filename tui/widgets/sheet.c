#include "tui/widgets/sheet.h"

#include <stdlib.h>

#include "tui/text/cells.h"

enum { INDENT = 3, GAP = 2, SCROLLBAR = 1 };

void sheet_begin(struct sheet *sheet, int width) {
    sheet->bytes.len = 0;
    sheet->lines.len = 0;
    sheet->width = width;
    sheet->label_role = ROLE_QUIET;
    sheet->role = ROLE_PLAIN;
}

void sheet_set_label_width(struct sheet *sheet, int columns) {
    sheet->label_width = PTOP_MIN(columns, sheet->width / 2);
}

static bool store(struct sheet *sheet, struct ptop_text text, struct sheet_span *out,
                  struct ptop_error *err) {
    *out = (struct sheet_span){sheet->bytes.len, text.len};
    return ptop_buffer_append(&sheet->bytes, text, err);
}

static struct ptop_text stored(const struct sheet *sheet, struct sheet_span span) {
    return ptop_text_slice(ptop_buffer_text(&sheet->bytes), span.at, span.at + span.len);
}

bool sheet_heading(struct sheet *sheet, const char *title, struct ptop_error *err) {
    struct sheet_line line = {.is_heading = true};
    if (sheet->lines.len)
        TRY(PTOP_PUSH(&sheet->lines, err, line));
    TRY(store(sheet, ptop_text_of(title), &line.text, err));
    return PTOP_PUSH(&sheet->lines, err, line);
}

static bool add_paragraph(struct sheet *sheet, struct ptop_text label, struct ptop_text text,
                          struct ptop_error *err) {
    const int width = sheet->width - INDENT - sheet->label_width - GAP - SCROLLBAR;
    do {
        struct sheet_line line = {.label_role = sheet->label_role,
                                  .role = sheet->role,
                                  .label_width = sheet->label_width};
        TRY(store(sheet, cells_take_line(&label, sheet->label_width), &line.label, err));
        TRY(store(sheet, cells_take_line(&text, width), &line.text, err));
        TRY(PTOP_PUSH(&sheet->lines, err, line));
    } while (label.len || text.len);
    return true;
}

bool sheet_entry(struct sheet *sheet, const char *label, struct ptop_error *err, const char *format,
                 ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return PTOP_NO_MEMORY(err);
    const bool ok = add_paragraph(sheet, ptop_text_of(label), ptop_text_of(text), err);
    free(text);
    return ok;
}

void sheet_free(struct sheet *sheet) {
    ptop_buffer_free(&sheet->bytes);
    free(sheet->lines.at);
}

/* A sheet shows no cursor: the list's is its first line on screen. */
void sheet_layout(struct sheet *sheet, struct canvas area) {
    sheet->list.top = sheet->list.cursor;
    list_layout(&sheet->list, area, sheet->lines.len);
    sheet->list.cursor = sheet->list.top;
}

void sheet_draw(const struct sheet *sheet) {
    for (uint32_t row = sheet->list.top; row < list_end(&sheet->list); row++) {
        const struct sheet_line *line = &sheet->lines.at[row];
        struct pen pen = list_pen(&sheet->list, row);
        pen.is_cursor = false;
        pen_take(&pen, line->is_heading ? 1 : INDENT);
        if (!line->is_heading) {
            struct pen label = pen_take(&pen, line->label_width + GAP);
            pen_text(&label, line->label_role, stored(sheet, line->label));
        }
        pen_text(&pen, line->is_heading ? ROLE_STRONG : line->role, stored(sheet, line->text));
    }
    list_draw_scrollbar(&sheet->list);
}

bool sheet_act(struct sheet *sheet, enum action_id action) {
    return list_act(&sheet->list, action);
}

void sheet_point(struct sheet *sheet, const struct user_input *mouse) {
    if (mouse->kind != INPUT_CLICK || canvas_holds(sheet->list.scrollbar, mouse->x, mouse->y))
        list_point(&sheet->list, mouse);
}
