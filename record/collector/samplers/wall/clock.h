/* record/collector/samplers/wall/clock.h: divides one thread's life into stretches of running, of
 * waiting for a CPU, and of waiting for anything else. The kernel's switch records give exact
 * times. Until a thread has one, the scheduler's sums in /proc give exact amounts. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_CLOCK_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_CLOCK_H

#include "record/collector/samplers/sampler.h"

/* From /proc/PID/task/TID/schedstat. A wait for a CPU is added when it ends, and running time at
 * each tick and each switch. */
struct ptop_scheduler_sums {
    int64_t running, runnable;
    uint64_t turns; /* on a CPU; 0 where the kernel keeps no sums */
};

enum ptop_switch { PTOP_SWITCHED_IN, PTOP_PREEMPTED, PTOP_BLOCKED };

/* Set `task` and `until`, and zero the other fields. */
struct ptop_thread_clock {
    struct ptop_task task;
    int64_t until;        /* the time before this has been emitted or is held */
    bool is_in_seen_wait; /* the stack of its present wait has been emitted */

    bool follows_switches;
    enum ptop_switch last_switch;
    /* Short stretches are added up, so that a thread that switches often costs few events. */
    int64_t held[PTOP_THREAD_WAITED_UNSEEN + 1], longest_unseen_wait;

    struct ptop_scheduler_sums sums; /* as last read; zeros if unknown */
    int64_t last_look;
    uint8_t recent_waits; /* a bit for each of the last looks that found it blocked */
};

/* What /proc showed. */
struct ptop_look {
    int64_t time; /* all earlier switches have been given */
    bool is_blocked;
    struct ptop_scheduler_sums sums;     /* needless if the clock follows switches */
    const struct ptop_observation *wait; /* with its stack, if that was read just now */
};

bool ptop_clock_switch(struct ptop_thread_clock *clock, struct ptop_round *round,
                       enum ptop_switch kind, int64_t time, struct ptop_error *err);
bool ptop_clock_look(struct ptop_thread_clock *clock, struct ptop_round *round,
                     const struct ptop_look *look, struct ptop_error *err);
/* For when switch records were lost. */
void ptop_clock_distrust_switches(struct ptop_thread_clock *clock);

#endif
