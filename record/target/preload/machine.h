/* record/target/preload/machine.h: all that the sampler knows of the processor. Each processor has
 * a file with the same constants and functions. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_MACHINE_H
#define PTOP_RECORD_TARGET_PRELOAD_MACHINE_H

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "record/target/protocol.h"

#ifdef __aarch64__
#include "record/target/preload/arm64.h"
#else
#include "record/target/preload/x86_64.h"
#endif

/* A page may be larger: its size is the kernel's choice. */
enum { MACHINE_SMALLEST_PAGE_BYTES = 4096 };

/* The kernel has 64 signals, and only that much of a mask in a signal frame is its own. */
static inline uint64_t machine_mask(const sigset_t *mask) {
    return mask->__val[0];
}

static inline void machine_set_mask(sigset_t *mask, uint64_t bits) {
    mask->__val[0] = bits;
}

/* As syscall(2). */
static inline long machine_system_call(long number, long a, long b, long c, long d, long e,
                                       long f) {
    enum { LAST_ERROR = 4095 };
    const long result = machine_enter_kernel(number, a, b, c, d, e, f);
    if (result >= 0 || result < -LAST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

#endif
