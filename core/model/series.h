/* core/model/series.h: the samples or spans of one measure on one thread.
 * Rows stay in the order in which they came, which need not be time order. Each block of rows
 * knows the time that it covers, so a range query skips the rest. */
#ifndef PTOP_CORE_MODEL_SERIES_H
#define PTOP_CORE_MODEL_SERIES_H

#include "core/base/array.h"
#include "core/base/time.h"
#include "core/model/ids.h"

enum ptop_unit { PTOP_UNIT_SAMPLES, PTOP_UNIT_NANOSECONDS, PTOP_UNIT_BYTES, PTOP_UNIT_COUNT };
enum ptop_event_kind { PTOP_SAMPLES, PTOP_SPANS };

/* How the weights of samples were obtained, from which their noise follows. Spans are timed one by
 * one, and their noise is in how they vary. */
enum ptop_method {
    PTOP_SAMPLED,    /* a row is one sample, or as many as it weighs if that is the unit */
    PTOP_EXACT,      /* every event was counted */
    PTOP_AGGREGATED, /* a row sums up many events, and has the variance that their count gives */
};

struct ptop_measure {
    ptop_string_id name;
    enum ptop_unit unit;
    enum ptop_event_kind kind;
    int64_t interval; /* between periodic samples; 0 when there is no such period */
    enum ptop_method method;
};

/* "samples", "nanoseconds", "bytes" or "count". */
const char *ptop_unit_name(enum ptop_unit unit);

enum { PTOP_BLOCK_ROWS = 1024 };

struct ptop_series {
    ptop_measure_id measure;
    uint32_t len, cap;
    int64_t *time; /* a span's start */
    ptop_stack_id *stack;

    /* Samples. These columns are NULL until a row needs them. */
    double *weight;   /* NULL: each weighs 1 */
    float *cpu;       /* nanoseconds used since the previous sample */
    double *variance; /* of the weight, in an aggregated measure; NULL: 0 */

    /* Spans. */
    int64_t *duration;
    bool *has_parent;      /* whether a span of the parent stack encloses it, and so loses time */
    ptop_frame_row *frame; /* NULL unless the file ties spans to frames, whose times may overlap */

    PTOP_ARRAY(struct ptop_range) blocks; /* ends are inclusive: the last time seen */
};

struct ptop_sample {
    int64_t time;
    ptop_stack_id stack;
    double weight;
    float cpu;
};

struct ptop_span {
    int64_t start, duration;
    ptop_stack_id stack;
    bool has_parent, has_frame;
    ptop_frame_row frame;
};

/* For a reader that knows how many rows will come. Adding makes room too, but by steps. */
bool ptop_series_reserve_samples(struct ptop_series *series, size_t more, struct ptop_error *err);
bool ptop_series_reserve_spans(struct ptop_series *series, size_t more, struct ptop_error *err);

bool ptop_series_add_sample(struct ptop_series *series, const struct ptop_sample *sample,
                            struct ptop_error *err);

bool ptop_series_set_variance(struct ptop_series *series, uint32_t row, double variance,
                              struct ptop_error *err);

bool ptop_series_add_span(struct ptop_series *series, const struct ptop_span *span,
                          struct ptop_error *err);

/* A fast path for the collector, which adds tens of millions of spans a second. The caller may
 * write the rows before the returned one directly, and then have them counted. Such rows have no
 * frame, and must not end past INT64_MAX. */
uint32_t ptop_series_spare_end(const struct ptop_series *series);
void ptop_series_count_spans(struct ptop_series *series, uint32_t end);

/* Moves every row in time, for a file that gives its origin after its events. */
void ptop_series_shift(struct ptop_series *series, int64_t by);
void ptop_series_free(struct ptop_series *series);

/* The first and the last time seen. False for an empty series. */
bool ptop_series_extent(const struct ptop_series *series, struct ptop_range *out);

/* Walks the runs of rows that may touch `range`; start with {0}. */
struct ptop_rows {
    uint32_t first, end;
};
bool ptop_series_next_rows(const struct ptop_series *series, struct ptop_range range,
                           struct ptop_rows *rows);

static inline double ptop_sample_weight(const struct ptop_series *series, uint32_t row) {
    return series->weight ? series->weight[row] : 1;
}

static inline double ptop_stated_variance(const struct ptop_series *series, uint32_t row) {
    return series->variance ? series->variance[row] : 0;
}

static inline struct ptop_range ptop_span_range(const struct ptop_series *series, uint32_t row) {
    return (struct ptop_range){series->time[row],
                               ptop_time_add(series->time[row], series->duration[row])};
}

#endif
