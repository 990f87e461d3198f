#include "record/target/gl/swap.h"

#include <errno.h>
#include <time.h>

#include "record/target/gl/records.h"
#include "record/target/preload/host.h"
#include "record/target/preload/real.h"

static const struct ptop_host *_Atomic host;

void ptop_gl_attach(const struct ptop_host *attached) {
    host = attached;
}

static bool is_wanted(const struct ptop_arena *arena) {
    return arena->state == PTOP_RECORDING_RUNNING && !arena->has_own_frames && !gate_is_closed();
}

static void report(const struct ptop_host *to, uintptr_t surface) {
    static PER_THREAD bool has_lost_one;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct ptop_swap_record *swap = to->begin_record(sizeof *swap);
    if (swap) {
        *swap = (struct ptop_swap_record){.record = {PTOP_RECORD_GL, sizeof *swap},
                                          .time = now.tv_sec * INT64_C(1000000000) + now.tv_nsec,
                                          .surface = surface,
                                          .follows_loss = has_lost_one};
        to->end_record(&swap->record);
    }
    has_lost_one = !swap;
}

/* Of wrappers within each other, the innermost reports. A count of depth would stick when an X
 * error handler leaves by longjmp. */
unsigned swap_and_report(SWAP_PARAMETERS, swap_function *swap) {
    static PER_THREAD uint32_t finished;
    const uint32_t finished_before = finished;
    const unsigned result = swap(SWAP_ARGUMENTS);
    const struct ptop_host *to = host;
    if (finished++ == finished_before && to && is_wanted(to->arena)) {
        const int saved_errno = errno;
        report(to, surface);
        errno = saved_errno;
    }
    return result;
}
