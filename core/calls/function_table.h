/* core/calls/function_table.h: the functions with their weights and span figures, in any order. */
#ifndef PTOP_CORE_CALLS_FUNCTION_TABLE_H
#define PTOP_CORE_CALLS_FUNCTION_TABLE_H

#include "core/calls/analysis.h"

/* Those from PTOP_BY_COUNT on are figures of spans. */
enum ptop_function_order {
    PTOP_BY_SELF,
    PTOP_BY_TOTAL,
    PTOP_BY_NAME,
    PTOP_BY_COUNT,
    PTOP_BY_MEAN,
    PTOP_BY_P95,
    PTOP_BY_MAX,
    PTOP_FUNCTION_ORDER_COUNT,
};

/* "self", "total", "name", "count", "mean", "p95" or "max". */
const char *ptop_function_order_name(enum ptop_function_order order);

struct ptop_function_row {
    struct ptop_function_weight weight;
    struct ptop_distribution spans; /* as ptop_analysis_spans gives them */
    const char *name;
    double key;    /* what the table was last sorted by */
    uint32_t rank; /* by self weight, which breaks ties */
};

struct ptop_function_table {
    PTOP_ARRAY(struct ptop_function_row) rows;
    uint32_t *row_plus_one; /* for each function; 0 for one that the query leaves out */
    bool has_spans;
};

/* In order of self weight. Free *out even on failure. */
bool ptop_function_table_build(struct ptop_analysis *analysis, struct ptop_function_table *out,
                               struct ptop_error *err);
void ptop_function_table_free(struct ptop_function_table *table); /* leaves it zeroed */

/* Names rise; figures fall, by absolute value. */
void ptop_function_table_sort(struct ptop_function_table *table, enum ptop_function_order order);
/* 0 for the name. */
double ptop_function_row_figure(const struct ptop_function_row *row,
                                enum ptop_function_order order);

#endif
