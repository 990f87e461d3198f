/* tui/cli/spelling.h: the command or option that a mistyped word most likely means. */
#ifndef PTOP_TUI_CLI_SPELLING_H
#define PTOP_TUI_CLI_SPELLING_H

#include "core/base/text.h"

/* Start with {.typed = word}. */
struct guess {
    struct ptop_text typed;
    const char *best; /* NULL while no name is near */
    size_t distance;
};

void guess_consider(struct guess *guess, const char *name);

#endif
