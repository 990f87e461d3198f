/* The viewer with two captures. */
#include "tests/support/build.h"
#include "tests/support/screen.h"

enum { FRAMES = 20, FRAME_US = 50000 };

struct phase {
    const char *name, *parent;
    int start, duration; /* in microseconds */
};

static void append_phase(struct ptop_buffer *records, int frame, struct phase phase) {
    const int start = frame * FRAME_US + phase.start;
    MUST(ptop_buffer_printf(
        records, &test_error,
        "%s{\"kind\":\"phase\",\"source\":\"render\",\"frameId\":%d,\"phase\":\"%s\",%s"
        "\"startMicros\":%d,\"endMicros\":%d,\"durationMicros\":%d}",
        records->len ? "," : "", frame, phase.name,
        phase.parent ? format_text("\"parentPhase\":\"%s\",", phase.parent) : "", start,
        start + phase.duration, phase.duration));
}

/* Afterwards sort takes 3 ms more, and a shadow pass of 2 ms is new. The heavier extract differs
 * by a hundredth. */
static struct ptop_profile *game(bool is_after, int frames, const char *status) {
    struct ptop_buffer records = {0};
    for (int id = 1; id <= frames; id++) {
        append_phase(&records, id, (struct phase){"extract", NULL, 0, is_after ? 8080 : 8000});
        append_phase(&records, id, (struct phase){"sort", NULL, 9000, is_after ? 4000 : 1000});
        if (is_after)
            append_phase(&records, id, (struct phase){"record/shadow-pass", "record", 14000, 2000});
        append_phase(&records, id, (struct phase){"record", NULL, 14000, is_after ? 3000 : 1000});
    }
    const char *json = format_text(
        "{\"schemaVersion\":\"1.0\",\"captureId\":\"capture-0001\",\"timeUnit\":\"microseconds\","
        "\"frameLimit\":5000,\"eventLimit\":5000,\"phaseCatalog\":{\"app\":[],\"render\":"
        "[\"extract\",\"sort\",\"record\",\"record/shadow-pass\"]},\"records\":[%s],"
        "\"completeness\":{\"status\":\"%s\",\"retainedEventCount\":%d,\"droppedEventCount\":0%s}}",
        records.at, status, frames * (3 + is_after),
        strcmp(status, "partial") == 0 ? ",\"incompleteReason\":\"stopped\"" : "");
    ptop_buffer_free(&records);
    return profile_from_bytes(json);
}

static void open_games(struct screen_options options) {
    options.baseline = game(false, FRAMES, "partial");
    screen_open(game(true, FRAMES, "complete"), options);
}

static void assert_before(const char *first, const char *second) {
    const char *text = screen_text();
    assert_holds(text, first);
    assert_holds(strstr(text, first), second);
}

static void opens_on_what_changed(void **state) {
    open_games((struct screen_options){0});
    assert_string_equal(screen_cursor(), "20.0 ms 80.0 ms +60.0 ms +300% sort");
    assert_holds(screen_row_with("shadow-pass"), "absent 40.0 ms +40.0 ms new");
    assert_holds(screen_row_with("extract"), "160 ms 162 ms +1.60 ms ~");
    assert_before("shadow-pass", "extract");
    assert_int_not_equal(screen_look_of("+1.60 ms"), screen_look_of("+40.0 ms"));
    assert_holds(screen_row_with(" all"), "200 ms to 302 ms +51%");
}

static void each_side_keeps_its_name_and_completeness(void **state) {
    open_games((struct screen_options){0});
    assert_holds(screen_row_with("before.json"), "partial");
    assert_holds(screen_row_with("test.json"), "complete");
    screen_resize(50, 6);
    assert_string_equal(screen_row_with("before"), "before.json partial ›test.json complete");
}

static void a_wide_window_has_a_tree_for_each_side(void **state) {
    open_games((struct screen_options){.width = 160, .height = 45});
    assert_string_equal(screen_cursor(),
                        "20.0 ms 20.0 ms sort +60.0 ms +300% 80.0 ms 80.0 ms sort");
    assert_holds(screen_row_with("shadow-pass"), "absent +40.0 ms new");
    screen_click_on("▾");
    assert_lacks(screen_text(), "shadow-pass");
}

