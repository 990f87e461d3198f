#include "core/lane.h"

#include <stdlib.h>

enum { BLOCK = 8 };

static const struct ptop_peak no_peak = {0, PTOP_NO_ROW};

double ptop_event_size(const struct ptop_events *events, uint32_t row) {
    if (events->counter)
        return events->counter->value[row];
    return (double)(events->frames ? events->frames[row].duration
                                   : ptop_range_length(ptop_event_time(events, row)));
}

struct sort_key {
    struct ptop_range time;
    uint32_t row;
};

static struct sort_key key_of(const struct ptop_events *events, uint32_t row) {
    return (struct sort_key){ptop_event_time(events, row), row};
}

static int earliest_first(const void *left, const void *right) {
    const struct sort_key *a = left, *b = right;
    if (a->time.start != b->time.start)
        return a->time.start < b->time.start ? -1 : 1;
    if (a->time.end != b->time.end)
        return a->time.end > b->time.end ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool is_sorted(const struct ptop_events *events, const struct ptop_row_list *rows) {
    for (uint32_t i = 1; i < rows->len; i++) {
        const struct sort_key a = key_of(events, rows->at[i - 1]), b = key_of(events, rows->at[i]);
        if (earliest_first(&a, &b) > 0)
            return false;
    }
    return true;
}

bool ptop_events_sort(const struct ptop_events *events, struct ptop_row_list *rows,
                      struct ptop_error *err) {
    if (is_sorted(events, rows))
        return true;
    struct sort_key *keys;
    TRY(PTOP_NEW(keys, rows->len, err));
    for (uint32_t i = 0; i < rows->len; i++)
        keys[i] = key_of(events, rows->at[i]);
    qsort(keys, rows->len, sizeof *keys, earliest_first);
    for (uint32_t i = 0; i < rows->len; i++)
        rows->at[i] = keys[i].row;
    free(keys);
    return true;
}

static struct ptop_peak greater(struct ptop_peak a, struct ptop_peak b) {
    if (a.row == PTOP_NO_ROW || b.row == PTOP_NO_ROW)
        return a.row == PTOP_NO_ROW ? b : a;
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

static struct ptop_peak scan(const struct ptop_lane *lane, size_t first, size_t end) {
    struct ptop_peak peak = no_peak;
    for (size_t i = first; i < end; i++) {
        const uint32_t row = lane->rows.at[i];
        peak = greater(peak, (struct ptop_peak){ptop_event_size(&lane->events, row), row});
    }
    return peak;
}

static int64_t end_of(const struct ptop_lane *lane, uint32_t row) {
    return ptop_event_time(&lane->events, row).end;
}

static bool index_overlaps(struct ptop_lane *lane, struct ptop_error *err) {
    const uint32_t *rows = lane->rows.at;
    uint32_t i = 1;
    while (i < lane->rows.len && end_of(lane, rows[i - 1]) <= end_of(lane, rows[i]))
        i++;
    if (i >= lane->rows.len)
        return true;
    TRY(PTOP_NEW(lane->furthest, lane->rows.len, err));
    uint32_t furthest = rows[0];
    for (i = 0; i < lane->rows.len; i++) {
        if (end_of(lane, rows[i]) >= end_of(lane, furthest))
            furthest = rows[i];
        lane->furthest[i] = furthest;
    }
    return true;
}

bool ptop_lane_index(struct ptop_lane *lane, struct ptop_error *err) {
    const size_t blocks = lane->rows.len / BLOCK;
    TRY(PTOP_NEW(lane->peaks, 2 * blocks, err));
    for (size_t block = 0; block < blocks; block++)
        lane->peaks[blocks + block] = scan(lane, block * BLOCK, (block + 1) * BLOCK);
    for (size_t node = blocks; node-- > 1;)
        lane->peaks[node] = greater(lane->peaks[2 * node], lane->peaks[2 * node + 1]);
    return index_overlaps(lane, err);
}

void ptop_lane_free(struct ptop_lane *lane) {
    free(lane->rows.at);
    free(lane->furthest);
    free(lane->peaks);
    *lane = (struct ptop_lane){0};
}

uint32_t ptop_lane_find(const struct ptop_lane *lane, int64_t time) {
    uint32_t low = 0, high = lane->rows.len;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (ptop_event_time(&lane->events, lane->rows.at[middle]).start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t ptop_lane_furthest(const struct ptop_lane *lane, uint32_t position) {
    if (position == 0)
        return PTOP_NO_ROW;
    return (lane->furthest ? lane->furthest : lane->rows.at)[position - 1];
}

struct ptop_peak ptop_lane_peak(const struct ptop_lane *lane, uint32_t first, uint32_t end) {
    size_t low = ((size_t)first + BLOCK - 1) / BLOCK, high = end / BLOCK;
    if (low >= high)
        return scan(lane, first, end);
    struct ptop_peak peak = greater(scan(lane, first, low * BLOCK), scan(lane, high * BLOCK, end));
    const size_t blocks = lane->rows.len / BLOCK;
    for (low += blocks, high += blocks; low < high; low /= 2, high /= 2) {
        if (low % 2)
            peak = greater(peak, lane->peaks[low++]);
        if (high % 2)
            peak = greater(peak, lane->peaks[--high]);
    }
    return peak;
}
