/* core/events/counter_summary.h: what a counter did within a range. */
#ifndef PTOP_CORE_EVENTS_COUNTER_SUMMARY_H
#define PTOP_CORE_EVENTS_COUNTER_SUMMARY_H

#include "core/query/scope.h"

/* A value holds until the next reading, so the last one before the range counts too. */
struct ptop_counter_summary {
    bool has_value; /* false when the first reading comes after the range */
    double minimum, maximum, last;
    double change; /* from the value before the range, or else from the first one in it */
};

struct ptop_counter_summary ptop_counter_summarise(const struct ptop_counter *counter,
                                                   struct ptop_range range);

/* Rows of a profile's counters. The owner frees `at`. */
struct ptop_counter_list {
    uint32_t *at;
    uint32_t len, cap;
};

/* Adds the scope's counters to the list. A counter is left out only when its process has threads,
 * and the scope has none of them. */
bool ptop_counters_select(const struct ptop_profile *profile, const struct ptop_scope *scope,
                          struct ptop_counter_list *out, struct ptop_error *err);

#endif
