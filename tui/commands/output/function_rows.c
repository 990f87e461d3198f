#include "tui/commands/output/function_rows.h"

#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

void function_emit_inlining(struct emitter *json, enum ptop_inlining inlining) {
    if (inlining == PTOP_INLINED)
        emit_bool(json, "inlined", true);
    else if (inlining == PTOP_PARTLY_INLINED)
        emit_bool(json, "partlyInlined", true);
}

void function_emit(struct emitter *json, const struct ptop_profile *profile,
                   const struct ptop_function_weight *row) {
    const struct ptop_function *function = &profile->functions.at[row->function.i];
    emit_string(json, "name", ptop_function_name(profile, row->function));
    emit_number(json, "total", row->total);
    emit_number(json, "self", row->self);
    emit_optional_string(json, "category", ptop_category_name(profile, row->category));
    emit_optional_string(json, "library", ptop_function_library(profile, row->function));
    emit_optional_string(json, "file", ptop_string(profile, function->file));
    if (function->line != 0)
        emit_count(json, "line", function->line);
    if (function->column != 0)
        emit_count(json, "column", function->column);
    function_emit_inlining(json, row->inlining);
}

void function_rows_emit(struct emitter *json, const struct ptop_profile *profile,
                        const struct ptop_function_list *list, uint64_t limit) {
    emit_list(json, "functions");
    for (uint32_t i = 0; i < list->len && i < limit; i++) {
        emit_object(json, NULL);
        function_emit(json, profile, &list->at[i]);
        emit_end_object(json);
    }
    emit_end_list(json);
}

void function_rows_print(struct page *page, const struct ptop_result *result,
                         const struct ptop_function_list *list, uint64_t limit) {
    if (list->len == 0)
        return;
    const enum ptop_unit unit = result->scope.measure.unit;
    page_end_line(page);
    page_cells(page, "%9s %6s %9s %6s  %s", "Self", "%", "Total", "%", "Function");
    page_end_line(page);
    for (uint32_t i = 0; i < list->len && i < limit; i++) {
        const struct ptop_function_weight *row = &list->at[i];
        page_cells(page, "%9s %6s %9s %6s  ", quantity_of(row->self, unit).text,
                   quantity_percent(row->self, result->weight).text,
                   quantity_of(row->total, unit).text,
                   quantity_percent(row->total, result->weight).text);
        page_marked_function(page, ptop_function_name(result->profile, row->function),
                             inlining_mark(row->inlining),
                             ptop_function_library(result->profile, row->function));
    }
}
