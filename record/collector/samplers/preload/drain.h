/* record/collector/samplers/preload/drain.h: empties the rings into the queue, and frees the slots
 * of ended threads.
 */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DRAIN_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DRAIN_H

#include "record/collector/samplers/preload/arena.h"
#include "record/collector/samplers/preload/processes.h"

/* The collector's own memory of a slot, which the program cannot change. */
struct ptop_known_slot {
    bool is_known, is_found_dead;
    uint32_t counted_flags;
    uint64_t next_sweep; /* the first in which a lane has yet to be emptied */
    uint64_t counted_drops, reach;
    struct ptop_ring_origin origin;
    struct ptop_backoff backoff;
    char slot_name[PTOP_NAME_BYTES]; /* as last seen; /proc may have given `origin` a newer one */
    int64_t known_since, next_name_check;
};

/* Set the first two, and zero the rest. */
struct ptop_drain {
    const struct ptop_shared_memory *shared;
    struct ptop_queue *queue;
    struct ptop_processes processes;
    struct ptop_sampler_counts counts;
    struct ptop_batch *batch;
    uint32_t slots_used, slots_taken, first_slot, foreign_known_slots;
    uint32_t names_checked; /* in the last round */
    int64_t next_roll_call;
    uint64_t sweep, sweeps_wanted; /* the present one, and the first that needs no entry */
    bool has_left_a_lane;          /* in the last round */
    uint64_t fullest_ring;         /* bytes, in the last round */
    bool saw_activity;             /* in the last round */
    struct ptop_known_slot known_slots[PTOP_SLOT_COUNT];
};

enum ptop_round {
    PTOP_ROUND_ORDINARY, /* leaves in the rings what the queue has no room for */
    PTOP_ROUND_THOROUGH, /* waits for room, and asks after every process */
};

/* Fails only for lack of memory. */
bool ptop_drain_round(struct ptop_drain *drain, enum ptop_round round, int64_t now,
                      struct ptop_error *err);
void ptop_drain_free(struct ptop_drain *drain);

#endif
