#include "record/target/locks/contention.h"

#include <errno.h>

#include "record/target/locks/conditions.h"
#include "record/target/locks/next.h"
#include "record/target/preload/host.h"
#include "record/target/preload/machine.h"

enum {
    NS_PER_S = 1000000000,
    /* A thread may record a burst of events one by one, and then one for each quantum. Those in
     * between are pooled, and whichever fills a quantum lends the pool its lock and its stack. */
    QUANTUM = 2000000,
    BURST = 1000,
    /* Asked of the ring before a wait begins, so that its end will fit. */
    SPARE_BYTES = 2 * PTOP_MOST_STACK_BYTES,
};

struct allowance {
    int64_t spent_until;
    int64_t pooled_time;
    uint32_t pooled_count;
};

PER_THREAD struct taking contention_takings[TAKINGS];
static _Atomic(const struct ptop_host *) attached_host;
static PER_THREAD struct allowance waits, holds;

static void forget_other_threads(void) {
    buckets_forget_threads();
    conditions_forget_threads();
    waits = holds = (struct allowance){0};
}

void ptop_locks_attach(const struct ptop_host *host) {
    next_is_ready();
    pthread_atfork(NULL, NULL, forget_other_threads);
    attached_host = host;
}

/* NULL unless it is recording. */
static const struct ptop_host *recording_host(void) {
    const struct ptop_host *host = attached_host;
    return host && host->arena->state == PTOP_RECORDING_RUNNING && !gate_is_closed() ? host : NULL;
}

bool contention_is_watched(void) {
    return attached_host && !gate_is_closed();
}

int64_t contention_now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

static bool spend(struct allowance *allowance, int64_t now) {
    if (allowance->spent_until - now >= (int64_t)BURST * QUANTUM)
        return false;
    allowance->spent_until =
        (allowance->spent_until > now ? allowance->spent_until : now) + QUANTUM;
    return true;
}

static struct ptop_lock_record record_of(enum ptop_lock_event event, enum ptop_lock_call call,
                                         const void *lock, int64_t start) {
    return (struct ptop_lock_record){.record = {PTOP_RECORD_LOCKS, sizeof(struct ptop_lock_record)},
                                     .event = (uint16_t)event,
                                     .call = (uint16_t)call,
                                     .count = 1,
                                     .lock = (uintptr_t)lock,
                                     .start = start,
                                     .end = start};
}

static bool send_with_stack(const struct ptop_host *host, const struct ptop_lock_record *record) {
    if (!host->has_room(SPARE_BYTES))
        return false;
    const int saved_errno = errno;
    uint64_t registers[PTOP_REGISTER_COUNT] = {0};
    machine_registers_here(registers);
    const bool is_sent = host->send_with_stack(&record->record, sizeof *record, registers);
    errno = saved_errno;
    return is_sent;
}

static void pool(const struct ptop_host *host, struct allowance *allowance,
                 struct ptop_lock_record *record) {
    allowance->pooled_time += record->end - record->start;
    allowance->pooled_count++;
    if (allowance->pooled_time < QUANTUM)
        return;
    record->start = record->end - allowance->pooled_time;
    record->count = allowance->pooled_count;
    allowance->pooled_time = 0;
    allowance->pooled_count = 0;
    send_with_stack(host, record);
}

int contention_pass_on(const struct attempt *attempt) {
    void *lock = attempt->lock;
    switch (attempt->call) {
    case PTOP_CALL_pthread_mutex_timedlock:
    case PTOP_CALL_mtx_timedlock:
        return next.pthread_mutex_timedlock(lock, attempt->deadline);
    case PTOP_CALL_pthread_mutex_clocklock:
        return next.pthread_mutex_clocklock(lock, attempt->clock, attempt->deadline);
    case PTOP_CALL_pthread_rwlock_rdlock:
        return next.pthread_rwlock_rdlock(lock);
    case PTOP_CALL_pthread_rwlock_timedrdlock:
        return next.pthread_rwlock_timedrdlock(lock, attempt->deadline);
    case PTOP_CALL_pthread_rwlock_clockrdlock:
        return next.pthread_rwlock_clockrdlock(lock, attempt->clock, attempt->deadline);
    case PTOP_CALL_pthread_rwlock_wrlock:
        return next.pthread_rwlock_wrlock(lock);
    case PTOP_CALL_pthread_rwlock_timedwrlock:
        return next.pthread_rwlock_timedwrlock(lock, attempt->deadline);
    case PTOP_CALL_pthread_rwlock_clockwrlock:
        return next.pthread_rwlock_clockwrlock(lock, attempt->clock, attempt->deadline);
    default:
        return next.pthread_mutex_lock(lock);
    }
}

