/* tui/commands/output/outline.h: the outline of a call tree, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H
#define PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H

#include "core/calls/outline.h"
#include "tui/cli/command.h"

enum { OUTLINE_TEXT_ROWS = 100 };

void outline_print(struct page *page, const struct ptop_outline *outline);
/* Ends the line with the node's name, indented. */
void outline_print_name(struct page *page, const struct ptop_outline *outline, ptop_node_id node);
/* Writes the members "id", "parent" and "depth". */
void outline_emit_place(struct emitter *json, const struct ptop_outline *outline, uint32_t row);
/* Writes the members "truncated" and "nodes". */
void outline_emit(struct emitter *json, const struct ptop_outline *outline);

#endif
