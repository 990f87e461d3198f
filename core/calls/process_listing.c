#include "core/calls/process_listing.h"

#include <math.h>
#include <stdlib.h>

#include "core/calls/thread_table.h"

/* A process before the rows are put in order. Links are to a number + 1, or 0. */
struct node {
    struct ptop_listed_process row;
    uint32_t parent, first_child, next_sibling, position;
};

struct forest {
    const struct ptop_profile *profile;
    PTOP_ARRAY(struct node) nodes; /* by number: the profile's processes, then the made-up ones */
    uint32_t first_root;
    struct ptop_map made_up_of_pid, listed_of_pid;
};

static bool add_listed(struct forest *forest, struct ptop_process_listing *out,
                       struct ptop_error *err) {
    const struct ptop_profile *profile = forest->profile;
    out->time = profile->extent;
    TRY(PTOP_NEW(forest->nodes.at, (size_t)profile->processes.len + 1, err));
    forest->nodes.cap = profile->processes.len + 1;
    for (uint32_t i = 0; i < profile->processes.len; i++) {
        const struct ptop_process *process = &profile->processes.at[i];
        const int64_t last =
            process->life.end == INT64_MAX ? process->life.start : process->life.end;
        const uint32_t parent = process->parent.i == PTOP_NO_ROW ? 0 : process->parent.i + 1;
        uint32_t *first = ptop_map_slot(&forest->listed_of_pid, process->pid.i, err);
        TRY(first && PTOP_PUSH(&forest->nodes, err,
                               (struct node){{*process, i, .is_listed = true}, .parent = parent}));
        *first = *first ? *first : i + 1;
        out->time.end = PTOP_MAX(out->time.end, last);
    }
    return true;
}

/* A recording has such a thread for the processes that ended unseen. It goes under the root. */
static bool find_number(struct forest *forest, const struct ptop_thread *thread, uint32_t *out,
                        struct ptop_error *err) {
    *out = thread->process_plus_one - 1;
    if (thread->process_plus_one)
        return true;
    uint32_t *known = ptop_map_slot(&forest->made_up_of_pid, thread->pid.i, err);
    TRY(known);
    if (!*known) {
        const uint32_t parent = ptop_map_get(&forest->listed_of_pid, thread->pid.i);
        const ptop_string_id name =
            parent || !thread->process_name.i ? thread->name : thread->process_name;
        const struct ptop_process process = {thread->pid, .name = name, .label = name,
                                             .life = {INT64_MAX, INT64_MAX},
                                             .parent = {PTOP_NO_ROW}};
        TRY(PTOP_PUSH(&forest->nodes, err,
                      (struct node){{process, .number = forest->nodes.len}, .parent = parent}));
        *known = forest->nodes.len;
    }
    *out = *known - 1;
    return true;
}

static bool weigh(struct forest *forest, const struct ptop_result *result,
                  const struct ptop_query *query, struct ptop_process_listing *out,
                  struct ptop_error *err) {
    const struct ptop_profile *profile = forest->profile;
    struct ptop_thread_table selected;
    bool ok = ptop_thread_table_build(result, query, UINT64_MAX, &selected, err);
    for (ptop_thread_id id = {0}, next = {0}; ok && id.i < profile->threads.len; id.i++) {
        if (!(ok = find_number(forest, &profile->threads.at[id.i], &out->row_of_thread[id.i], err)))
            break;
        struct ptop_listed_process *row = &forest->nodes.at[out->row_of_thread[id.i]].row;
        row->thread_count++;
        if (next.i < selected.len && selected.at[next.i].thread.i == id.i) {
            row->is_selected = true;
            row->weight += selected.at[next.i].kept;
            row->cpu_time += selected.at[next.i++].cpu_time;
        } else {
            const struct ptop_thread_load load =
                ptop_thread_load(profile, id, result->scope.measure_id);
            row->cpu_time += ptop_thread_cpu_time(profile, id, &load);
        }
    }
    free(selected.at);
    return ok;
}

static int compare_starts(const struct node *a, const struct node *b) {
    const int64_t left = a->row.process.life.start, right = b->row.process.life.start;
    return left != right ? (left > right) - (left < right)
                         : (a->row.number > b->row.number) - (a->row.number < b->row.number);
}

static int by_start(const void *left, const void *right) {
    return compare_starts(*(struct node *const *)left, *(struct node *const *)right);
}

static int by_weight(const void *left, const void *right) {
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    const double over = fabs(a->row.total) - fabs(b->row.total);
    return over != 0 ? (over < 0) - (over > 0) : compare_starts(a, b);
}

static bool link_siblings(struct forest *forest, int (*order)(const void *, const void *),
                          struct ptop_error *err) {
    struct node **sorted = ptop_allocate(forest->nodes.len, sizeof(void *), err);
    TRY(sorted);
    forest->first_root = 0;
    for (uint32_t i = 0; i < forest->nodes.len; i++) {
        sorted[i] = &forest->nodes.at[i];
        sorted[i]->first_child = 0;
    }
    qsort(sorted, forest->nodes.len, sizeof(void *), order);
    for (uint32_t i = forest->nodes.len; i-- > 0;) {
        struct node *node = sorted[i];
        uint32_t *first =
            node->parent ? &forest->nodes.at[node->parent - 1].first_child : &forest->first_root;
        node->next_sibling = *first;
        *first = node->row.number + 1;
    }
    free(sorted);
    return true;
}

