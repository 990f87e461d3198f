#include "tui/widgets/tracks.h"

#include <inttypes.h>
#include <math.h>

#include "tui/text/time_axis.h"

enum { NARROWEST_NAMED = 4 };

static struct pen pen_at(struct pen row, uint32_t column, uint32_t width) {
    pen_take(&row, (int)column);
    return pen_take(&row, (int)width);
}

static void put_at(struct pen row, uint32_t column, enum role role, const char *symbol) {
    struct pen pen = pen_at(row, column, 1);
    pen_repeat(&pen, role, symbol, 1);
}

static bool is_selected(const struct track_chart *chart, uint32_t column, uint32_t width) {
    return ptop_window_edge(chart->window, column) < chart->selection.end &&
           ptop_window_edge(chart->window, column + width) > chart->selection.start;
}

void track_draw_axis(const struct track_chart *chart, struct pen pen) {
    const bool has_selection = chart->selection.start != INT64_MIN;
    for (uint32_t i = 0; has_selection && i < chart->window.columns; i++)
        if (is_selected(chart, i, 1))
            put_at(pen, i, ROLE_ACCENT, "─");
    struct time_axis axis = time_axis_of(chart->window, chart->profile->extent.start);
    for (struct time_mark mark; time_axis_next(&axis, &mark);) {
        const enum role role =
            has_selection && is_selected(chart, mark.column, 1) ? ROLE_ACCENT : ROLE_QUIET;
        struct pen label = pen_at(pen, mark.column, chart->window.columns);
        pen_repeat(&label, role, "▏", 1);
        if ((int)strlen(mark.label.text) <= pen_room(&label))
            pen_put(&label, role, mark.label.text);
    }
}

static enum ptop_color color_of(const struct track_chart *chart, const struct ptop_track *track,
                                const struct ptop_cell *cell) {
    const struct ptop_profile *profile = chart->profile;
    if (track->kind == PTOP_TRACK_FRAMES)
        return cell->value > (double)chart->frame_budget ? PTOP_COLOR_RED : PTOP_COLOR_GREEN;
    if (track->kind == PTOP_TRACK_COUNTER)
        return PTOP_COLOR_ORANGE;
    if (cell->wait_category.i)
        return profile->categories.at[cell->wait_category.i].color;
    if (track->kind == PTOP_TRACK_STACKS)
        return theme_color_of(profile, cell->function, cell->category);
    const struct ptop_series *series = track->kind == PTOP_TRACK_ACTIVITY
                                           ? track->activity.events.series
                                           : track->index.events.series;
    if (!series || !series->stack[cell->row].i)
        return profile->categories.at[cell->category.i].color;
    return theme_color_of(profile, ptop_stack_function(profile, series->stack[cell->row]),
                          cell->category);
}

static void draw_bar(const struct track_chart *chart, const struct ptop_track *track,
                     const struct ptop_cell *cell, uint32_t column, struct pen row) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    /* No bar is a whole cell high, which keeps the tracks apart. */
    const double level = cell->wait_category.i ? cell->wait_level : cell->level;
    const long tallest = PTOP_COUNT(bars), height = lround(level * (double)tallest);
    const bool is_activity = track->kind == PTOP_TRACK_ACTIVITY;
    if (is_activity && cell->value == 0 && !cell->wait_category.i)
        return;
    const bool is_faint = is_activity && level < 0.02;
    put_at(row, column,
           is_faint || !is_selected(chart, column, 1)
               ? role_in_color(ROLE_INK, PTOP_COLOR_FAINT)
               : role_in_color(ROLE_INK, color_of(chart, track, cell)),
           is_faint ? "." : bars[PTOP_MAX(height, 1) - 1]);
}

static void draw_box(const struct track_chart *chart, const struct ptop_track *track,
                     const struct ptop_cell *cell, uint32_t column, uint32_t width,
                     struct pen row) {
    const bool is_call = track->kind == PTOP_TRACK_STACKS;
    const bool is_instant = cell->value == 0 && track->kind != PTOP_TRACK_FRAMES && !is_call;
    const enum role run = is_instant ? ROLE_INK : track->level % 2 ? ROLE_OTHER_FILL : ROLE_FILL;
    const enum role role = is_selected(chart, column, width) && !cell->is_filtered_out
                               ? role_in_color(run, color_of(chart, track, cell))
                               : ROLE_QUIET;
    struct pen pen = pen_at(row, column, width);
    const bool began_earlier =
        column == 0 && !is_call &&
        ptop_event_time(&track->index.events, cell->row).start < chart->window.start;
    pen_put(&pen, role, is_instant ? "▴" : began_earlier ? "‹" : "▏");
    if (track->kind == PTOP_TRACK_FRAMES) {
        char label[64];
        const int id_width =
            snprintf(label, sizeof label, "%" PRIu64 "%s", track->index.events.frames[cell->row].id,
                     cell->value > (double)chart->frame_budget ? "!" : "");
        const int whole_width = id_width + snprintf(label + id_width, sizeof label / 2, " %.24s",
                                                    quantity_time(cell->value).text);
        const int shown = whole_width <= pen_room(&pen) ? whole_width : id_width;
        if (shown <= pen_room(&pen))
            pen_text(&pen, role, (struct ptop_text){label, (size_t)shown});
    } else if (width >= NARROWEST_NAMED) {
        pen_name(&pen, role,
                 is_call ? ptop_function_name(chart->profile, cell->function)
                         : ptop_track_event_name(chart->profile, track, cell->row));
    }
    pen_finish(&pen, role);
}

/* Whether the frames are few enough to be told apart. */
static bool frames_are_wide(const struct track_chart *chart) {
    uint64_t count = 0;
    for (uint32_t i = 0; chart->frames && i < chart->window.columns; i++)
        count += chart->frames[i].count;
    return chart->frames && count * NARROWEST_NAMED <= chart->window.columns;
}

static void draw_guides(const struct track_chart *chart, struct pen row) {
    const bool has_edges = frames_are_wide(chart);
    for (uint32_t i = 0; has_edges && i < chart->window.columns; i++)
        if (chart->frames[i].count)
            put_at(row, i, role_in_color(ROLE_INK, PTOP_COLOR_FAINT), "▏");
    put_at(row, chart->cursor_column, ROLE_ACCENT, "│");
}

void track_draw(const struct track_chart *chart, const struct ptop_track *track,
                const struct ptop_cell *cells, bool has_cursor, struct pen pen) {
    const uint32_t columns = chart->window.columns;
    const bool has_boxes = track->kind == PTOP_TRACK_SPANS || track->kind == PTOP_TRACK_MARKERS ||
                           track->kind == PTOP_TRACK_STACKS ||
                           (track->kind == PTOP_TRACK_FRAMES && frames_are_wide(chart));
    draw_guides(chart, pen);
    for (uint32_t i = 0, width; i < columns; i += width) {
        width = has_boxes ? ptop_cells_run(cells, i, columns) : 1;
        if (cells[i].row == PTOP_NO_ROW && !cells[i].wait_category.i)
            continue;
        if (has_boxes)
            draw_box(chart, track, &cells[i], i, width, pen);
        else
            draw_bar(chart, track, &cells[i], i, pen);
    }
    for (uint32_t i = 0; i < columns; i++)
        if (cells[i].is_lost)
            put_at(pen, i, ROLE_WARNING, "░");
        else if (cells[i].is_left_out)
            put_at(pen, i, ROLE_QUIET, "-");
    pen.is_cursor = true;
    if (has_cursor)
        put_at(pen, chart->cursor_column, ROLE_PLAIN, "│");
}
