#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/recording/trim.h"
#include "importers/load.h"
#include "tests/support/native.h"
#include "tests/support/process.h"

enum { PATIENCE_MS = 20000, FIRST_BYTES = 4096 };

static struct ptop_capture capture;
static int writing_end;

static void release(void *unused) {
    ptop_capture_free(&capture);
    close(writing_end);
}

/* Opens a pipe that holds the first bytes, and gives the others. */
static struct ptop_text follow(struct ptop_text bytes) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    writing_end = ends[1];
    const size_t first = PTOP_MIN(bytes.len, FIRST_BYTES);
    assert_int_equal(write(writing_end, bytes.at, first), first);
    const struct ptop_load_options options = {.follow_memory = PTOP_LEAST_FOLLOW_MIB << 20};
    MUST(ptop_load(format_text("/dev/fd/%d", ends[0]), &options, own(&capture, release),
                   &test_error));
    close(ends[0]);
    return ptop_text_slice(bytes, first, bytes.len);
}

/* Fails if the pipe stays full. */
static void pour(struct ptop_text bytes, void (*take)(struct ptop_follower *)) {
    while (bytes.len && !ptop_follower_has_ended(capture.follower)) {
        struct pollfd watched[] = {{writing_end, POLLOUT},
                                   {ptop_follower_descriptor(capture.follower), POLLIN}};
        assert_true(poll(watched, 2, PATIENCE_MS) > 0);
        const ssize_t count = write(writing_end, bytes.at, bytes.len);
        bytes = ptop_text_slice(bytes, (size_t)PTOP_MAX(count, 0), bytes.len);
        take(capture.follower);
    }
}

static void absorb_all(struct ptop_follower *follower) {
    while (ptop_follower_has_news(follower))
        ptop_follower_absorb(follower);
}

static void absorb_to_the_end(void) {
    while (absorb_all(capture.follower), !ptop_follower_has_ended(capture.follower))
        assert_int_equal(poll(&(struct pollfd){ptop_follower_descriptor(capture.follower), POLLIN},
                              1, PATIENCE_MS),
                         1);
    MUST(ptop_follower_publish(capture.follower, &test_error));
}

/* Each flush brings a function of its own. Long random steps in time compress badly. */
static struct ptop_text record(struct ptop_profile *profile, int flushes, int samples,
                               long longest_step) {
    struct recording *recording = recording_start(profile, 0);
    struct ptop_series *series =
        series_of(profile, add_thread(profile, "main"), add_measure(profile, "cpu", PTOP_SAMPLES));
    struct ptop_sample sample = {.weight = 1};
    for (int flush = 0; flush < flushes; flush++) {
        const struct function_sketch function = {format_text("f%d", flush)};
        sample.stack = add_call(profile, (ptop_stack_id){0}, add_function(profile, function), NULL);
        for (int i = 0; i < samples; i++, sample.time += 1 + random() % longest_step)
            MUST(ptop_series_add_sample(series, &sample, &test_error));
        MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
    }
    MUST(ptop_writer_finish(recording->writer, &test_error));
    ptop_profile_publish(profile);
    return bytes_of_file(recording->path);
}

static void assert_newest_kept(const struct ptop_profile *whole) {
    const struct ptop_profile *kept = capture.profile;
    assert_in_range(kept->completeness.retained, 100000, whole->completeness.retained / 2);
    assert_int_equal(kept->completeness.retained + kept->trimmed.events,
                     whole->completeness.retained);
    assert_int_equal(kept->completeness.status, PTOP_PARTIAL);
    struct ptop_buffer *range = new_buffer();
    MUST(ptop_time_append_ms(range, kept->trimmed.until, &test_error));
    assert_string_equal(tree_as_text(kept, ""),
                        tree_as_text(whole, format_text("range %s,9000000000", range->at)));
}

static void a_stream_in_pieces_reads_as_its_file_does(void **state) {
    struct ptop_profile *whole = empty_profile();
    const struct ptop_text rest = follow(record(whole, 20, 1000, 1 << 28));
    pour(rest, absorb_all);
    absorb_to_the_end();
    assert_int_equal(capture.profile->completeness.status, PTOP_COMPLETE);
    assert_string_equal(tree_as_text(capture.profile, ""), tree_as_text(whole, ""));
}

