/* tui/views/panels/threads.c: the thread picker, busiest first. */
#include <math.h>
#include <stdlib.h>

#include "core/query/threads.h"
#include "tui/text/quantity.h"
#include "tui/text/thread_text.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum { MARK_COLUMNS = 5, FIGURE_COLUMNS = 9 };

struct choice {
    ptop_thread_id thread;
    struct ptop_thread_load load;
    double cpu_time;
    bool is_marked;
};

struct threads {
    PTOP_ARRAY(struct choice) choices;
    const struct ptop_profile *profile; /* the loads are of this and of the next two */
    uint64_t generation;
    ptop_measure_id measure;
    bool has_cpu_times;
    bool has_marked; /* since the picker came up */
    struct canvas header;
    struct list list;
};

static int busiest_first(const void *left, const void *right) {
    const struct choice *a = left, *b = right;
    const int order = ptop_busier_first(&a->load, &b->load);
    return order ? order : (a->thread.i > b->thread.i) - (a->thread.i < b->thread.i);
}

static int by_thread(const void *left, const void *right) {
    const ptop_thread_id *a = left, *b = right;
    return (a->i > b->i) - (a->i < b->i);
}

static bool is_in_scope(const struct ptop_scope *scope, ptop_thread_id thread) {
    return scope->threads.len && bsearch(&thread, scope->threads.at, scope->threads.len,
                                         sizeof *scope->threads.at, by_thread) != NULL;
}

/* As a live capture grows, threads keep their marks and the cursor keeps its thread. */
static bool weigh(struct threads *view, const struct side *side, struct ptop_error *err) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_scope *scope = &side->result->scope;
    if (view->profile == profile && view->generation == profile->generation &&
        view->measure.i == scope->measure_id.i)
        return true;
    TRY(PTOP_RESERVE(&view->choices, profile->threads.len, err));
    if (view->profile != profile)
        view->choices.len = 0;
    const bool has_cursor = view->list.cursor < view->choices.len;
    const uint32_t aim = has_cursor ? view->choices.at[view->list.cursor].thread.i : PTOP_NO_ROW;
    for (ptop_thread_id id = {view->choices.len}; id.i < profile->threads.len; id.i++)
        view->choices.at[view->choices.len++] =
            (struct choice){id, .is_marked = !view->has_marked && is_in_scope(scope, id)};
    view->has_cpu_times = false;
    for (uint32_t row = 0; row < view->choices.len; row++) {
        struct choice *choice = &view->choices.at[row];
        choice->load = ptop_thread_load(profile, choice->thread, scope->measure_id);
        choice->cpu_time = ptop_thread_cpu_time(profile, choice->thread, &choice->load);
        view->has_cpu_times |= choice->cpu_time > 0;
    }
    qsort(view->choices.at, view->choices.len, sizeof *view->choices.at, busiest_first);
    for (uint32_t row = 0; row < view->choices.len; row++)
        if (view->choices.at[row].thread.i == aim)
            view->list.cursor = row;
    view->profile = profile;
    view->generation = profile->generation;
    view->measure = scope->measure_id;
    return true;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct threads *view = state;
    const struct ptop_scope *scope = &workspace_side(workspace)->result->scope;
    if (scope->threads.len == 0)
        return REFUSE(err, "this capture has no threads");
    TRY(weigh(view, workspace_side(workspace), err));
    view->has_marked = false;
    for (uint32_t row = view->choices.len; row-- > 0;) {
        struct choice *choice = &view->choices.at[row];
        choice->is_marked = is_in_scope(scope, choice->thread);
        if (choice->is_marked)
            view->list.cursor = row;
    }
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct threads *view = state;
    TRY(weigh(view, workspace_side(workspace), err));
    view->header = canvas_take_top(&area, area.height > 2);
    list_layout(&view->list, area, view->choices.len);
    return true;
}

struct cells {
    const char *mark, *name, *process, *ids, *cpu, *busy, *all;
};

static void put_column(struct pen *pen, enum role role, int columns, const char *text) {
    struct pen field = pen_take(pen, columns);
    struct pen gap = pen_take_end(&field, 1);
    pen_put(&field, role, text);
    pen_finish(&field, role);
    pen_finish(&gap, role);
}

/* Leaves the pen with the room for the bar. */
static void draw_cells(struct pen *pen, enum role role, bool has_cpu, const struct cells *cells) {
    enum { ROOM_FOR_IDS = 70, ID_COLUMNS = 12, WIDEST_NAMES = 64 };
    const int width = pen_room(pen),
              ids = width >= ROOM_FOR_IDS ? PTOP_MAX(ID_COLUMNS, width / 7) : 0;
    const int figure = FIGURE_COLUMNS + (width > ROOM_FOR_IDS + ID_COLUMNS ? 2 : 0);
    const int figures = figure * (2 + has_cpu);
    const int names = PTOP_MIN(
        WIDEST_NAMES, PTOP_MAX(width - MARK_COLUMNS - figures - ids - width / 16, width / 4));
    put_column(pen, role, MARK_COLUMNS, cells->mark);
    put_column(pen, role, names - names / 2, cells->name);
    put_column(pen, ROLE_QUIET, names / 2, cells->process);
    put_column(pen, ROLE_QUIET, ids, cells->ids);
    pen_right(pen, role, has_cpu ? figure : 0, cells->cpu);
    pen_right(pen, role, figure, cells->busy);
    pen_right(pen, ROLE_QUIET, figure, cells->all);
    pen_take(pen, 1);
}

