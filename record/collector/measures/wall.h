/* record/collector/measures/wall.h: turns observations into the measure "wall", which counts
 * elapsed time, whether the thread ran or waited. Running time goes to the stack of the next CPU
 * sample. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_WALL_H
#define PTOP_RECORD_COLLECTOR_MEASURES_WALL_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"

struct ptop_wall_thread {
    ptop_stack_id waits_in;
    int64_t unplaced; /* running time that no sample has come for yet */
};

/* The caller sets `profile`, `unwinder` and `bounds`, and zeroes the other fields. Free
 * `threads.at`. */
struct ptop_wall {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    ptop_measure_id measure;
    PTOP_ARRAY(struct ptop_wall_thread) threads;
};

/* How long from one observation of a thread to the next. */
int64_t ptop_wall_interval(const struct ptop_record_options *options);

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err);
bool ptop_wall_add(struct ptop_wall *wall, ptop_thread_id thread,
                   const struct ptop_task_event *event, struct ptop_error *err);
bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id thread,
                        const struct ptop_sample *sample, struct ptop_error *err);

#endif
