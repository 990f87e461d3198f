/* lock_cases: what --locks must get right. The argument names the case:
 *   results   prints what each kind of lock answers, which must be as without the recorder
 *   kinds     one wait of 50 ms or more in each function named wait_..., held in hold_...
 *   deadlock  "left" and "right" take two mutexes in opposite orders; it never ends
 *   flood     30000 short waits, and then one long wait in wait_late */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/record/workloads/asleep.h"
#include "tests/record/workloads/workload.h"

enum { HOLD_US = 50000, FLOOD_WAITS = 30000 };

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct {
    long before[2];
    pthread_mutex_t mutex;
} account = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t barrier;
static pid_t waiting_tid;

static struct timespec from_now(clockid_t clock, int64_t us) {
    us += now_us(clock);
    return (struct timespec){us / 1000000, us % 1000000 * 1000};
}

static pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument) != 0)
        exit(2);
    return thread;
}

/* Has the other thread hold its lock, and says who is about to wait. */
static pthread_t start_holder(void *(*body)(void *), void *lock) {
    waiting_tid = 0;
    const pthread_t thread = start(body, lock);
    pthread_barrier_wait(&barrier);
    announce_waiter(&waiting_tid);
    return thread;
}

/* From when the waiter sleeps, however busy the machine is. */
static void linger(void) {
    pthread_barrier_wait(&barrier);
    await_waiter(&waiting_tid);
    usleep(HOLD_US);
}

NOINLINE static void *hold_mutex(void *mutex) {
    pthread_mutex_lock(mutex);
    linger();
    pthread_mutex_unlock(mutex);
    return NULL;
}

NOINLINE static void *hold_to_read(void *rwlock) {
    pthread_rwlock_rdlock(rwlock);
    linger();
    pthread_rwlock_unlock(rwlock);
    return NULL;
}

NOINLINE static void *hold_to_write(void *rwlock) {
    pthread_rwlock_wrlock(rwlock);
    linger();
    pthread_rwlock_unlock(rwlock);
    return NULL;
}

NOINLINE static void *hold_until_condition(void *mutex) {
    pthread_mutex_lock(mutex);
    linger();
    pthread_cond_wait(&changed, mutex);
    pthread_mutex_unlock(mutex);
    return NULL;
}

static void *die_holding(void *mutex) {
    pthread_mutex_lock(mutex);
    linger();
    return NULL;
}

#define WAITER(name, holder, lock, call, unlock)                             \
    NOINLINE static void name(void) {                                        \
        const pthread_t thread = start_holder(holder, lock);                 \
        const struct timespec wall = from_now(CLOCK_REALTIME, 100000000);    \
        const struct timespec steady = from_now(CLOCK_MONOTONIC, 100000000); \
        (void)wall, (void)steady;                                            \
        if ((call) != 0)                                                     \
            exit(3);                                                         \
        pthread_cond_signal(&changed);                                       \
        unlock(lock);                                                        \
        pthread_join(thread, NULL);                                          \
    }
#define MUTEX_WAITER(name, holder, lock, call) \
    WAITER(name, holder, lock, call, pthread_mutex_unlock)
#define TABLE_WAITER(name, holder, call) WAITER(name, holder, &table, call, pthread_rwlock_unlock)

static pthread_mutex_t *on_heap;

/* clang-format off */
MUTEX_WAITER(wait_member, hold_mutex, &account.mutex, pthread_mutex_lock(&account.mutex))
MUTEX_WAITER(wait_heap, hold_mutex, on_heap, pthread_mutex_lock(on_heap))
MUTEX_WAITER(wait_timed, hold_mutex, &first, pthread_mutex_timedlock(&first, &wall))
MUTEX_WAITER(wait_clock, hold_mutex, &first, pthread_mutex_clocklock(&first, CLOCK_MONOTONIC, &steady))
MUTEX_WAITER(wait_condition, hold_until_condition, &second, pthread_mutex_lock(&second))
MUTEX_WAITER(wait_late, hold_mutex, &second, pthread_mutex_lock(&second))
TABLE_WAITER(wait_read, hold_to_write, pthread_rwlock_rdlock(&table))
TABLE_WAITER(wait_timed_read, hold_to_write, pthread_rwlock_timedrdlock(&table, &wall))
TABLE_WAITER(wait_clock_read, hold_to_write, pthread_rwlock_clockrdlock(&table, CLOCK_MONOTONIC, &steady))
TABLE_WAITER(wait_write, hold_to_read, pthread_rwlock_wrlock(&table))
TABLE_WAITER(wait_timed_write, hold_to_read, pthread_rwlock_timedwrlock(&table, &wall))
TABLE_WAITER(wait_clock_write, hold_to_read, pthread_rwlock_clockwrlock(&table, CLOCK_MONOTONIC, &steady))

