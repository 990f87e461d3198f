/* tui/config/bindings.h: the config file's "key ACTION KEY..." lines. */
#ifndef PTOP_TUI_CONFIG_BINDINGS_H
#define PTOP_TUI_CONFIG_BINDINGS_H

#include "core/base/text.h"
#include "tui/viewer/actions.h"

struct key_names {
    char text[96]; /* separated by spaces */
};

struct bindings {
    struct key_names of[ACT_COUNT];
};

void bindings_init(struct bindings *bindings);
/* Gives the action these keys alone, and takes them from any action that works in the same place.
 * A failure changes nothing. */
bool bindings_set(struct bindings *bindings, struct ptop_text action, struct ptop_text keys,
                  struct ptop_error *fault);
/* Borrows the bindings. */
struct keymap bindings_keymap(const struct bindings *bindings);

#endif
