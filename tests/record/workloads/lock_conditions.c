/* lock_conditions: condition variables, C11's locks and places of taking. The argument names the
 * case: retakes  each wait_... function is kept from a mutex for 50 ms or more; the idle_... ones
 * never takings  each take_... function takes a mutex that wait_for then wants results  prints what
 * the calls answer, which must be as without the recorder */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <threads.h>

#include "tests/record/workloads/asleep.h"
#include "tests/record/workloads/workload.h"

enum { HOLD_US = 50000, POOL = 4 };

static pthread_mutex_t quiet = PTHREAD_MUTEX_INITIALIZER, pool = PTHREAD_MUTEX_INITIALIZER,
                       timed = PTHREAD_MUTEX_INITIALIZER, taken = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static mtx_t standard;
static cnd_t standard_changed;
static bool is_ready;

struct sleeper {
    pthread_t thread;
    pid_t tid;
};

/* Returns once the thread sleeps. */
static void start(struct sleeper *sleeper, void *(*body)(void *)) {
    sleeper->tid = 0;
    if (pthread_create(&sleeper->thread, NULL, body, &sleeper->tid) != 0)
        exit(2);
    await_waiter(&sleeper->tid);
}

static struct timespec from_now(int64_t us) {
    us += now_us(CLOCK_REALTIME);
    return (struct timespec){us / 1000000, us % 1000000 * 1000};
}

/* Keeps the mutex for HOLD_US after a thread has come to it. */
static void linger(const void *mutex) {
    while (__atomic_load_n(&((const pthread_mutex_t *)mutex)->__data.__lock, __ATOMIC_SEQ_CST) != 2)
        usleep(1000);
    usleep(HOLD_US);
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

#define SLEEPER(name, mutex)                       \
    NOINLINE static void *name(void *tid) {        \
        pthread_mutex_lock(&(mutex));              \
        pthread_cleanup_push(unlock, &(mutex));    \
        announce_waiter(tid);                      \
        while (!is_ready)                          \
            pthread_cond_wait(&changed, &(mutex)); \
        pthread_cleanup_pop(true);                 \
        return NULL;                               \
    }

SLEEPER(idle_until_signal, quiet)
SLEEPER(wait_in_pool, pool)

NOINLINE static void *wait_after_timeout(void *tid) {
    pthread_mutex_lock(&timed);
    announce_waiter(tid);
    while (!is_ready) {
        const struct timespec soon = from_now(100000);
        pthread_cond_timedwait(&changed, &timed, &soon);
    }
    pthread_mutex_unlock(&timed);
    return NULL;
}

NOINLINE static void *wait_c11(void *tid) {
    announce_waiter(tid);
    mtx_lock(&standard);
    mtx_unlock(&standard);
    return NULL;
}

NOINLINE static void *wait_c11_condition(void *tid) {
    mtx_lock(&standard);
    announce_waiter(tid);
    while (!is_ready)
        cnd_wait(&standard_changed, &standard);
    mtx_unlock(&standard);
    return NULL;
}

/* A long hold before the signal keeps nobody waiting, and neither does a sleeper that was
 * cancelled. */
static void signal_after_unlocking(void) {
    struct sleeper sleeper, cancelled;
    start(&sleeper, idle_until_signal);
    start(&cancelled, idle_until_signal);
    pthread_cancel(cancelled.thread);
    pthread_join(cancelled.thread, NULL);
    pthread_mutex_lock(&quiet);
    usleep(HOLD_US);
    is_ready = true;
    pthread_mutex_unlock(&quiet);
    pthread_cond_signal(&changed);
    pthread_join(sleeper.thread, NULL);
}

NOINLINE static void hold_after_broadcast(void) {
    struct sleeper sleepers[POOL];
    for (int i = 0; i < POOL; i++)
        start(&sleepers[i], wait_in_pool);
    pthread_mutex_lock(&pool);
    is_ready = true;
    pthread_cond_broadcast(&changed);
    linger(&pool);
    pthread_mutex_unlock(&pool);
    for (int i = 0; i < POOL; i++)
        pthread_join(sleepers[i].thread, NULL);
}

NOINLINE static void hold_past_deadline(void) {
    struct sleeper sleeper;
    start(&sleeper, wait_after_timeout);
    while (pthread_mutex_trylock(&timed) != 0)
        usleep(1000);
    is_ready = true;
    linger(&timed);
    pthread_mutex_unlock(&timed);
    pthread_join(sleeper.thread, NULL);
}

NOINLINE static void hold_c11(void) {
    struct sleeper sleeper;
    mtx_lock(&standard);
    start(&sleeper, wait_c11);
    linger(&standard);
    mtx_unlock(&standard);
    pthread_join(sleeper.thread, NULL);
    start(&sleeper, wait_c11_condition);
    mtx_lock(&standard);
    is_ready = true;
    cnd_signal(&standard_changed);
    linger(&standard);
    mtx_unlock(&standard);
    pthread_join(sleeper.thread, NULL);
}

static void retakes(void) {
    static void (*const steps[])(void) = {signal_after_unlocking, hold_after_broadcast,
                                          hold_past_deadline, hold_c11};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        is_ready = false;
        steps[i]();
    }
}

