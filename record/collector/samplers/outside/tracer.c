#include "record/collector/samplers/outside/tracer.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "record/collector/procfs.h"
#include "record/collector/python/reader.h"
#include "record/collector/samplers/outside/stack_tops.h"
#include "record/collector/samplers/outside/tracee.h"
#include "record/collector/system.h"

enum {
    UNKNOWN_STACK_BYTES = 64 << 10,
    MOST_LOOKS_SKIPPED = 16, /* of a thread that has not run for a while */
    /* A thread that runs in bursts is seldom caught, and then stands for several intervals. */
    MOST_INTERVALS_IN_SAMPLE = 32,
    /* Another tracer, or an exec of a setuid file, may be in the way for a moment. */
    REFUSALS_TO_GIVE_UP = 50,
    NAP = 30 * PTOP_NS_PER_US,
    TIME_TO_STOP = 200 * PTOP_NS_PER_US,
};

struct traced_thread {
    int32_t pid, tid; /* a pid of 0: drop it once it is let go */
    int64_t weighed;  /* the CPU time that samples stand for */
    int64_t cpu_time; /* at the last look */
    uint64_t turns;   /* on a processor, at the last look */
    int64_t sleeps;   /* when they were last read, and our own stops since */
    uint32_t idle_looks, refusals;
    bool is_seized;
    struct ptop_unfinished_call call;
};

struct tracer {
    struct ptop_tracer_ring *ring;
    int64_t interval;
    uint32_t looks;
    cpu_set_t processors; /* that it may use */
    PTOP_ARRAY(struct traced_thread) threads;
    struct ptop_stack_tops tops;
    struct ptop_python_reader python;
};

/* The time is negative if the thread has gone. */
static int64_t read_cpu_time(const struct traced_thread *thread, uint64_t *turns) {
    struct ptop_proc_line counts;
    struct ptop_task_stat stat;
    char *rest;
    ptop_thread_read_line(thread->pid, thread->tid, "schedstat", &counts);
    const int64_t exact = strtoll(counts.text, &rest, 10);
    (void)strtoull(rest, &rest, 10);
    *turns = strtoull(rest, NULL, 10);
    return exact ? exact
           : ptop_task_stat_read(thread->pid, thread->tid, &stat)
               ? stat.user_time + stat.system_time
               : -1;
}

/* A thread that has been woken shows as running while it still waits for a processor. Its sample
 * would charge CPU time to the call in which it slept. */
static bool was_only_woken(struct traced_thread *thread) {
    uint64_t turns;
    thread->sleeps++;
    if (!ptop_tracee_may_have_slept(thread->tid) || read_cpu_time(thread, &turns) < 0 ||
        turns == thread->turns)
        return false;
    const int64_t expected = thread->sleeps;
    thread->sleeps = ptop_process_status_number(thread->tid, "voluntary_ctxt_switches:");
    return thread->sleeps > expected;
}

static struct traced_thread *find(const struct tracer *tracer, int32_t tid) {
    for (uint32_t i = 0; i < tracer->threads.len; i++)
        if (tracer->threads.at[i].tid == tid)
            return &tracer->threads.at[i];
    return NULL;
}

/* False once the collector has gone. */
static bool take_orders(struct tracer *tracer, int orders) {
    struct ptop_tracer_order order;
    ssize_t got;
    while ((got = read(orders, &order, sizeof order)) == sizeof order) {
        struct traced_thread *known = find(tracer, order.tid),
                             added = {order.pid, .tid = order.tid};
        if (known) {
            known->pid = order.pid;
        } else if (order.pid != 0) {
            added.weighed = added.cpu_time = read_cpu_time(&added, &added.turns);
            TRY(PTOP_PUSH(&tracer->threads, &(struct ptop_error){0}, added));
        }
    }
    return got < 0 && errno == EAGAIN;
}

static bool answer_stops(struct tracer *tracer);

/* Whether every thread has been let go. */
static bool await_stops(struct tracer *tracer) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGCHLD);
    sigtimedwait(&stops, NULL, &(struct timespec){0});
    if (!answer_stops(tracer))
        return true;
    sigtimedwait(&stops, NULL, &(struct timespec){.tv_nsec = TIME_TO_STOP});
    return !answer_stops(tracer);
}

