/* tui/state/bookmark.h: how the workspace stood before a key, to go back to if that is cancelled.
 * A zeroed one is ready for use. */
#ifndef PTOP_TUI_STATE_BOOKMARK_H
#define PTOP_TUI_STATE_BOOKMARK_H

#include "tui/state/workspace.h"

struct bookmark {
    uint32_t now, match;
    uint64_t commits, revision;
    uint64_t own_query_revision, calls_query_revision;
    struct ptop_compare_options compare_options;
    ptop_node_id cursor;
    bool cursor_is_chosen, cursor_has_moved;
    struct expansion expansion;
    struct ptop_buffer find, marker_search;
};

bool bookmark_set(struct bookmark *bookmark, struct workspace *workspace, struct ptop_error *err);
/* Leaves no trace in the history. The side that is shown must be the same again. */
bool bookmark_go_back(const struct bookmark *bookmark, struct workspace *workspace,
                      struct ptop_error *err);
void bookmark_free(struct bookmark *bookmark);

#endif
