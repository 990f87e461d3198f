/* record/collector/measures/lock_stacks.h: the stacks of core/model/lock_model.h, from lock
 * records. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_LOCK_STACKS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_LOCK_STACKS_H

#include "importers/unwind/unwinder.h"
#include "record/target/locks/records.h"

/* The caller sets `profile`, `unwinder`, `waiting` and `holding`, and zeroes the other
 * fields. */
struct ptop_lock_stacks {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    ptop_category_id waiting, holding;
    ptop_location_id calls[PTOP_LOCK_CALL_COUNT];
    PTOP_ARRAY(struct ptop_met_lock) met; /* a cache, which is emptied when it is full */
    struct ptop_index met_index;
    uint32_t nameless_locks;
    struct ptop_buffer name;
};

/* The record is untrusted, but its call has been checked. *out is the empty stack unless a sound
 * sample follows it. */
bool ptop_lock_stack(struct ptop_lock_stacks *stacks, struct ptop_image image,
                     const struct ptop_lock_record *record, ptop_stack_id *out,
                     struct ptop_error *err);
void ptop_lock_stacks_free(struct ptop_lock_stacks *stacks);

#endif
