#include "core/functions.h"

#include <math.h>
#include <stdlib.h>

struct tally {
    struct ptop_function_weight weight;
    const char *name;
    uint32_t open_calls; /* on the path to the call being visited */
};

struct tallies {
    PTOP_ARRAY(struct tally) list;
    uint32_t *row_plus_one; /* for each function */
};

static bool enter(const struct ptop_profile *profile, const struct ptop_calls *calls,
                  ptop_call_id call, struct tallies *tallies, struct ptop_error *err) {
    const ptop_function_id function = calls->function[call.i];
    if (!tallies->row_plus_one[function.i]) {
        const struct tally fresh = {{.function = function, .category = calls->category[call.i]},
                                    ptop_function_name(profile, function),
                                    0};
        TRY(PTOP_PUSH(&tallies->list, err, fresh));
        tallies->row_plus_one[function.i] = tallies->list.len;
    }
    struct tally *tally = &tallies->list.at[tallies->row_plus_one[function.i] - 1];
    tally->weight.self += calls->self[call.i];
    if (tally->open_calls++ == 0)
        tally->weight.total += calls->total[call.i];
    return true;
}

static bool visit_calls(const struct ptop_profile *profile, const struct ptop_calls *calls,
                        struct tallies *tallies, struct ptop_error *err) {
    for (ptop_call_id call = calls->first_child[0]; call.i;) {
        TRY(enter(profile, calls, call, tallies, err));
        ptop_call_id next = calls->first_child[call.i];
        for (; !next.i && call.i; call = calls->parent[call.i]) {
            tallies->list.at[tallies->row_plus_one[calls->function[call.i].i] - 1].open_calls--;
            next = calls->next_sibling[call.i];
        }
        call = next;
    }
    return true;
}

static int heaviest_first(const void *a, const void *b) {
    const struct tally *left = a, *right = b;
    if (fabs(left->weight.self) != fabs(right->weight.self))
        return fabs(left->weight.self) > fabs(right->weight.self) ? -1 : 1;
    if (fabs(left->weight.total) != fabs(right->weight.total))
        return fabs(left->weight.total) > fabs(right->weight.total) ? -1 : 1;
    const int order = strcmp(left->name, right->name);
    return order ? order : left->weight.function.i < right->weight.function.i ? -1 : 1;
}

bool ptop_functions_list(const struct ptop_profile *profile, const struct ptop_calls *calls,
                         struct ptop_function_list *out, struct ptop_error *err) {
    struct tallies tallies = {0};
    *out = (struct ptop_function_list){0};
    const bool ok = PTOP_NEW(tallies.row_plus_one, profile->functions.len, err) &&
                    visit_calls(profile, calls, &tallies, err) &&
                    PTOP_RESERVE(out, tallies.list.len, err);
    if (ok && tallies.list.len) {
        qsort(tallies.list.at, tallies.list.len, sizeof *tallies.list.at, heaviest_first);
        for (; out->len < tallies.list.len; out->len++)
            out->at[out->len] = tallies.list.at[out->len].weight;
    }
    free(tallies.list.at);
    free(tallies.row_plus_one);
    return ok;
}

bool ptop_function_spans(const struct ptop_profile *profile, const struct ptop_scope *scope,
                         ptop_function_id function, struct ptop_distribution *out,
                         struct ptop_error *err) {
    PTOP_ARRAY(int64_t) durations = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scope->threads.len; i++) {
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[scope->threads.at[i].i], scope->measure_id);
        if (!series || !series->duration)
            continue;
        struct ptop_range clipped;
        for (struct ptop_rows rows = {0};
             ok && ptop_series_next_rows(series, ptop_scope_reach(scope, series), &rows);)
            for (uint32_t row = rows.first; ok && row < rows.end; row++)
                if (ptop_stack_function(profile, series->stack[row]).i == function.i &&
                    ptop_scope_clip_span(scope, series, row, &clipped))
                    ok = PTOP_PUSH(&durations, err, series->duration[row]);
    }
    *out = ptop_distribution_of(durations.at, durations.len);
    free(durations.at);
    return ok;
}
