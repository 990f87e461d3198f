/* record/collector/stacks/names.h: the sites of a walk, as a stack of the profile. */
#ifndef PTOP_RECORD_COLLECTOR_STACKS_NAMES_H
#define PTOP_RECORD_COLLECTOR_STACKS_NAMES_H

#include "record/collector/stacks/walk.h"

/* Zeroed but for the profile, it is ready. The owner frees `chains.at`. */
struct ptop_namer {
    struct ptop_profile *profile;
    PTOP_ARRAY(ptop_location_id) chains; /* each is outermost first, and ends with none */
};

bool ptop_name_walk(struct ptop_namer *namer, const struct ptop_walk *walk, ptop_stack_id *out,
                    struct ptop_error *err);

#endif
