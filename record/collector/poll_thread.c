/* The thread that admits programs, drains their rings, and decides when the recording ends. */
#include "record/collector/procfs.h"
#include "record/collector/state.h"
#include "record/collector/system.h"

enum {
    RUSHED_PAUSE = 1 * PTOP_NS_PER_MS,
    BUSY_PAUSE = 5 * PTOP_NS_PER_MS,
    IDLE_PAUSE = 20 * PTOP_NS_PER_MS,
    IDLE_AFTER = 100 * PTOP_NS_PER_MS,
    RUSHED_BYTES = PTOP_RING_BYTES / 32,
    /* A process may end before the child that it has just forked takes a slot. */
    LINGERING = 50 * PTOP_NS_PER_MS,
    SLOW_READER_AFTER = 100 * PTOP_NS_PER_MS,
    TIME_TO_JOIN = 1000 * PTOP_NS_PER_MS,
};

struct poller {
    struct ptop_collector *collector;
    int64_t now, opens_at, closes_at, last_activity;
    int64_t reader_lag; /* rises while the output is full, and falls while it is not */
    bool root_has_left, root_is_dead, has_asked_to_save;
};

static bool admit(struct poller *poller, struct ptop_error *err) {
    struct ptop_collector *collector = poller->collector;
    struct ptop_admitted admitted;
    ptop_join_socket_answer(&collector->join_socket, collector->shared.descriptor, &admitted);
    for (uint32_t i = 0; i < admitted.len; i++) {
        poller->last_activity = poller->now;
        TRY(ptop_processes_expect(&collector->drain.processes, admitted.pids[i], poller->now,
                                  INT64_MAX, err));
    }
    return true;
}

static bool expect_children(struct poller *poller, struct ptop_error *err) {
    struct ptop_buffer children = {0};
    ptop_process_children(poller->collector->root_pid, &children);
    struct ptop_text rest = ptop_buffer_text(&children), word;
    bool noted = true;
    for (uint64_t pid; noted && ptop_text_split(&rest, ' ', &word);)
        if (ptop_text_to_u64(word, &pid) && (pid_t)pid != getpid())
            noted = ptop_processes_expect(&poller->collector->drain.processes, (int32_t)pid,
                                          poller->now, poller->now + TIME_TO_JOIN, err);
    ptop_buffer_free(&children);
    return noted;
}

static bool root_has_ended(const struct ptop_collector *collector) {
    if (collector->root_pidfd < 0)
        return ptop_process_has_ended(collector->root_pid);
    return poll(&(struct pollfd){.fd = collector->root_pidfd, .events = POLLIN}, 1, 0) > 0;
}

static bool watch_root(struct poller *poller, struct ptop_error *err) {
    struct ptop_collector *collector = poller->collector;
    struct ptop_ending *ending = &collector->ending;
    if (poller->root_is_dead)
        return true;
    poller->root_is_dead = root_has_ended(collector);
    if (!poller->root_has_left && collector->shared.arena->root_is_leaving) {
        poller->root_has_left = true;
        ending->fate = PTOP_ROOT_LEFT;
        TRY(expect_children(poller, err));
        TRY(ptop_drain_round(&collector->drain, PTOP_ROUND_THOROUGH, poller->now, err));
    }
    if (!poller->root_is_dead)
        return true;
    collector->drain.processes.last_departure = poller->now;
    if (ptop_process_status(collector->root_pid, collector->root_pidfd, &ending->wait_status))
        ending->fate = PTOP_ROOT_HAS_STATUS;
    else if (!poller->root_has_left)
        ending->fate = PTOP_ROOT_VANISHED;
    return true;
}

/* For a program that started its own collector, and has no parent here to say when it ends. */
static bool follow_processes(struct poller *poller, struct ptop_error *err) {
    struct ptop_collector *collector = poller->collector;
    const struct ptop_processes *processes = &collector->drain.processes;
    TRY(watch_root(poller, err));
    if (!poller->root_has_left && !poller->root_is_dead)
        return true;
    if (ptop_processes_survivors(processes) == 0) {
        poller->last_activity = poller->now;
        if (poller->now - processes->last_departure >= LINGERING)
            ptop_collector_end(collector, PTOP_END_OF_PROGRAM);
    } else if (poller->root_has_left && !poller->has_asked_to_save) {
        poller->has_asked_to_save = true;
        ptop_queue_mark(&collector->queue, PTOP_MILESTONE_SAVE);
    }
    return true;
}

