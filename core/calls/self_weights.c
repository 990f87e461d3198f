#include "core/calls/self_weights.h"

#include <math.h>
#include <stdlib.h>

static int compare_heaviest_first(const void *left, const void *right) {
    const struct ptop_self_weight *a = left, *b = right;
    if (fabs(a->weight) != fabs(b->weight))
        return fabs(a->weight) > fabs(b->weight) ? -1 : 1;
    return (a->call.i > b->call.i) - (a->call.i < b->call.i);
}

bool ptop_self_weights_list(const struct ptop_calls *calls, struct ptop_self_weights *out,
                            struct ptop_error *err) {
    *out = (struct ptop_self_weights){0};
    for (ptop_call_id call = {1}; call.i < calls->len; call.i++)
        if (calls->self[call.i] != 0)
            TRY(PTOP_PUSH(out, err, (struct ptop_self_weight){calls->self[call.i], call}));
    if (out->len > 1)
        qsort(out->at, out->len, sizeof *out->at, compare_heaviest_first);
    return true;
}
