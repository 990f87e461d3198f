/* tui/commands/output/changes.h: a comparison's totals, functions and tree, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_CHANGES_H
#define PTOP_TUI_COMMANDS_OUTPUT_CHANGES_H

#include "core/compare/regression_check.h"
#include "tui/commands/output/outline.h"

/* Borrows everything. */
struct changes {
    const struct ptop_comparison *comparison;
    const struct ptop_compared_list *functions;
    uint64_t function_limit;
    const struct ptop_outline *outline;
    const struct ptop_regression_check *gate; /* NULL when none was asked for */
};

void changes_print_totals(struct page *page, const struct changes *changes);
void changes_print_rows(struct page *page, const struct changes *changes);
/* Writes members of the object that is open. */
void changes_emit(struct emitter *json, const struct changes *changes);

#endif
