#include "record/collector/samplers/wall/clock.h"

enum { MOST_HELD = PTOP_NS_PER_MS, LONGEST_TICK = 10 * PTOP_NS_PER_MS };

static bool emit(const struct ptop_thread_clock *clock, struct ptop_round *round, int64_t end,
                 struct ptop_observation observation, struct ptop_error *err) {
    return ptop_round_emit(
        round,
        &(struct ptop_task_event){PTOP_OBSERVATION, clock->task, end, .observation = observation},
        err);
}

static int64_t held_time(const struct ptop_thread_clock *clock) {
    int64_t sum = 0;
    for (size_t i = 0; i < PTOP_COUNT(clock->held); i++)
        sum += clock->held[i];
    return sum;
}

static bool emit_held(struct ptop_thread_clock *clock, struct ptop_round *round,
                      struct ptop_error *err) {
    for (size_t i = PTOP_COUNT(clock->held); i-- > 0;) {
        const struct ptop_observation observation = {(enum ptop_thread_activity)i, clock->held[i],
                                                     .longest_wait = clock->longest_unseen_wait};
        clock->held[i] = 0;
        TRY(observation.elapsed == 0 ||
            emit(clock, round, clock->until - held_time(clock), observation, err));
    }
    clock->longest_unseen_wait = 0;
    return true;
}

/* The thread did this from `until` to `end`. */
static bool advance(struct ptop_thread_clock *clock, struct ptop_round *round,
                    struct ptop_observation observation, int64_t end, struct ptop_error *err) {
    const int64_t length = observation.elapsed = PTOP_MAX(0, end - clock->until);
    const bool may_hold = observation.activity < PTOP_COUNT(clock->held);
    if (length == 0 && observation.activity != PTOP_THREAD_WAITING)
        return true;
    TRY((may_hold && held_time(clock) + length <= MOST_HELD) || emit_held(clock, round, err));
    clock->until += length;
    if (!may_hold)
        return emit(clock, round, clock->until, observation, err);
    clock->held[observation.activity] += length;
    if (observation.activity == PTOP_THREAD_WAITED_UNSEEN)
        clock->longest_unseen_wait = PTOP_MAX(clock->longest_unseen_wait, length);
    return held_time(clock) < MOST_HELD || emit_held(clock, round, err);
}

static bool spend(struct ptop_thread_clock *clock, struct ptop_round *round,
                  enum ptop_thread_activity activity, int64_t end, struct ptop_error *err) {
    return advance(clock, round, (struct ptop_observation){.activity = activity}, end, err);
}

static enum ptop_thread_activity activity_since_switch(const struct ptop_thread_clock *clock) {
    if (clock->is_in_seen_wait)
        return PTOP_THREAD_STILL_WAITING;
    return clock->last_switch == PTOP_SWITCHED_IN ? PTOP_THREAD_RUNNING
           : clock->last_switch == PTOP_PREEMPTED ? PTOP_THREAD_RUNNABLE
                                                  : PTOP_THREAD_WAITED_UNSEEN;
}

bool ptop_clock_switch(struct ptop_thread_clock *clock, struct ptop_round *round,
                       enum ptop_switch kind, int64_t time, struct ptop_error *err) {
    if (!clock->follows_switches)
        clock->last_switch = kind == PTOP_SWITCHED_IN ? PTOP_PREEMPTED : PTOP_SWITCHED_IN;
    TRY(spend(clock, round, activity_since_switch(clock), time, err));
    clock->follows_switches = true;
    clock->last_switch = kind;
    clock->is_in_seen_wait = false;
    return true;
}

void ptop_clock_distrust_switches(struct ptop_thread_clock *clock) {
    if (!clock->follows_switches)
        return;
    clock->follows_switches = clock->is_in_seen_wait = false;
    clock->sums = (struct ptop_scheduler_sums){0};
}

static bool see_wait(struct ptop_thread_clock *clock, struct ptop_round *round,
                     const struct ptop_look *look, struct ptop_error *err) {
    clock->is_in_seen_wait = true;
    return advance(clock, round, *look->wait, look->time, err);
}

static bool look_between_switches(struct ptop_thread_clock *clock, struct ptop_round *round,
                                  const struct ptop_look *look, struct ptop_error *err) {
    const bool was_blocked = clock->last_switch == PTOP_BLOCKED;
    if (was_blocked && look->wait)
        return see_wait(clock, round, look, err);
    if (was_blocked && look->is_blocked && !clock->is_in_seen_wait)
        return true; /* the next look may get its stack */
    TRY(spend(clock, round, activity_since_switch(clock), look->time, err));
    /* No record says that a thread was woken. */
    if (was_blocked && !look->is_blocked) {
        clock->last_switch = PTOP_PREEMPTED;
        clock->is_in_seen_wait = false;
    }
    return true;
}

/* The sums lag, so the time that they do not explain yet is left for a later look. */
static bool look_at_sums(struct ptop_thread_clock *clock, struct ptop_round *round,
                         const struct ptop_look *look, struct ptop_error *err) {
    const bool has_sums = clock->sums.turns && look->sums.turns;
    const int64_t running = has_sums ? PTOP_MAX(0, look->sums.running - clock->sums.running) : 0;
    const int64_t runnable = has_sums ? PTOP_MAX(0, look->sums.runnable - clock->sums.runnable) : 0;
    const int64_t now = look->time, unexplained = now - clock->until - running - runnable;
    if (clock->is_in_seen_wait && look->is_blocked && !look->wait && running == 0)
        return spend(clock, round, PTOP_THREAD_STILL_WAITING, now, err);
    /* A wait that was seen ended at some time since the last look. */
    TRY(!clock->is_in_seen_wait ||
        spend(clock, round, PTOP_THREAD_STILL_WAITING, clock->until + unexplained / 2, err));
    clock->is_in_seen_wait = false;
    TRY(spend(clock, round, PTOP_THREAD_RUNNABLE, PTOP_MIN(now, clock->until + runnable), err) &&
        spend(clock, round, PTOP_THREAD_RUNNING, PTOP_MIN(now, clock->until + running), err));
    if (look->wait)
        return see_wait(clock, round, look, err);
    if (!look->sums.turns)
        return spend(clock, round, PTOP_THREAD_RUNNING, now, err);
    /* Waits between two looks are in neither sum, and nor is the time that a hypervisor takes. */
    return running == 0 || look->is_blocked ||
           spend(clock, round,
                 clock->recent_waits ? PTOP_THREAD_WAITED_UNSEEN : PTOP_THREAD_RUNNING,
                 clock->last_look - LONGEST_TICK, err);
}

bool ptop_clock_look(struct ptop_thread_clock *clock, struct ptop_round *round,
                     const struct ptop_look *look, struct ptop_error *err) {
    TRY((clock->follows_switches ? look_between_switches : look_at_sums)(clock, round, look, err));
    clock->sums = look->sums;
    clock->recent_waits = (uint8_t)(clock->recent_waits << 1 | look->is_blocked);
    clock->last_look = look->time;
    return emit_held(clock, round, err);
}
