/* tui/views/panels/copy.c: the query as a shell command, sent to the clipboard and shown too, since
 * a terminal may ignore the request. */
#include <stdlib.h>

#include "tui/terminal/clipboard.h"
#include "tui/text/cells.h"
#include "tui/text/command_line.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

struct copy {
    struct ptop_buffer command;
    PTOP_ARRAY(struct ptop_text) lines; /* of the command, as wide as the screen */
    struct canvas heading, advice;
    struct list list;
};

static bool spell(struct copy *view, const struct workspace *workspace, struct ptop_error *err) {
    struct ptop_buffer *line = &view->command;
    line->len = 0;
    TRY(ptop_buffer_printf(line, err, "ptop ") &&
        ptop_buffer_append(line, workspace->settings.invocation.words, err));
    if (workspace->settings.frame_budget != DEFAULT_FRAME_BUDGET)
        TRY(ptop_buffer_printf(line, err, " --budget ") &&
            ptop_time_append_ms(line, workspace->settings.frame_budget, err));
    const struct pairing *pairing = workspace->pairing;
    if (pairing && pairing->options.mode != PTOP_COMPARE_ABSOLUTE)
        TRY(ptop_buffer_printf(line, err, " --mode %s",
                               ptop_compare_mode_name(pairing->options.mode)));
    return command_line_append_query(line, workspace_query(workspace), err);
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct copy *view = state;
    TRY(spell(view, workspace, err));
    view->list.cursor = 0;
    if (workspace->settings.terminal)
        clipboard_send(workspace->settings.terminal, ptop_buffer_text(&view->command));
    return true;
}

/* The command has no margin and breaks anywhere, so that it shows each space as it is. */
static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROOM_FOR_WORDS = 10, ADVICE_ROWS = 5 };
    struct copy *view = state;
    (void)workspace;
    view->lines.len = 0;
    for (struct ptop_text rest = ptop_buffer_text(&view->command); rest.len;) {
        const struct ptop_text line = cells_prefix(rest, PTOP_MAX(2, area.width));
        TRY(PTOP_PUSH(&view->lines, err, line));
        rest = ptop_text_slice(rest, line.len, rest.len);
    }
    const bool has_words = area.height >= ROOM_FOR_WORDS;
    view->heading = canvas_take_top(&area, has_words ? 3 : 0);
    const int rows = PTOP_MIN((int)view->lines.len, area.height - (has_words ? ADVICE_ROWS : 0));
    struct canvas text = canvas_take_top(&area, rows);
    text.width++; /* the list's scrollbar is left off the screen */
    view->list.top = view->list.cursor;
    list_layout(&view->list, text, view->lines.len);
    view->list.cursor = view->list.top;
    canvas_take_top(&area, 1);
    canvas_take_left(&area, 1);
    view->advice = area;
    return true;
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct copy *view = state;
    struct pen pen = canvas_pen(view->heading, 1);
    char part[64];
    snprintf(part, sizeof part, " lines %u-%u of %u ", view->list.top + 1, list_end(&view->list),
             view->lines.len);
    if (view->list.top > 0 || list_end(&view->list) < view->lines.len)
        pen_put_last(&pen, ROLE_QUIET, part);
    pen_put(&pen, ROLE_STRONG, " Sent to the clipboard");
    if (workspace->settings.invocation.lacks_secrets)
        pen_put(&pen, ROLE_WARNING, ", without the URL's secrets");
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++) {
        pen = list_pen(&view->list, row);
        pen.is_cursor = false;
        pen_text(&pen, ROLE_PLAIN, view->lines.at[row]);
    }
    canvas_wrap(view->advice, ROLE_QUIET,
                ptop_text_of("If the terminal ignored that, select it with Shift and the mouse. "
                             "tmux needs \"set -s set-clipboard on\"."));
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct copy *view = state;
    (void)workspace;
    (void)err;
    return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct copy *view = state;
    (void)workspace;
    (void)err;
    if (mouse->kind != INPUT_CLICK)
        list_point(&view->list, mouse);
    return REACTION_DONE;
}

static void release(void *state) {
    struct copy *view = state;
    ptop_buffer_free(&view->command);
    free(view->lines.at);
}

static const enum action_id footer[] = {ACT_NONE};

const struct view_ops copy_panel = {
    .name = "Copy",
    .context = IN_COPY,
    .shown_by = ACT_COPY,
    .footer = footer,
    .state_size = sizeof(struct copy),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
