/* core/python/walk.h: from a thread state to its frames, leaf first. */
#ifndef PTOP_CORE_PYTHON_WALK_H
#define PTOP_CORE_PYTHON_WALK_H

#include "core/python/layout.h"

enum {
    PTOP_PYTHON_OWNED_BY_EVALUATOR = 3, /* from 3.12, such a frame only marks an entry */
    PTOP_PYTHON_TAG_BITS = 3,           /* of a reference, from 3.14 */
};

enum ptop_python_step_kind {
    PTOP_STEP_CALL,
    PTOP_STEP_ENTRY, /* as PTOP_PYTHON_ENTRY */
    PTOP_STEP_TORN,  /* the steps so far are void; the walk goes on nearer to the root */
    PTOP_STEP_ROOT,
    PTOP_STEP_LOST, /* all steps are void */
};

struct ptop_python_step {
    enum ptop_python_step_kind kind;
    uint32_t copy_index; /* which copy of the bytecode it runs, without a GIL */
    uint64_t address;    /* of the frame; an entry's anchor */
    uint64_t code, instruction;
};

/* The caller may change `memory` between steps. */
struct ptop_python_walk {
    const struct ptop_python *python;
    struct ptop_python_memory memory;
    uint64_t frame, cframe; /* only 3.11 and 3.12 have the second, one for each entry */
    bool is_at_entry;
    uint32_t steps;
    /* Frames mostly lie one above the other, so one read takes several. */
    uint64_t window_start, window_end;
    uint8_t window[1024];
};

/* Whether the thread has any frame. */
bool ptop_python_walk_start(struct ptop_python_walk *out, const struct ptop_python *python,
                            struct ptop_python_memory memory, uint64_t thread_state);
struct ptop_python_step ptop_python_walk_next(struct ptop_python_walk *walk);

#endif
