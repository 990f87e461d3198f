/* tui/commands/output/named_functions.h: the functions that --function stands for. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_NAMED_FUNCTIONS_H
#define PTOP_TUI_COMMANDS_OUTPUT_NAMED_FUNCTIONS_H

#include "tui/cli/command.h"

/* A command's `check`. */
bool named_functions_check(const struct settings *settings, struct ptop_error *err);

/* Runs the query, and lists those that it keeps, by self weight. Fails on a name that the capture
 * lacks. The caller frees out->at, even on failure. */
bool named_functions_find(struct request *request, struct ptop_function_list *out,
                          struct ptop_error *err);

/* The lines above the report, and a word if there is no function to report on. */
bool named_functions_print_context(struct request *request, const struct ptop_function_list *list,
                                   struct ptop_error *err);
void named_functions_print_heading(struct page *page, const struct ptop_result *result,
                                   const struct ptop_function_weight *row);

/* How many of them a report has at most. */
uint64_t named_functions_limit(const struct settings *settings);

typedef bool named_function_writer(struct request *request, void *context,
                                   const struct ptop_function_weight *function,
                                   struct ptop_error *err);
/* A whole report, as text or JSON, with a part for each function. */
bool named_functions_report(struct request *request, const struct command *command,
                            const struct ptop_function_list *list, named_function_writer *write,
                            void *context, struct ptop_error *err);

#endif
