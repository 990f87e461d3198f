/* record/target/locks/next.h: the functions that the wrappers stand in front of. */
#ifndef PTOP_RECORD_TARGET_LOCKS_NEXT_H
#define PTOP_RECORD_TARGET_LOCKS_NEXT_H

#include "record/target/locks/records.h"
#include "record/target/preload/real.h"

#define NEXT_FUNCTIONS(X) \
    PTOP_LOCK_CALLS(X)    \
    X(pthread_cond_signal) X(pthread_cond_broadcast) X(cnd_signal) X(cnd_broadcast) X(syscall)

struct next_functions {
    NEXT_FUNCTIONS(AS_REAL_MEMBER)
    /* Whether a library of the program has its own C11 threads, whose types may be any. */
    bool has_foreign_c11;
};

extern __attribute__((visibility("hidden"))) struct next_functions next;
extern __attribute__((visibility("hidden"))) atomic_bool next_is_found;

/* False within the look-up itself, where an old dlsym calls an allocator that may take a lock.
 * That is before the program has a second thread, so the lock can be passed over. */
bool next_find(void);

/* A constructor may call a wrapper before ours has run. */
static inline bool next_is_ready(void) {
    return __builtin_expect(atomic_load_explicit(&next_is_found, memory_order_acquire), true) ||
           next_find();
}

#endif
