/* record/collector/samplers/tree/process_tree.h: the sampler that follows the recorded processes
 * through /proc. It takes no stacks. It reports the CPU time that the kernel has counted, gives an
 * outside sampler the threads that nothing else samples, and says when the last process has ended.
 * Add it after the other samplers, so that it sees what they have found in the same round. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_PROCESS_TREE_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_PROCESS_TREE_H

#include "record/collector/samplers/outside/outside.h"

enum ptop_tree_roots {
    PTOP_ROOT_IS_CHILD,     /* of ptop, and has yet to run its program */
    PTOP_ROOT_IS_PRELOADED, /* it started this collector; the preload says when the recording ends
                             */
    PTOP_ROOTS_ARE_RUNNING, /* the options' pids, without the children that they have already */
};

struct ptop_tree_settings {
    enum ptop_tree_roots roots;
    struct ptop_outside_sampler *outside; /* borrowed; NULL if there is none */
    bool samples_all;                     /* from outside, without waiting for the preload */
};

struct ptop_process_tree;

bool ptop_process_tree_new(const struct ptop_record_options *options,
                           struct ptop_tree_settings settings, struct ptop_process_tree **out,
                           struct ptop_error *err);
struct ptop_sampler *ptop_process_tree_sampler(struct ptop_process_tree *tree);

/* Any thread may call these. The time is the root's and that of the children that it reaped. */
void ptop_process_tree_root_reaped(struct ptop_process_tree *tree, int64_t cpu_time);
/* Whether the root has ended, and the recording goes on for a daemon that it started. */
bool ptop_process_tree_follows_daemon(const struct ptop_process_tree *tree);

#endif
