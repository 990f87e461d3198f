#include "core/calls/thread_table.h"

#include <stdlib.h>

#include "core/query/event_filter.h"
#include "core/query/weighted_stacks.h"

static bool filters_events(const struct ptop_query *query) {
    return query->has_range || query->last != 0 || query->frame_id != 0 ||
           !ptop_event_filter_agrees(query, &(struct ptop_query){0});
}

static bool weigh_kept(const struct ptop_result *result, const struct ptop_query *query,
                       struct ptop_thread_table *table, struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = result->weighted;
    bool *is_kept = NULL;
    double *weights = NULL;
    bool ok = PTOP_NEW(is_kept, weighted->leaves.len, err) && PTOP_NEW(weights, table->len, err);
    for (uint32_t leaf = 0; ok && leaf < weighted->leaves.len; leaf++)
        is_kept[leaf] = result->calls.of_leaf[leaf].i != 0;
    ok = ok &&
         ptop_weigh_by_thread(weighted, &result->scope, query, is_kept, table->len, weights, err);
    for (uint32_t i = 0; ok && i < table->len; i++)
        table->at[i].kept = weights[i];
    free(is_kept);
    free(weights);
    return ok;
}

bool ptop_thread_table_build(const struct ptop_result *result, const struct ptop_query *query,
                             uint64_t limit, struct ptop_thread_table *out,
                             struct ptop_error *err) {
    const struct ptop_scope *scope = &result->scope;
    *out = (struct ptop_thread_table){.is_filtered = filters_events(query)};
    for (uint32_t i = 0; i < scope->threads.len && i < limit; i++) {
        const ptop_thread_id thread = scope->threads.at[i];
        const struct ptop_thread_load load =
            ptop_thread_load(result->profile, thread, scope->measure_id);
        const double cpu_time = ptop_thread_cpu_time(result->profile, thread, &load);
        TRY(PTOP_PUSH(out, err, (struct ptop_thread_row){thread, load, load.weight, cpu_time}));
    }
    return !out->is_filtered || weigh_kept(result, query, out, err);
}
