#include "record/top/process_list.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool matches_one(const struct ptop_live_process *process, struct ptop_text text) {
    uint64_t pid;
    return ptop_text_contains(ptop_text_of(process->command), text) ||
           (process->hot && ptop_text_contains(ptop_text_of(process->hot->name), text)) ||
           ptop_text_is(text, process->user) ||
           (ptop_text_to_u64(text, &pid) && pid == (uint64_t)process->id.pid);
}

bool ptop_process_matches(const struct ptop_live_process *process, struct ptop_text text) {
    if (text.len == 0)
        return true;
    for (struct ptop_text part; ptop_text_split(&text, '|', &part);)
        if (part.len && matches_one(process, part))
            return true;
    return false;
}

static bool is_kept(const struct ptop_live_process *process,
                    const struct ptop_process_query *query) {
    return !process->is_probe && (query->shows_kernel_threads || !process->stat.is_kernel_thread) &&
           (!query->has_uid || process->uid == query->uid) &&
           ptop_process_matches(process, query->filter);
}

static int state_rank(const struct ptop_live_process *process) {
    const char state = process->stat.state;
    return state == 'R' ? 0 : state == 'D' ? 1 : state;
}

static int compare_by(enum ptop_process_order order, const struct ptop_live_process *a,
                      const struct ptop_live_process *b) {
    switch (order) {
    case PTOP_BY_USER:
        return strcmp(a->user, b->user);
    case PTOP_BY_STATE:
        return COMPARE(state_rank(a), state_rank(b));
    case PTOP_BY_THREADS:
        return COMPARE(a->stat.threads, b->stat.threads);
    case PTOP_BY_CPU:
        return COMPARE(a->cpu, b->cpu);
    case PTOP_BY_MEMORY:
        return COMPARE(a->stat.resident_bytes, b->stat.resident_bytes);
    case PTOP_BY_TIME:
        return COMPARE(ptop_process_time(a), ptop_process_time(b));
    case PTOP_BY_FUNCTION:
        return a->hot && b->hot ? strcmp(a->hot->name, b->hot->name) : COMPARE(!a->hot, !b->hot);
    case PTOP_BY_COMMAND:
        return strcmp(a->command + a->folder_bytes, b->command + b->folder_bytes);
    default:
        return COMPARE(a->id.pid, b->id.pid);
    }
}

bool ptop_process_order_descends(const struct ptop_process_query *query) {
    return (query->order >= PTOP_BY_THREADS && query->order <= PTOP_BY_TIME) != query->is_reversed;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct ptop_process_query *query = context;
    const struct ptop_live_process *a = ((const struct ptop_listed_process *)left)->process,
                                   *b = ((const struct ptop_listed_process *)right)->process;
    const int sign = ptop_process_order_descends(query) ? compare_by(query->order, b, a)
                                                        : compare_by(query->order, a, b);
    return sign ? sign : COMPARE(a->id.pid, b->id.pid);
}

/* One for each row of the table, and a last one that is the parent of the roots. */
struct node {
    bool is_kept;
    struct node *parent, *first_child, *next_sibling;
};

/* /proc is not read in one instant, so a reused pid could close a loop. A parent cannot be younger
 * than its child, and that breaks it. */
static struct node *nearest_kept_ancestor(const struct ptop_process_table *table,
                                          struct node *nodes,
                                          const struct ptop_live_process *process) {
    for (uint32_t steps = 0; steps < table->rows.len; steps++) {
        const struct ptop_live_process *parent = ptop_process_with_pid(table, process->stat.parent);
        if (!parent || parent->id.start_ticks > process->id.start_ticks)
            break;
        if (nodes[parent - table->rows.at].is_kept)
            return &nodes[parent - table->rows.at];
        process = parent;
    }
    return &nodes[table->rows.len];
}

static uint64_t branch_bit(uint32_t depth) {
    return depth >= 1 && depth <= 64 ? UINT64_C(1) << (depth - 1) : 0;
}

/* Refills the list from the nodes, parents first. */
static void walk(struct ptop_process_listing *list, const struct ptop_process_table *table,
                 const struct node *nodes) {
    const struct node *top = &nodes[table->rows.len], *node = top->first_child;
    struct ptop_listed_process row = {0};
    list->rows.len = 0;
    while (node) {
        row.process = &table->rows.at[node - nodes];
        row.has_children = node->first_child != NULL;
        row.open_branches &= branch_bit(row.depth) - 1;
        row.open_branches |= node->next_sibling ? branch_bit(row.depth) : 0;
        list->rows.at[list->rows.len++] = row;
        if (row.has_children && !row.process->is_folded) {
            node = node->first_child;
            row.depth++;
            continue;
        }
        for (; !node->next_sibling && node->parent != top; node = node->parent)
            row.depth--;
        node = node->next_sibling;
    }
}

/* Siblings keep the order that the list has. */
static bool nest(struct ptop_process_listing *list, const struct ptop_process_table *table,
                 struct ptop_error *err) {
    struct node *nodes;
    TRY(PTOP_NEW(nodes, (size_t)table->rows.len + 1, err));
    for (uint32_t i = 0; i < list->rows.len; i++)
        nodes[list->rows.at[i].process - table->rows.at].is_kept = true;
    for (uint32_t i = list->rows.len; i-- > 0;) {
        const struct ptop_live_process *process = list->rows.at[i].process;
        struct node *node = &nodes[process - table->rows.at];
        node->parent = nearest_kept_ancestor(table, nodes, process);
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
    walk(list, table, nodes);
    free(nodes);
    return true;
}

bool ptop_listing_arrange(struct ptop_process_listing *list, const struct ptop_process_table *table,
                          const struct ptop_process_query *query, struct ptop_error *err) {
    *list = (struct ptop_process_listing){.rows = list->rows};
    list->rows.len = 0;
    for (uint32_t i = 0; i < table->rows.len; i++) {
        struct ptop_live_process *process = &table->rows.at[i];
        if (!process->stat.is_kernel_thread && !process->is_probe) {
            list->processes++;
            list->threads += process->stat.threads;
            list->running += process->stat.state == 'R';
        }
        TRY(!is_kept(process, query) ||
            PTOP_PUSH(&list->rows, err, (struct ptop_listed_process){.process = process}));
    }
    if (list->rows.len == 0)
        return true;
    struct ptop_process_query context = *query;
    qsort_r(list->rows.at, list->rows.len, sizeof *list->rows.at, compare_rows, &context);
    return !query->is_tree || nest(list, table, err);
}

void ptop_listing_free(struct ptop_process_listing *list) {
    free(list->rows.at);
}

uint32_t ptop_listing_search(const struct ptop_process_listing *list, uint32_t from,
                             struct ptop_text text) {
    for (uint32_t i = 0; i < list->rows.len; i++) {
        const uint32_t row = (from + i) % list->rows.len;
        if (ptop_process_matches(list->rows.at[row].process, text))
            return row;
    }
    return PTOP_NO_ROW;
}

uint32_t ptop_listing_find(const struct ptop_process_listing *list, struct ptop_process_id id) {
    for (uint32_t row = 0; row < list->rows.len; row++) {
        const struct ptop_process_id listed = list->rows.at[row].process->id;
        if (listed.pid == id.pid && listed.start_ticks == id.start_ticks)
            return row;
    }
    return PTOP_NO_ROW;
}
