/* tui/state/steps.h: the query as a list of steps, for the breadcrumb and the transform stack. */
#ifndef PTOP_TUI_STATE_STEPS_H
#define PTOP_TUI_STATE_STEPS_H

#include "core/query/query.h"

struct step {
    enum ptop_option option;
    uint32_t position; /* among the transforms or the labels, if it is one of those */
    const char *verb;
    struct ptop_text subject; /* may be empty; borrowed from the query */
    char detail[64];
};

/* In the order in which they take effect. Threads and the measure are not steps. */
uint32_t steps_count(const struct ptop_query *query);
struct step steps_get(const struct ptop_query *query, uint32_t position);
void steps_remove(struct ptop_query *query, uint32_t position);

#endif
