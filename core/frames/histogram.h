/* core/frames/histogram.h: how many frames took how long. */
#ifndef PTOP_CORE_FRAMES_HISTOGRAM_H
#define PTOP_CORE_FRAMES_HISTOGRAM_H

#include "core/model/statistics.h"

enum { PTOP_MOST_BINS = 16 };

/* Bins have one round width, but the last also holds all that is longer: one long stall must not
 * squeeze the other frames into a single bin. */
struct ptop_histogram {
    int64_t start, width;
    uint32_t len;
    uint32_t counts[PTOP_MOST_BINS];
};

/* Empty bins, at most `most`, that suit these durations. None for no durations. */
struct ptop_histogram ptop_histogram_for(const struct ptop_distribution *durations, uint32_t most);
/* The histogram must have bins. */
uint32_t ptop_histogram_bin_of(const struct ptop_histogram *histogram, int64_t duration);
/* The count of the fullest bin. */
uint32_t ptop_histogram_peak(const struct ptop_histogram *histogram);

static inline void ptop_histogram_add(struct ptop_histogram *histogram, int64_t duration) {
    if (histogram->len)
        histogram->counts[ptop_histogram_bin_of(histogram, duration)]++;
}

static inline int64_t ptop_histogram_bin_start(const struct ptop_histogram *histogram,
                                               uint32_t bin) {
    return histogram->start + histogram->width * bin;
}

#endif
