#include "record/top/probe.h"

#include <stdio.h>
#include <stdlib.h>

#include "record/collector/system.h"
#include "record/launch/samplers.h"
#include "record/top/hot_function.h"

enum {
    /* Neither is in step with the usual timers. A thread that is shorter than a period gets no
     * sample, so a server with a thread for each request needs the second. */
    LOW_FREQUENCY = 49,
    HIGH_FREQUENCY = 997,
    MOST_STACKS = 200000,
    MOST_THREADS = 20000,
};

struct probe_sink {
    struct ptop_sink sink;
    struct ptop_profile *profile;
    struct ptop_recent_weights recent;
    char pid[16];
    int socket;
    uint32_t frequency;
    struct ptop_collector *collector;
    bool needs_more_samples;
};

static bool start(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err) {
    (void)err;
    struct probe_sink *probe = (struct probe_sink *)sink;
    probe->profile = profile;
    snprintf(probe->pid, sizeof probe->pid, "%d", root_pid);
    return true;
}

/* Before Linux 5.13, the children of the process are sampled too. */
static bool take_samples(struct probe_sink *probe, struct ptop_thread *thread,
                         struct ptop_error *err) {
    const bool is_wanted = strcmp(ptop_string(probe->profile, thread->pid), probe->pid) == 0;
    for (uint32_t i = 0; i < thread->series.len; i++) {
        struct ptop_series *series = &thread->series.at[i];
        for (uint32_t row = 0; is_wanted && row < series->len; row++) {
            const struct ptop_sample sample = {.time = series->time[row],
                                               .stack = series->stack[row],
                                               .weight = ptop_sample_weight(series, row)};
            TRY(ptop_recent_weights_add(&probe->recent, probe->profile, &sample, err));
        }
        series->len = series->blocks.len = 0;
    }
    return true;
}

static bool flush(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    (void)is_hurried;
    struct probe_sink *probe = (struct probe_sink *)sink;
    struct ptop_profile *profile = probe->profile;
    const int64_t before = probe->recent.time;
    for (uint32_t i = 0; i < profile->threads.len; i++)
        TRY(take_samples(probe, &profile->threads.at[i], err));
    struct ptop_hot_function hot;
    const bool is_heard =
        probe->recent.time == before ||
        !ptop_recent_weights_hottest(&probe->recent, profile, PTOP_NS_PER_S / probe->frequency,
                                     &hot) ||
        ptop_worker_send(probe->socket, (struct ptop_text){(const char *)&hot, sizeof hot}, false);
    probe->needs_more_samples |= probe->frequency == LOW_FREQUENCY &&
                                 profile->completeness.dropped == 0 &&
                                 ptop_recent_weights_lack_samples(&probe->recent);
    if (!is_heard || probe->needs_more_samples || profile->stacks.len > MOST_STACKS ||
        profile->threads.len > MOST_THREADS)
        ptop_collector_discard(probe->collector);
    return true;
}

static bool is_blocked(const struct ptop_sink *sink) {
    (void)sink;
    return false;
}

static bool finish(struct ptop_sink *sink, struct ptop_error *err) {
    return flush(sink, false, err);
}

static uint64_t close_sink(struct ptop_sink *sink, bool is_empty) {
    (void)sink;
    (void)is_empty;
    return 0;
}

static void free_sink(struct ptop_sink *sink) {
    ptop_recent_weights_free(&((struct probe_sink *)sink)->recent);
}

/* A recording goes on without the threads that it cannot sample, and says so at its end. */
static bool fail_if_refused(struct ptop_sampler *sampler, struct ptop_round *round,
                            struct ptop_error *err) {
    (void)sampler;
    if (round->counts.missed_threads == 0 || round->counts.threads_from_outside != 0)
        return true;
    errno = round->counts.outside_refusal;
    if (errno == EPERM || errno == ENOMEM)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "locked memory for the rings",
                         "Allow more locked memory, with ulimit -l.",
                         "cannot map the perf rings: %s", strerror(errno));
    return PTOP_FAIL_SYSTEM(err, "open the perf events");
}

static void free_nothing(struct ptop_sampler *sampler) {
    (void)sampler;
}

static bool run(struct ptop_collector *collector, int32_t pid, int socket, struct ptop_error *err) {
    TRY(ptop_collector_start(collector, pid, err));
    struct pollfd watched[] = {{socket, POLLIN, 0},
                               {ptop_collector_finished(collector), POLLIN, 0}};
    while (poll(watched, PTOP_COUNT(watched), -1) < 0 && errno == EINTR)
        continue;
    ptop_collector_discard(collector);
    const struct ptop_outcome *outcome = ptop_collector_join(collector);
    if (outcome->has_failed)
        *err = outcome->failure;
    return !outcome->has_failed;
}

static bool sample(const struct ptop_probe_options *wanted, struct probe_sink *probe,
                   struct ptop_error *err) {
    static const struct ptop_sink_ops sink_ops = {.start = start,
                                                  .flush = flush,
                                                  .is_blocked = is_blocked,
                                                  .finish = finish,
                                                  .close = close_sink,
                                                  .free = free_sink};
    static const struct ptop_sampler_ops check_ops = {.poll = fail_if_refused,
                                                      .free = free_nothing};
    const struct ptop_record_options options = {.sampler = PTOP_SAMPLER_PERF,
                                                .is_light = true,
                                                .pids = &wanted->pid,
                                                .pid_count = 1,
                                                .frequency = probe->frequency,
                                                .duration = wanted->lifetime,
                                                .symbol_directories = wanted->symbol_directories,
                                                .symbol_directory_count =
                                                    wanted->symbol_directory_count};
    probe->sink.ops = &sink_ops;
    struct ptop_sampler check = {&check_ops};
    struct ptop_collector *collector;
    struct ptop_samplers samplers;
    TRY(ptop_collector_new(&options, "", &probe->sink, &collector, err));
    probe->collector = collector;
    const bool ok = ptop_add_samplers(collector, &options,
                                      (struct ptop_sampler_plan){.roots = PTOP_ROOTS_ARE_RUNNING},
                                      &samplers, err) &&
                    ptop_collector_add_sampler(collector, &check, err) &&
                    run(collector, wanted->pid, probe->socket, err);
    ptop_collector_free(collector);
    return ok;
}

bool ptop_probe_job(int socket, const void *argument, struct ptop_error *err) {
    struct probe_sink slow = {.socket = socket, .frequency = LOW_FREQUENCY},
                      fast = {.socket = socket, .frequency = HIGH_FREQUENCY};
    return sample(argument, &slow, err) &&
           (!slow.needs_more_samples || sample(argument, &fast, err));
}
