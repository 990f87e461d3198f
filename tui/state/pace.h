/* tui/state/pace.h: when a live view takes in what is new. It does so at once while that is cheap.
 * When it is dear, it does so less often, so that most of the time is left to keys, and to the
 * program that is being recorded. */
#ifndef PTOP_TUI_STATE_PACE_H
#define PTOP_TUI_STATE_PACE_H

#include "tui/terminal/terminal.h"
#include "tui/viewer/viewer.h"

/* Start with the keyboard's descriptor, and the rest zeroed. */
struct pace {
    int keyboard;
    int64_t cost_ms;         /* of the last refresh: of querying and drawing */
    int64_t due_ms, next_ms; /* keys may put the next one off, for a while */
};

struct alarm pace_alarm(const struct pace *pace, const struct workspace *workspace);
/* Call after keys: more are likely to follow, and should not have to wait for a dear refresh. */
void pace_yield(struct pace *pace);
/* Call when the alarm has gone off. Draws, if anything is new. */
bool pace_advance(struct pace *pace, struct viewer *viewer, struct ptop_error *err);

#endif
