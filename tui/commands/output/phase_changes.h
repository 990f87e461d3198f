/* tui/commands/output/phase_changes.h: ForgeaX's comparison of two whole captures, by phase.
 * Both inputs must have a phase log. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_PHASE_CHANGES_H
#define PTOP_TUI_COMMANDS_OUTPUT_PHASE_CHANGES_H

#include "tui/cli/command.h"

struct phase_changes {
    const struct input *inputs; /* borrowed */
    struct ptop_phase_summary summaries[SIDE_COUNT];
    struct ptop_phase_pairs pairs;
};

/* Free *out even on failure. */
bool phase_changes_build(const struct input inputs[SIDE_COUNT], struct phase_changes *out,
                         struct ptop_error *err);
void phase_changes_free(struct phase_changes *changes);

/* The largest change of the 95th percentile first. */
bool phase_changes_print(struct page *page, const struct phase_changes *changes, uint64_t limit,
                         struct ptop_error *err);
/* Writes the member "phases". */
void phase_changes_emit(struct emitter *json, const struct phase_changes *changes);

#endif
