/* tui/cli/shell/complete.h: what the completion scripts beside this file ask of ptop, so that the
 * tables of commands and options are written once. Script and program come from one build. */
#ifndef PTOP_TUI_CLI_SHELL_COMPLETE_H
#define PTOP_TUI_CLI_SHELL_COMPLETE_H

#include <stdio.h>

/* As the first argument. The words of a command line follow, up to the one at the cursor. */
#define COMPLETE_OPTION "--complete"

/* The first line says what the shell is to add: "nothing", "files", "directories", "hosts", or
 * "program N" for a command line that starts after N of the words. Each other line is a word that
 * fits, a tab and its description. */
void complete_print(FILE *out, char *const *words);

#endif
