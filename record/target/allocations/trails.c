#include "record/target/allocations/trails.h"

_Static_assert(TRAIL_MOST_MARKS % 2 == 0, "marks are checked in pairs");

void trail_lay(struct trail *trail, const struct walker *walker) {
    const struct step *leaf = &walker->steps[walker->depth - 1];
    if (leaf->facts == 0 || leaf->facts > TRAIL_MOST_MARKS)
        return;
    uint64_t overflow = 0;
    for (uint32_t i = 0; i < leaf->facts; i++) {
        const struct fact fact = walker->facts[i];
        const uintptr_t place = ((uintptr_t)fact.place - leaf->frame.sp) / sizeof fact.word;
        overflow |= place >> TRAIL_PLACE_BITS |
                    (fact.word & ~PTOP_SIGNATURE_BITS) >> (64 - TRAIL_PLACE_BITS);
        trail->marks[i] = fact.word << TRAIL_PLACE_BITS | place;
    }
    if (leaf->facts % 2 != 0)
        trail->marks[leaf->facts] = trail->marks[0];
    trail->leaf = overflow ? (struct frame){0} : leaf->frame;
    trail->stack_high = walker->stack_high;
    trail->hash = leaf->hash;
    trail->epoch = walker->epoch;
    trail->len = (uint16_t)leaf->facts;
    trail->needs_fp = leaf->needs_fp;
}
