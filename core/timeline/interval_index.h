/* core/timeline/interval_index.h: events in time order, indexed so that the greatest of any stretch
 * of time is found in logarithmic time. An index borrows the rows of a profile, and holds for one
 * generation. */
#ifndef PTOP_CORE_TIMELINE_INTERVAL_INDEX_H
#define PTOP_CORE_TIMELINE_INTERVAL_INDEX_H

#include "core/model/profile.h"

/* The table whose rows are meant. Exactly one is set. */
struct ptop_events {
    const struct ptop_series *series;
    const struct ptop_marker *markers;
    const struct ptop_frame *frames;
    const struct ptop_counter *counter;
};

/* Empty for a sample, an instant or a counter's value. */
static inline struct ptop_range ptop_event_time(const struct ptop_events *events, uint32_t row) {
    if (events->markers)
        return events->markers[row].time;
    if (events->frames)
        return events->frames[row].time;
    if (!events->counter && events->series->duration)
        return ptop_span_range(events->series, row);
    const int64_t time = events->counter ? events->counter->time[row] : events->series->time[row];
    return (struct ptop_range){time, time};
}

/* A counter's value; the duration of anything else. */
double ptop_event_size(const struct ptop_events *events, uint32_t row);

struct ptop_row_list {
    uint32_t *at;
    uint32_t len, cap;
};

/* By start, then the longest first, then by row. Rows that are nearly so cost one pass. */
bool ptop_events_sort(const struct ptop_events *events, struct ptop_row_list *rows,
                      struct ptop_error *err);

struct ptop_peak {
    double size;
    uint32_t row;
};

struct ptop_interval_index {
    struct ptop_events events;
    struct ptop_row_list rows;
    uint32_t *furthest;      /* the row that ends last, up to each position; NULL without overlap */
    struct ptop_peak *peaks; /* a binary tree whose leaves are blocks of positions */
};

/* Call once, when `rows` is sorted. */
bool ptop_interval_index_build(struct ptop_interval_index *index, struct ptop_error *err);
void ptop_interval_index_free(struct ptop_interval_index *index);

/* How many events start before this time, which is also the position of the next one. */
uint32_t ptop_interval_index_find(const struct ptop_interval_index *index, int64_t time);
/* Of the events before `position`, the row that ends last; PTOP_NO_ROW if there are none. */
uint32_t ptop_interval_index_furthest(const struct ptop_interval_index *index, uint32_t position);
/* The greatest event from position `first` up to `end`; its row is PTOP_NO_ROW if there is none. */
struct ptop_peak ptop_interval_index_peak(const struct ptop_interval_index *index, uint32_t first,
                                          uint32_t end);

#endif
