#include "record/top/hot_function.h"
#include "tests/support/fixture.h"

enum { PERIOD = 20 * PTOP_NS_PER_MS };

static ptop_stack_id stack_of(const struct ptop_profile *profile, uint32_t sample) {
    return profile->threads.at[0].series.at[0].stack[sample];
}

static const char *telling(const char *diagram) {
    const struct ptop_profile *profile = profile_from_text(diagram);
    return ptop_function_name(
        profile, ptop_stack_function(profile, ptop_telling_call(profile, stack_of(profile, 0))));
}

static void runtime_calls_count_for_their_caller(void **state) {
    assert_string_equal(telling("main\nparse\n"), "parse");
    assert_string_equal(telling("main\nparse\nmemcpy@plt\n"), "parse");
    assert_string_equal(telling("main\nparse\nstd::sort\nmemcpy[lib:libc.so.6]\n"), "parse");
    assert_string_equal(telling("main.main\nruntime.mallocgc\n"), "main.main");
    assert_string_equal(telling("main\ndeflate[lib:libz.so.1]\n"), "deflate");
    assert_string_equal(telling("_start\nqsort[lib:libc.so.6]\ncmp\n"), "cmp");
}

static void an_interpreted_function_comes_before_its_interpreter(void **state) {
    assert_string_equal(telling("main\nouter.js\ninner.js\nsort_list\ncompare\n"), "inner.js");
}

static void unnamed_jit_code_is_not_taken_for_its_runtime(void **state) {
    assert_string_equal(telling("main\ntrampoline\n[unknown][cat:JIT]\n"), "[unknown]");
    assert_string_equal(telling("main\nparse\n[unknown]\n"), "parse");
}

static void the_leaf_is_the_last_resort(void **state) {
    assert_string_equal(telling("runtime.gcDrain\nruntime.scanobject\n"), "runtime.scanobject");
}

static void add(struct ptop_recent_weights *recent, const struct ptop_profile *profile,
                uint32_t sample, int count) {
    for (; count > 0; count--)
        MUST(ptop_recent_weights_add(
            recent, profile,
            &(struct ptop_sample){recent->time + PERIOD, stack_of(profile, sample), PERIOD},
            &test_error));
}

static void the_past_fades_within_a_second(void **state) {
    const struct ptop_profile *profile = profile_from_text("before  after\n");
    struct ptop_recent_weights recent = {0};
    struct ptop_hot_function hot;
    assert_false(ptop_recent_weights_hottest(&recent, profile, PERIOD, &hot));
    add(&recent, profile, 0, 2);
    MUST(ptop_recent_weights_hottest(&recent, profile, PERIOD, &hot));
    assert_true(hot.share == 0);

    add(&recent, profile, 0, 5000);
    add(&recent, profile, 1, 50);
    MUST(ptop_recent_weights_hottest(&recent, profile, PERIOD, &hot));
    assert_string_equal(hot.name, "after");
    assert_in_range(100 * hot.share, 74, 76);

    add(&recent, profile, 1, 500);
    assert_int_equal(recent.entries.len, 1);
    ptop_recent_weights_free(&recent);
}

static void time_without_samples_is_named_only_if_there_is_nothing_else(void **state) {
    const struct ptop_profile *profile = profile_from_text("[unsampled]  work\n");
    struct ptop_recent_weights recent = {0};
    struct ptop_hot_function hot;
    add(&recent, profile, 0, 50);
    MUST(ptop_recent_weights_hottest(&recent, profile, PERIOD, &hot));
    assert_string_equal(hot.name, "[unsampled]");
    add(&recent, profile, 1, 1);
    MUST(ptop_recent_weights_hottest(&recent, profile, PERIOD, &hot));
    assert_string_equal(hot.name, "work");
    assert_true(hot.share < 0.1 && ptop_recent_weights_lack_samples(&recent));
    add(&recent, profile, 1, 50);
    assert_false(ptop_recent_weights_lack_samples(&recent));
    ptop_recent_weights_free(&recent);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(runtime_calls_count_for_their_caller),
        TEST(an_interpreted_function_comes_before_its_interpreter),
        TEST(unnamed_jit_code_is_not_taken_for_its_runtime),
        TEST(the_leaf_is_the_last_resort),
        TEST(the_past_fades_within_a_second),
        TEST(time_without_samples_is_named_only_if_there_is_nothing_else),
    };
    return cmocka_run_group_tests_name("record/top/hot_function", tests, NULL, NULL);
}