static void modes_and_orders_keep_the_cursor(void **state) {
    open_games((struct screen_options){0});
    screen_press("%");
    assert_string_equal(screen_cursor(), "1.00 ms 4.00 ms +3.00 ms +300% sort");
    assert_holds(screen_text(), "per frame");
    screen_press("%");
    assert_holds(screen_row_with("extract"), "80.0% 53.6% -26.4 pt");
    screen_press("% o");
    assert_holds(screen_cursor(), "+60.0 ms +300% sort");
    assert_before("extract", "shadow-pass");
}

static void transforms_apply_to_both_sides(void **state) {
    open_games((struct screen_options){0});
    screen_press("d");
    assert_holds(screen_query(), "drop-function=sort");
    assert_holds(screen_row_with(" all"), "180 ms to 222 ms");
    screen_press("u i /");
    screen_enter("shadow");
    assert_holds(screen_cursor(), "absent 40.0 ms");
    screen_press("f");
    assert_holds(screen_row_with(" all"), "0 to 40.0 ms");
}

static void names_are_those_of_either_capture(void **state) {
    screen_open(profile_from_text("main\nnew\n"),
                (struct screen_options){.baseline = profile_from_text("main\nold\n")});
    screen_send(":merge-function ol\t\r");
    assert_holds(screen_query(), "merge-function=old");
    screen_send(":merge-function neither\r");
    assert_lacks(screen_query(), "neither");
    assert_holds(screen_text(), "\"neither\"");
}

static void a_query_that_fails_on_one_side_changes_nothing(void **state) {
    screen_open(game(true, 5, "complete"),
                (struct screen_options){.baseline = game(false, FRAMES, "complete")});
    const char *before = screen_text();
    screen_send(":frame-id 9\r");
    assert_holds(screen_text(), "on the right");
    screen_press("Esc");
    assert_string_equal(screen_text(), before);
}

static void the_flame_graph_marks_changes_without_colour(void **state) {
    open_games((struct screen_options){.no_color = true, .locale = "C"});
    screen_press("3");
    assert_holds(screen_row_with("extract"), "+record");
    assert_holds(screen_row_with("extract"), "|extract");
    screen_resize(160, 45);
    assert_holds(strstr(screen_row_with("extract"), "extract"), "sort +60.0 ms +record |extract");
    screen_click_on("+shadow");
    assert_holds(screen_text(), "absent to 40.0 ms");
    screen_press("|");
    assert_lacks(strstr(screen_text(), "extract") + 1, "extract");
}

static void what_shrank_is_not_coloured_as_what_grew(void **state) {
    screen_open(game(false, FRAMES, "complete"),
                (struct screen_options){.baseline = game(true, FRAMES, "complete")});
    assert_holds(screen_row_with("shadow-pass"), "40.0 ms absent -40.0 ms gone");
    screen_press("3 Right");
    assert_int_equal(screen_look_of("-sort"), screen_look_of("-less"));
    assert_int_not_equal(screen_look_of("-sort"), screen_look_of("+more"));
}

static void functions_lead_with_the_largest_change(void **state) {
    open_games((struct screen_options){0});
    screen_press("4");
    assert_holds(screen_cursor(), "+300% sort");
    screen_press("Down");
    assert_holds(screen_cursor(), "new record/shadow-pass");
    screen_press("m");
    assert_holds(screen_query(), "merge-function=record/shadow-pass");
    assert_holds(screen_cursor(), "20.0 ms 60.0 ms +40.0 ms +200% record");
    screen_press("End Enter");
    assert_holds(screen_text(), "[2 Tree]");
    assert_holds(screen_cursor(), "extract");
}

static void frames_and_phases_stand_side_by_side(void **state) {
    open_games((struct screen_options){0});
    screen_press("1");
    assert_holds(screen_row_with(" change "), "change +5.08 ms");
    assert_string_equal(screen_cursor(), "20 20 1.00 ms 4.00 ms +60.0 ms +300% sort");
    assert_holds(screen_row_with("shadow"), "- 20 absent 2.00 ms");
    screen_press("Right Enter");
    assert_holds(screen_query(), "frame-id 2");
    assert_holds(screen_row_with(" all"), "10.0 ms to 15.1 ms");
}

static void a_key_switches_the_side_of_the_other_views(void **state) {
    open_games((struct screen_options){.height = 40});
    screen_press("5");
    const char *right = strstr(screen_text(), "[5 Timeline]");
    screen_press("b");
    assert_holds(screen_row(0), "›left   before.json");
    assert_string_not_equal(strstr(screen_text(), "[5 Timeline]"), right);
    screen_click_on("test.json");
    assert_string_equal(strstr(screen_text(), "[5 Timeline]"), right);
    screen_press("b 2");
    assert_holds(screen_cursor(), "20.0 ms 80.0 ms +60.0 ms");
}

