/* tui/viewer/viewer.h: the views, and the routing of input to them. It draws on the current curses
 * screen, and knows nothing of how that was opened. */
#ifndef PTOP_TUI_VIEWER_VIEWER_H
#define PTOP_TUI_VIEWER_VIEWER_H

#include "tui/state/bookmark.h"
#include "tui/viewer/chrome.h"
#include "tui/viewer/prompt.h"
#include "tui/viewer/waiting.h"

struct view {
    const struct view_ops *ops;
    void *state;
};

struct viewer {
    struct workspace workspace;
    struct theme theme;
    struct chrome chrome;
    struct prompt prompt;
    struct waiting waiting;
    struct bookmark bookmark;
    struct view *views;
    struct view *tab, *panel; /* the panel is NULL when none is open */
    struct view *calls_tab;   /* the last one used of those that show calls */
    bool came_from_frames, is_done;
    bool is_settled; /* a followed capture is no longer opened anew as it grows */
};

/* Runs the query, and needs no terminal yet. Borrows the capture. On failure *out is NULL. */
bool viewer_new(const struct ptop_capture *capture, const struct explore_options *options,
                struct viewer **out, struct ptop_error *err);
void viewer_free(struct viewer *viewer); /* accepts NULL */

/* Call once, when curses has started. */
void viewer_attach(struct viewer *viewer);

/* These fail only when the viewer cannot go on. */
bool viewer_draw(struct viewer *viewer, struct ptop_error *err);
/* Acts on the input that is waiting, so that a burst of keys is drawn once. A key that is
 * cancelled leaves all as it was. */
bool viewer_read_input(struct viewer *viewer, struct ptop_error *err);

/* Publishes what the follower has absorbed, and brings the views up to it. */
bool viewer_catch_up(struct viewer *viewer, struct ptop_error *err);

/* Ctrl-C: gives up the line being typed, or else quits. */
void viewer_interrupt(struct viewer *viewer);

#endif
