/* The viewer on a file that the test records, a step at a time. */
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/support/native.h"
#include "tests/support/screen.h"

enum { MS = PTOP_NS_PER_MS, PATIENCE_MS = 20000 };

static struct {
    struct ptop_profile *profile;
    struct recording *recording;
    struct ptop_capture capture;
    struct viewer *viewer;
    int64_t now_ms;
    uint64_t frames;
} live;

static void release_capture(void *capture) {
    ptop_capture_free(capture);
}

static void open_live(const char *query) {
    memset(&live, 0, sizeof live);
    live.profile = empty_profile();
    add_thread(live.profile, "main");
    MUST(ptop_add_fact(live.profile, "Step", ptop_text_of("0"), &test_error));
    live.recording = recording_start(live.profile, 0);
    assert_int_equal(flock(live.recording->descriptor, LOCK_EX), 0);
    const struct ptop_load_options options = {.follow_memory = PTOP_LEAST_FOLLOW_MIB << 20};
    MUST(ptop_load(live.recording->path, &options, own(&live.capture, release_capture),
                   &test_error));
    live.viewer =
        screen_open(live.capture.profile,
                    (struct screen_options){.query = query, .follower = live.capture.follower});
}

static bool has_step(const char *step) {
    const struct ptop_profile *seen = live.capture.profile;
    return seen->facts.len && strcmp(ptop_string(seen, seen->facts.at[0].value), step) == 0;
}

/* Until the step has come or, without one, the end. */
static void absorb_until(const char *step) {
    struct ptop_follower *follower = live.capture.follower;
    while (step ? !has_step(step) : !ptop_follower_has_ended(follower)) {
        struct pollfd news = {ptop_follower_descriptor(follower), POLLIN};
        assert_true(ptop_follower_has_news(follower) || poll(&news, 1, PATIENCE_MS) == 1);
        ptop_follower_absorb(follower);
    }
    MUST(viewer_catch_up(live.viewer, &test_error) && viewer_draw(live.viewer, &test_error));
}

/* A change of the fact, in a flush of its own, shows that all before it has arrived. */
static void deliver(void) {
    static unsigned steps;
    const char *step = format_text("%u", ++steps);
    MUST(ptop_writer_flush(live.recording->writer, PTOP_FLUSH_AND_EMPTY, &test_error));
    live.profile->facts.at[0].value = add_string(live.profile, step);
    MUST(ptop_writer_flush(live.recording->writer, PTOP_FLUSH_AND_EMPTY, &test_error));
    absorb_until(step);
}

static ptop_stack_id stack_of(const char *path) {
    ptop_stack_id stack = {0};
    struct ptop_text rest = ptop_text_of(path);
    for (struct ptop_text name; ptop_text_split(&rest, ' ', &name);) {
        const struct function_sketch sketch = {format_text("%.*s", (int)name.len, name.at)};
        stack = add_call(live.profile, stack, add_function(live.profile, sketch), NULL);
    }
    return stack;
}

/* A sample each millisecond. */
static void run_on(uint32_t thread, const char *path, int milliseconds) {
    struct ptop_series *series = series_of(live.profile, (ptop_thread_id){thread},
                                           add_measure(live.profile, "cpu", PTOP_SAMPLES));
    const ptop_stack_id stack = stack_of(path);
    for (int i = 0; i < milliseconds; i++)
        MUST(ptop_series_add_sample(series, &(struct ptop_sample){live.now_ms++ * MS, stack, 1},
                                    &test_error));
}

static void run(const char *path, int milliseconds) {
    run_on(0, path, milliseconds);
    deliver();
}

static void add_zone(const char *path, int64_t start_ms, int64_t end_ms) {
    const struct ptop_span span = {start_ms * MS, (end_ms - start_ms) * MS, stack_of(path),
                                   strchr(path, ' ') != NULL};
    MUST(ptop_series_add_span(series_of(live.profile, (ptop_thread_id){0},
                                        add_measure(live.profile, "zones", PTOP_SPANS)),
                              &span, &test_error));
}

static void add_frame(const char *path, int milliseconds) {
    const int64_t start = live.now_ms * MS, length = (int64_t)milliseconds * MS;
    run_on(0, path, milliseconds);
    MUST(PTOP_PUSH(&live.profile->frames, &test_error,
                   (struct ptop_frame){++live.frames, {start, start + length}, length}));
}

