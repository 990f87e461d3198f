/* importers/measures/wall.h: turns observations into the measure "wall", which counts
 * elapsed time, whether the thread ran or waited, and labels it with the thread's state. Running
 * time goes to the stacks of the CPU samples within it, or else to the next. */
#ifndef PTOP_IMPORTERS_MEASURES_WALL_H
#define PTOP_IMPORTERS_MEASURES_WALL_H

#include "core/model/program/thread_states.h"
#include "importers/unwind/events.h"

/* The caller sets `profile`, may set `admit`, and zeroes the other fields. */
struct ptop_wall {
    struct ptop_profile *profile;
    bool (*admit)(void *context, int64_t time); /* whether to keep a sample */
    void *context;
    double waiting_time; /* of the samples that were kept */
    ptop_measure_id measure;
    ptop_labels_id labels[PTOP_NO_STATE];
    PTOP_ARRAY(struct ptop_wall_thread) threads;
};

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err);
/* `stack` is that of a wait that begins, or the empty one. */
bool ptop_wall_add(struct ptop_wall *wall, ptop_thread_id thread, int64_t time,
                   const struct ptop_observation *observation, ptop_stack_id stack,
                   struct ptop_error *err);
bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id thread,
                        const struct ptop_sample *sample, struct ptop_error *err);
/* Adds the time for which no stack has come. */
bool ptop_wall_close(struct ptop_wall *wall, struct ptop_error *err);
void ptop_wall_free(struct ptop_wall *wall);

#endif
