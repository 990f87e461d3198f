/* tui/commands/output/function_rows.h: functions and their weights, as text and JSON. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_FUNCTION_ROWS_H
#define PTOP_TUI_COMMANDS_OUTPUT_FUNCTION_ROWS_H

#include "tui/cli/command.h"

/* Writes the members that describe a function into the object that is open. */
void function_emit_inlining(struct emitter *json, enum ptop_inlining inlining);

void function_emit(struct emitter *json, const struct ptop_profile *profile,
                   const struct ptop_function_weight *row);

/* Writes the member "functions". */
void function_rows_emit(struct emitter *json, const struct ptop_profile *profile,
                        const struct ptop_function_list *list, uint64_t limit);
void function_rows_print(struct page *page, const struct ptop_result *result,
                         const struct ptop_function_list *list, uint64_t limit);

#endif