/* A request to stop takes microseconds to reach another processor, and a system call made in that
 * time would get the sample. A timer interrupts any instruction alike. So the tracer naps on the
 * thread's own processor, and by waking takes that over. It may have to wait there, so no other
 * thread may be waiting for it; and a real-time thread would never make way. */
static void preempt(struct tracer *tracer, int32_t tid, uint32_t processor) {
    const int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;
    if ((policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE) ||
        !await_stops(tracer))
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(processor, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return;
    nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
    sched_setaffinity(0, sizeof tracer->processors, &tracer->processors);
}

static bool is_running(const struct traced_thread *thread, struct ptop_task_stat *stat) {
    return ptop_task_stat_read(thread->pid, thread->tid, stat) && stat->state == 'R';
}

/* Only a thread that is running is stopped: a stop would wake one that waits. */
static void look_at(struct tracer *tracer, struct traced_thread *thread) {
    struct ptop_task_stat stat;
    const uint32_t stride =
        PTOP_MIN(1 + thread->idle_looks / MOST_LOOKS_SKIPPED, MOST_LOOKS_SKIPPED);
    if ((tracer->looks + (uint32_t)thread->tid) % stride != 0)
        return;
    const int64_t before = thread->cpu_time;
    thread->cpu_time = read_cpu_time(thread, &thread->turns);
    thread->pid = thread->cpu_time < 0 ? 0 : thread->pid;
    thread->idle_looks = thread->cpu_time == before ? thread->idle_looks + 1 : 0;
    if (thread->cpu_time - thread->weighed < tracer->interval / 2 || thread->idle_looks > 1 ||
        !is_running(thread, &stat))
        return;
    preempt(tracer, thread->tid, stat.processor);
    if (!is_running(thread, &stat))
        return;
    thread->is_seized = ptrace(PTRACE_SEIZE, thread->tid, NULL, (void *)PTRACE_O_TRACESYSGOOD) == 0;
    if (thread->is_seized) {
        ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
        thread->refusals = 0;
    } else if (errno != ESRCH && ++thread->refusals == REFUSALS_TO_GIVE_UP) {
        tracer->ring->refusal = errno;
        tracer->ring->refused_threads++;
        thread->pid = 0;
    }
}

static void look_around(struct tracer *tracer) {
    tracer->looks++;
    for (uint32_t i = tracer->threads.len; i-- > 0;) {
        struct traced_thread *thread = &tracer->threads.at[i];
        if (!thread->is_seized && thread->pid == 0)
            *thread = tracer->threads.at[--tracer->threads.len];
        else if (!thread->is_seized)
            look_at(tracer, thread);
    }
}

/* A record never wraps. NULL if there is no room; else *head is where the record begins. */
static struct ptop_tracer_sample *reserve(struct ptop_tracer_ring *ring, uint64_t size,
                                          uint64_t *head) {
    const uint64_t position = ring->head % sizeof ring->bytes;
    const uint64_t unused =
        position + size > sizeof ring->bytes ? sizeof ring->bytes - position : 0;
    *head = ring->head + unused;
    if (*head + size - ring->tail > sizeof ring->bytes)
        return NULL;
    if (unused)
        memset(ring->bytes + position, 0, sizeof(uint32_t));
    return (void *)(ring->bytes + *head % sizeof ring->bytes);
}

static void take_sample(struct tracer *tracer, struct traced_thread *thread) {
    struct ptop_tracer_sample sample = {.pid = thread->pid,
                                        .tid = thread->tid,
                                        .time = ptop_now(),
                                        .weight =
                                            PTOP_MIN(thread->cpu_time - thread->weighed,
                                                     MOST_INTERVALS_IN_SAMPLE * tracer->interval)};
    if (thread->pid == 0 || was_only_woken(thread) ||
        !ptop_stopped_registers(thread->tid, sample.registers))
        return;
    thread->weighed = thread->cpu_time;
    const uint64_t sp = sample.registers[PTOP_OWN_MACHINE->sp],
                   known = ptop_stack_bytes_above(&tracer->tops, thread->pid, sp);
    const size_t wanted = known ? known : UNKNOWN_STACK_BYTES;
    const struct ptop_python_stack *python =
        ptop_python_read(&tracer->python, thread->pid, thread->tid, PTOP_THREAD_STANDS_STILL);
    const uint32_t python_bytes = python ? python->size : 0;
    uint64_t head;
    struct ptop_tracer_sample *place =
        reserve(tracer->ring, sizeof sample + wanted + python_bytes, &head);
    if (!place) {
        tracer->ring->dropped++;
        return;
    }
    const struct iovec local = {place + 1, wanted}, remote = {(void *)(uintptr_t)sp, wanted};
    const ssize_t got = process_vm_readv(thread->tid, &local, 1, &remote, 1, 0);
    sample.stack_bytes = (uint32_t)PTOP_MAX(got, 0) / 8 * 8;
    sample.size = (uint32_t)sizeof sample + sample.stack_bytes + python_bytes;
    if (python)
        memcpy((uint8_t *)(place + 1) + sample.stack_bytes, python, python_bytes);
    *place = sample;
    tracer->ring->head = head + sample.size;
}

/* Handles each pending ptrace stop. False once no thread is traced. */
static bool answer_stops(struct tracer *tracer) {
    int status;
    pid_t tid;
    while ((tid = waitpid(-1, &status, __WALL | WNOHANG)) > 0) {
        /* A thread that calls exec takes the id of the main thread, which may be unknown here. */
        struct traced_thread unknown = {0}, *known = find(tracer, tid),
                             *thread = known ? known : &unknown;
        if (!WIFSTOPPED(status)) {
            *thread = (struct traced_thread){.tid = tid};
        } else if (status >> 8 == (SIGTRAP | PTRACE_EVENT_STOP << 8) &&
                   thread->call.state == PTOP_CALL_FINISHED) {
            take_sample(tracer, thread);
            thread->is_seized = !ptop_tracee_leave_interrupt(tid, &thread->call);
        } else {
            thread->is_seized = !ptop_tracee_leave_stop(tid, status, &thread->call);
        }
    }
    return tid == 0;
}

/* The tracer must not hold the capture's lock, a pipe or the terminal. */
static void close_all_but(int kept) {
    struct ptop_pids open_ones = {0};
    (void)ptop_proc_list_numbers("/proc/self/fd", &open_ones, &(struct ptop_error){0});
    for (uint32_t i = 0; i < open_ones.len; i++)
        if (open_ones.at[i] != kept)
            close(open_ones.at[i]);
    free(open_ones.at);
}

_Noreturn void ptop_tracer_run(int orders, struct ptop_tracer_ring *ring, int64_t interval) {
    struct tracer tracer = {ring, .interval = interval};
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setsid();
    sched_getaffinity(0, sizeof tracer.processors, &tracer.processors);
    prctl(PR_SET_NAME, PTOP_TRACER_NAME);
    close_all_but(orders);
    fcntl(orders, F_SETFL, O_NONBLOCK);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct pollfd watched[] = {{signalfd(-1, &signals, SFD_NONBLOCK), POLLIN, 0},
                               {orders, POLLIN, 0}};
    unsigned seed = (unsigned)getpid();
    for (int64_t next_look = 0; watched[0].fd >= 0;) {
        (void)!read(watched[0].fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
        const bool is_tracing = answer_stops(&tracer);
        if (watched[1].fd >= 0 && !take_orders(&tracer, orders))
            watched[1].fd = -1;
        if (watched[1].fd < 0 && !is_tracing)
            break;
        if (watched[1].fd >= 0 && ptop_now() >= next_look) {
            look_around(&tracer);
            /* Jitter keeps the samples from running in lockstep with the program. */
            next_look = ptop_now() + interval / 2 + interval * (rand_r(&seed) % 1024) / 1024;
        }
        const struct timespec pause = ptop_timespec(PTOP_MAX(0, next_look - ptop_now()));
        ppoll(watched, PTOP_COUNT(watched),
              watched[1].fd >= 0 && tracer.threads.len ? &pause : NULL, NULL);
    }
    _exit(0);
}

/* When a tracer exits, the kernel detaches its threads without a stop. A seccomp filter may also
 * kill it. */
int ptop_tracer_try(int32_t pid) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(ptrace(PTRACE_SEIZE, pid, NULL, NULL) == 0 ? 0 : errno);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}
