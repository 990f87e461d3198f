#include "record/target/locks/buckets.h"

#define ONE_SLEEPER (UINT64_C(1) << 32)
#define GET(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define SET(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

struct bucket {
    _Atomic(const void *) lock; /* that was wanted last */
    _Atomic int64_t since;      /* it became wanted, or last changed hands */
    _Atomic int64_t due;        /* a sleeper's deadline; the earliest, until that sleeper leaves */
    _Atomic int32_t woken;      /* sleepers that have yet to get the mutex back */
    _Atomic int64_t wanted_total, last_start, last_end;
};

_Atomic uint64_t bucket_threads[1 << BUCKET_BITS];
static struct bucket buckets[1 << BUCKET_BITS];

void buckets_forget_threads(void) {
    for (size_t i = 0; i < 1 << BUCKET_BITS; i++)
        if (bucket_threads[i])
            bucket_threads[i] = 0;
}

static bool has_waiters(size_t index) {
    return GET(bucket_threads[index]) % ONE_SLEEPER != 0;
}

static bool has_sleepers(size_t index) {
    return GET(bucket_threads[index]) >= ONE_SLEEPER;
}

/* A sleeper whose deadline has passed tells nobody, so it does not count here. */
static bool is_wanted(size_t index) {
    return has_waiters(index) || (has_sleepers(index) && GET(buckets[index].woken) > 0);
}

/* For a lock that no other thread is known to want. */
static int64_t overdue_since(size_t index, int64_t since, int64_t now) {
    const int64_t due = GET(buckets[index].due);
    if (!has_sleepers(index) || due >= now)
        return now;
    return since > due ? since : due;
}

static void want(const void *lock, int64_t now) {
    const size_t index = bucket_of(lock);
    struct bucket *bucket = &buckets[index];
    if (GET(bucket->lock) != lock) {
        SET(bucket->since, now);
        SET(bucket->lock, lock);
    } else if (!is_wanted(index)) {
        SET(bucket->since, overdue_since(index, GET(bucket->since), now));
    }
}

void bucket_add_waiter(const void *lock, int64_t now) {
    want(lock, now);
    bucket_threads[bucket_of(lock)]++;
}

void bucket_remove_waiter(const void *lock) {
    bucket_threads[bucket_of(lock)]--;
}

void bucket_add_sleeper(const void *mutex, int64_t deadline) {
    const size_t index = bucket_of(mutex);
    struct bucket *bucket = &buckets[index];
    if (!is_wanted(index))
        SET(bucket->lock, mutex);
    if (!has_sleepers(index))
        SET(bucket->woken, 0);
    if (!has_sleepers(index) || deadline < GET(bucket->due))
        SET(bucket->due, deadline);
    bucket_threads[index] += ONE_SLEEPER;
}

void bucket_wake_sleepers(const void *mutex, uint32_t count, int64_t now) {
    want(mutex, now);
    buckets[bucket_of(mutex)].woken += (int32_t)count;
}

void bucket_remove_sleeper(const void *mutex, int64_t deadline, bool was_woken, int64_t now) {
    const size_t index = bucket_of(mutex);
    struct bucket *bucket = &buckets[index];
    if (was_woken)
        bucket->woken--;
    if (GET(bucket->due) == deadline)
        SET(bucket->due, INT64_MAX);
    if (GET(bucket->lock) == mutex)
        SET(bucket->since, now);
    bucket_threads[index] -= ONE_SLEEPER;
}

struct bucket_history bucket_history_of(const void *lock) {
    struct bucket *bucket = &buckets[bucket_of(lock)];
    return (struct bucket_history){GET(bucket->wanted_total), GET(bucket->last_start),
                                   GET(bucket->lock) == lock ? GET(bucket->last_end) : 0};
}

bool bucket_is_for(const void *lock) {
    return GET(buckets[bucket_of(lock)].lock) == lock;
}

int64_t bucket_release(const void *lock, int64_t now) {
    const size_t index = bucket_of(lock);
    struct bucket *bucket = &buckets[index];
    int64_t since = atomic_exchange(&bucket->since, now);
    if (since >= now)
        return now;
    SET(bucket->last_start, since);
    SET(bucket->last_end, now);
    if (is_wanted(index))
        SET(bucket->wanted_total, GET(bucket->wanted_total) + (now - since));
    else
        since = overdue_since(index, since, now);
    return has_waiters(index) || now - since >= SHORTEST_RETAKE ? since : now;
}
