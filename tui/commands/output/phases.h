/* tui/commands/output/phases.h: the parts that ForgeaX's projections share, under its keys.
 * The profile must have a phase log. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_PHASES_H
#define PTOP_TUI_COMMANDS_OUTPUT_PHASES_H

#include "core/frames/phase_summary.h"
#include "tui/commands/output/json.h"
#include "tui/commands/output/page.h"
#include "tui/text/quantity.h"

/* These write members of the object that is open. */
void phases_emit_header(struct emitter *json, const struct ptop_profile *profile);
void phases_emit_summary(struct emitter *json, const struct ptop_profile *profile,
                         const struct ptop_phase_summary *summary);
void phases_emit_identity(struct emitter *json, const struct ptop_profile *profile,
                          const struct ptop_phase *identity);
void phases_emit_totals(struct emitter *json, struct ptop_phase_totals totals);
/* The member "phases", with a row for every phase. */
void phases_emit_table(struct emitter *json, const struct ptop_profile *profile,
                       const struct ptop_phase_summary *summary);
/* The member "frame", with the frame's records; null when `frame` is NULL. */
void phases_emit_frame(struct emitter *json, const struct ptop_profile *profile,
                       const struct ptop_frame *frame);

/* An object of identity and totals. */
void phases_emit_row(struct emitter *json, const char *key, const struct ptop_profile *profile,
                     const struct ptop_phase_summary *summary, ptop_phase_id phase);

/* "-" for a phase that never ran. */
struct quantity phases_p95(struct ptop_phase_totals totals);
void phases_print_header(struct page *page);
void phases_print_row(struct page *page, const struct ptop_profile *profile,
                      const struct ptop_phase_summary *summary, ptop_phase_id phase);
/* The header and every row; nothing for a zeroed summary. */
void phases_print_table(struct page *page, const struct ptop_profile *profile,
                        const struct ptop_phase_summary *summary);
/* A line for each phase that the frame skipped. Any profile will do. */
void phases_print_skips(struct page *page, const struct ptop_profile *profile,
                        const struct ptop_frame *frame);

#endif
