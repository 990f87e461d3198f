/* tui/widgets/buttons.h: a row of keys with their labels, which can be clicked.
 * A zeroed row is empty. */
#ifndef PTOP_TUI_WIDGETS_BUTTONS_H
#define PTOP_TUI_WIDGETS_BUTTONS_H

#include "tui/terminal/canvas.h"
#include "tui/terminal/input.h"
#include "tui/viewer/actions.h"

enum { MOST_BUTTONS = 24 };

struct buttons {
    struct button {
        enum action_id action;
        struct ptop_text key;
        const char *label;
        struct pen place;
    } at[MOST_BUTTONS];
    size_t len;
};

/* Takes its place from the start or the end of `row`. It is left out if it has no key or no room.
 */
void buttons_add(struct buttons *buttons, struct pen *row, bool at_end, const struct keymap *keymap,
                 enum action_id action, const char *label);
/* The current one is in brackets. */
void buttons_draw(const struct buttons *buttons, enum action_id current);
/* ACT_NONE if the click is on none. */
enum action_id buttons_action_at(const struct buttons *buttons, const struct user_input *click);

#endif
