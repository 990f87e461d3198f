/* tui/config/config.h: the user's keys, colours and own code. A bad line is noted and passed over.
 */
#ifndef PTOP_TUI_CONFIG_CONFIG_H
#define PTOP_TUI_CONFIG_CONFIG_H

#include "core/model/profile.h"
#include "tui/config/bindings.h"
#include "tui/config/styles.h"

struct viewer;

struct config {
    struct bindings bindings;
    struct styles styles;
    PTOP_ARRAY(struct ptop_owner_rule) owner_rules;
    struct ptop_buffer problems; /* a line each, as "FILE:LINE: cause"; untrusted text */
    uint32_t problem_count;
};

/* Reads $XDG_CONFIG_HOME/ptop/config, or ~/.config/ptop/config, if it is there. Both of these fail
 * only for want of memory; free the config even then. */
bool config_load(struct config *out, struct ptop_error *err);
bool config_parse(struct config *out, const char *path, struct ptop_text text,
                  struct ptop_error *err);
/* The text of that file, to send to a host. It is empty if the file cannot be read. */
bool config_read_text(struct ptop_buffer *out, struct ptop_error *err);
void config_free(struct config *config);

/* Call before the first query that tells own code from library code. */
bool config_apply_owner_rules(const struct config *config, struct ptop_profile *profile,
                              struct ptop_error *err);
/* Call after viewer_attach. The viewer borrows the keys, and announces the problems. */
void config_apply(const struct config *config, struct viewer *viewer);
/* All the problems, where they can be read after the viewer has closed. */
void config_print_problems(const struct config *config, FILE *out);

#endif
