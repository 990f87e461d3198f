/* record/collector/samplers/wall/switches.h: the kernel's records of context switches, and its
 * samples of page faults, for some processes and all that they start. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_SWITCHES_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_SWITCHES_H

#include "record/collector/samplers/outside/perf_rings.h"
#include "record/collector/samplers/sampler.h"

/* A sample is taken at every so many minor faults, and at every major one. */
enum { PTOP_MINOR_FAULT_PERIOD = 256 };

/* A zeroed one has no records. */
struct ptop_switches {
    struct ptop_perf_rings rings;
    uint64_t last_minor_id; /* the events for major faults were opened later */
    PTOP_ARRAY(struct ptop_perf_record) records;
};

/* Call it once. A thread that perf refuses has no records, which is no failure. */
bool ptop_switches_open(struct ptop_switches *switches, const int32_t *pids, uint32_t count,
                        struct ptop_error *err);
/* Replaces `records` with those up to this time, in order. They last until the release. */
bool ptop_switches_read(struct ptop_switches *switches, int64_t until, struct ptop_error *err);
/* Also has the next round come when a ring fills up. */
bool ptop_switches_release(struct ptop_switches *switches, struct ptop_round *round,
                           struct ptop_error *err);
void ptop_switches_free(struct ptop_switches *switches);

static inline bool ptop_is_major_fault(const struct ptop_switches *switches,
                                       const struct ptop_perf_record *sample) {
    return sample->event_id > switches->last_minor_id;
}

#endif
