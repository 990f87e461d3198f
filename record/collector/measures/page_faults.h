/* record/collector/measures/page_faults.h: the measures and the counters of minor and major page
 * faults. Each is made when its first fault comes. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_PAGE_FAULTS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_PAGE_FAULTS_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"

/* The caller sets `profile`, `unwinder` and `bounds`, and zeroes the other fields. */
struct ptop_fault_measures {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    struct ptop_map counters; /* by pid and kind, to a row + 1 of `totals` */
    PTOP_ARRAY(struct ptop_fault_total) totals;
};

bool ptop_faults_add(struct ptop_fault_measures *measures, ptop_thread_id thread,
                     const struct ptop_task_event *event, struct ptop_error *err);
void ptop_faults_free(struct ptop_fault_measures *measures);

#endif
