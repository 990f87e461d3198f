#include <inttypes.h>
#include <stdlib.h>

#include "core/base/utf8.h"
#include "tui/commands/output/context.h"
#include "tui/text/marker_text.h"
#include "tui/text/safe.h"

enum { TEXT_ROWS = 40, THREAD_COLUMNS = 14, ROOM_FOR_GIST = 18 };

struct report {
    const struct ptop_profile *profile;
    struct ptop_marker_list markers;
    struct ptop_marker_totals totals;
    uint64_t limit;
    struct ptop_fields fields;
    struct ptop_buffer scratch;
};

static bool read_fields(struct report *report, struct ptop_marker_entry entry,
                        struct ptop_error *err) {
    return ptop_marker_read_fields(report->profile, &report->profile->threads.at[entry.thread.i],
                                   ptop_marker_of(report->profile, entry), &report->fields, err);
}

static bool print_marker(struct page *page, struct report *report, struct ptop_marker_entry entry,
                         struct ptop_error *err) {
    const struct ptop_profile *profile = report->profile;
    const struct ptop_marker *marker = ptop_marker_of(profile, entry);
    const char *name = ptop_string(profile, marker->name);
    struct ptop_buffer *gist = &report->scratch;
    gist->len = 0;
    TRY(read_fields(report, entry, err) && marker_append_gist(gist, &report->fields, err));
    page_cells(page, "%11s %9s  ", marker_start(profile, marker).text,
               marker_duration(marker).text);
    page_column(page, marker_thread(profile, entry.thread).text, THREAD_COLUMNS);
    page_cells(page, "  ");
    const size_t width = safe_width(page->out, ptop_text_of(name));
    if (gist->len && page->column + width + ROOM_FOR_GIST <= page->width) {
        page_column(page, name, width + 2);
        page_name(page, gist->at, "");
    } else {
        page_name(page, name, "");
    }
    return true;
}

static bool print_markers(struct page *page, struct report *report, struct ptop_error *err) {
    page_cells(page, "%11s %9s  %-*s  Marker", "Start ms", "Duration", THREAD_COLUMNS, "Thread");
    page_end_line(page);
    for (uint32_t i = 0; i < report->markers.len && i < report->limit; i++)
        TRY(print_marker(page, report, report->markers.at[i], err));
    return true;
}

static void print_totals(struct page *page, const struct report *report) {
    page_cells(page, "%9s %9s %9s %9s  Marker", "Count", "Total", "Mean", "Max");
    page_end_line(page);
    for (uint32_t i = 0; i < report->totals.len && i < report->limit; i++) {
        const struct ptop_marker_total *total = &report->totals.at[i];
        page_cells(page, "%9s %9s %9s %9s  ", quantity_count(total->count).text,
                   marker_total_time(total, (double)total->total).text,
                   marker_total_time(total, ptop_marker_mean(total)).text,
                   marker_total_time(total, (double)total->longest).text);
        page_name(page, ptop_string(report->profile, total->name), "");
    }
}

static bool print(struct request *request, struct report *report, struct ptop_error *err) {
    struct page *page = &request->page;
    const bool by_name = request->settings->totals;
    TRY(context_print(page, "Capture", &request->inputs[0], err));
    if (report->markers.len == 0) {
        page_field(page, "Markers", "none");
        return true;
    }
    page_field(page, "Markers", "%s of %s name%s", quantity_count(report->markers.len).text,
               quantity_count(report->totals.len).text, plural(report->totals.len));
    page_end_line(page);
    if (by_name)
        print_totals(page, report);
    else
        TRY(print_markers(page, report, err));
    if ((by_name ? report->totals.len : report->markers.len) > report->limit)
        page_truncation(page, report->limit);
    return true;
}

static bool emit_text(struct emitter *json, const char *key, struct ptop_text text,
                      struct ptop_buffer *scratch, struct ptop_error *err) {
    scratch->len = 0;
    TRY(ptop_utf8_repair(scratch, text, err));
    emit_string(json, key, ptop_buffer_text(scratch).at);
    return true;
}

static bool emit_field(struct emitter *json, const struct ptop_field *field,
                       struct ptop_buffer *scratch, struct ptop_error *err) {
    static const char *const units[] = {[PTOP_FIELD_SECONDS] = "seconds",
                                        [PTOP_FIELD_MILLISECONDS] = "milliseconds",
                                        [PTOP_FIELD_MICROSECONDS] = "microseconds",
                                        [PTOP_FIELD_NANOSECONDS] = "nanoseconds",
                                        [PTOP_FIELD_BYTES] = "bytes",
                                        [PTOP_FIELD_FRACTION] = "fraction"};
    emit_object(json, NULL);
    TRY(emit_text(json, "key", field->key, scratch, err));
    TRY(emit_text(json, "label", field->label, scratch, err));
    TRY(emit_text(json, "text", field->text, scratch, err));
    if (field->is_number) {
        emit_number(json, "number", field->number);
        emit_optional_string(json, "unit", units[field->format]);
    }
    emit_end_object(json);
    return true;
}

