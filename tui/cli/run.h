/* tui/cli/run.h: loads a command's inputs, runs it, and frees them. */
#ifndef PTOP_TUI_CLI_RUN_H
#define PTOP_TUI_CLI_RUN_H

#include "tui/cli/command.h"
#include "tui/cli/failure.h"

/* Loads an input, and gives it the query of the settings. */
bool open_input(const struct command *command, const struct settings *settings,
                const char *location, struct input *input, struct ptop_error *err);

bool run_command(const struct command *command, const struct settings *settings, int *wait_status,
                 struct failure *failure);

#endif