static void draw_row(const struct threads *view, const struct side *side, uint32_t row) {
    const struct ptop_profile *profile = side->profile;
    const struct choice *choice = &view->choices.at[row];
    const struct ptop_thread *thread = &profile->threads.at[choice->thread.i];
    const struct ptop_thread_load load = choice->load, most = view->choices.at[0].load;
    const enum ptop_unit unit = side->result->scope.measure.unit;
    const struct quantity cpu = quantity_time(choice->cpu_time),
                          busy = quantity_of(load.busy, unit), all = quantity_of(load.weight, unit);
    const struct thread_ids ids = thread_ids_of(profile, thread);
    const struct cells cells = {
        choice->is_marked ? " [x]" : " [ ]",
        ptop_string(profile, thread->name),
        ptop_string(profile, ptop_thread_process_label(profile, choice->thread)),
        ids.text,
        cpu.text,
        busy.text,
        all.text};
    struct pen pen = list_pen(&view->list, row);
    draw_cells(&pen, ROLE_PLAIN, view->has_cpu_times, &cells);
    if (most.cpu > 0 || most.busy != 0)
        pen_bar(&pen, role_in_color(ROLE_INK, PTOP_COLOR_BLUE), pen_room(&pen), 0,
                most.cpu > 0 ? load.cpu / most.cpu : fabs(load.busy / most.busy));
}

static void draw(const void *state, const struct workspace *workspace) {
    static const struct cells titles = {"", "Thread", "Process", "PID:TID", "CPU", "Busy", "All"};
    const struct threads *view = state;
    struct pen pen = canvas_pen(view->header, 0);
    pen_take_end(&pen, view->list.scrollbar.width);
    draw_cells(&pen, ROLE_QUIET, view->has_cpu_times, &titles);
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_row(view, workspace_side(workspace), row);
    list_draw_scrollbar(&view->list);
}

static uint32_t count_marked(const struct threads *view) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < view->choices.len; row++)
        count += view->choices.at[row].is_marked;
    return count;
}

static void mark_all(struct threads *view, bool is_marked) {
    for (uint32_t row = 0; row < view->choices.len; row++)
        view->choices.at[row].is_marked = is_marked;
}

/* The marked threads or, without marking, the one under the cursor. All of them need no names. */
static bool name_picked(const struct threads *view, const struct ptop_profile *profile,
                        struct ptop_query *query, struct ptop_error *err) {
    const uint32_t marked = view->has_marked ? count_marked(view) : 0;
    if (PTOP_MAX(marked, 1) == view->choices.len)
        return true;
    for (uint32_t row = 0; row < view->choices.len; row++)
        if (marked ? view->choices.at[row].is_marked : row == view->list.cursor)
            TRY(ptop_thread_select(profile, view->choices.at[row].thread, query, err));
    return true;
}

static bool pick(const struct threads *view, struct workspace *workspace, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    ptop_query_clear(&draft, PTOP_OPTION_THREAD);
    const bool edited = name_picked(view, workspace_side(workspace)->profile, &draft, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct threads *view = state;
    struct choice *choice = &view->choices.at[view->list.cursor];
    switch (action) {
    case ACT_MARK:
        choice->is_marked = !choice->is_marked;
        view->has_marked = true;
        return REACTION_DONE;
    case ACT_MARK_ALL:
        mark_all(view, count_marked(view) < view->choices.len);
        view->has_marked = true;
        return REACTION_DONE;
    case ACT_PICK:
        return pick(view, workspace, err) ? REACTION_CLOSE_PANEL : REACTION_FAILED;
    default:
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct threads *view = state;
    const enum list_hit hit = list_point(&view->list, mouse);
    if (hit != LIST_MISSED && mouse->kind == INPUT_CLICK &&
        mouse->x < view->list.rows.x + MARK_COLUMNS)
        return act(state, workspace, ACT_MARK, err);
    return hit == LIST_CLICKED_CURSOR ? act(state, workspace, ACT_PICK, err) : REACTION_DONE;
}

static void release(void *state) {
    const struct threads *view = state;
    free(view->choices.at);
}

static const enum action_id footer[] = {ACT_PICK, ACT_MARK, ACT_MARK_ALL, ACT_NONE};

const struct view_ops threads_panel = {
    .name = "Threads",
    .context = IN_THREADS,
    .shown_by = ACT_THREADS,
    .footer = footer,
    .state_size = sizeof(struct threads),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
