/* The instrumented side of the zones benchmark; its argument says which measurement. */
#include <ptop.h>
#include <stdlib.h>
#include <string.h>

#include "edges.h"

static void make_zones(int count) {
    for (int i = 0; i < count; i++) {
        PTOP_ZONE("zone");
        __asm__ volatile("");
    }
}

/* A hundred million zones, paced to a thousand in `ns_a_batch`. Prints the rate that it reached. */
static void flood(double ns_a_batch) {
    enum { BATCHES = 100000, BATCH = 1000 };
    const double start = nanoseconds(CLOCK_MONOTONIC);
    for (int batch = 0; batch < BATCHES; batch++) {
        const double early = start + batch * ns_a_batch - nanoseconds(CLOCK_MONOTONIC);
        if (early > 1e6)
            nanosleep(&(struct timespec){0, (long)early}, NULL);
        make_zones(BATCH);
    }
    printf("%f\n", (double)BATCHES * BATCH / (nanoseconds(CLOCK_MONOTONIC) - start) * 1e9);
}

enum { PHASES = 10, WARM_FRAMES = 50, FRAMES = 200, WINDOW_PAIRS = 101 };

static __attribute__((noinline)) void work(long steps) {
    for (uint64_t x = 1; steps > 0; steps--) {
        x = (x ^ x >> 7) * 0x9e3779b97f4a7c15u;
        __asm__ volatile("" : "+r"(x));
    }
}

/* Zones as unlike each other as can be: any of 32 names, up to three deep, and of any length up to
 * some microseconds. */
static void vary(void) {
    enum { ZONES = 1000000, NAMES = 32, DEEPEST = 3, MOST_STEPS = 2000 };
    ptop_id names[NAMES], open[DEEPEST];
    for (int i = 0; i < NAMES; i++)
        names[i] = ptop_id_of((const char[]){(char)('A' + i), 0});
    int depth = 0;
    for (int begun = 0; begun < ZONES || depth > 0; work(random() % MOST_STEPS)) {
        if (begun < ZONES && (depth == 0 || (depth < DEEPEST && random() % 2))) {
            open[depth] = names[random() % NAMES];
            ptop_zone_begin(open[depth++]);
            begun++;
        } else {
            ptop_zone_end(open[--depth]);
        }
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The p95 of a window of frames. Starting and finishing the capture lie outside it. */
static double run_window(const ptop_id *phases, long steps, int is_capturing) {
    double times[WARM_FRAMES + FRAMES];
    if (is_capturing && ptop_capture_start(1000, 100000, PTOP_DETAIL_OWNER))
        exit(1);
    for (int frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
        const double start = nanoseconds(CLOCK_MONOTONIC);
        ptop_frame_begin(frame + 1);
        for (int phase = 0; phase < PHASES; phase++) {
            ptop_phase_begin(PTOP_APP, phases[phase], PTOP_DETAIL_OWNER);
            work(steps);
            ptop_phase_end(phases[phase]);
        }
        ptop_frame_end();
        times[frame] = nanoseconds(CLOCK_MONOTONIC) - start;
    }
    ptop_artifact *capture = NULL;
    if (is_capturing &&
        (ptop_capture_finish(&capture) ||
         ptop_artifact_summary(capture)->phase_count != PHASES * (WARM_FRAMES + FRAMES)))
        exit(1);
    ptop_artifact_free(capture);
    qsort(times + WARM_FRAMES, FRAMES, sizeof *times, ascending);
    return times[WARM_FRAMES + FRAMES * 95 / 100 - 1];
}

/* Prints the p95 without and with a capture, for each pair of windows. */
static void gate(void) {
    static const char *const names[PHASES] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    ptop_id phases[PHASES];
    for (int phase = 0; phase < PHASES; phase++)
        phases[phase] = ptop_id_of(names[phase]);
    ptop_catalog_register(PTOP_APP, names, PHASES, NULL);
    const double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    work(50000000);
    const long steps =
        (long)(50000000 / (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) * 100000 / PHASES);
    for (int pair = 0; pair < WINDOW_PAIRS; pair++) {
        const double first = run_window(phases, steps, pair % 2);
        const double second = run_window(phases, steps, !(pair % 2));
        printf("%f %f\n", pair % 2 ? second : first, pair % 2 ? first : second);
    }
}

int main(int argc, char **argv) {
    if (strcmp(argv[argc - 1], "flood") == 0)
        flood(49500);
    else if (strcmp(argv[argc - 1], "stream") == 0)
        flood(65500);
    else if (strcmp(argv[argc - 1], "vary") == 0)
        vary();
    else if (strcmp(argv[argc - 1], "gate") == 0)
        gate();
    else
        time_rounds(make_zones);
    return 0;
}
