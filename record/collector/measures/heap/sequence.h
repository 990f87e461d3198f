/* record/collector/measures/heap/sequence.h: puts the events of an image's lanes back in their
 * order.
 *
 * An event may have its number and never be written, or not for a long time: its thread was killed
 * or suspended. Nothing depends on such an event, so it can be passed over, and applied whenever it
 * comes. But the lanes are read one after another, so an event is known to have been unwritten only
 * once all of them have been read again: after a sweep. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_HEAP_SEQUENCE_H
#define PTOP_RECORD_COLLECTOR_MEASURES_HEAP_SEQUENCE_H

#include "record/collector/measures/heap/account.h"

/* A zeroed one is empty. */
struct ptop_sequence {
    struct ptop_heap_change *window; /* by number, modulo `cap`; an address of 0 is a gap */
    size_t cap;
    uint64_t next, end, end_at_sweep;
    uint64_t passed_over; /* and yet to come */
    uint64_t damaged;
};

/* The second applies an event at once if it is the next, and else calls the first. */
bool ptop_sequence_hold(struct ptop_sequence *sequence, uint32_t order,
                        const struct ptop_heap_change *change, struct ptop_account *account,
                        struct ptop_error *err);

static inline bool ptop_sequence_add(struct ptop_sequence *sequence, uint32_t order,
                                     const struct ptop_heap_change *change,
                                     struct ptop_account *account, struct ptop_error *err) {
    if (order != (uint32_t)sequence->next || sequence->next != sequence->end ||
        sequence->passed_over != 0)
        return ptop_sequence_hold(sequence, order, change, account, err);
    sequence->end = ++sequence->next;
    return ptop_account_apply(account, change, err);
}

/* These apply what is safe to: at any time; after each sweep; and when no more will come. */
bool ptop_sequence_advance(struct ptop_sequence *sequence, struct ptop_account *account,
                           struct ptop_error *err);
bool ptop_sequence_sweep(struct ptop_sequence *sequence, struct ptop_account *account,
                         struct ptop_error *err);
bool ptop_sequence_finish(struct ptop_sequence *sequence, struct ptop_account *account,
                          struct ptop_error *err);

#endif
