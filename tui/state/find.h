/* tui/state/find.h: the search for functions by name. It marks matches and filters nothing. */
#ifndef PTOP_TUI_STATE_FIND_H
#define PTOP_TUI_STATE_FIND_H

#include "tui/state/side.h"

/* The owner frees `text`. */
struct find {
    char *text;     /* NULL when there is no search */
    uint32_t match; /* the match last visited, or PTOP_NO_ROW */
};

/* Copies the text. An empty text ends the search. */
bool find_set_text(struct find *find, const char *text, struct ptop_error *err);
/* Call when the text or the side's result has changed. */
bool find_mark_matches(struct find *find, struct side *side, struct ptop_error *err);
/* Steps to the next match (`step` is 1) or the previous one (-1), wraps around, and gives its node.
 */
bool find_next_match(struct find *find, const struct side *side, int step, ptop_node_id *out,
                     struct ptop_error *err);

#endif
