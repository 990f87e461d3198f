/* importers/unwind/cursor.h: one step of a walk, from a call to its caller. */
#ifndef PTOP_IMPORTERS_UNWIND_CURSOR_H
#define PTOP_IMPORTERS_UNWIND_CURSOR_H

#include "importers/unwind/walk.h"

/* One call on the way to the root. */
struct ptop_cursor {
    struct ptop_registers registers;
    struct ptop_site site;
    struct ptop_rule rule;
    bool is_interrupted; /* its pc is not a return address */
    bool is_in_chain;    /* it was reached through a frame pointer */
};

enum ptop_move { PTOP_MOVED, PTOP_AT_ROOT, PTOP_LOST };

static inline uint64_t ptop_site_file_address(const struct ptop_site *site) {
    return site->address - site->module.bias;
}

/* The instruction that ends at a caller's site. */
struct ptop_call ptop_site_call(const struct ptop_site *site);

bool ptop_cursor_start(struct ptop_walk *walk, const struct ptop_registers *registers,
                       struct ptop_cursor *out, struct ptop_error *err);
/* Whether the return address is in the link register, and that is lost. */
bool ptop_cursor_lacks_link(const struct ptop_cursor *cursor);
/* Completes a cursor whose registers have been turned into those of its caller. */
bool ptop_cursor_return(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                        struct ptop_error *err);
/* Steps to the caller with the best method available. The cursor's site must be the last one in
 * the walk. */
bool ptop_step(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
               struct ptop_error *err);
bool ptop_step_by_rule(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                       struct ptop_error *err);
/* These two leave the cursor as it was unless it moves; the second moves only to an address that
 * follows a call. */
bool ptop_step_by_frame_pointer(struct ptop_walk *walk, struct ptop_cursor *cursor,
                                enum ptop_move *out, struct ptop_error *err);
bool ptop_step_over_words(struct ptop_walk *walk, struct ptop_cursor *cursor, unsigned words,
                          enum ptop_move *out, struct ptop_error *err);

#endif
