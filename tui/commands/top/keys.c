/* What the keys and the mouse do in ptop top. */
#include "tui/commands/top/columns.h"

enum { SHIFT_COLUMNS = 8 };

/* Moving and going back are the viewer's own actions, as in its help. */
static enum action_id action_of(const struct top *top, const char *key) {
    const enum action_id own = keymap_find(&top->keymap, IN_TOP, key);
    return own != ACT_NONE ? own : keymap_find(&top->keymap, IN_HELP, key);
}

static void follow_cursor(struct top *top) {
    const struct ptop_live_process *process = top_selected(top);
    if (process)
        top->followed = process->id;
}

/* The first row is then the most interesting, whichever process is on it. */
static void go_to_top(struct top *top) {
    top->followed = (struct ptop_process_id){0};
    top->list.cursor = 0;
}

static void sort_by(struct top *top, enum ptop_process_order order, bool is_reversed) {
    top->query.order = order;
    top->query.is_reversed = is_reversed;
    top->mode = TOP_LIST;
    go_to_top(top);
}

static void search_from(struct top *top, uint32_t from) {
    const struct ptop_text text = ptop_buffer_text(&top->search.text);
    const uint32_t row = ptop_listing_search(&top->listed, from, text);
    if (row == PTOP_NO_ROW) {
        top_say(top, TONE_ERROR, "no process matches");
        return;
    }
    top->list.cursor = row;
    follow_cursor(top);
}

static bool type(struct top *top, const struct user_input *key, struct ptop_error *err) {
    const bool is_search = top->mode == TOP_SEARCH;
    struct line_edit *line = is_search ? &top->search : &top->filter;
    const enum action_id action = keymap_find(&top->keymap, IN_PROMPT, key->key),
                         outside = key->typed[0] ? ACT_NONE : action_of(top, key->key);
    if (action == ACT_ACCEPT || action == ACT_CANCEL) {
        top->mode = TOP_LIST;
        return action == ACT_ACCEPT || line_edit_set(line, "", err);
    }
    if (is_search && outside == ACT_TOP_SEARCH) {
        search_from(top, top->list.cursor + 1);
        return true;
    }
    if (outside != ACT_FIRST && outside != ACT_LAST && action != ACT_CARET_LEFT &&
        action != ACT_CARET_RIGHT && list_act(&top->list, outside)) {
        follow_cursor(top);
        return true;
    }
    TRY(action == ACT_NONE ? line_edit_insert(line, key->typed, err)
                           : line_edit_act(line, action, err));
    if (is_search)
        search_from(top, top->list.cursor);
    else
        go_to_top(top);
    return true;
}

/* False, with a notice, if no sampler could reach the process under the cursor. */
static bool can_sample(struct top *top) {
    const struct ptop_live_process *process = top_selected(top);
    TRY(process);
    follow_cursor(top);
    if (process->barrier == PTOP_BARRIER_NONE || process->barrier >= PTOP_BARRIER_NO_PERF)
        return true;
    top->notice = columns_explain_barrier(top, process);
    top->notice.tone = TONE_ERROR;
    return false;
}

static void save(struct top *top) {
    struct ptop_output output;
    struct ptop_error failure;
    if (live_view_save(&top->live, &output, &failure))
        top_say(top, TONE_PLAIN, "wrote what was seen of process %d to %s", top->live.pid,
                output.path);
    else
        top_report(top, &failure);
}

static void open_page(struct top *top, enum top_mode mode) {
    top->mode = mode;
    top->page.width = 0;
    top->page.list.cursor = 0;
}

static void dump(struct top *top, struct ptop_process_id target) {
    struct ptop_error failure;
    if (dump_page_start(&top->dump, target, top->live.settings, getmaxx(stdscr), &failure))
        open_page(top, TOP_DUMP);
    else
        top_report(top, &failure);
}

/* These keep the cursor on its process. */
static void rearrange(struct top *top, enum action_id action) {
    struct ptop_live_process *process = top_selected(top);
    struct ptop_process_query *query = &top->query;
    follow_cursor(top);
    if (action == ACT_TOP_TREE) {
        query->is_tree = !query->is_tree;
    } else if (action == ACT_TOP_KERNEL) {
        query->shows_kernel_threads = !query->shows_kernel_threads;
    } else if (action == ACT_TOP_USER) {
        query->has_uid = !query->has_uid && process;
        query->uid = process ? process->uid : 0;
    } else if (process && top->listed.rows.at[top->list.cursor].has_children) {
        process->is_folded = !process->is_folded;
    }
}

