/* tui/commands/output/phases.h: the parts that ForgeaX's projections share, under its keys.
 * The profile must have a phase log. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_PHASES_H
#define PTOP_TUI_COMMANDS_OUTPUT_PHASES_H

#include "core/model/profile.h"
#include "tui/commands/output/json.h"
#include "tui/commands/output/page.h"
#include "tui/text/quantity.h"

/* These write members of the object that is open. */
void phases_emit_header(struct emitter *json, const struct ptop_profile *profile);
void phases_emit_summary(struct emitter *json, const struct ptop_profile *profile,
                         const struct ptop_phase_summary *summary);
void phases_emit_identity(struct emitter *json, const struct ptop_profile *profile,
                          ptop_phase_id phase);
void phases_emit_totals(struct emitter *json, struct ptop_phase_totals totals);

/* An object of identity and totals. */
void phases_emit_row(struct emitter *json, const char *key, const struct ptop_profile *profile,
                     const struct ptop_phase_summary *summary, ptop_phase_id phase);

/* "-" for a phase that never ran. */
struct quantity phases_p95(struct ptop_phase_totals totals);
void phases_print_header(struct page *page);
void phases_print_row(struct page *page, const struct ptop_profile *profile,
                      const struct ptop_phase_summary *summary, ptop_phase_id phase);

#endif
