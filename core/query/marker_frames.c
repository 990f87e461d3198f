#include "core/query/marker_frames.h"

#include <stdlib.h>

#include "core/base/progress.h"

static bool add(struct ptop_frames *frames, struct ptop_range time, struct ptop_error *err) {
    return PTOP_PUSH(frames, err, (struct ptop_frame){.time = time});
}

static bool add_markers(const struct ptop_thread *thread, ptop_string_id name,
                        enum ptop_marker_kind kind, struct ptop_frames *out,
                        struct ptop_error *err) {
    for (uint32_t i = 0; i < thread->markers.len; i++) {
        const struct ptop_marker *marker = &thread->markers.at[i];
        if (marker->name.i == name.i && marker->kind == kind)
            TRY(add(out, marker->time, err));
    }
    return true;
}

static bool add_spans(const struct ptop_profile *profile, const struct ptop_thread *thread,
                      ptop_string_id name, struct ptop_frames *out, struct ptop_error *err) {
    for (uint32_t s = 0; s < thread->series.len && !out->len; s++) {
        const struct ptop_series *series = &thread->series.at[s];
        for (uint32_t row = 0; series->duration && row < series->len; row++) {
            ptop_progress_report_at("finding frames", row, series->len);
            const ptop_function_id function = ptop_stack_function(profile, series->stack[row]);
            if (profile->functions.at[function.i].name.i == name.i)
                TRY(add(out, ptop_span_range(series, row), err));
        }
    }
    return true;
}

static int outer_first(const void *a, const void *b) {
    const struct ptop_range left = ((const struct ptop_frame *)a)->time;
    const struct ptop_range right = ((const struct ptop_frame *)b)->time;
    if (left.start != right.start)
        return left.start < right.start ? -1 : 1;
    return (left.end < right.end) - (left.end > right.end);
}

bool ptop_frames_of_marker(const struct ptop_profile *profile, const struct ptop_thread *thread,
                           ptop_string_id name, struct ptop_frames *out, struct ptop_error *err) {
    out->len = 0;
    TRY(add_markers(thread, name, PTOP_MARKER_INTERVAL, out, err));
    TRY(add_spans(profile, thread, name, out, err));
    const bool from_instants = out->len == 0;
    TRY(!from_instants || add_markers(thread, name, PTOP_MARKER_INSTANT, out, err));
    if (out->len == 0)
        return true;

    qsort(out->at, out->len, sizeof *out->at, outer_first);
    const uint32_t candidates = out->len - from_instants;
    out->len = 0;
    for (uint32_t i = 0; i < candidates; i++) {
        struct ptop_range time = out->at[i].time;
        if (from_instants)
            time.end = out->at[i + 1].time.start;
        if (out->len && time.start < out->at[out->len - 1].time.end)
            continue;
        out->at[out->len] = (struct ptop_frame){
            .id = (uint64_t)out->len + 1, .time = time, .duration = ptop_range_length(time)};
        out->len++;
    }
    return true;
}
