#include "core/calls/function_table.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/function_rows.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

enum { TEXT_ROWS = 40 };

static void emit_row(struct emitter *json, const struct ptop_profile *profile,
                     const struct ptop_function_row *row) {
    emit_object(json, NULL);
    function_emit(json, profile, &row->weight);
    if (row->spans.count) {
        emit_object(json, "spans");
        emit_count(json, "count", row->spans.count);
        emit_integer(json, "meanNanos", row->spans.mean);
        emit_integer(json, "p95Nanos", row->spans.p95);
        emit_integer(json, "maxNanos", row->spans.max);
        emit_end_object(json);
    }
    emit_end_object(json);
}

static void print_row(struct page *page, const struct ptop_result *result,
                      const struct ptop_function_row *row, int count_width) {
    const enum ptop_unit unit = result->scope.measure.unit;
    const struct ptop_distribution *spans = &row->spans;
    page_cells(page, "%9s %6s %9s ", quantity_of(row->weight.self, unit).text,
               quantity_percent(row->weight.self, result->weight).text,
               quantity_of(row->weight.total, unit).text);
    if (result->scope.measure.kind != PTOP_SPANS)
        page_cells(page, "%6s  ", quantity_percent(row->weight.total, result->weight).text);
    else if (spans->count == 0)
        page_cells(page, "%*s %7s %7s %7s  ", count_width, "-", "-", "-", "-");
    else
        page_cells(page, "%*s %7s %7s %7s  ", count_width,
                   quantity_count((double)spans->count).text,
                   quantity_time((double)spans->mean).text, quantity_time((double)spans->p95).text,
                   quantity_time((double)spans->max).text);
    page_marked_function(page, row->name, inlining_mark(row->weight.inlining),
                         ptop_function_library(result->profile, row->weight.function));
}

static void print_table(struct page *page, const struct ptop_result *result,
                        const struct ptop_function_table *table, uint64_t limit) {
    if (table->rows.len == 0)
        return;
    int count_width = 6;
    for (uint32_t i = 0; i < table->rows.len && i < limit; i++) {
        const struct quantity count = quantity_count((double)table->rows.at[i].spans.count);
        count_width = PTOP_MAX(count_width, (int)strlen(count.text));
    }
    page_end_line(page);
    page_cells(page, "%9s %6s %9s ", "Self", "%", "Total");
    if (table->has_spans)
        page_cells(page, "%*s %7s %7s %7s  Function", count_width, "Count", "Mean", "p95", "Max");
    else
        page_cells(page, "%6s  Function", "%");
    page_end_line(page);
    for (uint32_t i = 0; i < table->rows.len && i < limit; i++)
        print_row(page, result, &table->rows.at[i], count_width);
    if (table->rows.len > limit)
        page_truncation(page, limit);
}

static bool write_table(struct request *request, struct ptop_function_table *table,
                        struct ptop_error *err) {
    const struct input *input = &request->inputs[0];
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    const uint64_t limit = settings_limit(request->settings, TEXT_ROWS);
    const enum ptop_function_order order = request->settings->function_order;
    if (order >= PTOP_BY_COUNT && !table->has_spans)
        return PTOP_FAIL(err, PTOP_E_QUERY, "self, total or name",
                         "Choose a measure of spans with --measure, if the capture has one.",
                         "--sort %s needs spans, and this measure has none",
                         ptop_function_order_name(order));
    ptop_function_table_sort(table, order);
    if (!request->settings->json) {
        TRY(context_print(&request->page, "Capture", input, err));
        print_table(&request->page, result, table, limit);
        return true;
    }
    TRY(context_begin_result(&request->json, &functions_command, input, err));
    emit_bool(&request->json, "truncated", table->rows.len > limit);
    emit_list(&request->json, "functions");
    for (uint32_t i = 0; i < table->rows.len && i < limit; i++)
        emit_row(&request->json, result->profile, &table->rows.at[i]);
    emit_end_list(&request->json);
    emit_end_object(&request->json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    struct ptop_function_table table;
    const bool ok = ptop_function_table_build(input->analysis, &table, err) &&
                    write_table(request, &table, err);
    ptop_function_table_free(&table);
    return ok;
}

const struct command functions_command = {
    .name = "functions",
    .operands = "SOURCE",
    .summary = "List the functions that cost most",
    .description = "Lists the functions by self weight, which is the cost of a function without "
                   "the functions that it calls. The total includes those. For a measure of spans "
                   "it also prints their count, mean, 95th percentile and maximum. A recursive "
                   "function counts once for each stack. By default the text shows 40 rows.",
    .examples = {{"List the 10 most expensive functions", "ptop functions app.ptop --limit 10"},
                 {"Include what each function calls, and hide the libraries",
                  "ptop functions app.ptop --sort total --own-code"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_SORT) | OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
