/* tui/commands/output/explanation.h: why a frame is slow, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_EXPLANATION_H
#define PTOP_TUI_COMMANDS_OUTPUT_EXPLANATION_H

#include "core/frames/answer.h"
#include "tui/cli/command.h"

void cause_print_place(struct page *page, const struct ptop_result *result,
                       const struct ptop_cause *cause);
/* The first line, and the advice. Nothing if the answer has no reasons. */
void explanation_print_headline(struct page *page, const struct ptop_answer *answer);
void explanation_print(struct page *page, const struct ptop_answer *answer);
/* Writes the member "explanation". */
bool explanation_emit(struct emitter *json, const struct ptop_answer *answer,
                      struct ptop_error *err);
void reason_emit(struct emitter *json, const char *key, const struct ptop_profile *profile,
                 const struct ptop_reason *reason);
/* Writes the members that describe a cause into the object that is open. */
void cause_emit(struct emitter *json, const struct ptop_result *result,
                const struct ptop_cause *cause);

#endif
