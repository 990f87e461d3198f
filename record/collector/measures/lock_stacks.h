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
    ptop_location_id waiting_calls[PTOP_LOCK_CALL_COUNT], holding_calls[PTOP_LOCK_CALL_COUNT];
    PTOP_ARRAY(struct ptop_met_lock) met; /* a cache, which is emptied when it is full */
    struct ptop_index met_index;
    struct ptop_map nameless; /* by process and address, to the lock's location */
    uint32_t nameless_count;
    struct ptop_map futexes; /* likewise, to what the last wait there showed the futex to be */
    struct ptop_buffer name;
};

enum ptop_lock_verdict {
    PTOP_LOCK_SOUND,
    PTOP_LOCK_DAMAGED, /* no sound sample follows the record */
    PTOP_LOCK_IS_NONE, /* the futex is something else, such as a condition variable */
};

struct ptop_lock_stack {
    enum ptop_lock_verdict verdict;
    ptop_stack_id stack; /* of a sound one */
};

/* The record is untrusted, but its calls have been checked. */
bool ptop_lock_stack(struct ptop_lock_stacks *stacks, struct ptop_image image,
                     const struct ptop_lock_record *record, struct ptop_lock_stack *out,
                     struct ptop_error *err);
void ptop_lock_stacks_free(struct ptop_lock_stacks *stacks);

#endif
