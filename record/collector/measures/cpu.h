/* record/collector/measures/cpu.h: the measure "cpu", from samples and from the kernel's own count.
 * What the kernel has counted and no sample explains is added under PTOP_UNSAMPLED. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_CPU_H
#define PTOP_RECORD_COLLECTOR_MEASURES_CPU_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"
#include "record/collector/measures/cpu_accounts.h"
#include "record/collector/threads.h"

/* The caller sets `profile`, `unwinder`, `threads` and `bounds`, and zeroes the other fields.
 * Then declare it. */
struct ptop_cpu_measure {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_thread_table *threads;
    struct ptop_bounds *bounds;
    ptop_measure_id id;
    PTOP_ARRAY(double) self_time; /* by location, since a location may be renamed */
    struct ptop_cpu_accounts accounts;
    struct ptop_map group_rows; /* by scope and process, to a thread's row + 1 */
};

bool ptop_cpu_declare(struct ptop_cpu_measure *cpu, uint32_t frequency, struct ptop_error *err);
/* Sums the outcome's self times. */
bool ptop_cpu_close(struct ptop_cpu_measure *cpu, struct ptop_error *err);
void ptop_cpu_free(struct ptop_cpu_measure *cpu);

/* *out is the sample as it was added to *thread. Its weight is 0 if it was left out. */
bool ptop_cpu_add(struct ptop_cpu_measure *cpu, const struct ptop_task_event *event,
                  ptop_thread_id *thread, struct ptop_sample *out, struct ptop_error *err);
bool ptop_cpu_add_reading(struct ptop_cpu_measure *cpu, const struct ptop_task_event *event,
                          struct ptop_error *err);

#endif
