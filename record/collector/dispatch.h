/* record/collector/dispatch.h: checks batches, and hands each entry to the part that reads it. */
#ifndef PTOP_RECORD_COLLECTOR_DISPATCH_H
#define PTOP_RECORD_COLLECTOR_DISPATCH_H

#include "record/collector/measures/heap/heaps.h"
#include "record/collector/measures/locks.h"
#include "record/collector/measures/wall.h"
#include "record/collector/measures/zones.h"
#include "record/collector/threads.h"

struct ptop_dispatch {
    struct ptop_profile *profile;
    struct ptop_outcome *outcome;
    struct ptop_unwinder *unwinder;
    ptop_measure_id cpu;
    struct ptop_bounds bounds;
    struct ptop_thread_table thread_table;
    struct ptop_heaps heaps;
    struct ptop_wall wall;
    struct ptop_lock_recorder locks;
    struct ptop_zones zones;
    struct ptop_zone_stream *streams[PTOP_SLOT_COUNT]; /* by slot; NULL where there is none */
    uint64_t damaged;
};

/* Borrows all three. Free *out even on failure. */
bool ptop_dispatch_open(struct ptop_dispatch *out, struct ptop_profile *profile,
                        const struct ptop_record_options *options, struct ptop_outcome *outcome,
                        struct ptop_error *err);
void ptop_dispatch_free(struct ptop_dispatch *dispatch);

/* Learns the modules of a whole chain of batches. A sample may need a list that was written after
 * it, so do this as early as possible, and enter each batch somewhat later. */
bool ptop_dispatch_preview(struct ptop_dispatch *dispatch, const struct ptop_batch *first,
                           struct ptop_error *err);
bool ptop_dispatch_batch(struct ptop_dispatch *dispatch, const struct ptop_batch *batch,
                         struct ptop_error *err);

/* Ends the zones that are still open: at `now` if the program runs on, or else, for 0, where their
 * thread was last seen. */
bool ptop_dispatch_close(struct ptop_dispatch *dispatch, int64_t now, struct ptop_error *err);

#endif
