/* record/collector/measures/cpu.h: turns CPU samples into the measure "cpu". */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_CPU_H
#define PTOP_RECORD_COLLECTOR_MEASURES_CPU_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"

/* Set the first three, and declare it. */
struct ptop_cpu_measure {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    ptop_measure_id id;
};

bool ptop_cpu_declare(struct ptop_cpu_measure *cpu, uint32_t frequency, struct ptop_error *err);
/* *out is the sample as it was added. */
bool ptop_cpu_add(struct ptop_cpu_measure *cpu, ptop_thread_id thread,
                  const struct ptop_task_event *event, struct ptop_sample *out,
                  struct ptop_error *err);

#endif
