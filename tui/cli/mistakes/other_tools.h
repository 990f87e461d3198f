/* tui/cli/mistakes/other_tools.h: the commands and options of other profilers, such as perf
 * and py-spy, with what does the same in ptop. */
#ifndef PTOP_TUI_CLI_MISTAKES_OTHER_TOOLS_H
#define PTOP_TUI_CLI_MISTAKES_OTHER_TOOLS_H

#include "tui/cli/command.h"

struct foreign_command {
    const char *names; /* with spaces between them */
    const struct command *command;
    const char *options[3]; /* to add; NULL after the last */
    const char *hint;
};

struct foreign_option {
    const char *names;
    bool is_for_recording; /* and otherwise for reading a capture */
    bool takes_value;
    enum { OPTION_IS_RENAMED, OPTION_IS_NEEDLESS, OPTION_NAMES_INPUT, OPTION_MEANS_TOP } meaning;
    const char *new_name;
    const char *hint;
};

/* These return NULL for a word that they do not know. */
const struct foreign_command *foreign_command_named(const char *word);
const struct foreign_option *foreign_option_named(struct ptop_text word, bool is_for_recording);

#endif
