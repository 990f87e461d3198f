/* tui/widgets/changed_functions.h: a cursor in the function list of a comparison. The owner draws
 * the rows. A zeroed value is ready for layout. */
#ifndef PTOP_TUI_WIDGETS_CHANGED_FUNCTIONS_H
#define PTOP_TUI_WIDGETS_CHANGED_FUNCTIONS_H

#include "tui/state/workspace.h"
#include "tui/widgets/list.h"

struct changed_functions {
    const struct ptop_compared_list *rows;
    struct list list;
    double largest; /* of the changes in self weight */
    uint64_t revision;
    ptop_node_id seen_cursor;
};

/* Brings the list's cursor to the workspace's, if that has moved. */
bool changed_functions_update(struct changed_functions *functions, struct workspace *workspace,
                              struct ptop_error *err);
/* Brings the workspace's cursor to the list's. Takes time in proportion to the calls. */
bool changed_functions_select(struct changed_functions *functions, struct workspace *workspace,
                              struct ptop_error *err);

#endif
