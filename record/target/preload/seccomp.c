/* Before the program installs a seccomp filter, the whole process steps back: it stops its ticks
 * and makes no more system calls for ptop. The collector then samples it from outside. */
#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "record/target/gate.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/modules.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals/signals.h"
#include "record/target/preload/thread.h"

struct ptop_gate ptop_gate;

static void nap(void) {
    machine_system_call(SYS_nanosleep, (long)&(struct timespec){.tv_nsec = 1000000}, 0, 0, 0, 0, 0);
}

static void step_back(void) {
    /* An entrant may have been interrupted by a handler that never returns. */
    enum { MOST_NAPS = 1000 };
    static _Atomic(pthread_t) closer;
    const int saved_errno = errno;
    const bool is_ours = session_is_ours();
    pthread_t other = 0;
    if (is_ours && atomic_compare_exchange_strong(&closer, &other, pthread_self())) {
        thread_note_name();
        modules_send();
        ptop_gate.is_closed = true;
        for (int naps = 0; ptop_gate.entrants != 0 && naps < MOST_NAPS; naps++)
            nap();
        ticks_stop_all();
        /* A tick that has left the gate has yet to return through the kernel. */
        if (thread_has_started_others())
            nap();
        signals_give_back();
        closer = 0;
    }
    /* Another thread may be at it, and this one's filter may be for all threads. */
    for (int naps = 0; closer && naps < MOST_NAPS; naps++)
        nap();
    ptop_gate.is_closed = true;
    if (ptop_gate.on_closing)
        ptop_gate.on_closing();
    errno = saved_errno;
}

/* Libraries probe the kernel with calls that must fail, and those install nothing. */
static bool installs_filter(long number, long first, long second, long third) {
    if (number == SYS_prctl)
        return (int)first == PR_SET_SECCOMP &&
               (second == SECCOMP_MODE_STRICT || (second == SECCOMP_MODE_FILTER && third));
    return number == SYS_seccomp && (((int)first == SECCOMP_SET_MODE_STRICT && !(int)second) ||
                                     ((int)first == SECCOMP_SET_MODE_FILTER && third));
}

WRAPPER int prctl(int option, ...) {
    va_list rest;
    va_start(rest, option);
    const long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long),
               d = va_arg(rest, long);
    va_end(rest);
    const struct real_functions *functions = real();
    if (installs_filter(SYS_prctl, option, a, b))
        step_back();
    return functions->prctl(option, a, b, c, d);
}

/* libseccomp comes this way. So do allocators, which the search for the real one may call. */
WRAPPER long syscall(long sysno, ...) {
    va_list rest;
    va_start(rest, sysno);
    const long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long),
               d = va_arg(rest, long), e = va_arg(rest, long), f = va_arg(rest, long);
    va_end(rest);
    if (installs_filter(sysno, a, b, c))
        step_back();
    const struct real_functions *functions = real_if_found();
    return functions ? functions->syscall(sysno, a, b, c, d, e, f)
                     : machine_system_call(sysno, a, b, c, d, e, f);
}
