#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/model/builder.h"
#include "tests/support/native.h"
#include "tests/support/random_profile.h"

static void assert_same(const struct ptop_profile *read, const struct ptop_profile *written) {
    assert_string_equal(profile_as_text(read), profile_as_text(written));
    const struct ptop_completeness *a = &read->completeness, *b = &written->completeness;
    assert_int_equal(a->status, b->status);
    assert_int_equal(a->retained, b->retained);
    assert_int_equal(a->dropped, b->dropped);
    assert_int_equal(a->first_affected_frame, b->first_affected_frame);
    assert_int_equal(a->last_affected_frame, b->last_affected_frame);
    assert_string_equal(ptop_string(read, a->reason), ptop_string(written, b->reason));
    assert_memory_equal(&read->extent, &written->extent, sizeof read->extent);
}

static void assert_round_trip(struct ptop_profile *profile) {
    ptop_profile_publish(profile);
    assert_same(profile_from_native(as_native(profile)), profile);
}

static struct ptop_profile *whole_specimen(void) {
    struct ptop_profile *profile = empty_profile();
    for (unsigned step = 0; step < SPECIMEN_STEPS; step++)
        specimen_extend(profile, step);
    profile->completeness.retained = profile->phase_log.records.len;
    ptop_profile_publish(profile);
    return profile;
}

static void an_empty_profile_and_a_full_one_come_back(void **state) {
    assert_round_trip(empty_profile());
    assert_round_trip(whole_specimen());
}

static void imported_files_come_back(void **state) {
    static const char *const names[] = {"browser", "game", "overflow"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++) {
        const struct ptop_text json =
            bytes_of_file(format_text("tests/end_to_end/data/%s.json", names[i]));
        struct ptop_profile *profile = try_profile_from_bytes(json.at, json.len);
        MUST(profile);
        assert_round_trip(profile);
        assert_string_equal(tree_as_text(profile_from_native(as_native(profile)), "invert"),
                            tree_as_text(profile, "invert"));
    }
}

static void a_growing_profile_comes_back(void **state) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct random_profile *random = random_profile_new(seed);
        const struct recording *recording = recording_start(random->profile, 0);
        for (int i = 0; i < 5; i++) {
            random_profile_extend(random, 40);
            MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
        }
        MUST(ptop_writer_finish(recording->writer, &test_error));
        assert_same(profile_from_native(bytes_of_file(recording->path)), random->profile);
    }
}

static void emptying_changes_nothing_in_the_file(void **state) {
    assert_same(profile_from_native(specimen_file()), whole_specimen());
}

static void emptying_leaves_no_events_and_frees_quiet_series(void **state) {
    struct ptop_profile *profile = whole_specimen();
    const struct recording *recording = recording_start(profile, 0);
    const struct ptop_thread *thread = &profile->threads.at[0];
    MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_AND_EMPTY, &test_error));
    assert_int_equal(thread->series.at[0].len + thread->series.at[1].len + thread->markers.len +
                         profile->counters.at[0].len + profile->frames.len,
                     0);
    assert_int_equal(profile->payloads.len, empty_profile()->payloads.len);

    const uint64_t size = ptop_writer_size(recording->writer);
    MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_AND_EMPTY, &test_error));
    assert_int_equal(thread->series.at[1].cap + thread->markers.cap, 0);
    assert_int_equal(thread->series.at[1].measure.i, 1);
    assert_int_equal(ptop_writer_size(recording->writer), size);
    assert_int_equal(bytes_of_file(recording->path).len, size);
}

