#include "record/collector/samplers/preload/preload.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/model/builder.h"
#include "record/collector/facts.h"
#include "record/collector/procfs.h"
#include "record/collector/system.h"
#include "record/target/runtimes/runtimes.h"

enum {
    RUSHED_PAUSE = 1 * PTOP_NS_PER_MS,
    BUSY_PAUSE = 5 * PTOP_NS_PER_MS,
    IDLE_AFTER = 100 * PTOP_NS_PER_MS,
    RUSHED_BYTES = PTOP_RING_BYTES / 32,
    /* A process may end before the child that it has just forked takes a slot. */
    LINGERING = 50 * PTOP_NS_PER_MS,
    TIME_TO_JOIN = 1000 * PTOP_NS_PER_MS,
};

static bool start(struct ptop_sampler *sampler, int32_t root_pid, struct ptop_profile *profile,
                  struct ptop_error *err) {
    struct ptop_preload_sampler *preload = (struct ptop_preload_sampler *)sampler;
    preload->shared.arena->root_pid = preload->drain.processes.root_pid = root_pid;
    if (!preload->is_preloaded)
        return true;
    if (!preload->probe.refusal)
        return ptop_describe(profile, err, "Sampling", "%u Hz, by perf events", preload->frequency);
    TRY(ptop_describe(profile, err, "Sampling", "%u Hz at most, by CPU timers",
                      preload->frequency));
    return ptop_add_warning(profile, err,
                            "perf_event_open is refused (%s), so sampling ran no faster than the "
                            "kernel's tick",
                            preload->probe.refusal);
}

static bool admit(struct ptop_preload_sampler *preload, struct ptop_round *round,
                  struct ptop_error *err) {
    struct ptop_admitted admitted;
    ptop_join_socket_answer(&preload->socket, preload->shared.descriptor, &admitted);
    for (uint32_t i = 0; i < admitted.len; i++) {
        preload->last_activity = round->now;
        TRY(ptop_processes_expect(&preload->drain.processes, admitted.pids[i], round->now,
                                  INT64_MAX, err));
    }
    struct pollfd watched[PTOP_JOIN_CALLERS + 1];
    for (nfds_t left = ptop_join_socket_watch(&preload->socket, watched); left > 0;)
        TRY(ptop_round_wake_on(round, watched[--left].fd, err));
    return true;
}

static bool expect_children(struct ptop_processes *processes, int64_t now, struct ptop_error *err) {
    struct ptop_pids children = {0};
    bool noted = ptop_process_children(processes->root_pid, &children, err);
    for (uint32_t i = 0; noted && i < children.len; i++)
        noted = children.at[i] == getpid() ||
                ptop_processes_expect(processes, children.at[i], now, now + TIME_TO_JOIN, err);
    free(children.at);
    return noted;
}

static bool root_has_ended(const struct ptop_preload_sampler *preload) {
    if (preload->root_pidfd < 0)
        return ptop_process_has_ended(preload->drain.processes.root_pid);
    return poll(&(struct pollfd){.fd = preload->root_pidfd, .events = POLLIN}, 1, 0) > 0;
}

/* The root waits until all that it has written is in the file. */
static bool drain_everything(struct ptop_drain *drain, struct ptop_round *round,
                             struct ptop_error *err) {
    const enum ptop_round_kind kind = round->kind;
    round->kind = PTOP_ROUND_LAST;
    const bool drained = ptop_drain_round(drain, round, err);
    round->kind = kind;
    return drained;
}

static bool watch_root(struct ptop_preload_sampler *preload, struct ptop_round *round,
                       struct ptop_error *err) {
    struct ptop_processes *processes = &preload->drain.processes;
    struct ptop_ending *ending = &round->ending;
    preload->root_is_dead = root_has_ended(preload);
    if (!preload->root_has_left && preload->shared.arena->root_is_leaving) {
        preload->root_has_left = true;
        ending->fate = PTOP_ROOT_LEFT;
        TRY(expect_children(processes, round->now, err) &&
            drain_everything(&preload->drain, round, err));
    }
    if (!preload->root_is_dead)
        return ptop_round_wake_on(round, preload->root_pidfd, err);
    processes->last_departure = round->now;
    if (ptop_process_status(processes->root_pid, preload->root_pidfd, &ending->wait_status))
        ending->fate = PTOP_ROOT_HAS_STATUS;
    else if (!preload->root_has_left)
        ending->fate = PTOP_ROOT_VANISHED;
    return true;
}

static bool follow_processes(struct ptop_preload_sampler *preload, struct ptop_round *round,
                             struct ptop_error *err) {
    const struct ptop_processes *processes = &preload->drain.processes;
    TRY(preload->root_is_dead || watch_root(preload, round, err));
    if (!preload->root_has_left && !preload->root_is_dead)
        return true;
    round->root_has_ended = true;
    if (ptop_processes_survivors(processes) == 0 && round->other_processes == 0) {
        preload->last_activity = round->now;
        round->is_over = round->now - processes->last_departure >= LINGERING;
    } else if (preload->root_has_left && !preload->has_asked_to_save) {
        preload->has_asked_to_save = true;
        ptop_round_send(round);
        ptop_queue_mark(round->queue, PTOP_MILESTONE_SAVE);
    }
    return true;
}

