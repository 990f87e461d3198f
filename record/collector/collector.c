#include "record/collector/collector.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "record/collector/facts.h"

#include "record/collector/state.h"
#include "record/collector/system.h"

static bool open_event(int *out, struct ptop_error *err) {
    *out = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *out >= 0 || PTOP_FAIL_SYSTEM(err, "create an eventfd");
}

static bool prepare(struct ptop_collector *collector, const char *command, struct ptop_error *err) {
    const struct ptop_record_options *options = &collector->options;
    TRY(open_event(&collector->alarm, err) && open_event(&collector->finished, err));
    TRY(ptop_profile_new(&collector->profile, err));
    collector->outcome.profile = collector->profile;
    TRY(ptop_dispatch_open(&collector->dispatch, collector->profile, options, &collector->outcome,
                           err));
    return ptop_describe_start(collector->profile, command, options, err);
}

bool ptop_collector_new(const struct ptop_record_options *options, const char *command,
                        struct ptop_sink *sink, struct ptop_collector **out,
                        struct ptop_error *err) {
    if (!PTOP_NEW(*out, 1, err)) {
        sink->ops->free(sink);
        return false;
    }
    struct ptop_collector *collector = *out;
    collector->options = *options;
    collector->sink = sink;
    collector->root_status = collector->alarm = collector->finished = -1;
    collector->round.queue = &collector->queue;
    ptop_queue_init(&collector->queue);
    if (prepare(collector, command, err))
        return true;
    ptop_collector_free(collector);
    *out = NULL;
    return false;
}

bool ptop_collector_add_sampler(struct ptop_collector *collector, struct ptop_sampler *sampler,
                                struct ptop_error *err) {
    if (PTOP_PUSH(&collector->samplers, err, sampler))
        return true;
    sampler->ops->free(sampler);
    return false;
}

void ptop_collector_free(struct ptop_collector *collector) {
    if (!collector)
        return;
    for (uint32_t i = collector->samplers.len; i-- > 0;)
        collector->samplers.at[i]->ops->free(collector->samplers.at[i]);
    free(collector->samplers.at);
    collector->sink->ops->free(collector->sink);
    ptop_dispatch_free(&collector->dispatch);
    ptop_profile_free(collector->profile);
    free(collector->outcome.self_time.at);
    ptop_round_free(&collector->round);
    ptop_queue_free(&collector->queue);
    ptop_close(&collector->alarm);
    ptop_close(&collector->finished);
    free(collector);
}

bool ptop_collector_start(struct ptop_collector *collector, int32_t root_pid,
                          struct ptop_error *err) {
    for (uint32_t i = 0; i < collector->samplers.len; i++) {
        struct ptop_sampler *sampler = collector->samplers.at[i];
        TRY(!sampler->ops->start ||
            sampler->ops->start(sampler, root_pid, collector->profile, err));
    }
    TRY(collector->sink->ops->start(collector->sink, collector->profile, root_pid, err));
    if ((errno = pthread_create(&collector->writer_thread, NULL, ptop_writer_thread, collector)) !=
        0)
        return PTOP_FAIL_SYSTEM(err, "start a thread");
    if ((errno = pthread_create(&collector->poll_thread, NULL, ptop_poll_thread, collector)) == 0)
        return true;
    (void)PTOP_FAIL_SYSTEM(err, "start a thread");
    ptop_queue_mark(&collector->queue, PTOP_MILESTONE_END);
    pthread_join(collector->writer_thread, NULL);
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
    eventfd_write(collector->alarm, 1);
}

void ptop_collector_interrupt(struct ptop_collector *collector) {
    ptop_collector_end(collector,
                       collector->options.pid_count ? PTOP_END_BY_DETACHING : PTOP_END_BY_SIGNAL);
}

void ptop_collector_discard(struct ptop_collector *collector) {
    collector->is_discarded = true;
    ptop_collector_end(collector, PTOP_END_OF_PROGRAM);
}

int ptop_collector_finished(const struct ptop_collector *collector) {
    return collector->finished;
}

const struct ptop_outcome *ptop_collector_join(struct ptop_collector *collector) {
    pthread_join(collector->poll_thread, NULL);
    pthread_join(collector->writer_thread, NULL);
    return &collector->outcome;
}
