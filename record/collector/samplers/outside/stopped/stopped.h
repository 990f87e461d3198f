/* record/collector/samplers/outside/stopped/stopped.h: the registers and the system call of a
 * thread that ptrace has stopped. Each processor has a file that defines these functions. They fail
 * for a thread that has gone. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_STOPPED_STOPPED_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_STOPPED_STOPPED_H

#include <stdbool.h>
#include <stdint.h>

enum { PTOP_CALL_ARGUMENTS = 6 };

struct ptop_system_call {
    uint64_t number, arguments[PTOP_CALL_ARGUMENTS];
    int64_t result;
    uint64_t pc; /* just after the instruction that makes it */
};

/* In DWARF's order. */
bool ptop_stopped_registers(int32_t tid, uint64_t *out);

/* The call that the thread is leaving, if any. Its first argument may be missing. */
bool ptop_stopped_call(int32_t tid, struct ptop_system_call *out);
/* Completes such a call, which may be slow. False if it is not certain that the stop ended it. */
bool ptop_stopped_confirm_call(int32_t tid, struct ptop_system_call *call);
/* At the end of a call that was traced. */
int64_t ptop_stopped_result(int32_t tid);

/* Has the kernel repeat the call, unless a signal handler runs first. False if it cannot. */
bool ptop_stopped_restart_call(int32_t tid);
/* Sets the registers as they are just before the call, or just after it. */
void ptop_stopped_enter_call(int32_t tid, const struct ptop_system_call *call);
void ptop_stopped_leave_call(int32_t tid, const struct ptop_system_call *call);

#endif
