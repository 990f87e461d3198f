#include "core/calls/thread_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tests/support/build.h"
#include "tests/support/random_profile.h"

/* Returns how many threads kept some of their weight, but not all. */
static unsigned check(const struct ptop_profile *profile, const char *options) {
    struct ptop_thread_table table;
    MUST(ptop_thread_table_build(ptop_analysis_result(analyse(profile, options)),
                                 query_from_text(options), UINT64_MAX, &table, &test_error));
    own(table.at, free);
    assert_int_equal(table.len, RANDOM_THREADS);
    unsigned partly_kept = 0;
    for (uint32_t i = 0; i < table.len; i++) {
        const char *alone = format_text("%s\nthread #%" PRIu32, options, i);
        const double expected = ptop_analysis_result(analyse(profile, alone))->weight;
        if (table.at[i].kept != expected)
            fail_msg("%s: kept %g, not %g", alone, table.at[i].kept, expected);
        partly_kept += expected > 0 && expected < table.at[i].load.weight;
    }
    return partly_kept;
}

static void a_thread_keeps_what_the_query_keeps_of_it_alone(void **state) {
    static const char *const measures[] = {"cpu", "zones"};
    static const char *const options[] = {
        "range 7,31", "hide-idle", "transform drop-function=", "transform focus-self=", "search "};
    for (size_t option = 0; option < PTOP_COUNT(options); option++) {
        unsigned partly_kept = 0;
        for (uint64_t seed = 1; seed <= 20; seed++) {
            struct random_profile *source = random_profile_new(seed);
            random_profile_extend(source, 60);
            const char *name =
                option < 2 ? "" : ptop_function_name(source->profile, source->functions.at[0]);
            for (size_t i = 0; i < PTOP_COUNT(measures); i++)
                partly_kept += check(source->profile, format_text("measure %s\n%s%s", measures[i],
                                                                  options[option], name));
        }
        assert_true(partly_kept > 0);
    }
}

/* Of a thread with one sample of 7 in "cpu", and one of 9 in "wall". */
static double cpu_time_in(const char *options, enum ptop_unit unit) {
    struct ptop_profile *profile = empty_profile();
    const ptop_thread_id thread = add_thread(profile, "main");
    const ptop_stack_id stack = add_call(
        profile, (ptop_stack_id){0}, add_function(profile, (struct function_sketch){"f"}), NULL);
    for (int i = 0; i < 2; i++) {
        ptop_measure_id measure;
        MUST(ptop_intern_measure(profile, i ? "wall" : "cpu", (struct ptop_measure){.unit = unit},
                                 &measure, &test_error));
        MUST(ptop_series_add_sample(series_of(profile, thread, measure),
                                    &(struct ptop_sample){.stack = stack, .weight = i ? 9 : 7},
                                    &test_error));
    }
    ptop_profile_publish(profile);
    struct ptop_thread_table table;
    MUST(ptop_thread_table_build(ptop_analysis_result(analyse(profile, options)),
                                 query_from_text(options), UINT64_MAX, &table, &test_error));
    own(table.at, free);
    return table.at[0].cpu_time;
}

static void cpu_time_comes_from_the_cpu_measure_if_that_is_a_time(void **state) {
    assert_true(cpu_time_in("measure cpu", PTOP_UNIT_NANOSECONDS) == 7);
    assert_true(cpu_time_in("measure wall", PTOP_UNIT_NANOSECONDS) == 7);
    assert_true(cpu_time_in("measure cpu", PTOP_UNIT_SAMPLES) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_thread_keeps_what_the_query_keeps_of_it_alone),
                                       TEST(cpu_time_comes_from_the_cpu_measure_if_that_is_a_time)};
    return cmocka_run_group_tests_name("core/calls/thread_table", tests, NULL, NULL);
}
