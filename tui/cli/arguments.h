/* tui/cli/arguments.h: from argv to a command and its settings. */
#ifndef PTOP_TUI_CLI_ARGUMENTS_H
#define PTOP_TUI_CLI_ARGUMENTS_H

#include "tui/cli/command.h"

struct arguments {
    const struct command *command; /* with wants_help, NULL asks for the general help */
    struct settings settings;
};

/* `words` ends in NULL and leaves out the program's name. Free *out even on failure; its
 * settings.json then says how to report that. */
bool arguments_parse(char *const *words, bool stdin_is_terminal, struct arguments *out,
                     struct ptop_error *err);
void arguments_free(struct arguments *arguments);

/* The option that a word with a dash names, and the option that it is a misspelling of; or NULL. */
const struct ptop_option_info *arguments_option_named(const char *word);
const struct ptop_option_info *arguments_option_near(const char *word);

/* Whether the command also takes the option from a variable: PTOP_EVENT_LIMIT for --event-limit. */
bool arguments_has_variable(const struct command *command, enum option option);
struct variable_name {
    char text[64];
};
struct variable_name arguments_variable(enum option option);

#endif
