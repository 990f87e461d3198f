#include "core/calls/function_table.h"

#include <math.h>
#include <stdlib.h>

const char *ptop_function_order_name(enum ptop_function_order order) {
    static const char *const names[PTOP_FUNCTION_ORDER_COUNT] = {"self", "total", "name", "count",
                                                                 "mean", "p95",   "max"};
    return names[order];
}

static bool add_spans(struct ptop_analysis *analysis, struct ptop_function_table *table,
                      struct ptop_error *err) {
    ptop_function_id *functions;
    TRY(PTOP_NEW(functions, table->rows.len, err));
    for (uint32_t row = 0; row < table->rows.len; row++)
        functions[row] = table->rows.at[row].weight.function;
    const struct ptop_distribution *of_function;
    const bool ok = ptop_analysis_spans(analysis, functions, table->rows.len, &of_function, err);
    for (uint32_t row = 0; ok && row < table->rows.len; row++)
        table->rows.at[row].spans = of_function[functions[row].i];
    free(functions);
    return ok;
}

static void number_rows(struct ptop_function_table *table) {
    for (uint32_t row = 0; row < table->rows.len; row++)
        table->row_plus_one[table->rows.at[row].weight.function.i] = row + 1;
}

bool ptop_function_table_build(struct ptop_analysis *analysis, struct ptop_function_table *out,
                               struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(analysis);
    const struct ptop_function_list *list;
    *out = (struct ptop_function_table){.has_spans = result->scope.measure.kind == PTOP_SPANS};
    TRY(ptop_analysis_functions(analysis, &list, err));
    TRY(PTOP_NEW(out->row_plus_one, result->profile->functions.len, err));
    for (uint32_t i = 0; i < list->len; i++) {
        const struct ptop_function_row row = {
            .weight = list->at[i],
            .name = ptop_function_name(result->profile, list->at[i].function),
            .rank = i};
        TRY(PTOP_PUSH(&out->rows, err, row));
    }
    number_rows(out);
    return !out->has_spans || add_spans(analysis, out, err);
}

void ptop_function_table_free(struct ptop_function_table *table) {
    free(table->rows.at);
    free(table->row_plus_one);
    *table = (struct ptop_function_table){0};
}

double ptop_function_row_figure(const struct ptop_function_row *row,
                                enum ptop_function_order order) {
    const double figures[PTOP_FUNCTION_ORDER_COUNT] = {
        [PTOP_BY_SELF] = row->weight.self,          [PTOP_BY_TOTAL] = row->weight.total,
        [PTOP_BY_COUNT] = (double)row->spans.count, [PTOP_BY_MEAN] = (double)row->spans.mean,
        [PTOP_BY_P95] = (double)row->spans.p95,     [PTOP_BY_MAX] = (double)row->spans.max,
    };
    return figures[order];
}

static int by_key(const void *left, const void *right) {
    const struct ptop_function_row *a = left, *b = right;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_name(const void *left, const void *right) {
    const struct ptop_function_row *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : by_key(a, b);
}

void ptop_function_table_sort(struct ptop_function_table *table, enum ptop_function_order order) {
    if (table->rows.len == 0)
        return;
    for (uint32_t row = 0; row < table->rows.len; row++)
        table->rows.at[row].key = fabs(ptop_function_row_figure(&table->rows.at[row], order));
    qsort(table->rows.at, table->rows.len, sizeof *table->rows.at,
          order == PTOP_BY_NAME ? by_name : by_key);
    number_rows(table);
}
