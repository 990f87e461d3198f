/* record/target/allocations/walker.h: the return addresses of the calling thread, at a few
 * nanoseconds each. It follows only simple rules, and reads no memory outside the thread's stack.
 */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_WALKER_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_WALKER_H

#include "record/target/allocations/cfi.h"
#include "record/target/stack.h"

enum {
    WALKER_MOST_FRAMES = 4096,
    WALKER_RULE_BITS = 12,
    WALKER_RULE_WAYS = 4,
    WALKER_RECENT_RULES = 256
};

/* A function that has made a call, as it will be when that returns. */
struct frame {
    uintptr_t pc, sp, fp;
};

struct step {
    struct frame frame;
    uint64_t hash;  /* of the return addresses from the root to here */
    uint32_t facts; /* how many the way from here to the root rests on */
    bool needs_fp;  /* and whether on its own fp */
};

/* A word of the stack. */
struct fact {
    const uintptr_t *place;
    uintptr_t word;
};

struct fresh_step {
    struct frame frame;
    uintptr_t pc_slot, fp_slot; /* where it has saved its caller's; 0 for nowhere */
    bool is_from_fp;
};

/* For one thread at a time. A zeroed one is ready for use. */
struct walker {
    /* A page of the rules that were used last, which stays in the processor's caches. */
    struct known_rule {
        uint64_t key;
        struct frame_rule rule;
    } recent_rules[WALKER_RECENT_RULES];

    /* The last walk that reached the root, root first. Most of it usually holds for the next. */
    uintptr_t stack_high;
    uint32_t epoch, depth;
    struct step steps[WALKER_MOST_FRAMES];
    struct fact facts[2 * WALKER_MOST_FRAMES];

    struct fresh_step fresh[WALKER_MOST_FRAMES]; /* leaf first */
    _Alignas(64) struct known_rule rules[1 << WALKER_RULE_BITS][WALKER_RULE_WAYS];
};

/* Before the first walk; it may allocate. */
void walker_prepare(void);

/* Returns whether it reached the root. Rules of another epoch are not used. */
bool walker_climb(struct walker *walker, const struct frame *leaf, struct stack_bounds stack,
                  uint32_t epoch);

static inline uint64_t hash_onward(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

#endif
