#include "tui/viewer/prompt.h"

#include "tui/text/quantity.h"
#include "tui/viewer/write_line.h"

static const struct {
    const char *lead, *hint;
} wording[PROMPT_KIND_COUNT] = {
    [PROMPT_COMMAND] = {":", ""},
    [PROMPT_FIND] = {"/", "find a function, file or library"},
    [PROMPT_FILTER] = {"&", "keep the samples that match; an empty line keeps all"},
    [PROMPT_MARKERS] = {"/", "text, key:text, -key:text or \"Whole Name\"; commas mean or"},
    [PROMPT_WRITE] = {"write ", "a file, named for its format; add .gz or .zst to compress"},
};

bool prompt_open(struct prompt *prompt, enum prompt_kind kind, const struct workspace *workspace,
                 struct ptop_error *err) {
    const char *search = workspace_query(workspace)->search;
    TRY(line_edit_set(&prompt->lines[kind], kind == PROMPT_FILTER && search ? search : "", err));
    prompt->kind = kind;
    prompt->completion.names.len = 0;
    prompt->is_open = true;
    return true;
}

/* Extends the name as far as all candidates agree. */
static bool complete_command(struct line_edit *line, struct ptop_error *err) {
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

static bool find_names(struct prompt *prompt, const struct workspace *workspace,
                       struct ptop_error *err) {
    return prompt->kind != PROMPT_COMMAND ||
           completion_update(&prompt->completion, workspace,
                             ptop_buffer_text(&prompt->lines[PROMPT_COMMAND].text), err);
}

static bool complete(struct prompt *prompt, const struct workspace *workspace, int step,
                     struct ptop_error *err) {
    struct line_edit *line = &prompt->lines[PROMPT_COMMAND];
    if (prompt->completion.names.len == 0)
        return complete_command(line, err) && find_names(prompt, workspace, err);
    struct ptop_buffer text = {0};
    const bool ok =
        completion_advance(&prompt->completion, ptop_buffer_text(&line->text), step, &text, err) &&
        line_edit_set(line, text.at, err);
    ptop_buffer_free(&text);
    return ok;
}

static enum reaction run_line(enum prompt_kind kind, struct workspace *workspace,
                              struct ptop_text text, struct ptop_error *err) {
    if (kind == PROMPT_COMMAND)
        return colon_line_run(workspace, text, err);
    if (kind == PROMPT_MARKERS) {
        workspace->marker_search.len = 0;
        return done_if(ptop_buffer_append(&workspace->marker_search, ptop_text_trim(text), err));
    }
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
    const struct ptop_text text = ptop_buffer_text(&line->text);
    const enum reaction reaction =
        prompt->kind == PROMPT_WRITE
            ? done_if(write_line_run(workspace, text, &prompt->would_replace, err))
            : run_line(prompt->kind, workspace, text, err);
    prompt->is_open = reaction == REACTION_FAILED && prompt->kind != PROMPT_FIND;
    return reaction;
}

enum reaction prompt_key(struct prompt *prompt, struct workspace *workspace,
                         const struct user_input *key, struct ptop_error *err) {
    struct line_edit *line = &prompt->lines[prompt->kind];
    const enum action_id action = keymap_find(&workspace->settings.keymap, IN_PROMPT, key->key);
    prompt->would_replace &= action == ACT_ACCEPT;
    if (action == ACT_CANCEL || (action == ACT_ERASE_BACK && line->text.len == 0)) {
        prompt->is_open = false;
        return REACTION_DONE;
    }
    switch (action) {
    case ACT_NONE:
        return done_if(line_edit_insert(line, key->typed, err) &&
                       find_names(prompt, workspace, err));
    case ACT_ACCEPT:
        return accept_line(prompt, workspace, err);
    case ACT_COMPLETE:
    case ACT_COMPLETE_PREVIOUS:
        return done_if(prompt->kind != PROMPT_COMMAND ||
                       complete(prompt, workspace, action == ACT_COMPLETE ? 1 : -1, err));
    default:
        return done_if(line_edit_act(line, action, err) && find_names(prompt, workspace, err));
    }
}

enum { NAME_COLUMNS = 26, MOST_DESCRIBED = 6, MOST_NAMES = 8 };

/* Blanks the last rows, under a rule that is the result's first row. */
static struct canvas clear_rows(struct canvas area, int rows) {
    area = canvas_take_bottom(&area, rows + 1);
    for (int row = 0; row <= rows; row++) {
        struct pen pen = canvas_pen(area, row);
        pen_repeat(&pen, ROLE_QUIET, row ? " " : "─", area.width);
    }
    return area;
}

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
    area = clear_rows(area, rows);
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

static void draw_names(const struct completion *completion, struct canvas area) {
    const uint32_t count = completion->names.len;
    const uint32_t rows =
        PTOP_MIN(count, (uint32_t)PTOP_MAX(0, PTOP_MIN(MOST_NAMES, area.height - 1)));
    if (rows == 0)
        return;
    area = clear_rows(area, (int)rows);
    struct pen pen = canvas_pen(area, 0);
    pen_take(&pen, 1);
    if (count > rows)
        pen_format(&pen, ROLE_QUIET, " %s names ", quantity_count(count).text);
    const uint32_t top = completion->chosen > rows ? completion->chosen - rows : 0;
    for (uint32_t row = 0; row < rows; row++) {
        pen = canvas_pen(area, 1 + (int)row);
        pen.is_cursor = top + row + 1 == completion->chosen;
        pen_put(&pen, ROLE_PLAIN, "  ");
        pen_name(&pen, ROLE_PLAIN, completion->names.at[top + row].at);
        pen_finish(&pen, ROLE_PLAIN);
    }
}

int prompt_draw(const struct prompt *prompt, struct canvas area) {
    const struct line_edit *line = &prompt->lines[prompt->kind];
    struct pen pen = canvas_pen(canvas_take_bottom(&area, 1), 0);
    if (prompt->completion.names.len)
        draw_names(&prompt->completion, area);
    else if (prompt->kind == PROMPT_COMMAND)
        draw_candidates(ptop_buffer_text(&line->text), area);
    else if (prompt->kind == PROMPT_WRITE && area.height > WRITE_LINE_ROWS)
        write_line_draw_formats(ptop_buffer_text(&line->text), clear_rows(area, WRITE_LINE_ROWS));
    pen_format(&pen, ROLE_ACCENT, " %s", wording[prompt->kind].lead);
    const int caret = line_edit_draw(line, &pen);
    if (line->text.len == 0)
        pen_format(&pen, ROLE_QUIET, "  %s", wording[prompt->kind].hint);
    return caret;
}

void prompt_free(struct prompt *prompt) {
    for (enum prompt_kind kind = 0; kind < PROMPT_KIND_COUNT; kind++)
        line_edit_free(&prompt->lines[kind]);
    completion_free(&prompt->completion);
}
