#include "core/frames/histogram.h"

/* Bins reach so many times p95, and their edges differ within three digits. */
enum { REACH = 3, FINEST_PART = 100 };

/* 1, 2, 5, 10, 20, ... */
static int64_t round_width(size_t step) {
    static const int64_t digits[] = {1, 2, 5};
    int64_t width = digits[step % PTOP_COUNT(digits)];
    for (; step >= PTOP_COUNT(digits); step -= PTOP_COUNT(digits))
        width *= 10;
    return width;
}

struct ptop_histogram ptop_histogram_for(const struct ptop_distribution *durations, uint32_t most) {
    most = PTOP_MIN(most, PTOP_MOST_BINS);
    if (durations->count == 0 || most < 2)
        return (struct ptop_histogram){0};
    const int64_t top =
        durations->max / REACH <= durations->p95 ? durations->max : durations->p95 * REACH;
    for (uint32_t step = 0;; step++) {
        const int64_t width = round_width(step), first = durations->min / width;
        const int64_t further = top / width - first;
        if (width > top / FINEST_PART && further < most) {
            const int64_t wanted = durations->max / width - first;
            return (struct ptop_histogram){.start = first * width,
                                           .width = width,
                                           .len = (uint32_t)PTOP_MIN(wanted, most - 1) + 1};
        }
    }
}

uint32_t ptop_histogram_bin_of(const struct ptop_histogram *histogram, int64_t duration) {
    const int64_t bin = ptop_time_subtract(duration, histogram->start) / histogram->width;
    return bin < 0 ? 0 : (uint32_t)PTOP_MIN(bin, histogram->len - 1);
}

uint32_t ptop_histogram_peak(const struct ptop_histogram *histogram) {
    uint32_t peak = 0;
    for (uint32_t bin = 0; bin < histogram->len; bin++)
        peak = PTOP_MAX(peak, histogram->counts[bin]);
    return peak;
}
