/* record/collector/dispatch.h: hands each event to the thread table, the unwinder or a measure. */
#ifndef PTOP_RECORD_COLLECTOR_DISPATCH_H
#define PTOP_RECORD_COLLECTOR_DISPATCH_H

#include "importers/code/keeper.h"
#include "importers/measures/wall.h"
#include "record/collector/measures/cpu.h"
#include "record/collector/measures/heap/heaps.h"
#include "record/collector/measures/locks.h"
#include "record/collector/measures/page_faults.h"
#include "record/collector/measures/zones.h"
#include "record/collector/process_log.h"

struct ptop_dispatch {
    struct ptop_profile *profile;
    struct ptop_outcome *outcome;
    struct ptop_unwinder *unwinder;
    struct ptop_code_keeper keeper;

    struct ptop_bounds bounds;
    struct ptop_thread_table threads;
    struct ptop_process_log processes;
    struct ptop_cpu_measure cpu;
    struct ptop_heaps heaps;
    struct ptop_wall wall;
    struct ptop_fault_measures faults;
    struct ptop_lock_recorder locks;
    struct ptop_zones zones;
    PTOP_ARRAY(struct ptop_zone_stream *) streams; /* by number; NULL where there is none */
    uint64_t damaged;

    bool may_run_jcmd;
    struct ptop_map asked_jvms; /* by pid */
    int64_t next_late_naming;
};

/* Borrows all three. Free *out even on failure. */
bool ptop_dispatch_open(struct ptop_dispatch *out, struct ptop_profile *profile,
                        const struct ptop_record_options *options, struct ptop_outcome *outcome,
                        struct ptop_error *err);
void ptop_dispatch_free(struct ptop_dispatch *dispatch);

/* Learns the modules of a whole chain of batches. A sample may need a list that was written after
 * it, so do this as early as possible, and dispatch each batch somewhat later. */
bool ptop_dispatch_preview(struct ptop_dispatch *dispatch, const struct ptop_batch *first,
                           struct ptop_error *err);
bool ptop_dispatch_batch(struct ptop_dispatch *dispatch, const struct ptop_batch *batch,
                         struct ptop_error *err);

/* Names generated code by what JIT maps have gained, unless that was done a moment ago. */
bool ptop_dispatch_name_late(struct ptop_dispatch *dispatch, struct ptop_error *err);

/* Ends what is still open, once the outcome has its ending and its counts. */
bool ptop_dispatch_close(struct ptop_dispatch *dispatch, struct ptop_error *err);

#endif
