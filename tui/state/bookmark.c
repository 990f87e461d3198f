#include "tui/state/bookmark.h"

#include <stdlib.h>

static bool set_text(struct ptop_buffer *buffer, struct ptop_text text, struct ptop_error *err) {
    buffer->len = 0;
    return ptop_buffer_append(buffer, text, err);
}

static struct ptop_text find_of(const struct workspace *workspace) {
    return ptop_text_of(workspace->find.text ? workspace->find.text : "");
}

bool bookmark_set(struct bookmark *bookmark, struct workspace *workspace, struct ptop_error *err) {
    const struct side *side = workspace_calls(workspace);
    history_forget_abandoned(&workspace->history);
    bookmark->now = workspace->history.now;
    bookmark->match = workspace->find.match;
    bookmark->commits = workspace->history.commits;
    bookmark->revision = side->revision;
    bookmark->own_query_revision = workspace_side(workspace)->query_revision;
    bookmark->calls_query_revision = side->query_revision;
    if (workspace->pairing)
        bookmark->compare_options = workspace->pairing->options;
    bookmark->cursor = side->cursor;
    bookmark->cursor_is_chosen = workspace->cursor_is_chosen;
    bookmark->cursor_has_moved = workspace->cursor_has_moved;
    return expansion_copy(&side->expansion, &bookmark->expansion, err) &&
           set_text(&bookmark->find, find_of(workspace), err) &&
           set_text(&bookmark->marker_search, ptop_buffer_text(&workspace->marker_search), err);
}

bool bookmark_go_back(const struct bookmark *bookmark, struct workspace *workspace,
                      struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    if (workspace->pairing)
        workspace->pairing->options = bookmark->compare_options;
    if (side->revision == bookmark->revision) {
        side->cursor = bookmark->cursor;
        workspace->cursor_is_chosen = bookmark->cursor_is_chosen;
        TRY(expansion_copy(&bookmark->expansion, &side->expansion, err));
    } else {
        TRY(workspace_take_back(workspace,
                                (uint32_t)(workspace->history.commits - bookmark->commits),
                                bookmark->now, err));
        /* So the views keep their places, as they do when a capture grows. */
        workspace_side_mut(workspace)->query_revision = bookmark->own_query_revision;
        side->query_revision = bookmark->calls_query_revision;
    }
    if (!side->matches.of_function ||
        !ptop_text_equal(find_of(workspace), ptop_buffer_text(&bookmark->find)))
        TRY(workspace_find(workspace, ptop_buffer_text(&bookmark->find).at, err));
    workspace->find.match = bookmark->match;
    workspace->cursor_has_moved = bookmark->cursor_has_moved;
    return set_text(&workspace->marker_search, ptop_buffer_text(&bookmark->marker_search), err);
}

void bookmark_free(struct bookmark *bookmark) {
    free(bookmark->expansion.open.at);
    ptop_buffer_free(&bookmark->find);
    ptop_buffer_free(&bookmark->marker_search);
}
