#include "tests/support/build.h"
#include "tests/support/screen.h"

/* With one thread, whose samples each take a millisecond in a function named after the pid. */
static void add_process(struct ptop_profile *profile, const char *pid, const char *parent,
                        const char *name, const char *command, int samples) {
    const int64_t start = (int64_t)profile->processes.len * 10 * PTOP_NS_PER_MS;
    const struct ptop_process process = {add_string(profile, pid), add_string(profile, parent),
                                         add_string(profile, name), add_string(profile, command),
                                         .life = {start, start + 20 * PTOP_NS_PER_MS}};
    MUST(
        ptop_set_process(profile, (ptop_process_id){profile->processes.len}, process, &test_error));
    const ptop_thread_id id = add_thread(profile, name);
    struct ptop_thread *thread = &profile->threads.at[id.i];
    thread->pid = thread->tid = process.pid;
    thread->process_name = process.name;
    thread->process_plus_one = profile->processes.len;
    const ptop_function_id function =
        add_function(profile, (struct function_sketch){format_text("in_%s", pid)});
    const struct ptop_sample sample = {start, add_call(profile, (ptop_stack_id){0}, function, NULL),
                                       PTOP_NS_PER_MS};
    while (samples-- > 0)
        MUST(ptop_series_add_sample(series_of(profile, id, (ptop_measure_id){0}), &sample,
                                    &test_error));
}

static void open_build(const char *last_pid, const char *query) {
    struct ptop_profile *profile = empty_profile();
    add_measure(profile, "cpu", PTOP_SAMPLES);
    profile->measures.at[0].unit = PTOP_UNIT_NANOSECONDS;
    add_process(profile, "10", "1", "make", "make -j2", 1);
    add_process(profile, "11", "10", "cc", "cc -c a.c", 1);
    add_process(profile, "12", "10", "cc", "cc -c b.c", 1);
    add_process(profile, "13", "11", "cc1", "cc1 -quiet a.c", 4);
    add_process(profile, last_pid, "12", "cc1", "cc1 -quiet b.c '\x1b[2J'", 8);
    ptop_profile_publish(profile);
    screen_open(profile, (struct screen_options){.query = query});
    screen_press("9");
}

static void children_stand_under_their_parents_with_their_sums(void **state) {
    open_build("14", NULL);
    assert_holds(screen_cursor(), "0 20.0 ms 1.00 ms 15.0 ms 10 make -j2");
    screen_press("Down");
    assert_holds(screen_cursor(), "10.0 ms 20.0 ms 1.00 ms 5.00 ms 11 cc a.c");
    screen_press("Down");
    assert_holds(screen_cursor(), "13 cc1 a.c");
    screen_press("End");
    assert_holds(screen_text(), "cc1 -quiet b.c '?[2J'");
    screen_press("o");
    assert_holds(screen_cursor(), "14 cc1 b.c");
    screen_press("Home Down");
    assert_holds(screen_cursor(), "12 cc b.c");
}

static void enter_limits_the_other_views_to_a_subtree(void **state) {
    open_build("14", NULL);
    screen_press("Down Enter");
    assert_holds(screen_query(), "thread tree:11");
    assert_holds(screen_text(), "in_13");
    assert_lacks(screen_text(), "in_14");
    screen_press("9");
    assert_holds(screen_row_with("cc1 b.c"), "8.00 ms 0 0 14");
    screen_press("Space");
    assert_holds(screen_query(), "thread process:11");
    assert_lacks(screen_text(), "in_13");
    screen_press("u");
    assert_holds(screen_text(), "in_13");
    screen_press("9 Home Enter");
    assert_lacks(screen_query(), "thread");
}

static void a_reused_pid_selects_only_its_own_threads(void **state) {
    open_build("13", NULL);
    screen_press("End Enter");
    assert_holds(screen_query(), "thread #4");
}

static void weights_follow_the_query(void **state) {
    open_build("14", "transform drop-function=in_14");
    assert_holds(screen_row_with("Start"), "CPU Self Total");
    assert_holds(screen_cursor(), "1.00 ms 1.00 ms 7.00 ms");
}

static void the_timeline_names_tracks_by_their_processes(void **state) {
    open_build("14", NULL);
    screen_press("5");
    assert_holds(screen_text(), "cc1 a.c");
    assert_holds(screen_text(), "cc1 b.c");
}

static void one_process_needs_no_tab(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){.width = 120});
    assert_lacks(screen_text(), "Processes");
    screen_press("9");
    assert_holds(screen_cursor(), "- - 1 1 1 main");
    for (int size = 1; size < 12; size++) {
        screen_resize(size * size, size);
        screen_press("o");
    }
    screen_press("Shift-Tab");
    assert_holds(screen_text(), "[7 Info]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(children_stand_under_their_parents_with_their_sums),
        TEST(enter_limits_the_other_views_to_a_subtree),
        TEST(a_reused_pid_selects_only_its_own_threads),
        TEST(weights_follow_the_query),
        TEST(the_timeline_names_tracks_by_their_processes),
        TEST(one_process_needs_no_tab),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
