/* tui/text/process_text.h: a row of processes, as the view and the command both word it. */
#ifndef PTOP_TUI_TEXT_PROCESS_TEXT_H
#define PTOP_TUI_TEXT_PROCESS_TEXT_H

#include "core/calls/process_listing.h"
#include "tui/text/quantity.h"

/* A figure that is not known is "-". */
struct process_figures {
    struct quantity start, lifetime, cpu, weight, total;
};

struct process_figures process_figures_of(const struct ptop_result *result,
                                          const struct ptop_listed_process *row);
struct process_figures process_titles(const struct ptop_process_listing *table);
/* Whether the CPU time needs a column beside the weight. */
bool process_shows_cpu(const struct ptop_process_listing *table);
/* The command line after the program's name. */
const char *process_arguments(const struct ptop_profile *profile,
                              const struct ptop_listed_process *row);

#endif
