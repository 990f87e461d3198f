/* The Frames view, and how losses are shown. */
#include "tests/support/screen.h"

/* Frames take 5 ms in "draw", but frame 7 takes 40 ms in "load". The `lost` frames after the last
 * one are lost, and so is a part of that one. */
static struct ptop_profile *game(int frames, int lost) {
    struct ptop_buffer records = {0};
    for (int id = 1; id <= frames; id++)
        MUST(ptop_buffer_printf(
            &records, &test_error,
            "%s{\"kind\":\"phase\",\"source\":\"app\",\"frameId\":%d,\"phase\":\"%s\","
            "\"startMicros\":%d,\"endMicros\":%d,\"durationMicros\":%d}",
            id > 1 ? "," : "", id, id == 7 ? "load" : "draw", id * 50000,
            id * 50000 + (id == 7 ? 40000 : 5000), id == 7 ? 40000 : 5000));
    const char *loss = lost ? format_text(",\"firstAffectedFrameId\":%d,\"lastAffectedFrameId\":%d",
                                          frames, frames + lost)
                            : "";
    const char *json = format_text(
        "{\"schemaVersion\":\"1.0\",\"captureId\":\"capture-0001\",\"timeUnit\":\"microseconds\","
        "\"frameLimit\":5000,\"eventLimit\":%d,"
        "\"phaseCatalog\":{\"app\":[\"draw\",\"load\"],\"render\":[]},\"records\":[%s],"
        "\"completeness\":{\"status\":\"%s\",\"retainedEventCount\":%d,"
        "\"droppedEventCount\":%d%s}}",
        frames, records.at, lost ? "overflow" : "complete", frames, lost, loss);
    ptop_buffer_free(&records);
    return profile_from_bytes(json);
}

static void opens_on_the_worst_frame(void **state) {
    screen_open(game(10, 0), (struct screen_options){0});
    assert_holds(screen_text(), "[1 Frames]");
    assert_string_equal(screen_row_with("p50"),
                        "p50 5.00 ms p95 40.0 ms p99 40.0 ms max 40.0 ms 1 of 10 over 16.0 ms");
    assert_string_equal(screen_cursor(), "7 40.0 ms 250% +40.0 ms load");
    assert_holds(screen_row_with("16.0 ms ┤"), "╌");
}

static void a_shared_column_shows_its_longest_frame(void **state) {
    screen_open(game(1000, 0), (struct screen_options){0});
    assert_holds(screen_row_with("40.0 ms ┤"), "40.0 ms ┤█");
    screen_press("Right Left");
    assert_holds(screen_cursor(), "7 40.0 ms");
}

static void the_order_changes_under_the_cursor(void **state) {
    screen_open(game(10, 0), (struct screen_options){0});
    screen_press("o");
    assert_holds(screen_cursor(), "7 40.0 ms");
    screen_press("Down");
    assert_holds(screen_cursor(), "8 5.00 ms");
}

static void enter_limits_the_other_views_and_escape_leaves(void **state) {
    screen_open(game(10, 0), (struct screen_options){0});
    screen_press("Enter");
    assert_holds(screen_text(), "all › frame 7");
    assert_string_equal(screen_cursor(), "40.0 ms 100.0 40.0 ms load");
    assert_lacks(screen_text(), "draw");
    screen_press("]");
    assert_holds(screen_cursor(), "draw");
    screen_press("Esc");
    assert_string_equal(screen_query(), "");
    assert_holds(screen_cursor(), "8 5.00 ms");
}

static void a_bar_can_be_clicked(void **state) {
    screen_open(game(10, 0), (struct screen_options){0});
    screen_click(17, 6);
    assert_holds(screen_cursor(), "2 5.00 ms");
    screen_click(17, 6);
    assert_string_equal(screen_query(), "frame-id 2");
}

static void the_budget_can_be_changed(void **state) {
    screen_open(game(10, 0), (struct screen_options){0});
    screen_enter(":budget 4");
    assert_holds(screen_text(), "10 of 10 over 4.00 ms");
    screen_enter(":budget soon");
    assert_holds(screen_text(), "a budget is milliseconds");
}

static void lost_frames_are_marked(void **state) {
    screen_open(game(10, 20), (struct screen_options){0});
    assert_holds(screen_row_with("40.0 ms ┤"), "░");
    screen_press("End");
    assert_string_equal(screen_cursor(), "11-30 lost: nothing was kept");
    assert_holds(screen_row_with("lost events"), "10 5.00 ms");
    screen_press("Enter");
    assert_string_equal(screen_query(), "");
}

static void an_overflow_shows_in_every_view_and_size(void **state) {
    static const char *const keys[] = {"1", "2", "3", "7", "?", "Esc t", "Esc T"};
    screen_open(game(10, 20), (struct screen_options){0});
    for (size_t i = 0; i < PTOP_COUNT(keys); i++) {
        screen_press(keys[i]);
        screen_resize(12, 2);
        assert_holds(screen_row(0), "overflow");
        screen_resize(80, 24);
        assert_holds(screen_row(0), "overflow: 20 lost");
    }
}

static void any_input_at_any_size_is_survived(void **state) {
    static const char *const keys[] = {
        "1",    "2",         "3",         "7",         "?",    "t",    "T",   "Esc", "Enter", "Up",
        "Down", "Left",      "Right",     "PgUp",      "PgDn", "Home", "End", "o",   "[",     "]",
        "*",    "H",         "+",         "-",         "0",    "i",    "f",   "F",   "S",     "g",
        "m",    "M",         "d",         "c",         "r",    "u",    "U",   "J",   "Space", "a",
        "n",    "/ a Enter", "& o Enter", ": Tab Esc", "x",    "x",
    };
    const struct viewer *viewer = screen_open(game(40, 3), (struct screen_options){0});
    uint32_t seed = 1;
    for (int turn = 0; turn < 4000; turn++) {
        seed = seed * 1664525 + 1013904223;
        const int a = (int)(seed >> 8 & 0xFF), b = (int)(seed >> 16);
        if (turn % 25 == 0)
            screen_resize(1 + a % 90, 1 + b % 26);
        else if (turn % 5 == 0)
            screen_click(a % COLS, b % PTOP_MAX(1, LINES - 1));
        else
            screen_press(keys[b % PTOP_COUNT(keys)]);
        assert_false(viewer->is_done);
    }
    screen_resize(80, 24);
    assert_holds(screen_row(0), "test.json");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(opens_on_the_worst_frame),
        TEST(a_shared_column_shows_its_longest_frame),
        TEST(the_order_changes_under_the_cursor),
        TEST(enter_limits_the_other_views_and_escape_leaves),
        TEST(a_bar_can_be_clicked),
        TEST(the_budget_can_be_changed),
        TEST(lost_frames_are_marked),
        TEST(an_overflow_shows_in_every_view_and_size),
        TEST(any_input_at_any_size_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
