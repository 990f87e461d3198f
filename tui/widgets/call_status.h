/* tui/widgets/call_status.h: the rows under a view of calls, with the whole name of the function at
 * the cursor and what is known of it. */
#ifndef PTOP_TUI_WIDGETS_CALL_STATUS_H
#define PTOP_TUI_WIDGETS_CALL_STATUS_H

#include "tui/state/side.h"
#include "tui/terminal/canvas.h"

struct call_status {
    struct canvas name, facts;
    struct ptop_distribution spans;
};

/* Takes its rows off the bottom of `area`. */
bool call_status_layout(struct call_status *status, struct side *side, struct canvas *area,
                        struct ptop_error *err);
void call_status_draw(const struct call_status *status, const struct side *side, bool with_weights);
/* For any row of a comparison. */
void call_status_draw_compared(const struct call_status *status, const struct side *both,
                               struct ptop_compared row);

/* A function's name, shortened to leave room for the mark of inlined calls where that is fair. */
void call_status_draw_name(struct pen *pen, enum role role, const char *name,
                           enum ptop_inlining inlining);
/* Says in words whether the function is library code, and whether it was inlined. */
void call_status_draw_traits(struct pen *pen, const struct ptop_profile *profile,
                             struct ptop_node node);

/* The library without its directory, or "" where the category or the name says it already. */
const char *call_status_library(const struct ptop_profile *profile, struct ptop_node node);

/* Says why a view of calls is empty. */
void call_status_draw_empty(const struct side *side, struct canvas area);

#endif
