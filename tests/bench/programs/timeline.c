/* tests/bench/programs/timeline.c: times the index of a made-up capture, and reading a screen of
 * it. Given a number of spans, it prints the nanoseconds of each. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/model/builder.h"
#include "core/timeline/columns.h"

enum { THREADS = 4, DEPTH = 5, SPANS_A_SAMPLE = 10, COLUMNS = 140, SCREENS = 200 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * PTOP_NS_PER_S + (double)time.tv_nsec;
}

static bool add_stacks(struct ptop_profile *profile, ptop_stack_id stacks[DEPTH],
                       struct ptop_error *err) {
    struct ptop_function function = {0};
    struct ptop_location location = {0};
    ptop_location_id id;
    TRY(ptop_intern_string(profile, ptop_text_of("work"), &function.name, err) &&
        ptop_intern_function(profile, &function, &location.function, err) &&
        ptop_intern_location(profile, &location, &id, err));
    for (int depth = 0; depth < DEPTH; depth++)
        TRY(ptop_intern_stack(profile, depth ? stacks[depth - 1] : (ptop_stack_id){0}, id,
                              &stacks[depth], err));
    return true;
}

/* Spans come as they end, the innermost first. */
static bool add_events(struct ptop_profile *profile, const ptop_stack_id stacks[DEPTH],
                       int64_t spans, struct ptop_error *err) {
    enum { TURN = 1000, PERIOD = TURN * SPANS_A_SAMPLE / DEPTH };
    const struct ptop_measure zones = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    const struct ptop_measure cpu = {.interval = PERIOD};
    ptop_thread_id thread;
    ptop_measure_id measure;
    struct ptop_series *series;
    TRY(ptop_add_thread(profile, &thread, err) &&
        ptop_intern_measure(profile, "zones", zones, &measure, err) &&
        ptop_intern_series(profile, thread, measure, &series, err));
    for (int64_t i = 0; i < spans; i++) {
        const int64_t turn = i / DEPTH, depth = DEPTH - 1 - i % DEPTH;
        const struct ptop_span span = {.start = turn * TURN + depth,
                                       .duration = 100 + turn * 7919 % 800 - 2 * depth,
                                       .stack = stacks[depth],
                                       .has_parent = depth > 0};
        TRY(ptop_series_add_span(series, &span, err));
    }
    TRY(ptop_intern_measure(profile, "cpu", cpu, &measure, err) &&
        ptop_intern_series(profile, thread, measure, &series, err));
    for (int64_t i = 0; i < spans / SPANS_A_SAMPLE; i++) {
        const struct ptop_sample sample = {i * PERIOD, stacks[i % DEPTH], .weight = 1};
        TRY(ptop_series_add_sample(series, &sample, err));
    }
    return true;
}

/* Each screen shows nearly all the events, but has other edges, as when a user pans. */
static double time_a_screen(struct ptop_timeline *timeline) {
    struct ptop_cell cells[COLUMNS];
    const double start = now();
    for (int64_t screen = 0; screen < SCREENS; screen++) {
        struct ptop_range range = timeline->whole;
        range.start += ptop_range_length(range) / 10 / SCREENS * screen;
        for (uint32_t i = 0; i < timeline->tracks.len; i++)
            ptop_track_read(timeline, &timeline->tracks.at[i], ptop_window_on(range, COLUMNS),
                            cells);
    }
    return (now() - start) / SCREENS;
}

static bool measure(struct ptop_profile *profile, int64_t spans, struct ptop_error *err) {
    ptop_stack_id stacks[DEPTH];
    TRY(add_stacks(profile, stacks, err));
    for (int thread = 0; thread < THREADS; thread++)
        TRY(add_events(profile, stacks, spans / THREADS, err));
    ptop_profile_publish(profile);
    struct ptop_timeline timeline = {0};
    const double start = now();
    TRY(ptop_timeline_update(&timeline, profile, err));
    const double indexing = now() - start;
    printf("%.0f %.0f\n", indexing, time_a_screen(&timeline));
    ptop_timeline_free(&timeline);
    return true;
}

int main(int count, char **arguments) {
    uint64_t spans;
    if (count != 2 || !ptop_text_to_u64(ptop_text_of(arguments[1]), &spans)) {
        fputs("usage: timeline SPANS\n", stderr);
        return EXIT_FAILURE;
    }
    struct ptop_error err;
    struct ptop_profile *profile;
    const bool ok = ptop_profile_new(&profile, &err) && measure(profile, (int64_t)spans, &err);
    ptop_profile_free(profile);
    if (!ok)
        fprintf(stderr, "timeline: %s\n", err.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
