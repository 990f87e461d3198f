#include "record/collector/measures/cpu.h"

#include "core/model/builder.h"

bool ptop_cpu_declare(struct ptop_cpu_measure *cpu, uint32_t frequency, struct ptop_error *err) {
    const struct ptop_measure measure = {
        .unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SAMPLES, .interval = PTOP_NS_PER_S / frequency};
    return ptop_intern_measure(cpu->profile, "cpu", measure, &cpu->id, err);
}

static bool add_to_outcome(struct ptop_cpu_measure *cpu, struct ptop_unwound unwound, double weight,
                           struct ptop_error *err) {
    struct ptop_outcome *outcome = cpu->bounds->outcome;
    const ptop_function_id leaf = ptop_stack_function(cpu->profile, unwound.stack);
    while (outcome->self_time.len <= leaf.i)
        TRY(PTOP_PUSH(&outcome->self_time, err, 0));
    outcome->self_time.at[leaf.i] += weight;
    outcome->cpu_time += weight;
    outcome->incomplete_stacks += !unwound.is_complete;
    outcome->samples++;
    return true;
}

bool ptop_cpu_add(struct ptop_cpu_measure *cpu, ptop_thread_id thread,
                  const struct ptop_task_event *event, struct ptop_sample *out,
                  struct ptop_error *err) {
    struct ptop_unwound unwound;
    struct ptop_series *series;
    TRY(ptop_unwind_sample(cpu->unwinder, ptop_image_of(&event->task), event->time,
                           &event->cpu.sample, &unwound, err));
    *out = (struct ptop_sample){
        .time = event->time, .stack = unwound.stack, .weight = (double)event->cpu.weight};
    return ptop_intern_series(cpu->profile, thread, cpu->id, &series, err) &&
           ptop_series_add_sample(series, out, err) &&
           add_to_outcome(cpu, unwound, out->weight, err);
}
