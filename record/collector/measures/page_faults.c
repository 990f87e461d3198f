#include "record/collector/measures/page_faults.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/program/thread_states.h"
#include "importers/symbols/origin.h"
#include "record/collector/measures/cpu.h"

/* The profile's counter is emptied whenever it is written. */
struct ptop_fault_total {
    uint32_t counter;
    double value;
};

static const char *name_of(const struct ptop_page_faults *faults) {
    return faults->are_major ? PTOP_MAJOR_FAULTS : PTOP_MINOR_FAULTS;
}

static bool count(struct ptop_fault_measures *measures, ptop_thread_id thread,
                  const struct ptop_task_event *event, struct ptop_error *err) {
    struct ptop_profile *profile = measures->profile;
    struct ptop_counter counter = {.pid = profile->threads.at[thread.i].pid,
                                   .unit = PTOP_UNIT_COUNT};
    uint32_t *row =
        ptop_map_slot(&measures->counters, ptop_pair(counter.pid.i, event->faults.are_major), err);
    TRY(row);
    if (*row == 0) {
        TRY(ptop_intern_string(profile, ptop_text_of(name_of(&event->faults)), &counter.name,
                               err) &&
            ptop_intern_string(profile, ptop_text_of("Page faults so far"), &counter.description,
                               err) &&
            PTOP_PUSH(&profile->counters, err, counter) &&
            PTOP_PUSH(&measures->totals, err,
                      (struct ptop_fault_total){.counter = profile->counters.len - 1}));
        *row = measures->totals.len;
    }
    struct ptop_fault_total *total = &measures->totals.at[*row - 1];
    total->value += (double)event->faults.counted;
    return ptop_counter_add(&profile->counters.at[total->counter], event->time, total->value, err);
}

static bool add_sample(struct ptop_fault_measures *measures, ptop_thread_id thread,
                       const struct ptop_task_event *event, struct ptop_error *err) {
    const struct ptop_page_faults *faults = &event->faults;
    const struct ptop_measure measure = {.unit = PTOP_UNIT_COUNT, .kind = PTOP_SAMPLES};
    struct ptop_unwound unwound = {0};
    ptop_measure_id id;
    struct ptop_series *series;
    TRY(faults->sample.registers
            ? ptop_unwind_sample(measures->unwinder, ptop_image_of(&event->task), event->time,
                                 &faults->sample, &unwound, err)
            : ptop_push_name(measures->profile, PTOP_UNSAMPLED, PTOP_ORIGIN_OTHER, &unwound.stack,
                             err));
    const struct ptop_sample sample = {
        .time = event->time, .stack = unwound.stack, .weight = (double)faults->weight};
    return ptop_intern_measure(measures->profile, name_of(faults), measure, &id, err) &&
           ptop_intern_series(measures->profile, thread, id, &series, err) &&
           ptop_series_add_sample(series, &sample, err);
}

bool ptop_faults_add(struct ptop_fault_measures *measures, ptop_thread_id thread,
                     const struct ptop_task_event *event, struct ptop_error *err) {
    if (!ptop_bounds_admit(measures->bounds, event->time))
        return true;
    return (event->faults.counted == 0 || count(measures, thread, event, err)) &&
           (event->faults.weight == 0 || add_sample(measures, thread, event, err));
}

void ptop_faults_free(struct ptop_fault_measures *measures) {
    ptop_map_free(&measures->counters);
    free(measures->totals.at);
}
