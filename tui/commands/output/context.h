/* tui/commands/output/context.h: the context that is printed with every result: which capture it is
 * from, how complete that is, and which query gave it. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_CONTEXT_H
#define PTOP_TUI_COMMANDS_OUTPUT_CONTEXT_H

#include "tui/cli/command.h"

/* The lines above a report. */
bool context_print(struct page *page, const char *label, const struct input *input,
                   struct ptop_error *err);
/* Losses and warnings on standard error, for a result that has no room for them. */
void context_warn(const struct input *input);

void context_emit_warnings(struct emitter *json, const struct ptop_profile *profile);
void context_emit_completeness(struct emitter *json, const struct ptop_profile *profile);
/* Opens the "ptop" object with only its version. */
void context_open_bare(struct emitter *json);
/* Opens the "ptop" object and writes the members that every command has. The caller may add its
 * own, and ends the object. */
bool context_open(struct emitter *json, const struct input *input, struct ptop_error *err);
/* Opens the whole result, and writes "query", "completeness" and a finished "ptop". */
bool context_begin_result(struct emitter *json, const struct command *command,
                          const struct input *input, struct ptop_error *err);

#endif
