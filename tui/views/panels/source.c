/* tui/views/panels/source.c: a function's file, with what each line costs. */
#include <math.h>
#include <stdlib.h>

#include "core/calls/lines.h"
#include "tui/terminal/editor.h"
#include "tui/text/cells.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum { WEIGHT_COLUMNS = 10, PERCENT_COLUMNS = 7, BAR_COLUMNS = 10, SHIFT_COLUMNS = 16 };

struct source {
    uint64_t revision; /* of the side, when the lines were weighed */
    ptop_function_id function;
    struct source_file file;
    char *approved;          /* the last withheld file that the user asked to see */
    struct ptop_lines lines; /* of the file */
    struct ptop_lines own;   /* of the function, hottest first */
    uint32_t rank;           /* of the hot line last gone to */
    uint32_t past_end;       /* the first of `lines` that the file lacks */
    double heaviest;
    bool must_center, file_is_newer;

    struct list list;
    struct canvas title, remark, header, status;
    int number_columns, shift;
};

/* The rows are the lines of the file, and then the lines with weight that it lacks. */
static uint32_t row_count(const struct source *source) {
    return source->file.ends.len + (source->lines.known.len - source->past_end);
}

static uint32_t line_at(const struct source *source, uint32_t row) {
    const uint32_t in_file = source->file.ends.len;
    return row < in_file ? row + 1 : source->lines.known.at[source->past_end + row - in_file].line;
}

static void go_to_line(struct source *source, uint32_t line) {
    const uint32_t in_file = source->file.ends.len;
    source->list.cursor = line <= in_file
                              ? line - 1
                              : in_file + ptop_lines_seek(&source->lines, line) - source->past_end;
    source->must_center = true;
}

static const char *file_name(const struct source *source, const struct ptop_profile *profile) {
    return ptop_string(profile, profile->functions.at[source->function.i].file);
}

static bool read_file(struct source *source, const struct workspace *workspace,
                      struct ptop_error *err) {
    source_file_free(&source->file);
    const bool ok = source_file_read(file_name(source, workspace_side(workspace)->profile),
                                     workspace->settings.source_directories, source->approved,
                                     &source->file, err);
    source->past_end = ptop_lines_seek(&source->lines, source->file.ends.len + 1);
    source->file_is_newer = source_file_is_newer(&source->file, workspace_side(workspace)->capture);
    return ok;
}

static void release(void *state) {
    struct source *source = state;
    source_file_free(&source->file);
    free(source->approved);
    free(source->lines.known.at);
    free(source->own.known.at);
    *source = (struct source){0};
}

static bool weigh(struct source *source, const struct side *side, struct ptop_error *err) {
    struct ptop_lines own = {0}, lines = {0};
    const bool ok =
        ptop_lines_weigh(side->analysis, source->function, PTOP_LINES_OF_FUNCTION, &own, err) &&
        ptop_lines_weigh(side->analysis, source->function, PTOP_LINES_OF_FILE, &lines, err);
    free(ok ? source->own.known.at : own.known.at);
    free(ok ? source->lines.known.at : lines.known.at);
    TRY(ok);
    source->own = own;
    source->lines = lines;
    source->revision = side->revision;
    source->past_end = ptop_lines_seek(&lines, source->file.ends.len + 1);
    ptop_lines_sort_hottest_first(&source->own);
    source->heaviest = 0;
    for (uint32_t i = 0; i < lines.known.len; i++)
        source->heaviest = fmax(source->heaviest, fabs(lines.known.at[i].total));
    return true;
}

/* A live capture grows under the panel. The cursor and the hot line keep to their lines. */
static bool catch_up(struct source *source, const struct side *side, struct ptop_error *err) {
    if (source->revision == side->revision)
        return true;
    const uint32_t line =
        source->list.cursor < row_count(source) ? line_at(source, source->list.cursor) : 1;
    const uint32_t hot = source->own.known.len ? source->own.known.at[source->rank].line : 0;
    TRY(weigh(source, side, err));
    source->rank = 0;
    for (uint32_t i = 0; i < source->own.known.len; i++)
        if (source->own.known.at[i].line == hot)
            source->rank = i;
    if (line > source->file.ends.len)
        go_to_line(source, line);
    return true;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct source *source = state;
    const struct side *side = workspace_side(workspace);
    if (side->cursor.i == 0)
        return REFUSE(err, "there is no function to show");
    char *const approved = source->approved;
    source->approved = NULL;
    release(source);
    source->approved = approved;
    source->function = side_node(side, side->cursor).function;
    TRY(weigh(source, side, err));
    if (!*file_name(source, side->profile) && source->own.known.len == 0)
        return REFUSE(err, "the capture has no file or lines for %.200s",
                      ptop_function_name(side->profile, source->function));
    TRY(read_file(source, workspace, err));
    const uint32_t first_line = side->profile->functions.at[source->function.i].line;
    go_to_line(source,
               source->own.known.len ? source->own.known.at[0].line : PTOP_MAX(first_line, 1));
    return true;
}

