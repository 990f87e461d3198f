/* Why a frame is slow: the causes in Frames, and the panel. */
#include "tests/support/screen.h"

static void add_phase(struct ptop_buffer *records, int frame, const char *phase, int start,
                      int duration) {
    MUST(ptop_buffer_printf(
        records, &test_error,
        "%s{\"kind\":\"phase\",\"source\":\"app\",\"frameId\":%d,\"phase\":\"%s\",%s"
        "\"startMicros\":%d,\"endMicros\":%d,\"durationMicros\":%d}",
        records->len ? "," : "", frame, phase,
        strcmp(phase, "loop") != 0 ? "\"parentPhase\":\"loop\"," : "", start, start + duration,
        duration));
}

/* Drawing is the heaviest phase of every frame, but the update makes frames 61 and 181 slow. */
static struct ptop_profile *game(void) {
    struct ptop_buffer records = {0};
    for (int id = 1; id <= 240; id++) {
        const int start = id * 50000, update = id == 61 ? 9000 : id == 181 ? 8000 : 1000;
        const int draw = id == 61 ? 14000 : 12000;
        add_phase(&records, id, "world-update-primary", start, update);
        add_phase(&records, id, "draw", start + update, draw);
        add_phase(&records, id, "loop", start, update + draw);
    }
    const char *json = format_text(
        "{\"schemaVersion\":\"1.0\",\"captureId\":\"capture-0001\",\"timeUnit\":\"microseconds\","
        "\"frameLimit\":240,\"eventLimit\":720,\"phaseCatalog\":{\"app\":[\"loop\",\"draw\","
        "\"world-update-primary\"],\"render\":[]},\"records\":[%s],\"completeness\":{\"status\":"
        "\"complete\",\"retainedEventCount\":720,\"droppedEventCount\":0}}",
        records.at);
    ptop_buffer_free(&records);
    return profile_from_bytes(json);
}

static void the_opening_screen_names_slow_frames_and_their_cause(void **state) {
    screen_open(game(), (struct screen_options){0});
    assert_string_equal(screen_cursor(), "61 23.0 ms 144% +8.00 ms world-update-primary");
    screen_press("Down");
    assert_string_equal(screen_cursor(), "181 20.0 ms 125% +7.00 ms world-update-primary");
    screen_press("Down");
    assert_string_equal(screen_cursor(), "1 13.0 ms 81%");
}

static void the_histogram_counts_frames_and_can_be_clicked(void **state) {
    screen_open(game(), (struct screen_options){0});
    assert_holds(screen_text(), "12.0 ms│ 238");
    assert_holds(screen_text(), "22.0 ms▸   1");
    screen_click_on("20.0 ms│");
    assert_holds(screen_cursor(), "181 20.0 ms");
}

static void one_key_explains_and_enter_goes_to_the_call(void **state) {
    screen_open(game(), (struct screen_options){.query = "invert"});
    screen_press("3 1 x");
    assert_holds(screen_text(), "Frame 61 took 23.0 ms, 10.0 ms more than the typical 13.0 ms");
    assert_string_equal(screen_cursor(), "+8.00 ms 9.00 ms 1.00 ms world-update-primary ‹ loop");
    assert_holds(screen_row_with("draw ‹ loop"), "+2.00 ms 14.0 ms 12.0 ms");
    screen_press("Enter");
    assert_holds(screen_text(), "[2 Tree]");
    assert_string_equal(screen_query(), "frame-id 61");
    assert_holds(screen_cursor(), "world-update-primary");
    screen_press("Esc");
    assert_holds(screen_cursor(), "61 23.0 ms");
}

static void the_panel_takes_the_frame_that_the_user_is_at(void **state) {
    screen_open(game(), (struct screen_options){0});
    screen_press("Down x");
    assert_holds(screen_text(), "Frame 181 took");
    screen_press("]");
    assert_holds(screen_text(), "Frame 182 took 13.0 ms, as long as the typical frame");
    assert_holds(screen_text(), "No call path weighs more");
    screen_press("x Enter [ x");
    assert_holds(screen_text(), "Frame 180 took");
    screen_press("Esc Esc 2 x");
    assert_holds(screen_text(), "Frame 61 took");
}

static void causes_follow_the_transforms(void **state) {
    screen_open(game(), (struct screen_options){0});
    screen_enter(":merge-function world-update-primary");
    assert_holds(screen_cursor(), "+8.00 ms loop");
    screen_press("u");
    assert_holds(screen_cursor(), "+8.00 ms world-update-primary");
}

static void a_span_can_make_the_frames(void **state) {
    screen_open(game(), (struct screen_options){0});
    screen_enter(":frame-marker world-update-primary");
    assert_holds(screen_row_with("p50"), "p50 1.00 ms");
    screen_press("x");
    assert_holds(screen_text(), "Frame 61 took 9.00 ms, 8.00 ms more than the typical 1.00 ms");
}

static void a_range_is_explained_against_the_rest(void **state) {
    screen_open(game(), (struct screen_options){.query = "range 3000,3023"});
    screen_press("2 x");
    assert_holds(screen_text(), "The 23.0 ms from 3.00 s");
    assert_holds(screen_text(), "Typical is the rest of the capture");
    assert_holds(screen_text(), "9.00 ms");
    screen_press("]");
    assert_holds(screen_text(), "this is not a frame");
}

static void a_span_on_the_timeline_is_explained_against_its_namesakes(void **state) {
    screen_open(game(), (struct screen_options){.query = "frame-id 61"});
    screen_press("5");
    screen_click_on("world-update");
    screen_press("x");
    assert_holds(screen_text(),
                 "world-update-primary took 9.00 ms, 8.00 ms more than the typical 1.00 ms");
    assert_string_equal(screen_cursor(), "+8.00 ms 9.00 ms 1.00 ms world-update-primary ‹ loop");
    screen_press("Enter");
    assert_holds(screen_query(), "range 3000,3009");
}

static void without_frames_the_key_says_how_to_get_them(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){0});
    screen_press("x");
    assert_holds(screen_text(), "no frames to explain: :frame-marker NAME");
}

static void all_of_it_can_be_drawn_in_ascii(void **state) {
    screen_open(game(), (struct screen_options){.locale = "C", .no_color = true});
    assert_holds(screen_text(), "12.0 ms| 238 ####");
    screen_press("x");
    assert_holds(screen_cursor(), "world-update-primary < loop");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_opening_screen_names_slow_frames_and_their_cause),
        TEST(the_histogram_counts_frames_and_can_be_clicked),
        TEST(one_key_explains_and_enter_goes_to_the_call),
        TEST(the_panel_takes_the_frame_that_the_user_is_at),
        TEST(causes_follow_the_transforms),
        TEST(a_span_can_make_the_frames),
        TEST(a_range_is_explained_against_the_rest),
        TEST(a_span_on_the_timeline_is_explained_against_its_namesakes),
        TEST(without_frames_the_key_says_how_to_get_them),
        TEST(all_of_it_can_be_drawn_in_ascii),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
