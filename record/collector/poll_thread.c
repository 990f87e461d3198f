/* The thread that polls the samplers, and decides when the recording ends. */
#include <sys/eventfd.h>

#include "record/collector/state.h"
#include "record/collector/system.h"

enum {
    LONGEST_PAUSE = 20 * PTOP_NS_PER_MS,
    SLOW_READER_AFTER = 100 * PTOP_NS_PER_MS,
};

struct schedule {
    int64_t closes_at;
    int64_t reader_lag; /* rises while the sink is blocked, and falls while it is not */
};

static void watch_reader(struct ptop_collector *collector, struct schedule *schedule,
                         int64_t elapsed) {
    const bool is_blocked = collector->sink->ops->is_blocked(collector->sink);
    const int64_t lag = schedule->reader_lag + (is_blocked ? elapsed : -elapsed);
    schedule->reader_lag = PTOP_MAX(0, PTOP_MIN(lag, 2 * (int64_t)SLOW_READER_AFTER));
    collector->has_slow_reader = schedule->reader_lag >= SLOW_READER_AFTER;
}

static void send_heartbeats(const struct ptop_collector *collector) {
    const char *saved = collector->saved;
    const struct ptop_writer_status status = {collector->has_slow_reader, saved != NULL,
                                              saved && *saved ? saved : NULL,
                                              collector->named_until};
    for (uint32_t i = 0; i < collector->samplers.len; i++) {
        struct ptop_sampler *sampler = collector->samplers.at[i];
        if (sampler->ops->heartbeat)
            sampler->ops->heartbeat(sampler, &status);
    }
}

static bool poll_samplers(struct ptop_collector *collector, enum ptop_round_kind kind,
                          struct ptop_error *err) {
    struct ptop_round *round = &collector->round;
    round->kind = kind;
    round->next_poll = round->now + LONGEST_PAUSE;
    round->watched.len = 0;
    TRY(ptop_round_wake_on(round, collector->alarm, err));
    for (round->sampler = 0; round->sampler < collector->samplers.len; round->sampler++) {
        struct ptop_sampler *sampler = collector->samplers.at[round->sampler];
        const bool polled = sampler->ops->poll(sampler, round, err);
        ptop_round_send(round);
        TRY(polled);
    }
    return true;
}

static bool run_round(struct ptop_collector *collector, struct schedule *schedule,
                      struct ptop_error *err) {
    struct ptop_round *round = &collector->round;
    const int64_t before = round->now;
    round->now = ptop_now();
    watch_reader(collector, schedule, round->now - before);
    if (ptop_queue_bytes(&collector->queue) == 0)
        collector->named_until = before;
    send_heartbeats(collector);
    if (round->now >= schedule->closes_at)
        ptop_collector_end(collector, PTOP_END_OF_DURATION);
    round->root_has_ended |= collector->root_status >= 0;
    const bool is_open = round->now >= round->opens_at;
    TRY(poll_samplers(collector, is_open ? PTOP_ROUND_SAMPLING : PTOP_ROUND_DELAY, err));
    ptop_round_wake_at(round, is_open ? schedule->closes_at : round->opens_at);
    if (round->is_over)
        ptop_collector_end(collector, PTOP_END_OF_PROGRAM);
    return true;
}

/* The first of `watched` is the alarm. */
static void sleep_for(int64_t pause, struct pollfd *watched, nfds_t count) {
    const struct timespec timeout = ptop_timespec(PTOP_MAX(0, pause));
    if (ppoll(watched, count, &timeout, NULL) > 0 && watched[0].revents)
        eventfd_read(watched[0].fd, &(eventfd_t){0});
}

static void end_rounds(struct ptop_collector *collector, bool is_sound) {
    struct ptop_round *round = &collector->round;
    struct ptop_ending *ending = &round->ending;
    ending->time = round->now;
    for (uint32_t i = 0; i < collector->samplers.len; i++)
        if (collector->samplers.at[i]->ops->stop)
            collector->samplers.at[i]->ops->stop(collector->samplers.at[i]);
    round->now = ptop_now();
    collector->poll_has_failed =
        !is_sound || !poll_samplers(collector, PTOP_ROUND_LAST, &collector->poll_failure);
    ending->cause = collector->poll_has_failed ? PTOP_END_BY_FAILURE : collector->end_cause;
    if (collector->root_status >= 0) {
        ending->fate = PTOP_ROOT_HAS_STATUS;
        ending->wait_status = collector->root_status;
    }
    ptop_queue_mark(&collector->queue, PTOP_MILESTONE_END);
}

void *ptop_poll_thread(void *argument) {
    struct ptop_collector *collector = argument;
    const struct ptop_record_options *options = &collector->options;
    struct ptop_round *round = &collector->round;
    round->now = ptop_now();
    round->opens_at = ptop_time_add(round->now, options->delay);
    round->has_delay = options->delay != 0;
    round->ignores_python = options->ignores_python;
    struct schedule schedule = {0};
    schedule.closes_at =
        options->duration ? ptop_time_add(round->opens_at, options->duration) : INT64_MAX;
    bool is_sound;
    while ((is_sound = run_round(collector, &schedule, &collector->poll_failure)) &&
           !collector->must_end)
        sleep_for(round->next_poll - ptop_now(), round->watched.at, round->watched.len);
    end_rounds(collector, is_sound);

    /* A program that waits for its capture gives up if the collector stops responding. */
    while (!collector->is_closed) {
        send_heartbeats(collector);
        sleep_for(LONGEST_PAUSE, &(struct pollfd){.fd = collector->alarm, .events = POLLIN}, 1);
    }
    send_heartbeats(collector);
    eventfd_write(collector->finished, 1);
    return NULL;
}
