/* tui/views/view.h: what fills the middle of the screen. A view draws the visible rows and answers
 * actions, never keys. A panel is a view that stands over another until it is closed. */
#ifndef PTOP_TUI_VIEWS_VIEW_H
#define PTOP_TUI_VIEWS_VIEW_H

#include "tui/state/workspace.h"
#include "tui/terminal/canvas.h"
#include "tui/terminal/input.h"

enum reaction {
    REACTION_IGNORED,
    REACTION_DONE,
    REACTION_FAILED, /* the error is shown, and the viewer goes on */
    REACTION_CLOSE_PANEL,
    REACTION_SHOW_CALLS,
    REACTION_SHOW_TREE,
    REACTION_QUIT,
};

static inline enum reaction done_if(bool ok) {
    return ok ? REACTION_DONE : REACTION_FAILED;
}

/* `state` is `state_size` bytes, zeroed at first and kept for as long as the viewer. */
struct view_ops {
    const char *name;
    enum context context;
    enum action_id shown_by;
    const enum action_id *footer; /* the most useful first; ends with ACT_NONE */
    size_t state_size;

    /* Optional: called each time that the view comes up. */
    bool (*show)(void *state, struct workspace *workspace, struct ptop_error *err);
    /* Catches up with the workspace. Called before each of the next three, so it must be cheap
     * when nothing has changed. */
    bool (*layout)(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err);
    void (*draw)(const void *state, const struct workspace *workspace);
    enum reaction (*act)(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err);
    enum reaction (*point)(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err);
    /* Optional: the mouse button came up, wherever it went down. */
    enum reaction (*let_go)(void *state, struct workspace *workspace,
                            const struct user_input *mouse, struct ptop_error *err);
    /* Optional: frees what the state holds. */
    void (*release)(void *state);
};

extern const struct view_ops frames_view, tree_view, flame_view, markers_view, timeline_view,
    info_view, locks_view, processes_view;
extern const struct view_ops help_panel, threads_panel, measures_panel, labels_panel, copy_panel,
    steps_panel, why_panel;
extern const struct view_ops functions_view, source_panel, assembly_panel;
/* With two captures, these take the place of the views that are shown by the same action. */
extern const struct view_ops compared_frames_view, compared_functions_view;

#endif
