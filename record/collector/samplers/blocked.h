/* record/collector/samplers/blocked.h: for --wall, sees from outside what each thread is doing. It
 * sends no signal, so no wait is interrupted. It belongs to the patrol. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_BLOCKED_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_BLOCKED_H

#include "record/collector/procfs.h"
#include "record/collector/samplers/preload/drain.h"

enum ptop_observation_kind {
    PTOP_OBSERVATION_RUNNING, /* or ready to */
    PTOP_OBSERVATION_WAITING, /* a sample record follows, whose only registers are sp and pc */
    PTOP_OBSERVATION_UNMOVED, /* it has not run since it was last seen waiting */
    PTOP_OBSERVATION_REFUSED,
};

/* What a PTOP_ENTRY_OBSERVATION holds. */
struct ptop_observation {
    enum ptop_observation_kind kind;
    int64_t time, elapsed; /* since the thread's previous one */
};

struct ptop_watched_thread {
    uint32_t image;
    int32_t tid;
    int64_t last_seen;
    bool is_refused;
    struct ptop_proc_line parked_at; /* its scheduler's counts, if it was last seen waiting */
};

/* A zeroed one is ready. */
struct ptop_blocked_sampler {
    int64_t next_look;
    uint32_t next_slot;
    PTOP_ARRAY(struct ptop_watched_thread) threads; /* by slot */
};

/* How long from one look at the threads to the next. */
int64_t ptop_blocked_sampler_interval(const struct ptop_record_options *options);
/* Looks at as many threads as it has time for. Fails only for lack of memory. */
bool ptop_blocked_sampler_round(struct ptop_blocked_sampler *blocked,
                                const struct ptop_drain *drain, int64_t interval,
                                struct ptop_error *err);
void ptop_blocked_sampler_free(struct ptop_blocked_sampler *blocked);

#endif
