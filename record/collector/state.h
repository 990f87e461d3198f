/* record/collector/state.h: the inside of a collector, shared by collector.c and its two threads.
 */
#ifndef PTOP_RECORD_COLLECTOR_STATE_H
#define PTOP_RECORD_COLLECTOR_STATE_H

#include <stdatomic.h>

#include "record/collector/collector.h"
#include "record/collector/dispatch.h"

struct ptop_collector {
    /* Fixed once the threads run. */
    struct ptop_record_options options;
    PTOP_ARRAY(struct ptop_sampler *) samplers;
    struct ptop_sink *sink;
    int alarm, finished; /* eventfds: the first wakes the poll thread */
    pthread_t poll_thread, writer_thread;

    struct ptop_queue queue;
    _Atomic bool must_end, is_discarded, has_slow_reader, is_closed;
    _Atomic enum ptop_end_cause end_cause;
    _Atomic int64_t named_until; /* all that was queued before this time has been dispatched */
    _Atomic int root_status;     /* -1 until the parent has one */
    /* Set at a milestone: to "", or to the message of the outcome's failure. */
    _Atomic(const char *) saved;

    /* Owned by the poll thread, and after its last milestone by the writer thread. */
    struct ptop_round round;
    struct ptop_error poll_failure;
    bool poll_has_failed;

    /* The writer thread's. */
    struct ptop_profile *profile;
    struct ptop_dispatch dispatch;
    struct ptop_outcome outcome;
};

/* Any thread may ask. */
void ptop_collector_end(struct ptop_collector *collector, enum ptop_end_cause cause);

/* The two threads. Their argument is the collector. */
void *ptop_poll_thread(void *argument);
void *ptop_writer_thread(void *argument);

#endif
