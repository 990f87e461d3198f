/* tui/cli/failure.h: an error as text or JSON, and the exit status that goes with it. */
#ifndef PTOP_TUI_CLI_FAILURE_H
#define PTOP_TUI_CLI_FAILURE_H

#include <stdio.h>

#include "core/base/error.h"

enum exit_status { EXIT_DONE = 0, EXIT_BAD_CONTENT = 1, EXIT_BAD_USE = 2, EXIT_SLOWER = 3 };

struct failure {
    struct ptop_error error;
    const char *location; /* as the user typed it; NULL when no input is at fault */
    const char *side;     /* "left" or "right" in a comparison; else NULL */
    const char *command;  /* what to type instead, quoted for a shell; or NULL */
};

void failure_print(FILE *out, const struct failure *failure, bool as_json);
/* The last lines of a failure. `command` may be NULL. */
void failure_print_advice(FILE *out, const char *hint, const char *command);
enum exit_status failure_status(const struct failure *failure);

#endif
