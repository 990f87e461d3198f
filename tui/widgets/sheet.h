/* tui/widgets/sheet.h: headings and labelled paragraphs, wrapped and scrolled.
 * A zeroed sheet is empty. */
#ifndef PTOP_TUI_WIDGETS_SHEET_H
#define PTOP_TUI_WIDGETS_SHEET_H

#include "tui/widgets/list.h"

struct sheet_span {
    size_t at, len; /* in the sheet's bytes */
};

struct sheet_line {
    struct sheet_span label, text;
    enum role label_role, role;
    int label_width;
    bool is_heading;
};

struct sheet {
    struct ptop_buffer bytes;
    PTOP_ARRAY(struct sheet_line) lines;
    int width, label_width;
    enum role label_role, role; /* of what is added next */
    struct list list;
};

/* Empties the sheet, to be filled for this width. It stays scrolled as it was. */
void sheet_begin(struct sheet *sheet, int width);
/* For the entries that are added next. */
void sheet_set_label_width(struct sheet *sheet, int columns);
bool sheet_heading(struct sheet *sheet, const char *title, struct ptop_error *err);
bool sheet_entry(struct sheet *sheet, const char *label, struct ptop_error *err, const char *format,
                 ...) PTOP_PRINTF(4, 5);
void sheet_free(struct sheet *sheet);

void sheet_layout(struct sheet *sheet, struct canvas area);
void sheet_draw(const struct sheet *sheet);
bool sheet_act(struct sheet *sheet, enum action_id action);
void sheet_point(struct sheet *sheet, const struct user_input *mouse);

#endif
