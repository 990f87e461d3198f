#include "importers/measures/wall.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/origin.h"

enum {
    MOST_HELD = 1024, /* stretches, or CPU samples, of one thread */
    /* Waits are classed by length. Each class is four times as long as the one before. */
    SHORTEST_CLASS = 125 * PTOP_NS_PER_US,
    LENGTH_CLASSES = 8,
    LONGEST_HOLD = 250 * PTOP_NS_PER_MS, /* of an unseen wait */
    DISK_RUN_GAP = PTOP_NS_PER_MS,       /* of running time */
};

struct place {
    ptop_stack_id stack;
    enum ptop_thread_state state;
};

struct stretch {
    int64_t end, length;
    struct place place;
};

struct unseen_wait {
    int64_t end, length, longest;
};

struct ptop_wall_thread {
    PTOP_ARRAY(struct stretch) unplaced;        /* they get the stack of the next CPU sample */
    PTOP_ARRAY(struct ptop_sample) cpu_samples; /* that no stretch has reached yet */
    PTOP_ARRAY(struct unseen_wait) unseen;      /* that no seen wait stands for yet */
    ptop_stack_id last_stack;                   /* none if it has moved on since */
    struct place wait;                          /* the last that was seen */
    int64_t wait_length;                        /* of that, while it lasts */
    int64_t since_wait;                         /* the time that it has run since then */
    /* Waits of one length are equally likely to be seen, so the seen ones stand for the others. */
    struct place wait_of_length[LENGTH_CLASSES];
};

bool ptop_wall_declare(struct ptop_wall *wall, int64_t interval, struct ptop_error *err) {
    const struct ptop_measure measure = {
        .unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SAMPLES, .interval = interval};
    for (enum ptop_thread_state state = 0; state < PTOP_NO_STATE; state++)
        TRY(ptop_add_label(wall->profile, PTOP_STATE_LABEL, ptop_state_name(state),
                           &wall->labels[state], err));
    return ptop_intern_measure(wall->profile, PTOP_WALL_MEASURE, measure, &wall->measure, err);
}

void ptop_wall_free(struct ptop_wall *wall) {
    for (uint32_t i = 0; i < wall->threads.len; i++) {
        free(wall->threads.at[i].unplaced.at);
        free(wall->threads.at[i].unseen.at);
        free(wall->threads.at[i].cpu_samples.at);
    }
    free(wall->threads.at);
}

static bool add(struct ptop_wall *wall, ptop_thread_id thread, struct stretch stretch,
                struct ptop_error *err) {
    if (stretch.length <= 0 || (wall->admit && !wall->admit(wall->context, stretch.end)))
        return true;
    struct ptop_sample sample = {
        .time = stretch.end, .stack = stretch.place.stack, .weight = (double)stretch.length};
    if (stretch.place.state != PTOP_STATE_RUNNING)
        wall->waiting_time += sample.weight;
    struct ptop_series *series;
    return (sample.stack.i ||
            ptop_push_name(wall->profile, PTOP_UNSAMPLED, PTOP_ORIGIN_OTHER, &sample.stack, err)) &&
           ptop_label_stack(wall->profile, wall->labels[stretch.place.state], &sample.stack, err) &&
           ptop_intern_series(wall->profile, thread, wall->measure, &series, err) &&
           ptop_series_add_sample(series, &sample, err);
}

static bool place_held(struct ptop_wall *wall, ptop_thread_id id, ptop_stack_id stack,
                       struct ptop_error *err) {
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    for (uint32_t i = 0; i < thread->unplaced.len; i++) {
        thread->unplaced.at[i].place.stack = stack;
        TRY(add(wall, id, thread->unplaced.at[i], err));
    }
    thread->unplaced.len = 0;
    return true;
}

/* For a stretch that has no CPU sample within it. */
static bool give_to_next_sample(struct ptop_wall *wall, ptop_thread_id id, struct stretch stretch,
                                struct ptop_error *err) {
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    if (thread->cpu_samples.len) {
        thread->last_stack = stretch.place.stack = thread->cpu_samples.at[0].stack;
        return add(wall, id, stretch, err);
    }
    thread->last_stack = (ptop_stack_id){0};
    return (thread->unplaced.len < MOST_HELD || place_held(wall, id, (ptop_stack_id){0}, err)) &&
           PTOP_PUSH(&thread->unplaced, err, stretch);
}

static bool add_running(struct ptop_wall *wall, ptop_thread_id id, struct stretch stretch,
                        struct ptop_error *err) {
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    struct ptop_sample *samples = thread->cpu_samples.at;
    uint32_t reached = 0;
    while (reached < thread->cpu_samples.len && samples[reached].time <= stretch.end)
        reached++;
    if (reached == 0)
        return give_to_next_sample(wall, id, stretch, err);
    int64_t start = ptop_time_subtract(stretch.end, stretch.length);
    for (uint32_t i = 0; i < reached; i++) {
        const int64_t end = i + 1 == reached ? stretch.end : PTOP_MAX(start, samples[i].time);
        thread->last_stack = samples[i].stack;
        TRY(add(wall, id,
                (struct stretch){
                    end, ptop_time_subtract(end, start), {samples[i].stack, PTOP_STATE_RUNNING}},
                err));
        start = end;
    }
    thread->cpu_samples.len -= reached;
    memmove(samples, samples + reached, thread->cpu_samples.len * sizeof *samples);
    return true;
}

