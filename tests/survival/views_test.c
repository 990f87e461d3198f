/* Each view, and each key that walks or reshapes a tree, on a stack 100,000 deep. */
#include "tests/support/build.h"
#include "tests/support/screen.h"

enum { DEPTH = 100000 };

/* Two samples, and a frame around each: root, then a and b in turn, then leaf. */
static struct ptop_profile *deep_profile(void) {
    struct ptop_profile *profile = empty_profile();
    const ptop_function_id root = add_function(profile, (struct function_sketch){"root"});
    const ptop_function_id turns[] = {add_function(profile, (struct function_sketch){"a"}),
                                      add_function(profile, (struct function_sketch){"b", "lib"})};
    const ptop_function_id leaf = add_function(profile, (struct function_sketch){"leaf"});
    ptop_stack_id stack = add_call(profile, (ptop_stack_id){0}, root, "Other");
    for (int i = 1; i < DEPTH - 1; i++)
        stack = add_call(profile, stack, turns[i % 2], "Other");
    stack = add_call(profile, stack, leaf, "Other");
    const ptop_thread_id thread = add_thread(profile, "main");
    const ptop_measure_id measure = add_measure(profile, "cpu", PTOP_SAMPLES);
    for (int64_t i = 0; i < 2; i++) {
        const struct ptop_range time = {i * PTOP_NS_PER_S, (i + 1) * PTOP_NS_PER_S};
        const struct ptop_sample sample = {.time = time.start, .stack = stack, .weight = 1};
        MUST(ptop_series_add_sample(series_of(profile, thread, measure), &sample, &test_error));
        MUST(PTOP_PUSH(&profile->frames, &test_error,
                       (struct ptop_frame){i + 1, time, PTOP_NS_PER_S}));
    }
    add_marker(profile, thread, "busy", 0, 1);
    ptop_profile_publish(profile);
    return profile;
}

static void visit_views(void) {
    screen_press("1 x Esc 2 Home * End");
    assert_holds(screen_cursor(), "leaf");
    screen_press("3");
    assert_holds(screen_text(), "leaf");
    screen_press("Enter Up Down 0 4");
    assert_holds(screen_text(), "root");
    screen_press("Right Left s Esc 5 Down Right + 0 6 7 2 i Home * End");
    assert_holds(screen_cursor(), "root");
    screen_press("3 i 2 Home / l e a f Enter");
    assert_holds(screen_cursor(), "leaf");
}

static void every_view_reaches_the_leaf(void **state) {
    screen_open(deep_profile(), (struct screen_options){0});
    visit_views();
}

static void so_does_a_comparison(void **state) {
    screen_open(deep_profile(), (struct screen_options){.baseline = deep_profile()});
    visit_views();
}

static void every_transform_applies_near_the_leaf_and_is_undone(void **state) {
    screen_open(deep_profile(), (struct screen_options){0});
    for (const char *key = "fFSgmMdcCrR"; *key; key++) {
        screen_press(format_text("2 Home * End Up Up %c", *key));
        assert_holds(screen_query(), "transform ");
        screen_press("T Esc u");
        assert_string_equal(screen_query(), "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_view_reaches_the_leaf),
                                       TEST(so_does_a_comparison),
                                       TEST(every_transform_applies_near_the_leaf_and_is_undone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