NOINLINE static void *wait_for(void *tid) {
    announce_waiter(tid);
    pthread_mutex_lock(&taken);
    pthread_mutex_unlock(&taken);
    return NULL;
}

static struct sleeper rival;

NOINLINE static void meet_rival(void) {
    start(&rival, wait_for);
    linger(&taken);
}

/* As a lock_guard does, it unlocks in a tail call, when it is no longer on the stack. */
NOINLINE static void take_to_the_end(void) {
    pthread_mutex_lock(&taken);
    meet_rival();
    pthread_mutex_unlock(&taken);
}

NOINLINE static void take_and_return(void) {
    pthread_mutex_lock(&taken);
    NO_TAIL_CALL();
}

NOINLINE static void release(void) {
    pthread_mutex_unlock(&taken);
    NO_TAIL_CALL();
}

NOINLINE static void takings(void) {
    take_to_the_end();
    pthread_join(rival.thread, NULL);
    take_and_return();
    meet_rival();
    release();
    pthread_join(rival.thread, NULL);
    NO_TAIL_CALL();
}

#define SHOW(call)                                            \
    do {                                                      \
        errno = EILSEQ;                                       \
        const long result = (call), after = errno;            \
        printf("%s: %ld, errno %ld\n", #call, result, after); \
    } while (0)

static void results(void) {
    const struct timespec past = {1, 0}, malformed = {0, -1}, soon = from_now(5000);
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    uint32_t word = 1;
    SHOW(mtx_trylock(&standard));
    SHOW(mtx_trylock(&standard));
    SHOW(mtx_timedlock(&standard, &past));
    SHOW(mtx_timedlock(&standard, &malformed));
    SHOW(cnd_timedwait(&standard_changed, &standard, &soon));
    SHOW(cnd_timedwait(&standard_changed, &standard, &malformed));
    SHOW(cnd_signal(&standard_changed));
    SHOW(cnd_broadcast(&standard_changed));
    SHOW(mtx_unlock(&standard));
    SHOW(pthread_cond_wait(&changed, &checked));
    SHOW(pthread_mutex_trylock(&checked));
    SHOW(pthread_cond_clockwait(&changed, &checked, CLOCK_PROCESS_CPUTIME_ID, &past));
    SHOW(syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 2, NULL, NULL, ~0U));
    SHOW(syscall(SYS_futex, NULL, FUTEX_WAIT_BITSET_PRIVATE, 2, NULL, NULL, ~0U));
    SHOW(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"retakes", retakes}, {"takings", takings}, {"results", results}};
    mtx_init(&standard, mtx_timed);
    cnd_init(&standard_changed);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            puts("lock_conditions: ok");
            return 0;
        }
    }
    return 2;
}