/* Numbers the nodes depth first, and sums each up as it is left. */
static void walk(struct forest *forest) {
    uint32_t position = 0, depth = 0;
    for (uint32_t next = forest->first_root; next; depth++) {
        uint32_t at = next;
        struct node *node = &forest->nodes.at[at - 1];
        node->position = position++;
        node->row.depth = depth;
        node->row.total = node->row.weight;
        node->row.leads_to_selected = node->row.is_selected;
        for (next = node->first_child; !next && at; at = node->parent, depth--) {
            node = &forest->nodes.at[at - 1];
            node->row.end = position;
            next = node->next_sibling;
            if (node->parent) {
                struct ptop_listed_process *parent = &forest->nodes.at[node->parent - 1].row;
                parent->total += node->row.total;
                parent->leads_to_selected |= node->row.leads_to_selected;
            }
        }
    }
}

static bool fill(struct forest *forest, const struct ptop_result *result,
                 const struct ptop_query *query, enum ptop_process_order order,
                 struct ptop_process_listing *out, struct ptop_error *err) {
    const uint32_t thread_count = forest->profile->threads.len;
    TRY(PTOP_NEW(out->row_of_thread, thread_count, err) && add_listed(forest, out, err) &&
        weigh(forest, result, query, out, err) && link_siblings(forest, by_start, err) &&
        PTOP_NEW(out->at, forest->nodes.len, err));
    for (uint32_t i = 0; result->scope.threads.len == thread_count && i < forest->nodes.len; i++)
        forest->nodes.at[i].row.is_selected = true;
    walk(forest);
    if (order == PTOP_PROCESSES_BY_WEIGHT) {
        TRY(link_siblings(forest, by_weight, err));
        walk(forest);
    }
    out->weighs_cpu_time = result->scope.measure.unit == PTOP_UNIT_NANOSECONDS;
    for (out->len = 0; out->len < forest->nodes.len; out->len++) {
        struct node *node = &forest->nodes.at[out->len];
        const struct ptop_range life = node->row.process.life;
        node->row.lifetime = node->row.is_listed
                                 ? ptop_range_length((struct ptop_range){
                                       life.start, PTOP_MIN(life.end, out->time.end)})
                                 : -1;
        out->at[node->position] = node->row;
        out->has_cpu_time |= node->row.cpu_time > 0;
        out->weighs_cpu_time &= node->row.cpu_time == node->row.weight;
    }
    for (uint32_t i = 0; i < thread_count; i++)
        out->row_of_thread[i] = forest->nodes.at[out->row_of_thread[i]].position;
    return true;
}

bool ptop_process_listing_build(const struct ptop_result *result, const struct ptop_query *query,
                                enum ptop_process_order order, struct ptop_process_listing *out,
                                struct ptop_error *err) {
    struct forest forest = {.profile = result->profile};
    *out = (struct ptop_process_listing){0};
    const bool ok = fill(&forest, result, query, order, out, err);
    free(forest.nodes.at);
    ptop_map_free(&forest.made_up_of_pid);
    ptop_map_free(&forest.listed_of_pid);
    return ok;
}

void ptop_process_listing_free(struct ptop_process_listing *table) {
    free(table->at);
    free(table->row_of_thread);
    *table = (struct ptop_process_listing){0};
}

static bool holds_thread(const struct ptop_process_listing *table, struct ptop_rows rows,
                         ptop_thread_id thread) {
    return table->row_of_thread[thread.i] >= rows.first &&
           table->row_of_thread[thread.i] < rows.end;
}

/* One selector will do, unless its process id is missing or was used twice. */
static bool select_rows(const struct ptop_profile *profile,
                        const struct ptop_process_listing *table, struct ptop_rows rows,
                        const char *selector, struct ptop_query *query, struct ptop_error *err) {
    uint32_t held = 0;
    bool is_exact = true;
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++) {
        held += holds_thread(table, rows, id);
        is_exact &= holds_thread(table, rows, id) == ptop_thread_matches(profile, id, selector);
    }
    if (held == 0)
        return PTOP_FAIL(err, PTOP_E_QUERY, "", "", "nothing was recorded of this process");
    ptop_query_clear(query, PTOP_OPTION_THREAD);
    if (held == profile->threads.len)
        return true;
    if (is_exact)
        return ptop_query_set(query, PTOP_OPTION_THREAD, selector, err);
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++)
        TRY(!holds_thread(table, rows, id) || ptop_thread_select(profile, id, query, err));
    return true;
}

bool ptop_process_select(const struct ptop_profile *profile,
                         const struct ptop_process_listing *table, uint32_t row,
                         bool with_descendants, struct ptop_query *query, struct ptop_error *err) {
    const struct ptop_rows rows = {row, with_descendants ? table->at[row].end : row + 1};
    struct ptop_buffer selector = {0};
    const bool ok =
        ptop_buffer_printf(&selector, err, "%s%s",
                           rows.end > row + 1 ? PTOP_TREE_SELECTOR : PTOP_PROCESS_SELECTOR,
                           ptop_string(profile, table->at[row].process.pid)) &&
        select_rows(profile, table, rows, selector.at, query, err);
    ptop_buffer_free(&selector);
    return ok;
}

bool ptop_has_several_processes(const struct ptop_profile *profile) {
    for (uint32_t i = 1; profile->processes.len <= 1 && i < profile->threads.len; i++)
        if (profile->threads.at[i].pid.i != profile->threads.at[0].pid.i)
            return true;
    return profile->processes.len > 1;
}
