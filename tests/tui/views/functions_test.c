#include "tests/support/build.h"
#include "tests/support/screen.h"

static struct ptop_profile *program(void) {
    return profile_from_text("main  main  main  main  main  main  main\n"
                             "draw  draw  draw  draw  walk  walk  draw\n"
                             "fill  fill  fill  text  walk  text\n"
                             "                        text\n");
}

static void open_functions(struct screen_options options) {
    screen_open(program(), options);
    screen_press("4");
}

/* The rule under the list names the function whose callers are shown. */
#define assert_selected(name) assert_holds(screen_text(), " " name " ──")

static void callers_and_callees_count_recursion_once(void **state) {
    open_functions((struct screen_options){0});
    assert_selected("fill");
    screen_press("End");
    assert_selected("walk");
    assert_holds(screen_row_with("100.0  main"), "2 100.0 main 2 100.0 text");
    assert_holds(screen_row_with("50.0  walk"), "1 50.0 walk 1 50.0 walk");
}

static void a_library_is_named_where_a_call_crosses_into_it(void **state) {
    screen_open(profile_from_text("main[lib:app]\nsort[lib:libc]\nmerge[lib:libc]\n"),
                (struct screen_options){0});
    screen_press("4 End");
    assert_selected("sort");
    assert_string_equal(screen_row_with("100.0  main"), "1 100.0 main app 1 100.0 merge");
}

static void the_keys_walk_to_callers_and_callees(void **state) {
    open_functions((struct screen_options){0});
    screen_press("Left");
    assert_holds(screen_cursor(), "3 100.0 draw");
    screen_press("Left");
    assert_selected("draw");
    screen_press("Right Right Down Enter");
    assert_selected("text");
    screen_press("Right");
    assert_holds(screen_text(), "text calls nothing");
    screen_press("Left Esc Up");
    assert_selected("fill");
}

static void the_selection_carries_to_and_from_the_tree(void **state) {
    open_functions((struct screen_options){0});
    screen_press("End 2");
    assert_holds(screen_cursor(), "walk");
    screen_press("Home 4");
    assert_selected("main");
    screen_press("2 i 4 End 2");
    assert_holds(screen_cursor(), "walk");
}

static void transforms_act_on_the_function_under_the_cursor(void **state) {
    open_functions((struct screen_options){0});
    screen_press("Down d");
    assert_holds(screen_query(), "drop-function=text");
    assert_selected("draw");
    screen_press("u");
    assert_selected("text");
    screen_press("Left f");
    assert_holds(screen_query(), "focus-function=walk");
    assert_selected("walk");
    screen_press("d");
    assert_holds(screen_text(), "Nothing is left");
    screen_press("Left Enter o s u");
    assert_selected("walk");
}

static void find_goes_down_the_list(void **state) {
    open_functions((struct screen_options){0});
    screen_press("/");
    screen_enter("a");
    assert_selected("main");
    screen_press("n");
    assert_selected("walk");
    screen_press("n");
    assert_selected("draw");
    screen_press("N");
    assert_selected("walk");
}

static void a_key_or_a_click_sorts(void **state) {
    open_functions((struct screen_options){0});
    screen_press("o");
    assert_selected("main");
    screen_press("o");
    assert_selected("draw");
    screen_click_on("Self");
    assert_selected("fill");
    screen_click_on("100.0  draw");
    assert_selected("draw");
}

static void spans_have_their_figures(void **state) {
    struct ptop_profile *profile = empty_profile();
    struct ptop_series *series =
        series_of(profile, add_thread(profile, "main"), add_measure(profile, "zones", PTOP_SPANS));
    const ptop_function_id step = add_function(profile, (struct function_sketch){.name = "step"});
    struct ptop_span span = {.stack = add_call(profile, (ptop_stack_id){0}, step, NULL)};
    for (int64_t ms = 1; ms <= 20; ms++) {
        span.start += span.duration;
        span.duration = ms * PTOP_NS_PER_MS;
        MUST(ptop_series_add_span(series, &span, &test_error));
    }
    ptop_profile_publish(profile);
    screen_open(profile, (struct screen_options){0});
    screen_press("4");
    assert_holds(screen_cursor(), "20 10.5 ms 19.0 ms 20.0 ms step");
}

static void every_size_keeps_the_selection(void **state) {
    open_functions((struct screen_options){.locale = "C", .no_color = true});
    for (int width = 1; width < 220; width += 13) {
        for (int height = 1; height < 30; height += 3) {
            screen_resize(width, height);
            screen_press("Home Left Left Right Right Esc PgDn Home");
        }
    }
    screen_resize(200, 45);
    assert_holds(screen_text(), "| fill --");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(callers_and_callees_count_recursion_once),
        TEST(a_library_is_named_where_a_call_crosses_into_it),
        TEST(the_keys_walk_to_callers_and_callees),
        TEST(the_selection_carries_to_and_from_the_tree),
        TEST(transforms_act_on_the_function_under_the_cursor),
        TEST(find_goes_down_the_list),
        TEST(a_key_or_a_click_sorts),
        TEST(spans_have_their_figures),
        TEST(every_size_keeps_the_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
