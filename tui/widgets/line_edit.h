/* tui/widgets/line_edit.h: one line of UTF-8 being typed, and the lines typed before it.
 * A zeroed one is empty. */
#ifndef PTOP_TUI_WIDGETS_LINE_EDIT_H
#define PTOP_TUI_WIDGETS_LINE_EDIT_H

#include "tui/terminal/canvas.h"
#include "tui/viewer/actions.h"

struct line_edit {
    struct ptop_buffer text;
    size_t caret;
    PTOP_ARRAY(char *) earlier;
    uint32_t recalled; /* how many lines back; 0 for a new one */
};

bool line_edit_set(struct line_edit *line, const char *text, struct ptop_error *err);
bool line_edit_insert(struct line_edit *line, const char *text, struct ptop_error *err);
/* Actions that are not about editing do nothing. */
bool line_edit_act(struct line_edit *line, enum action_id action, struct ptop_error *err);
/* Keeps the line, to be recalled. */
bool line_edit_remember(struct line_edit *line, struct ptop_error *err);
/* Scrolls to show the caret, and gives the caret's column. */
int line_edit_draw(const struct line_edit *line, struct pen *pen);
void line_edit_free(struct line_edit *line);

#endif
