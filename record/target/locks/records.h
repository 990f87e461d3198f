/* record/target/locks/records.h: what libptop-locks.so writes, under PTOP_RECORD_LOCKS. */
#ifndef PTOP_RECORD_TARGET_LOCKS_RECORDS_H
#define PTOP_RECORD_TARGET_LOCKS_RECORDS_H

#include "record/target/protocol.h"

/* The function that was called: those on a mutex, and then those on an rwlock. */
/* clang-format off */
#define PTOP_LOCK_CALLS(X)                                                                       \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock)                  \
    X(pthread_mutex_trylock) X(pthread_mutex_unlock)                                             \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait)                     \
    X(mtx_lock) X(mtx_timedlock) X(mtx_trylock) X(mtx_unlock) X(cnd_wait) X(cnd_timedwait)       \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock)         \
    X(pthread_rwlock_tryrdlock)                                                                  \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock)         \
    X(pthread_rwlock_trywrlock) X(pthread_rwlock_unlock)
/* clang-format on */
#define PTOP_AS_LOCK_CALL(name) PTOP_CALL_##name,
enum ptop_lock_call {
    PTOP_LOCK_CALLS(PTOP_AS_LOCK_CALL)
    /* The system call. Only the stack tells whether its address is a lock, and of which kind. */
    PTOP_CALL_futex,
    PTOP_LOCK_CALL_COUNT
};

static inline bool ptop_call_is_on_mutex(enum ptop_lock_call call) {
    return call < PTOP_CALL_pthread_rwlock_rdlock;
}

enum ptop_lock_event {
    /* A sample record follows each of these, within the same record. */
    PTOP_LOCK_WAIT_BEGINS, /* sent before the thread sleeps, since it may never wake */
    PTOP_LOCK_WAITED,      /* `count` waits, which together took as long as `start` to `end` */
    PTOP_LOCK_HELD,        /* it is let go, after others have waited from `start` to `end` */
    /* These follow a beginning with the same `start`. */
    PTOP_LOCK_WAIT_ENDS,
    PTOP_LOCK_WAIT_REFUSED, /* an error, such as EDEADLK: that was no wait */
};

/* Where a lock was taken: the caller's registers as they are when the call returns. */
struct ptop_lock_taking {
    uint64_t pc, sp, fp; /* `pc` is 0 if they are not known */
};

struct ptop_lock_record {
    struct ptop_record record;
    uint16_t event, call;
    uint32_t count;
    uint64_t lock;
    int64_t start, end; /* CLOCK_MONOTONIC */
    /* Of a beginning: the thread that has the lock, or 0, and where libc keeps that number. */
    uint64_t owner_address;
    int32_t owner;
    /* Of a hold. */
    uint32_t taking_call;
    struct ptop_lock_taking taking;
};

#endif
