#include "record/collector/samplers/wall/switches.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "core/base/sort.h"
#include "record/collector/procfs.h"
#include "record/collector/system.h"

enum {
    STACK_BYTES = 16 << 10,
    LARGEST_RING = 4 << 20,
    SMALLEST_RING = 256 << 10,
    MOST_EVENTS = 4096, /* of each kind; each takes a file descriptor */
};

/* Most of the memory that a user may lock is left for the samples of CPU time. */
static uint32_t ring_bytes(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const rlim_t share = limit.rlim_cur / 4 / (rlim_t)sysconf(_SC_NPROCESSORS_CONF);
    uint32_t bytes = LARGEST_RING;
    while (geteuid() != 0 && bytes > SMALLEST_RING && bytes > share)
        bytes /= 2;
    return bytes;
}

static struct perf_event_attr fault_attributes(bool with_kernel) {
    struct perf_event_attr attributes = ptop_perf_attributes(PTOP_MINOR_FAULT_PERIOD, with_kernel);
    attributes.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
    attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task =
        false;
    attributes.context_switch = attributes.exclude_callchain_kernel = true;
    attributes.sample_stack_user = STACK_BYTES;
    return attributes;
}

bool ptop_switches_open(struct ptop_switches *switches, const int32_t *pids, uint32_t count,
                        struct ptop_error *err) {
    struct ptop_perf_rings *rings = &switches->rings;
    struct ptop_pids tids = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = ptop_process_threads(pids[i], &tids, err);
    rings->largest_ring = ring_bytes();
    rings->attributes = fault_attributes(ptop_perf_try(fault_attributes(true), 0) == 0);
    uint32_t added = 0;
    for (uint32_t i = 0; ok && i < tids.len && rings->events.len < MOST_EVENTS; i++)
        if (ptop_perf_rings_add(rings, tids.at[i], PTOP_SAMPLE_FROM_NOW) == 0)
            tids.at[added++] = tids.at[i];
    switches->last_minor_id = rings->last_id;
    rings->attributes.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
    rings->attributes.sample_period = 1;
    rings->attributes.context_switch = false;
    for (uint32_t i = 0; i < added; i++)
        ptop_perf_rings_add(rings, tids.at[i], PTOP_SAMPLE_FROM_NOW);
    free(tids.at);
    return ok;
}

static bool earliest_first(const void *a, const void *b) {
    return ((const struct ptop_perf_record *)a)->time < ((const struct ptop_perf_record *)b)->time;
}

bool ptop_switches_read(struct ptop_switches *switches, int64_t until, struct ptop_error *err) {
    struct ptop_perf_record record;
    switches->records.len = 0;
    for (uint32_t i = 0; i < switches->rings.rings.len; i++)
        while (ptop_perf_ring_next(&switches->rings.rings.at[i], until, &record))
            TRY(PTOP_PUSH(&switches->records, err, record));
    return ptop_sort(switches->records.at, switches->records.len, sizeof record, earliest_first,
                     err);
}

bool ptop_switches_release(struct ptop_switches *switches, struct ptop_round *round,
                           struct ptop_error *err) {
    for (uint32_t i = 0; i < switches->rings.rings.len; i++) {
        ptop_perf_ring_release(&switches->rings.rings.at[i]);
        TRY(ptop_round_wake_on(round, switches->rings.rings.at[i].owner, err));
    }
    return true;
}

void ptop_switches_free(struct ptop_switches *switches) {
    ptop_perf_rings_free(&switches->rings);
    free(switches->records.at);
}
