#include "core/calls/functions.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/category_vote.h"

struct tally {
    struct ptop_function_weight weight;
    const char *name;
    uint32_t open_calls; /* on the path to the call being visited */
    double category_lead;
};

struct tallies {
    PTOP_ARRAY(struct tally) list;
    uint32_t *row_plus_one; /* for each function */
};

static bool enter(const struct ptop_profile *profile, const struct ptop_calls *calls,
                  ptop_call_id call, struct tallies *tallies, struct ptop_error *err) {
    const ptop_function_id function = calls->function[call.i];
    if (!tallies->row_plus_one[function.i]) {
        const struct tally fresh = {.weight.function = function,
                                    .name = ptop_function_name(profile, function)};
        TRY(PTOP_PUSH(&tallies->list, err, fresh));
        tallies->row_plus_one[function.i] = tallies->list.len;
    }
    struct tally *tally = &tallies->list.at[tallies->row_plus_one[function.i] - 1];
    ptop_category_vote(&tally->weight.category, &tally->category_lead, calls->category[call.i],
                       calls->total[call.i]);
    tally->weight.inlining |= calls->inlining[call.i];
    tally->weight.self += calls->self[call.i];
    if (tally->open_calls++ == 0)
        tally->weight.total += calls->total[call.i];
    return true;
}

static bool visit_calls(const struct ptop_profile *profile, const struct ptop_calls *calls,
                        struct tallies *tallies, struct ptop_error *err) {
    uint32_t visited = 0;
    for (ptop_call_id call = calls->first_child[0]; call.i;) {
        TRY(ptop_progress_check_at("adding up functions", ++visited, calls->len, err));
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
