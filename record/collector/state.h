/* record/collector/state.h: the inside of a collector, for its three files. */
#ifndef PTOP_RECORD_COLLECTOR_STATE_H
#define PTOP_RECORD_COLLECTOR_STATE_H

#include "importers/formats/ptop/writer.h"
#include "record/collector/collector.h"
#include "record/collector/dispatch.h"
#include "record/collector/samplers/perf_probe.h"
#include "record/collector/samplers/preload/drain.h"
#include "record/collector/samplers/preload/join_socket.h"

struct ptop_collector {
    /* Fixed once the threads run. */
    struct ptop_record_options options;
    struct ptop_shared_memory shared;
    struct ptop_perf_probe probe;
    int32_t root_pid;
    int root_pidfd;
    bool follows_survivors;
    int alarm, finished; /* eventfds: the first wakes the patrol */
    pthread_t poller, worker;

    struct ptop_queue queue;
    _Atomic bool must_end, has_written;
    _Atomic enum ptop_end_cause end_cause;
    _Atomic int root_status; /* -1 until the parent has one */

    /* The patrol's, and after its last milestone the worker's. */
    struct ptop_join_socket join_socket;
    struct ptop_drain drain;
    struct ptop_blocked_sampler blocked;
    struct ptop_ending ending;
    struct ptop_error poller_failure;
    bool poller_has_failed;

    /* The worker's. */
    struct ptop_output output;
    struct ptop_profile *profile;
    struct ptop_writer *writer;
    struct ptop_dispatch dispatch;
    struct ptop_outcome outcome;
};

/* Any thread may ask. */
void ptop_collector_end(struct ptop_collector *collector, enum ptop_end_cause cause);
bool ptop_collector_open_writer(struct ptop_collector *collector, struct ptop_error *err);

/* The two threads. Their argument is the collector. */
void *ptop_poll_thread(void *argument);
void *ptop_writer_thread(void *argument);

#endif
