#include "record/target/locks/conditions.h"

#include <errno.h>

#include "record/target/locks/next.h"

enum {
    NS_PER_S = 1000000000,
    PROBES = 8,
    SLOTS = (1 << BUCKET_BITS) + PROBES,
    KEPT_WAKES = 16, /* beyond that, a wake-up takes the time of a later one */
    /* In the __wrefs of glibc 2.25 and later. */
    GLIBC_SHARED_CONDITION = 1,
    GLIBC_MONOTONIC_CONDITION = 2,
};

struct wake {
    _Atomic int64_t time, wanted_total;
};

/* libc does not say which sleeper it wakes, so they take the wake-ups in the order that they
 * return. They hold the mutex while they come and go. Whoever wakes them may not. */
struct condition {
    _Atomic(const void *) mutex;
    _Atomic uint32_t inside;  /* threads in the call */
    _Atomic uint32_t unwoken; /* those of them that no wake-up is for */
    _Atomic uint32_t next_wake, next_return;
    struct wake wakes[KEPT_WAKES];
};

/* The conditions that have sleepers. */
static _Atomic(const void *) keys[SLOTS];
static struct condition conditions[SLOTS];

struct sleeper {
    struct condition *condition;
    const struct attempt *attempt;
    int64_t deadline;
    int64_t wanted_total; /* as it went to sleep */
};

void conditions_forget_threads(void) {
    for (size_t i = 0; i < SLOTS; i++)
        if (keys[i])
            keys[i] = NULL;
}

static struct condition *find(const void *cond) {
    for (size_t i = bucket_of(cond), end = i + PROBES; i < end; i++)
        if (atomic_load_explicit(&keys[i], memory_order_acquire) == cond)
            return &conditions[i];
    return NULL;
}

static struct condition *add(const void *cond) {
    for (size_t i = bucket_of(cond), end = i + PROBES; i < end; i++) {
        const void *none = NULL;
        if (!keys[i] && atomic_compare_exchange_strong(&keys[i], &none, cond)) {
            struct condition *condition = &conditions[i];
            condition->inside = condition->unwoken = 0;
            condition->next_return = condition->next_wake;
            return condition;
        }
    }
    return NULL;
}

/* Gives how many there were, up to `most`. */
static uint32_t take_unwoken(struct condition *condition, uint32_t most) {
    uint32_t unwoken = condition->unwoken, taken;
    do
        taken = unwoken < most ? unwoken : most;
    while (taken && !atomic_compare_exchange_weak(&condition->unwoken, &unwoken, unwoken - taken));
    return taken;
}

void condition_note_wake(const pthread_cond_t *cond, uint32_t most) {
    struct condition *condition = find(cond);
    const uint32_t count = condition && contention_is_watched() ? take_unwoken(condition, most) : 0;
    if (count == 0)
        return;
    const void *mutex = condition->mutex;
    const int64_t now = contention_now(CLOCK_MONOTONIC);
    const int64_t wanted_total = bucket_history_of(mutex).wanted_total;
    const uint32_t first = atomic_fetch_add(&condition->next_wake, count);
    for (uint32_t i = 0; i < count && i < KEPT_WAKES; i++) {
        struct wake *wake = &condition->wakes[(first + i) % KEPT_WAKES];
        atomic_store_explicit(&wake->time, now, memory_order_relaxed);
        atomic_store_explicit(&wake->wanted_total, wanted_total, memory_order_relaxed);
    }
    bucket_wake_sleepers(mutex, count, now);
}

static int pass_on(pthread_cond_t *cond, const struct attempt *attempt) {
    switch (attempt->call) {
    case PTOP_CALL_pthread_cond_timedwait:
    case PTOP_CALL_cnd_timedwait:
        return next.pthread_cond_timedwait(cond, attempt->lock, attempt->deadline);
    case PTOP_CALL_pthread_cond_clockwait:
        return next.pthread_cond_clockwait(cond, attempt->lock, attempt->clock, attempt->deadline);
    default:
        return next.pthread_cond_wait(cond, attempt->lock);
    }
}

