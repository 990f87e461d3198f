#include "core/events/counter_summary.h"

#include <stdlib.h>

static void include(struct ptop_counter_summary *summary, double value) {
    summary->minimum = summary->has_value ? PTOP_MIN(summary->minimum, value) : value;
    summary->maximum = summary->has_value ? PTOP_MAX(summary->maximum, value) : value;
    summary->has_value = true;
}

/* Readings need not be in time order. */
struct ptop_counter_summary ptop_counter_summarise(const struct ptop_counter *counter,
                                                   struct ptop_range range) {
    struct ptop_counter_summary summary = {0};
    const int64_t *time = counter->time;
    uint32_t before = PTOP_NO_ROW, first = PTOP_NO_ROW, last = PTOP_NO_ROW;
    for (uint32_t row = 0; row < counter->len && range.start < range.end; row++) {
        if (time[row] >= range.end)
            continue;
        if (last == PTOP_NO_ROW || time[row] >= time[last])
            last = row;
        if (time[row] >= range.start) {
            include(&summary, counter->value[row]);
            if (first == PTOP_NO_ROW || time[row] < time[first])
                first = row;
        } else if (before == PTOP_NO_ROW || time[row] >= time[before]) {
            before = row;
        }
    }
    if (last == PTOP_NO_ROW)
        return summary;
    const double opening = counter->value[before != PTOP_NO_ROW ? before : first];
    include(&summary, opening);
    summary.last = counter->value[last];
    summary.change = summary.last - opening;
    return summary;
}

bool ptop_counters_select(const struct ptop_profile *profile, const struct ptop_scope *scope,
                          struct ptop_counter_list *out, struct ptop_error *err) {
    if (profile->counters.len == 0)
        return true;
    bool *is_left_out; /* by the string of a pid */
    TRY(PTOP_NEW(is_left_out, profile->strings.texts.len, err));
    for (uint32_t i = 0; i < profile->threads.len; i++)
        is_left_out[profile->threads.at[i].pid.i] = true;
    for (uint32_t i = 0; i < scope->threads.len; i++)
        is_left_out[profile->threads.at[scope->threads.at[i].i].pid.i] = false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < profile->counters.len; i++)
        ok = is_left_out[profile->counters.at[i].pid.i] || PTOP_PUSH(out, err, i);
    free(is_left_out);
    return ok;
}
