/* record/collector/samplers/sampler.h: a sampler is where a recording's events come from.
 * The collector starts it, polls it in rounds on the poll thread, and stops it. A poll must not
 * wait, and must do little: the writer thread unwinds and names. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_SAMPLER_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_SAMPLER_H

#include <poll.h>

#include "record/collector/python/reader.h"
#include "record/collector/queue.h"
#include "record/collector/samplers/live_threads.h"

enum ptop_round_kind {
    PTOP_ROUND_DELAY, /* --delay has not passed: follow threads, but take no samples */
    PTOP_ROUND_SAMPLING,
    PTOP_ROUND_LAST, /* the sampler was stopped: leave nothing behind, and wait for room */
};

/* What a poll is given. All samplers of a recording share one. */
struct ptop_round {
    enum ptop_round_kind kind;
    int64_t now;
    int64_t opens_at; /* the end of the delay, or else the start */
    bool has_delay, ignores_python;
    bool root_has_ended; /* or is about to */
    struct ptop_queue *queue;

    /* These last from round to round. Samplers add what they know. */
    struct ptop_sampler_counts counts;
    struct ptop_ending ending;
    struct ptop_live_threads live_threads;
    struct ptop_python_reader python;
    uint32_t other_processes; /* found alive in /proc, besides the root */
    /* The preload's count of the images that were announced, or NULL; and how many had joined
     * before this round. */
    const _Atomic uint32_t *expected_images;
    uint32_t joined_images;
    bool is_over; /* the last process has ended */

    /* Set through the functions below. */
    uint32_t sampler;
    struct ptop_batch *batch;
    int64_t next_poll;
    PTOP_ARRAY(struct pollfd) watched;
};

/* Memory for an event to point to; it is not zeroed. Emit the event before the next send. */
void *ptop_round_allocate(struct ptop_round *round, size_t size, struct ptop_error *err);
/* Gives the sample the thread's Python frames, if it has any, in such memory. */
bool ptop_round_add_python(struct ptop_round *round, const struct ptop_task *task,
                           int64_t sampled_at, struct ptop_stack_sample *sample,
                           struct ptop_error *err);
bool ptop_round_emit(struct ptop_round *round, const struct ptop_task_event *event,
                     struct ptop_error *err);
/* Queues what was emitted. The collector does this after each poll. */
void ptop_round_send(struct ptop_round *round);
/* Whether the writer thread can take more. It sends a large batch first, and in the last round it
 * waits for room. */
bool ptop_round_has_room(struct ptop_round *round);

/* The next round comes at this time at the latest, or when a descriptor is readable. */
void ptop_round_wake_at(struct ptop_round *round, int64_t time);
bool ptop_round_wake_on(struct ptop_round *round, int descriptor, struct ptop_error *err);
void ptop_round_free(struct ptop_round *round);

/* The writer thread's progress. */
struct ptop_writer_status {
    bool has_slow_reader;
    bool is_saved;       /* all before the last milestone is in the sink */
    const char *failure; /* with `is_saved`: why it is not after all, or NULL */
    int64_t named_until; /* what was sent before this time no longer needs the program */
};

/* The first member of each sampler's own struct. */
struct ptop_sampler {
    const struct ptop_sampler_ops *ops;
};

/* All but `poll` and `free` may be NULL. */
struct ptop_sampler_ops {
    /* Before the collector's threads run. It may add facts and warnings to the profile. */
    bool (*start)(struct ptop_sampler *sampler, int32_t root_pid, struct ptop_profile *profile,
                  struct ptop_error *err);
    bool (*poll)(struct ptop_sampler *sampler, struct ptop_round *round, struct ptop_error *err);
    /* Before the last round. */
    void (*stop)(struct ptop_sampler *sampler);
    /* For a sampler whose program may wait for the collector. Called before each round, and
     * regularly after the last, until the sink is finished. */
    void (*heartbeat)(struct ptop_sampler *sampler, const struct ptop_writer_status *status);
    void (*free)(struct ptop_sampler *sampler);
};

#endif
