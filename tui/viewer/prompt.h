/* tui/viewer/prompt.h: the line at the bottom, for a command, a find, a filter, a search or a file.
 * A zeroed prompt is closed. */
#ifndef PTOP_TUI_VIEWER_PROMPT_H
#define PTOP_TUI_VIEWER_PROMPT_H

#include "tui/viewer/completion.h"
#include "tui/widgets/line_edit.h"

enum prompt_kind {
    PROMPT_COMMAND,
    PROMPT_FIND,
    PROMPT_FILTER,
    PROMPT_MARKERS,
    PROMPT_WRITE,
    PROMPT_KIND_COUNT
};

struct prompt {
    bool is_open;
    bool would_replace; /* the last key accepted the name of a file that exists */
    enum prompt_kind kind;
    struct line_edit lines[PROMPT_KIND_COUNT];
    struct completion completion;
};

bool prompt_open(struct prompt *prompt, enum prompt_kind kind, const struct workspace *workspace,
                 struct ptop_error *err);
/* A line that fails stays open, to be corrected. */
enum reaction prompt_key(struct prompt *prompt, struct workspace *workspace,
                         const struct user_input *key, struct ptop_error *err);
/* Draws on the last row, and lists the commands or names that fit on those above. Returns the
 * caret's column. */
int prompt_draw(const struct prompt *prompt, struct canvas area);
void prompt_free(struct prompt *prompt);

#endif
