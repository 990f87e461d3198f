/* tui/commands/record/recording.h: what `ptop record` tells its user, on standard error. */
#ifndef PTOP_TUI_COMMANDS_RECORD_RECORDING_H
#define PTOP_TUI_COMMANDS_RECORD_RECORDING_H

#include "record/collector/output.h"

/* One line, which starts with "ptop: " and is never wrapped. */
void recording_notice(const char *format, ...) PTOP_PRINTF(1, 2);

/* What was recorded and lost, the top functions, and the command that opens the file. */
void recording_print(const struct ptop_outcome *outcome, const struct ptop_output *output);

#endif
