/* tui/views/panels/help.c: the keys, the mouse and the ':' line, from the tables that define them.
 */
#include "tui/viewer/colon_line.h"
#include "tui/views/sheet_view.h"

enum { KEY_COLUMNS = 20 };

static bool add_keys(struct sheet *sheet, const struct keymap *keymap, struct ptop_error *err) {
    for (size_t i = 0; i < key_list_length; i++) {
        const enum action_id action = key_list[i].action;
        TRY(key_list[i].title
                ? sheet_heading(sheet, key_list[i].title, err)
                : sheet_entry(sheet, keymap->keys[action], err, "%s", actions[action].help));
    }
    return true;
}

static bool add_mouse(struct sheet *sheet, struct ptop_error *err) {
    return sheet_heading(sheet, "The mouse", err) &&
           sheet_entry(sheet, "Click", err, "Go to a tab, row, bar or box; press a footer key") &&
           sheet_entry(sheet, "Click again", err, "Open the node or frame; zoom to the box") &&
           sheet_entry(sheet, "Wheel", err, "Scroll") &&
           sheet_entry(sheet, "Shift and drag", err, "Select text, in most terminals");
}

static bool add_commands(struct sheet *sheet, struct ptop_error *err) {
    TRY(sheet_heading(sheet, "On the : line (an option without its argument is cleared)", err));
    struct colon_command command;
    for (size_t position = 0; colon_line_next_candidate(ptop_text_of(""), &position, &command);) {
        char usage[96];
        snprintf(usage, sizeof usage, "%s %s", command.name, command.placeholder);
        TRY(sheet_entry(sheet, usage, err, "%s", command.summary));
    }
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { COMMAND_COLUMNS = 31 };
    struct sheet *sheet = state;
    if (sheet->width != area.width) {
        sheet_begin(sheet, area.width);
        sheet->label_role = ROLE_ACCENT;
        sheet_set_label_width(sheet, KEY_COLUMNS);
        TRY(add_keys(sheet, &workspace->settings.keymap, err) && add_mouse(sheet, err));
        sheet_set_label_width(sheet, COMMAND_COLUMNS);
        TRY(add_commands(sheet, err));
    }
    sheet_layout(sheet, area);
    return true;
}

static const enum action_id footer[] = {ACT_PAGE_DOWN, ACT_PAGE_UP, ACT_NONE};

const struct view_ops help_panel = {
    .name = "Help",
    .context = IN_HELP,
    .shown_by = ACT_HELP,
    .footer = footer,
    .state_size = sizeof(struct sheet),
    .layout = layout,
    .draw = sheet_view_draw,
    .act = sheet_view_act,
    .point = sheet_view_point,
    .release = sheet_view_release,
};
