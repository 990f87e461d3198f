/* The thread that unwinds and writes. If it is slow, or blocked by a pipe, events are dropped. */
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

struct writer {
    struct ptop_collector *collector;
    struct ptop_batch *held, **held_end;
    int64_t next_flush;
    uint64_t flushed_zones;
    bool has_news;
};

static bool is_flooded(const struct writer *writer) {
    return writer->collector->outcome.zones - writer->flushed_zones >= MOST_UNFLUSHED_ZONES;
}

/* Compression is a quarter of a zone's cost, but more bytes would only hold up a slow reader. */
static bool must_hurry(const struct writer *writer) {
    struct ptop_collector *collector = writer->collector;
    return is_flooded(writer) && !collector->has_slow_reader &&
           ptop_queue_bytes(&collector->queue) >= BEHIND_BYTES;
}

static bool flush(struct writer *writer, struct ptop_error *err) {
    struct ptop_collector *collector = writer->collector;
    /* An existing file is overwritten only once there is something to write. */
    if (collector->outcome.counts.threads == 0 || collector->is_discarded)
        writer->has_news = false;
    if (!writer->has_news)
        return true;
    TRY(ptop_lock_recorder_catch_up(&collector->dispatch.locks,
                                    writer->held ? writer->held->time : ptop_now(), err));
    /* A wait grows by itself, and the flight recorder has work to do even in silence. */
    writer->has_news = collector->dispatch.locks.open.len != 0 || collector->options.keep_last ||
                       collector->options.slow_frame;
    writer->next_flush = ptop_now() + FLUSH_INTERVAL;
    TRY(ptop_dispatch_name_late(&collector->dispatch, err));
    ptop_describe_progress(collector->profile, &collector->outcome);
    const bool is_hurried = must_hurry(writer);
    writer->flushed_zones = collector->outcome.zones;
    return collector->sink->ops->flush(collector->sink, is_hurried, err);
}

static void release_first(struct writer *writer) {
    struct ptop_batch *batch = writer->held;
    writer->held = batch->next;
    if (!writer->held)
        writer->held_end = &writer->held;
    ptop_queue_release(&writer->collector->queue, batch);
}

/* `taken_at` is a time before which all that was drained has been delivered. */
static bool write_delivery(struct writer *writer, const struct ptop_delivery *delivery,
                           int64_t taken_at, struct ptop_error *err) {
    struct ptop_collector *collector = writer->collector;
    const bool takes_all = delivery->milestone != PTOP_MILESTONE_NONE;
    TRY(ptop_dispatch_preview(&collector->dispatch, delivery->first, err));
    while (writer->held && (takes_all || writer->held->time + HOLD_BACK <= taken_at)) {
        TRY(ptop_dispatch_batch(&collector->dispatch, writer->held, err));
        collector->named_until = writer->held->time;
        release_first(writer);
        writer->has_news = true;
        if (ptop_bounds_have_all_frames(&collector->dispatch.bounds))
            ptop_collector_end(collector, PTOP_END_OF_FRAMES);
        /* With a frame limit, what is lost goes on being counted until the last frame. */
        else if (collector->outcome.over_limit != 0 && collector->options.frame_limit == 0)
            ptop_collector_end(collector, PTOP_END_OF_EVENTS);
        if (ptop_now() >= writer->next_flush || is_flooded(writer))
            TRY(flush(writer, err));
    }
    return (!takes_all && ptop_now() < writer->next_flush) || flush(writer, err);
}

static bool finish(struct ptop_collector *collector, struct ptop_error *err) {
    return ptop_dispatch_close(&collector->dispatch, err) &&
           ptop_describe_end(collector->profile, &collector->outcome, err) &&
           collector->sink->ops->finish(collector->sink, err);
}

static void close_sink(struct ptop_collector *collector) {
    struct ptop_outcome *outcome = &collector->outcome;
    const bool is_empty = outcome->is_empty =
        outcome->counts.threads == 0 || collector->is_discarded;
    outcome->ending = collector->round.ending;
    if (!is_empty && !outcome->has_failed)
        outcome->has_failed = !finish(collector, &outcome->failure);
    outcome->file_bytes = collector->sink->ops->close(collector->sink, is_empty);
    if (!outcome->has_failed && collector->poll_has_failed) {
        outcome->has_failed = true;
        outcome->failure = collector->poll_failure;
    }
}

static void report_saved(struct ptop_collector *collector, bool is_closed) {
    collector->saved = collector->outcome.has_failed ? collector->outcome.failure.message : "";
    collector->is_closed = is_closed;
    eventfd_write(collector->alarm, 1);
}

static struct ptop_delivery take(struct writer *writer, int64_t *taken_at) {
    const int64_t deadline = writer->held       ? writer->held->time + 2 * (int64_t)HOLD_BACK
                             : writer->has_news ? writer->next_flush
                                                : INT64_MAX;
    const int64_t before = ptop_now();
    const struct ptop_delivery delivery =
        ptop_queue_take(&writer->collector->queue, deadline, !writer->held);
    *taken_at = writer->held ? PTOP_MAX(before, deadline) : before;
    for (*writer->held_end = delivery.first; *writer->held_end;)
        writer->held_end = &(*writer->held_end)->next;
    return delivery;
}

void *ptop_writer_thread(void *argument) {
    struct ptop_collector *collector = argument;
    struct ptop_outcome *outcome = &collector->outcome;
    struct writer writer = {.collector = collector, .held_end = &writer.held};
    struct ptop_delivery delivery;
    do {
        int64_t taken_at;
        delivery = take(&writer, &taken_at);
        outcome->counts = delivery.counts;
        if (outcome->has_failed ||
            !write_delivery(&writer, &delivery, taken_at, &outcome->failure)) {
            outcome->has_failed = true;
            writer.has_news = false;
            ptop_collector_end(collector, PTOP_END_BY_FAILURE);
            while (writer.held)
                release_first(&writer);
        }
        if (delivery.milestone == PTOP_MILESTONE_SAVE)
            report_saved(collector, false);
    } while (delivery.milestone != PTOP_MILESTONE_END);
    close_sink(collector);
    report_saved(collector, true);
    return NULL;
}
