#include "record/target/preload/ticks.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/target/libc.h"
#include "record/target/preload/session.h"

/* The calling thread's clocks, as Linux numbers them. Each tick of the kernel goes, whole, to the
 * user or the system time of the thread that it finds, so these two count ticks. */
enum { CLOCK_USER_AND_SYSTEM = -4, CLOCK_USER = -3 };

enum { UNSHARE_DESCRIPTORS = 2 }; /* CLOSE_RANGE_UNSHARE, which old headers lack */

/* Nanoseconds before the first period, which mostly go to starting the ticks. Without them that
 * period could be very short, and it repeats for as long as the thread is in the kernel. */
enum { LEAD_IN = 50000 };

static const char timer_mark;

/* A copy that another thread can reach, even when its owner has ended without a word. */
static struct listed_ticks {
    atomic_bool is_taken;
    bool has_timer;
    int timer;
    void *perf_page;
} listed[PTOP_SLOT_COUNT];
static atomic_uint listed_count; /* no later entry was ever taken */

static struct listed_ticks *take_entry(void) {
    for (unsigned i = 0; i < PTOP_SLOT_COUNT; i++) {
        if (listed[i].is_taken || atomic_exchange(&listed[i].is_taken, true))
            continue;
        for (unsigned count = listed_count;
             count <= i && !atomic_compare_exchange_weak(&listed_count, &count, i + 1);)
            continue;
        return &listed[i];
    }
    return NULL;
}

static void stop_listed(struct listed_ticks *entry) {
    if (entry->perf_page)
        munmap(entry->perf_page, (size_t)getpagesize());
    if (entry->has_timer)
        syscall(SYS_timer_delete, entry->timer);
    entry->perf_page = NULL;
    entry->has_timer = false;
}

void ticks_stop_all(void) {
    for (unsigned i = 0; i < listed_count; i++)
        stop_listed(&listed[i]);
}

void ticks_forget_all(void) {
    memset(listed, 0, atomic_exchange(&listed_count, 0) * sizeof *listed);
}

struct perf_request {
    struct ticks *ticks;
    pid_t thread;
};

/* The mapping holds the event open, so the descriptor can go. */
static void open_perf(const struct perf_request *request) {
    const uint64_t first = request->ticks->first_period;
    const struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                          .size = sizeof event,
                                          .config = PERF_COUNT_SW_TASK_CLOCK,
                                          .sample_period = first ? first : session.period,
                                          .exclude_kernel = 1,
                                          .exclude_hv = 1};
    const int descriptor =
        (int)syscall(SYS_perf_event_open, &event, request->thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return;
    const struct f_owner_ex owner = {F_OWNER_TID, request->thread};
    request->ticks->perf_descriptor = descriptor;
    if (fcntl(descriptor, F_SETSIG, TICK_SIGNAL) == 0 &&
        fcntl(descriptor, F_SETOWN_EX, &owner) == 0 && fcntl(descriptor, F_SETFL, O_ASYNC) == 0) {
        void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);
        request->ticks->perf_page = page == MAP_FAILED ? NULL : page;
    }
    syscall(SYS_close, descriptor);
}

static int open_perf_apart(void *request) {
    if (syscall(SYS_close_range, 0, ~0U, UNSHARE_DESCRIPTORS) == 0 || unshare(CLONE_FILES) == 0)
        open_perf(request);
    return 0;
}

static bool may_use_perf(void) {
    /* A filter that the collector did not try perf under may kill for it. */
    return session.arena->may_use_perf &&
           (session.arena->is_under_seccomp || prctl(PR_GET_SECCOMP) <= 0);
}

static void start_perf(struct ticks *ticks, pid_t thread, void *spare_stack) {
    /* A descriptor of ours, however brief, would take a number that another thread expects. So a
     * thread with a table of its own opens it, while this one stands still. */
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_VFORK;
    struct perf_request request = {ticks, thread};
    if (spare_stack)
        clone(open_perf_apart, spare_stack, flags, &request);
    else
        open_perf(&request);
}

