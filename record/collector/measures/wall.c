#include "record/collector/measures/wall.h"

#include "core/model/builder.h"

enum { SHORTEST_INTERVAL = 2 * PTOP_NS_PER_MS };

int64_t ptop_wall_interval(const struct ptop_record_options *options) {
    return PTOP_MAX(SHORTEST_INTERVAL, PTOP_NS_PER_S / options->frequency);
}

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err) {
    const struct ptop_measure measure = {
        .unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SAMPLES, .interval = interval};
    return ptop_intern_measure(wall->profile, "wall", measure, &wall->measure, err);
}

static bool add(struct ptop_wall *wall, ptop_thread_id thread, int64_t time, ptop_stack_id stack,
                int64_t weight, struct ptop_error *err) {
    if (weight == 0 || !ptop_bounds_admit(wall->bounds, time))
        return true;
    const struct ptop_sample sample = {.time = time, .stack = stack, .weight = (double)weight};
    struct ptop_series *series;
    return ptop_intern_series(wall->profile, thread, wall->measure, &series, err) &&
           ptop_series_add_sample(series, &sample, err);
}

bool ptop_wall_add(struct ptop_wall *wall, ptop_thread_id thread,
                   const struct ptop_task_event *event, struct ptop_error *err) {
    const struct ptop_observation *observation = &event->observation;
    while (wall->threads.len <= thread.i)
        TRY(PTOP_PUSH(&wall->threads, err, (struct ptop_wall_thread){0}));
    struct ptop_wall_thread *state = &wall->threads.at[thread.i];
    struct ptop_outcome *outcome = wall->bounds->outcome;
    struct ptop_unwound unwound;
    switch (observation->activity) {
    case PTOP_THREAD_RUNNING:
        state->unplaced += observation->elapsed;
        return true;
    case PTOP_THREAD_HIDDEN:
        outcome->unseen_threads++;
        return true;
    case PTOP_THREAD_WAITING:
        TRY(ptop_unwind_sample(wall->unwinder, ptop_image_of(&event->task), event->time,
                               &observation->sample, &unwound, err));
        state->waits_in = unwound.stack;
        break;
    case PTOP_THREAD_STILL_WAITING:
        break;
    }
    outcome->waiting_time += (double)observation->elapsed;
    return add(wall, thread, event->time, state->waits_in, observation->elapsed, err);
}

bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id thread,
                        const struct ptop_sample *sample, struct ptop_error *err) {
    if (thread.i >= wall->threads.len)
        return true;
    const int64_t weight = wall->threads.at[thread.i].unplaced;
    wall->threads.at[thread.i].unplaced = 0;
    return add(wall, thread, sample->time, sample->stack, weight, err);
}
