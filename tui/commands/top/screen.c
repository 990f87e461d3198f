/* The screen of ptop top: the meters, the list or a page, the status and the footer. */
#include <math.h>

#include "tui/commands/top/columns.h"
#include "tui/remote/served.h"
#include "tui/text/cells.h"
#include "tui/text/quantity.h"

enum {
    METER_ROWS = 3,
    HEIGHT_FOR_METERS = 12,
    WIDTH_FOR_COUNTS = 70,
    METER_FIGURE_COLUMNS = 20,
    MENU_COLUMNS = 13,
    MOST_STATUS_ROWS = 3,
    KEY_COLUMNS = 16,
};

/* The second share follows the first, in another colour. */
static void draw_meter(struct pen pen, const char *label, double first, double second,
                       const char *figure) {
    pen_format(&pen, ROLE_STRONG, " %-4s", label);
    struct pen end = pen_take_end(&pen, METER_FIGURE_COLUMNS);
    pen_format(&end, ROLE_PLAIN, " %s", figure);
    const int width = pen_room(&pen), ends = (int)lround(first * width);
    pen_repeat(&pen, ROLE_GOOD, "■", ends);
    pen_repeat(&pen, ROLE_BAD, "■", (int)lround((first + second) * width) - ends);
    pen_repeat(&pen, ROLE_QUIET, "∙", pen_room(&pen));
}

static void draw_memory(struct pen pen, const char *label, uint64_t used, uint64_t all) {
    char figure[80] = "none";
    if (all)
        snprintf(figure, sizeof figure, "%s/%s", quantity_bytes((double)used).text,
                 quantity_bytes((double)all).text);
    draw_meter(pen, label, all ? (double)used / (double)all : 0, 0, figure);
}

static void draw_counts(const struct top *top, struct canvas area) {
    const struct ptop_machine_load *load = &top->load;
    const long long minutes = load->uptime / PTOP_NS_PER_S / 60, days = minutes / 60 / 24;
    struct pen pen = canvas_pen(area, 0);
    pen_put(&pen, ROLE_STRONG, "Tasks  ");
    pen_format(&pen, ROLE_PLAIN, "%u, %u thr; %u running", top->listed.processes,
               top->listed.threads, top->listed.running);
    pen = canvas_pen(area, 1);
    pen_put(&pen, ROLE_STRONG, "Load   ");
    pen_format(&pen, ROLE_PLAIN, "%.2f %.2f %.2f", load->averages[0], load->averages[1],
               load->averages[2]);
    pen = canvas_pen(area, 2);
    pen_put(&pen, ROLE_STRONG, "Uptime ");
    if (days)
        pen_format(&pen, ROLE_PLAIN, "%lld day%s, ", days, plural((uint64_t)days));
    pen_format(&pen, ROLE_PLAIN, "%02lld:%02lld", minutes / 60 % 24, minutes % 60);
}

static void draw_header(const struct top *top, struct canvas area) {
    const struct ptop_machine_load *load = &top->load;
    if (area.width >= WIDTH_FOR_COUNTS)
        draw_counts(top, canvas_take_right(&area, area.width * 2 / 5));
    char figure[48];
    snprintf(figure, sizeof figure, "%.1f%% of %u CPU%s",
             100 * (load->user_share + load->system_share), load->processors,
             plural(load->processors));
    draw_meter(canvas_pen(area, 0), "CPU", load->user_share, load->system_share, figure);
    draw_memory(canvas_pen(area, 1), "Mem", load->used_memory, load->memory);
    draw_memory(canvas_pen(area, 2), "Swp", load->used_swap, load->swap);
}

/* What is narrowing or holding the list. */
static void draw_conditions(const struct top *top, struct pen *pen) {
    char text[160];
    if (served()) {
        snprintf(text, sizeof text, " on %.*s ",
                 PTOP_TEXT_ARG(cells_prefix(ptop_buffer_text(&served()->host), 24)));
        pen_put_last(pen, ROLE_ACCENT, text);
    }
    if (top->is_paused)
        pen_put_last(pen, ROLE_ALARM, " paused ");
    if (top->query.has_uid)
        pen_put_last(pen, ROLE_WARNING, " one user ");
    snprintf(text, sizeof text, " filter: %.*s ",
             PTOP_TEXT_ARG(cells_prefix(top->query.filter, 20)));
    if (top->query.filter.len && top->mode != TOP_FILTER)
        pen_put_last(pen, ROLE_WARNING, text);
}

