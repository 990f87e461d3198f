/* core/events/marker_list.h: the markers of a scope that match a search, and their totals by name.
 * Zeroed lists are empty; a list may be filled again and again. The caller frees `at`. */
#ifndef PTOP_CORE_EVENTS_MARKER_LIST_H
#define PTOP_CORE_EVENTS_MARKER_LIST_H

#include "core/query/scope.h"

struct ptop_marker_entry {
    struct ptop_range time;
    ptop_thread_id thread;
    uint32_t row; /* in the thread's markers */
};

struct ptop_marker_list {
    struct ptop_marker_entry *at;
    uint32_t len, cap;
};

/* Those that lie at least partly in the range, in no order. Only a search parses payloads. */
bool ptop_marker_list_fill(struct ptop_marker_list *list, const struct ptop_profile *profile,
                           const struct ptop_scope *scope, struct ptop_text search,
                           struct ptop_error *err);
/* By start, or the longest first. A failure leaves the order as it was. */
bool ptop_marker_list_sort(struct ptop_marker_list *list, bool longest_first,
                           struct ptop_error *err);

static inline const struct ptop_marker *ptop_marker_of(const struct ptop_profile *profile,
                                                       struct ptop_marker_entry entry) {
    return &profile->threads.at[entry.thread.i].markers.at[entry.row];
}

/* Durations are whole, not clipped to the range, and only of intervals whose ends are known. */
struct ptop_marker_total {
    ptop_string_id name;
    ptop_category_id category; /* of one of them */
    uint32_t count, instants, timed;
    int64_t total, longest;
};

struct ptop_marker_totals {
    struct ptop_marker_total *at;
    uint32_t len, cap;
};

bool ptop_marker_totals_fill(struct ptop_marker_totals *totals, const struct ptop_profile *profile,
                             const struct ptop_marker_list *list, struct ptop_error *err);
/* The largest total first, or the largest count. */
void ptop_marker_totals_sort(struct ptop_marker_totals *totals, bool by_count);

static inline double ptop_marker_mean(const struct ptop_marker_total *total) {
    return total->timed ? (double)total->total / total->timed : 0;
}

#endif
