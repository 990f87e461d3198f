/* record/collector/samplers/outside/tracee.h: letting a thread that ptrace has stopped go on as if
 * it had never been stopped.
 *
 * A stop acts on a system call like a signal without a handler. Most calls then start again, but
 * some fail with EINTR, and a long read or write ends early. Both are undone here. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_TRACEE_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_TRACEE_H

#include "record/collector/samplers/outside/stopped/stopped.h"

/* A call that is made again, or the rest of a read or write, while the thread is still traced.
 * Start zeroed. */
struct ptop_unfinished_call {
    enum { PTOP_CALL_FINISHED, PTOP_CALL_TO_BE_ENTERED, PTOP_CALL_ENTERED } state;
    struct ptop_system_call first; /* as the stop ended it */
};

/* Whether it is leaving a system call in which threads commonly sleep. */
bool ptop_tracee_may_have_slept(int32_t tid);

/* Each handles one ptrace stop: the first a stop that we asked for, the second any other. They
 * return whether the thread was detached; if not, it will stop again. */
bool ptop_tracee_leave_interrupt(int32_t tid, struct ptop_unfinished_call *call);
bool ptop_tracee_leave_stop(int32_t tid, int wait_status, struct ptop_unfinished_call *call);

#endif