/* In full, what the row has no room for. */
static void draw_status(const struct top *top, struct pen pen) {
    const struct ptop_live_process *process = top_selected(top);
    draw_conditions(top, &pen);
    pen_take(&pen, 1);
    if (!process) {
        pen_put(&pen, ROLE_QUIET, "no process matches");
    } else if (process->hot) {
        const struct ptop_hot_function *hot = process->hot;
        if (hot->share > 0)
            pen_format(&pen, ROLE_PLAIN, "%.0f%% in ", 100 * hot->share);
        pen_name(&pen, ROLE_STRONG, hot->name);
        pen_format(&pen, ROLE_QUIET, "  %s", hot->place);
        if (hot->line)
            pen_format(&pen, ROLE_QUIET, ":%u", hot->line);
        pen_format(&pen, ROLE_PLAIN, "  %s", process->command + process->folder_bytes);
    } else if (!process->barrier) {
        pen_put(&pen, ROLE_PLAIN, process->command);
    }
}

/* A notice, or else why the process under the cursor is not sampled. It grows upwards. */
static void draw_notice(const struct top *top, struct canvas area) {
    static const enum role roles[] = {
        [TONE_PLAIN] = ROLE_ACCENT, [TONE_WARNING] = ROLE_QUIET, [TONE_ERROR] = ROLE_BAD};
    const struct ptop_live_process *process = top->mode < TOP_HELP ? top_selected(top) : NULL;
    const struct notice notice =
        top->notice.text[0] || !process ? top->notice : columns_explain_barrier(top, process);
    const struct ptop_text text = ptop_text_of(notice.text);
    if (text.len == 0)
        return;
    struct pen rest = canvas_pen(area, area.height - 1);
    if (top->mode < TOP_HELP)
        draw_conditions(top, &rest);
    area.width = pen_room(&rest);
    area = canvas_take_bottom(&area, cells_count_lines(text, area.width - 2, MOST_STATUS_ROWS));
    for (int row = 0; row < area.height; row++) {
        struct pen pen = canvas_pen(area, row);
        pen_finish(&pen, ROLE_PLAIN);
    }
    canvas_take_left(&area, 1);
    canvas_take_right(&area, 1);
    canvas_wrap(area, roles[notice.tone], text);
}

static void draw_menu(struct top *top, struct canvas area) {
    struct pen pen = canvas_pen(canvas_take_top(&area, 1), 0);
    pen_put(&pen, ROLE_STRONG, " Sort by");
    list_layout(&top->menu, area, PTOP_PROCESS_ORDER_COUNT);
    for (uint32_t row = top->menu.top; row < list_end(&top->menu); row++) {
        pen = list_pen(&top->menu, row);
        pen_format(&pen, ROLE_PLAIN, " %s", columns_title((enum ptop_process_order)row));
        pen_finish(&pen, ROLE_PLAIN);
    }
}

static void draw_list(struct top *top, struct canvas area) {
    if (area.height >= HEIGHT_FOR_METERS)
        draw_header(top, canvas_take_top(&area, METER_ROWS + 1));
    draw_status(top, canvas_pen(canvas_take_bottom(&area, 1), 0));
    if (top->mode == TOP_SORT_MENU)
        draw_menu(top, canvas_take_left(&area, MENU_COLUMNS));
    top->titles = canvas_take_top(&area, 1);
    list_layout(&top->list, area, top->listed.rows.len);
    top->titles.width = top->list.rows.width;
    columns_draw(top);
}

static bool add_key(struct top *top, enum action_id action, const char *help,
                    struct ptop_error *err) {
    return sheet_entry(&top->page, top->keymap.keys[action], err, "%s", help);
}

