#include "core/query/measure_total.h"

#include "core/query/threads.h"

struct ptop_measure_total ptop_measure_total(const struct ptop_profile *profile,
                                             const struct ptop_scope *scope,
                                             ptop_measure_id measure) {
    struct ptop_measure_total total = {0};
    for (uint32_t i = 0; i < scope->threads.len; i++) {
        const struct ptop_thread_load load =
            ptop_thread_load(profile, scope->threads.at[i], measure);
        total.events += load.events;
        total.weight += load.weight;
    }
    return total;
}
