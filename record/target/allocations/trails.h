/* record/target/allocations/trails.h: walks that need not be made again.
 *
 * A walk is decided by its leaf and by the words that it reads. A trail keeps both, and holds
 * wherever they are all found again. Those loads do not wait for each other, as a walk's do. */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_TRAILS_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_TRAILS_H

#include "record/target/allocations/walker.h"
#include "record/target/processor.h"

enum {
    TRAIL_BITS = 9,
    TRAIL_MOST_MARKS = 66, /* an odd number of cache lines, so that trails start in every set */
    TRAIL_PLACE_BITS = 16,
};

struct trail {
    _Alignas(64) struct frame leaf;
    uintptr_t stack_high;
    uint64_t hash; /* of the return addresses */
    uint32_t epoch;
    uint16_t len;
    bool needs_fp;
    uint64_t marks[TRAIL_MOST_MARKS]; /* a word, and below it its index from the leaf's sp */
};

/* For one thread at a time. A zeroed one is ready for use. */
struct trails {
    struct trail by_leaf[1 << TRAIL_BITS];
};

static inline struct trail *trail_from(struct trails *trails, const struct frame *leaf) {
    return &trails->by_leaf[hash_onward(leaf->pc, leaf->sp << 16) >> (64 - TRAIL_BITS)];
}

/* Whether a walk from the leaf would come to the trail's hash. */
static inline bool trail_holds(const struct trail *trail, const struct frame *leaf,
                               struct stack_bounds stack, uint32_t epoch) {
    if (trail->leaf.pc != leaf->pc || trail->leaf.sp != leaf->sp || trail->epoch != epoch ||
        trail->stack_high != stack.high || leaf->sp < stack.low ||
        (trail->needs_fp && trail->leaf.fp != leaf->fp))
        return false;
    const uintptr_t *words = (const uintptr_t *)leaf->sp;
    uint64_t difference = 0;
    for (const uint64_t *mark = trail->marks; mark < trail->marks + trail->len; mark += 2)
        difference |= (words[(uint16_t)mark[0]] ^ mark[0] >> TRAIL_PLACE_BITS) |
                      (words[(uint16_t)mark[1]] ^ mark[1] >> TRAIL_PLACE_BITS);
    return (difference & ~PTOP_SIGNATURE_BITS) == 0;
}

/* After a walk that reached the root. One that does not fit leaves no trail. */
void trail_lay(struct trail *trail, const struct walker *walker);

#endif
