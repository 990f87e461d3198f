/* The Timeline view. At 80 columns the chart starts in column 16 and is 63 wide. */
#include "tests/support/build.h"
#include "tests/support/random.h"
#include "tests/support/screen.h"

#define MS(count) ((int64_t)(count)*PTOP_NS_PER_MS)

enum { CHART_X = 16 };

static void add_span(struct ptop_series *series, struct ptop_span span) {
    MUST(ptop_series_add_span(series, &span, &test_error));
}

/* 63 ms, so one a column. "main" has samples, spans and markers; the others have a marker each. */
static struct ptop_profile *engine(int workers) {
    struct ptop_profile *profile = empty_profile();
    const ptop_stack_id update =
        add_call(profile, (ptop_stack_id){0},
                 add_function(profile, (struct function_sketch){"update"}), NULL);
    const ptop_stack_id physics =
        add_call(profile, update, add_function(profile, (struct function_sketch){"physics"}), NULL);
    const ptop_thread_id thread = add_thread(profile, "main");
    struct ptop_series *cpu = series_of(profile, thread, add_measure(profile, "cpu", PTOP_SAMPLES));
    for (int ms = 0; ms < 63; ms++) {
        const struct ptop_sample sample = {MS(ms), ms >= 20 && ms < 40 ? physics : update, 1};
        MUST(ptop_series_add_sample(cpu, &sample, &test_error));
    }
    struct ptop_series *zones =
        series_of(profile, thread, add_measure(profile, "zones", PTOP_SPANS));
    add_span(zones, (struct ptop_span){MS(20), MS(20), physics, .has_parent = true});
    add_span(zones, (struct ptop_span){0, MS(63) - 1, update});
    add_marker(profile, thread, "click", 5, 5);
    add_marker(profile, thread, "fetch", 25, 50);
    for (int i = 0; i < workers; i++)
        add_marker(profile, add_thread(profile, format_text("worker-%d", i)), "job", 30, 45);
    struct ptop_counter counter = {.name = add_string(profile, "heap"), .unit = PTOP_UNIT_BYTES};
    MUST(ptop_counter_add(&counter, MS(10), 2048, &test_error) &&
         ptop_counter_add(&counter, 0, 512, &test_error) &&
         PTOP_PUSH(&profile->counters, &test_error, counter));
    ptop_profile_publish(profile);
    return profile;
}

static void open_timeline(struct ptop_profile *profile, struct screen_options options) {
    screen_open(profile, options);
    screen_press("5");
}

static char *status(void) {
    return format_text("%s\n%s", screen_row(LINES - 3), screen_row(LINES - 2));
}

static void a_thread_shows_its_samples_spans_and_markers(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    assert_holds(screen_row_with("wide"), "63.0 ms wide ▏0 ▏10 ms ▏20 ms");
    assert_holds(screen_row_with("▾ main"), "▇▇▇▇▇▇▇▇");
    assert_holds(screen_row_with("▏update"), "zones ▏update");
    assert_holds(screen_text(), "▏physics");
    assert_holds(screen_row_with("markers"), "▴");
    assert_holds(screen_text(), "▏fetch");
    screen_press("Space");
    assert_lacks(screen_text(), "▏update");
}

static char *status_with_ids(const char *id) {
    struct ptop_profile *profile = engine(0);
    profile->threads.at[0].pid = profile->threads.at[0].tid = add_string(profile, id);
    open_timeline(profile, (struct screen_options){0});
    return status();
}

static void the_status_gives_a_threads_ids(void **state) {
    assert_holds(status_with_ids("7"), "7:7");
}

static void the_status_leaves_out_ids_that_stand_for_none(void **state) {
    assert_lacks(status_with_ids("0"), "0:0");
}

static void the_status_says_what_is_under_the_cursor(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    assert_holds(status(), "31.0 ms  main");
    assert_holds(status(), "physics ‹ update");
    screen_press("Up");
    assert_holds(status(), "heap · 2.00 KiB · ranges from 512 B to 2.00 KiB");
    screen_press("Down Down Down");
    assert_holds(status(), "physics · 20.0 ms at 20.0 ms");
    assert_holds(status(), "in update");
    screen_press("Down [");
    assert_holds(status(), "click · instant at 5.0 ms");
    screen_press("Left");
    assert_holds(status(), "no markers here");
}

static void a_range_limits_every_view_and_is_undone(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    screen_press("v Right Right");
    assert_holds(screen_text(), "select 3.00 ms");
    screen_press("v");
    assert_holds(screen_query(), "range 31,34");
    screen_press("2");
    assert_holds(screen_row_with("physics"), "3 100.0");
    screen_press("u 5");
    assert_lacks(screen_query(), "range");
    assert_holds(screen_text(), "63.0 ms wide");
    screen_press("v Left Esc Left");
    assert_lacks(screen_text(), "select 3");
}

