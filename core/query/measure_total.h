/* core/query/measure_total.h: what a measure adds up to on a scope's threads. */
#ifndef PTOP_CORE_QUERY_MEASURE_TOTAL_H
#define PTOP_CORE_QUERY_MEASURE_TOTAL_H

#include "core/query/scope.h"

struct ptop_measure_total {
    uint64_t events; /* samples or spans */
    double weight;
};

/* Covers the whole capture, whatever the scope's time range. Takes time in proportion to the
 * events: keep the answer. */
struct ptop_measure_total ptop_measure_total(const struct ptop_profile *profile,
                                             const struct ptop_scope *scope,
                                             ptop_measure_id measure);

#endif
