/* tui/config/config.h: the user's keys and colours. A bad line is noted and passed over. */
#ifndef PTOP_TUI_CONFIG_CONFIG_H
#define PTOP_TUI_CONFIG_CONFIG_H

#include "tui/config/bindings.h"
#include "tui/config/styles.h"

struct viewer;

struct config {
    struct bindings bindings;
    struct styles styles;
    struct ptop_buffer problems; /* a line each, as "FILE:LINE: cause"; untrusted text */
    uint32_t problem_count;
};

/* Reads $XDG_CONFIG_HOME/ptop/config, or ~/.config/ptop/config, if it is there. Both of these fail
 * only for want of memory; free the config even then. */
bool config_load(struct config *out, struct ptop_error *err);
bool config_parse(struct config *out, const char *path, struct ptop_text text,
                  struct ptop_error *err);
void config_free(struct config *config);

/* Call after viewer_attach. The viewer borrows the keys, and announces the problems. */
void config_apply(const struct config *config, struct viewer *viewer);
/* All the problems, where they can be read after the viewer has closed. */
void config_print_problems(const struct config *config, FILE *out);

#endif
