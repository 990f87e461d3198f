#include "core/timeline/interval_index.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/sort.h"

enum { BLOCK = 8 };

static const char task[] = "indexing the timeline";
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

static inline struct sort_key key_of(const struct ptop_events *events, uint32_t row) {
    return (struct sort_key){ptop_event_time(events, row), row};
}

static inline bool earliest_first(const void *left, const void *right) {
    const struct sort_key *a = left, *b = right;
    if (a->time.start != b->time.start)
        return a->time.start < b->time.start;
    return a->time.end != b->time.end ? a->time.end > b->time.end : a->row < b->row;
}

/* By insertion, which gives up after as many moves as there are rows. A recording has a few rows
 * out of place, as where two zones begin on one tick of the clock. */
static bool sort_if_nearly_sorted(const struct ptop_events *events, struct ptop_row_list *rows) {
    uint32_t *at = rows->at;
    int64_t moves_left = rows->len, latest_start = INT64_MIN;
    for (uint32_t i = 0; i < rows->len; i++) {
        ptop_progress_report_at(task, i, rows->len);
        const struct sort_key key = key_of(events, at[i]);
        if (key.time.start > latest_start) {
            latest_start = key.time.start;
            continue;
        }
        uint32_t place = i;
        for (; place > 0; place--, moves_left--) {
            const struct sort_key before = key_of(events, at[place - 1]);
            if (earliest_first(&before, &key))
                break;
            at[place] = before.row;
        }
        at[place] = key.row;
        TRY(moves_left >= 0);
    }
    return true;
}

bool ptop_events_sort(const struct ptop_events *events, struct ptop_row_list *rows,
                      struct ptop_error *err) {
    if (sort_if_nearly_sorted(events, rows))
        return true;
    struct sort_key *keys;
    TRY(PTOP_NEW(keys, rows->len, err));
    for (uint32_t i = 0; i < rows->len; i++) {
        ptop_progress_report_at(task, i, rows->len);
        keys[i] = key_of(events, rows->at[i]);
    }
    const bool ok = ptop_sort(keys, rows->len, sizeof *keys, earliest_first, err);
    for (uint32_t i = 0; ok && i < rows->len; i++)
        rows->at[i] = keys[i].row;
    free(keys);
    return ok;
}

static struct ptop_peak greater(struct ptop_peak a, struct ptop_peak b) {
    if (a.row == PTOP_NO_ROW || b.row == PTOP_NO_ROW)
        return a.row == PTOP_NO_ROW ? b : a;
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

static struct ptop_peak scan(const struct ptop_interval_index *index, size_t first, size_t end) {
    struct ptop_peak peak = no_peak;
    for (size_t i = first; i < end; i++) {
        const uint32_t row = index->rows.at[i];
        peak = greater(peak, (struct ptop_peak){ptop_event_size(&index->events, row), row});
    }
    return peak;
}

/* As scan does, for the many blocks of an index of spans. */
static struct ptop_peak longest_span(const struct ptop_series *series, const uint32_t *rows) {
    uint32_t best = rows[0];
    int64_t longest = ptop_range_length(ptop_span_range(series, best));
    for (size_t i = 1; i < BLOCK; i++) {
        const int64_t length = ptop_range_length(ptop_span_range(series, rows[i]));
        const bool is_greater = (length > longest) | ((length == longest) & (rows[i] < best));
        best = is_greater ? rows[i] : best;
        longest = is_greater ? length : longest;
    }
    return (struct ptop_peak){(double)longest, best};
}

static inline int64_t end_of(const struct ptop_interval_index *index, uint32_t row) {
    return ptop_event_time(&index->events, row).end;
}

static bool index_overlaps(struct ptop_interval_index *index, struct ptop_error *err) {
    const uint32_t *rows = index->rows.at;
    uint32_t i = 1;
    while (i < index->rows.len && end_of(index, rows[i - 1]) <= end_of(index, rows[i]))
        ptop_progress_report_at(task, i++, index->rows.len);
    if (i >= index->rows.len)
        return true;
    TRY(PTOP_NEW(index->furthest, index->rows.len, err));
    uint32_t furthest = rows[0];
    for (i = 0; i < index->rows.len; i++) {
        TRY(ptop_progress_check_at(task, i, index->rows.len, err));
        if (end_of(index, rows[i]) >= end_of(index, furthest))
            furthest = rows[i];
        index->furthest[i] = furthest;
    }
    return true;
}

bool ptop_interval_index_build(struct ptop_interval_index *index, struct ptop_error *err) {
    const size_t blocks = index->rows.len / BLOCK;
    TRY(PTOP_NEW(index->peaks, 2 * blocks, err));
    const struct ptop_events *events = &index->events;
    const bool has_spans = blocks && !events->markers && !events->frames && !events->counter &&
                           events->series->duration;
    for (size_t block = 0; block < blocks; block++) {
        TRY(ptop_progress_check_at(task, block, blocks, err));
        index->peaks[blocks + block] =
            has_spans ? longest_span(events->series, index->rows.at + block * BLOCK)
                      : scan(index, block * BLOCK, (block + 1) * BLOCK);
    }
    for (size_t node = blocks; node-- > 1;)
        index->peaks[node] = greater(index->peaks[2 * node], index->peaks[2 * node + 1]);
    return index_overlaps(index, err);
}

void ptop_interval_index_free(struct ptop_interval_index *index) {
    free(index->rows.at);
    free(index->furthest);
    free(index->peaks);
    *index = (struct ptop_interval_index){0};
}

uint32_t ptop_interval_index_find(const struct ptop_interval_index *index, int64_t time) {
    uint32_t position;
    PTOP_BISECT(position, index->rows.len,
                ptop_event_time(&index->events, index->rows.at[position]).start < time);
    return position;
}

uint32_t ptop_interval_index_furthest(const struct ptop_interval_index *index, uint32_t position) {
    if (position == 0)
        return PTOP_NO_ROW;
    return (index->furthest ? index->furthest : index->rows.at)[position - 1];
}

struct ptop_peak ptop_interval_index_peak(const struct ptop_interval_index *index, uint32_t first,
                                          uint32_t end) {
    size_t low = ((size_t)first + BLOCK - 1) / BLOCK, high = end / BLOCK;
    if (low >= high)
        return scan(index, first, end);
    struct ptop_peak peak =
        greater(scan(index, first, low * BLOCK), scan(index, high * BLOCK, end));
    const size_t blocks = index->rows.len / BLOCK;
    for (low += blocks, high += blocks; low < high; low /= 2, high /= 2) {
        if (low % 2)
            peak = greater(peak, index->peaks[low++]);
        if (high % 2)
            peak = greater(peak, index->peaks[--high]);
    }
    return peak;
}
