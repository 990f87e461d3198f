#include "tui/widgets/buttons.h"

#include "tui/text/cells.h"

void buttons_add(struct buttons *buttons, struct pen *row, bool at_end, const struct keymap *keymap,
                 enum action_id action, const char *label) {
    const char *keys = keymap->keys[action];
    const struct ptop_text key = {keys, strcspn(keys, " ")};
    const int width = cells_width(key) + cells_width(ptop_text_of(label)) + (*label ? 3 : 2);
    if (key.len && width <= pen_room(row) && buttons->len < MOST_BUTTONS)
        buttons->at[buttons->len++] = (struct button){
            action, key, label, at_end ? pen_take_end(row, width) : pen_take(row, width)};
}

void buttons_draw(const struct buttons *buttons, enum action_id current) {
    for (const struct button *button = buttons->at; button < buttons->at + buttons->len; button++) {
        struct pen pen = button->place;
        const bool is_current = button->action == current;
        pen_put(&pen, ROLE_ACCENT, is_current ? "[" : " ");
        pen_text(&pen, ROLE_ACCENT, button->key);
        if (*button->label)
            pen_format(&pen, is_current ? ROLE_ACCENT : ROLE_PLAIN, " %s", button->label);
        pen_put(&pen, ROLE_ACCENT, is_current ? "]" : " ");
    }
}

enum action_id buttons_action_at(const struct buttons *buttons, const struct user_input *click) {
    for (const struct button *button = buttons->at; button < buttons->at + buttons->len; button++)
        if (click->y == button->place.y && click->x >= button->place.x &&
            click->x < button->place.end)
            return button->action;
    return ACT_NONE;
}
