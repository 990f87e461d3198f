/* core/compare/largest_changes.h: where in a comparison's tree the differences arise. */
#ifndef PTOP_CORE_COMPARE_LARGEST_CHANGES_H
#define PTOP_CORE_COMPARE_LARGEST_CHANGES_H

#include "core/compare/compare.h"

enum { PTOP_MOST_LARGEST_CHANGES = 3 };

struct ptop_largest_changes {
    ptop_node_id at[PTOP_MOST_LARGEST_CHANGES]; /* the largest first */
    uint32_t len;
};

/* The nodes under `from` whose self weight changed most. Passes over changes within noise, those
 * under a thousandth of `from`, and those under a tenth of the largest. Opens only the nodes that
 * are heavy enough to hold such a change. */
bool ptop_largest_changes(const struct ptop_comparison *comparison, struct ptop_tree *tree,
                          ptop_node_id from, struct ptop_largest_changes *out,
                          struct ptop_error *err);

/* The greater of the two sides, without its sign. */
double ptop_change_extent(const struct ptop_change *change);

#endif
