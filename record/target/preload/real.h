/* record/target/preload/real.h: the functions that this library stands in front of.
 *
 * All of record/target/preload/ lives in somebody else's process. It keeps errno, starts no lasting
 * thread, holds no descriptor, takes no lock of its own, and allocates only with mmap. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_REAL_H
#define PTOP_RECORD_TARGET_PRELOAD_REAL_H

#include <dlfcn.h>
#include <mqueue.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "record/target/libc.h"

#define WRAPPER __attribute__((visibility("default")))
/* Any other model may call malloc on a thread's first use, which could be in the handler. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* These two sanitizers stand in front of the functions that the recorder calls, and die of a call
 * from a thread, a clone or a signal handler that they have not set up themselves. */
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
static inline bool has_strict_sanitizer(void) {
    return __tsan_init || __msan_init;
}

/* clang-format off */
#define REAL_FUNCTIONS(X)                                                                   \
    X(sigaction) X(signal) X(sysv_signal) X(sigprocmask) X(pthread_sigmask) X(sigaltstack)  \
    X(setcontext) X(swapcontext) X(prctl) X(syscall) X(mlockall) X(system) X(popen)         \
    X(pthread_create) X(thrd_create) X(timer_create) X(mq_notify) X(dlclose)                \
    X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp)
/* clang-format on */

#define AS_REAL_MEMBER(name) __typeof__(name) *name;
struct real_functions {
    REAL_FUNCTIONS(AS_REAL_MEMBER)
};

/* Another library's constructor may call a wrapper before ours has run, so the first call looks
 * them all up. */
const struct real_functions *real(void);
/* NULL until then. */
const struct real_functions *real_if_found(void);

#endif
