/* record/top/process_list.h: the rows of a process table, filtered and sorted, flat or as a tree.
 * A zeroed list is empty. It borrows the table's rows, so arrange it again after each update. */
#ifndef PTOP_RECORD_TOP_PROCESS_LIST_H
#define PTOP_RECORD_TOP_PROCESS_LIST_H

#include "record/top/process_table.h"

/* Amounts put the largest first, and the others the lowest. */
enum ptop_process_order {
    PTOP_BY_PID,
    PTOP_BY_USER,
    PTOP_BY_STATE,
    PTOP_BY_THREADS,
    PTOP_BY_CPU,
    PTOP_BY_MEMORY,
    PTOP_BY_TIME,
    PTOP_BY_FUNCTION,
    PTOP_BY_COMMAND,
    PTOP_PROCESS_ORDER_COUNT,
};

struct ptop_process_query {
    enum ptop_process_order order;
    bool is_reversed, is_tree, shows_kernel_threads;
    bool has_uid;
    uint32_t uid;
    struct ptop_text filter; /* as for ptop_process_matches; empty keeps all */
};

struct ptop_listed_process {
    struct ptop_live_process *process;
    /* In a tree. Bit N of `open_branches` is set if a later sibling follows at depth N + 1. */
    uint32_t depth;
    uint64_t open_branches;
    bool has_children;
};

struct ptop_process_listing {
    PTOP_ARRAY(struct ptop_listed_process) rows;
    uint32_t processes, threads, running; /* before filtering, and without kernel threads */
};

/* In a tree, a process whose parent is filtered out goes under its nearest ancestor that is not. */
bool ptop_listing_arrange(struct ptop_process_listing *list, const struct ptop_process_table *table,
                          const struct ptop_process_query *query, struct ptop_error *err);
void ptop_listing_free(struct ptop_process_listing *list);

/* Whether the command or the function holds the text in any case, or the pid or the user is the
 * text. A | separates alternatives. */
bool ptop_process_matches(const struct ptop_live_process *process, struct ptop_text text);
/* The first match from that row on, going round; or PTOP_NO_ROW. */
uint32_t ptop_listing_search(const struct ptop_process_listing *list, uint32_t from,
                             struct ptop_text text);
/* PTOP_NO_ROW if it is not listed. */
uint32_t ptop_listing_find(const struct ptop_process_listing *list, struct ptop_process_id id);

bool ptop_process_order_descends(const struct ptop_process_query *query);

#endif
