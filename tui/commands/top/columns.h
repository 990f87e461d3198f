/* tui/commands/top/columns.h: the columns of the process list, and the words for its barriers. */
#ifndef PTOP_TUI_COMMANDS_TOP_COLUMNS_H
#define PTOP_TUI_COMMANDS_TOP_COLUMNS_H

#include "tui/commands/top/top.h"

const char *columns_title(enum ptop_process_order column);
/* Draws the titles and the rows that are in view. */
void columns_draw(const struct top *top);
/* The column at that place of the screen. */
enum ptop_process_order columns_at(const struct top *top, int x);

/* Why the process is not sampled, and what would help; "" if nothing is in the way. */
struct notice columns_explain_barrier(const struct top *top,
                                      const struct ptop_live_process *process);

#endif