static unsigned flags_of(const pthread_cond_t *cond) {
    return __atomic_load_n(&cond->__data.__wrefs, __ATOMIC_RELAXED);
}

/* On the monotonic clock, and not in the past. INT64_MAX if there is none within reach. */
static int64_t deadline_of(const pthread_cond_t *cond, const struct attempt *attempt) {
    const struct timespec *deadline = attempt->deadline;
    const clockid_t clock = attempt->call == PTOP_CALL_pthread_cond_clockwait ? attempt->clock
                            : flags_of(cond) & GLIBC_MONOTONIC_CONDITION      ? CLOCK_MONOTONIC
                                                                              : CLOCK_REALTIME;
    if (!deadline || deadline->tv_sec < 0 || deadline->tv_sec > UINT32_MAX ||
        deadline->tv_nsec < 0 || deadline->tv_nsec >= NS_PER_S ||
        (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return INT64_MAX;
    const int64_t now = contention_now(CLOCK_MONOTONIC);
    const int64_t left = deadline->tv_sec * NS_PER_S + deadline->tv_nsec -
                         (clock == CLOCK_MONOTONIC ? now : contention_now(clock));
    return left > 0 ? now + left : now;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Gives how long the sleeper waited for the mutex, up to its last release. The condition variable
 * may have been destroyed by now. */
static int64_t leave(const struct sleeper *sleeper, int result, struct bucket_history history) {
    struct condition *condition = sleeper->condition;
    const bool has_wake = (int32_t)(condition->next_wake - condition->next_return) > 0;
    const bool was_woken = (result == 0 && has_wake) || take_unwoken(condition, 1) == 0;
    int64_t waited = 0;
    if (was_woken) {
        const struct wake *wake = &condition->wakes[condition->next_return++ % KEPT_WAKES];
        waited =
            least(least(history.last_end - wake->time, history.wanted_total - wake->wanted_total),
                  history.wanted_total - sleeper->wanted_total);
    }
    if (result == ETIMEDOUT) {
        const int64_t overdue =
            least(history.last_end - sleeper->deadline, history.last_end - history.last_start);
        waited = overdue > waited ? overdue : waited;
    }
    if (--condition->inside == 0)
        keys[condition - conditions] = NULL;
    bucket_remove_sleeper(sleeper->attempt->lock, sleeper->deadline, was_woken,
                          contention_is_watched() ? contention_now(CLOCK_MONOTONIC) : 0);
    return waited;
}

static void leave_on_cancel(void *sleeper) {
    leave(sleeper, ECANCELED, (struct bucket_history){0});
}

static int sleep_on(pthread_cond_t *cond, struct sleeper *sleeper) {
    int result;
    pthread_cleanup_push(leave_on_cancel, sleeper);
    result = pass_on(cond, sleeper->attempt);
    pthread_cleanup_pop(false);
    return result;
}

int condition_wait(pthread_cond_t *cond, const struct attempt *attempt) {
    void *mutex = attempt->lock;
    if (!next_is_ready())
        return 0;
    if (bucket_is_in_use(mutex))
        contention_note_release(attempt->call, mutex);
    /* Signals from another process would go unseen. */
    if (!contention_is_watched() || (flags_of(cond) & GLIBC_SHARED_CONDITION))
        return pass_on(cond, attempt);
    struct condition *condition = find(cond);
    if (!condition && !(condition = add(cond)))
        return pass_on(cond, attempt);
    struct sleeper sleeper = {condition, attempt, deadline_of(cond, attempt),
                              bucket_history_of(mutex).wanted_total};
    bucket_add_sleeper(mutex, sleeper.deadline);
    condition->mutex = mutex;
    condition->inside++;
    condition->unwoken++;

    const int result = sleep_on(cond, &sleeper);
    const struct bucket_history history = bucket_history_of(mutex);
    const int64_t waited = leave(&sleeper, result, history);
    if (waited >= SHORTEST_RETAKE)
        contention_note_wait(attempt->call, mutex, history.last_end - waited, history.last_end);
    return result;
}