static void a_range_has_no_more_digits_than_the_screen_tells(void **state) {
    open_timeline(engine(0), (struct screen_options){.width = 90});
    screen_press("v Right v");
    assert_string_equal(screen_query(), "range 31.06,32.79");
}

static void enter_selects_a_span_or_another_threads_marker(void **state) {
    open_timeline(engine(1), (struct screen_options){.query = "thread main"});
    screen_press("Down Down Enter");
    assert_holds(screen_query(), "range 20,40");
    screen_press("Esc End Space End Enter");
    assert_string_equal(screen_query(), "thread 1:2\nrange 30,45");
}

static void a_drag_selects_and_a_click_does_not(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    screen_click(CHART_X + 22, 7);
    assert_holds(status(), "22.0 ms  physics");
    assert_lacks(screen_query(), "range");
    screen_send("\033[<0;37;6M");
    screen_send("\033[<0;27;9m");
    assert_holds(screen_query(), "range 10,21");
    screen_press("u");
    screen_send("\033[<0;17;6M\033[<0;21;6m");
    assert_holds(screen_query(), "range 0,5");
}

static void zoom_goes_down_to_nanoseconds(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    screen_press("Down Down [");
    for (int i = 0; i < 25; i++)
        screen_press("+");
    assert_holds(screen_text(), "63 ns wide");
    assert_holds(status(), "20.000000 ms  physics");
    screen_press("Left");
    assert_holds(status(), "19.999999 ms  no zones here");
    screen_press("0");
    screen_send("\033[<64;50;6M");
    assert_holds(screen_text(), "42.0 ms wide");
}

static void a_filter_empties_the_bars_and_dims_the_spans(void **state) {
    open_timeline(engine(0), (struct screen_options){.locale = "C", .no_color = true});
    screen_press("&");
    screen_enter("physics");
    assert_string_equal(screen_row_with("- main"), "- main ###########|########");
    assert_true(screen_look_of("|update") & A_DIM);
    assert_false(screen_look_of("|physics") & A_DIM);
}

