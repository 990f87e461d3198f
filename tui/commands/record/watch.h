/* tui/commands/record/watch.h: ptop record --live. The viewer is another ptop, which follows the
 * file like any other, so nothing that it does can hold up the recording. */
#ifndef PTOP_TUI_COMMANDS_RECORD_WATCH_H
#define PTOP_TUI_COMMANDS_RECORD_WATCH_H

#include "record/collector/collector.h"
#include "record/collector/file_sink.h"
#include "record/launch/child.h"

/* `output` is the option's value, or NULL. */
bool watch_check(const char *output, struct ptop_error *err);
/* Where the program's output goes: beside the capture, after what is there. */
bool watch_open_log(const struct ptop_output *capture, int *out, struct ptop_error *err);
/* Returns when the user has left the viewer. The program may still run. */
void watch_recording(struct ptop_collector *collector, const struct ptop_file_sink *file,
                     struct ptop_child *program, const struct ptop_signals *signals);

#endif
