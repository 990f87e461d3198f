/* importers/unwind/stack_names.h: the sites of a walk, as a stack of the profile. */
#ifndef PTOP_IMPORTERS_UNWIND_STACK_NAMES_H
#define PTOP_IMPORTERS_UNWIND_STACK_NAMES_H

#include "core/model/profile.h"
#include "importers/code/keeper.h"
#include "importers/unwind/walk.h"

struct ptop_named_call {
    const struct ptop_object *object;
    uint64_t address; /* in its file */
    ptop_stack_id stack;
};

/* The caller sets the profile, and zeroes the other fields. */
struct ptop_namer {
    struct ptop_profile *profile;
    struct ptop_code_keeper *keeper; /* borrowed; NULL if no code is kept */
    /* Names are then spelled as perf spells them, and places in missing binaries are offsets. */
    bool is_replay;
    PTOP_ARRAY(ptop_location_id) chains; /* each is outermost first, and ends with none */
    /* Outermost first. A walk mostly begins like the last, and those calls need no look-up. */
    PTOP_ARRAY(struct ptop_named_call) last_path;
};

void ptop_namer_free(struct ptop_namer *namer);
bool ptop_name_walk(struct ptop_namer *namer, const struct ptop_walk *walk, ptop_stack_id *out,
                    struct ptop_error *err);

/* The parts of that, for a caller that leaves some sites out. The chain is that of a site within a
 * binary, and is valid until the next call. */
bool ptop_site_chain(struct ptop_namer *namer, const struct ptop_site *site,
                     const ptop_location_id **out, struct ptop_error *err);
bool ptop_push_site(struct ptop_namer *namer, const struct ptop_walk *walk,
                    const struct ptop_site *site, ptop_stack_id *stack, struct ptop_error *err);

#endif
