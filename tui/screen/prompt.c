#include "tui/screen/prompt.h"

#include "tui/screen/colon_line.h"

static const struct {
    const char *lead, *hint;
} wording[PROMPT_KIND_COUNT] = {
    [PROMPT_COMMAND] = {":", ""},
    [PROMPT_FIND] = {"/", "find a function, file or library"},
    [PROMPT_FILTER] = {"&", "keep the samples that match; nothing keeps all"},
};

bool prompt_open(struct prompt *prompt, enum prompt_kind kind, const struct workspace *workspace,
                 struct ptop_error *err) {
    const char *search = workspace_query(workspace)->search;
    TRY(line_edit_set(&prompt->lines[kind], kind == PROMPT_FILTER && search ? search : "", err));
    prompt->kind = kind;
    prompt->is_open = true;
    return true;
}

/* Extends the name as far as all candidates agree. */
static bool complete(struct line_edit *line, struct ptop_error *err) {
    const struct ptop_text typed = ptop_buffer_text(&line->text);
    struct colon_command first, other;
    size_t position = 0;
    if (strpbrk(typed.at, " =@") || !colon_line_next_candidate(typed, &position, &first))
        return true;
    size_t shared = strlen(first.name);
    bool is_alone = true;
    while (colon_line_next_candidate(typed, &position, &other)) {
        is_alone = false;
        while (strncmp(first.name, other.name, shared) != 0)
            shared--;
    }
    char text[64];
    snprintf(text, sizeof text, "%.*s%s", (int)shared, first.name,
             is_alone && *first.placeholder ? " " : "");
    return line_edit_set(line, text, err);
}

static enum reaction run_line(enum prompt_kind kind, struct workspace *workspace,
                              struct ptop_text text, struct ptop_error *err) {
    if (kind == PROMPT_COMMAND)
        return colon_line_run(workspace, text, err);
    const bool is_blank = ptop_text_trim(text).len == 0;
    if (kind == PROMPT_FILTER)
        return done_if(
            workspace_set(workspace, PTOP_OPTION_SEARCH, is_blank ? NULL : text.at, err));
    return done_if(workspace_find(workspace, is_blank ? "" : text.at, err) &&
                   (is_blank || workspace_next_match(workspace, 1, err)));
}

static enum reaction accept_line(struct prompt *prompt, struct workspace *workspace,
                                 struct ptop_error *err) {
    struct line_edit *line = &prompt->lines[prompt->kind];
    if (!line_edit_remember(line, err))
        return REACTION_FAILED;
    const enum reaction reaction =
        run_line(prompt->kind, workspace, ptop_buffer_text(&line->text), err);
    prompt->is_open = reaction == REACTION_FAILED && prompt->kind != PROMPT_FIND;
    return reaction;
}

enum reaction prompt_key(struct prompt *prompt, struct workspace *workspace,
                         const struct user_input *key, struct ptop_error *err) {
    struct line_edit *line = &prompt->lines[prompt->kind];
    const enum action_id action = keymap_find(&workspace->keymap, IN_PROMPT, key->key);
    if (action == ACT_CANCEL || (action == ACT_ERASE_BACK && line->text.len == 0)) {
        prompt->is_open = false;
        return REACTION_DONE;
    }
    switch (action) {
    case ACT_NONE:
        return done_if(line_edit_insert(line, key->typed, err));
    case ACT_ACCEPT:
        return accept_line(prompt, workspace, err);
    case ACT_COMPLETE:
        return done_if(prompt->kind != PROMPT_COMMAND || complete(line, err));
    default:
        return done_if(line_edit_act(line, action, err));
    }
}

enum { NAME_COLUMNS = 26, MOST_DESCRIBED = 6 };

static void draw_described(struct pen *pen, struct colon_command command) {
    struct pen usage = pen_take(pen, NAME_COLUMNS + 6);
    pen_format(&usage, ROLE_ACCENT, " %s ", command.name);
    pen_put(&usage, ROLE_PLAIN, command.placeholder);
    pen_put(pen, ROLE_QUIET, command.summary);
}

/* A few candidates come with their summaries, and many as a table of names. */
static void draw_candidates(struct ptop_text typed, struct canvas area) {
    struct colon_command command;
    int count = 0;
    for (size_t position = 0; colon_line_next_candidate(typed, &position, &command);)
        count++;
    const int across = count <= MOST_DESCRIBED ? 1 : PTOP_MAX(1, (area.width - 1) / NAME_COLUMNS);
    const int rows = (count + across - 1) / across;
    if (count == 0 || rows >= area.height)
        return;
    area = canvas_take_bottom(&area, rows + 1);
    for (int row = 0; row <= rows; row++) {
        struct pen pen = canvas_pen(area, row);
        pen_repeat(&pen, ROLE_QUIET, row ? " " : "─", area.width);
    }
    size_t position = 0;
    for (int i = 0; colon_line_next_candidate(typed, &position, &command); i++) {
        struct pen pen = canvas_pen(area, 1 + i % rows);
        pen_take(&pen, i / rows * NAME_COLUMNS);
        if (count <= MOST_DESCRIBED)
            draw_described(&pen, command);
        else
            pen_format(&pen, ROLE_PLAIN, " %s", command.name);
    }
}

int prompt_draw(const struct prompt *prompt, struct canvas area) {
    const struct line_edit *line = &prompt->lines[prompt->kind];
    struct pen pen = canvas_pen(canvas_take_bottom(&area, 1), 0);
    if (prompt->kind == PROMPT_COMMAND)
        draw_candidates(ptop_buffer_text(&line->text), area);
    pen_format(&pen, ROLE_ACCENT, " %s", wording[prompt->kind].lead);
    const int caret = line_edit_draw(line, &pen);
    if (line->text.len == 0)
        pen_format(&pen, ROLE_QUIET, "  %s", wording[prompt->kind].hint);
    return caret;
}

void prompt_free(struct prompt *prompt) {
    for (enum prompt_kind kind = 0; kind < PROMPT_KIND_COUNT; kind++)
        line_edit_free(&prompt->lines[kind]);
}
