/* record/target/locks/buckets.h: who is waiting for which lock, and since when.
 *
 * Locks share buckets by address, and any thread may call without a lock. So a race or a collision
 * can cost a record its accuracy, but the counts always balance. Times are CLOCK_MONOTONIC. */
#ifndef PTOP_RECORD_TARGET_LOCKS_BUCKETS_H
#define PTOP_RECORD_TARGET_LOCKS_BUCKETS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUCKET_BITS = 10 };
/* The waiters in the low half, and the sleepers in the high half. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t bucket_threads[1 << BUCKET_BITS];

static inline size_t bucket_of(const void *lock) {
    return (uintptr_t)lock * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS);
}

static inline bool bucket_is_in_use(const void *lock) {
    return __builtin_expect(
        atomic_load_explicit(&bucket_threads[bucket_of(lock)], memory_order_relaxed) != 0, false);
}

void buckets_forget_threads(void);

/* A waiter has found the lock taken. */
void bucket_add_waiter(const void *lock, int64_t now);
void bucket_remove_waiter(const void *lock);

/* A sleeper waits for a condition, and will want the mutex back once it is woken, or at its
 * deadline, which is INT64_MAX for none. It holds the mutex when it is added and removed. */
void bucket_add_sleeper(const void *mutex, int64_t deadline);
void bucket_wake_sleepers(const void *mutex, uint32_t count, int64_t now);
void bucket_remove_sleeper(const void *mutex, int64_t deadline, bool was_woken, int64_t now);

/* What the releases of a lock have shown so far. */
struct bucket_history {
    int64_t wanted_total;         /* the time for which it was held while a thread wanted it */
    int64_t last_start, last_end; /* of the latest hold that may have kept a thread waiting */
};

struct bucket_history bucket_history_of(const void *lock);

bool bucket_is_for(const void *lock);
/* Call it as the lock is let go. Gives the time since which its holder has kept others waiting, or
 * `now` if it has not. */
int64_t bucket_release(const void *lock, int64_t now);

/* A thread takes about this long to wake, so a shorter hold does not keep a sleeper waiting. */
enum { SHORTEST_RETAKE = 20000 };

#endif
