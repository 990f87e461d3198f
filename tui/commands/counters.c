#include <stdlib.h>

#include "core/events/counter_summary.h"
#include "tui/commands/output/context.h"
#include "tui/text/quantity.h"

enum { PID_COLUMNS = 8 };

struct counter_row {
    const struct ptop_counter *counter;
    struct ptop_counter_summary summary;
};

struct counter_rows {
    struct counter_row *at;
    uint32_t len, cap;
    bool is_truncated;
};

static bool gather(const struct ptop_result *result, uint64_t limit, struct counter_rows *rows,
                   struct ptop_error *err) {
    struct ptop_counter_list selected = {0};
    bool ok = ptop_counters_select(result->profile, &result->scope, &selected, err);
    rows->is_truncated = selected.len > limit;
    for (uint32_t i = 0; ok && i < selected.len && i < limit; i++) {
        const struct ptop_counter *counter = &result->profile->counters.at[selected.at[i]];
        const struct counter_row row = {counter,
                                        ptop_counter_summarise(counter, result->scope.range)};
        ok = PTOP_PUSH(rows, err, row);
    }
    free(selected.at);
    return ok;
}

static void print_row(struct page *page, const struct ptop_profile *profile,
                      const struct counter_row *row) {
    const struct ptop_counter_summary *summary = &row->summary;
    const double values[] = {summary->minimum, summary->maximum, summary->last, summary->change};
    for (size_t i = 0; i < PTOP_COUNT(values); i++) {
        char cell[sizeof(struct quantity) + 1];
        snprintf(cell, sizeof cell, "%s%s", i + 1 == PTOP_COUNT(values) && values[i] > 0 ? "+" : "",
                 summary->has_value ? quantity_of(values[i], row->counter->unit).text : "-");
        page_cells(page, "%10s ", cell);
    }
    page_cells(page, " ");
    page_column(page, ptop_string(profile, row->counter->pid), PID_COLUMNS);
    page_cells(page, " ");
    page_name(page, ptop_string(profile, row->counter->name),
              ptop_string(profile, row->counter->description));
}

static bool print(struct page *page, const struct input *input, const struct counter_rows *rows,
                  struct ptop_error *err) {
    TRY(context_print(page, "Capture", input, err));
    if (rows->len == 0) {
        page_field(page, "Counters", "none");
        return true;
    }
    page_end_line(page);
    page_cells(page, "%10s %10s %10s %10s  %-*s Counter", "Min", "Max", "Last", "Change",
               PID_COLUMNS, "PID");
    page_end_line(page);
    for (uint32_t i = 0; i < rows->len; i++)
        print_row(page, input->capture.profile, &rows->at[i]);
    if (rows->is_truncated)
        page_truncation(page, rows->len);
    return true;
}

static void emit_row(struct emitter *json, const struct ptop_result *result,
                     const struct counter_row *row) {
    const struct ptop_profile *profile = result->profile;
    const struct ptop_counter *counter = row->counter;
    emit_object(json, NULL);
    emit_string(json, "name", ptop_string(profile, counter->name));
    emit_optional_string(json, "description", ptop_string(profile, counter->description));
    emit_optional_string(json, "pid", ptop_string(profile, counter->pid));
    emit_string(json, "unit", ptop_unit_name(counter->unit));
    if (row->summary.has_value) {
        emit_number(json, "min", row->summary.minimum);
        emit_number(json, "max", row->summary.maximum);
        emit_number(json, "last", row->summary.last);
        emit_number(json, "change", row->summary.change);
    }
    emit_list(json, "values");
    for (uint32_t i = 0; i < counter->len; i++) {
        const int64_t time = counter->time[i];
        if (time < result->scope.range.start || time >= result->scope.range.end)
            continue;
        emit_object(json, NULL);
        emit_integer(json, "timeNanos", ptop_time_subtract(time, profile->extent.start));
        emit_number(json, "value", counter->value[i]);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_end_object(json);
}

static bool emit(struct emitter *json, const struct input *input, const struct counter_rows *rows,
                 struct ptop_error *err) {
    TRY(context_begin_result(json, &counters_command, input, err));
    emit_bool(json, "truncated", rows->is_truncated);
    emit_list(json, "counters");
    for (uint32_t i = 0; i < rows->len; i++)
        emit_row(json, ptop_analysis_result(input->analysis), &rows->at[i]);
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    struct counter_rows rows = {0};
    const bool done = input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) &&
                      gather(ptop_analysis_result(input->analysis),
                             settings_limit(request->settings, NO_LIMIT), &rows, err) &&
                      (request->settings->json ? emit(&request->json, input, &rows, err)
                                               : print(&request->page, input, &rows, err));
    free(rows.at);
    return done;
}

const struct command counters_command = {
    .name = "counters",
    .operands = "SOURCE",
    .summary = "List the counters, such as memory in use",
    .description =
        "Prints the minimum, the maximum, the last value and the change of each counter. It covers "
        "the selected range, and the processes of the selected threads. With --json it prints "
        "every value too. A counter keeps its value until the next one is recorded, so the last "
        "value before the range also counts.",
    .examples = {{"Show how the counters changed in the first second",
                  "ptop counters app.ptop --range 0,1000"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