static void kinds(void) {
    /* clang-format on */
    static void (*const waiters[])(void) = {
        wait_member,     wait_heap,       wait_timed, wait_clock,       wait_condition,  wait_read,
        wait_timed_read, wait_clock_read, wait_write, wait_timed_write, wait_clock_write};
    on_heap = malloc(sizeof *on_heap);
    pthread_mutex_init(on_heap, NULL);
    for (size_t i = 0; i < sizeof waiters / sizeof *waiters; i++)
        waiters[i]();
}

#define SHOW(call)                                          \
    do {                                                    \
        errno = EILSEQ;                                     \
        const int result = (call), after = errno;           \
        printf("%s: %d, errno %d\n", #call, result, after); \
    } while (0)

static pthread_mutex_t *new_mutex(int type, int robustness, int protocol) {
    static pthread_mutex_t mutexes[8], *unused = mutexes;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutex_init(unused, &attributes);
    return unused++;
}

static void results_of_own_mutex(pthread_mutex_t *mutex) {
    const struct timespec soon = from_now(CLOCK_REALTIME, 10000), malformed = {0, -1};
    SHOW(pthread_mutex_unlock(mutex));
    SHOW(pthread_mutex_clocklock(mutex, CLOCK_PROCESS_CPUTIME_ID, &soon));
    SHOW(pthread_mutex_timedlock(mutex, &malformed));
    SHOW(pthread_mutex_lock(mutex));
    SHOW(pthread_mutex_timedlock(mutex, &soon));
    for (int i = 0; i < 4; i++)
        SHOW(pthread_mutex_unlock(mutex));
}

static void results_after_death(pthread_mutex_t *robust) {
    pthread_t owner = start_holder(die_holding, robust);
    SHOW(pthread_mutex_lock(robust));
    pthread_join(owner, NULL);
    SHOW(pthread_mutex_consistent(robust));
    SHOW(pthread_mutex_unlock(robust));
    pthread_join(start_holder(die_holding, robust), NULL);
    SHOW(pthread_mutex_lock(robust));
    SHOW(pthread_mutex_unlock(robust));
    for (int i = 0; i < 3; i++)
        SHOW(pthread_mutex_lock(robust));
}

static void results(void) {
    const struct timespec past = {1, 0}, malformed = {0, 1000000000};
    results_after_death(new_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE));
    results_of_own_mutex(new_mutex(PTHREAD_MUTEX_RECURSIVE, 0, PTHREAD_PRIO_NONE));
    results_of_own_mutex(new_mutex(PTHREAD_MUTEX_ERRORCHECK, 0, PTHREAD_PRIO_NONE));
    results_of_own_mutex(new_mutex(PTHREAD_MUTEX_ERRORCHECK, 0, PTHREAD_PRIO_INHERIT));
    results_of_own_mutex(
        new_mutex(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE));
    SHOW(pthread_mutex_timedlock(&first, &past));
    SHOW(pthread_mutex_timedlock(&first, &past));
    SHOW(pthread_mutex_timedlock(&first, &malformed));
    SHOW(pthread_rwlock_timedwrlock(&table, &malformed));
    SHOW(pthread_rwlock_clockrdlock(&table, CLOCK_PROCESS_CPUTIME_ID, &past));
    SHOW(pthread_rwlock_timedwrlock(&table, &past));
    SHOW(pthread_rwlock_rdlock(&table));
    SHOW(pthread_rwlock_wrlock(&table));
    SHOW(pthread_rwlock_unlock(&table));
    SHOW(pthread_cond_timedwait(&changed, &first, &past));
    SHOW(pthread_cond_clockwait(&changed, &first, CLOCK_MONOTONIC, &past));
}

NOINLINE static void take_both(const char *name, pthread_mutex_t *one, pthread_mutex_t *other) {
    pthread_setname_np(pthread_self(), name);
    pthread_mutex_lock(one);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(other);
    NO_TAIL_CALL();
}

static void *right(void *unused) {
    take_both("right", &second, &first);
    return unused;
}

static void deadlock(void) {
    printf("%d\n", getpid());
    fflush(stdout);
    start(right, NULL);
    take_both("left", &first, &second);
}

/* Waits that time out at once come as fast as any, and their number is certain. */
NOINLINE static void flood(void) {
    pthread_mutex_lock(&first);
    for (int i = 0; i < FLOOD_WAITS; i++)
        if (pthread_mutex_timedlock(&first, &(struct timespec){1, 0}) != ETIMEDOUT)
            exit(3);
    wait_late();
    NO_TAIL_CALL();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"results", results}, {"kinds", kinds}, {"deadlock", deadlock}, {"flood", flood}};
    pthread_barrier_init(&barrier, NULL, 2);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            puts("lock_cases: ok");
            return 0;
        }
    }
    return 2;
}
