/* A recorder writes a long lock wait in pieces, and a reader must see one wait. */
#include "core/events/locks.h"
#include "importers/formats/ptop/reader.h"
#include "tests/support/lock_profile.h"
#include "tests/support/native.h"

#define STACK "main pthread_mutex_lock gate"

static void add_piece(struct ptop_profile *profile, int64_t start, int64_t end,
                      const char *holder) {
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 0, STACK, start, end);
    if (holder)
        add_lock_marker(profile, PTOP_STILL_WAITING_MARKER, 0, start, end,
                        format_text("{\"holder\":\"%s\"}", holder));
}

/* "COUNT MEAN P50 MAX" of the lock as a function, in milliseconds, and the unfinished waits. */
static char *figures_of(struct ptop_profile *profile) {
    const char *options = "measure lock-wait";
    struct ptop_analysis *analysis = analyse(profile, options);
    const ptop_function_id gate = add_function(profile, (struct function_sketch){"gate", "mutex"});
    const struct ptop_distribution *of_function;
    MUST(ptop_analysis_spans(analysis, &gate, 1, &of_function, &test_error));
    const struct ptop_distribution spans = of_function[gate.i];
    struct ptop_locks locks = {0};
    MUST(ptop_locks_fill(&locks, profile, query_from_text(options),
                         &ptop_analysis_result(analysis)->scope, &test_error));
    assert_int_equal(locks.figures.count, spans.count);
    char *text = format_text("%d %d %d %d, %d unfinished", (int)spans.count,
                             (int)(spans.mean / PTOP_NS_PER_MS), (int)(spans.p50 / PTOP_NS_PER_MS),
                             (int)(spans.max / PTOP_NS_PER_MS), (int)locks.unfinished);
    ptop_locks_free(&locks);
    return text;
}

static void pieces_are_one_wait_also_when_written_again(void **state) {
    struct ptop_profile *written = profile_from_text("main\n");
    for (int64_t start = 0; start < 2750; start += 250)
        add_piece(written, start, start + 250, start < 1000 ? "7" : "8");
    add_piece(written, 2750, 3000, NULL);
    add_piece(written, 3000, 3100, NULL);
    struct ptop_profile *profile = profile_from_native(as_native(written));
    assert_string_equal(figures_of(profile), "2 1550 100 3000, 0 unfinished");
    assert_int_equal(profile->threads.at[0].markers.len, 2);
    assert_string_equal(figures_of(profile_from_native(as_native(profile))),
                        "2 1550 100 3000, 0 unfinished");
}

static void a_wait_grows_while_it_is_followed(void **state) {
    static const struct {
        int64_t start, end;
        const char *holder, *figures;
    } pieces[] = {{0, 200, "7", "1 200 200 200, 1 unfinished"},
                  {200, 400, "7", "1 400 400 400, 1 unfinished"},
                  {400, 400, NULL, "1 400 400 400, 0 unfinished"},
                  {400, 600, "7", "2 300 200 400, 1 unfinished"}};
    struct ptop_profile *written = profile_from_text("main\n"), *profile = empty_profile();
    struct recording *recording = recording_start(written, 0);
    struct ptop_reader *reader;
    MUST(ptop_reader_new(profile, &reader, &test_error));
    for (size_t i = 0, fed = 0; i < PTOP_COUNT(pieces); i++) {
        add_piece(written, pieces[i].start, pieces[i].end, pieces[i].holder);
        MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
        const struct ptop_text file = bytes_of_file(recording->path);
        MUST(ptop_reader_feed(reader, ptop_text_slice(file, fed, file.len), &test_error));
        MUST(ptop_reader_publish(reader, true, &test_error));
        fed = file.len;
        assert_string_equal(figures_of(profile), pieces[i].figures);
    }
    ptop_reader_free(reader);
}

static void a_pool_counts_as_its_waits(void **state) {
    struct ptop_profile *written = profile_from_text("main\n");
    add_piece(written, 0, 18, NULL);
    add_lock_marker(written, PTOP_POOLED_WAITS_MARKER, 0, 0, 18, "{\"count\":9}");
    add_piece(written, 20, 32, NULL);
    assert_string_equal(figures_of(profile_from_native(as_native(written))),
                        "10 3 2 12, 0 unfinished");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(pieces_are_one_wait_also_when_written_again),
        TEST(a_wait_grows_while_it_is_followed),
        TEST(a_pool_counts_as_its_waits),
    };
    return cmocka_run_group_tests_name("native/lock_waits", tests, NULL, NULL);
}