static void watch_reader(struct poller *poller, int64_t elapsed) {
    const struct ptop_collector *collector = poller->collector;
    struct pollfd output = {.fd = collector->output.descriptor, .events = POLLOUT};
    const int64_t lag = poller->reader_lag + (poll(&output, 1, 0) == 0 ? elapsed : -elapsed);
    poller->reader_lag = PTOP_MAX(0, PTOP_MIN(lag, 2 * (int64_t)SLOW_READER_AFTER));
    collector->shared.arena->has_slow_reader = poller->reader_lag >= SLOW_READER_AFTER;
}

static bool go_round(struct poller *poller, struct ptop_error *err) {
    struct ptop_collector *collector = poller->collector;
    const int64_t before = poller->now;
    poller->now = ptop_now();
    if (before != 0)
        watch_reader(poller, poller->now - before);
    collector->shared.arena->heartbeat = (uint64_t)poller->now;
    if (poller->now >= poller->opens_at) {
        collector->shared.arena->state = PTOP_RECORDING_RUNNING;
        poller->opens_at = INT64_MAX;
    }
    if (poller->now >= poller->closes_at)
        ptop_collector_end(collector, PTOP_END_OF_DURATION);
    TRY(admit(poller, err));
    TRY(ptop_drain_round(&collector->drain, PTOP_ROUND_ORDINARY, poller->now, err));
    if (collector->options.wants_wall)
        TRY(ptop_blocked_sampler_round(&collector->blocked, &collector->drain,
                                       ptop_blocked_sampler_interval(&collector->options), err));
    if (collector->drain.saw_activity)
        poller->last_activity = poller->now;
    return !collector->follows_survivors || follow_processes(poller, err);
}

static void rest(const struct poller *poller) {
    const struct ptop_collector *collector = poller->collector;
    const int64_t pause = collector->drain.fullest_ring >= RUSHED_BYTES      ? RUSHED_PAUSE
                          : poller->now - poller->last_activity < IDLE_AFTER ? BUSY_PAUSE
                                                                             : IDLE_PAUSE;
    const int64_t next_look =
        collector->options.wants_wall ? collector->blocked.next_look : INT64_MAX;
    const int64_t due = PTOP_MIN(PTOP_MIN(poller->opens_at, poller->closes_at), next_look);
    const struct timespec timeout = ptop_timespec(PTOP_MAX(0, PTOP_MIN(pause, due - ptop_now())));
    struct pollfd watched[PTOP_JOIN_CALLERS + 3] = {
        {.fd = collector->alarm, .events = POLLIN},
        {.fd = poller->root_is_dead ? -1 : collector->root_pidfd, .events = POLLIN}};
    ppoll(watched, 2 + ptop_join_socket_watch(&collector->join_socket, watched + 2), &timeout,
          NULL);
}

/* A root that waits for the file gives up on a collector that falls silent. */
static void beat_until_finished(const struct ptop_collector *collector) {
    struct pollfd finished = {.fd = collector->finished, .events = POLLIN};
    do
        collector->shared.arena->heartbeat = (uint64_t)ptop_now();
    while (poll(&finished, 1, IDLE_PAUSE / PTOP_NS_PER_MS) <= 0);
}

void *ptop_poll_thread(void *argument) {
    struct ptop_collector *collector = argument;
    const struct ptop_record_options *options = &collector->options;
    struct ptop_error *err = &collector->poller_failure;
    struct poller poller = {collector, .opens_at = ptop_time_add(ptop_now(), options->delay)};
    poller.closes_at =
        options->duration ? ptop_time_add(poller.opens_at, options->duration) : INT64_MAX;
    bool is_sound;
    while ((is_sound = go_round(&poller, err)) && !collector->must_end)
        rest(&poller);

    collector->shared.arena->state = PTOP_RECORDING_STOPPED;
    ptop_join_socket_close(&collector->join_socket);
    is_sound =
        is_sound && ptop_drain_round(&collector->drain, PTOP_ROUND_THOROUGH, ptop_now(), err);
    collector->poller_has_failed = !is_sound;
    struct ptop_ending *ending = &collector->ending;
    ending->cause = is_sound ? collector->end_cause : PTOP_END_BY_FAILURE;
    ending->time = poller.now;
    ending->survivors = ptop_processes_survivors(&collector->drain.processes);
    if (collector->root_status >= 0) {
        ending->fate = PTOP_ROOT_HAS_STATUS;
        ending->wait_status = collector->root_status;
    }
    ptop_queue_mark(&collector->queue, PTOP_MILESTONE_END);
    beat_until_finished(collector);
    return NULL;
}
