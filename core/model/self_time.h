/* core/model/self_time.h: from nested spans to the stretches in which each is innermost, and back.
 */
#ifndef PTOP_CORE_MODEL_SELF_TIME_H
#define PTOP_CORE_MODEL_SELF_TIME_H

#include "core/model/profile.h"

/* Where two children of a span overlap, the stretch between them ends before it starts, so that a
 * span's stretches always add up to its self time. Only an empty span has an empty stretch. */
struct ptop_stretch {
    struct ptop_range time;
    ptop_stack_id stack;
    ptop_frame_row frame; /* PTOP_NO_ROW unless the series ties its spans to frames */
};

struct ptop_stretch_visitor {
    bool (*spend)(void *context, struct ptop_stretch stretch, struct ptop_error *err);
    void (*leave)(void *context, ptop_stack_id stack); /* a span has ended; may be NULL */
    void *context;
};

/* Depth first, and so in time order wherever the spans nest. */
bool ptop_stretches_visit(const struct ptop_stacks *stacks, const struct ptop_series *spans,
                          struct ptop_stretch_visitor visitor, struct ptop_error *err);

/* Makes a span of each entry of a stack, for as long as stretches that hold it follow each other
 * without a gap. Start with only `stacks` set; that table may grow meanwhile. */
struct ptop_nester {
    const struct ptop_stacks *stacks;
    PTOP_ARRAY(struct ptop_span) spans; /* each before its children; whole once left */
    PTOP_ARRAY(uint32_t) open;          /* rows of `spans`, outermost first */
    PTOP_ARRAY(uint32_t) depth;         /* by stack: 1 more than its place in `open`, or 0 */
    struct ptop_stretch last;
};

bool ptop_nester_spend(struct ptop_nester *nester, struct ptop_stretch stretch,
                       struct ptop_error *err);
/* Ends the span of this stack, if one is open, and those inside it. */
void ptop_nester_leave(struct ptop_nester *nester, ptop_stack_id stack);
void ptop_nester_leave_all(struct ptop_nester *nester);
void ptop_nester_free(struct ptop_nester *nester);

#endif
