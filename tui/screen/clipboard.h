/* tui/screen/clipboard.h: asks the terminal to copy text (OSC 52). It never says whether it did. */
#ifndef PTOP_TUI_SCREEN_CLIPBOARD_H
#define PTOP_TUI_SCREEN_CLIPBOARD_H

#include <stdio.h>

#include "core/text.h"

void clipboard_send(FILE *terminal, struct ptop_text text);

#endif
