/* record/target/locks/wrappers.c: each lock is tried first, and only a failure costs more than
 * that. */
#include <errno.h>

#include "record/target/locks/conditions.h"
#include "record/target/locks/next.h"

#define INLINE static inline __attribute__((always_inline))

enum { GLIBC_ROBUST_KIND = 16, GLIBC_SHARED_KIND = 128 };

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
    contention_note_taking(call, lock);
    if ((call == PTOP_CALL_pthread_mutex_lock || call == PTOP_CALL_mtx_lock) &&
        is_free_for_sure(lock))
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

/* A program can find these wrappers with dlsym, even before glibc 2.30 has the functions. */
#define IS_MISSING(name) (next_is_ready() && !next.name)

#define WRAP_TAKING(type, lock, plain, timed, clocked)                                   \
    WRAPPER int plain(type *lock) {                                                      \
        return take(PTOP_CALL_##plain, lock, CLOCK_REALTIME, NULL);                      \
    }                                                                                    \
    WRAPPER int timed(type *lock, const struct timespec *abstime) {                      \
        return take(PTOP_CALL_##timed, lock, CLOCK_REALTIME, maybe_null(abstime));       \
    }                                                                                    \
    WRAPPER int clocked(type *lock, clockid_t clockid, const struct timespec *abstime) { \
        return IS_MISSING(clocked)                                                       \
                   ? ENOSYS                                                              \
                   : take(PTOP_CALL_##clocked, lock, clockid, maybe_null(abstime));      \
    }

WRAP_TAKING(pthread_mutex_t, mutex, pthread_mutex_lock, pthread_mutex_timedlock,
            pthread_mutex_clocklock)
WRAP_TAKING(pthread_rwlock_t, rwlock, pthread_rwlock_rdlock, pthread_rwlock_timedrdlock,
            pthread_rwlock_clockrdlock)
WRAP_TAKING(pthread_rwlock_t, rwlock, pthread_rwlock_wrlock, pthread_rwlock_timedwrlock,
            pthread_rwlock_clockwrlock)

#define WRAP_TRYING(type, lock, name)                   \
    WRAPPER int name(type *lock) {                      \
        contention_note_taking(PTOP_CALL_##name, lock); \
        return next_is_ready() ? next.name(lock) : 0;   \
    }

WRAP_TRYING(pthread_mutex_t, mutex, pthread_mutex_trylock)
WRAP_TRYING(pthread_rwlock_t, rwlock, pthread_rwlock_tryrdlock)
WRAP_TRYING(pthread_rwlock_t, rwlock, pthread_rwlock_trywrlock)

INLINE int unlock_mutex(enum ptop_lock_call call, pthread_mutex_t *mutex) {
    if (bucket_is_in_use(mutex))
        return contention_unlock(call, mutex);
    return next_is_ready() ? next.pthread_mutex_unlock(mutex) : 0;
}

WRAPPER int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return unlock_mutex(PTOP_CALL_pthread_mutex_unlock, mutex);
}

WRAPPER int pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
    if (bucket_is_in_use(rwlock))
        return contention_unlock(PTOP_CALL_pthread_rwlock_unlock, rwlock);
    return next_is_ready() ? next.pthread_rwlock_unlock(rwlock) : 0;
}

WRAPPER int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    return condition_wait(cond, &(struct attempt){PTOP_CALL_pthread_cond_wait, mutex, 0, NULL});
}

WRAPPER int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                   const struct timespec *abstime) {
    return condition_wait(cond,
                          &(struct attempt){PTOP_CALL_pthread_cond_timedwait, mutex, 0, abstime});
}

WRAPPER int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                                   const struct timespec *abstime) {
    if (IS_MISSING(pthread_cond_clockwait))
        return ENOSYS;
    return condition_wait(
        cond, &(struct attempt){PTOP_CALL_pthread_cond_clockwait, mutex, clock_id, abstime});
}

WRAPPER int pthread_cond_signal(pthread_cond_t *cond) {
    condition_note_wake(cond, 1);
    return next_is_ready() ? next.pthread_cond_signal(cond) : 0;
}

WRAPPER int pthread_cond_broadcast(pthread_cond_t *cond) {
    condition_note_wake(cond, UINT32_MAX);
    return next_is_ready() ? next.pthread_cond_broadcast(cond) : 0;
}

/* glibc's C11 types are the pthread ones, but its functions do not pass through the wrappers above.
 * Another library's do, if they use pthreads at all. */
INLINE bool is_c11_foreign(void) {
    return next_is_ready() && next.has_foreign_c11;
}

INLINE int c11_result(int error) {
    switch (error) {
    case 0:
        return thrd_success;
    case ENOMEM:
        return thrd_nomem;
    case ETIMEDOUT:
        return thrd_timedout;
    case EBUSY:
        return thrd_busy;
    default:
        return thrd_error;
    }
}

WRAPPER int mtx_lock(mtx_t *mutex) {
    return is_c11_foreign() ? next.mtx_lock(mutex)
                            : c11_result(take(PTOP_CALL_mtx_lock, mutex, CLOCK_REALTIME, NULL));
}

WRAPPER int mtx_timedlock(mtx_t *restrict mutex, const struct timespec *restrict time_point) {
    return is_c11_foreign()
               ? next.mtx_timedlock(mutex, time_point)
               : c11_result(take(PTOP_CALL_mtx_timedlock, mutex, CLOCK_REALTIME, time_point));
}

WRAPPER int mtx_trylock(mtx_t *mutex) {
    if (is_c11_foreign())
        return next.mtx_trylock(mutex);
    contention_note_taking(PTOP_CALL_mtx_trylock, mutex);
    return next_is_ready() ? c11_result(next.pthread_mutex_trylock((void *)mutex)) : thrd_success;
}

WRAPPER int mtx_unlock(mtx_t *mutex) {
    return is_c11_foreign() ? next.mtx_unlock(mutex)
                            : c11_result(unlock_mutex(PTOP_CALL_mtx_unlock, (void *)mutex));
}

WRAPPER int cnd_wait(cnd_t *cond, mtx_t *mutex) {
    const struct attempt attempt = {PTOP_CALL_cnd_wait, mutex, 0, NULL};
    return is_c11_foreign() ? next.cnd_wait(cond, mutex)
                            : c11_result(condition_wait((void *)cond, &attempt));
}

WRAPPER int cnd_timedwait(cnd_t *restrict cond, mtx_t *restrict mutex,
                          const struct timespec *restrict time_point) {
    const struct attempt attempt = {PTOP_CALL_cnd_timedwait, mutex, 0, time_point};
    return is_c11_foreign() ? next.cnd_timedwait(cond, mutex, time_point)
                            : c11_result(condition_wait((void *)cond, &attempt));
}

WRAPPER int cnd_signal(cnd_t *cond) {
    return is_c11_foreign() ? next.cnd_signal(cond) : c11_result(pthread_cond_signal((void *)cond));
}

WRAPPER int cnd_broadcast(cnd_t *cond) {
    return is_c11_foreign() ? next.cnd_broadcast(cond)
                            : c11_result(pthread_cond_broadcast((void *)cond));
}
