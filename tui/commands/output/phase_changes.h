/* tui/commands/output/phase_changes.h: the comparison of two captures' phases, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_PHASE_CHANGES_H
#define PTOP_TUI_COMMANDS_OUTPUT_PHASE_CHANGES_H

#include "core/compare/phase_comparison.h"
#include "tui/commands/output/json.h"
#include "tui/commands/output/page.h"

/* The largest change of the 95th percentile first. */
void phase_changes_print(struct page *page, const struct ptop_phase_comparison *comparison,
                         uint64_t limit);
/* Writes the member "phases". */
void phase_changes_emit(struct emitter *json, const struct ptop_phase_comparison *comparison);

#endif
