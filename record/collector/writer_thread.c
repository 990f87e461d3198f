/* The thread that unwinds and writes. It may be slow, or blocked by a pipe, at no cost but drops.
 */
#include <stdio.h>
#include <sys/eventfd.h>

#include "record/collector/facts.h"
#include "record/collector/state.h"
#include "record/collector/system.h"

enum {
    HOLD_BACK = 20 * PTOP_NS_PER_MS,       /* for the list of modules that a sample may need */
    FLUSH_INTERVAL = 125 * PTOP_NS_PER_MS, /* much of a live view's delay */
    MOST_UNFLUSHED_ZONES = 1 << 16, /* so that a flood of zones is written while it is in cache */
    BEHIND_BYTES = 32 << 20,        /* in the queue */
};

struct worker {
    struct ptop_collector *collector;
    struct ptop_batch *held, **held_end;
    int64_t next_flush;
    uint64_t flushed_zones;
    bool has_news;
};

/* The writer does not know the file's name. */
static bool blame_output(const struct ptop_collector *collector, struct ptop_error *err) {
    const struct ptop_error cause = *err;
    return PTOP_FAIL(err, cause.code, cause.expected, cause.hint, "%s: %s", collector->output.path,
                     cause.message);
}

bool ptop_collector_open_writer(struct ptop_collector *collector, struct ptop_error *err) {
    if (collector->writer)
        return true;
    TRY(ptop_output_vacate(&collector->output, err));
    TRY(ptop_writer_open(collector->output.descriptor, collector->profile,
                         (uint32_t)collector->root_pid, &collector->writer, err) ||
        blame_output(collector, err));
    collector->has_written = true;
    return true;
}

static bool is_flooded(const struct worker *worker) {
    return worker->collector->outcome.zones - worker->flushed_zones >= MOST_UNFLUSHED_ZONES;
}

/* Compression is a quarter of a zone's cost, but more bytes would only hold up a slow reader. */
static bool must_hurry(const struct worker *worker) {
    struct ptop_collector *collector = worker->collector;
    return is_flooded(worker) && !collector->shared.arena->has_slow_reader &&
           ptop_queue_bytes(&collector->queue) >= BEHIND_BYTES;
}

static bool flush(struct worker *worker, struct ptop_error *err) {
    struct ptop_collector *collector = worker->collector;
    if (!worker->has_news)
        return true;
    TRY(ptop_lock_recorder_catch_up(&collector->dispatch.locks,
                                    worker->held ? worker->held->time : ptop_now(), err));
    worker->has_news = collector->dispatch.locks.open.len != 0; /* a wait grows by itself */
    worker->next_flush = ptop_now() + FLUSH_INTERVAL;
    ptop_describe_progress(collector->profile, &collector->outcome);
    TRY(ptop_collector_open_writer(collector, err));
    ptop_writer_hurry(collector->writer, must_hurry(worker));
    worker->flushed_zones = collector->outcome.zones;
    return ptop_writer_flush(collector->writer, PTOP_FLUSH_AND_EMPTY, err) ||
           blame_output(collector, err);
}

static void release_first(struct worker *worker) {
    struct ptop_batch *batch = worker->held;
    worker->held = batch->next;
    if (!worker->held)
        worker->held_end = &worker->held;
    ptop_queue_release(&worker->collector->queue, batch);
}

/* `taken_at` is a time before which all that was drained has been delivered. */
static bool digest(struct worker *worker, const struct ptop_delivery *delivery, int64_t taken_at,
                   struct ptop_error *err) {
    struct ptop_collector *collector = worker->collector;
    const bool takes_all = delivery->milestone != PTOP_MILESTONE_NONE;
    TRY(ptop_dispatch_preview(&collector->dispatch, delivery->first, err));
    while (worker->held && (takes_all || worker->held->time + HOLD_BACK <= taken_at)) {
        TRY(ptop_dispatch_batch(&collector->dispatch, worker->held, err));
        release_first(worker);
        worker->has_news = true;
        if (ptop_bounds_have_all_frames(&collector->dispatch.bounds))
            ptop_collector_end(collector, PTOP_END_OF_FRAMES);
        /* With a frame limit, what is lost goes on being counted until the last frame. */
        else if (collector->outcome.over_limit != 0 && collector->options.frame_limit == 0)
            ptop_collector_end(collector, PTOP_END_OF_EVENTS);
        if (ptop_now() >= worker->next_flush || is_flooded(worker))
            TRY(flush(worker, err));
    }
    return (!takes_all && ptop_now() < worker->next_flush) || flush(worker, err);
}

