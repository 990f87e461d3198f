/* record/collector/measures/wall.h: turns the lookout's glimpses into the wall measure, in which
 * each thread weighs as much as it lived. Time in which it ran goes to the stack of its next CPU
 * sample. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_WALL_H
#define PTOP_RECORD_COLLECTOR_MEASURES_WALL_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"
#include "record/collector/samplers/blocked.h"

struct ptop_wall_thread {
    ptop_stack_id waits_in;
    int64_t unplaced; /* running time that no sample has come for yet */
};

/* Set the first three, and zero the rest. Free `threads.at`. */
struct ptop_wall {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    ptop_measure_id measure;
    PTOP_ARRAY(struct ptop_wall_thread) threads;
};

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err);
bool ptop_wall_enter(struct ptop_wall *wall, ptop_thread_id thread, struct ptop_image image,
                     const struct ptop_observation *observation, struct ptop_error *err);
bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id thread,
                        const struct ptop_sample *sample, struct ptop_error *err);

#endif
