#include "tests/end_to_end/captures.h"
#include "tests/support/process.h"

enum { DEEP = 100000 };

/* A Gecko profile of one sample, in which the function calls itself to this depth. */
static const char *recursion(const char *name, int depth) {
    struct ptop_buffer json = {0};
    MUST(ptop_buffer_printf(
        &json, &test_error,
        "{\"meta\":{\"version\":27,\"interval\":1,\"startTime\":0},\"libs\":[],\"threads\":[{"
        "\"name\":\"%s\",\"pid\":1,\"tid\":1,\"stringTable\":[\"%s\"],"
        "\"frameTable\":{\"schema\":{\"location\":0},\"data\":[[0]]},"
        "\"samples\":{\"schema\":{\"stack\":0,\"time\":1},\"data\":[[%d,0]]},"
        "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[[null,0]",
        name, name, depth - 1));
    for (int level = 1; level < depth; level++)
        MUST(ptop_buffer_printf(&json, &test_error, ",[%d,0]", level - 1));
    MUST(ptop_buffer_printf(&json, &test_error, "]}}]}"));
    const char *path = file_of(json.at);
    ptop_buffer_free(&json);
    return path;
}

static void summary_works_without_phases(void **state) {
    assert_holds(output_of("ptop summary " BROWSER),
                 "Measure    cpu: 9 samples on 2 threads\n"
                 "Idle       11.1% of that; --hide-idle leaves it out\n"
                 "Contents   5.00 ms, 2 threads, 2 markers, 0 counters\n");
    assert_lacks(output_of("ptop summary " BROWSER " --hide-idle"), "Idle ");
}

static void tree_says_what_it_shows(void **state) {
    assert_string_equal(output_of("ptop tree " GAME " -t drop-function=paint"),
                        "Capture    game.json (ProfileCapture 1.0, complete)\n"
                        "Query      -t drop-function=paint\n"
                        "Measure    zones: 35.0 ms on 1 thread, 87.5% of 40.0 ms kept\n"
                        "\n"
                        "    Total      %      Self  Function\n"
                        "  35.0 ms  100.0   3.00 ms  loop\n"
                        "  32.0 ms   91.4   32.0 ms    update\n");
}

static void a_limit_keeps_the_heaviest_nodes_and_says_so(void **state) {
    assert_holds(output_of("ptop tree " BROWSER " --limit 4"),
                 "        6   66.7         0  main\n"
                 "        4   44.4         1    layout\n"
                 "        3   33.3         3      tick\n"
                 "        3   33.3         1  worker\n"
                 "\n"
                 "Cut to 4 rows; --limit 0 prints all.\n");
    assert_lacks(output_of("ptop tree " BROWSER " --limit 7"), "Cut to");
}

static void functions_merge_their_call_paths(void **state) {
    assert_holds(output_of("ptop functions " BROWSER " --thread 7:7 --hide-idle --limit 2"),
                 "     Self      %     Total      %  Function\n"
                 "        4   80.0         4   80.0  tick");
}

static void frames_are_held_against_the_budget(void **state) {
    assert_holds(output_of("ptop frames " GAME),
                 "        1        0.000   8.00 ms   ###\n"
                 "        2       20.000   32.0 ms ! ##########  +28.0 ms update\n"
                 "        4            -         0\n");
    assert_holds(output_of("ptop frames " GAME " --budget 7.9"), "3, 2 over the budget of 7.90 ms");
    assert_holds(output_of("ptop frames " GAME " --budget 8"), "3, 1 over the budget");
    assert_holds(output_of("ptop frames " GAME " --slowest"), "Main cause\n        2 ");
    assert_holds(output_of("ptop summary " GAME), "  30.0 ms            1  ####");
    assert_holds(output_of("ptop frames " BROWSER), "2 of RefreshDriverTick");
}

static void frame_explains_one_frame(void **state) {
    assert_holds(output_of("ptop frame " GAME " --frame-id 2"),
                 "Frame      2 took 32.0 ms, over the budget of 16.7 ms\n"
                 "Skipped    paint: running late\n"
                 "Why        24.0 ms more than the typical 8.00 ms, which is the frame of median\n"
                 "           duration\n"
                 "\n"
                 "    Excess      Here   Typical  Cause\n"
                 "  +28.0 ms   30.0 ms   2.00 ms  update (app)\n"
                 "                                  in loop\n"
                 "  -4.00 ms   2.00 ms   6.00 ms  all other paths\n"
                 "\n"
                 "    Total      %      Self  Function\n"
                 "  32.0 ms  100.0   2.00 ms  loop\n"
                 "  30.0 ms   93.8   30.0 ms    update\n");
    assert_holds(output_of("ptop frame " GAME " --frame-id 3"), "3 does not exist");
    assert_holds(output_of("ptop frame " OVERFLOW " --frame-id 2"), "2 lost events");
    assert_holds(output_of("ptop frame " OVERFLOW " --frame-id 3"), "3 was lost");
}