static void it_opens_empty_and_fills_and_ends(void **state) {
    open_live(NULL);
    assert_holds(screen_text(), "No samples here yet");
    assert_holds(screen_row(0), " live");
    assert_lacks(screen_row(0), "partial");
    run("_start load", 1);
    run("main work", 100);
    assert_holds(screen_cursor(), "work");
    screen_press("p");
    assert_holds(screen_row(0), " paused");
    screen_press("p");
    MUST(ptop_writer_finish(live.recording->writer, &test_error));
    absorb_until(NULL);
    assert_holds(screen_row(0), " ended  complete");
    screen_press("p");
    assert_holds(screen_text(), "the recording has ended");
}

static void a_file_that_is_cut_stops_with_the_reason(void **state) {
    open_live(NULL);
    run("main work", 100);
    assert_int_equal(ftruncate(live.recording->descriptor, 0), 0);
    absorb_until(NULL);
    assert_holds(screen_row(0), " stopped  partial");
    assert_holds(screen_text(), "reading stopped: the file was truncated");
    screen_press("p");
    assert_holds(screen_text(), "nothing to pause: reading has stopped");
    assert_holds(screen_cursor(), "work");
}

static void the_cursor_and_what_is_open_stay_as_the_order_changes(void **state) {
    open_live(NULL);
    run("main draw paint", 3000);
    run("main load parse", 100);
    assert_holds(screen_cursor(), "paint");
    screen_press("Down Right Down");
    run("main load parse", 9000);
    run("main idle wait", 20000);
    assert_holds(screen_cursor(), "9,100");
    assert_holds(screen_cursor(), "parse");
    assert_holds(screen_text(), "paint");
    assert_lacks(screen_text(), "wait");
    screen_press("Up f");
    run("main load lex", 5);
    assert_holds(screen_text(), "› focus load");
    assert_holds(screen_row_with("lex"), "5");
}

static void the_cursor_comes_back_with_a_call_that_left_the_last_seconds(void **state) {
    open_live(NULL);
    run("main draw paint", 3000);
    screen_press("z");
    assert_holds(screen_text(), "› last 1 s");
    run("main load", 2000);
    assert_lacks(screen_text(), "paint");
    run("main draw paint", 10);
    assert_holds(screen_cursor(), "paint");
    screen_press("z z z");
    assert_string_equal(screen_query(), "");
}

static void a_query_may_name_what_is_not_there_yet(void **state) {
    open_live("thread helper\nmeasure cpu\ntransform merge-function=wrap");
    screen_enter(":drop-function noise");
    assert_holds(screen_text(), "so far, no thread matches");
    run("main", 10);
    assert_holds(screen_text(), "No samples here yet");
    add_thread(live.profile, "helper");
    run_on(1, "start wrap job", 7);
    run_on(1, "start noise", 5);
    deliver();
    screen_press("*");
    assert_holds(screen_row(0), "helper (1 of 2)");
    assert_holds(screen_row_with("job"), "7 100.0");
    assert_lacks(screen_text(), "▾ wrap");
    screen_enter(":drop-function later");
    assert_holds(screen_text(), "so far, drop-function: no function is named");
    assert_holds(screen_query(), "drop-function=later");
}

static void a_zone_that_is_open_takes_in_its_children_when_it_ends(void **state) {
    open_live(NULL);
    add_zone("level step", 10, 14);
    deliver();
    assert_holds(screen_row_with("level"), "4.00 ms 100.0");
    add_zone("level step", 20, 22);
    add_zone("level", 0, 30);
    deliver();
    assert_holds(screen_row_with("level"), "30.0 ms 100.0 24.0 ms");
}

static void the_first_frames_bring_up_their_view_and_the_cursor_keeps_its_frame(void **state) {
    open_live(NULL);
    for (int length = 10; length < 15; length++)
        add_frame("main draw", length);
    deliver();
    assert_holds(screen_text(), "[1 Frames]");
    screen_press("Down Down");
    assert_holds(screen_cursor(), "3 12.0 ms");
    add_frame("main load", 90);
    deliver();
    assert_holds(screen_cursor(), "3 12.0 ms");
}

static void flame_and_functions_keep_their_places(void **state) {
    open_live(NULL);
    run("main draw paint", 3000);
    run("main load", 2000);
    screen_press("3 Up + Up");
    run("main load", 9000);
    assert_holds(screen_row_with("Zoomed to"), "draw");
    screen_press("4 Home Down");
    assert_holds(screen_cursor(), "paint");
    screen_press("Left");
    const char *before = screen_cursor();
    run("main other", 20000);
    assert_holds(before, "draw");
    assert_holds(screen_cursor(), "draw");
    assert_holds(screen_row_with("───"), "paint");
}

