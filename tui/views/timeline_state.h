/* tui/views/timeline_state.h: what the Timeline view keeps. timeline.c lays it out and draws it,
 * and timeline_keys.c answers the keys and the mouse. */
#ifndef PTOP_TUI_VIEWS_TIMELINE_STATE_H
#define PTOP_TUI_VIEWS_TIMELINE_STATE_H

#include "core/timeline/details.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"
#include "tui/widgets/tracks.h"

enum thread_choice { THREAD_AS_QUERIED, THREAD_OPENED, THREAD_CLOSED };

struct thread_state {
    enum thread_choice choice;
    bool is_in_query, is_open;
    bool shows_stacks, shows_marker_names; /* while it is open */
};

/* What the cells were read for. */
struct cells_key {
    struct ptop_window window;
    uint32_t top, end;
};

struct timeline {
    struct ptop_timeline index;
    uint64_t revision, query_revision;
    PTOP_ARRAY(struct thread_state) threads;
    struct ptop_timeline_rows rows;
    bool rows_are_stale;
    struct ptop_details details;
    bool has_charts, has_marker_names; /* among the rows */
    struct ptop_window charted_window; /* what the stack charts were read for */
    struct list list;

    struct ptop_window window;
    struct ptop_range scope_range; /* when a query changes it, the window goes to it */
    int64_t cursor;
    bool is_selecting, is_pressed;
    int64_t anchor; /* where the selection began, or the mouse button went down */

    struct canvas axis, status;
    int label_width;
    bool has_processes;                 /* of different names, which the labels then give */
    PTOP_ARRAY(struct ptop_cell) cells; /* a row for the frames, then one for each on screen */
    struct cells_key cells_key;
    struct ptop_fields fields; /* of the marker under the cursor */
};

/* On screen, that is. Without any there is no cursor. */
static inline bool timeline_has_rows(const struct timeline *timeline) {
    return timeline->list.cursor >= timeline->list.top &&
           timeline->list.cursor < list_end(&timeline->list);
}

static inline struct ptop_timeline_row timeline_cursor_row(const struct timeline *timeline) {
    return timeline->rows.at[timeline->list.cursor];
}

static inline uint32_t timeline_cursor_column(const struct timeline *timeline) {
    return ptop_window_find(timeline->window, timeline->cursor);
}

static inline struct ptop_cell *timeline_cells(const struct timeline *timeline, uint32_t row) {
    return timeline->cells.at + (size_t)(row - timeline->list.top + 1) * timeline->window.columns;
}

static inline const struct ptop_cell *timeline_cursor_cell(const struct timeline *timeline) {
    return &timeline_cells(timeline, timeline->list.cursor)[timeline_cursor_column(timeline)];
}

/* From the anchor to the cursor, with all of the cursor's column. */
struct ptop_range timeline_selection(const struct timeline *timeline);

enum reaction timeline_act(void *state, struct workspace *workspace, enum action_id action,
                           struct ptop_error *err);
enum reaction timeline_point(void *state, struct workspace *workspace,
                             const struct user_input *mouse, struct ptop_error *err);
enum reaction timeline_let_go(void *state, struct workspace *workspace,
                              const struct user_input *mouse, struct ptop_error *err);

#endif
