/* tui/commands/record/watch.h: ptop record --live. The viewer is another ptop, which follows the
 * file like any other, so nothing that it does can hold up the recording. */
#ifndef PTOP_TUI_COMMANDS_RECORD_WATCH_H
#define PTOP_TUI_COMMANDS_RECORD_WATCH_H

#include "tui/commands/record/session.h"

/* `output` is the option's value, or NULL. */
bool watch_check(const char *output, struct ptop_error *err);
/* Where the program's output goes: beside the capture, after what is there. */
bool watch_open_log(const struct ptop_output *capture, int *out, struct ptop_error *err);
void watch_tell_of_log(const struct ptop_output *capture);
bool watch_start_viewer(const char *capture, const struct ptop_signals *signals,
                        struct ptop_child *out, struct ptop_error *err);
/* Returns when the user has left the viewer. The program may still run. It is NULL for an
 * attach, which ends with the viewer. */
void watch_recording(struct session *session, struct ptop_child *program);

#endif
