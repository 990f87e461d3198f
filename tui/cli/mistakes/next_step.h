/* tui/cli/mistakes/next_step.h: the command that a failed command line most likely meant.
 * It looks at files, but runs nothing. */
#ifndef PTOP_TUI_CLI_MISTAKES_NEXT_STEP_H
#define PTOP_TUI_CLI_MISTAKES_NEXT_STEP_H

#include "core/base/text.h"

/* `words` is the command line, without the program's name. `culprit` is the operand that could not
 * be opened or run, or NULL if the line could not be parsed. Returns the reason for the suggestion,
 * and appends the command, quoted for a shell. Returns NULL if there is no suggestion. */
const char *next_step_find(char *const *words, const char *culprit, struct ptop_buffer *command);

#endif
