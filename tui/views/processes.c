/* tui/views/processes.c: the tree of processes, with their command lines and lifetimes. */
#include "tui/text/process_text.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum { FIGURE_COLUMNS = 9, PID_COLUMNS = 8, MOST_COMMAND_ROWS = 4 };
/* The widths from which each column is shown. */
enum { FOR_TIMES = 60, FOR_PID = 70, FOR_CHART = 110 };

struct processes {
    struct ptop_process_listing table;
    uint64_t revision; /* of the side, when the table was built */
    bool is_current;
    enum ptop_process_order order;
    struct canvas header, status, command;
    struct list list;
};

/* The cursor keeps to its process. */
static bool catch_up(struct processes *view, const struct workspace *workspace,
                     struct ptop_error *err) {
    const struct side *side = workspace_side(workspace);
    if (view->is_current && view->revision == side->revision)
        return true;
    struct ptop_process_listing table;
    if (!ptop_process_listing_build(side->result, workspace_side_query(workspace), view->order,
                                    &table, err)) {
        ptop_process_listing_free(&table);
        return false;
    }
    const uint32_t aim = view->list.cursor < view->table.len
                             ? view->table.at[view->list.cursor].number
                             : PTOP_NO_ROW;
    for (uint32_t row = 0; row < table.len; row++)
        if (table.at[row].number == aim)
            view->list.cursor = row;
    ptop_process_listing_free(&view->table);
    view->table = table;
    view->revision = side->revision;
    view->is_current = true;
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct processes *view = state;
    TRY(catch_up(view, workspace, err));
    const bool has_commands = workspace_side(workspace)->profile->processes.len != 0;
    view->header = canvas_take_top(&area, area.height > 2);
    view->command =
        canvas_take_bottom(&area, has_commands ? PTOP_MIN(MOST_COMMAND_ROWS, area.height / 5) : 0);
    view->status = canvas_take_bottom(&area, area.height > 4);
    canvas_take_left(&view->command, 1);
    canvas_take_right(&view->command, 1);
    list_layout(&view->list, area, view->table.len);
    return true;
}

static void draw_figures(const struct processes *view, struct pen *pen, enum role role,
                         const struct process_figures *figures, const char *pid) {
    const int width = view->list.rows.width, times = width >= FOR_TIMES ? FIGURE_COLUMNS : 0;
    pen_right(pen, role, times, figures->start.text);
    pen_right(pen, role, times, figures->lifetime.text);
    pen_right(pen, role, process_shows_cpu(&view->table) ? times : 0, figures->cpu.text);
    pen_right(pen, role, FIGURE_COLUMNS, figures->weight.text);
    pen_right(pen, role, FIGURE_COLUMNS, figures->total.text);
    pen_right(pen, ROLE_QUIET, width >= FOR_PID ? PID_COLUMNS : 0, pid);
    pen_put(pen, ROLE_PLAIN, "  ");
}

static int chart_columns(const struct processes *view) {
    const int width = view->list.rows.width;
    return width >= FOR_CHART && view->command.height ? width / 5 : 0;
}

static void draw_life(const struct processes *view, struct pen *pen,
                      const struct ptop_listed_process *row) {
    const struct ptop_range whole = view->table.time,
                            life = ptop_range_intersect(row->process.life, whole);
    const double length = (double)PTOP_MAX(ptop_range_length(whole), 1);
    if (!chart_columns(view))
        return;
    pen_bar(pen, role_in_color(ROLE_INK, PTOP_COLOR_BLUE), chart_columns(view),
            row->lifetime < 0 ? 0 : (double)ptop_time_subtract(life.start, whole.start) / length,
            (double)ptop_range_length(life) / length);
    pen_put(pen, ROLE_PLAIN, " ");
}

