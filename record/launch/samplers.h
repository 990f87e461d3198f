/* record/launch/samplers.h: chooses the samplers of a recording, and says why if none is allowed.
 */
#ifndef PTOP_RECORD_LAUNCH_SAMPLERS_H
#define PTOP_RECORD_LAUNCH_SAMPLERS_H

#include "record/collector/collector.h"
#include "record/collector/samplers/preload/preload.h"
#include "record/collector/samplers/tree/process_tree.h"

struct ptop_sampler_plan {
    enum ptop_tree_roots roots;
    int32_t preloaded_pid; /* for PTOP_ROOT_IS_PRELOADED */
    bool root_ignores_preload;
};

/* The collector owns these. */
struct ptop_samplers {
    struct ptop_preload_sampler *preload; /* NULL when attaching */
    struct ptop_process_tree *tree;
    bool may_trace; /* so a child should allow that */
};

/* Call it while there is only one thread. */
bool ptop_add_samplers(struct ptop_collector *collector, const struct ptop_record_options *options,
                       struct ptop_sampler_plan plan, struct ptop_samplers *out,
                       struct ptop_error *err);

#endif
