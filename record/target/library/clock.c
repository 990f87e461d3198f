#include "record/target/library/clock.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/time.h"

static bool is_sound;
static struct clock_anchor origin;

int64_t monotonic_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * PTOP_NS_PER_S + now.tv_nsec;
}

/* The tightest of a few tries, since one may be interrupted. */
static struct clock_anchor read_both(void) {
    enum { TRIES = 3 };
    struct clock_anchor best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        const uint64_t before = ptop_processor_ticks();
        const int64_t nanoseconds = monotonic_nanoseconds();
        const uint64_t width = ptop_processor_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct clock_anchor){.ticks = before + width / 2, .nanoseconds = nanoseconds};
        }
    }
    return best;
}

/* The kernel tests the counter against other clocks, and stops using one that fails. */
static bool kernel_trusts_counter(void) {
    char source[32] = "";
    const int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_read = read(file, source, sizeof source - 1) > 0;
    close(file);
    return is_read && strcmp(source, PTOP_COUNTER_NAME "\n") == 0 && ptop_processor_ticks() != 0;
}

static void calibrate(void) {
    enum { FIRST_MEASUREMENT_NS = 50 * PTOP_NS_PER_US };
    is_sound = kernel_trusts_counter();
    origin = read_both();
    while (is_sound && monotonic_nanoseconds() < origin.nanoseconds + FIRST_MEASUREMENT_NS)
        continue;
}

bool counter_is_sound(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, calibrate);
    return is_sound;
}

struct clock_anchor counter_anchor(void) {
    struct clock_anchor now = read_both();
    const uint64_t measured = PTOP_MAX(now.ticks - origin.ticks, 1);
    now.nanoseconds_per_tick = (double)(now.nanoseconds - origin.nanoseconds) / (double)measured;
    /* A rate is trusted for no longer than it was measured, which keeps the error that of a
     * reading. */
    const double longest = (double)LONGEST_ANCHOR_NS / now.nanoseconds_per_tick;
    now.span = (uint64_t)PTOP_MIN((double)PTOP_MIN(measured, INT32_MAX), longest);
    return now;
}