static void draw_row(const struct processes *view, const struct ptop_result *result, uint32_t at) {
    const struct ptop_profile *profile = result->profile;
    const struct ptop_listed_process *row = &view->table.at[at];
    const struct process_figures figures = process_figures_of(result, row);
    struct pen pen = list_pen(&view->list, at);
    draw_figures(view, &pen, row->is_selected ? ROLE_PLAIN : ROLE_QUIET, &figures,
                 ptop_string(profile, row->process.pid));
    draw_life(view, &pen, row);
    pen_repeat(&pen, ROLE_PLAIN, " ", (int)PTOP_MIN(2 * (int64_t)row->depth, pen_room(&pen) / 2));
    pen_put(&pen, row->is_selected ? ROLE_STRONG : ROLE_QUIET,
            ptop_string(profile, row->process.label));
    if (pen_room(&pen) > FIGURE_COLUMNS) {
        pen_put(&pen, ROLE_PLAIN, "  ");
        pen_put(&pen, ROLE_QUIET, process_arguments(profile, row));
    }
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw_status(const struct processes *view, const struct ptop_profile *profile) {
    const struct ptop_listed_process *row = &view->table.at[view->list.cursor];
    const uint32_t descendants = row->end - view->list.cursor - 1;
    struct pen pen = canvas_pen(view->status, 0);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);
    pen_put(&pen, ROLE_STRONG, ptop_string(profile, row->process.label));
    pen_format(&pen, ROLE_QUIET, " · %u thread%s ", row->thread_count, plural(row->thread_count));
    if (descendants)
        pen_format(&pen, ROLE_QUIET, "· %u descendant%s ", descendants, plural(descendants));
    pen_repeat(&pen, ROLE_QUIET, "─", pen_room(&pen));
    canvas_wrap(view->command, row->process.command.i ? ROLE_PLAIN : ROLE_QUIET,
                row->process.command.i ? ptop_string_text(profile, row->process.command)
                                       : ptop_text_of("The command line was not recorded."));
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct processes *view = state;
    const struct ptop_result *result = workspace_side(workspace)->result;
    if (view->table.len == 0) {
        canvas_center(view->list.rows, view->list.rows.height / 2, ROLE_QUIET,
                      "This capture has no processes.");
        return;
    }
    const struct process_figures titles = process_titles(&view->table);
    struct pen pen = canvas_pen(view->header, 0);
    draw_figures(view, &pen, ROLE_QUIET, &titles, "PID");
    if (chart_columns(view))
        pen_format(&pen, ROLE_QUIET, "%-*s ", chart_columns(view), "When");
    pen_put(&pen, ROLE_QUIET,
            view->order == PTOP_PROCESSES_BY_WEIGHT ? "Process, heaviest first" : "Process");
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_row(view, result, row);
    list_draw_scrollbar(&view->list);
    draw_status(view, result->profile);
}

static bool pick(const struct processes *view, struct workspace *workspace, bool with_descendants,
                 struct ptop_error *err) {
    if (view->table.len == 0)
        return REFUSE(err, "this capture has no processes");
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const bool edited = ptop_process_select(workspace_side(workspace)->profile, &view->table,
                                            view->list.cursor, with_descendants, &draft, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct processes *view = state;
    switch (action) {
    case ACT_PICK_PROCESS_TREE:
    case ACT_PICK_PROCESS:
        return pick(view, workspace, action == ACT_PICK_PROCESS_TREE, err) ? REACTION_SHOW_TREE
                                                                           : REACTION_FAILED;
    case ACT_SORT_PROCESSES:
        view->order = view->order == PTOP_PROCESSES_BY_START ? PTOP_PROCESSES_BY_WEIGHT
                                                             : PTOP_PROCESSES_BY_START;
        view->is_current = false;
        return REACTION_DONE;
    default:
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct processes *view = state;
    const enum list_hit hit = list_point(&view->list, mouse);
    return hit == LIST_CLICKED_CURSOR ? act(state, workspace, ACT_PICK_PROCESS_TREE, err)
           : hit == LIST_MOVED        ? REACTION_DONE
                                      : REACTION_IGNORED;
}

static void release(void *state) {
    struct processes *view = state;
    ptop_process_listing_free(&view->table);
}

static const enum action_id footer[] = {ACT_PICK_PROCESS_TREE, ACT_PICK_PROCESS, ACT_SORT_PROCESSES,
                                        ACT_UNDO, ACT_NONE};

const struct view_ops processes_view = {
    .name = "Processes",
    .context = IN_PROCESSES,
    .shown_by = ACT_SHOW_PROCESSES,
    .footer = footer,
    .state_size = sizeof(struct processes),
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
