/* core/calls/label_table.h: the labels of a result's samples, with their weights. */
#ifndef PTOP_CORE_CALLS_LABEL_TABLE_H
#define PTOP_CORE_CALLS_LABEL_TABLE_H

#include "core/calls/analysis.h"

struct ptop_label_row {
    const char *key, *value, *unit; /* the profile's; the unit may be empty */
    double weight;                  /* in the scope */
    double kept;                    /* by the query's transforms and filters */
};

struct ptop_label_table {
    struct ptop_label_row *at; /* by key, and then heaviest first */
    uint32_t len, cap;
};

/* The caller frees out->at, even on failure. */
bool ptop_label_table_build(const struct ptop_result *result, struct ptop_label_table *out,
                            struct ptop_error *err);

#endif
