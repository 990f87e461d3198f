#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tui/commands/output/context.h"
#include "tui/text/time_axis.h"

enum { LABEL_WIDTH = 20, FEWEST_TEXT_BUCKETS = 10, JSON_BUCKETS = 100, TEXT_ROWS = 100 };

struct report {
    const struct ptop_profile *profile;
    struct ptop_timeline index;
    struct ptop_timeline_rows rows;
    uint32_t shown;
    struct ptop_window window;
    struct ptop_cell *cells;
};

static uint32_t bucket_count(const struct request *request) {
    if (request->settings->buckets)
        return request->settings->buckets;
    if (request->settings->json)
        return JSON_BUCKETS;
    const size_t width = PTOP_MIN(request->page.width, MOST_BUCKETS);
    return (uint32_t)PTOP_MAX(width, LABEL_WIDTH + FEWEST_TEXT_BUCKETS) - LABEL_WIDTH;
}

static bool gather(const struct request *request, struct report *report, struct ptop_error *err) {
    const struct ptop_scope *scope = &ptop_analysis_result(request->inputs[0].analysis)->scope;
    TRY(ptop_timeline_update(&report->index, report->profile, err) &&
        ptop_timeline_follow(&report->index, &request->inputs[0].capture.query, scope, err));
    enum ptop_thread_display *display;
    TRY(PTOP_NEW(display, report->profile->threads.len, err));
    for (uint32_t i = 0; i < scope->threads.len; i++)
        display[scope->threads.at[i].i] = PTOP_THREAD_OPEN;
    const bool ok =
        ptop_timeline_list(&report->index, scope->measure_id, display, &report->rows, err);
    free(display);
    TRY(ok);

    /* A range or a frame is shown as it is; --last leaves the end open. */
    const struct ptop_range range = scope->range.end == INT64_MAX
                                        ? ptop_range_intersect(scope->range, report->index.whole)
                                        : scope->range;
    const int64_t length = ptop_range_length(range);
    if (length == 0)
        report->rows.len = 0;
    report->window = ptop_window_on(range, (uint32_t)PTOP_MIN(bucket_count(request), length));
    report->shown =
        (uint32_t)PTOP_MIN(report->rows.len, settings_limit(request->settings, TEXT_ROWS));
    return PTOP_NEW(report->cells, report->window.columns, err);
}

static bool has_boxes(const struct ptop_track *track) {
    return track->kind == PTOP_TRACK_SPANS || track->kind == PTOP_TRACK_MARKERS;
}

static char symbol_of(const struct ptop_track *track, const struct ptop_cell *cell) {
    if (cell->is_lost)
        return '/';
    if (cell->is_left_out)
        return '-';
    if (cell->row == PTOP_NO_ROW || (track->kind == PTOP_TRACK_ACTIVITY && cell->value == 0))
        return ' ';
    if (cell->is_filtered_out)
        return ':';
    if (has_boxes(track) && cell->value == 0)
        return '^';
    if (has_boxes(track))
        return '|';
    return ".123456789#"[lround(cell->level * 10)];
}

static void print_box(struct page *page, const char *name, uint32_t width, bool is_kept) {
    enum { NARROWEST_NAMED = 6 };
    page_cells(page, "%c", is_kept ? '[' : '(');
    if (width >= NARROWEST_NAMED)
        page_column(page, name, width - 2);
    else
        page_cells(page, "%*s", (int)width - 2, "");
    page_cells(page, "%c", is_kept ? ']' : ')');
}

static void print_row(struct page *page, const struct report *report,
                      const struct ptop_timeline_row *row) {
    enum { INDENT = 2 };
    const struct ptop_profile *profile = report->profile;
    const struct ptop_track *track = row->track;
    const struct ptop_cell *cells = report->cells;
    const int indent = row->is_heading || track->thread.i == PTOP_NO_ROW ? 0 : INDENT;
    page_cells(page, "%*s", indent, "");
    page_column(page,
                row->is_heading ? ptop_string(profile, profile->threads.at[track->thread.i].name)
                                : ptop_track_name(profile, track),
                (size_t)(LABEL_WIDTH - 1 - indent));
    page_cells(page, " ");
    uint32_t columns = report->window.columns;
    while (columns && symbol_of(track, &cells[columns - 1]) == ' ')
        columns--;
    for (uint32_t i = 0, width; i < columns; i += width) {
        width =
            has_boxes(track) && cells[i].row != PTOP_NO_ROW ? ptop_cells_run(cells, i, columns) : 1;
        if (width > 1)
            print_box(page, ptop_track_event_name(profile, track, cells[i].row), width,
                      !cells[i].is_filtered_out);
        else
            page_cells(page, "%c", symbol_of(track, &cells[i]));
    }
    page_end_line(page);
}

static void print_axis(struct page *page, const struct report *report) {
    struct time_axis axis = time_axis_of(report->window, report->profile->extent.start);
    for (struct time_mark mark; time_axis_next(&axis, &mark);)
        if (mark.column + strlen(mark.label.text) < report->window.columns &&
            LABEL_WIDTH + mark.column >= page->column)
            page_cells(page, "%*s|%s", (int)(LABEL_WIDTH + mark.column - page->column), "",
                       mark.label.text);
    page_end_line(page);
}

