/* core/calls/self_weights.h: the calls on which stacks end, heaviest first. */
#ifndef PTOP_CORE_CALLS_SELF_WEIGHTS_H
#define PTOP_CORE_CALLS_SELF_WEIGHTS_H

#include "core/calls/calls.h"

struct ptop_self_weight {
    double weight; /* not 0 */
    ptop_call_id call;
};

struct ptop_self_weights {
    struct ptop_self_weight *at;
    uint32_t len, cap;
};

/* A negative weight ranks by its size. The caller frees out->at, even on failure. */
bool ptop_self_weights_list(const struct ptop_calls *calls, struct ptop_self_weights *out,
                            struct ptop_error *err);

#endif
