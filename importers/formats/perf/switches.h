/* importers/formats/perf/switches.h: turns the records of `perf record --switch-events` into the
 * measure "wall". A wait has a stack if a sample was taken at the switch that began it. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_SWITCHES_H
#define PTOP_IMPORTERS_FORMATS_PERF_SWITCHES_H

#include <linux/perf_event.h>

#include "core/model/profile.h"

enum ptop_perf_step_kind {
    PTOP_PERF_SWITCH_IN,
    PTOP_PERF_PREEMPTION,
    PTOP_PERF_SLEEP,
    PTOP_PERF_EXIT,
    PTOP_PERF_CLOCK_SAMPLE,
    PTOP_PERF_SWITCH_SAMPLE,
    PTOP_PERF_OTHER_SAMPLE, /* says nothing of where time goes */
};

struct ptop_perf_step {
    int64_t time;
    ptop_thread_id thread;
    ptop_stack_id stack; /* of a sample */
    enum ptop_perf_step_kind kind;
};

enum ptop_perf_step_kind ptop_perf_sample_kind(const struct perf_event_attr *event,
                                               const char *name);

/* The steps are in the order of their times. */
bool ptop_perf_add_wall(struct ptop_profile *profile, const struct ptop_perf_step *steps,
                        uint32_t count, struct ptop_error *err);

#endif