static void start_timer(struct ticks *ticks, pid_t thread) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&timer_mark,
                             ._sigev_un._tid = thread};
    /* Due at every tick, so that a thread which lives for less than one has its fair chance. */
    const struct itimerspec always = {{.tv_nsec = 1000}, {.tv_nsec = 1000}};
    ticks->has_timer =
        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &ticks->timer) == 0;
    if (ticks->has_timer)
        syscall(SYS_timer_settime, ticks->timer, 0, &always, NULL);
}

static uint64_t system_time(uint64_t *user) {
    /* In this order, a tick between the two cannot pass for system time. */
    const uint64_t all = clock_nanoseconds(CLOCK_USER_AND_SYSTEM);
    *user = clock_nanoseconds(CLOCK_USER);
    return all > *user ? all - *user : 0;
}

/* Multiples of the golden ratio spread more evenly than random numbers. Thread ids would not do as
 * the count: a sampled thread uses up one more of them, so each sample would steer the next. */
static uint64_t choose_first_period(void) {
    enum { FRACTION_BITS = 16 };
    const uint32_t turn = (uint32_t)session.arena->root_pid + session.arena->first_periods++;
    const uint32_t fraction = turn * UINT32_C(0x9e3779b9) >> (32 - FRACTION_BITS);
    return LEAD_IN + (session.period * fraction >> FRACTION_BITS);
}

static void start(struct ticks *ticks, void *spare_stack, bool defers_perf) {
    const pid_t thread = gettid();
    *ticks = (struct ticks){.perf_descriptor = -1, .listed = take_entry()};
    if (!ticks->listed)
        return;
    ticks->last_system_time = system_time(&ticks->last_user_time);
    start_timer(ticks, thread);
    ticks->first_period = choose_first_period();
    ticks->awaits_perf = defers_perf && ticks->has_timer && session.arena->may_use_perf;
    if (!ticks->awaits_perf && may_use_perf())
        start_perf(ticks, thread, spare_stack);
    ticks->first_descriptor = ticks->perf_descriptor;
    ticks->first_period = ticks->perf_page ? ticks->first_period : 0;
    /* As though the rest of a whole period had gone before. */
    ticks->cpu_at_start =
        clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) -
        (ticks->first_period ? LEAD_IN + session.period - ticks->first_period : 0);
    ticks->listed->perf_page = ticks->perf_page;
    ticks->listed->timer = ticks->timer;
    ticks->listed->has_timer = ticks->has_timer;
}

void ticks_start(struct ticks *ticks, void *spare_stack) {
    start(ticks, spare_stack, false);
}

void ticks_start_timer_first(struct ticks *ticks) {
    start(ticks, NULL, true);
}

void ticks_stop(struct ticks *ticks) {
    struct listed_ticks *entry = __atomic_exchange_n(&ticks->listed, NULL, __ATOMIC_SEQ_CST);
    if (entry) {
        stop_listed(entry);
        entry->is_taken = false;
    }
    ticks->perf_page = NULL;
    ticks->has_timer = ticks->awaits_perf = false;
}

enum tick_clock ticks_clock(const struct ticks *ticks, const siginfo_t *info) {
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark)
        return TICK_TIMER;
    const bool is_perf =
        info->si_code == POLL_IN && ticks->perf_descriptor >= 0 &&
        (info->si_fd == ticks->perf_descriptor || info->si_fd == ticks->first_descriptor);
    return is_perf ? TICK_PERF : TICK_NONE;
}

static uint64_t cpu_time(const struct ticks *ticks) {
    return clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - ticks->cpu_at_start;
}

bool ticks_first_period_is_over(const struct ticks *ticks, const siginfo_t *info) {
    if (ticks->awaits_perf)
        return ticks_clock(ticks, info) == TICK_TIMER;
    return ticks->first_period && ticks->perf_page &&
           (ticks_clock(ticks, info) == TICK_PERF || cpu_time(ticks) >= LEAD_IN + session.period);
}

/* A period cannot be changed without a descriptor, so this takes a new event. */
void ticks_begin_whole_periods(struct ticks *ticks, void *spare_stack) {
    if (ticks->perf_page)
        munmap(ticks->perf_page, (size_t)getpagesize());
    ticks->perf_page = NULL;
    ticks->first_period = 0;
    ticks->awaits_perf = false;
    if (may_use_perf())
        start_perf(ticks, gettid(), spare_stack);
    ticks->listed->perf_page = ticks->perf_page;
}

