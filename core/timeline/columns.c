#include "core/timeline/columns.h"

#include <math.h>

#include "core/base/bisect.h"
#include "core/model/program/thread_states.h"
#include "core/timeline/stack_chart.h"

/* Well inside 64 bits, so that no sum of a start and a length overflows. */
#define LONGEST_WINDOW (INT64_C(1) << 62)

static struct ptop_window sized(int64_t start, int64_t length, uint32_t columns) {
    columns = PTOP_MAX(columns, 1);
    length = PTOP_MAX(PTOP_MIN(length, LONGEST_WINDOW), columns);
    return (struct ptop_window){PTOP_MIN(start, INT64_MAX - length), length, columns};
}

struct ptop_window ptop_window_on(struct ptop_range range, uint32_t columns) {
    return sized(range.start, ptop_range_length(range), columns);
}

int64_t ptop_window_edge(struct ptop_window window, uint32_t column) {
    const int64_t each = window.length / window.columns, left_over = window.length % window.columns;
    return window.start + each * column + left_over * column / window.columns;
}

struct ptop_range ptop_window_column(struct ptop_window window, uint32_t column) {
    return (struct ptop_range){ptop_window_edge(window, column),
                               ptop_window_edge(window, column + 1)};
}

uint32_t ptop_window_find(struct ptop_window window, int64_t time) {
    uint32_t column;
    PTOP_BISECT(column, window.columns - 1, ptop_window_edge(window, column + 1) <= time);
    return column;
}

struct ptop_window ptop_window_zoom(struct ptop_window window, int64_t fixed, double factor) {
    const uint32_t column = ptop_window_find(window, fixed);
    const double length = fmin((double)window.length * factor, (double)LONGEST_WINDOW);
    const struct ptop_window zoomed = sized(0, (int64_t)length, window.columns);
    const struct ptop_range cell = ptop_window_column(zoomed, column);
    const int64_t before = cell.start + ptop_range_length(cell) / 2;
    return sized(ptop_time_subtract(fixed, before), zoomed.length, window.columns);
}

struct ptop_window ptop_window_confine(struct ptop_window window, struct ptop_range limits) {
    const int64_t length = PTOP_MIN(window.length, ptop_range_length(limits));
    const int64_t start = PTOP_MIN(window.start, ptop_time_subtract(limits.end, length));
    return sized(PTOP_MAX(start, limits.start), length, window.columns);
}

static struct ptop_cell read_activity(struct ptop_activity *activity, struct ptop_range time) {
    const struct ptop_busy busy = ptop_activity_in(activity, time);
    const double share = busy.amount * activity->time_per_unit / (double)ptop_range_length(time);
    return (struct ptop_cell){.row = busy.row,
                              .count = busy.count,
                              .value = busy.amount,
                              .level = fmin(fabs(share), 1),
                              .category = busy.category};
}

/* A column that the thread mostly spent waiting for a CPU or the disk is drawn as that wait. */
static void show_wait(struct ptop_activity *states, struct ptop_range time,
                      struct ptop_cell *cell) {
    const struct ptop_cell wait = read_activity(states, time);
    if (wait.row == PTOP_NO_ROW || wait.value <= 2 * cell->value)
        return;
    const enum ptop_thread_state state =
        ptop_stack_state(states->profile, states->events.series->stack[wait.row]);
    if (state != PTOP_STATE_RUNNABLE && state != PTOP_STATE_DISK)
        return;
    cell->wait_level = wait.level;
    cell->wait_category = wait.category;
}

/* The positions of the events that start in a column. */
struct starts {
    uint32_t first, end;
};

static struct ptop_cell read_counter(const struct ptop_track *track, struct ptop_range time,
                                     struct starts starts) {
    const struct ptop_interval_index *index = &track->index;
    const bool is_set_at_once =
        starts.first < starts.end &&
        index->events.counter->time[index->rows.at[starts.first]] == time.start;
    const uint32_t first = starts.first - (starts.first > 0 && !is_set_at_once);
    const struct ptop_peak peak = ptop_interval_index_peak(index, first, starts.end);
    struct ptop_cell cell = {.row = peak.row, .value = peak.size};
    if (peak.row != PTOP_NO_ROW && track->most > track->least)
        cell.level = fmax(0, fmin((peak.size - track->least) / (track->most - track->least), 1));
    return cell;
}

static int64_t part_in(const struct ptop_interval_index *index, uint32_t row,
                       struct ptop_range time) {
    return row == PTOP_NO_ROW ? 0
                              : ptop_range_length(ptop_range_intersect(
                                    ptop_event_time(&index->events, row), time));
}

