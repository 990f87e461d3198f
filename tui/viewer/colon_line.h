/* tui/viewer/colon_line.h: the language of the ':' line: NAME ARGUMENT, or NAME=ARGUMENT, where
 * NAME is a transform, a query option, "budget" or "quit". An option without its argument is
 * cleared, and a flag is toggled. */
#ifndef PTOP_TUI_VIEWER_COLON_LINE_H
#define PTOP_TUI_VIEWER_COLON_LINE_H

#include "tui/views/view.h"

struct colon_command {
    const char *name, *placeholder, *summary;
};

/* Yields the commands that the line may be the start of. Start with *position at 0. */
bool colon_line_next_candidate(struct ptop_text line, size_t *position, struct colon_command *out);

enum colon_subject {
    SUBJECT_NONE,
    SUBJECT_FUNCTION,
    SUBJECT_FUNCTIONS,
    SUBJECT_CATEGORY,
    SUBJECT_LIBRARY,
    SUBJECT_MEASURE,
    SUBJECT_THREAD,
    SUBJECT_MARKER_SEARCH,
    SUBJECT_FRAME_MARKER,
    SUBJECT_IMPLEMENTATION,
    SUBJECT_LABEL,
    SUBJECT_SPLIT,
    SUBJECT_GROUPING,
};

/* What the line's argument names, and where that starts. */
enum colon_subject colon_line_subject(struct ptop_text line, size_t *from);

enum reaction colon_line_run(struct workspace *workspace, struct ptop_text line,
                             struct ptop_error *err);

#endif
