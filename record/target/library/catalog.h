/* record/target/library/catalog.h: the phases that each source has registered. Any thread may call.
 */
#ifndef PTOP_RECORD_TARGET_LIBRARY_CATALOG_H
#define PTOP_RECORD_TARGET_LIBRARY_CATALOG_H

#include "core/model/profile.h"
#include "record/include/ptop.h"

_Static_assert((int)PTOP_APP == PTOP_PHASE_APP && (int)PTOP_RENDER == PTOP_PHASE_RENDER,
               "one numbering");

static inline bool is_owner(ptop_owner owner) {
    return owner == PTOP_APP || owner == PTOP_RENDER;
}

/* Copies the catalogs into the profile's phase log. `names` then maps each pair of owner and id to
 * the name's string there. */
bool catalog_freeze(struct ptop_profile *profile, struct ptop_map *names, struct ptop_error *err);

#endif
