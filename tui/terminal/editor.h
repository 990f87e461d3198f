/* tui/terminal/editor.h: lends the terminal to the user's editor. */
#ifndef PTOP_TUI_TERMINAL_EDITOR_H
#define PTOP_TUI_TERMINAL_EDITOR_H

#include "core/base/error.h"

/* Runs $VISUAL, or else $EDITOR, with +LINE and the path, and waits for it. The path must be
 * absolute, so that it cannot be taken for an option. The next refresh takes the terminal back. */
bool editor_run(const char *path, uint32_t line, struct ptop_error *err);

#endif
