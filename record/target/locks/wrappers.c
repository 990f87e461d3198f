/* record/target/locks/wrappers.c: each lock is tried first, and only a failure costs more than
 * that. */
#include <errno.h>

#include "record/target/locks/contention.h"
#include "record/target/locks/next.h"

#define INLINE static inline __attribute__((always_inline))

enum { GLIBC_ROBUST_KIND = 16, GLIBC_SHARED_KIND = 128 };

/* Missing before glibc 2.32. */
extern char __libc_single_threaded __attribute__((weak));

/* While there is one thread, libc's lock needs no atomic instruction, but its trylock has one. */
INLINE bool is_free_for_sure(const pthread_mutex_t *mutex) {
    return &__libc_single_threaded && __libc_single_threaded &&
           !(mutex->__data.__kind & GLIBC_SHARED_KIND) && mutex->__data.__lock == 0;
}

/* glibc's trylock leaves a robust mutex locked when it answers ENOTRECOVERABLE. */
INLINE int try_mutex(pthread_mutex_t *mutex) {
    static const struct timespec long_ago = {0};
    if (__builtin_expect(!(mutex->__data.__kind & GLIBC_ROBUST_KIND), true))
        return next.pthread_mutex_trylock(mutex);
    const int result = next.pthread_mutex_timedlock(mutex, &long_ago);
    return result == ETIMEDOUT ? EBUSY : result;
}

/* libc may refuse these even when the lock is free. */
INLINE bool is_malformed(clockid_t clock, const struct timespec *deadline) {
    return (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) ||
           (deadline && (deadline->tv_nsec < 0 || deadline->tv_nsec > 999999999));
}

/* libc takes a null deadline for none, though its header lets the compiler assume otherwise. */
INLINE const struct timespec *maybe_null(const struct timespec *deadline) {
    __asm__("" : "+r"(deadline));
    return deadline;
}

INLINE int take(enum ptop_lock_call call, void *lock, clockid_t clock,
                const struct timespec *deadline) {
    if (!next_is_ready())
        return 0;
    if (call == PTOP_CALL_pthread_mutex_lock && is_free_for_sure(lock))
        return next.pthread_mutex_lock(lock);
    if (is_malformed(clock, deadline))
        return contention_pass_on(&(struct attempt){call, lock, clock, deadline});
    const int result = ptop_call_is_on_mutex(call) ? try_mutex(lock)
                       : call < PTOP_CALL_pthread_rwlock_wrlock
                           ? next.pthread_rwlock_tryrdlock(lock)
                           : next.pthread_rwlock_trywrlock(lock);
    if (__builtin_expect(result != EBUSY, true))
        return result;
    return contention_wait(&(struct attempt){call, lock, clock, deadline});
}

#define WRAP_TAKING(type, lock, plain, timed, clocked)                                   \
    WRAPPER int plain(type *lock) {                                                      \
        return take(PTOP_CALL_##plain, lock, CLOCK_REALTIME, NULL);                      \
    }                                                                                    \
    WRAPPER int timed(type *lock, const struct timespec *abstime) {                      \
        return take(PTOP_CALL_##timed, lock, CLOCK_REALTIME, maybe_null(abstime));       \
    }                                                                                    \
    WRAPPER int clocked(type *lock, clockid_t clockid, const struct timespec *abstime) { \
        return take(PTOP_CALL_##clocked, lock, clockid, maybe_null(abstime));            \
    }

WRAP_TAKING(pthread_mutex_t, mutex, pthread_mutex_lock, pthread_mutex_timedlock,
            pthread_mutex_clocklock)
WRAP_TAKING(pthread_rwlock_t, rwlock, pthread_rwlock_rdlock, pthread_rwlock_timedrdlock,
            pthread_rwlock_clockrdlock)
WRAP_TAKING(pthread_rwlock_t, rwlock, pthread_rwlock_wrlock, pthread_rwlock_timedwrlock,
            pthread_rwlock_clockwrlock)

WRAPPER int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (contention_is_possible(mutex))
        return contention_unlock(PTOP_CALL_pthread_mutex_unlock, mutex);
    return next_is_ready() ? next.pthread_mutex_unlock(mutex) : 0;
}

WRAPPER int pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
    if (contention_is_possible(rwlock))
        return contention_unlock(PTOP_CALL_pthread_rwlock_unlock, rwlock);
    return next_is_ready() ? next.pthread_rwlock_unlock(rwlock) : 0;
}

/* A wait for a condition is not contention, and taking the mutex back cannot be told apart from
 * it. But it ends a hold. */
static void before_condition(enum ptop_lock_call call, pthread_mutex_t *mutex) {
    if (next_is_ready() && contention_is_possible(mutex))
        contention_note_release(call, mutex);
}

WRAPPER int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    before_condition(PTOP_CALL_pthread_cond_wait, mutex);
    return next.pthread_cond_wait(cond, mutex);
}

WRAPPER int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                   const struct timespec *abstime) {
    before_condition(PTOP_CALL_pthread_cond_timedwait, mutex);
    return next.pthread_cond_timedwait(cond, mutex, abstime);
}

WRAPPER int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                                   const struct timespec *abstime) {
    before_condition(PTOP_CALL_pthread_cond_clockwait, mutex);
    return next.pthread_cond_clockwait(cond, mutex, clock_id, abstime);
}
