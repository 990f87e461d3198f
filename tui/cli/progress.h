/* tui/cli/progress.h: a bar on standard error while a long load runs.
 * There is one terminal and one SIGINT handler, so at most one bar is active at a time. */
#ifndef PTOP_TUI_CLI_PROGRESS_H
#define PTOP_TUI_CLI_PROGRESS_H

#include <signal.h>

#include "importers/io/input.h"

struct progress_bar {
    bool is_active;
    int64_t start, next_draw; /* on the monotonic clock */
    struct sigaction previous_action;
};

/* Draws nothing unless standard error is a terminal. Ctrl-C erases the bar and ends the process. */
struct ptop_load_progress progress_begin(struct progress_bar *bar);
/* The same bar, once begun, for the download of debug files. */
struct ptop_load_progress progress_of_symbols(struct progress_bar *bar);
void progress_end(struct progress_bar *bar);

#endif
