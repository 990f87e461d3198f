/* Panels, notices, and terminals of every kind. */
#include "core/model/builder.h"
#include "tests/support/document.h"
#include "tests/support/screen.h"

static struct ptop_profile *with_threads(void) {
    struct ptop_profile *profile = profile_from_text("wait  work  work\n");
    static const char *const names[] = {"audio", "worker"};
    for (uint32_t i = 0; i < PTOP_COUNT(names); i++) {
        ptop_thread_id id;
        struct ptop_series *series;
        MUST(ptop_add_thread(profile, &id, &test_error));
        struct ptop_thread *thread = &profile->threads.at[id.i];
        MUST(ptop_intern_string(profile, ptop_text_of(names[i]), &thread->name, &test_error));
        thread->pid = profile->threads.at[0].pid;
        thread->tid = thread->name;
        const struct ptop_series *first = &profile->threads.at[0].series.at[0];
        const struct ptop_sample sample = {.stack = first->stack[0], .weight = i ? 10 : 1};
        MUST(ptop_intern_series(profile, id, first->measure, &series, &test_error));
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    ptop_profile_publish(profile);
    return profile;
}

static struct ptop_profile *named(const char *name) {
    return profile_from_text(format_text("main\n%s\n", name));
}

static struct ptop_profile *with_idle_threads_sampled(void) {
    struct ptop_profile *profile = with_threads();
    profile->samples_idle_threads = true;
    return profile;
}

static void opens_on_all_threads(void **state) {
    screen_open(with_threads(), (struct screen_options){0});
    assert_string_equal(screen_query(), "");
    assert_holds(screen_row_with("kept"), "14 samples · 100% kept");
}

static void opens_on_the_busiest_thread_where_idle_ones_are_sampled(void **state) {
    screen_open(with_idle_threads_sampled(), (struct screen_options){0});
    assert_holds(screen_row(0), "worker (1 of 3)");
}

static void only_the_firefox_importer_asks_for_that(void **state) {
    assert_true(
        profile_from_json("{'meta':{'version':27,'interval':1,'startTime':0,'categories':[]},"
                          "'libs':[],'processes':[],'threads':[]}")
            ->samples_idle_threads);
    assert_false(profile_from_json("[{'ph':'X','name':'a','ts':0,'dur':1,'pid':1,'tid':1}]")
                     ->samples_idle_threads);
}

static void the_heading_gives_the_share_of_the_threads_that_are_shown(void **state) {
    screen_open(with_threads(), (struct screen_options){.query = "thread worker"});
    assert_holds(screen_row(0), "worker (1 of 3): 71%");
    assert_holds(screen_row_with("kept"), "10 samples · 71% kept");
    screen_enter(":thread main");
    assert_holds(screen_row(0), "(1 of 3): 21%");
}

static void a_thread_in_the_query_wins(void **state) {
    screen_open(with_threads(), (struct screen_options){.query = "thread audio"});
    assert_holds(screen_row(0), "audio (1 of 3)");
    screen_enter(":thread main");
    assert_string_equal(screen_query(), "thread main");
}

static void the_picker_takes_one_several_or_all(void **state) {
    screen_open(with_idle_threads_sampled(), (struct screen_options){0});
    screen_press("t");
    assert_holds(screen_cursor(), "[x] worker");
    screen_press("Down Enter");
    assert_holds(screen_row_with("kept"), "3 samples");
    screen_press("t Down Space Enter");
    assert_holds(screen_row(0), "2 of 3 threads");
    assert_holds(screen_row_with("kept"), "4 samples");
    screen_press("t a Enter");
    assert_string_equal(screen_query(), "");
    screen_press("t Space Esc u");
    assert_holds(screen_row(0), "2 of 3 threads");
}

static void help_scrolls_through_every_key(void **state) {
    const struct viewer *viewer = screen_open(named("leaf"), (struct screen_options){0});
    const char *seen = "";
    screen_press("?");
    for (int page = 0; page < ACT_COUNT / 8; page++) {
        seen = format_text("%s%s", seen, screen_text());
        screen_press("PgDn");
    }
    for (enum action_id id = ACT_NONE + 1; id < ACT_COUNT; id++)
        assert_holds(seen, actions[id].help);
    assert_holds(seen, "stack-prefix A;B");
    screen_press("q");
    assert_false(viewer->is_done);
    screen_press("q");
    assert_true(viewer->is_done);
}

static void warnings_are_announced_counted_and_listed(void **state) {
    struct ptop_profile *profile = named("leaf");
    MUST(ptop_add_warning(profile, &test_error, "version 99 is newer"));
    screen_open(profile, (struct screen_options){.query = "invert"});
    assert_holds(screen_text(), "warning: version 99 is newer");
    screen_press("7");
    assert_holds(screen_text(), "1 warning");
    assert_string_equal(screen_row_with("Warning"), "Warning version 99 is newer");
    assert_string_equal(screen_row_with("Options"), "Options --invert");
}

static void control_characters_never_reach_the_terminal(void **state) {
    screen_open(named("a\033]0;title\007\302\233b\342\200\256\342\200\254c"),
                (struct screen_options){0});
    assert_holds(screen_cursor(), "a?]0;title??b??c");
    screen_press("f 3 7 T Esc 2 C");
    const char *sent = screen_output();
    assert_lacks(sent, "\033]0;");
    assert_lacks(sent, "\007");
    assert_lacks(sent, "\302\233");
}

static void wide_and_combining_characters_take_their_cells(void **state) {
    screen_open(named("描画e\u0301する関数の名前"), (struct screen_options){0});
    assert_holds(screen_cursor(), "描画e\u0301する関数の名前");
    screen_resize(23, 6);
    assert_string_equal(screen_cursor(), "100.0 描画e\u0301する…");
    screen_resize(80, 24);
    screen_send("/画e\u0301す");
    screen_press("Left Backspace");
    assert_string_equal(screen_row(23), " /画す");
}

static void a_long_name_is_short_in_its_row_and_whole_below(void **state) {
    const char *name = "engine::render::Queue<engine::Item, std::less<void>>::sort(int, bool)";
    screen_open(named(name), (struct screen_options){0});
    assert_string_equal(screen_cursor(), "1 100.0 1 engine::render::Queue::sort(int, bool)");
    assert_holds(screen_text(), name);
}

static void the_c_locale_gets_only_ascii(void **state) {
    screen_open(named("café"), (struct screen_options){.locale = "C"});
    assert_holds(screen_text(), "- main");
    assert_holds(screen_cursor(), "caf?");
    screen_press("f 1 3 7 ? t T Esc :");
    for (const char *sent = screen_output(); *sent; sent++)
        assert_in_range((unsigned char)*sent, 1, 127);
}

static void no_color_leaves_colours_out_and_keeps_the_cursor(void **state) {
    screen_open(named("leaf"), (struct screen_options){.no_color = true});
    screen_press("3");
    assert_holds(screen_cursor(), "leaf");
    const char *sent = screen_output();
    assert_lacks(sent, "38;5;");
    assert_lacks(sent, "\033[36m");
}

static void eight_colours_keep_the_terminals_background(void **state) {
    screen_open(named("leaf"), (struct screen_options){.term = "xterm"});
    const char *sent = screen_output();
    assert_holds(sent, "\033[36m");
    assert_lacks(sent, "38;5;");
    assert_lacks(sent, "\033[40m");
}

static void an_unknown_escape_sequence_does_nothing(void **state) {
    screen_open(named("leaf"), (struct screen_options){0});
    screen_send("\033[1;3;4d");
    assert_string_equal(screen_query(), "");
    screen_send("\033[A");
    assert_holds(screen_cursor(), "main");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(opens_on_all_threads),
        TEST(opens_on_the_busiest_thread_where_idle_ones_are_sampled),
        TEST(only_the_firefox_importer_asks_for_that),
        TEST(the_heading_gives_the_share_of_the_threads_that_are_shown),
        TEST(a_thread_in_the_query_wins),
        TEST(the_picker_takes_one_several_or_all),
        TEST(help_scrolls_through_every_key),
        TEST(warnings_are_announced_counted_and_listed),
        TEST(control_characters_never_reach_the_terminal),
        TEST(wide_and_combining_characters_take_their_cells),
        TEST(a_long_name_is_short_in_its_row_and_whole_below),
        TEST(the_c_locale_gets_only_ascii),
        TEST(no_color_leaves_colours_out_and_keeps_the_cursor),
        TEST(eight_colours_keep_the_terminals_background),
        TEST(an_unknown_escape_sequence_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
