/* tui/commands/record/recording.h: what `ptop record` tells its user, on standard error. */
#ifndef PTOP_TUI_COMMANDS_RECORD_RECORDING_H
#define PTOP_TUI_COMMANDS_RECORD_RECORDING_H

#include "record/collector/output.h"

/* One line, which starts with "ptop: " and is never wrapped. */
void recording_notice(const char *format, ...) PTOP_PRINTF(1, 2);

/* What was recorded and lost, the top functions, and the command that opens the file. */
void recording_print(const struct ptop_outcome *outcome, const struct ptop_output *output);
/* Only that command, unless the capture went to a pipe. */
void recording_print_opening(const struct ptop_output *output, uint64_t bytes);
/* `length` is that of --keep-last. */
void recording_tell_how_to_save(int64_t length);

#endif
