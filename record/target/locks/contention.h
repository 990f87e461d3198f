/* record/target/locks/contention.h: what happens when a lock is taken already, or is waited for. */
#ifndef PTOP_RECORD_TARGET_LOCKS_CONTENTION_H
#define PTOP_RECORD_TARGET_LOCKS_CONTENTION_H

#include <time.h>

#include "record/target/locks/buckets.h"
#include "record/target/locks/records.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/real.h"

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

/* Where this thread took the locks that it has. Nobody knows then whether another will wait, so it
 * has to be this cheap. A lock may push another out. */
enum { TAKINGS = 16, TAKING_CALL_SHIFT = 56 };
struct taking {
    const void *lock;
    uint64_t call_and_pc, sp, fp;
};
extern __attribute__((visibility("hidden"))) PER_THREAD struct taking contention_takings[TAKINGS];

/* Notes the caller of the function that this stands in. */
static inline __attribute__((always_inline)) void contention_note_taking(enum ptop_lock_call call,
                                                                         const void *lock) {
    const uint64_t *frame = __builtin_frame_address(0);
    struct taking *taking = &contention_takings[bucket_of(lock) / ((1 << BUCKET_BITS) / TAKINGS)];
    taking->lock = lock;
    taking->call_and_pc =
        (uint64_t)call << TAKING_CALL_SHIFT | (uintptr_t)__builtin_return_address(0);
    taking->sp = machine_callers_stack_pointer();
    taking->fp = *frame;
}

/* Unlocks, and records the caller as one that kept others waiting. */
int contention_unlock(enum ptop_lock_call call, void *lock);
/* Only records, for a mutex that libc is about to unlock by itself. */
void contention_note_release(enum ptop_lock_call call, void *mutex);
/* Records a wait that is over. */
void contention_note_wait(enum ptop_lock_call call, const void *lock, int64_t start, int64_t end);

/* These make a futex call on `word` through `make`, record it, and keep its result and errno. */
typedef long futex_call(const long *arguments);
long contention_wait_on_futex(const void *word, futex_call *make, const long *arguments);
long contention_wake_futex(const void *word, futex_call *make, const long *arguments);

/* False before the recording has been joined, and once a seccomp filter forbids ptop's calls. */
bool contention_is_watched(void);
int64_t contention_now(clockid_t clock);

#endif
