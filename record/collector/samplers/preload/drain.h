/* record/collector/samplers/preload/drain.h: empties the rings into events, and frees the slots of
 * threads that have ended. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DRAIN_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DRAIN_H

#include "record/collector/samplers/preload/arena.h"
#include "record/collector/samplers/preload/processes.h"
#include "record/collector/samplers/sampler.h"

enum ptop_ring_kind { PTOP_RING_OF_RECORDS, PTOP_RING_OF_ZONES, PTOP_RING_OF_HEAP };

/* The collector's own copy of a slot, which the program cannot change. */
struct ptop_known_slot {
    bool is_known, is_found_dead;
    uint32_t counted_flags;
    uint64_t next_sweep; /* the first in which a lane has yet to be emptied */
    uint64_t counted_drops, reach;
    enum ptop_ring_kind kind;
    struct ptop_task task;
    int64_t start_time;
    struct ptop_thread_name name; /* as the slot last had it */

    struct ptop_backoff backoff;
};

/* The caller sets `shared` and `has_perf`, and zeroes the other fields. */
struct ptop_drain {
    const struct ptop_shared_memory *shared;
    bool has_perf; /* so a thread without a perf event is worth counting */
    struct ptop_processes processes;

    uint32_t slots_used, slots_taken, first_slot, foreign_slots;

    int64_t next_foreign_check;
    uint64_t sweep, sweeps_wanted; /* the present one, and the first that needs no entry */
    bool has_left_a_lane;          /* in the last round */
    uint64_t fullest_ring;         /* bytes, in the last round */
    bool saw_activity;             /* in the last round */
    struct ptop_known_slot known_slots[PTOP_SLOT_COUNT];
};

/* Records that do not fit in the queue stay in the rings. The last round waits for room, and
 * checks whether each process has ended. Fails only for lack of memory. */
bool ptop_drain_round(struct ptop_drain *drain, struct ptop_round *round, struct ptop_error *err);
void ptop_drain_free(struct ptop_drain *drain);

#endif