static bool finish(struct ptop_collector *collector, struct ptop_error *err) {
    const bool program_runs_on = collector->ending.cause != PTOP_END_OF_PROGRAM;
    TRY(ptop_dispatch_close(&collector->dispatch, program_runs_on ? collector->ending.time : 0,
                            err));
    TRY(ptop_lock_recorder_close(&collector->dispatch.locks, collector->ending.time,
                                 collector->shared.arena->lock_waits, err));
    collector->outcome.rings.damaged += collector->dispatch.damaged;
    TRY(ptop_describe_end(collector->profile, &collector->outcome, &collector->probe, err));
    TRY(ptop_collector_open_writer(collector, err));
    TRY(ptop_writer_finish(collector->writer, err) || blame_output(collector, err));
    return ptop_output_close(&collector->output, err);
}

static void close_file(struct ptop_collector *collector) {
    struct ptop_outcome *outcome = &collector->outcome;
    outcome->ending = collector->ending;
    if (outcome->rings.threads == 0)
        ptop_output_abandon(&collector->output);
    else if (!outcome->has_failed)
        outcome->has_failed = !finish(collector, &outcome->failure);
    ptop_close(&collector->output.descriptor);
    outcome->file_bytes = collector->writer ? ptop_writer_size(collector->writer) : 0;
    if (!outcome->has_failed && collector->poller_has_failed) {
        outcome->has_failed = true;
        outcome->failure = collector->poller_failure;
    }
}

static void release_root(const struct ptop_collector *collector) {
    struct ptop_arena *arena = collector->shared.arena;
    if (collector->outcome.has_failed)
        snprintf(arena->message, sizeof arena->message, "ptop: the recording ended early: %s",
                 collector->outcome.failure.message);
    arena->is_saved = true;
}

static struct ptop_delivery take(struct worker *worker, int64_t *taken_at) {
    const int64_t deadline = worker->held       ? worker->held->time + 2 * (int64_t)HOLD_BACK
                             : worker->has_news ? worker->next_flush
                                                : INT64_MAX;
    const int64_t before = ptop_now();
    const struct ptop_delivery delivery =
        ptop_queue_take(&worker->collector->queue, deadline, !worker->held);
    *taken_at = worker->held ? PTOP_MAX(before, deadline) : before;
    for (*worker->held_end = delivery.first; *worker->held_end;)
        worker->held_end = &(*worker->held_end)->next;
    return delivery;
}

void *ptop_writer_thread(void *argument) {
    struct ptop_collector *collector = argument;
    struct ptop_outcome *outcome = &collector->outcome;
    struct worker worker = {.collector = collector, .held_end = &worker.held};
    struct ptop_delivery delivery;
    do {
        int64_t taken_at;
        delivery = take(&worker, &taken_at);
        outcome->rings = delivery.counts;
        if (outcome->has_failed || !digest(&worker, &delivery, taken_at, &outcome->failure)) {
            outcome->has_failed = true;
            worker.has_news = false;
            ptop_collector_end(collector, PTOP_END_BY_FAILURE);
            while (worker.held)
                release_first(&worker);
        }
        if (delivery.milestone == PTOP_MILESTONE_SAVE)
            release_root(collector);
    } while (delivery.milestone != PTOP_MILESTONE_END);
    close_file(collector);
    release_root(collector);
    eventfd_write(collector->finished, 1);
    return NULL;
}
