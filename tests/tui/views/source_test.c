#include "tests/support/build.h"
#include "tests/support/screen.h"

static const char code[] = "one\r\n\ttwo\tx\r\nthree \x1b[2J\nfour\nfive";

static void open_source(const char *file) {
    struct ptop_profile *profile = empty_profile();
    add_sample_at_lines(profile, file, "main:1 work:2");
    for (int i = 0; i < 3; i++)
        add_sample_at_lines(profile, file, "main:1 work:5");
    add_sample_at_lines(profile, file, "main:1 work");
    screen_open(profile, (struct screen_options){0});
    screen_press("s");
}

static void open_approved(const char *text) {
    open_source(file_of(text));
    screen_press("Enter");
}

static void a_file_that_is_not_source_code_is_shown_only_on_request(void **state) {
    open_source(file_of(code));
    assert_holds(screen_text(), "Show it? Press Enter.");
    assert_null(strstr(screen_text(), "five"));
    screen_press("E");
    assert_holds(screen_text(), "show the file before you edit it");
    screen_press("Enter");
    assert_holds(screen_cursor(), "5 │ five");
    screen_press("Esc s");
    assert_holds(screen_cursor(), "5 │ five");
}

static void it_opens_on_the_hottest_line_and_steps_to_the_next(void **state) {
    open_approved(code);
    assert_holds(screen_cursor(), "3 3 5 │ five");
    assert_holds(screen_text(), "total 5 · self 5 · hot line 1 of 2 is line 5 · 1 on no line");
    screen_press("n");
    assert_holds(screen_cursor(), "1 1 2 │ two");
    screen_press("n");
    assert_holds(screen_cursor(), "five");
    screen_press("Esc Up s");
    assert_holds(screen_cursor(), "5 1 │ one");
}

static void tabs_line_ends_and_controls_are_tamed(void **state) {
    open_approved(code);
    assert_holds(screen_text(), "│ one\n");
    assert_holds(screen_text(), "│     two x\n");
    assert_holds(screen_text(), "│ three ?[2J\n");
}

static void a_missing_file_leaves_the_line_numbers(void **state) {
    open_source("/nowhere/work.c");
    assert_holds(screen_text(), "This file was not found");
    assert_holds(screen_cursor(), " 5 │");
    screen_press("Up");
    assert_holds(screen_cursor(), " 2 │");
    screen_press("E");
    assert_holds(screen_text(), "there is no file to edit");
}

static void a_file_that_is_too_short_hides_no_weight(void **state) {
    open_approved("one\ntwo\n");
    assert_holds(screen_text(), "this file has changed");
    assert_holds(screen_cursor(), "3 3 5 │");
}

static void a_function_without_file_or_lines_says_so(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){0});
    screen_press("s");
    assert_holds(screen_text(), "the capture has no file or lines for main");
    assert_holds(screen_text(), "[2 Tree]");
}

static void every_size_keeps_the_line(void **state) {
    open_approved(code);
    for (int width = 1; width < 170; width += 13) {
        for (int height = 1; height < 16; height++) {
            screen_resize(width, height);
            screen_press("Home Right Left n N");
        }
    }
    assert_holds(screen_cursor(), "five");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_file_that_is_not_source_code_is_shown_only_on_request),
        TEST(it_opens_on_the_hottest_line_and_steps_to_the_next),
        TEST(tabs_line_ends_and_controls_are_tamed),
        TEST(a_missing_file_leaves_the_line_numbers),
        TEST(a_file_that_is_too_short_hides_no_weight),
        TEST(a_function_without_file_or_lines_says_so),
        TEST(every_size_keeps_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
