/* A category belongs to a stack: one function may be idle in one sample and busy in the next. */
#include "core/calls/analysis.h"
#include "tests/support/build.h"
#include "tests/support/screen.h"

static void add_leaf(struct ptop_profile *profile, const char *name, const char *category,
                     double weight) {
    const ptop_stack_id root =
        add_call(profile, (ptop_stack_id){0},
                 add_function(profile, (struct function_sketch){.name = "main"}), "Other");
    const ptop_function_id leaf = add_function(profile, (struct function_sketch){.name = name});
    const struct ptop_sample sample = {.stack = add_call(profile, root, leaf, category),
                                       .weight = weight};
    MUST(ptop_series_add_sample(series_of(profile, (ptop_thread_id){0}, (ptop_measure_id){0}),
                                &sample, &test_error));
    ptop_profile_publish(profile);
}

/* poll weighs 1 in the first category, and 9 in the second. */
static struct ptop_profile *polling(const char *first, const char *second) {
    struct ptop_profile *profile = empty_profile();
    add_thread(profile, "main");
    add_measure(profile, "cpu", PTOP_SAMPLES);
    add_leaf(profile, "poll", first, 1);
    add_leaf(profile, "poll", second, 9);
    add_leaf(profile, "draw", "Other", 5);
    return profile;
}

static void release_analysis(void *analysis) {
    ptop_analysis_free(analysis);
}

static struct ptop_analysis *analysis_of(const struct ptop_profile *profile) {
    struct ptop_analysis *analysis;
    MUST(ptop_analysis_new(profile, PTOP_MERGE_BY_FUNCTION, &analysis, &test_error));
    own(analysis, release_analysis);
    MUST(ptop_analysis_run(analysis, query_from_text(""), &test_error));
    return analysis;
}

static double idle_weight(const struct ptop_profile *profile) {
    return ptop_calls_idle_weight(&ptop_analysis_result(analysis_of(profile))->calls);
}

static void the_idle_weight_is_that_of_idle_stacks(void **state) {
    assert_true(idle_weight(polling("Idle", "Other")) == 1);
    assert_true(idle_weight(polling("Other", "Idle")) == 9);
}

static void a_function_is_labelled_by_most_of_its_weight(void **state) {
    const struct ptop_profile *profile = polling("Idle", "Network");
    const struct ptop_function_list *functions;
    MUST(ptop_analysis_functions(analysis_of(profile), &functions, &test_error));
    assert_string_equal(ptop_category_name(profile, functions->at[0].category), "Network");
}

static void the_hot_path_follows_the_weight_that_is_not_idle(void **state) {
    screen_open(polling("Idle", "Other"), (struct screen_options){0});
    assert_holds(screen_cursor(), "poll");
}

static void the_hot_path_avoids_a_call_that_is_mostly_idle(void **state) {
    screen_open(polling("Other", "Idle"), (struct screen_options){0});
    assert_holds(screen_cursor(), "draw");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_idle_weight_is_that_of_idle_stacks),
        TEST(a_function_is_labelled_by_most_of_its_weight),
        TEST(the_hot_path_follows_the_weight_that_is_not_idle),
        TEST(the_hot_path_avoids_a_call_that_is_mostly_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
