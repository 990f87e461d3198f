/* record/collector/measures/locks.h: turns lock records into the spans and markers of
 * core/model/lock_model.h. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_LOCKS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_LOCKS_H

#include "record/collector/bounds.h"
#include "record/collector/measures/lock_stacks.h"
#include "record/collector/queue.h"

struct ptop_lock_recorder {
    struct ptop_profile *profile;
    struct ptop_bounds *bounds;
    struct ptop_lock_stacks stacks;
    ptop_measure_id wait_measure, held_measure;
    PTOP_ARRAY(struct ptop_open_wait) open;
    struct ptop_map open_of_thread; /* to a row + 1 */
    uint64_t heard_waits;           /* those past a bound too */
    uint64_t damaged;
    struct ptop_buffer payload;
};

/* Borrows all three. The measures are made now if locks were asked for, or else with the first
 * record. Free *out even on failure. */
bool ptop_lock_recorder_open(struct ptop_lock_recorder *out, struct ptop_profile *profile,
                             struct ptop_unwinder *unwinder, struct ptop_bounds *bounds,
                             bool is_wanted, struct ptop_error *err);
void ptop_lock_recorder_free(struct ptop_lock_recorder *locks);

/* The record is untrusted. */
bool ptop_lock_recorder_enter(struct ptop_lock_recorder *locks, const struct ptop_task *task,
                              ptop_thread_id thread, const struct ptop_record *record,
                              struct ptop_error *err);
/* Adds what has passed of each long wait, so that a deadlock is in the file while it lasts.
 * What was drained before `time` has been entered. */
bool ptop_lock_recorder_catch_up(struct ptop_lock_recorder *locks, int64_t time,
                                 struct ptop_error *err);

/* These leave the waits that are still open as ones that never ended. */
bool ptop_lock_recorder_end_image(struct ptop_lock_recorder *locks, uint32_t image, int64_t time,
                                  struct ptop_error *err);
/* `begun_waits` is the program's own count, which tells how many were dropped. */
bool ptop_lock_recorder_close(struct ptop_lock_recorder *locks, int64_t time, uint64_t begun_waits,
                              struct ptop_error *err);

#endif
