/* record/target/preload/ticks.h: what interrupts a thread, and how much CPU time each interruption
 * is worth. Both sources signal only on the way back to user code, so no system call gets EINTR.
 *
 * A perf event gives the asked rate, but an ordinary user's is blind to the kernel. A CPU timer
 * fires at the kernel's tick; it supplies the system time, or all of it where perf is refused. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_TICKS_H
#define PTOP_RECORD_TARGET_PRELOAD_TICKS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* It is ignored by default, so one that is left over at an exec is harmless, and it does not queue.
 */
#define TICK_SIGNAL SIGURG

struct ticks {
    void *perf_page;      /* keeps the event alive; NULL without one */
    int perf_descriptor;  /* closed long since, but each signal still names it */
    int first_descriptor; /* the same for the event of the first period */
    int timer;
    bool has_timer;
    bool awaits_perf;                   /* the timer alone samples, until its first tick */
    bool is_paused;                     /* stopped, but to be started again */
    struct listed_ticks *listed;        /* for ticks_stop_all */
    uint64_t cpu_at_start;              /* moves up by time that is not to be sampled */
    uint64_t first_period;              /* 0 once it is over */
    uint64_t perf_weight, timer_weight; /* of all the samples so far */
    uint64_t last_user_time, last_system_time, system_time_owed;
};

enum tick_clock { TICK_NONE, TICK_PERF, TICK_TIMER };

/* `spare_stack` is the top of unused memory, when other threads may be running; else NULL. */
void ticks_start(struct ticks *ticks, void *spare_stack);
/* For a thread that is unlikely to live to its first sample. */
void ticks_start_timer_first(struct ticks *ticks);

/* Of every thread, while none is inside the gate. A forked child has none to stop. */
void ticks_stop_all(void);
void ticks_forget_all(void);

/* The rest are safe in a signal handler. */
void ticks_stop(struct ticks *ticks);
enum tick_clock ticks_clock(const struct ticks *ticks, const siginfo_t *info);
/* The first period is a random part of a whole one, so that a thread's chance of a sample is in
 * proportion to its time, however short. Call the second with every signal blocked. */
bool ticks_first_period_is_over(const struct ticks *ticks, const siginfo_t *info);
void ticks_begin_whole_periods(struct ticks *ticks, void *spare_stack);
/* In nanoseconds; 0 when this one is worth no sample. */
uint64_t ticks_weigh(struct ticks *ticks, enum tick_clock source, bool is_leaving_kernel);

#endif
