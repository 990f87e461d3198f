/* tui/cli/help.h: --help, from the tables of commands, options and transforms. */
#ifndef PTOP_TUI_CLI_HELP_H
#define PTOP_TUI_CLI_HELP_H

#include "tui/cli/command.h"

/* The general help when `command` is NULL. */
void help_print(FILE *out, const struct command *command);

#endif