static struct place *wait_of_length(struct ptop_wall_thread *thread, int64_t length) {
    size_t class = 0;
    for (int64_t limit = SHORTEST_CLASS; length >= limit && class + 1 < LENGTH_CLASSES; limit *= 4)
        class ++;
    return &thread->wait_of_length[class];
}

static struct place or_unknown_sleep(struct place wait) {
    return wait.stack.i ? wait : (struct place){.state = PTOP_STATE_SLEEPING};
}

/* One sync is a run of waits for the disk, of many lengths. */
static struct place stand_in(struct ptop_wall_thread *thread, int64_t longest, bool is_near_wait) {
    return is_near_wait && thread->wait.state == PTOP_STATE_DISK ? thread->wait
                                                                 : *wait_of_length(thread, longest);
}

/* Keeps those that still have no stand-in, unless they ended before `give_up`. */
static bool place_unseen(struct ptop_wall *wall, ptop_thread_id id, bool is_near_wait,
                         int64_t give_up, struct ptop_error *err) {
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < thread->unseen.len; i++) {
        const struct unseen_wait wait = thread->unseen.at[i];
        const struct place place = stand_in(thread, wait.longest, is_near_wait);
        if (!place.stack.i && wait.end >= give_up)
            thread->unseen.at[kept++] = wait;
        else
            TRY(add(wall, id, (struct stretch){wait.end, wait.length, or_unknown_sleep(place)},
                    err));
    }
    thread->unseen.len = kept;
    return true;
}

bool ptop_wall_add(struct ptop_wall *wall, ptop_thread_id id, int64_t time,
                   const struct ptop_observation *observation, ptop_stack_id stack,
                   struct ptop_error *err) {
    while (wall->threads.len <= id.i)
        TRY(PTOP_PUSH(&wall->threads, err, (struct ptop_wall_thread){0}));
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    const bool ends_wait =
        observation->activity != PTOP_THREAD_STILL_WAITING && thread->wait_length;
    if (ends_wait) {
        *wait_of_length(thread, thread->wait_length) = thread->wait;
        thread->wait_length = 0;
    }
    const int64_t give_up = ptop_time_subtract(time, LONGEST_HOLD);
    if (thread->unseen.len && (ends_wait || thread->unseen.at[0].end < give_up))
        TRY(place_unseen(wall, id, ends_wait, give_up, err));
    struct stretch stretch = {time, observation->elapsed, .place.state = PTOP_STATE_RUNNING};
    switch (observation->activity) {
    case PTOP_THREAD_HIDDEN:
        return true;
    case PTOP_THREAD_RUNNING:
        thread->since_wait = ptop_time_add(thread->since_wait, stretch.length);
        return stretch.length == 0 || add_running(wall, id, stretch, err);
    case PTOP_THREAD_RUNNABLE:
        stretch.place = (struct place){thread->last_stack, PTOP_STATE_RUNNABLE};
        if (!thread->last_stack.i)
            return give_to_next_sample(wall, id, stretch, err);
        return add(wall, id, stretch, err);
    case PTOP_THREAD_WAITED_UNSEEN:
        stretch.place =
            stand_in(thread, observation->longest_wait, thread->since_wait < DISK_RUN_GAP);
        if (stretch.place.stack.i)
            break;
        thread->last_stack = (ptop_stack_id){0};
        return PTOP_PUSH(
            &thread->unseen, err,
            (struct unseen_wait){stretch.end, stretch.length, observation->longest_wait});
    case PTOP_THREAD_WAITING:
    case PTOP_THREAD_STILL_WAITING:
        if (observation->activity == PTOP_THREAD_WAITING)
            thread->wait = (struct place){
                stack, observation->is_uninterruptible ? PTOP_STATE_DISK : PTOP_STATE_SLEEPING};
        thread->wait_length = ptop_time_add(thread->wait_length, stretch.length);
        thread->since_wait = 0;
        stretch.place = or_unknown_sleep(thread->wait);
        break;
    }
    thread->last_stack = stretch.place.stack;
    return add(wall, id, stretch, err);
}

bool ptop_wall_note_cpu(struct ptop_wall *wall, ptop_thread_id id, const struct ptop_sample *sample,
                        struct ptop_error *err) {
    if (id.i >= wall->threads.len)
        return true;
    struct ptop_wall_thread *thread = &wall->threads.at[id.i];
    if (thread->unplaced.len)
        thread->last_stack = sample->stack;
    if (thread->cpu_samples.len == MOST_HELD)
        thread->cpu_samples.len = 0; /* the thread is hidden, or seldom looked at */
    return place_held(wall, id, sample->stack, err) &&
           PTOP_PUSH(&thread->cpu_samples, err, *sample);
}

bool ptop_wall_close(struct ptop_wall *wall, struct ptop_error *err) {
    for (ptop_thread_id id = {0}; id.i < wall->threads.len; id.i++)
        TRY(place_held(wall, id, (ptop_stack_id){0}, err) &&
            place_unseen(wall, id, false, INT64_MAX, err));
    return true;
}
