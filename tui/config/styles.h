/* tui/config/styles.h: the config file's "color ROLE STYLE" lines. Zeroed styles change nothing. */
#ifndef PTOP_TUI_CONFIG_STYLES_H
#define PTOP_TUI_CONFIG_STYLES_H

#include "tui/terminal/theme.h"

struct styles {
    bool is_set[ROLE_FILL]; /* a fill follows its ink */
    struct style of[ROLE_FILL];
};

/* A failure changes nothing. */
bool styles_set(struct styles *styles, struct ptop_text role, struct ptop_text words,
                struct ptop_error *fault);
void styles_apply(const struct styles *styles, struct theme *theme);

/* The roles as items of an mdoc(7) list. */
void styles_write_roff(FILE *out);

#endif