/* Waits for a quantum at most. False if that was not enough, and the call is still to be made. */
static bool wait_briefly(const struct attempt *attempt, int *result) {
    const struct timespec *deadline = attempt->deadline;
    const int64_t latest = deadline ? contention_now(attempt->clock) + QUANTUM : 0;
    if (deadline &&
        (deadline->tv_sec != latest / NS_PER_S ? deadline->tv_sec < latest / NS_PER_S
                                               : deadline->tv_nsec < latest % NS_PER_S)) {
        *result = contention_pass_on(attempt);
        return true;
    }
    /* Not every kind of mutex can wait by the monotonic clock. */
    const int64_t end = contention_now(CLOCK_REALTIME) + QUANTUM;
    const struct timespec soon = {end / NS_PER_S, end % NS_PER_S};
    *result = ptop_call_is_on_mutex(attempt->call)
                  ? next.pthread_mutex_timedlock(attempt->lock, &soon)
              : attempt->call < PTOP_CALL_pthread_rwlock_wrlock
                  ? next.pthread_rwlock_timedrdlock(attempt->lock, &soon)
                  : next.pthread_rwlock_timedwrlock(attempt->lock, &soon);
    return *result != ETIMEDOUT;
}

static bool send_beginning(const struct ptop_host *host, const struct attempt *attempt,
                           int64_t start) {
    struct ptop_lock_record record =
        record_of(PTOP_LOCK_WAIT_BEGINS, attempt->call, attempt->lock, start);
    if (attempt->call != PTOP_CALL_futex) {
        const int *owner = ptop_call_is_on_mutex(attempt->call)
                               ? &((pthread_mutex_t *)attempt->lock)->__data.__owner
                               : &((pthread_rwlock_t *)attempt->lock)->__data.__cur_writer;
        record.owner_address = (uintptr_t)owner;
        record.owner = __atomic_load_n(owner, __ATOMIC_RELAXED);
    }
    return send_with_stack(host, &record);
}

static void finish_wait(const struct ptop_host *host, const struct attempt *attempt, int64_t start,
                        bool has_beginning, int result) {
    const bool was_wait =
        result == 0 || result == ETIMEDOUT || result == EOWNERDEAD || result == ENOTRECOVERABLE;
    const enum ptop_lock_event event = !has_beginning ? PTOP_LOCK_WAITED
                                       : was_wait     ? PTOP_LOCK_WAIT_ENDS
                                                      : PTOP_LOCK_WAIT_REFUSED;
    struct ptop_lock_record record = record_of(event, attempt->call, attempt->lock, start), *room;
    record.end = contention_now(CLOCK_MONOTONIC);
    if (!was_wait)
        host->arena->lock_waits--;
    if (!has_beginning) {
        if (was_wait)
            pool(host, &waits, &record);
    } else if ((room = host->begin_record(sizeof record))) {
        *room = record;
        host->end_record(&room->record);
    }
}

int contention_wait(const struct attempt *attempt) {
    const struct ptop_host *host = recording_host();
    if (!host) {
        /* So that the capture tells of the waits that a seccomp filter kept out. */
        if (attached_host && gate_is_closed())
            attached_host->arena->lock_waits++;
        return contention_pass_on(attempt);
    }
    const int64_t start = contention_now(CLOCK_MONOTONIC);
    bucket_add_waiter(attempt->lock, start);
    host->arena->lock_waits++;

    int result;
    bool has_beginning = spend(&waits, start) && send_beginning(host, attempt, start);
    if (has_beginning || !wait_briefly(attempt, &result)) {
        has_beginning = has_beginning || send_beginning(host, attempt, start);
        result = contention_pass_on(attempt);
    }
    bucket_remove_waiter(attempt->lock);
    finish_wait(host, attempt, start, has_beginning, result);
    return result;
}

