#include <signal.h>
#include <stdlib.h>

#include "tests/support/random_profile.h"
#include "tests/support/screen.h"

/* Every progress report is due by this clock. It is read as a key begins, and then twice for each.
 */
static struct {
    int64_t readings, report;
    void (*happens)(void);
    bool has_happened;
} plan;

static int64_t slow_clock(void) {
    if (++plan.readings == 2 * plan.report) {
        plan.has_happened = true;
        plan.happens();
    }
    return plan.readings * 100;
}

static void press_with(const char *key, int64_t report, void (*happens)(void)) {
    plan.readings = 0;
    plan.report = report;
    plan.happens = happens;
    plan.has_happened = false;
    screen_press(key);
    plan.report = 0;
}

static void interrupt(void) {
    raise(SIGINT);
}

static void escape(void) {
    ungetch('\033');
}

static void invert(void) {
    ungetch('i');
}

static void invert_then_escape(void) {
    escape();
    invert();
}

static struct ptop_profile *capture(uint64_t seed) {
    struct random_profile *made = random_profile_new(seed);
    random_profile_extend(made, 120);
    return made->profile;
}

struct scenario {
    const char *query, *before, *key;
    bool compares;
};

static struct viewer *open_for(struct scenario scenario) {
    struct viewer *viewer = screen_open(
        capture(1), (struct screen_options){.width = 150,
                                            .height = 30,
                                            .query = scenario.query,
                                            .baseline = scenario.compares ? capture(2) : NULL});
    screen_press(scenario.before);
    screen_press("Ctrl-L");
    viewer->waiting.clock_ms = slow_clock;
    return viewer;
}

/* Ctrl-L takes the notice away. */
static char *state_of(const struct viewer *viewer) {
    screen_press("Ctrl-L");
    const struct workspace *workspace = &viewer->workspace;
    return format_text("%s%s\ncursor: %s\nstep %u of %u", screen_text(), screen_query(),
                       screen_cursor(), workspace->history.now, workspace->history.entries.len);
}

static void expect_state(const struct viewer *viewer, const char *wanted, struct scenario scenario,
                         const char *when) {
    const char *found = state_of(viewer);
    if (strcmp(found, wanted) == 0)
        return;
    /* cmocka would cut two screens short. */
    fprintf(stderr, "%s\nis not:\n%s\n", found, wanted);
    fail_msg("\"%s\" after \"%s\", %s", scenario.key, scenario.before, when);
}

static void cancel_at_each_report(struct scenario scenario) {
    const struct viewer *viewer = open_for(scenario);
    screen_press(scenario.key);
    char *finished = strdup(state_of(viewer));
    for (int64_t report = 1;; report++) {
        fixture_teardown(NULL);
        viewer = open_for(scenario);
        const char *before = state_of(viewer);
        press_with(scenario.key, report, interrupt);
        if (!plan.has_happened && report == 1)
            fail_msg("\"%s\" after \"%s\" reports no progress", scenario.key, scenario.before);
        if (!plan.has_happened)
            break;
        assert_string_equal(viewer->workspace.notice.text, "cancelled");
        expect_state(viewer, before, scenario, format_text("cancelled at %d", (int)report));
        screen_press(scenario.key);
        expect_state(viewer, finished, scenario, format_text("redone from %d", (int)report));
    }
    free(finished);
    fixture_teardown(NULL);
}

#define SPANS "measure zones"
#define FRAMES "measure zones\nframe-marker Paint"

static void a_cancelled_key_leaves_all_as_it_was(void **state) {
    static const struct scenario scenarios[] = {
        {"", "2 Home Right Down", "m"},
        {"", "2 Home m Down d u", "c"},
        {"", "2 Home m", "u"},
        {"", "2 Home m u", "U"},
        {"", "2 Home Right Down", "i"},
        {"", "2 Home", "*"},
        {"", "2 / a", "Enter"},
        {"", "2 / a Enter n", "J"},
        {"", "2 & k", "Enter"},
        {"", "2 t Down", "Enter"},
        {"", "2 e Down", "Enter"},
        {SPANS, "2 Home", "End"},
        {SPANS, "3 Down +", "m"},
        {SPANS, "2", "4"},
        {SPANS, "4 Down Down", "m"},
        {"", "2", "5"},
        {"", "5 + + Down Right", "I"},
        {"", "2", "6"},
        {"", "6 Down Down", "o"},
        {"", "6 Down Down / a", "Enter"},
        {"", "6 Down Down", "d"},
        {"", "6 a Down", "Enter"},
        {"", "6 a Down Enter", "Esc"},
        {FRAMES, "2 Home m", "1"},
        {FRAMES, "1 Down Down", "Enter"},
        {FRAMES, "2 Home m 1 Down Down", "u"},
        {FRAMES, "2 Home m", "x"},
        {FRAMES, "1 Down Enter", "Esc"},
        {"", "2 Home Down", "m", true},
        {SPANS, "2 Home Down", "%", true},
        {"", "2 Home Down", "i", true},
        {"", "2", "4", true},
        {"", "4 Down Down", "o", true},
        {"", "3 |", "m", true},
        {"", "5", "b", true},
        {FRAMES, "2", "1", true},
    };
    (void)state;
    for (size_t i = 0; i < PTOP_COUNT(scenarios); i++)
        cancel_at_each_report(scenarios[i]);
}

static const struct scenario merging = {"", "2 Home", "m"};

static void check_progress(void) {
    assert_holds(screen_row(29), " 0.10 s ");
    assert_holds(screen_row(29), " transforming stacks ");
    assert_holds(screen_row(29), " Esc cancel");
}

static void the_last_row_shows_progress_until_the_work_ends(void **state) {
    (void)state;
    open_for(merging);
    const char *footer = screen_row(29);
    press_with("m", 2, check_progress);
    assert_true(plan.has_happened);
    assert_string_equal(screen_row(29), footer);
}

static void escape_cancels_once_that_is_offered(void **state) {
    (void)state;
    open_for(merging);
    press_with("m", 2, escape);
    assert_lacks(screen_query(), "merge");
    press_with("m", 1, escape);
    assert_holds(screen_query(), "merge");
}

static void keys_typed_meanwhile_wait_unless_it_is_cancelled(void **state) {
    (void)state;
    open_for(merging);
    press_with("m", 2, invert_then_escape);
    assert_lacks(screen_query(), "merge");
    assert_lacks(screen_query(), "invert");
    press_with("m", 2, invert);
    assert_holds(screen_query(), "merge");
    assert_holds(screen_query(), "invert");
}

static void a_step_back_reads_nothing_again(void **state) {
    (void)state;
    const struct viewer *viewer = open_for((struct scenario){SPANS, "2 Home m"});
    const ptop_call_id *merged = workspace_side(&viewer->workspace)->result->calls.parent;
    screen_output();
    screen_press("u U");
    assert_ptr_equal(workspace_side(&viewer->workspace)->result->calls.parent, merged);
    assert_lacks(screen_output(), "merging");
}

int main(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    const struct CMUnitTest tests[] = {
        TEST(a_cancelled_key_leaves_all_as_it_was),
        TEST(the_last_row_shows_progress_until_the_work_ends),
        TEST(escape_cancels_once_that_is_offered),
        TEST(keys_typed_meanwhile_wait_unless_it_is_cancelled),
        TEST(a_step_back_reads_nothing_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