static bool print(struct request *request, const struct report *report, struct ptop_error *err) {
    struct page *page = &request->page;
    TRY(context_print(page, "Capture", &request->inputs[0], err));
    if (report->rows.len == 0) {
        page_field(page, "Timeline", "nothing to show against time");
        return true;
    }
    page_field(page, "Columns", "%s each; . 1-9 # tenths, [ ] | intervals, ^ instants%s%s%s",
               quantity_time((double)report->window.length / report->window.columns).text,
               report->index.event_filter.keeps_stack ? ", ( ) : filtered out" : "",
               report->index.frames.losses.first_affected_frame ? ", / lost" : "",
               report->index.left_out.len ? ", - left out" : "");
    page_end_line(page);
    print_axis(page, report);
    for (uint32_t i = 0; i < report->shown; i++) {
        ptop_track_read(&report->index, report->rows.at[i].track, report->window, report->cells);
        print_row(page, report, &report->rows.at[i]);
    }
    if (report->shown < report->rows.len)
        page_truncation(page, report->shown);
    return true;
}

static void emit_event(struct emitter *json, const struct report *report,
                       const struct ptop_track *track, const struct ptop_cell *cell) {
    const struct ptop_range time = ptop_event_time(&track->index.events, cell->row);
    if (track->kind == PTOP_TRACK_FRAMES)
        emit_count(json, "frameId", track->index.events.frames[cell->row].id);
    else
        emit_string(json, "name", ptop_track_event_name(report->profile, track, cell->row));
    emit_integer(json, "startNanos", ptop_time_subtract(time.start, report->profile->extent.start));
    emit_number(json, "durationNanos", cell->value);
}

static void emit_bucket(struct emitter *json, const struct report *report,
                        const struct ptop_track *track, const struct ptop_cell *cell) {
    emit_object(json, NULL);
    emit_count(json, "count", cell->count);
    if (track->kind == PTOP_TRACK_ACTIVITY ||
        (track->kind == PTOP_TRACK_COUNTER && cell->row != PTOP_NO_ROW))
        emit_number(json, "value", cell->value);
    else if (cell->row != PTOP_NO_ROW)
        emit_event(json, report, track, cell);
    if (cell->category.i)
        emit_string(json, "category", ptop_category_name(report->profile, cell->category));
    if (cell->is_filtered_out)
        emit_bool(json, "filteredOut", true);
    if (cell->is_lost)
        emit_bool(json, "lost", true);
    if (cell->is_left_out)
        emit_bool(json, "leftOut", true);
    emit_end_object(json);
}

static void emit_track(struct emitter *json, const struct report *report,
                       const struct ptop_track *track) {
    static const char *const kinds[] = {
        [PTOP_TRACK_FRAMES] = "frames",     [PTOP_TRACK_COUNTER] = "counter",
        [PTOP_TRACK_ACTIVITY] = "activity", [PTOP_TRACK_SPANS] = "spans",
        [PTOP_TRACK_MARKERS] = "markers",
    };
    static const char *const bases[] = {
        [PTOP_BY_WEIGHT] = "weight", [PTOP_BY_CPU] = "cpu", [PTOP_BY_SPANS] = "spans"};
    const struct ptop_profile *profile = report->profile;
    emit_object(json, NULL);
    emit_string(json, "kind", kinds[track->kind]);
    emit_string(json, "name", ptop_track_name(profile, track));
    if (track->thread.i != PTOP_NO_ROW) {
        emit_count(json, "threadIndex", track->thread.i);
        emit_string(json, "threadName",
                    ptop_string(profile, profile->threads.at[track->thread.i].name));
    }
    if (track->kind == PTOP_TRACK_ACTIVITY) {
        emit_string(json, "basis", bases[track->activity.basis]);
        emit_string(json, "unit", ptop_unit_name(track->activity.unit));
    } else if (track->kind == PTOP_TRACK_COUNTER) {
        emit_optional_string(json, "pid", ptop_string(profile, track->index.events.counter->pid));
        emit_string(json, "unit", ptop_unit_name(track->index.events.counter->unit));
    }
    emit_list(json, "buckets");
    for (uint32_t i = 0; i < report->window.columns; i++)
        emit_bucket(json, report, track, &report->cells[i]);
    emit_end_list(json);
    emit_end_object(json);
}

static bool emit(struct request *request, const struct report *report, struct ptop_error *err) {
    struct emitter *json = &request->json;
    TRY(context_begin_result(json, &timeline_command, &request->inputs[0], err));
    emit_bool(json, "truncated", report->shown < report->rows.len);
    emit_list(json, "edgesNanos");
    for (uint32_t i = 0; report->rows.len && i <= report->window.columns; i++)
        emit_integer(
            json, NULL,
            ptop_time_subtract(ptop_window_edge(report->window, i), report->profile->extent.start));
    emit_end_list(json);
    emit_list(json, "tracks");
    for (uint32_t i = 0; i < report->shown; i++) {
        ptop_track_read(&report->index, report->rows.at[i].track, report->window, report->cells);
        emit_track(json, report, report->rows.at[i].track);
    }
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct report report = {.profile = request->inputs[0].capture.profile};
    const bool done =
        input_analyse(&request->inputs[0], PTOP_MERGE_BY_FUNCTION, err) &&
        gather(request, &report, err) &&
        (request->settings->json ? emit(request, &report, err) : print(request, &report, err));
    ptop_timeline_free(&report.index);
    free(report.rows.at);
    free(report.cells);
    return done;
}

const struct command timeline_command = {
    .name = "timeline",
    .operands = "SOURCE",
    .summary = "Show activity, spans, markers and counters over time",
    .description = "Divides the capture, the range or the frame into equal buckets of time. It "
                   "prints a track for the frames, for each counter, and for the activity, spans "
                   "and markers of each selected thread. By default the text fills the width of "
                   "the terminal and shows 100 tracks, and JSON has 100 buckets. Transforms and "
                   "filters remove samples. Spans that they would remove are marked instead.",
    .examples = {{"Show the first 100 ms", "ptop timeline app.ptop --range 0,100"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_BUCKETS),
    .takes_query = true,
    .run = run,
};
