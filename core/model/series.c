#include "core/model/series.h"

#include <stdlib.h>

const char *ptop_unit_name(enum ptop_unit unit) {
    static const char *const names[] = {"samples", "nanoseconds", "bytes", "count"};
    return names[unit];
}

static inline bool cover(struct ptop_series *series, struct ptop_range time,
                         struct ptop_error *err) {
    if (series->len % PTOP_BLOCK_ROWS == 0)
        return PTOP_PUSH(&series->blocks, err, time);
    struct ptop_range *block = &series->blocks.at[series->blocks.len - 1];
    *block = ptop_range_cover(*block, time);
    return true;
}

bool ptop_series_reserve_samples(struct ptop_series *series, size_t more, struct ptop_error *err) {
    return PTOP_TABLE_RESERVE(series, series->len + more, err, PTOP_COLUMN(series->time),
                              PTOP_COLUMN(series->stack), PTOP_OPTIONAL_COLUMN(series->weight),
                              PTOP_OPTIONAL_COLUMN(series->cpu),
                              PTOP_OPTIONAL_COLUMN(series->variance));
}

bool ptop_series_reserve_spans(struct ptop_series *series, size_t more, struct ptop_error *err) {
    return PTOP_TABLE_RESERVE(series, series->len + more, err, PTOP_COLUMN(series->time),
                              PTOP_COLUMN(series->stack), PTOP_COLUMN(series->duration),
                              PTOP_COLUMN(series->has_parent), PTOP_OPTIONAL_COLUMN(series->frame));
}

bool ptop_series_add_sample(struct ptop_series *series, const struct ptop_sample *sample,
                            struct ptop_error *err) {
    const uint32_t row = series->len;
    TRY(row < series->cap || ptop_series_reserve_samples(series, 1, err));
    if (!series->weight && sample->weight != 1) {
        TRY(PTOP_NEW(series->weight, series->cap, err));
        for (uint32_t i = 0; i < row; i++)
            series->weight[i] = 1;
    }
    if (!series->cpu && sample->cpu != 0)
        TRY(PTOP_NEW(series->cpu, series->cap, err));
    TRY(cover(series, (struct ptop_range){sample->time, sample->time}, err));

    series->time[row] = sample->time;
    series->stack[row] = sample->stack;
    if (series->weight)
        series->weight[row] = sample->weight;
    if (series->cpu)
        series->cpu[row] = sample->cpu;
    if (series->variance)
        series->variance[row] = 0;
    series->len++;
    return true;
}

bool ptop_series_set_variance(struct ptop_series *series, uint32_t row, double variance,
                              struct ptop_error *err) {
    if (!series->variance && variance == 0)
        return true;
    TRY(series->variance || PTOP_NEW(series->variance, series->cap, err));
    series->variance[row] = variance;
    return true;
}

bool ptop_series_add_span(struct ptop_series *series, const struct ptop_span *span,
                          struct ptop_error *err) {
    const uint32_t row = series->len;
    TRY(row < series->cap || ptop_series_reserve_spans(series, 1, err));
    if (!series->frame && span->has_frame) {
        TRY(PTOP_NEW(series->frame, series->cap, err));
        for (uint32_t i = 0; i < row; i++)
            series->frame[i].i = PTOP_NO_ROW;
    }
    series->time[row] = span->start;
    series->stack[row] = span->stack;
    series->duration[row] = span->duration;
    series->has_parent[row] = span->has_parent;
    if (series->frame)
        series->frame[row].i = span->has_frame ? span->frame.i : PTOP_NO_ROW;
    TRY(cover(series, ptop_span_range(series, row), err));
    series->len++;
    return true;
}

uint32_t ptop_series_spare_end(const struct ptop_series *series) {
    const uint64_t block_end = (uint64_t)series->blocks.len * PTOP_BLOCK_ROWS;
    return series->frame ? series->len : (uint32_t)PTOP_MIN(block_end, series->cap);
}

void ptop_series_count_spans(struct ptop_series *series, uint32_t end) {
    if (end == series->len)
        return;
    struct ptop_range covered = series->blocks.at[series->blocks.len - 1];
    for (uint32_t row = series->len; row < end; row++) {
        covered.start = PTOP_MIN(covered.start, series->time[row]);
        covered.end = PTOP_MAX(covered.end, series->time[row] + series->duration[row]);
    }
    series->blocks.at[series->blocks.len - 1] = covered;
    series->len = end;
}

void ptop_series_shift(struct ptop_series *series, int64_t by) {
    for (uint32_t row = 0; by && row < series->len; row++)
        series->time[row] = ptop_time_add(series->time[row], by);
    for (uint32_t i = 0; i < series->blocks.len; i++) {
        struct ptop_range *block = &series->blocks.at[i];
        *block =
            (struct ptop_range){ptop_time_add(block->start, by), ptop_time_add(block->end, by)};
    }
}

void ptop_series_free(struct ptop_series *series) {
    free(series->time);
    free(series->stack);
    free(series->weight);
    free(series->cpu);
    free(series->variance);
    free(series->duration);
    free(series->has_parent);
    free(series->frame);
    free(series->blocks.at);
    *series = (struct ptop_series){0};
}

bool ptop_series_extent(const struct ptop_series *series, struct ptop_range *out) {
    for (uint32_t i = 0; i < series->blocks.len; i++)
        *out = i ? ptop_range_cover(*out, series->blocks.at[i]) : series->blocks.at[i];
    return series->blocks.len > 0;
}

bool ptop_series_next_rows(const struct ptop_series *series, struct ptop_range range,
                           struct ptop_rows *rows) {
    if (rows->end >= series->len)
        return false;
    for (uint32_t i = rows->end / PTOP_BLOCK_ROWS; i < series->blocks.len; i++) {
        if (series->blocks.at[i].start < range.end && series->blocks.at[i].end >= range.start) {
            rows->first = i * PTOP_BLOCK_ROWS;
            rows->end = rows->first + PTOP_MIN(series->len - rows->first, PTOP_BLOCK_ROWS);
            return true;
        }
    }
    return false;
}