static void phase_lists_the_phase_and_its_children(void **state) {
    assert_holds(output_of("ptop phase " GAME " --source app --phase loop"),
                 "  32.0 ms         2         1  app     loop\n"
                 "  30.0 ms         2         0  app     update                    loop\n");
    assert_holds(output_of("ptop phase " GAME " --source render --phase fog"), "has no records");
}

static void compare_leads_with_the_largest_change(void **state) {
    assert_holds(output_of("ptop compare " GAME " " OVERFLOW),
                 "Phase\n"
                 "  30.0 ms   3.00 ms  -27.0 ms   -90.0       2       2  update (app)\n"
                 "  32.0 ms   40.0 ms  +8.00 ms   +25.0       2       1  loop (app)\n"
                 "  5.00 ms    absent         -       -       1       -  paint (render)\n");
}

static void threads_show_their_selectors(void **state) {
    assert_holds(output_of("ptop threads " BROWSER),
                 "   0  7:7             6         5   3.60 ms  GeckoMain (Parent)\n"
                 "   1  7:8             3         3         -  Decoder (Parent)\n");
}

static void stacks_are_folded(void **state) {
    assert_string_equal(output_of("ptop stacks " GAME),
                        "loop;update 32000000\nloop;paint 5000000\nloop 3000000\n");
    assert_string_equal(output_of("ptop stacks " GAME " --invert --limit 1"),
                        "update;loop 32000000\n");
    assert_string_equal(output_of("ptop stacks " BROWSER " --thread Decoder"),
                        "worker;odd:\\x1b[2J\\u009b\\u202e\\x0a\"naïve🐢 2\nworker 1\n");
}

static void an_overflow_never_looks_complete(void **state) {
    static const char loss[] = "overflow, 5 events lost, affecting frames 2 to 3";
    static const char *const reports[] = {
        "summary",        "threads",   "frames",   "frame --frame-id 1",
        "tree",           "functions", "validate", "phase --source app --phase loop",
        ("compare " GAME)};
    for (size_t i = 0; i < PTOP_COUNT(reports); i++)
        assert_holds(output_of("ptop %s " OVERFLOW, reports[i]), loss);
    assert_holds(shell("ptop stacks " OVERFLOW).err, loss);
    assert_holds(shell("ptop stacks --json " OVERFLOW).err, loss);
}

static void no_name_acts_on_the_terminal(void **state) {
    static const char *const reports[] = {"summary", "tree", "functions", "frame --frame-id 1"};
    for (size_t i = 0; i < PTOP_COUNT(reports); i++)
        assert_holds(output_of("ptop %s " BROWSER, reports[i]), "odd;\\x1b[2J\\u009b\\u202e\\x0a");
}

static void text_fits_its_width(void **state) {
    const char *capture = recursion(format_text("%0300d", 7), 200);
    static const char *const reports[] = {"summary",   "threads", "frames",       "tree --limit 0",
                                          "functions", "--help",  "frames --help"};
    for (size_t i = 0; i < PTOP_COUNT(reports); i++) {
        const char *text = output_of("ptop %s <%s", reports[i], capture);
        for (struct ptop_text rest = ptop_text_of(text), line; ptop_text_split(&rest, '\n', &line);)
            assert_in_range(line.len, 0, 80);
    }
    assert_holds(output_of("COLUMNS=400 ptop functions %s", capture), format_text("%0300d", 7));
}

static void a_deep_stack_needs_no_deep_call_stack(void **state) {
    const char *capture = recursion("f", DEEP);
    assert_int_equal(strlen(output_of("ulimit -s 512; ptop stacks %s", capture)), 2 * DEEP + 2);
    assert_holds(output_of("ulimit -s 512; ptop tree --json %s", capture), "\"depth\":99999,");
    assert_holds(output_of("ulimit -s 512; ptop tree --invert --limit 0 %s", capture), "+99992 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(summary_works_without_phases),
        TEST(tree_says_what_it_shows),
        TEST(a_limit_keeps_the_heaviest_nodes_and_says_so),
        TEST(functions_merge_their_call_paths),
        TEST(frames_are_held_against_the_budget),
        TEST(frame_explains_one_frame),
        TEST(phase_lists_the_phase_and_its_children),
        TEST(compare_leads_with_the_largest_change),
        TEST(threads_show_their_selectors),
        TEST(stacks_are_folded),
        TEST(an_overflow_never_looks_complete),
        TEST(no_name_acts_on_the_terminal),
        TEST(text_fits_its_width),
        TEST(a_deep_stack_needs_no_deep_call_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