static bool act_in_list(struct top *top, enum action_id action, struct ptop_error *err) {
    switch (action) {
    case ACT_TOP_OPEN:
        top->wants_live_view = can_sample(top);
        break;
    case ACT_TOP_DUMP:
        if (can_sample(top))
            dump(top, top->followed);
        break;
    case ACT_TOP_WRITE:
        save(top);
        break;
    case ACT_TOP_SEARCH:
        top->mode = TOP_SEARCH;
        return line_edit_set(&top->search, "", err);
    case ACT_TOP_FILTER:
        top->mode = TOP_FILTER;
        break;
    case ACT_BACK:
        top->query.has_uid = false;
        return line_edit_set(&top->filter, "", err);
    case ACT_TOP_SORT:
        top->mode = TOP_SORT_MENU;
        top->menu.cursor = top->query.order;
        top->menu.count = PTOP_PROCESS_ORDER_COUNT;
        break;
    case ACT_TOP_BY_CPU:
        sort_by(top, PTOP_BY_CPU, false);
        break;
    case ACT_TOP_BY_MEMORY:
        sort_by(top, PTOP_BY_MEMORY, false);
        break;
    case ACT_TOP_BY_TIME:
        sort_by(top, PTOP_BY_TIME, false);
        break;
    case ACT_TOP_BY_PID:
        sort_by(top, PTOP_BY_PID, false);
        break;
    case ACT_TOP_REVERSE:
        sort_by(top, top->query.order, !top->query.is_reversed);
        break;
    case ACT_TOP_TREE:
    case ACT_TOP_FOLD:
    case ACT_TOP_KERNEL:
    case ACT_TOP_USER:
        rearrange(top, action);
        break;
    case ACT_TOP_PATHS:
        top->shows_folders = !top->shows_folders;
        break;
    case ACT_TOP_LEFT:
        top->command_shift = PTOP_MAX(0, top->command_shift - SHIFT_COLUMNS);
        break;
    case ACT_TOP_RIGHT:
        top->command_shift = PTOP_MIN(top->command_shift + SHIFT_COLUMNS, PTOP_LONGEST_COMMAND);
        break;
    case ACT_TOP_PAUSE:
        top->is_paused = !top->is_paused;
        break;
    case ACT_TOP_HELP:
        open_page(top, TOP_HELP);
        break;
    case ACT_TOP_QUIT:
        top->is_done = true;
        break;
    case ACT_FIRST:
        go_to_top(top);
        break;
    default:
        if (list_act(&top->list, action))
            follow_cursor(top);
    }
    return true;
}

static bool act(struct top *top, enum action_id action, struct ptop_error *err) {
    if (action == ACT_REPAINT)
        clearok(curscr, TRUE);
    else if (top->mode == TOP_LIST)
        return act_in_list(top, action, err);
    else if (action == ACT_BACK || action == ACT_TOP_QUIT || action == ACT_TOP_HELP)
        top->mode = TOP_LIST;
    else if (top->mode == TOP_DUMP && action == ACT_TOP_DUMP)
        dump(top, top->dump.target);
    else if (top->mode != TOP_SORT_MENU)
        sheet_act(&top->page, action);
    else if (action == ACT_TOP_OPEN)
        sort_by(top, (enum ptop_process_order)top->menu.cursor, false);
    else
        list_act(&top->menu, action);
    return true;
}

static bool point(struct top *top, const struct user_input *mouse, struct ptop_error *err) {
    const bool is_click = mouse->kind == INPUT_CLICK;
    const enum action_id pressed = is_click ? buttons_action_at(&top->buttons, mouse) : ACT_NONE;
    if (pressed != ACT_NONE)
        return act(top, pressed, err);
    if (top->mode >= TOP_HELP) {
        sheet_point(&top->page, mouse);
    } else if (top->mode == TOP_SORT_MENU) {
        if (list_point(&top->menu, mouse) != LIST_MISSED && is_click)
            return act(top, ACT_TOP_OPEN, err);
    } else if (is_click && canvas_holds(top->titles, mouse->x, mouse->y)) {
        const enum ptop_process_order order = columns_at(top, mouse->x);
        sort_by(top, order, order == top->query.order && !top->query.is_reversed);
    } else if (list_point(&top->list, mouse) != LIST_MISSED) {
        follow_cursor(top);
    }
    return true;
}

bool top_handle(struct top *top, const struct user_input *input, struct ptop_error *err) {
    if (input->kind == INPUT_UNKNOWN || input->kind == INPUT_RELEASE)
        return true;
    top->notice.text[0] = '\0';
    if (input->kind != INPUT_KEY)
        TRY(point(top, input, err));
    else if (top->mode == TOP_SEARCH || top->mode == TOP_FILTER)
        TRY(type(top, input, err));
    else
        TRY(act(top, action_of(top, input->key), err));
    return top_arrange(top, err);
}
