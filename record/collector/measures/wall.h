/* record/collector/measures/wall.h: turns observations into the measure "wall", which counts
 * elapsed time, whether the thread ran or waited, and labels it with the thread's state. Running
 * time goes to the stacks of the CPU samples within it, or else to the next. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_WALL_H
#define PTOP_RECORD_COLLECTOR_MEASURES_WALL_H

#include "core/model/program/thread_states.h"
#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"

/* The caller sets `profile`, `unwinder` and `bounds`, and zeroes the other fields. */
struct ptop_wall {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    ptop_measure_id measure;
    ptop_labels_id labels[PTOP_NO_STATE];
    PTOP_ARRAY(struct ptop_wall_thread) threads;
};

/* How long from one observation of a thread to the next. */
int64_t ptop_wall_interval(const struct ptop_record_options *options);

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err);
bool ptop_wall_add(struct ptop_wall *wall, ptop_thread_id thread,
                   const struct ptop_task_event *event, struct ptop_error *err);
bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id thread,
                        const struct ptop_sample *sample, struct ptop_error *err);
/* Adds the time for which no stack has come. */
bool ptop_wall_close(struct ptop_wall *wall, struct ptop_error *err);
void ptop_wall_free(struct ptop_wall *wall);

#endif
