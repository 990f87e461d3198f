/* record/target/locks/futex.c: the locks of Rust's standard library, which call libc only to sleep
 * and to wake. libptop-preload.so wraps syscall too, and passes each call on to here. */
#include <linux/futex.h>
#include <stdarg.h>

#include "record/target/locks/contention.h"
#include "record/target/locks/next.h"
#include "record/target/preload/machine.h"

enum { WORD, OPERATION, VALUE, TIMEOUT, ARGUMENTS = 6 };

/* An allocator may call while the next function is being looked up. */
static long pass_on(long number, const long *a) {
    return atomic_load_explicit(&next_is_found, memory_order_acquire)
               ? next.syscall(number, a[0], a[1], a[2], a[3], a[4], a[5])
               : machine_system_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long futex(const long *arguments) {
    return pass_on(SYS_futex, arguments);
}

/* Rust's Condvar and Once sleep in the same way, and the collector leaves those out by their
 * stacks. A parked thread, which includes one that waits for a channel, is known by its value. */
static bool may_be_lock_wait(const long *arguments) {
    enum { PARKED = -1 };
    return (int)arguments[OPERATION] == FUTEX_WAIT_BITSET_PRIVATE && !arguments[TIMEOUT] &&
           (int)arguments[VALUE] != PARKED;
}

WRAPPER long syscall(long sysno, ...) {
    long arguments[ARGUMENTS];
    va_list rest;
    va_start(rest, sysno);
    for (size_t i = 0; i < ARGUMENTS; i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    const void *word = (const void *)arguments[WORD];
    if (sysno == SYS_futex && may_be_lock_wait(arguments))
        return contention_wait_on_futex(word, futex, arguments);
    if (sysno == SYS_futex && (int)arguments[OPERATION] == FUTEX_WAKE_PRIVATE &&
        bucket_is_in_use(word))
        return contention_wake_futex(word, futex, arguments);
    return pass_on(sysno, arguments);
}