static bool poll_rings(struct ptop_sampler *sampler, struct ptop_round *round,
                       struct ptop_error *err) {
    struct ptop_preload_sampler *preload = (struct ptop_preload_sampler *)sampler;
    struct ptop_drain *drain = &preload->drain;
    if (round->kind == PTOP_ROUND_LAST) {
        TRY(ptop_drain_round(drain, round, err));
        round->ending.survivors = ptop_processes_survivors(&drain->processes);
        return true;
    }
    if (round->kind == PTOP_ROUND_SAMPLING &&
        preload->shared.arena->state != PTOP_RECORDING_RUNNING)
        preload->shared.arena->state = PTOP_RECORDING_RUNNING;
    round->expected_images = &preload->shared.arena->expected_images;
    round->joined_images = preload->shared.arena->joined_images;
    TRY(admit(preload, round, err) && ptop_drain_round(drain, round, err));
    if (drain->saw_activity)
        preload->last_activity = round->now;
    TRY(!preload->follows_root || follow_processes(preload, round, err));
    if (drain->fullest_ring >= RUSHED_BYTES)
        ptop_round_wake_at(round, ptop_now() + RUSHED_PAUSE);
    else if (round->now - preload->last_activity < IDLE_AFTER)
        ptop_round_wake_at(round, ptop_now() + BUSY_PAUSE);
    return true;
}

static void stop(struct ptop_sampler *sampler) {
    struct ptop_preload_sampler *preload = (struct ptop_preload_sampler *)sampler;
    preload->shared.arena->state = PTOP_RECORDING_STOPPED;
    ptop_join_socket_close(&preload->socket);
}

static void heartbeat(struct ptop_sampler *sampler, const struct ptop_writer_status *status) {
    struct ptop_arena *arena = ((struct ptop_preload_sampler *)sampler)->shared.arena;
    arena->heartbeat = (uint64_t)ptop_now();
    arena->has_slow_reader = status->has_slow_reader;
    arena->named_until = status->named_until;
    if (status->failure)
        snprintf(arena->message, sizeof arena->message, "ptop: the recording ended early: %s",
                 status->failure);
    if (status->is_saved)
        arena->is_saved = true;
}

static void free_sampler(struct ptop_sampler *sampler) {
    struct ptop_preload_sampler *preload = (struct ptop_preload_sampler *)sampler;
    ptop_drain_free(&preload->drain);
    ptop_join_socket_close(&preload->socket);
    ptop_shared_close(&preload->shared);
    ptop_close(&preload->probe.event);
    ptop_close(&preload->root_pidfd);
    free(preload);
}

static void fill_arena(const struct ptop_preload_sampler *preload,
                       const struct ptop_record_options *options) {
    struct ptop_arena *arena = preload->shared.arena;
    arena->period = PTOP_NS_PER_S / options->frequency;
    arena->key.version = PTOP_PROTOCOL_VERSION;
    memcpy(arena->key.token, preload->socket.token, sizeof arena->key.token);
    arena->usable_loader = ptop_own_loader();
    arena->needs_preload = ptop_needs_preload(options);
    /* To Yama, neither the tracer nor a collector that the program started is an ancestor. */
    const bool may_be_kept_out =
        options->wants_wall || preload->probe.refusal || preload->follows_root;
    arena->watcher_pid = may_be_kept_out ? getpid() : 0;
    arena->may_use_perf = !preload->probe.refusal;
    arena->is_under_seccomp = preload->probe.is_under_seccomp;
    arena->root_waits = preload->follows_root;
    arena->ignores_python = options->ignores_python;
    arena->collector_pid = getpid();
    arena->sets_up_runtimes = !options->leaves_runtimes_alone;
    struct stat folder;
    if (stat(PTOP_JIT_MAP_FOLDER, &folder) == 0)
        arena->jit_map_folder = (struct ptop_file_identity){folder.st_dev, folder.st_ino};
    arena->state = options->delay ? PTOP_RECORDING_WAITING : PTOP_RECORDING_RUNNING;
    arena->heartbeat = (uint64_t)ptop_now();
}

bool ptop_preload_sampler_new(const struct ptop_record_options *options,
                              struct ptop_perf_probe probe, int32_t own_pid,
                              struct ptop_preload_sampler **out, struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {start, poll_rings, stop, heartbeat, free_sampler};
    struct ptop_preload_sampler *preload;
    if (!PTOP_NEW(preload, 1, err)) {
        ptop_close(&probe.event);
        return false;
    }
    preload->probe = probe;
    preload->is_preloaded = ptop_uses_preload(options);
    preload->sampler.ops = &ops;
    preload->frequency = options->frequency;
    preload->follows_root = own_pid != 0;
    preload->root_pidfd = preload->socket.listener = -1;
    if (!ptop_shared_open(&preload->shared, err) ||
        !ptop_join_socket_open(preload->shared.descriptor, &preload->socket, err)) {
        free_sampler(&preload->sampler);
        return false;
    }

    preload->drain.shared = &preload->shared;
    preload->drain.has_perf = !preload->probe.refusal;
    if (own_pid != 0)
        preload->root_pidfd = ptop_process_open(own_pid);
    fill_arena(preload, options);
    *out = preload;
    return true;
}
