#include "record/collector/measures/heap/sequence.h"

#include <stdlib.h>

enum {
    FIRST_CAP = 16,
    MOST_WAITING = 1 << 24, /* more than all lanes hold in two sweeps */
};

static struct ptop_heap_change *place_of(const struct ptop_sequence *sequence, uint64_t number) {
    return &sequence->window[number & (sequence->cap - 1)];
}

static bool widen(struct ptop_sequence *sequence, size_t need, struct ptop_error *err) {
    struct ptop_sequence wider = *sequence;
    for (wider.cap = PTOP_MAX(wider.cap, FIRST_CAP); wider.cap < need;)
        wider.cap *= 2;
    TRY(PTOP_NEW(wider.window, wider.cap, err));
    for (uint64_t number = sequence->next; number < sequence->end; number++)
        *place_of(&wider, number) = *place_of(sequence, number);
    free(sequence->window);
    *sequence = wider;
    return true;
}

bool ptop_sequence_hold(struct ptop_sequence *sequence, uint32_t order,
                        const struct ptop_heap_change *change, struct ptop_account *account,
                        struct ptop_error *err) {
    const uint32_t ahead = order - (uint32_t)sequence->next;
    if (ahead > INT32_MAX && sequence->passed_over != 0) {
        sequence->passed_over--;
        return ptop_account_apply(account, change, err);
    }
    if (ahead >= MOST_WAITING) {
        sequence->damaged++;
        return true;
    }
    TRY(ahead < sequence->cap || widen(sequence, (size_t)ahead + 1, err));
    *place_of(sequence, sequence->next + ahead) = *change;
    sequence->end = PTOP_MAX(sequence->end, sequence->next + ahead + 1);
    return true;
}

/* Up to `safe_end` a gap is passed over. Beyond it a gap ends the run, and so does one that was
 * passed over before: it may have been filled since, and what follows may depend on it. */
static bool apply(struct ptop_sequence *sequence, uint64_t safe_end, struct ptop_account *account,
                  struct ptop_error *err) {
    for (; sequence->next < sequence->end; sequence->next++) {
        struct ptop_heap_change *change = place_of(sequence, sequence->next);
        if (sequence->next >= safe_end && (!change->address || sequence->passed_over != 0))
            break;
        sequence->passed_over += !change->address;
        TRY(!change->address || ptop_account_apply(account, change, err));
        change->address = 0;
    }
    return true;
}

bool ptop_sequence_advance(struct ptop_sequence *sequence, struct ptop_account *account,
                           struct ptop_error *err) {
    return apply(sequence, 0, account, err);
}

bool ptop_sequence_sweep(struct ptop_sequence *sequence, struct ptop_account *account,
                         struct ptop_error *err) {
    const uint64_t safe_end = sequence->end_at_sweep;
    sequence->end_at_sweep = sequence->end;
    return apply(sequence, safe_end, account, err);
}

bool ptop_sequence_finish(struct ptop_sequence *sequence, struct ptop_account *account,
                          struct ptop_error *err) {
    return apply(sequence, sequence->end, account, err);
}
