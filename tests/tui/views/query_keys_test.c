/* The keys for own code, groups, splits, labels and inlined calls. */
#include "tests/support/build.h"
#include "tests/support/screen.h"

static void add_sample(struct ptop_profile *profile, uint32_t thread, const char *measure,
                       ptop_stack_id stack, const char *tenant, double weight) {
    ptop_labels_id labels = {0};
    ptop_measure_id id;
    MUST(ptop_intern_measure(
        profile, measure,
        (struct ptop_measure){.unit = *measure == 'a' ? PTOP_UNIT_BYTES : PTOP_UNIT_SAMPLES}, &id,
        &test_error));
    MUST(ptop_add_label(profile, "tenant", tenant, &labels, &test_error) &&
         ptop_label_stack(profile, labels, &stack, &test_error));
    MUST(ptop_series_add_sample(series_of(profile, (ptop_thread_id){thread}, id),
                                &(struct ptop_sample){.stack = stack, .weight = weight},
                                &test_error));
}

static ptop_stack_id call(struct ptop_profile *profile, ptop_stack_id caller, const char *name,
                          const char *file, uint16_t flags) {
    const struct ptop_location place = {
        .function = add_function(profile, (struct function_sketch){name, "app", file}),
        .flags = flags};
    ptop_location_id location;
    MUST(ptop_intern_location(profile, &place, &location, &test_error) &&
         ptop_intern_stack(profile, caller, location, &caller, &test_error));
    return caller;
}

/* main calls std::sort (inlined), which calls less. main also calls draw. */
static struct ptop_profile *shop(void) {
    struct ptop_profile *profile = empty_profile();
    add_thread(profile, "ui");
    add_thread(profile, "pool");
    const ptop_stack_id main = call(profile, (ptop_stack_id){0}, "main", "main.cpp", 0);
    const ptop_stack_id sort =
        call(profile, main, "std::sort", "/usr/include/algo.h", PTOP_LOCATION_INLINED);
    add_sample(profile, 0, "cpu", call(profile, sort, "less", "item.cpp", 0), "acme", 60);
    add_sample(profile, 0, "cpu", sort, "globex", 30);
    add_sample(profile, 1, "cpu", call(profile, main, "draw", "item.cpp", 0), "initech", 10);
    add_sample(profile, 0, "alloc-bytes", sort, "acme", 64);
    ptop_profile_publish(profile);
    return profile;
}

static void own_code_is_a_step_that_can_be_undone(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("O");
    assert_string_equal(screen_query(), "own-code");
    assert_lacks(screen_text(), "std::sort");
    screen_press("u");
    assert_holds(screen_text(), "std::sort");
}

static void a_path_taken_in_own_code_holds_without_it(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("O F O");
    assert_string_equal(screen_query(), "transform focus-subtree@own=main;less");
    assert_holds(screen_text(), "60% kept");
}

static void library_code_has_its_own_colour(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("3 Home");
    /* Boxes at one depth have the same shade unless their colours differ. */
    const attr_t library = screen_look_of("std::sort");
    screen_press("O Home");
    assert_int_not_equal(screen_look_of("less"), library);
}

static void allocations_open_on_own_code_until_the_user_chooses(void **state) {
    screen_open(shop(), (struct screen_options){.query = "measure alloc-bytes"});
    assert_string_equal(screen_query(), "measure alloc-bytes\nown-code");
    screen_enter(":measure cpu");
    assert_string_equal(screen_query(), "measure cpu");
    screen_enter(":measure alloc-bytes");
    screen_press("O");
    screen_enter(":measure cpu");
    screen_enter(":measure alloc-bytes");
    assert_string_equal(screen_query(), "measure alloc-bytes");
}

static void inlined_calls_are_marked_until_they_are_merged(void **state) {
    screen_open(shop(), (struct screen_options){0});
    for (const char *view = "432"; *view; view++) {
        screen_press(format_text("%c", *view));
        assert_holds(screen_text(), "std::sort [inl]");
        assert_lacks(screen_text(), "less [inl]");
    }
    screen_press("X");
    assert_string_equal(screen_query(), "transform merge-inlined");
    assert_lacks(screen_text(), "std::sort");
    screen_press("X");
    assert_string_equal(screen_query(), "");
}

static void a_file_stays_in_focus_when_the_grouping_ends(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("B f B B B");
    assert_string_equal(screen_query(), "transform focus-function=file:item.cpp");
    assert_holds(screen_text(), "70% kept");
    assert_holds(screen_text(), "draw");
}

static void a_root_can_be_dropped_but_not_merged(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("V");
    assert_holds(screen_text(), "pool");
    screen_press("m");
    assert_holds(screen_text(), "the root of a split");
    screen_press("d");
    assert_string_equal(screen_query(), "split-by thread\ntransform drop-function=root:ui");
    assert_holds(screen_text(), "10% kept");
}

static void the_picker_keeps_drops_and_splits_by_labels(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_press("# Space j Space j d");
    assert_string_equal(screen_query(),
                        "label tenant=acme\nlabel tenant=globex\nlabel tenant!=initech");
    assert_holds(screen_text(), "90% kept");
    screen_press("d k Space");
    assert_string_equal(screen_query(), "label tenant=acme");
    screen_press("Enter # V");
    assert_string_equal(screen_query(), "split-by label:tenant\nlabel tenant=globex");
    assert_holds(screen_text(), "30% kept");
}

static void the_colon_line_completes_and_checks_labels(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_send(":label ten\t=ini\t\r");
    assert_string_equal(screen_query(), "label tenant=initech");
    screen_enter(":label tenant=acne");
    assert_holds(screen_text(), "did you mean \"acme\"");
}

static void a_search_says_when_it_matches_nothing(void **state) {
    screen_open(shop(), (struct screen_options){0});
    screen_enter("//^dr.w$/");
    assert_non_null(strstr(screen_cursor(), "draw"));
    screen_enter("//(/");
    assert_holds(screen_text(), "is not a valid pattern");
    screen_enter("&/^raw/");
    assert_holds(screen_text(), "no function, file or library matches \"/^raw/\"");
}

static void the_steps_work_on_two_captures(void **state) {
    screen_open(shop(), (struct screen_options){.baseline = shop()});
    screen_press("*");
    assert_holds(screen_text(), "std::sort [inl]");
    screen_press("O B V d");
    assert_string_equal(
        screen_query(),
        "split-by thread\ntransform drop-function=root:ui\nown-code\ngroup-by file");
    screen_press("Home *");
    assert_holds(screen_text(), "item.cpp");
    assert_holds(screen_text(), "10 to 10");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(own_code_is_a_step_that_can_be_undone),
        TEST(a_path_taken_in_own_code_holds_without_it),
        TEST(library_code_has_its_own_colour),
        TEST(allocations_open_on_own_code_until_the_user_chooses),
        TEST(inlined_calls_are_marked_until_they_are_merged),
        TEST(a_file_stays_in_focus_when_the_grouping_ends),
        TEST(a_root_can_be_dropped_but_not_merged),
        TEST(the_picker_keeps_drops_and_splits_by_labels),
        TEST(the_colon_line_completes_and_checks_labels),
        TEST(a_search_says_when_it_matches_nothing),
        TEST(the_steps_work_on_two_captures),
    };
    return cmocka_run_group_tests_name("tui/views/query_keys", tests, NULL, NULL);
}
