/* tui/cli/invocation.h: the command-line arguments that would open a request's inputs again. */
#ifndef PTOP_TUI_CLI_INVOCATION_H
#define PTOP_TUI_CLI_INVOCATION_H

#include "tui/cli/command.h"

/* Appends the inputs and the options that say how to read them, quoted for a shell. */
bool invocation_spell(const struct request *request, struct ptop_buffer *out,
                      struct ptop_error *err);

#endif