static void the_timeline_goes_along_until_it_is_zoomed(void **state) {
    open_live(NULL);
    run("main", 3000);
    screen_press("5");
    run("main", 3000);
    assert_holds(screen_text(), "6.00 s wide");
    screen_press("z");
    run("main", 3000);
    assert_holds(screen_row_with("1.00 s wide"), "8.");
    screen_press("+");
    run("main", 3000);
    assert_holds(screen_row_with("500 ms wide"), "8.1 s");
    screen_press("v Right Right v");
    assert_lacks(screen_query(), "last");
}

static void every_view_takes_keys_while_the_oldest_is_dropped(void **state) {
    static const char *const keys[] = {
        "1", "2", "3",  "4",    "5",    "6",     "7",     "x", "t", "e",   "s",     "T",
        "z", "u", "Up", "Down", "Left", "Right", "Enter", "+", "-", "Esc", "Space", "End",
        "a", "o", "i",  "f",    "v",    "[",     "]",     "m", "0", "Tab", "Home",  "Esc"};
    open_live(NULL);
    srandom(6);
    MUST(PTOP_PUSH(&live.profile->counters, &test_error,
                   (struct ptop_counter){.name = add_string(live.profile, "heap")}));
    for (int step = 0; step < 60; step++) {
        if (step % 10 == 9)
            add_thread(live.profile, format_text("worker %d", step));
        for (int frame = 0; frame < 50; frame++) {
            const int64_t start = live.now_ms;
            add_frame(format_text("main f%d g%d", step, frame % 3), 1000 + frame);
            run_on(live.profile->threads.len - 1, "start job", 10);
            add_zone("level step", start, start + 5);
            MUST(ptop_add_payload(
                live.profile, ptop_text_of("{\"type\":\"T\",\"n\":1}"),
                &add_marker(live.profile, (ptop_thread_id){0}, "tick", start, start + 9)->payload,
                &test_error));
            MUST(ptop_counter_add(live.profile->counters.at, start * MS, frame, &test_error));
        }
        deliver();
        for (int i = 0; i < 8; i++)
            screen_press(keys[random() % PTOP_COUNT(keys)]);
    }
    screen_press("7 Home");
    assert_holds(screen_row(0), " live  partial: oldest dropped");
    assert_holds(screen_text(), "the viewer dropped the oldest");
    assert_holds(screen_row_with("Dropped here"), "leave out the first");
}

static void run_lines(const char *path, int samples) {
    for (int i = 0; i < samples; i++)
        add_sample_at_lines(live.profile, "/nowhere/work.c", path);
    deliver();
}

static void source_weighs_its_lines_again_and_keeps_its_line(void **state) {
    open_live(NULL);
    run("idle", 3000);
    run_lines("work:5", 6000);
    screen_press("Home s");
    assert_holds(screen_cursor(), "6,000 66.7 6,000");
    run_lines("work:2", 9000);
    run_lines("work:5", 2000);
    assert_holds(screen_cursor(), "8,000 40.0 8,000");
    assert_holds(screen_row_with(" 2 │"), "9,000 45.0 9,000");
    assert_holds(screen_text(), "total 17,000 · self 17,000 · hot line 2 of 2 is line 5");
}

static void the_pickers_follow_the_capture_and_keep_their_choices(void **state) {
    open_live(NULL);
    run("main work", 3000);
    screen_press("e");
    run("main work", 1000);
    assert_holds(screen_cursor(), "cpu 4,000 4,000");
    screen_press("Esc t");
    add_thread(live.profile, "helper");
    run_on(1, "help", 9000);
    run("main work", 1000);
    assert_holds(screen_cursor(), "[x] main");
    assert_holds(screen_cursor(), "5,000");
    assert_holds(screen_row_with("helper"), "[x] helper");
    screen_press("Space");
    run("main work", 9000);
    assert_holds(screen_cursor(), "[ ] main");
    assert_holds(screen_cursor(), "14,000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_opens_empty_and_fills_and_ends),
        TEST(a_file_that_is_cut_stops_with_the_reason),
        TEST(the_cursor_and_what_is_open_stay_as_the_order_changes),
        TEST(the_cursor_comes_back_with_a_call_that_left_the_last_seconds),
        TEST(a_query_may_name_what_is_not_there_yet),
        TEST(a_zone_that_is_open_takes_in_its_children_when_it_ends),
        TEST(the_first_frames_bring_up_their_view_and_the_cursor_keeps_its_frame),
        TEST(flame_and_functions_keep_their_places),
        TEST(the_timeline_goes_along_until_it_is_zoomed),
        TEST(every_view_takes_keys_while_the_oldest_is_dropped),
        TEST(source_weighs_its_lines_again_and_keeps_its_line),
        TEST(the_pickers_follow_the_capture_and_keep_their_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
