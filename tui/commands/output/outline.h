/* tui/commands/output/outline.h: the heaviest nodes of a call tree, as a flat list. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H
#define PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H

#include "tui/commands/command.h"

enum { OUTLINE_TEXT_ROWS = 100 };

struct outline {
    const struct ptop_result *result; /* borrowed, as is the tree */
    struct ptop_tree *tree;
    PTOP_ARRAY(ptop_node_id) rows; /* depth first; a row's parent is always among them */
    uint32_t *row_of_node;
    bool is_truncated;
};

/* Free *out even on failure. */
bool outline_build(struct ptop_analysis *analysis, uint64_t limit, struct outline *out,
                   struct ptop_error *err);
void outline_free(struct outline *outline);

void outline_print(struct page *page, const struct outline *outline);
/* Writes the members "truncated" and "nodes". */
void outline_emit(struct emitter *json, const struct outline *outline);

#endif
