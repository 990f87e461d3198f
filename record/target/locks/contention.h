/* record/target/locks/contention.h: what happens when a lock is taken already, or is waited for. */
#ifndef PTOP_RECORD_TARGET_LOCKS_CONTENTION_H
#define PTOP_RECORD_TARGET_LOCKS_CONTENTION_H

#include <time.h>

#include "record/target/locks/records.h"

struct attempt {
    enum ptop_lock_call call;
    void *lock;
    clockid_t clock;
    const struct timespec *deadline; /* NULL for none */
};

/* Makes the call, and gives its result. */
int contention_pass_on(const struct attempt *attempt);
/* The same, for a lock that was found taken: the wait is recorded. */
int contention_wait(const struct attempt *attempt);

/* Locks share buckets by address, so a count above 0 may be another lock's. */
enum { BUCKET_BITS = 10 };
extern __attribute__((visibility("hidden"))) _Atomic uint32_t bucket_waiters[1 << BUCKET_BITS];

static inline size_t bucket_of(const void *lock) {
    return (uintptr_t)lock * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS);
}

static inline bool contention_is_possible(const void *lock) {
    return __builtin_expect(
        atomic_load_explicit(&bucket_waiters[bucket_of(lock)], memory_order_relaxed) != 0, false);
}

/* Unlocks, and records the caller as one that kept others waiting. */
int contention_unlock(enum ptop_lock_call call, void *lock);
/* Only records, for a mutex that libc is about to unlock by itself. */
void contention_note_release(enum ptop_lock_call call, void *mutex);

#endif
