/* core/calls/span_figures.h: the durations of each function's own spans that touch a scope, before
 * any transform. Reading them takes time in proportion to the spans in range, so they are kept. A
 * zeroed one knows nothing, and serves one scope until it is freed. */
#ifndef PTOP_CORE_CALLS_SPAN_FIGURES_H
#define PTOP_CORE_CALLS_SPAN_FIGURES_H

#include "core/model/statistics.h"
#include "core/query/scope.h"

struct ptop_span_figures {
    struct ptop_distribution *of_function; /* the count is 0 for a measure of samples */
    bool *is_known;
    uint32_t cap; /* rows of both; a query may have made more functions since */
};

/* Reads those that are not known yet, all in one pass. */
bool ptop_span_figures_learn(struct ptop_span_figures *figures, const struct ptop_profile *profile,
                             const struct ptop_scope *scope, const ptop_function_id *functions,
                             uint32_t count, struct ptop_error *err);
void ptop_span_figures_free(struct ptop_span_figures *figures); /* leaves it zeroed */

#endif