static void tables_longer_than_a_block_and_a_chunk_come_back(void **state) {
    struct ptop_profile *profile = whole_specimen();
    struct random random = {1};
    struct ptop_series *series = &profile->threads.at[0].series.at[0];
    for (int i = 0; i < 100000; i++) {
        const struct ptop_sample sample = {
            random_below(&random, UINT32_MAX) * INT64_C(0x7FFFFFFF), {1 + i / 50000}, i, 0};
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    for (int i = 0; i < 5; i++)
        MUST(ptop_add_fact(profile, "Long", random_letters(700000 + i), &test_error));
    assert_round_trip(profile);
}

static void a_hurried_file_is_larger_and_comes_back(void **state) {
    struct ptop_profile *profile = whole_specimen();
    MUST(ptop_add_fact(profile, "Long", random_letters(100000), &test_error));
    const struct recording *recording = recording_start(profile, 0);
    ptop_writer_hurry(recording->writer, true);
    MUST(ptop_writer_finish(recording->writer, &test_error));
    const struct ptop_text bytes = bytes_of_file(recording->path);
    assert_true(bytes.len > as_native(profile).len);
    assert_same(profile_from_native(bytes), profile);
}

static void numbers_that_are_not_finite_do_not_spoil_the_file(void **state) {
    struct ptop_profile *profile = whole_specimen();
    profile->counters.at[0].value[0] = -INFINITY;
    profile->counters.at[0].value[1] = NAN;
    const struct ptop_profile *read = profile_from_native(as_native(profile));
    assert_int_equal(read->counters.at[0].len, 2);
    assert_true(read->counters.at[0].value[0] == -DBL_MAX && read->counters.at[0].value[1] == 0);
}

static void losses_never_read_as_complete(void **state) {
    struct ptop_profile *profile = empty_profile();
    profile->completeness.dropped = 3;
    assert_int_equal(profile_from_native(as_native(profile))->completeness.status, PTOP_OVERFLOW);
}

static void a_pipe_gets_the_same_bytes_and_a_closed_one_is_an_error(void **state) {
    int ends[2];
    struct ptop_writer *writer;
    char bytes[4096];
    assert_int_equal(pipe(ends), 0);
    MUST(ptop_writer_open(ends[1], whole_specimen(), 0, &writer, &test_error));
    MUST(ptop_writer_finish(writer, &test_error));
    ptop_writer_free(writer);
    const struct ptop_text expected = as_native(whole_specimen());
    assert_int_equal(read(ends[0], bytes, sizeof bytes), expected.len);
    assert_memory_equal(bytes, expected.at, expected.len);

    signal(SIGPIPE, SIG_IGN);
    close(ends[0]);
    assert_false(ptop_writer_open(ends[1], empty_profile(), 0, &writer, &test_error));
    close(ends[1]);
    assert_error(PTOP_E_WRITE, "Broken pipe");
    assert_null(writer);
}

static void a_failed_write_is_final_and_leaves_a_partial_capture(void **state) {
    struct ptop_profile *profile = empty_profile();
    const struct recording *recording = recording_start(profile, 0);
    specimen_extend(profile, 0);
    MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
    const char *first_step = profile_as_text(profile);
    specimen_extend(profile, 1);

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const struct rlimit tight = {ptop_writer_size(recording->writer) + 20, usual.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    const bool flushed = ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(flushed);
    test_error = (struct ptop_error){0};
    assert_false(ptop_writer_finish(recording->writer, &test_error));
    assert_error(PTOP_E_WRITE, "File too large");

    const struct ptop_text bytes = bytes_of_file(recording->path);
    assert_int_equal(bytes.len, tight.rlim_cur);
    assert_int_equal(profile_from_native(bytes)->completeness.status, PTOP_PARTIAL);
    assert_string_equal(profile_as_text(profile_from_native(bytes)), first_step);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_empty_profile_and_a_full_one_come_back),
        TEST(imported_files_come_back),
        TEST(a_growing_profile_comes_back),
        TEST(emptying_changes_nothing_in_the_file),
        TEST(emptying_leaves_no_events_and_frees_quiet_series),
        TEST(tables_longer_than_a_block_and_a_chunk_come_back),
        TEST(a_hurried_file_is_larger_and_comes_back),
        TEST(numbers_that_are_not_finite_do_not_spoil_the_file),
        TEST(losses_never_read_as_complete),
        TEST(a_pipe_gets_the_same_bytes_and_a_closed_one_is_an_error),
        TEST(a_failed_write_is_final_and_leaves_a_partial_capture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