/* The call is never cut in two, since a wake-up could come in between. */
long contention_wait_on_futex(const void *word, futex_call *make, const long *arguments) {
    const struct ptop_host *host = recording_host();
    if (!host)
        return make(arguments);
    const struct attempt attempt = {.call = PTOP_CALL_futex, .lock = (void *)word};
    const int64_t start = contention_now(CLOCK_MONOTONIC);
    bucket_add_waiter(word, start);
    host->arena->lock_waits++;
    const bool has_beginning = spend(&waits, start) && send_beginning(host, &attempt, start);
    const long result = make(arguments);
    const int saved_errno = errno;
    bucket_remove_waiter(word);
    finish_wait(host, &attempt, start, has_beginning,
                result == 0 || saved_errno == EINTR ? 0 : saved_errno);
    errno = saved_errno;
    return result;
}

void contention_note_wait(enum ptop_lock_call call, const void *lock, int64_t start, int64_t end) {
    const struct ptop_host *host = recording_host();
    if (!host)
        return;
    struct ptop_lock_record record = record_of(PTOP_LOCK_WAITED, call, lock, start);
    record.end = end;
    host->arena->lock_waits++;
    if (spend(&waits, end))
        send_with_stack(host, &record);
    else
        pool(host, &waits, &record);
}

static void add_taking(const void *lock, struct ptop_lock_record *record) {
    for (const struct taking *taking = contention_takings; taking < contention_takings + TAKINGS;
         taking++) {
        if (taking->lock != lock)
            continue;
        record->taking_call = (uint32_t)(taking->call_and_pc >> TAKING_CALL_SHIFT);
        record->taking = (struct ptop_lock_taking){
            taking->call_and_pc % (UINT64_C(1) << TAKING_CALL_SHIFT), taking->sp, taking->fp};
    }
}

/* A plain mutex at 1 was snatched while its waiters slept, or was taken between two of them.
 * Such holds can come by the million, and their time goes to the next holder who wakes someone. */
static bool may_wake_others(enum ptop_lock_call call, const void *lock) {
    return !ptop_call_is_on_mutex(call) ||
           __atomic_load_n(&((const pthread_mutex_t *)lock)->__data.__lock, __ATOMIC_RELAXED) != 1;
}

static bool claim_hold(enum ptop_lock_call call, const void *lock, struct ptop_lock_record *out) {
    if (!may_wake_others(call, lock) || !bucket_is_for(lock) || gate_is_closed())
        return false;
    const int64_t now = contention_now(CLOCK_MONOTONIC);
    *out = record_of(PTOP_LOCK_HELD, call, lock, bucket_release(lock, now));
    out->end = now;
    return out->start < now;
}

static void send_hold(struct ptop_lock_record *record) {
    const struct ptop_host *host = recording_host();
    if (record->call != PTOP_CALL_futex)
        add_taking((const void *)(uintptr_t)record->lock, record);
    if (host && spend(&holds, record->end))
        send_with_stack(host, record);
    else if (host)
        pool(host, &holds, record);
}

/* The stack is copied once the lock is free, so that nobody waits for that. */
int contention_unlock(enum ptop_lock_call call, void *lock) {
    struct ptop_lock_record record;
    const bool kept_others_waiting = claim_hold(call, lock, &record);
    const int result = ptop_call_is_on_mutex(call) ? next.pthread_mutex_unlock(lock)
                                                   : next.pthread_rwlock_unlock(lock);
    if (kept_others_waiting && result == 0)
        send_hold(&record);
    return result;
}

void contention_note_release(enum ptop_lock_call call, void *mutex) {
    struct ptop_lock_record record;
    if (claim_hold(call, mutex, &record))
        send_hold(&record);
}

long contention_wake_futex(const void *word, futex_call *make, const long *arguments) {
    struct ptop_lock_record record;
    const bool kept_others_waiting = claim_hold(PTOP_CALL_futex, word, &record);
    const long result = make(arguments);
    if (kept_others_waiting && result >= 0)
        send_hold(&record);
    return result;
}
