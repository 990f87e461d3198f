#include "tui/commands/top/columns.h"

#include "tui/text/cells.h"

enum { GAP = 1, NARROWEST_FUNCTION = 18, WIDEST_FUNCTION = 56, SHARE_COLUMNS = 6, DEEPEST = 24 };

static const struct {
    const char *title;
    int width;       /* 0 for those that share what is left */
    int needs_width; /* of the screen, unless the list is sorted by it */
    bool is_number;
} columns[PTOP_PROCESS_ORDER_COUNT] = {
    [PTOP_BY_PID] = {"PID", 7, 0, true},          [PTOP_BY_USER] = {"USER", 8, 70, false},
    [PTOP_BY_STATE] = {"S", 2, 60, false},        [PTOP_BY_THREADS] = {"THR", 4, 110, true},
    [PTOP_BY_CPU] = {"CPU%", 5, 0, true},         [PTOP_BY_MEMORY] = {"RES", 5, 50, true},
    [PTOP_BY_TIME] = {"TIME+", 9, 100, true},     [PTOP_BY_FUNCTION] = {"FUNCTION", 0, 0, false},
    [PTOP_BY_COMMAND] = {"COMMAND", 0, 0, false},
};

static const struct {
    const char *brief, *full;
} barriers[] = {
    [PTOP_BARRIER_NONE] = {"", ""},
    [PTOP_BARRIER_KERNEL_THREAD] = {"kernel thread", "A kernel thread runs no program to sample."},
    [PTOP_BARRIER_ZOMBIE] = {"has ended",
                             "It has ended, and its parent has not yet waited for it."},
    [PTOP_BARRIER_SELF] = {"ptop itself",
                           "ptop does not sample itself. Its helpers count here too."},
    [PTOP_BARRIER_OTHER_USER] =
        {"another user's", "Another user's process needs sudo, or SYS_PTRACE in a container."},
    [PTOP_BARRIER_PROTECTED] = {"protected",
                                "It is not dumpable, or has more privileges than ptop. Use sudo."},
    [PTOP_BARRIER_NO_PERF] = {"perf is refused",
                              "Perf events are refused, so opening it uses ptrace."},
    [PTOP_BARRIER_NO_PROBE_FREE] =
        {"waits its turn", "Others are being sampled. The process under the cursor is next."},
    [PTOP_BARRIER_PROBE_FAILED] = {"sampling failed", ""},
};

const char *columns_title(enum ptop_process_order column) {
    return columns[column].title;
}

struct notice columns_explain_barrier(const struct top *top,
                                      const struct ptop_live_process *process) {
    struct notice out = {.tone = TONE_WARNING};
    if (process->failure)
        snprintf(out.text, sizeof out.text, "%s. %s", process->failure->message,
                 process->failure->hint);
    else if (process->barrier == PTOP_BARRIER_NO_PERF)
        snprintf(out.text, sizeof out.text, "%s %s", barriers[process->barrier].full,
                 top->probes.refusal.hint);
    else
        snprintf(out.text, sizeof out.text, "%s", barriers[process->barrier].full);
    return out;
}

/* Takes the column and the gap after it off a row, and gives the column. */
static struct pen take_column(const struct top *top, enum ptop_process_order column,
                              struct pen *row) {
    int width = columns[column].width;
    if (top->titles.width < columns[column].needs_width && column != top->query.order)
        return pen_take(row, 0);
    if (column == PTOP_BY_FUNCTION)
        width = PTOP_MAX(NARROWEST_FUNCTION, PTOP_MIN(pen_room(row) / 2, WIDEST_FUNCTION));
    else if (column == PTOP_BY_COMMAND)
        width = pen_room(row);
    const struct pen cell = pen_take(row, width);
    pen_take(row, GAP);
    return cell;
}

enum ptop_process_order columns_at(const struct top *top, int x) {
    struct pen row = canvas_pen(top->titles, 0);
    enum ptop_process_order column = PTOP_BY_PID;
    for (; column < PTOP_BY_COMMAND; column++) {
        take_column(top, column, &row);
        if (x < row.x)
            break;
    }
    return column;
}

static void draw_titles(const struct top *top) {
    struct pen row = canvas_pen(top->titles, 0);
    for (enum ptop_process_order column = 0; column < PTOP_PROCESS_ORDER_COUNT; column++) {
        struct pen cell = take_column(top, column, &row);
        const bool is_order = column == top->query.order;
        char title[32];
        snprintf(title, sizeof title, "%s%s", columns[column].title,
                 !is_order                                  ? ""
                 : ptop_process_order_descends(&top->query) ? "▾"
                                                            : "▴");
        const enum role role = is_order ? ROLE_ACCENT : ROLE_STRONG;
        if (columns[column].is_number)
            pen_right(&cell, role, pen_room(&cell), title);
        else
            pen_put(&cell, role, title);
    }
}

struct figure {
    char text[32];
};

/* In five columns, as top writes it. */
static struct figure figure_of_bytes(uint64_t bytes) {
    const char *unit = "KMGTPE";
    double amount = (double)bytes / 1024;
    for (; amount >= 999.5 && unit[1]; unit++)
        amount /= 1024;
    struct figure out;
    snprintf(out.text, sizeof out.text, "%.*f%c", *unit != 'K' && amount < 99.95, amount, *unit);
    return out;
}

