/* record/top/probes.h: keeps a probe on each of the busiest processes of a table. */
#ifndef PTOP_RECORD_TOP_PROBES_H
#define PTOP_RECORD_TOP_PROBES_H

#include "record/top/probe.h"
#include "record/top/process_table.h"

enum { PTOP_MOST_PROBES = 16 };

struct ptop_probe_slot {
    struct ptop_process_id target; /* its pid is 0 when the slot has none */
    struct ptop_worker worker;     /* may still be ending then */
    struct ptop_hot_function hot;
    int64_t started_at, busy_at;
};

struct ptop_probes {
    struct ptop_probe_options options;
    bool has_perf;
    struct ptop_error refusal; /* why not */
    struct ptop_probe_slot slots[PTOP_MOST_PROBES];
    double starts_left; /* a probe reads symbols as it starts, so starts are rationed */
    int64_t updated_at;
};

/* The options' pid is not used. */
void ptop_probes_init(struct ptop_probes *out, struct ptop_probe_options options);
/* Call it once after each update of the table. It gives the rows what the probes have found, and
 * starts and stops probes. The favourite gets one before the others, if it is busy. */
void ptop_probes_update(struct ptop_probes *probes, struct ptop_process_table *table,
                        struct ptop_process_id favourite);
/* Ends them all. The next update starts them again. */
void ptop_probes_stop(struct ptop_probes *probes);

#endif
