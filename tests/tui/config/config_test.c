#include "tui/config/config.h"

#include "tests/support/screen.h"

static struct config config;

static void release(void *unused) {
    (void)unused;
    config_free(&config);
}

static const char *problems_of(const char *text) {
    config_free(&config);
    own(&config, release);
    MUST(config_parse(&config, "config", ptop_text_of(text), &test_error));
    return ptop_buffer_text(&config.problems).at;
}

static void open_with(const char *text, struct screen_options options) {
    problems_of(text);
    config_apply(&config, screen_open(profile_from_text("main\ndraw\n"), options));
    screen_send("");
}

static const char *keys_of(enum action_id action) {
    return config.bindings.of[action].text;
}

static void a_key_leaves_its_old_action_where_both_work(void **state) {
    assert_string_equal(problems_of("key invert k # #\nkey drop-function none\nkey remove-step f"),
                        "");
    assert_string_equal(keys_of(ACT_INVERT), "k #");
    assert_string_equal(keys_of(ACT_UP), "Up");
    assert_string_equal(keys_of(ACT_DROP_FUNCTION), "");
    assert_string_equal(keys_of(ACT_FOCUS_FUNCTION), "f");
}

static void every_default_can_be_written(void **state) {
    for (enum action_id id = ACT_NONE + 1; id < ACT_COUNT; id++) {
        assert_string_equal(
            problems_of(format_text("key %s %s", action_name(id).text, actions[id].keys)), "");
        for (enum action_id other = ACT_NONE; other < ACT_COUNT; other++)
            assert_string_equal(keys_of(other), actions[other].keys);
    }
}

static void help_and_footer_show_the_keys_in_force(void **state) {
    open_with("key invert f é\n", (struct screen_options){.height = 200});
    assert_holds(screen_row(199), "f invert");
    assert_lacks(screen_row(199), "focus");
    screen_press("i");
    assert_string_equal(screen_query(), "");
    screen_send("é");
    assert_string_equal(screen_query(), "invert");
    screen_press("?");
    assert_holds(screen_row_with(actions[ACT_INVERT].help), "f é Invert");
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state) {
    assert_string_equal(problems_of("\xEF\xBB\xBFkey invert F5\r\n\r\n  # note\r\n"
                                    "\tcolor accent  red\r\nkey quit\r\n"),
                        "config:5: name the keys of quit, or write none\n");
    assert_string_equal(keys_of(ACT_INVERT), "F5");
    assert_int_equal(config.styles.of[ROLE_ACCENT].foreground, COLOR_RED);
}

static void a_bad_line_is_named_and_changes_nothing(void **state) {
    static const char *const cases[][2] = {
        {"bind invert x", "starts with key, color, own, library or #"},
        {"key", "write it as in"},
        {"key invret x", "did you mean \"invert\""},
        {"key invert k F13", "\"F13\" is not a key"},
        {"key invert Ctrl-Z", "\"Ctrl-Z\" is not a key"},
        {"key invert none x", "\"none\" is not a key"},
        {"key accept x", "cannot have the key x"},
        {"key invert \xFF", "not UTF-8"},
        {"key invert Backspace Shift-Tab Ctrl-A Ctrl-B Ctrl-D Ctrl-E Ctrl-F Ctrl-G Ctrl-K Ctrl-L "
         "Ctrl-N Ctrl-O Ctrl-P Ctrl-R",
         "too many keys"},
        {"color acent red", "did you mean \"accent\""},
        {"color accent", "give the role a style"},
        {"color accent 256", "\"256\" is not a colour"},
        {"color accent red on", "needs a colour"},
        {"color accent red blue", "two colours"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const char *problems = problems_of(format_text("\n%s\nkey quit Q", cases[i][0]));
        assert_holds(problems, "config:2: ");
        assert_holds(problems, cases[i][1]);
        assert_string_equal(keys_of(ACT_INVERT), "i");
        assert_string_equal(keys_of(ACT_UP), "Up k");
        assert_string_equal(keys_of(ACT_QUIT), "Q");
        assert_false(config.styles.is_set[ROLE_ACCENT]);
    }
}

static void assert_colors(const char *text, short foreground, short background) {
    short ink, paper;
    pair_content((short)PAIR_NUMBER((int)screen_look_of(text)), &ink, &paper);
    assert_int_equal(ink, foreground);
    assert_int_equal(paper, background);
}

static void a_role_takes_its_style_and_leaves_the_others(void **state) {
    open_with("color accent underline 200 on blue\ncolor chart-green red",
              (struct screen_options){0});
    assert_colors("ptop", 200, COLOR_BLUE);
    assert_int_equal(screen_look_of("ptop") & (A_BOLD | A_UNDERLINE), A_UNDERLINE);
    assert_colors("complete", 71, TERMINAL_DEFAULT);
}

static void no_color_keeps_the_cursor_visible(void **state) {
    open_with("color cursor black on yellow\ncolor accent underline",
              (struct screen_options){.no_color = true});
    assert_holds(screen_cursor(), "draw");
    assert_int_equal(screen_look_of("ptop"), A_UNDERLINE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_key_leaves_its_old_action_where_both_work),
        TEST(every_default_can_be_written),
        TEST(help_and_footer_show_the_keys_in_force),
        TEST(line_ends_and_a_byte_order_mark_change_nothing),
        TEST(a_bad_line_is_named_and_changes_nothing),
        TEST(a_role_takes_its_style_and_leaves_the_others),
        TEST(no_color_keeps_the_cursor_visible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
