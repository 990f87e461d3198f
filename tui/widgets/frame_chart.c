#include "tui/widgets/frame_chart.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_BAR = 6, NARROWEST_WITH_GAP = 3, EIGHTHS = 8 };

/* A lost run is as wide as its frames, but may not crowd out those that were kept. */
static uint64_t slots_of(const struct ptop_frame_list *frames, uint32_t row) {
    const struct ptop_frame_entry *entry = &frames->entries.at[row];
    return 1 + PTOP_MIN(entry->last_id - entry->id, frames->kept / 2);
}

static void add_to_column(struct chart_column *column, const struct ptop_frame_list *frames,
                          uint32_t row) {
    const struct ptop_frame_entry *entries = frames->entries.at;
    if (!entries[column->worst].is_kept || entries[row].duration > entries[column->worst].duration)
        column->worst = row;
    column->last = row;
    column->has_loss |= entries[row].is_affected;
}

static void fill_columns(struct frame_chart *chart, const struct ptop_frame_list *frames) {
    double slots = 0, slot = 0;
    for (uint32_t row = 0; row < frames->entries.len; row++)
        slots += (double)slots_of(frames, row);
    const double width = fmin(chart->area.width, slots * WIDEST_BAR);
    for (uint32_t row = 0; row < frames->entries.len && width > 0; row++) {
        const uint32_t first = (uint32_t)fmin(slot * width / slots, width - 1);
        slot += (double)slots_of(frames, row);
        const uint32_t end = PTOP_MAX(first + 1, (uint32_t)fmin(slot * width / slots, width));
        if (first < chart->columns.len)
            add_to_column(&chart->columns.at[first], frames, row);
        while (chart->columns.len < end)
            chart->columns.at[chart->columns.len++] =
                (struct chart_column){row, row, row, frames->entries.at[row].is_affected, false};
        if (width >= slots * NARROWEST_WITH_GAP)
            chart->columns.at[end - 1].is_gap = true;
    }
}

bool frame_chart_layout(struct frame_chart *chart, const struct side *side, struct canvas area,
                        struct ptop_error *err) {
    const bool is_stale =
        chart->frames_revision != side->frames_revision || chart->area.width != area.width;
    TRY(PTOP_RESERVE(&chart->columns, (size_t)area.width, err));
    chart->area = area;
    chart->frames_revision = side->frames_revision;
    if (is_stale) {
        chart->columns.len = 0;
        fill_columns(chart, &side->frames);
    }
    return true;
}

void frame_chart_free(struct frame_chart *chart) {
    free(chart->columns.at);
}

/* A budget far above every frame would only flatten the bars. */
int64_t frame_chart_scale(const struct ptop_frame_list *frames, int64_t budget) {
    const int64_t worst = frames->kept ? frames->entries.at[frames->worst_first[0]].duration : 0;
    return PTOP_MAX(1, budget / 4 <= worst ? PTOP_MAX(worst, budget) : worst);
}

static int64_t scale_of(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                        int64_t budget) {
    return PTOP_MAX(chart->least_scale, frame_chart_scale(frames, budget));
}

int frame_chart_budget_row(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                           int64_t budget) {
    const int64_t scale = scale_of(chart, frames, budget);
    if (budget <= 0 || budget > scale)
        return -1;
    return chart->area.height - (int)ceil((double)budget / (double)scale * chart->area.height);
}

static int eighths_of(const struct ptop_frame_entry *entry, int64_t scale, int rows) {
    return PTOP_MAX(1, (int)lround((double)entry->duration / (double)scale * rows * EIGHTHS));
}

static const char *block(int eighths) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return blocks[PTOP_MAX(0, PTOP_MIN(eighths, EIGHTHS))];
}

enum role frame_chart_role(const struct ptop_frame_entry *entry, int64_t budget) {
    return role_in_color(ROLE_INK, entry->duration > budget ? PTOP_COLOR_RED
                                   : entry->is_affected     ? PTOP_COLOR_ORANGE
                                                            : PTOP_COLOR_GREEN);
}

static bool holds(const struct chart_column *column, uint32_t entry) {
    return entry >= column->first && entry <= column->last;
}

void frame_chart_draw(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                      int64_t budget, uint32_t cursor) {
    enum { LIT_ROWS = 4 };
    const int rows = chart->area.height;
    const int budget_row = frame_chart_budget_row(chart, frames, budget);
    const int64_t scale = scale_of(chart, frames, budget);
    for (int row = 0; row < rows; row++) {
        struct pen pen = canvas_pen(chart->area, row);
        const char *background = row == budget_row ? "╌" : " ";
        for (uint32_t x = 0; x < chart->columns.len; x++) {
            const struct chart_column *column = &chart->columns.at[x];
            const struct ptop_frame_entry *entry = &frames->entries.at[column->worst];
            const int eighths = eighths_of(entry, scale, rows) - (rows - 1 - row) * EIGHTHS;
            /* Only the tip, since each cell of a column costs an escape sequence to repaint. */
            const bool is_lit = holds(column, cursor) && eighths <= LIT_ROWS * EIGHTHS;
            if (!column->is_gap && entry->is_kept && eighths > 0)
                pen_put(&pen, is_lit ? ROLE_STRONG : frame_chart_role(entry, budget),
                        block(eighths));
            else if (!column->is_gap && column->has_loss)
                pen_put(&pen, role_in_color(ROLE_INK, PTOP_COLOR_ORANGE), "░");
            else
                pen_put(&pen, ROLE_QUIET, background);
        }
        pen_repeat(&pen, ROLE_QUIET, background, pen_room(&pen));
    }
}

void frame_chart_draw_strip(const struct frame_chart *chart, const struct ptop_frame_list *frames,
                            int64_t budget, uint64_t current_id) {
    const uint32_t current = current_id ? ptop_frame_list_find(frames, current_id) : PTOP_NO_ROW;
    const int64_t scale = scale_of(chart, frames, budget);
    struct pen pen = canvas_pen(chart->area, 0);
    for (uint32_t x = 0; x < chart->columns.len; x++) {
        const struct chart_column *column = &chart->columns.at[x];
        const struct ptop_frame_entry *entry = &frames->entries.at[column->worst];
        if (column->is_gap)
            pen_take(&pen, 1);
        else if (holds(column, current))
            pen_put(&pen, ROLE_STRONG, "▲");
        else if (column->has_loss)
            pen_put(&pen, role_in_color(ROLE_INK, PTOP_COLOR_ORANGE), "░");
        else
            pen_put(&pen, frame_chart_role(entry, budget), block(eighths_of(entry, scale, 1)));
    }
}

uint32_t frame_chart_entry_at(const struct frame_chart *chart, int x) {
    const int64_t column = x - chart->area.x;
    return column >= 0 && column < chart->columns.len ? chart->columns.at[column].worst
                                                      : PTOP_NO_ROW;
}

int frame_chart_column_of(const struct frame_chart *chart, uint32_t entry) {
    uint32_t x = 0;
    while (x + 1 < chart->columns.len && chart->columns.at[x].last < entry)
        x++;
    return (int)x;
}

uint32_t frame_chart_step(const struct frame_chart *chart, uint32_t entry, int step) {
    for (int64_t x = frame_chart_column_of(chart, entry); x >= 0 && x < chart->columns.len;
         x += step)
        if (!holds(&chart->columns.at[x], entry))
            return chart->columns.at[x].worst;
    return entry;
}
