/* tui/screen/pace.h: when a live view takes in what is new. It does so at once while that is cheap.
 * When it is dear, it does so less often, so that most of the time is left to keys, and to the
 * program that is being recorded. */
#ifndef PTOP_TUI_SCREEN_PACE_H
#define PTOP_TUI_SCREEN_PACE_H

#include "tui/screen/terminal.h"
#include "tui/screen/viewer.h"

/* Start with the keyboard's descriptor, and the rest zeroed. */
struct pace {
    int keyboard;
    int64_t next_ms, cost_ms; /* of querying and drawing */
};

struct alarm pace_alarm(const struct pace *pace, const struct workspace *workspace);
/* Call when the alarm has gone off. Draws, if anything is new. */
bool pace_advance(struct pace *pace, struct viewer *viewer, struct ptop_error *err);

#endif
