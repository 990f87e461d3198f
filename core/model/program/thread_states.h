/* core/model/program/thread_states.h: what a thread was doing, as the label "state" of a sample in
 * the measure "wall", and the page faults that are recorded with it. A wall sample stands for the
 * time that ends with it. Files hold these names, so they stay. */
#ifndef PTOP_CORE_MODEL_PROGRAM_THREAD_STATES_H
#define PTOP_CORE_MODEL_PROGRAM_THREAD_STATES_H

#include "core/model/profile.h"

#define PTOP_WALL_MEASURE "wall"
#define PTOP_STATE_LABEL "state"
/* Each names a measure, and a counter of each process. */
#define PTOP_MINOR_FAULTS "minor-faults"
#define PTOP_MAJOR_FAULTS "major-faults"

enum ptop_thread_state {
    PTOP_STATE_RUNNING,
    PTOP_STATE_RUNNABLE, /* waiting for a CPU */
    PTOP_STATE_SLEEPING,
    PTOP_STATE_DISK, /* in an uninterruptible sleep */
    PTOP_NO_STATE,
};

/* The label's value. Not for PTOP_NO_STATE. */
const char *ptop_state_name(enum ptop_thread_state state);
enum ptop_thread_state ptop_stack_state(const struct ptop_profile *profile, ptop_stack_id stack);

/* Gives a stack whose thread was off the CPU the category of its state. That of sleep is "Idle". */
bool ptop_categorize_by_state(struct ptop_profile *profile, ptop_stack_id stack,
                              struct ptop_error *err);

#endif
