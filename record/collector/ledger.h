/* record/collector/ledger.h: turns batches into the threads, samples and zones of a profile. */
#ifndef PTOP_RECORD_COLLECTOR_LEDGER_H
#define PTOP_RECORD_COLLECTOR_LEDGER_H

#include "record/collector/heap/heaps.h"
#include "record/collector/locks.h"
#include "record/collector/queue.h"
#include "record/collector/stacks/stacks.h"
#include "record/collector/wall.h"
#include "record/collector/zones.h"

struct ptop_listed_thread {
    uint32_t image;    /* the latest that named it */
    uint32_t previous; /* one more than the row of its process's previous thread, or 0 */
    int64_t last_sample;
};

struct ptop_ledger {
    struct ptop_profile *profile;
    struct ptop_outcome *outcome;
    struct ptop_unwinder *unwinder;
    ptop_measure_id cpu;
    struct ptop_bounds bounds;
    struct ptop_heaps heaps;
    struct ptop_wall wall;
    struct ptop_lock_ledger locks;
    struct ptop_zones zones;
    struct ptop_zone_stream *streams[PTOP_SLOT_COUNT]; /* by slot; NULL where there is none */
    uint64_t damaged;
    PTOP_ARRAY(struct ptop_listed_thread) threads;
    struct ptop_map row_of_thread, last_of_process; /* to one more than a row */
    struct ptop_map name_of_process;                /* to a string */
};

/* Borrows all three. Free *out even on failure. */
bool ptop_ledger_open(struct ptop_ledger *out, struct ptop_profile *profile,
                      const struct ptop_record_options *options, struct ptop_outcome *outcome,
                      struct ptop_error *err);
void ptop_ledger_free(struct ptop_ledger *ledger);

/* Learns the modules of a whole chain of batches. A sample may need a list that was written after
 * it, so do this as early as possible, and enter each batch somewhat later. */
bool ptop_ledger_preview(struct ptop_ledger *ledger, const struct ptop_batch *first,
                         struct ptop_error *err);
bool ptop_ledger_enter(struct ptop_ledger *ledger, const struct ptop_batch *batch,
                       struct ptop_error *err);

/* Ends the zones that are still open: at `now` if the program runs on, or else, for 0, where their
 * thread was last seen. */
bool ptop_ledger_close(struct ptop_ledger *ledger, int64_t now, struct ptop_error *err);

#endif
