/* tui/viewer/write_line.h: the line that names a file, to which what the query keeps is written. */
#ifndef PTOP_TUI_VIEWER_WRITE_LINE_H
#define PTOP_TUI_VIEWER_WRITE_LINE_H

#include "tui/state/workspace.h"
#include "tui/terminal/canvas.h"

/* A file that exists is refused, and `*was_refused` set; passed back in, that replaces it. */
bool write_line_run(struct workspace *workspace, struct ptop_text line, bool *was_refused,
                    struct ptop_error *err);

enum { WRITE_LINE_ROWS = 7 };
/* Lists the formats on that many rows after the first, and marks the one that the line asks for. */
void write_line_draw_formats(struct ptop_text line, struct canvas area);

#endif