static struct ptop_cell read_intervals(const struct ptop_timeline *timeline,
                                       const struct ptop_track *track, struct ptop_range time,
                                       struct starts starts) {
    const struct ptop_interval_index *index = &track->index;
    const struct ptop_series *series = index->events.series;
    const uint32_t earlier = ptop_interval_index_furthest(index, starts.first);
    uint32_t row = ptop_interval_index_peak(index, starts.first, starts.end).row;
    if (part_in(index, earlier, time) > part_in(index, row, time))
        row = earlier;
    struct ptop_cell cell = {.row = row};
    if (row == PTOP_NO_ROW)
        return cell;
    cell.value = ptop_event_size(&index->events, row);
    if (index->events.markers)
        cell.category = index->events.markers[row].category;
    else if (series && series->stack[row].i)
        cell.category = timeline->profile->stacks.category[series->stack[row].i];
    cell.is_filtered_out =
        series && !ptop_event_filter_keeps(&timeline->event_filter, track->thread, series, row);
    return cell;
}

/* A frame that was lost whole has no time, so it is put between its neighbours. */
static bool has_lost_frames(const struct ptop_track *track, struct ptop_range time,
                            struct starts starts) {
    const struct ptop_row_list *rows = &track->index.rows;
    const struct ptop_frame *frames = track->index.events.frames;
    uint64_t lowest = 1;
    uint64_t highest = starts.end < rows->len ? frames[rows->at[starts.end]].id - 1 : UINT64_MAX;
    if (starts.first > 0) {
        const struct ptop_frame *before = &frames[rows->at[starts.first - 1]];
        const struct ptop_frame *first =
            starts.first < starts.end ? &frames[rows->at[starts.first]] : NULL;
        const bool gap_is_behind =
            first && first->time.start == time.start && before->time.end < time.start;
        lowest = gap_is_behind ? first->id : before->id + (before->time.end <= time.start);
    }
    if (starts.end > 0 && frames[rows->at[starts.end - 1]].time.end >= time.end)
        highest = frames[rows->at[starts.end - 1]].id;
    return track->losses.first_affected_frame != 0 &&
           PTOP_MAX(lowest, track->losses.first_affected_frame) <=
               PTOP_MIN(highest, track->losses.last_affected_frame);
}

static void level_by_greatest(struct ptop_cell *cells, uint32_t columns) {
    double greatest = 0;
    for (uint32_t i = 0; i < columns; i++)
        greatest = fmax(greatest, fabs(cells[i].value));
    for (uint32_t i = 0; greatest > 0 && i < columns; i++)
        cells[i].level = fmin(fabs(cells[i].value) / greatest, 1);
}

static void read_cells(const struct ptop_timeline *timeline, struct ptop_track *track,
                       struct ptop_window window, struct ptop_cell *cells) {
    if (track->kind == PTOP_TRACK_STACKS) {
        ptop_stack_chart_cells(track->chart, track->level, cells);
        return;
    }
    if (track->kind == PTOP_TRACK_ACTIVITY) {
        for (uint32_t i = 0; i < window.columns; i++)
            cells[i] = read_activity(&track->activity, ptop_window_column(window, i));
        for (uint32_t i = 0; track->to_states && i < window.columns; i++)
            show_wait(&track[track->to_states].activity, ptop_window_column(window, i), &cells[i]);
        if (track->activity.time_per_unit == 0)
            level_by_greatest(cells, window.columns);
        return;
    }
    struct starts starts = {.end = ptop_interval_index_find(&track->index, window.start)};
    for (uint32_t i = 0; i < window.columns; i++) {
        const struct ptop_range time = ptop_window_column(window, i);
        starts = (struct starts){starts.end, ptop_interval_index_find(&track->index, time.end)};
        cells[i] = track->kind == PTOP_TRACK_COUNTER
                       ? read_counter(track, time, starts)
                       : read_intervals(timeline, track, time, starts);
        cells[i].count = starts.end - starts.first;
        cells[i].is_lost = track->kind == PTOP_TRACK_FRAMES && has_lost_frames(track, time, starts);
    }
    if (track->kind != PTOP_TRACK_COUNTER)
        level_by_greatest(cells, window.columns);
}

void ptop_track_read(const struct ptop_timeline *timeline, struct ptop_track *track,
                     struct ptop_window window, struct ptop_cell *cells) {
    read_cells(timeline, track, window, cells);
    const bool has_detail = track->thread.i != PTOP_NO_ROW && track->kind != PTOP_TRACK_MARKERS;
    for (uint32_t i = 0; has_detail && timeline->left_out.len && i < window.columns; i++) {
        const struct ptop_range time = ptop_window_column(window, i);
        const int64_t middle = time.start + ptop_range_length(time) / 2;
        cells[i].is_left_out =
            ptop_is_left_out(&timeline->left_out, (struct ptop_range){middle, middle});
    }
}

uint32_t ptop_cells_run(const struct ptop_cell *cells, uint32_t first, uint32_t columns) {
    uint32_t end = first + 1;
    while (end < columns && cells[end].row == cells[first].row)
        end++;
    return end - first;
}
