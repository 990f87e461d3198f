#include "record/collector/collector.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "record/collector/facts.h"
#include "record/collector/procfs.h"
#include "record/collector/state.h"
#include "record/collector/system.h"

static bool open_event(int *out, struct ptop_error *err) {
    *out = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *out >= 0 || PTOP_FAIL_SYSTEM(err, "create an eventfd");
}

static void furnish_arena(const struct ptop_collector *collector) {
    struct ptop_arena *arena = collector->shared.arena;
    arena->period = PTOP_NS_PER_S / collector->options.frequency;
    arena->watcher_pid = collector->options.wants_wall ? getpid() : 0;
    arena->may_use_perf = !collector->probe.refusal;
    arena->is_under_seccomp = collector->probe.is_under_seccomp;
    arena->root_waits = collector->follows_survivors;
    arena->state = collector->options.delay ? PTOP_RECORDING_WAITING : PTOP_RECORDING_RUNNING;
    arena->heartbeat = (uint64_t)ptop_now();
}

/* Batches of megabytes come and go many times a second. By default glibc gives their pages back
 * each time, and faulting them in again costs more than filling them. */
static void keep_heap_warm(void) {
    enum { WARM_BYTES = 16 << 20 };
    mallopt(M_MMAP_THRESHOLD, WARM_BYTES);
    mallopt(M_TOP_PAD, WARM_BYTES);
}

static bool prepare(struct ptop_collector *collector, const struct ptop_target *target,
                    struct ptop_error *err) {
    const struct ptop_record_options *options = &collector->options;
    keep_heap_warm();
    TRY(ptop_shared_open(&collector->shared, err));
    TRY(ptop_output_open(&collector->output, options, target->program, err));
    TRY(ptop_join_socket_open(&collector->join_socket, err));
    TRY(open_event(&collector->alarm, err) && open_event(&collector->finished, err));
    collector->probe = ptop_probe_perf();
    if (target->pid != 0)
        collector->root_pidfd = ptop_process_open(target->pid);
    furnish_arena(collector);

    TRY(ptop_profile_new(&collector->profile, err));
    collector->outcome.profile = collector->profile;
    TRY(ptop_dispatch_open(&collector->dispatch, collector->profile, options, &collector->outcome,
                           err));
    return ptop_describe_start(collector->profile, target->command, options, &collector->probe,
                               err);
}

bool ptop_collector_new(const struct ptop_record_options *options, const struct ptop_target *target,
                        struct ptop_collector **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    struct ptop_collector *collector = *out;
    collector->options = *options;
    collector->follows_survivors = target->pid != 0;
    collector->root_status = collector->root_pidfd = collector->alarm = collector->finished = -1;
    collector->probe.event = collector->join_socket.listener = collector->output.descriptor = -1;
    collector->drain.shared = &collector->shared;
    collector->drain.queue = &collector->queue;
    ptop_queue_init(&collector->queue);
    if (prepare(collector, target, err))
        return true;
    ptop_collector_free(collector);
    *out = NULL;
    return false;
}

void ptop_collector_free(struct ptop_collector *collector) {
    if (!collector)
        return;
    ptop_writer_free(collector->writer);
    ptop_output_abandon(&collector->output);
    ptop_dispatch_free(&collector->dispatch);
    ptop_profile_free(collector->profile);
    free(collector->outcome.self_time.at);
    ptop_blocked_sampler_free(&collector->blocked);
    ptop_drain_free(&collector->drain);
    ptop_queue_free(&collector->queue);
    ptop_join_socket_close(&collector->join_socket);
    ptop_shared_close(&collector->shared);
    ptop_close(&collector->probe.event);
    ptop_close(&collector->root_pidfd);
    ptop_close(&collector->alarm);
    ptop_close(&collector->finished);
    free(collector);
}

const char *ptop_collector_address(const struct ptop_collector *collector) {
    return collector->join_socket.address;
}

const struct ptop_output *ptop_collector_output(const struct ptop_collector *collector) {
    return &collector->output;
}

const char *ptop_collector_perf_refusal(const struct ptop_collector *collector) {
    return collector->probe.refusal;
}

bool ptop_collector_start(struct ptop_collector *collector, int32_t root_pid,
                          struct ptop_error *err) {
    collector->shared.arena->root_pid = root_pid;
    collector->root_pid = collector->drain.processes.root_pid = root_pid;
    /* What is to be replaced stays until there is something to put in its place. */
    if (collector->output.kind != PTOP_OUTPUT_OCCUPIED)
        TRY(ptop_collector_open_writer(collector, err));
    if ((errno = pthread_create(&collector->worker, NULL, ptop_writer_thread, collector)) != 0)
        return PTOP_FAIL_SYSTEM(err, "start a thread");
    if ((errno = pthread_create(&collector->poller, NULL, ptop_poll_thread, collector)) == 0)
        return true;
    (void)PTOP_FAIL_SYSTEM(err, "start a thread");
    ptop_queue_mark(&collector->queue, PTOP_MILESTONE_END);
    pthread_join(collector->worker, NULL);
    return false;
}

void ptop_collector_end(struct ptop_collector *collector, enum ptop_end_cause cause) {
    if (collector->must_end)
        return;
    collector->end_cause = cause;
    collector->must_end = true;
    eventfd_write(collector->alarm, 1);
}

void ptop_collector_root_ended(struct ptop_collector *collector, int wait_status) {
    collector->root_status = wait_status;
    ptop_collector_end(collector, PTOP_END_OF_PROGRAM);
}

void ptop_collector_interrupt(struct ptop_collector *collector) {
    ptop_collector_end(collector, PTOP_END_BY_SIGNAL);
}

bool ptop_collector_has_written(const struct ptop_collector *collector) {
    return collector->has_written;
}

int ptop_collector_finished(const struct ptop_collector *collector) {
    return collector->finished;
}

const struct ptop_outcome *ptop_collector_join(struct ptop_collector *collector) {
    pthread_join(collector->poller, NULL);
    pthread_join(collector->worker, NULL);
    return &collector->outcome;
}