static struct figure figure_of_time(int64_t time) {
    const long long seconds = time / PTOP_NS_PER_S, minutes = seconds / 60, hours = minutes / 60;
    struct figure out;
    if (hours >= 1000)
        snprintf(out.text, sizeof out.text, "%lldh", hours);
    else if (hours > 0)
        snprintf(out.text, sizeof out.text, "%lldh%02lld:%02lld", hours, minutes % 60,
                 seconds % 60);
    else
        snprintf(out.text, sizeof out.text, "%lld:%02lld.%02d", minutes, seconds % 60,
                 (int)(time % PTOP_NS_PER_S / (PTOP_NS_PER_S / 100)));
    return out;
}

static struct figure figure_of(enum ptop_process_order column,
                               const struct ptop_live_process *process) {
    struct figure out;
    if (column == PTOP_BY_MEMORY)
        return figure_of_bytes(process->stat.resident_bytes);
    if (column == PTOP_BY_TIME)
        return figure_of_time(ptop_process_time(process));
    if (column == PTOP_BY_CPU)
        snprintf(out.text, sizeof out.text, "%.*f", process->cpu < 9.995, 100 * process->cpu);
    else
        snprintf(out.text, sizeof out.text, "%u",
                 column == PTOP_BY_PID ? (uint32_t)process->id.pid : process->stat.threads);
    return out;
}

static void draw_function(const struct ptop_live_process *process, struct pen *cell) {
    const struct ptop_hot_function *hot = process->hot;
    if (!hot) {
        if (process->barrier)
            pen_format(cell, ROLE_QUIET, "(%s)", barriers[process->barrier].brief);
        else if (process->is_probed && process->cpu > 0)
            pen_put(cell, ROLE_QUIET, "…");
        return;
    }

    pen_name(cell, role_in_color(ROLE_INK, hot->color), hot->name);
    char place[sizeof hot->place + 16];
    if (hot->line)
        snprintf(place, sizeof place, "  %s:%u", hot->place, hot->line);
    else
        snprintf(place, sizeof place, "  %s", hot->place);
    if (cells_width(ptop_text_of(place)) <= pen_room(cell))
        pen_put(cell, ROLE_QUIET, place);
    if (hot->share > 0 && SHARE_COLUMNS <= pen_room(cell)) {
        struct pen end = pen_take_end(cell, SHARE_COLUMNS);
        pen_format(&end, ROLE_QUIET, " %3.0f%%", 100 * hot->share);
    }
}

/* Takes what is scrolled out of view off the text. */
static void draw_shifted(struct pen *cell, enum role role, const char *whole, int *shift) {
    struct ptop_text text = ptop_text_of(whole);
    while (*shift > 0 && text.len)
        *shift -= cells_take(&text).width;
    pen_text(cell, role, text);
}

static void draw_command(const struct top *top, const struct ptop_listed_process *listed,
                         struct pen *cell) {
    const struct ptop_live_process *process = listed->process;
    const uint32_t depth = PTOP_MIN(listed->depth, DEEPEST);
    int shift = top->command_shift;
    for (uint32_t level = 1; level <= depth; level++) {
        const bool is_open = listed->open_branches >> (level - 1) & 1;
        draw_shifted(cell, ROLE_QUIET,
                     level < depth ? (is_open ? "│ " : "  ") : (is_open ? "├ " : "└ "), &shift);
    }
    if (listed->has_children && process->is_folded)
        draw_shifted(cell, ROLE_ACCENT, "+ ", &shift);
    draw_shifted(cell, ROLE_PLAIN,
                 process->command + (top->shows_folders ? 0 : process->folder_bytes), &shift);
}

static void draw_row(const struct top *top, uint32_t number) {
    const struct ptop_listed_process *listed = &top->listed.rows.at[number];
    const struct ptop_live_process *process = listed->process;
    const char state = process->stat.state;
    struct pen row = list_pen(&top->list, number), background = row;
    if (row.is_cursor)
        pen_finish(&background, ROLE_PLAIN);
    for (enum ptop_process_order column = 0; column < PTOP_PROCESS_ORDER_COUNT; column++) {
        struct pen cell = take_column(top, column, &row);
        if (columns[column].is_number)
            pen_right(&cell, column == PTOP_BY_CPU && process->cpu == 0 ? ROLE_QUIET : ROLE_PLAIN,
                      pen_room(&cell), figure_of(column, process).text);
        else if (column == PTOP_BY_USER)
            pen_put(&cell, ROLE_PLAIN, process->user);
        else if (column == PTOP_BY_STATE)
            pen_format(&cell,
                       state == 'R'   ? ROLE_GOOD
                       : state == 'D' ? ROLE_BAD
                                      : ROLE_QUIET,
                       "%c", state);
        else if (column == PTOP_BY_FUNCTION)
            draw_function(process, &cell);
        else
            draw_command(top, listed, &cell);
    }
}

void columns_draw(const struct top *top) {
    draw_titles(top);
    for (uint32_t row = top->list.top; row < list_end(&top->list); row++)
        draw_row(top, row);
    list_draw_scrollbar(&top->list);
}
