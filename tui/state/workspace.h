/* tui/state/workspace.h: what all views share: the query, its history, and what it yields.
 * Every change to the query goes through here, so each can be undone and each keeps the cursor. */
#ifndef PTOP_TUI_STATE_WORKSPACE_H
#define PTOP_TUI_STATE_WORKSPACE_H

#include "tui/state/find.h"
#include "tui/state/history.h"
#include "tui/state/notice.h"
#include "tui/state/pairing.h"
#include "tui/viewer/actions.h"
#include "tui/viewer/explore.h"

/* What the viewer keeps about a capture that is still being recorded. */
struct live_view {
    bool is_paused;
    uint32_t warnings_told; /* how many of the capture's warnings the user has been shown */
    /* The open nodes and the cursor after the last refresh. Until the user changes them, the saved
     * place is not overwritten: calls that have left the time window may come back. */
    uint64_t expansion_revision;
    ptop_node_id cursor;
};

/* What comes from the command line, the config file and the terminal. Undo leaves it alone. */
struct viewer_settings {
    int64_t frame_budget; /* nanoseconds */
    struct source_directories source_directories;
    struct invocation invocation;
    FILE *terminal; /* for the clipboard; NULL until there is one */
    struct keymap keymap;
};

struct workspace {
    struct side sides[PTOP_SIDES]; /* one for each capture; PTOP_LEFT and PTOP_RIGHT index two */
    uint32_t side_count;
    uint32_t shown;          /* the side that the views of one capture show */
    struct pairing *pairing; /* compares the sides; NULL with one capture */

    struct history history;
    bool cursor_is_chosen;       /* by the user, rather than by following the heaviest path */
    bool cursor_has_moved;       /* since the query last changed */
    bool own_code_is_chosen;     /* by the user, rather than by the measure */
    struct ptop_subject pointed; /* handed by a view to the panel that explains it */
    uint32_t pointed_line;       /* handed by Source to Assembly; else 0 */
    struct helped_view {
        const char *name;
        enum context context;
    } helped; /* what was in front when the help was asked for */

    struct find find;
    struct ptop_buffer marker_search;
    struct live_view live;
    struct viewer_settings settings;
    struct notice notice;
};

/* Free the workspace even on failure. */
bool workspace_init(struct workspace *workspace, const struct ptop_capture *capture,
                    const struct explore_options *options, struct ptop_error *err);
void workspace_free(struct workspace *workspace);
bool workspace_opens_on_frames(const struct workspace *workspace);

/* Valid until the query changes. */
static inline const struct ptop_query *workspace_query(const struct workspace *workspace) {
    return &workspace->history.entries.at[workspace->history.now].query;
}

/* The shown side. */
static inline const struct side *workspace_side(const struct workspace *workspace) {
    return &workspace->sides[workspace->shown];
}

static inline struct side *workspace_side_mut(struct workspace *workspace) {
    return &workspace->sides[workspace->shown];
}

/* The side that is not shown, or NULL with one capture. */
static inline const struct side *workspace_other_side(const struct workspace *workspace) {
    return workspace->side_count == PTOP_SIDES ? &workspace->sides[!workspace->shown] : NULL;
}

/* The query as it was run on the shown side. */
static inline const struct ptop_query *workspace_side_query(const struct workspace *workspace) {
    const struct pairing *pairing = workspace->pairing;
    return pairing ? &pairing->queries[workspace->shown] : workspace_query(workspace);
}

/* The side that has the cursor: with two captures, their union. */
static inline struct side *workspace_calls(struct workspace *workspace) {
    return workspace->pairing ? &workspace->pairing->both : &workspace->sides[0];
}

static inline const struct side *workspace_calls_seen(const struct workspace *workspace) {
    return workspace->pairing ? &workspace->pairing->both : &workspace->sides[0];
}

/* Runs the query on a capture that has grown. Keeps the place, or else opens the heaviest path. */
bool workspace_regrow(struct workspace *workspace, bool opens_anew, struct ptop_error *err);

/* For the draft's last transform, as core/query/check_names.h says. Fails on a name that no open
 * capture has; in a live one, only remarks on it. */
bool workspace_check_names(struct workspace *workspace, struct ptop_query *draft,
                           struct ptop_error *err);
/* For two captures. Keeps the cursor, and is no part of the history. */
bool workspace_compare_by(struct workspace *workspace, struct ptop_compare_options options,
                          struct ptop_error *err);

/* To change the query: take a draft, edit it, and commit it, passing whether the edits worked.
 * The commit uses up the draft in any case; when it fails the query is as it was. The cursor goes
 * to `aim` if that is not NULL. */
bool workspace_draft(const struct workspace *workspace, struct ptop_query *draft,
                     struct ptop_error *err);
bool workspace_commit(struct workspace *workspace, struct ptop_query *draft, bool edited,
                      const struct ptop_path *aim, struct ptop_error *err);

/* Replaces one option; a NULL value clears it. A flag takes "". */
bool workspace_set(struct workspace *workspace, enum ptop_option option, const char *value,
                   struct ptop_error *err);
bool workspace_enter_frame(struct workspace *workspace, uint64_t id, struct ptop_error *err);
bool workspace_undo(struct workspace *workspace, struct ptop_error *err);
bool workspace_redo(struct workspace *workspace, struct ptop_error *err);

/* Runs an earlier query as if what followed had not been: the one before so many commits or, after
 * none, the one at `now`. What those commits abandoned can be redone again. */
bool workspace_take_back(struct workspace *workspace, uint32_t commits, uint32_t now,
                         struct ptop_error *err);

/* A move that the user made, to a node whose ancestors are open. */
void workspace_move(struct workspace *workspace, ptop_node_id node);
/* The same, to any node. */
bool workspace_jump(struct workspace *workspace, ptop_node_id node, struct ptop_error *err);

/* Marks the matches; an empty text ends the find. */
bool workspace_find(struct workspace *workspace, const char *text, struct ptop_error *err);
/* `step` is 1 or -1. */
bool workspace_next_match(struct workspace *workspace, int step, struct ptop_error *err);

void workspace_say(struct workspace *workspace, enum tone tone, const char *format, ...)
    PTOP_PRINTF(3, 4);

#endif
