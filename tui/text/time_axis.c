#include "tui/text/time_axis.h"

#include <inttypes.h>
#include <stdio.h>

struct quantity time_axis_moment(int64_t time, int64_t step) {
    static const char *const suffixes[] = {"ns", "us", "ms", "s"};
    const uint64_t size = time < 0 ? 0 - (uint64_t)time : (uint64_t)time;
    uint64_t unit = 1;
    size_t pick = 0;
    for (; pick + 1 < PTOP_COUNT(suffixes) && size >= unit * 1000; pick++)
        unit *= 1000;
    uint64_t place = unit;
    int decimals = 0;
    for (; place > 1 && place > (uint64_t)step; decimals++)
        place /= 10;
    char fraction[24] = "";
    if (decimals)
        snprintf(fraction, sizeof fraction, ".%09" PRIu64, size % unit * (PTOP_NS_PER_S / unit));
    struct quantity out = {"0"};
    if (time)
        snprintf(out.text, sizeof out.text, "%s%.0f%.*s %s", time < 0 ? "-" : "",
                 (double)(size - size % unit) / (double)unit, PTOP_MIN(decimals, 9) + 1, fraction,
                 suffixes[pick]);
    return out;
}

static int64_t next_round_step(int64_t step) {
    int64_t leading = step;
    while (leading >= 10)
        leading /= 10;
    return leading == 2 ? step / 2 * 5 : step * 2;
}

static bool labels_fit(struct ptop_window window, int64_t first, int64_t step) {
    enum { MARK_AND_GAP = 4 };
    const int64_t last = ptop_time_add(first, window.length);
    const size_t widest = PTOP_MAX(strlen(time_axis_moment(first, step).text),
                                   strlen(time_axis_moment(last, step).text));
    return (double)step * window.columns >= (double)(widest + MARK_AND_GAP) * (double)window.length;
}

struct time_axis time_axis_of(struct ptop_window window, int64_t origin) {
    const int64_t first = ptop_time_subtract(window.start, origin);
    int64_t step = 1;
    while (step < window.length && !labels_fit(window, first, step))
        step = next_round_step(step);
    const int64_t past = first % step;
    return (struct time_axis){window, origin, step,
                              ptop_time_add(first - past, past > 0 ? step : 0)};
}

bool time_axis_next(struct time_axis *axis, struct time_mark *mark) {
    const int64_t time = ptop_time_add(axis->origin, axis->next);
    if (axis->next == INT64_MAX || time < axis->window.start ||
        time >= axis->window.start + axis->window.length)
        return false;
    *mark = (struct time_mark){ptop_window_find(axis->window, time),
                               time_axis_moment(axis->next, axis->step)};
    axis->next = ptop_time_add(axis->next, axis->step);
    return true;
}