static bool has_remark(const struct source *source) {
    return !source->file.path || source->file_is_newer ||
           source->past_end < source->lines.known.len;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct source *source = state;
    TRY(catch_up(source, workspace_side(workspace), err));
    const uint32_t count = row_count(source);
    source->title = canvas_take_top(&area, area.height > 3);
    source->remark = canvas_take_top(&area, area.height > 3 && has_remark(source));
    source->header = canvas_take_top(&area, area.height > 4 && count);
    source->status = canvas_take_bottom(&area, area.height > 5 ? 2 : 0);
    struct list *list = &source->list;
    if (source->must_center)
        list_center(list, area.height);
    source->must_center = false;
    list_layout(list, area, count);
    const int digits = snprintf(NULL, 0, "%u", count ? line_at(source, count - 1) : 0);
    source->number_columns = PTOP_MAX(digits, 4) + 2;
    return true;
}

static void draw_figures(const struct source *source, struct pen *pen, enum role role,
                         const char *const figures[3]) {
    enum { FOR_SELF = 50, FOR_SHARE = 100 };
    const int width = source->list.rows.width;
    pen_right(pen, role, WEIGHT_COLUMNS, figures[0]);
    pen_right(pen, role, width >= FOR_SHARE || !source->file.path ? PERCENT_COLUMNS : 0,
              figures[1]);
    pen_right(pen, role, width >= FOR_SELF ? WEIGHT_COLUMNS : 0, figures[2]);
}

static void draw_bar(const struct source *source, struct pen *pen, enum role role, double total) {
    enum { FOR_BAR = 110 };
    if (source->list.rows.width < FOR_BAR && source->file.path)
        return;
    pen_put(pen, ROLE_PLAIN, " ");
    pen_take(pen, 1);
    pen_bar(pen, role, BAR_COLUMNS, 0, source->heaviest > 0 ? fabs(total) / source->heaviest : 0);
}

static void draw_row(const struct source *source, const struct ptop_result *result, uint32_t row) {
    const uint32_t line = line_at(source, row), found = ptop_lines_seek(&source->lines, line);
    const bool costs =
        found < source->lines.known.len && source->lines.known.at[found].line == line;
    const struct ptop_line_weight weight =
        costs ? source->lines.known.at[found] : (struct ptop_line_weight){0};
    const enum ptop_unit unit = result->scope.measure.unit;
    const struct quantity total = quantity_of(weight.total, unit),
                          share = quantity_percent(weight.total, result->weight),
                          self = quantity_of(weight.self, unit);
    const bool is_hot = costs && fabs(weight.self) * 10 >= source->heaviest;
    const enum role ink = is_hot ? ROLE_BAD : ROLE_ACCENT;
    struct pen pen = list_pen(&source->list, row);
    draw_figures(source, &pen, is_hot ? ink : ROLE_PLAIN,
                 (const char *[]){costs ? total.text : "", costs ? share.text : "",
                                  weight.self != 0 ? self.text : ""});
    draw_bar(source, &pen, ink, weight.total);
    char number[16];
    snprintf(number, sizeof number, "%u", line);
    pen_right(&pen, costs ? ROLE_PLAIN : ROLE_QUIET, source->number_columns, number);
    pen_put(&pen, ROLE_QUIET, source->shift ? " ‹ " : " │ ");
    const struct shown_line shown = source_file_show(&source->file, line);
    const struct ptop_text text = ptop_text_of(shown.text);
    const size_t hidden = source->shift ? cells_prefix(text, source->shift).len : 0;
    pen_text(&pen, costs ? ROLE_STRONG : ROLE_PLAIN, ptop_text_slice(text, hidden, text.len));
    pen_finish(&pen, ROLE_PLAIN);
}

/* The end of a path says more than its start. */
static void draw_path(struct pen *pen, const char *path) {
    const char *ending = path;
    for (const char *slash; cells_width(ptop_text_of(ending)) + 2 > pen_room(pen) && *ending &&
                            (slash = strchr(ending + 1, '/'));)
        ending = slash;
    pen_format(pen, ROLE_ACCENT, " %s%s", ending == path ? "" : "…", ending);
}

static void draw_heading(const struct source *source, const struct workspace *workspace) {
    const char *name = source->file.withheld
                           ? source->file.withheld
                           : file_name(source, workspace_side(workspace)->result->profile);
    struct pen pen = canvas_pen(source->title, 0);
    draw_path(&pen, source->file.path ? source->file.path : *name ? name : "(no file)");
    pen = canvas_pen(source->remark, 0);
    if (source->file.path && source->past_end == source->lines.known.len)
        pen_put(&pen, ROLE_WARNING,
                " This file is newer than the capture, so its lines may have moved.");
    else if (source->file.path)
        pen_put(&pen, ROLE_WARNING, " Some lines lie past the end: this file has changed since.");
    else if (source->file.withheld)
        pen_format(&pen, ROLE_WARNING,
                   " This does not look like source code, and may be private. Show it? Press %s.",
                   workspace->settings.keymap.keys[ACT_SHOW_FILE]);
    else if (*name)
        pen_format(&pen, ROLE_WARNING, " This file %s. If the tree has moved, give --source-dir.",
                   source->file.fault);
    else
        pen_put(&pen, ROLE_WARNING, " The capture has lines for this function, but no file.");
    pen = canvas_pen(source->header, 0);
    draw_figures(source, &pen, ROLE_QUIET, (const char *[]){"Total", "%", "Self"});
    draw_bar(source, &pen, ROLE_QUIET, 0);
    pen_right(&pen, ROLE_QUIET, source->number_columns, "Line");
}

