/* record/top/machine_load.h: how busy the whole machine is. */
#ifndef PTOP_RECORD_TOP_MACHINE_LOAD_H
#define PTOP_RECORD_TOP_MACHINE_LOAD_H

#include "core/base/text.h"

struct ptop_cpu_ticks {
    uint64_t user, system, all;
};

/* Start with a zeroed one. What /proc does not tell stays 0. */
struct ptop_machine_load {
    struct ptop_cpu_ticks ticks;
    double user_share, system_share; /* of all processors, since the previous update */
    uint32_t processors;
    uint64_t memory, used_memory, swap, used_swap; /* bytes */
    double averages[3];                            /* over 1, 5 and 15 minutes */
    int64_t uptime;
};

void ptop_machine_load_update(struct ptop_machine_load *load);

/* These take the text of /proc/stat and of /proc/meminfo. */
void ptop_machine_load_parse_cpu(struct ptop_machine_load *load, struct ptop_text stat);
void ptop_machine_load_parse_memory(struct ptop_machine_load *load, struct ptop_text meminfo);

#endif
