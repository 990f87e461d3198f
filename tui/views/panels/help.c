/* tui/views/panels/help.c: the columns and keys of the view in front, and then all other keys, the
 * mouse and the ':' line, from the tables that define them. */
#include "tui/viewer/colon_line.h"
#include "tui/views/sheet_view.h"

enum { KEY_COLUMNS = 20 };

/* clang-format off */
static const struct column {
    unsigned contexts;
    const char *title, *meaning;
} columns[] = {
    {IN_TREE | IN_FUNCTIONS | IN_SOURCE, "Total", "The weight of the row, with all that it calls"},
    {IN_TREE | IN_FUNCTIONS | IN_SOURCE, "Self", "The part of the total that is not in a callee"},
    {IN_TREE | IN_FUNCTIONS, "%", "As a share of all that the query keeps"},
    {IN_FUNCTIONS, "Count Mean p95 Max", "For spans: how many, and how long they took"},
    {IN_FLAME, "A box", "A call path, as wide as its total, above what it calls"},
    {IN_FRAMES, "Duration", "From the frame's start to its end"},
    {IN_FRAMES, "Budget", "The duration, compared with the frame budget"},
    {IN_FRAMES | IN_WHY, "Excess", "How much more the cause took than in a typical frame"},
    {IN_WHY, "Here, Typical", "Its weight in this frame, and in a typical frame"},
    {IN_TIMELINE, "A track", "A thread or counter; the taller a bar, the busier"},
    {IN_MARKERS, "Start, Duration", "From the start of the capture; an instant has no duration"},
    {IN_LOCKS, "Waits, Longest", "How often threads waited for the lock, and the longest time"},
    {IN_THREADS, "CPU", "The time for which the thread was on a processor"},
    {IN_THREADS, "Busy, All", "Its weight without and with idle time"},
};
/* clang-format on */

static bool add_columns(struct sheet *sheet, const struct workspace *workspace,
                        struct ptop_error *err) {
    const enum context context = workspace->helped.context;
    for (size_t i = 0; i < PTOP_COUNT(columns); i++)
        TRY(!(columns[i].contexts & context) ||
            sheet_entry(sheet, columns[i].title, err, "%s", columns[i].meaning));
    return !workspace->pairing || !(context & IN_COMPARED) ||
           sheet_entry(sheet, "Change", err,
                       "Right minus left; ~ marks a change that is within noise");
}

/* Keys that work in every view are listed with the others. */
static bool add_own_keys(struct sheet *sheet, const struct workspace *workspace,
                         struct ptop_error *err) {
    char title[64];
    snprintf(title, sizeof title, "In %s", workspace->helped.name);
    TRY(sheet_heading(sheet, title, err) && add_columns(sheet, workspace, err));
    for (enum action_id id = ACT_NONE; id < ACT_COUNT; id++) {
        const unsigned contexts = actions[id].contexts;
        TRY(!(contexts & workspace->helped.context) || (contexts & IN_VIEWS) == IN_VIEWS ||
            sheet_entry(sheet, workspace->settings.keymap.keys[id], err, "%s", actions[id].help));
    }
    return true;
}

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

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct sheet *sheet = state;
    sheet->width = 0;
    sheet->list = (struct list){0};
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
        TRY(add_own_keys(sheet, workspace, err) &&
            add_keys(sheet, &workspace->settings.keymap, err) && add_mouse(sheet, err));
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
    .show = show,
    .layout = layout,
    .draw = sheet_view_draw,
    .act = sheet_view_act,
    .point = sheet_view_point,
    .release = sheet_view_release,
};
