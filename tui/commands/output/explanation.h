/* tui/commands/output/explanation.h: why a frame is slow, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_EXPLANATION_H
#define PTOP_TUI_COMMANDS_OUTPUT_EXPLANATION_H

#include "core/frames/slow_frame.h"
#include "tui/cli/command.h"

void cause_print_place(struct page *page, const struct ptop_result *result,
                       const struct ptop_cause *cause);
void explanation_print(struct page *page, const struct ptop_typical_frame *typical,
                       const struct ptop_explanation *explanation);
/* Writes the member "explanation". */
bool explanation_emit(struct emitter *json, const struct ptop_typical_frame *typical,
                      const struct ptop_explanation *explanation, struct ptop_error *err);
/* Writes the members that describe a cause into the object that is open. */
void cause_emit(struct emitter *json, const struct ptop_result *result,
                const struct ptop_cause *cause);

#endif
