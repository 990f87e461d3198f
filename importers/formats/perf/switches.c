#include "importers/formats/perf/switches.h"

#include <stdlib.h>

#include "importers/measures/wall.h"

/* A long wait is cut into pieces, so that a range of time gets its share. */
enum { SHORTEST_PIECE = 10 * PTOP_NS_PER_MS, MOST_PIECES = 256 };

struct thread {
    bool is_known; /* from its first record until its exit */
    enum ptop_thread_activity activity;
    int64_t since;
    ptop_stack_id switch_stack;
};

enum ptop_perf_step_kind ptop_perf_sample_kind(const struct perf_event_attr *event,
                                               const char *name) {
    const bool is_software = event->type == PERF_TYPE_SOFTWARE;
    if ((is_software && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES) ||
        strcmp(name, "sched:sched_switch") == 0)
        return PTOP_PERF_SWITCH_SAMPLE;
    /* The upper half names the type of core, on a hybrid processor. */
    const bool is_clock = is_software ? event->config == PERF_COUNT_SW_CPU_CLOCK ||
                                            event->config == PERF_COUNT_SW_TASK_CLOCK
                                      : event->type == PERF_TYPE_HARDWARE &&
                                            (uint32_t)event->config == PERF_COUNT_HW_CPU_CYCLES;
    return is_clock ? PTOP_PERF_CLOCK_SAMPLE : PTOP_PERF_OTHER_SAMPLE;
}

static bool spend(struct ptop_wall *wall, ptop_thread_id id, struct thread *thread, int64_t until,
                  struct ptop_error *err) {
    const int64_t length = ptop_time_subtract(until, thread->since);
    const int64_t piece = thread->activity == PTOP_THREAD_RUNNING
                              ? length
                              : PTOP_MAX(SHORTEST_PIECE, length / MOST_PIECES + 1);
    struct ptop_observation observation = {.activity = thread->activity};
    for (int64_t left = length; thread->is_known && left > 0; left -= observation.elapsed) {
        observation.elapsed = PTOP_MIN(left, piece);
        TRY(ptop_wall_add(wall, id, until - (left - observation.elapsed), &observation,
                          thread->switch_stack, err));
    }
    thread->since = until;
    return true;
}

static bool take_step(struct ptop_wall *wall, struct thread *thread,
                      const struct ptop_perf_step *step, struct ptop_error *err) {
    const bool was_running = thread->activity == PTOP_THREAD_RUNNING;
    /* Where records were lost, the step does not follow from the last one. */
    if (was_running == (step->kind == PTOP_PERF_SWITCH_IN))
        thread->is_known = false;
    const struct ptop_sample sample = {.time = step->time, .stack = step->stack};
    TRY((step->kind != PTOP_PERF_CLOCK_SAMPLE ||
         ptop_wall_note_cpu(wall, step->thread, &sample, err)) &&
        spend(wall, step->thread, thread, step->time, err));
    thread->is_known = step->kind != PTOP_PERF_EXIT;
    thread->activity = step->kind == PTOP_PERF_PREEMPTION ? PTOP_THREAD_RUNNABLE
                       : step->kind == PTOP_PERF_SLEEP    ? PTOP_THREAD_WAITING
                                                          : PTOP_THREAD_RUNNING;
    if (step->kind != PTOP_PERF_SLEEP)
        thread->switch_stack =
            step->kind == PTOP_PERF_SWITCH_SAMPLE ? step->stack : (ptop_stack_id){0};
    return true;
}

bool ptop_perf_add_wall(struct ptop_profile *profile, const struct ptop_perf_step *steps,
                        uint32_t count, struct ptop_error *err) {
    if (count == 0)
        return true;
    struct ptop_wall wall = {.profile = profile};
    struct thread *threads;
    TRY(PTOP_NEW(threads, profile->threads.len, err));
    bool ok = ptop_wall_declare(&wall, SHORTEST_PIECE, err);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = take_step(&wall, &threads[steps[i].thread.i], &steps[i], err);
    for (ptop_thread_id id = {0}; ok && id.i < profile->threads.len; id.i++)
        ok = spend(&wall, id, &threads[id.i], steps[count - 1].time, err);
    ok = ok && ptop_wall_close(&wall, err);
    ptop_wall_free(&wall);
    free(threads);
    return ok;
}
