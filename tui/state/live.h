/* tui/state/live.h: the workspace of a capture that is followed as it is recorded. */
#ifndef PTOP_TUI_STATE_LIVE_H
#define PTOP_TUI_STATE_LIVE_H

#include "tui/state/workspace.h"

/* A capture that has STOPPED can be read no further, though its recording may go on. */
enum live_state { LIVE_NEVER, LIVE_RUNNING, LIVE_PAUSED, LIVE_STOPPED, LIVE_ENDED };

enum live_state live_state_of(const struct workspace *workspace);
/* Whether enough has come to tell where the viewer should open: the first samples of a program are
 * those of its loader. */
bool live_is_representative(const struct workspace *workspace);

/* Tells the user why reading has stopped. False if it has not. */
bool live_tell_failure(struct workspace *workspace);
/* Tells the user of a failure or a warning that is new. */
bool live_publish(struct workspace *workspace, struct ptop_error *err);

bool live_toggle_pause(struct workspace *workspace, struct ptop_error *err);
/* Limits the query to ever more of the last seconds, and then lifts the limit. */
bool live_next_window(struct workspace *workspace, struct ptop_error *err);

#endif