static void draw_status(const struct source *source, const struct ptop_result *result) {
    const struct ptop_lines *own = &source->own;
    const enum ptop_unit unit = result->scope.measure.unit;
    struct pen pen = canvas_pen(source->status, 0);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);
    pen_name(&pen, ROLE_STRONG, ptop_function_name(result->profile, source->function));
    pen_take(&pen, 1);
    pen_repeat(&pen, ROLE_QUIET, "─", pen_room(&pen));
    pen = canvas_pen(source->status, 1);
    pen_format(&pen, ROLE_PLAIN, " total %s · self %s", quantity_of(own->total, unit).text,
               quantity_of(own->self, unit).text);
    if (own->known.len == 0) {
        pen_put(&pen, ROLE_WARNING, " · the capture has no lines for this function");
        return;
    }
    pen_format(&pen, ROLE_QUIET, " · hot line %u of %u is line %u", source->rank + 1,
               own->known.len, own->known.at[source->rank].line);
    if (own->unknown.total != 0)
        pen_format(&pen, ROLE_WARNING, " · %s on no line",
                   quantity_of(own->unknown.total, unit).text);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct source *source = state;
    const struct ptop_result *result = workspace_side(workspace)->result;
    draw_heading(source, workspace);
    for (uint32_t row = source->list.top; row < list_end(&source->list); row++)
        draw_row(source, result, row);
    list_draw_scrollbar(&source->list);
    draw_status(source, result);
}

static bool step_hot_line(struct source *source, bool to_cooler, struct ptop_error *err) {
    const uint32_t count = source->own.known.len;
    if (count == 0)
        return REFUSE(err, "the capture has no lines for this function");
    source->rank = (source->rank + (to_cooler ? 1 : count - 1)) % count;
    go_to_line(source, source->own.known.at[source->rank].line);
    return true;
}

static bool approve(struct source *source, const struct workspace *workspace,
                    struct ptop_error *err) {
    const uint32_t line = source->list.count ? line_at(source, source->list.cursor) : 1;
    free(source->approved);
    source->approved = source->file.withheld;
    source->file.withheld = NULL;
    TRY(read_file(source, workspace, err));
    go_to_line(source, line);
    return true;
}

static bool edit(struct source *source, struct workspace *workspace, struct ptop_error *err) {
    if (source->file.withheld)
        return REFUSE(err, "show the file before you edit it");
    if (!source->file.path)
        return REFUSE(err, "there is no file to edit");
    const uint32_t line = source->list.count ? line_at(source, source->list.cursor) : 1;
    /* An editor that fails may have saved first. */
    const bool ended_well = editor_run(source->file.path, line, err);
    return read_file(source, workspace, err) && ended_well;
}

/* From the hottest line, Assembly opens on the hottest instruction, wherever that is. */
static void point_at_line(const struct source *source, struct workspace *workspace) {
    const uint32_t line = source->list.count ? line_at(source, source->list.cursor) : 0;
    const bool is_hottest = source->own.known.len && line == source->own.known.at[0].line;
    workspace->pointed_line = is_hottest ? 0 : line;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct source *source = state;
    switch (action) {
    case ACT_NEXT_HOT_LINE:
    case ACT_PREVIOUS_HOT_LINE:
        return done_if(step_hot_line(source, action == ACT_NEXT_HOT_LINE, err));
    case ACT_SHOW_ASSEMBLY:
        point_at_line(source, workspace);
        return REACTION_IGNORED; /* the viewer opens it */
    case ACT_SHOW_FILE:
        return source->file.withheld ? done_if(approve(source, workspace, err)) : REACTION_IGNORED;
    case ACT_EDIT:
        return done_if(edit(source, workspace, err));
    case ACT_SHIFT_LEFT:
        source->shift = PTOP_MAX(0, source->shift - SHIFT_COLUMNS);
        return REACTION_DONE;
    case ACT_SHIFT_RIGHT:
        source->shift = PTOP_MIN(SOURCE_LINE_BYTES, source->shift + SHIFT_COLUMNS);
        return REACTION_DONE;
    default:
        return list_act(&source->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct source *source = state;
    return list_point(&source->list, mouse) == LIST_MISSED ? REACTION_IGNORED : REACTION_DONE;
}

static const enum action_id footer[] = {ACT_NEXT_HOT_LINE, ACT_PREVIOUS_HOT_LINE, ACT_SHOW_ASSEMBLY,
                                        ACT_EDIT, ACT_NONE};

const struct view_ops source_panel = {
    .name = "Source",
    .context = IN_SOURCE,
    .shown_by = ACT_SHOW_SOURCE,
    .footer = footer,
    .state_size = sizeof(struct source),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