static void a_pause_lets_the_writer_go_on_and_keeps_the_newest(void **state) {
    enum { FLUSHES = 200, SAMPLES = 5000 };
    struct ptop_profile *whole = empty_profile();
    const struct ptop_text rest = follow(record(whole, FLUSHES, SAMPLES, 1 << 28));
    assert_true(rest.len > 3 << 20); /* more than the pipe and the backlog hold */
    const char *before = profile_as_text(capture.profile);
    pour(rest, ptop_follower_make_room);
    assert_string_equal(profile_as_text(capture.profile), before);

    absorb_to_the_end();
    assert_newest_kept(whole);
}

/* Even samples compress so well that the backlog holds many times what the profile may. */
static void a_backlog_that_would_not_fit_is_leapt_over(void **state) {
    enum { FLUSHES = 300, SAMPLES = 20000 };
    struct ptop_profile *whole = empty_profile();
    const struct ptop_text rest = follow(record(whole, FLUSHES, SAMPLES, 1));
    pour(rest, ptop_follower_make_room);
    unsigned drops = 0;
    for (uint64_t before = 0; !ptop_follower_has_ended(capture.follower);) {
        ptop_follower_absorb(capture.follower);
        drops += capture.profile->trimmed.events != before;
        before = capture.profile->trimmed.events;
    }
    absorb_to_the_end();
    assert_in_range(drops, 1, 15); /* reading all of it takes about 45 */
    assert_newest_kept(whole);
}

static void names_that_fill_the_limit_end_the_following(void **state) {
    pour(follow(record(empty_profile(), 60000, 1, 1)), absorb_all);
    absorb_to_the_end();
    assert_holds(ptop_string(capture.profile, capture.profile->completeness.reason),
                 format_text("reading stopped: %u stacks and ", capture.profile->stacks.len - 1));
    assert_holds(ptop_follower_failure(capture.follower)->message,
                 "names leave no room for events in the --memory-limit of 48 MiB");
}

/* Every sample has a call path of its own, as allocations in a recursive program do. */
static void follow_random_paths(uint32_t stacks) {
    enum { FUNCTIONS = 8, DEPTH = 30, SAMPLES_A_FLUSH = 200 };
    struct ptop_profile *profile = empty_profile();
    struct recording *recording = recording_start(profile, 0);
    struct ptop_series *series =
        series_of(profile, add_thread(profile, "main"), add_measure(profile, "cpu", PTOP_SAMPLES));
    ptop_function_id functions[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++)
        functions[i] = add_function(profile, (struct function_sketch){format_text("f%d", i)});
    for (int64_t time = 0; profile->stacks.len < stacks; time++) {
        struct ptop_sample sample = {.time = time, .weight = 1};
        for (int depth = 0; depth < DEPTH; depth++)
            sample.stack = add_call(profile, sample.stack, functions[random() % FUNCTIONS], NULL);
        MUST(ptop_series_add_sample(series, &sample, &test_error));
        if (time % SAMPLES_A_FLUSH == 0)
            MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
    }
    MUST(ptop_writer_finish(recording->writer, &test_error));
    pour(follow(bytes_of_file(recording->path)), absorb_all);
    absorb_to_the_end();
}

static void stacks_that_fit_the_limit_are_followed_to_the_end(void **state) {
    follow_random_paths(700000);
    assert_null(ptop_follower_failure(capture.follower));
    /* A tree of them all would not fit, so the oldest events have gone. */
    uint32_t in_use;
    MUST(ptop_count_stacks_in_use(capture.profile, &in_use, &test_error));
    assert_in_range(in_use, 10000, 90000);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        TEST(a_stream_in_pieces_reads_as_its_file_does),
        TEST(a_pause_lets_the_writer_go_on_and_keeps_the_newest),
        TEST(a_backlog_that_would_not_fit_is_leapt_over),
        TEST(names_that_fill_the_limit_end_the_following),
        TEST(stacks_that_fit_the_limit_are_followed_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