static void a_frame_is_explained_on_the_shown_side(void **state) {
    open_games((struct screen_options){0});
    screen_press("1 x");
    assert_holds(screen_text(), "15.1 ms");
    screen_press("Esc b x");
    assert_holds(screen_text(), "10.0 ms");
    assert_lacks(screen_text(), "15.1 ms");
}

static void a_thread_that_is_picked_stands_for_its_namesake(void **state) {
    struct ptop_profile *left = profile_from_text("old\n"), *right = profile_from_text("new\n");
    right->threads.at[0].tid = add_string(right, "77");
    screen_open(right, (struct screen_options){.baseline = left, .query = "thread 1:77"});
    assert_holds(screen_row_with("gone"), "old");
}

static void unlike_units_are_said_to_be_so(void **state) {
    struct ptop_profile *bytes = profile_from_text("sort\n");
    bytes->measures.at[0].unit = PTOP_UNIT_BYTES;
    screen_open(game(true, FRAMES, "complete"), (struct screen_options){.baseline = bytes});
    assert_holds(screen_text(), "bytes and nanoseconds cannot be compared");
    assert_holds(screen_row_with("26.5%"), "100.0% 26.5%");
}

static void every_view_fits_any_window(void **state) {
    static const int sizes[][2] = {{1, 1}, {7, 3}, {30, 9}, {61, 14}, {135, 12}, {300, 90}};
    open_games((struct screen_options){0});
    for (size_t i = 0; i < PTOP_COUNT(sizes); i++) {
        screen_resize(sizes[i][0], sizes[i][1]);
        screen_press("1 Right End b 2 End * 3 | Down + Left - 4 End 5 b 6 7 2 &");
        screen_enter("nothing");
        screen_press("1 Down 3 Down 4 Down f 2 H u");
    }
    assert_holds(screen_text(), "extract");
}

static void a_narrow_window_keeps_every_tab(void **state) {
    open_games((struct screen_options){.width = 46});
    screen_press("7");
    assert_string_equal(screen_row_with("Info"), "1 Frames 2 Tree 3 Flame 4 5 6 [7 Info]");
}

static void one_capture_says_what_these_keys_need(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){0});
    screen_press("%");
    assert_holds(screen_text(), "for two captures");
}

/* The lighter of two functions named init has the only call of parse. */
static struct ptop_profile *two_inits(int parses) {
    struct ptop_profile *profile = empty_profile();
    for (int i = 0; i < 500; i++)
        add_sample_at_lines(profile, "/nowhere/heavy.c", "init:1 draw:2");
    for (int i = 0; i < parses; i++)
        add_sample_at_lines(profile, "/nowhere/light.c", "init:1 parse:7");
    return profile;
}

static void the_cursor_is_followed_below_the_second_of_two_namesakes(void **state) {
    screen_open(two_inits(300), (struct screen_options){.baseline = two_inits(10)});
    assert_holds(screen_cursor(), "parse");
    screen_press("s");
    assert_holds(screen_text(), "light.c");
    assert_holds(screen_text(), "total 300 · self 300");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(opens_on_what_changed),
        TEST(each_side_keeps_its_name_and_completeness),
        TEST(a_wide_window_has_a_tree_for_each_side),
        TEST(modes_and_orders_keep_the_cursor),
        TEST(transforms_apply_to_both_sides),
        TEST(names_are_those_of_either_capture),
        TEST(a_query_that_fails_on_one_side_changes_nothing),
        TEST(the_flame_graph_marks_changes_without_colour),
        TEST(what_shrank_is_not_coloured_as_what_grew),
        TEST(functions_lead_with_the_largest_change),
        TEST(frames_and_phases_stand_side_by_side),
        TEST(a_key_switches_the_side_of_the_other_views),
        TEST(a_frame_is_explained_on_the_shown_side),
        TEST(a_thread_that_is_picked_stands_for_its_namesake),
        TEST(unlike_units_are_said_to_be_so),
        TEST(every_view_fits_any_window),
        TEST(a_narrow_window_keeps_every_tab),
        TEST(one_capture_says_what_these_keys_need),
        TEST(the_cursor_is_followed_below_the_second_of_two_namesakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
