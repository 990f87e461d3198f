#include "record/collector/measures/cpu.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/origin.h"

bool ptop_cpu_declare(struct ptop_cpu_measure *cpu, uint32_t frequency, struct ptop_error *err) {
    const struct ptop_measure measure = {
        .unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SAMPLES, .interval = PTOP_NS_PER_S / frequency};
    cpu->accounts.period = measure.interval;
    return ptop_intern_measure(cpu->profile, "cpu", measure, &cpu->id, err);
}

bool ptop_cpu_close(struct ptop_cpu_measure *cpu, struct ptop_error *err) {
    struct ptop_outcome *outcome = cpu->bounds->outcome;
    while (outcome->self_time.len < cpu->profile->functions.len)
        TRY(PTOP_PUSH(&outcome->self_time, err, 0));
    for (uint32_t i = 0; i < cpu->self_time.len; i++)
        outcome->self_time.at[cpu->profile->locations.at[i].function.i] += cpu->self_time.at[i];
    return true;
}

void ptop_cpu_free(struct ptop_cpu_measure *cpu) {
    free(cpu->self_time.at);
    ptop_cpu_accounts_free(&cpu->accounts);
    ptop_map_free(&cpu->group_rows);
}

static bool add(struct ptop_cpu_measure *cpu, ptop_thread_id thread,
                const struct ptop_sample *sample, struct ptop_error *err) {
    struct ptop_outcome *outcome = cpu->bounds->outcome;
    const ptop_location_id leaf = cpu->profile->stacks.location[sample->stack.i];
    while (cpu->self_time.len <= leaf.i)
        TRY(PTOP_PUSH(&cpu->self_time, err, 0));
    cpu->self_time.at[leaf.i] += sample->weight;
    outcome->cpu_time += sample->weight;
    struct ptop_series *series;
    return ptop_intern_series(cpu->profile, thread, cpu->id, &series, err) &&
           ptop_series_add_sample(series, sample, err);
}

bool ptop_cpu_add(struct ptop_cpu_measure *cpu, const struct ptop_task_event *event,
                  ptop_thread_id *thread, struct ptop_sample *out, struct ptop_error *err) {
    struct ptop_thread_numbers numbers;
    int64_t weight;
    *out = (struct ptop_sample){.time = event->time};
    TRY(ptop_thread_table_number(cpu->threads, &event->task, event->time, &numbers, err) &&
        ptop_cpu_accounts_weigh(&cpu->accounts, numbers, event, &weight, err));
    if (weight == 0 || !ptop_bounds_admit(cpu->bounds, event->time))
        return true;
    struct ptop_unwound unwound;
    TRY(ptop_thread_table_list(cpu->threads, &event->task, event->time, thread, err));
    TRY(ptop_unwind_sample(cpu->unwinder, ptop_image_of(&event->task), event->time,
                           &event->cpu.sample, &unwound, err));
    struct ptop_outcome *outcome = cpu->bounds->outcome;
    outcome->incomplete_stacks += !unwound.is_complete;
    outcome->joined_stacks += unwound.is_joined;
    outcome->samples++;
    if (event->cpu.root)
        *event->cpu.root = unwound.root;
    out->stack = unwound.stack;
    out->weight = (double)weight;
    return add(cpu, *thread, out, err);
}

/* A small gap is charged to the main thread. A large one would misstate what that thread did, so
 * it gets a thread row of its own. */
static bool find_row(struct ptop_cpu_measure *cpu, const struct ptop_task_event *event,
                     struct ptop_thread_numbers numbers, struct ptop_cpu_gap gap,
                     ptop_thread_id *out, struct ptop_error *err) {
    const enum ptop_cpu_scope scope = event->reading.scope;
    if (!gap.is_of_ended_tasks) {
        struct ptop_task task = event->task;
        task.tid = scope == PTOP_CPU_OF_THREAD ? task.tid : task.pid;
        return ptop_thread_table_list(cpu->threads, &task, event->time, out, err);
    }
    uint32_t *row = ptop_map_slot(&cpu->group_rows, ptop_pair(scope, numbers.process), err);
    TRY(row);
    out->i = *row - 1;
    TRY(*row || ptop_thread_table_add_group(cpu->threads, numbers.process, event->task.pid,
                                            scope == PTOP_CPU_OF_PROCESS ? "[ended threads]"
                                                                         : "[ended processes]",
                                            out, err));
    *row = out->i + 1;
    /* The time of ended processes is not the root's own. */
    if (scope == PTOP_CPU_OF_RECORDING)
        cpu->profile->threads.at[out->i].process_plus_one = 0;
    return true;
}

static bool add_unsampled(struct ptop_cpu_measure *cpu, ptop_thread_id thread, int64_t time,
                          int64_t weight, enum ptop_unsampled_reason reason,
                          struct ptop_error *err) {
    struct ptop_sample sample = {.time = time, .weight = (double)weight};
    if (weight == 0)
        return true;
    cpu->bounds->outcome->unsampled_time[reason] += sample.weight;
    return ptop_push_name(cpu->profile, PTOP_UNSAMPLED, PTOP_ORIGIN_OTHER, &sample.stack, err) &&
           (reason != PTOP_UNSAMPLED_SYSTEM_TIME ||
            ptop_push_name(cpu->profile, "[system time]", PTOP_ORIGIN_KERNEL, &sample.stack,
                           err)) &&
           add(cpu, thread, &sample, err);
}

bool ptop_cpu_add_reading(struct ptop_cpu_measure *cpu, const struct ptop_task_event *event,
                          struct ptop_error *err) {
    static const enum ptop_unsampled_reason reasons[] = {
        [PTOP_CPU_OF_THREAD] = PTOP_UNSAMPLED_IN_THREAD,
        [PTOP_CPU_OF_PROCESS] = PTOP_UNSAMPLED_IN_PROCESS,
        [PTOP_CPU_OF_RECORDING] = PTOP_UNSAMPLED_IN_ENDED_PROCESSES};
    /* What follows a limit was left out on purpose. */
    if (cpu->bounds->outcome->over_limit != 0 || ptop_bounds_have_all_frames(cpu->bounds))
        return true;
    struct ptop_thread_numbers numbers;
    struct ptop_cpu_gap gap;
    ptop_thread_id thread;
    TRY(ptop_thread_table_number(cpu->threads, &event->task, event->time, &numbers, err) &&
        ptop_cpu_accounts_settle(&cpu->accounts, numbers, event, &gap, err));
    const enum ptop_unsampled_reason reason =
        event->reading.scope == PTOP_CPU_OF_RECORDING && !gap.is_of_ended_tasks
            ? PTOP_UNSAMPLED_IN_PROCESS
            : reasons[event->reading.scope];
    return gap.total == 0 ||
           (find_row(cpu, event, numbers, gap, &thread, err) &&
            add_unsampled(cpu, thread, gap.time, gap.system, PTOP_UNSAMPLED_SYSTEM_TIME, err) &&
            add_unsampled(cpu, thread, gap.time, gap.total - gap.system, reason, err));
}
