/* tui/commands/output/outline.h: the heaviest nodes of a call tree, as a flat list. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H
#define PTOP_TUI_COMMANDS_OUTPUT_OUTLINE_H

#include "tui/cli/command.h"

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
/* The same for any tree, of whose nodes it keeps those of the highest rank. */
bool outline_build_from(const struct ptop_result *result, struct ptop_tree *tree, uint64_t limit,
                        struct outline *out, struct ptop_error *err);
void outline_free(struct outline *outline);

void outline_print(struct page *page, const struct outline *outline);
/* Ends the line with the node's name, indented. */
void outline_print_name(struct page *page, const struct outline *outline, ptop_node_id node);
/* Writes the members "id", "parent" and "depth". */
void outline_emit_place(struct emitter *json, const struct outline *outline, uint32_t row);
/* Writes the members "truncated" and "nodes". */
void outline_emit(struct emitter *json, const struct outline *outline);

#endif