/* The timer is due at every tick of the kernel, so several ticks of user time without it mean that
 * the signal was blocked. That time belongs to other code, and the collector accounts for it. */
static void skip_blocked_time(struct ticks *ticks, uint64_t user, uint64_t system) {
    enum { MOST_SILENT_TICKS = 3 };
    const uint64_t silence = user - ticks->last_user_time;
    ticks->last_user_time = user;
    if (silence <= MOST_SILENT_TICKS * session.tick)
        return;
    const uint64_t used = cpu_time(ticks), weighed = ticks->perf_weight + ticks->timer_weight;
    if (used > weighed + session.period)
        ticks->cpu_at_start += used - weighed - session.period;
    ticks->last_system_time = system;
}

/* Under a hypervisor the event and the thread's clock drift apart, either way. The clock is what
 * the program sees, so ticks that run ahead of it are let go, and a slight lag is made up. */
static uint64_t weigh_perf(struct ticks *ticks) {
    /* System time waits for a tick of the kernel to find it; do not take that away. */
    enum { TICKS_LEFT_FOR_SYSTEM_TIME = 4, MOST_MADE_UP = 2 };
    const uint64_t used = cpu_time(ticks);
    /* The first period ended in the kernel, and this is a repeat of it. */
    if (ticks->first_period && used > LEAD_IN + session.period + ticks->first_period * 3 / 4)
        return 0;
    if (used < ticks->perf_weight + session.period / 2)
        return 0;
    const uint64_t expected = ticks->perf_weight + ticks->timer_weight + session.period +
                              TICKS_LEFT_FOR_SYSTEM_TIME *
                                  (session.period > session.tick ? session.period : session.tick);
    uint64_t missed = used > expected ? (used - expected) / session.period : 0;
    if (missed > MOST_MADE_UP) {
        ticks->cpu_at_start += missed * session.period;
        missed = 0;
    }
    ticks->perf_weight += (1 + missed) * session.period;
    return (1 + missed) * session.period;
}

/* Ticks can fall in step with the event's own signals, and find the kernel every time. So they too
 * are held to the thread's clock. */
static uint64_t weigh_system_time(struct ticks *ticks, uint64_t now, bool is_leaving_kernel) {
    const uint64_t before = ticks->last_system_time;
    if (now <= before)
        return 0;
    ticks->last_system_time = now;
    ticks->system_time_owed += now - before;
    /* A whole tick of system time outside a system call was a page fault, taken just here. */
    if ((!is_leaving_kernel && now - before < session.tick * 3 / 4) ||
        (session.period > session.tick && ticks->system_time_owed < session.period))
        return 0;
    const uint64_t owed = ticks->system_time_owed, most = cpu_time(ticks) + session.tick;
    const uint64_t weighed = ticks->perf_weight + ticks->timer_weight;
    ticks->system_time_owed = 0;
    if (weighed + session.tick / 2 > most)
        return 0;
    return owed < most - weighed ? owed : most - weighed;
}

static uint64_t weigh_all_time(struct ticks *ticks) {
    /* A thread that lives for half a tick meets one half of the time, so the first counts in full.
     */
    const uint64_t used = cpu_time(ticks), weighed = ticks->perf_weight + ticks->timer_weight;
    uint64_t owed = used > weighed ? used - weighed : 0;
    if (weighed == 0 && owed < session.tick && session.period <= session.tick) {
        ticks->cpu_at_start -= session.tick - owed;
        owed = session.tick;
    }
    return session.period <= session.tick || owed + session.tick / 2 >= session.period ? owed : 0;
}

uint64_t ticks_weigh(struct ticks *ticks, enum tick_clock source, bool is_leaving_kernel) {
    if (source == TICK_PERF)
        return weigh_perf(ticks);
    uint64_t user;
    const uint64_t system = system_time(&user);
    skip_blocked_time(ticks, user, system);
    /* This sample stands for a whole tick, so the event's are let go until that has passed. */
    if (ticks->awaits_perf) {
        ticks->last_system_time = system;
        return ticks->perf_weight = session.tick;
    }
    const uint64_t weight = ticks->perf_page ? weigh_system_time(ticks, system, is_leaving_kernel)
                                             : weigh_all_time(ticks);
    ticks->timer_weight += weight;
    return weight;
}
