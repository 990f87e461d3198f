/* What no file of another format can bring about: GPU zones, and numbers at their limits. */
#include "importers/formats/export.h"

#include <float.h>
#include <stdlib.h>

#include "core/extract/extract.h"
#include "tests/support/native.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

/* Gives the bytes, and leaves the first thing that was omitted in *omitted. */
static struct ptop_text written(const struct ptop_profile *source, const char *options,
                                enum ptop_export_format format, const char **omitted) {
    struct ptop_extract extract = {0};
    struct ptop_export_report report = {0};
    const struct ptop_export_options target = {.path = scratch_path(), .format = format};
    const bool ok =
        ptop_extract_add(&extract, source, "source", query_from_text(options), &test_error) &&
        ptop_export(extract.profile, &target, &report, &test_error);
    *omitted = format_text("%s", report.omitted.len ? report.omitted.at[0] : "");
    ptop_export_report_free(&report);
    ptop_extract_free(&extract);
    return ok ? bytes_of_file(target.path) : BYTES("");
}

static struct ptop_profile *profile_with_gpu_zones(void) {
    static const char *const measures[] = {"gpu", "zones"};
    struct ptop_profile *profile = empty_profile();
    const ptop_thread_id thread = add_thread(profile, "main");
    for (size_t i = 0; i < PTOP_COUNT(measures); i++) {
        const ptop_function_id function =
            add_function(profile, (struct function_sketch){i ? "draw" : "shade"});
        const struct ptop_span span = {1000 * (int64_t)i, 5000 - 2000 * (int64_t)i,
                                       add_call(profile, (ptop_stack_id){0}, function, NULL)};
        MUST(ptop_series_add_span(
            series_of(profile, thread, add_measure(profile, measures[i], PTOP_SPANS)), &span,
            &test_error));
    }
    MUST(PTOP_PUSH(&profile->frames, &test_error, (struct ptop_frame){1, {0, 9000}, 9000}));
    ptop_profile_publish(profile);
    return profile;
}

static void gpu_zones_stay_out_of_a_profile_capture(void **state) {
    const struct ptop_profile *source = profile_with_gpu_zones();
    const char *omitted;
    const struct ptop_text bytes = written(source, "", PTOP_EXPORT_CAPTURE, &omitted);
    assert_string_equal(tree_as_text(profile_from_bytes(bytes.at), ""),
                        "draw total=3000 self=3000\n");
    assert_string_equal(omitted, "the measure gpu");
    assert_int_equal(written(source, "measure gpu", PTOP_EXPORT_CAPTURE, &omitted).len, 0);
    assert_error(PTOP_E_INCOMPATIBLE, "needs spans");
}

static void gpu_zones_have_a_track_of_their_own_in_a_trace(void **state) {
    const char *omitted;
    const struct ptop_text bytes =
        written(profile_with_gpu_zones(), "", PTOP_EXPORT_TRACE, &omitted);
    const struct ptop_profile *copy = profile_from_bytes(bytes.at);
    assert_string_equal(tree_as_text(copy, ""), "draw total=3000 self=3000\n");
    assert_string_equal(tree_as_text(copy, "measure gpu"), "shade total=5000 self=5000\n");
}

static struct ptop_profile *profile_at_the_limits(uint64_t seed) {
    static const int64_t times[] = {INT64_MIN, -5000, 0, 1000, 7000, INT64_MAX - 9, INT64_MAX};
    static const int64_t lengths[] = {0, 1, 3000, INT64_MAX};
    static const double weights[] = {0, 1, -1, 1e-320, 1e100, -1e100, 0x1p63};
    struct random random = {seed};
    struct ptop_profile *profile = empty_profile();
    const ptop_thread_id thread = add_thread(profile, "main");
    const ptop_measure_id cpu = add_measure(profile, "cpu", PTOP_SAMPLES);
    const ptop_measure_id zones = add_measure(profile, "zones", PTOP_SPANS);
    ptop_stack_id stack = {0};
    for (uint64_t i = 1; i <= 4; i++) {
        stack = add_call(profile, stack,
                         add_function(profile, (struct function_sketch){i % 2 ? "a" : "b"}), NULL);
        const struct ptop_sample sample = {RANDOM_ITEM(&random, times), stack,
                                           RANDOM_ITEM(&random, weights), FLT_MAX};
        const struct ptop_span span = {RANDOM_ITEM(&random, times), RANDOM_ITEM(&random, lengths),
                                       stack, i > 1 && one_in(&random, 2)};
        const int64_t start = RANDOM_ITEM(&random, times), length = RANDOM_ITEM(&random, lengths);
        const struct ptop_frame frame = {
            seed % 2 ? i : UINT64_MAX - 4 + i, {start, ptop_time_add(start, length)}, length};
        MUST(ptop_series_add_sample(series_of(profile, thread, cpu), &sample, &test_error) &&
             ptop_series_add_span(series_of(profile, thread, zones), &span, &test_error) &&
             PTOP_PUSH(&profile->frames, &test_error, frame));
    }
    ptop_profile_publish(profile);
    return profile;
}

/* All are written, for the sanitizers. Not every format has room for such times and weights. */
static void numbers_at_their_limits_give_files_that_open(void **state) {
    static const char *const queries[] = {"", "measure zones\ntransform merge-function=b",
                                          "measure zones\ninvert"};
    unsigned opened = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        const struct ptop_profile *source = profile_at_the_limits(seed);
        const char *omitted;
        for (enum ptop_export_format format = PTOP_EXPORT_NATIVE; format < PTOP_EXPORT_FORMAT_COUNT;
             format++) {
            const struct ptop_text bytes =
                written(source, queries[seed % PTOP_COUNT(queries)], format, &omitted);
            if (format == PTOP_EXPORT_SVG) {
                assert_lacks(bytes.at, "nan");
                assert_lacks(bytes.at, "inf");
            } else if (bytes.len && format <= PTOP_EXPORT_TRACE && format != PTOP_EXPORT_FIREFOX) {
                MUST(try_profile_from_bytes(bytes.at, bytes.len));
                opened++;
            }
        }
        fixture_teardown(state);
    }
    assert_in_range(opened, 130, UINT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(gpu_zones_stay_out_of_a_profile_capture),
        TEST(gpu_zones_have_a_track_of_their_own_in_a_trace),
        TEST(numbers_at_their_limits_give_files_that_open),
    };
    return cmocka_run_group_tests_name("importers/formats", tests, NULL, NULL);
}
