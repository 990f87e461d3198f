/* core/calls/functions.h: weight by function. */
#ifndef PTOP_CORE_CALLS_FUNCTIONS_H
#define PTOP_CORE_CALLS_FUNCTIONS_H

#include "core/calls/calls.h"
#include "core/model/statistics.h"
#include "core/query/scope.h"

struct ptop_function_weight {
    double self, total; /* a stack adds to the total once, however often it holds the function */
    ptop_function_id function;
    ptop_category_id category;
    uint8_t inlining; /* enum ptop_inlining */
};

struct ptop_function_list {
    struct ptop_function_weight *at; /* by absolute self weight, then total, then name */
    uint32_t len, cap;
};

/* The caller frees out->at, even on failure. */
bool ptop_functions_list(const struct ptop_profile *profile, const struct ptop_calls *calls,
                         struct ptop_function_list *out, struct ptop_error *err);

#endif