static bool fill_help(struct top *top, struct ptop_error *err) {
    struct sheet *page = &top->page;
    page->label_role = ROLE_ACCENT;
    sheet_set_label_width(page, KEY_COLUMNS);
    TRY(sheet_heading(page, "Keys of ptop top", err));
    for (enum action_id action = ACT_NONE; action < ACT_COUNT; action++)
        TRY(actions[action].contexts != IN_TOP || add_key(top, action, actions[action].help, err));
    return add_key(top, ACT_BACK, "Clear the filter; return from a process or a page", err) &&
           sheet_heading(page, "The FUNCTION column", err) &&
           sheet_entry(page, "parse  64%", err,
                       "Where a busy process spent most of the last second, and how much of its "
                       "CPU time that was. Time in the C library counts for its caller.") &&
           sheet_entry(
               page, "(a reason)", err,
               "Why the process is not sampled. Put the cursor on the process to see what to do.");
}

static bool draw_page(struct top *top, struct canvas area, struct ptop_error *err) {
    if (top->page.width != area.width) {
        sheet_begin(&top->page, area.width);
        TRY(top->mode == TOP_HELP ? fill_help(top, err)
                                  : dump_page_fill(&top->dump, &top->page, err));
    }
    sheet_layout(&top->page, area);
    sheet_draw(&top->page);
    return true;
}

static void add_button(struct top *top, struct pen *row, bool at_end, enum action_id action) {
    const char *label =
        action == ACT_TOP_TREE && top->query.is_tree ? "list" : actions[action].label;
    buttons_add(&top->buttons, row, at_end, &top->keymap, action, label);
}

static void draw_footer(struct top *top, struct pen row) {
    static const enum action_id in_list[] = {ACT_TOP_OPEN, ACT_TOP_DUMP, ACT_TOP_FILTER,
                                             ACT_TOP_TREE, ACT_TOP_SORT, ACT_TOP_SEARCH,
                                             ACT_TOP_PAUSE};
    if (top->mode == TOP_LIST) {
        add_button(top, &row, true, ACT_TOP_QUIT);
        add_button(top, &row, true, ACT_TOP_HELP);
        for (size_t i = 0; i < PTOP_COUNT(in_list); i++)
            add_button(top, &row, false, in_list[i]);
    } else {
        add_button(top, &row, true, ACT_BACK);
        if (top->mode == TOP_SORT_MENU) {
            buttons_add(&top->buttons, &row, false, &top->keymap, ACT_TOP_OPEN, "sort");
        } else {
            if (top->mode == TOP_DUMP)
                buttons_add(&top->buttons, &row, false, &top->keymap, ACT_TOP_DUMP, "again");
            add_button(top, &row, false, ACT_PAGE_DOWN);
            add_button(top, &row, false, ACT_PAGE_UP);
        }
    }
    buttons_draw(&top->buttons, ACT_NONE);
}

/* Returns the caret's column. */
static int draw_prompt(const struct top *top, struct pen pen) {
    const struct line_edit *line = top->mode == TOP_SEARCH ? &top->search : &top->filter;
    pen_put(&pen, ROLE_ACCENT, top->mode == TOP_SEARCH ? " search " : " filter ");
    const int caret = line_edit_draw(line, &pen);
    if (line->text.len == 0)
        pen_put(&pen, ROLE_QUIET, "  a command, function, user or pid; | means or");
    return caret;
}

bool top_draw(struct top *top, struct ptop_error *err) {
    struct canvas screen = {&top->theme, 0, 0, getmaxx(stdscr), getmaxy(stdscr)};
    const struct pen footer = canvas_pen(canvas_take_bottom(&screen, 1), 0);
    const bool is_typing = top->mode == TOP_SEARCH || top->mode == TOP_FILTER;
    int caret = 0;
    erase();
    if (top->mode >= TOP_HELP)
        TRY(draw_page(top, screen, err));
    else
        draw_list(top, screen);
    draw_notice(top, screen);
    top->buttons.len = 0;
    if (is_typing)
        caret = draw_prompt(top, footer);
    else
        draw_footer(top, footer);
    move(footer.y, caret);
    leaveok(stdscr, !is_typing);
    refresh();
    curs_set(is_typing);
    return true;
}