static void a_thread_without_the_measure_is_not_drawn_busy(void **state) {
    struct ptop_profile *profile = engine(0);
    const ptop_measure_id wall = add_measure(profile, "wall", PTOP_SAMPLES);
    profile->measures.at[wall.i].unit = PTOP_UNIT_NANOSECONDS;
    profile->measures.at[wall.i].interval = MS(1);
    struct ptop_series *series = series_of(profile, add_thread(profile, "sleeper"), wall);
    for (int ms = 0; ms < 63; ms++) {
        const struct ptop_sample sample = {MS(ms), {1}, (double)MS(1)};
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    ptop_profile_publish(profile);
    open_timeline(profile, (struct screen_options){0});
    screen_press("End");
    assert_holds(status(), "sleeper · 100% wall");
    screen_press("Up");
    assert_holds(status(), "sleeper · nothing here");
}

static void hundreds_of_threads_scroll(void **state) {
    open_timeline(engine(400), (struct screen_options){.query = "thread main"});
    assert_lacks(screen_text(), "worker-399");
    screen_press("End Enter");
    assert_holds(screen_row(0), "worker-399");
    assert_holds(screen_text(), "▏job");
}

static struct ptop_profile *engine_with_lost_frames(void) {
    struct ptop_profile *profile = engine(30);
    for (uint64_t id = 1; id <= 6; id++) {
        const struct ptop_frame frame = {
            id, {MS(id * 10 - 10), MS(id * 10)}, MS(id == 2 ? 20 : 10)};
        MUST(id == 4 || PTOP_PUSH(&profile->frames, &test_error, frame));
    }
    profile->completeness = (struct ptop_completeness){PTOP_OVERFLOW, .first_affected_frame = 4,
                                                       .last_affected_frame = 4};
    return profile;
}

static void frames_have_edges_and_lost_ones_are_marked(void **state) {
    open_timeline(engine_with_lost_frames(), (struct screen_options){0});
    assert_holds(screen_row(4), "▏2!       ▏3 10.0 ms░░░░░░░░░░▏5 10.0 ms");
    assert_holds(screen_row_with("worker-3"), "▏ ▏ ▏");
    screen_press("Home");
    assert_holds(status(), "frames 4 to 4 were lost");
    screen_press("] Enter");
    assert_string_equal(screen_query(), "frame-id 5");
}

static char *chart_row(int depth) {
    return screen_row(6 + depth);
}

static struct ptop_profile *engine_sampled_each_ms(void) {
    struct ptop_profile *profile = engine(0);
    profile->measures.at[0].interval = MS(1);
    return profile;
}

static void a_stack_chart_has_a_box_for_each_call(void **state) {
    open_timeline(engine_sampled_each_ms(), (struct screen_options){0});
    screen_press("c");
    assert_holds(screen_row_with("  stacks "), "▏update");
    assert_holds(chart_row(1), "▏physics");
    screen_press("Down Down");
    assert_holds(status(), "physics · about 20.0 ms at");
    assert_holds(status(), "in update");
    screen_press("[");
    assert_holds(status(), "19.0 ms  physics");
    screen_press("Enter 2");
    assert_holds(screen_row_with("physics"), "20 100.0");
    assert_holds(screen_row_with("update"), "20 100.0");
    screen_press("u 5 c");
    assert_lacks(chart_row(0), "stacks");
}

static void a_stack_chart_follows_the_query(void **state) {
    open_timeline(engine(0), (struct screen_options){0});
    screen_press("c :");
    screen_enter("focus-function physics");
    assert_holds(screen_row_with("  stacks "), "▏physics");
    assert_holds(chart_row(1), "zones");
    screen_press("u");
    assert_holds(screen_row_with("  stacks "), "▏update");
}

static void the_cursor_keeps_its_depth_where_the_stacks_are_shallow(void **state) {
    open_timeline(engine_sampled_each_ms(), (struct screen_options){0});
    screen_press("c Down Down + + < < < < < <");
    assert_holds(status(), "no call at this depth");
    screen_press("> > > > > >");
    assert_holds(status(), "physics · at least");
}

static void markers_get_a_labelled_row_for_each_name(void **state) {
    open_timeline(engine(1), (struct screen_options){0});
    screen_press("m");
    assert_holds(screen_row_with("click"), "click ▴");
    assert_holds(screen_row_with("▏fetch"), "fetch ▏fetch");
    assert_holds(screen_row_with("▏job"), "markers");
    screen_press("Down Down Down Down Enter");
    assert_holds(screen_query(), "range 25,50");
}

static void details_that_a_thread_lacks_are_refused(void **state) {
    open_timeline(engine(1), (struct screen_options){0});
    screen_press("End c");
    assert_holds(screen_text(), "thread has no samples");
    screen_press("Home m");
    assert_holds(screen_text(), "to a thread first");
}

static void a_capture_without_events_says_so(void **state) {
    struct ptop_profile *profile = empty_profile();
    ptop_profile_publish(profile);
    open_timeline(profile, (struct screen_options){0});
    screen_press("+ v v Enter Space ]");
    assert_holds(screen_text(), "nothing to show against time");
}

static void any_input_at_any_size_is_survived(void **state) {
    static const char *const keys[] = {
        "Esc", "Enter", "Up", "Down",  "Left", "Right",     "PgUp",        "PgDn", "Home",
        "End", "[",     "]",  "<",     ">",    "+",         "+ + + + + +", "-",    "0",
        "v",   "u",     "U",  "Space", "I",    "& p Enter", "c",           "m"};
    const struct viewer *viewer =
        screen_open(engine_with_lost_frames(), (struct screen_options){0});
    struct random random = {3};
    for (int turn = 0; turn < 2000; turn++) {
        screen_press("5");
        if (one_in(&random, 20))
            screen_resize(1 + (int)random_below(&random, 90), 1 + (int)random_below(&random, 26));
        else if (one_in(&random, 8))
            screen_click((int)random_below(&random, COLS),
                         (int)random_below(&random, PTOP_MAX(1, LINES - 1)));
        else
            screen_press(RANDOM_ITEM(&random, keys));
        assert_false(viewer->is_done);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_thread_shows_its_samples_spans_and_markers),
        TEST(the_status_gives_a_threads_ids),
        TEST(the_status_leaves_out_ids_that_stand_for_none),
        TEST(the_status_says_what_is_under_the_cursor),
        TEST(a_range_limits_every_view_and_is_undone),
        TEST(a_range_has_no_more_digits_than_the_screen_tells),
        TEST(enter_selects_a_span_or_another_threads_marker),
        TEST(a_drag_selects_and_a_click_does_not),
        TEST(zoom_goes_down_to_nanoseconds),
        TEST(a_filter_empties_the_bars_and_dims_the_spans),
        TEST(a_thread_without_the_measure_is_not_drawn_busy),
        TEST(hundreds_of_threads_scroll),
        TEST(frames_have_edges_and_lost_ones_are_marked),
        TEST(a_stack_chart_has_a_box_for_each_call),
        TEST(a_stack_chart_follows_the_query),
        TEST(the_cursor_keeps_its_depth_where_the_stacks_are_shallow),
        TEST(markers_get_a_labelled_row_for_each_name),
        TEST(details_that_a_thread_lacks_are_refused),
        TEST(a_capture_without_events_says_so),
        TEST(any_input_at_any_size_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
