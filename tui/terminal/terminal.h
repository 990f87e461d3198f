/* tui/terminal/terminal.h: curses on /dev/tty, and the signals that concern it. One at a time.
 * Those signals arrive only within terminal_wait, so the rest of the viewer never sees one. */
#ifndef PTOP_TUI_TERMINAL_TERMINAL_H
#define PTOP_TUI_TERMINAL_TERMINAL_H

#include <stdio.h>

#include "core/base/error.h"

enum terminal_event {
    TERMINAL_INPUT,
    TERMINAL_WOKEN,   /* by the alarm */
    TERMINAL_CHANGED, /* resized, or back from the shell: draw again */
    TERMINAL_INTERRUPTED,
    TERMINAL_ENDED, /* hung up, or told to stop */
};

struct terminal;

/* On failure *out is NULL. */
bool terminal_open(struct terminal **out, struct ptop_error *err);

FILE *terminal_stream(const struct terminal *terminal);

/* What else ends a wait; -1 for neither. */
struct alarm {
    int descriptor, timeout_ms;
};

/* Sleeps until something happens. */
enum terminal_event terminal_wait(struct terminal *terminal, struct alarm alarm);

/* Restores the terminal and the signals. Returns the signal behind the last event, or 0. */
int terminal_close(struct terminal *terminal);

#endif