static bool emit_marker(struct emitter *json, struct report *report, struct ptop_marker_entry entry,
                        struct ptop_error *err) {
    static const char *const kinds[] = {[PTOP_MARKER_INSTANT] = "instant",
                                        [PTOP_MARKER_INTERVAL] = "interval",
                                        [PTOP_MARKER_UNBOUNDED] = "unbounded"};
    const struct ptop_profile *profile = report->profile;
    const struct ptop_marker *marker = ptop_marker_of(profile, entry);
    TRY(read_fields(report, entry, err));
    emit_object(json, NULL);
    emit_string(json, "name", ptop_string(profile, marker->name));
    emit_optional_string(json, "category", ptop_category_name(profile, marker->category));
    emit_count(json, "thread", entry.thread.i);
    emit_string(json, "kind", kinds[marker->kind]);
    emit_integer(json, "startNanos", ptop_time_subtract(entry.time.start, profile->extent.start));
    emit_integer(json, "durationNanos", ptop_range_length(entry.time));
    if (report->fields.type.len)
        TRY(emit_text(json, "type", report->fields.type, &report->scratch, err));
    emit_list(json, "fields");
    for (uint32_t i = 0; i < report->fields.list.len; i++)
        TRY(emit_field(json, &report->fields.list.at[i], &report->scratch, err));
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static void emit_total(struct emitter *json, const struct ptop_profile *profile,
                       const struct ptop_marker_total *total) {
    emit_object(json, NULL);
    emit_string(json, "name", ptop_string(profile, total->name));
    emit_count(json, "count", total->count);
    emit_count(json, "intervalCount", total->timed);
    if (total->timed) {
        emit_integer(json, "totalNanos", total->total);
        emit_number(json, "meanNanos", ptop_marker_mean(total));
        emit_integer(json, "maxNanos", total->longest);
    }
    emit_end_object(json);
}

static bool emit(struct request *request, struct report *report, struct ptop_error *err) {
    struct emitter *json = &request->json;
    const bool by_name = request->settings->totals;
    const uint32_t rows = by_name ? report->totals.len : report->markers.len;
    TRY(context_begin_result(json, &markers_command, &request->inputs[0], err));
    emit_bool(json, "truncated", rows > report->limit);
    emit_count(json, "markerCount", report->markers.len);
    emit_list(json, by_name ? "totals" : "markers");
    for (uint32_t i = 0; i < rows && i < report->limit; i++) {
        if (by_name)
            emit_total(json, report->profile, &report->totals.at[i]);
        else
            TRY(emit_marker(json, report, report->markers.at[i], err));
    }
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

/* Here --search is about markers. It replaces a link's markerSearch. A link's search is about
 * functions, and is dropped. */
static bool gather(struct request *request, struct report *report, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    const struct settings *settings = request->settings;
    const char *search = settings->query.search
                             ? settings->query.search
                             : ptop_buffer_text(&input->capture.marker_search).at;
    ptop_query_clear(&input->capture.query, PTOP_OPTION_SEARCH);
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    TRY(ptop_query_set(&input->capture.query, PTOP_OPTION_SEARCH, search, err));
    TRY(ptop_marker_list_fill(&report->markers, report->profile,
                              &ptop_analysis_result(input->analysis)->scope, ptop_text_of(search),
                              err));
    TRY(ptop_marker_totals_fill(&report->totals, report->profile, &report->markers, err));
    ptop_marker_totals_sort(&report->totals, false);
    return settings->totals ||
           ptop_marker_list_sort(&report->markers, settings->slowest_first, err);
}

static bool run(struct request *request, struct ptop_error *err) {
    struct report report = {.profile = request->inputs[0].capture.profile,
                            .limit = settings_limit(request->settings, TEXT_ROWS)};
    const bool done = gather(request, &report, err) &&
                      (request->settings->json ? emit : print)(request, &report, err);
    free(report.markers.at);
    free(report.totals.at);
    ptop_fields_free(&report.fields);
    ptop_buffer_free(&report.scratch);
    return done;
}

const struct command markers_command = {
    .name = "markers",
    .operands = "SOURCE",
    .summary = "List the markers, or add them up by name",
    .description =
        "Lists the markers in time order, with their data. A marker is listed if any part of it is "
        "in the range. In this command --search matches markers, as the transform marker-search "
        "does. Other filters and transforms have no effect. By default the text shows 40 rows.",
    .examples = {{"List the longest markers", "ptop markers game.json --slowest"},
                 {"Add the markers up by name", "ptop markers game.json --totals"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_SLOWEST) | OPTION_BIT(OPTION_TOTALS),
    .takes_query = true,
    .run = run,
};
