/* core/frames/time_use.h: what threads did with some stretches of time, from every measure
 * that tells: CPU samples, thread states, lock waits and page faults. */
#ifndef PTOP_CORE_FRAMES_TIME_USE_H
#define PTOP_CORE_FRAMES_TIME_USE_H

#include "core/frames/baseline.h"

enum ptop_use {
    PTOP_USE_RUNNING,
    PTOP_USE_RUNNABLE,
    PTOP_USE_LOCK,
    PTOP_USE_DISK,
    PTOP_USE_SLEEPING, /* other than for a lock */
    PTOP_USE_OFF_CPU,  /* in a capture without states; likewise */
    PTOP_TIME_USES,    /* those above are nanoseconds, and do not overlap */
    PTOP_USE_MINOR_FAULTS = PTOP_TIME_USES,
    PTOP_USE_MAJOR_FAULTS,
    PTOP_USES,
};

/* The total of one use under one function. */
struct ptop_function_use {
    enum ptop_use use;
    ptop_function_id function;
    double weight;
    uint32_t depth;      /* the greatest at which it was seen */
    uint32_t last_stack; /* so that a recursive function counts once */
    bool is_lock;        /* the function stands for the lock itself */
};

/* A zeroed one is empty. */
struct ptop_time_use {
    bool is_known, has_states;
    double totals[PTOP_USES];
    double in_kernel; /* the part of the running time that is known to be */
    PTOP_ARRAY(struct ptop_function_use) functions;
    struct ptop_map rows; /* by use and function, to a row + 1 */
};

/* Replaces *out. The stretches' scale is applied. Free *out even on failure. */
bool ptop_time_use_add_up(const struct ptop_profile *profile,
                          const struct ptop_stretches *stretches, struct ptop_time_use *out,
                          struct ptop_error *err);
void ptop_time_use_free(struct ptop_time_use *time_use); /* leaves it zeroed */

double ptop_time_use_under(const struct ptop_time_use *time_use, enum ptop_use use,
                           ptop_function_id function);

#endif
