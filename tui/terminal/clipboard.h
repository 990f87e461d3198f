/* tui/terminal/clipboard.h: asks the terminal to copy text (OSC 52). It never says whether it did.
 */
#ifndef PTOP_TUI_TERMINAL_CLIPBOARD_H
#define PTOP_TUI_TERMINAL_CLIPBOARD_H

#include <stdio.h>

#include "core/base/text.h"

void clipboard_send(FILE *terminal, struct ptop_text text);

#endif
