/* tui/viewer/completion.h: the capture's names that the argument on the ':' line may be.
 * A zeroed completion has none. It borrows the names from the profile. */
#ifndef PTOP_TUI_VIEWER_COMPLETION_H
#define PTOP_TUI_VIEWER_COMPLETION_H

#include "tui/viewer/colon_line.h"

struct completion {
    /* Those that start with what was typed, then those that hold it; each run heaviest first. */
    PTOP_ARRAY(struct ptop_text) names;
    uint32_t starting;
    uint32_t chosen; /* 1 more than the one now on the line, or 0 */
    enum colon_subject subject;
    size_t from, typed; /* where on the line the name starts, and how much of it there was */
};

bool completion_update(struct completion *completion, const struct workspace *workspace,
                       struct ptop_text line, struct ptop_error *err);
/* Gives the line with the name extended as far as all agree, or else with the next name (`step` is
 * 1) or the previous one (-1). There must be names. */
bool completion_advance(struct completion *completion, struct ptop_text line, int step,
                        struct ptop_buffer *out, struct ptop_error *err);
void completion_free(struct completion *completion);

#endif
