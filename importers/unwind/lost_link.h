/* importers/unwind/lost_link.h: finding the caller of a blocked function on a processor with a link
 * register. The kernel shows only sp and pc of a blocked thread, and a function that makes no calls
 * has its return address nowhere else. But its caller has saved its own, and the call before that
 * address leads to the caller. */
#ifndef PTOP_IMPORTERS_UNWIND_LOST_LINK_H
#define PTOP_IMPORTERS_UNWIND_LOST_LINK_H

#include "importers/unwind/cursor.h"

/* Adds the cursor's site and those of its callers to the walk. */
typedef bool ptop_climber(struct ptop_walk *walk, struct ptop_cursor cursor,
                          struct ptop_error *err);

/* The leaf is the walk's only site, and lacks its link register. A guess is accepted only if
 * `climb` reaches the root from it. A caller that cannot be named is a site outside all code. */
bool ptop_seek_lost_link(struct ptop_walk *walk, const struct ptop_cursor *leaf,
                         ptop_climber *climb, struct ptop_error *err);

#endif
