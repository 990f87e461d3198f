/* A thread's switches and the scheduler's sums, as stretches of time. */
#include <stdlib.h>

#include "record/collector/samplers/wall/clock.h"
#include "tests/support/build.h"

#define US(time) ((int64_t)(time)*PTOP_NS_PER_US)

static struct ptop_thread_clock thread;
static struct ptop_round current;

static void switch_at(int us, enum ptop_switch kind) {
    MUST(ptop_clock_switch(&thread, &current, kind, US(us), &test_error));
}

enum sight { READY, BLOCKED, BLOCKED_WITH_STACK };

static void look_at(int us, enum sight sight, int running, int runnable) {
    const struct ptop_observation wait = {.activity = PTOP_THREAD_WAITING};
    const struct ptop_look look = {US(us),
                                   sight != READY,
                                   {US(running), US(runnable), 1},
                                   sight == BLOCKED_WITH_STACK ? &wait : NULL};
    MUST(ptop_clock_look(&thread, &current, &look, &test_error));
}

/* "running 0-500 ", in microseconds. Starts the clock anew. */
static const char *stretches(void) {
    static const char *const names[] = {"running", "runnable", "unseen", "waiting", "still"};
    const char *text = "";
    for (uint32_t i = 0; i < current.batch->events.len; i++) {
        const struct ptop_task_event *event = &current.batch->events.at[i];
        text = format_text("%s%s %d-%d ", text, names[event->observation.activity],
                           (int)((event->time - event->observation.elapsed) / US(1)),
                           (int)(event->time / US(1)));
    }
    free(current.batch->events.at);
    free(current.batch);
    current.batch = NULL;
    thread = (struct ptop_thread_clock){0};
    return text;
}

static void switches_give_exact_times_however_late_the_look(void **state) {
    switch_at(3000, PTOP_PREEMPTED);
    switch_at(46000, PTOP_SWITCHED_IN);
    switch_at(49000, PTOP_BLOCKED);
    look_at(50000, BLOCKED_WITH_STACK, 0, 0);
    look_at(52000, BLOCKED, 0, 0);
    look_at(54000, READY, 0, 0);
    switch_at(59000, PTOP_SWITCHED_IN);
    assert_string_equal(stretches(), "running 0-3000 runnable 3000-46000 running 46000-49000 "
                                     "waiting 49000-50000 still 50000-52000 still 52000-54000 "
                                     "runnable 54000-59000 ");
}

static void short_stretches_are_added_up(void **state) {
    for (int us = 0; us < 1000; us += 10) {
        switch_at(us + 3, PTOP_BLOCKED);
        switch_at(us + 10, PTOP_SWITCHED_IN);
    }
    assert_string_equal(stretches(), "unseen 0-700 running 700-1000 ");
}

static void time_is_not_called_running_before_the_sums_say_so(void **state) {
    look_at(0, READY, 0, 0);
    look_at(20000, READY, 0, 0);
    look_at(44000, READY, 1000, 43000);
    look_at(50000, BLOCKED_WITH_STACK, 5000, 43000);
    look_at(52000, BLOCKED, 5000, 43000);
    assert_string_equal(stretches(), "runnable 0-43000 running 43000-44000 running 44000-48000 "
                                     "waiting 48000-50000 still 50000-52000 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(switches_give_exact_times_however_late_the_look),
        TEST(short_stretches_are_added_up),
        TEST(time_is_not_called_running_before_the_sums_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
