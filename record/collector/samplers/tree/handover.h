/* record/collector/samplers/tree/handover.h: decides which threads are sampled from outside.
 * It goes by evidence: a thread that uses CPU time and gets no samples is handed over, whatever
 * kept the preload out, and is handed back if the preload takes it up. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_HANDOVER_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_HANDOVER_H

#include "record/collector/samplers/tree/process_tree.h"
#include "record/collector/samplers/tree/scan.h"

/* For a process that has just been read. `period` is the preload's. */
bool ptop_hand_over(const struct ptop_tree_settings *settings, int64_t period,
                    struct ptop_scanned_process *process, struct ptop_round *round,
                    struct ptop_error *err);
/* For a thread that has ended. */
void ptop_hand_back(const struct ptop_tree_settings *settings, int32_t pid,
                    const struct ptop_scanned_thread *thread, struct ptop_round *round);

#endif
