#include "tests/support/build.h"
#include "tests/support/screen.h"

static void open_game(void) {
    struct ptop_profile *profile =
        profile_from_text("main[lib:game]       main[lib:game]  main[lib:game]  main[lib:game]\n"
                          "draw_sky[cat:Paint]  draw_sea        draw_sea        x;draw\n");
    const ptop_measure_id zones = add_measure(profile, "zones", PTOP_SPANS);
    const struct ptop_span span = {.duration = 3 * PTOP_NS_PER_MS, .stack = {1}};
    MUST(ptop_series_add_span(series_of(profile, (ptop_thread_id){0}, zones), &span, &test_error));
    add_marker(profile, (ptop_thread_id){0}, "GC, major", 0, 1);
    ptop_profile_publish(profile);
    screen_open(profile, (struct screen_options){0});
}

static const char *line_after(const char *typed, const char *keys) {
    screen_send(typed);
    screen_press(keys);
    const char *line = screen_row(23);
    screen_press("Esc");
    return line;
}

static void tab_extends_a_name_and_then_cycles_heaviest_first(void **state) {
    open_game();
    assert_string_equal(line_after(":drop-function draw_", "Tab"), " :drop-function draw_s");
    assert_string_equal(line_after(":drop-function draw_", "Tab Tab"), " :drop-function draw_sea");
    assert_string_equal(line_after(":drop-function dr", "Tab Tab"), " :drop-function draw_sky");
    assert_string_equal(line_after(":drop-function dr", "Shift-Tab"), " :drop-function x\\;draw");
    assert_string_equal(line_after(":drop-function zz", "Tab"), " :drop-function zz");
    screen_send(":stack-prefix main;X");
    screen_press("Tab Enter");
    assert_string_equal(screen_query(), "transform stack-prefix=main;x\\;draw");
    assert_holds(screen_text(), "25% kept");
}

static void each_argument_has_names_of_its_own(void **state) {
    static const char *const cases[][2] = {
        {"collapse-resource@native g", "collapse-resource@native game"},
        {"focus-category=pa", "focus-category=Paint"},
        {"measure z", "measure zones"},
        {"--thread ", "--thread main"},
        {"frame-marker G", "frame-marker GC, major"},
        {"outside-marker x,\"GC, m", "outside-marker x,\"GC, major\""},
        {"t merge-function=ma", "t merge-function=main"},
        {"implementation n", "implementation native"},
        {"range m", "range m"},
    };
    open_game();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(line_after(format_text(":%s", cases[i][0]), "Tab"),
                            format_text(" :%s", cases[i][1]));
}

static void a_function_that_the_query_hides_is_still_offered(void **state) {
    open_game();
    screen_enter(":range 1,2");
    assert_string_equal(line_after(":drop-function sky", "Tab"), " :drop-function draw_sky");
}

static void the_picker_changes_the_measure(void **state) {
    open_game();
    screen_press("e");
    assert_string_equal(screen_cursor(), "(*) cpu 4 4 samples");
    screen_press("Down");
    assert_holds(screen_cursor(), "( ) zones 3.00 ms 1 span");
    screen_press("Enter");
    assert_string_equal(screen_query(), "measure zones");
    assert_holds(screen_row(1), "[2 Tree]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(tab_extends_a_name_and_then_cycles_heaviest_first),
        TEST(each_argument_has_names_of_its_own),
        TEST(a_function_that_the_query_hides_is_still_offered),
        TEST(the_picker_changes_the_measure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
