#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/bytes.h"

static void a_file_is_read_whole_at_any_size(void **state) {
    static const size_t sizes[] = {0, 1, 2, 3, 9, 10, 11, 4096, 5 << 20};
    for (size_t i = 0; i < PTOP_COUNT(sizes); i++) {
        struct ptop_text content = random_letters(sizes[i]);
        assert_source_holds(scratch_file(content), content);
    }
}

static void a_missing_file_and_a_folder_are_named(void **state) {
    char *path = scratch_path();
    assert_source_fails(path, PTOP_E_READ, format_text("%s: No such file", path));
    MUST(mkdir(path, 0700) == 0);
    assert_source_fails(path, PTOP_E_READ, format_text("%s: Is a directory", path));
}

static void an_unreadable_file_is_named(void **state) {
    if (geteuid() == 0)
        skip();
    char *path = scratch_file(BYTES("{}"));
    MUST(chmod(path, 0) == 0);
    assert_source_fails(path, PTOP_E_READ, "Permission denied");
}

static void progress_ends_at_the_size_of_the_file(void **state) {
    struct progress_log log = {0};
    struct ptop_text content;
    MUST(try_read_source(scratch_file(random_letters(70000)), logging_progress(&log), &content));
    assert_int_equal(log.done, 70000);
    assert_int_equal(log.total, 70000);
}

static bool write_to_fifo_once(void *context, uint64_t done, uint64_t total) {
    const char **path = context;
    if (!*path)
        return true;
    int writer = open(*path, O_WRONLY);
    *path = NULL;
    struct ptop_text content = as_gzip(BYTES("late"));
    return write(writer, content.at, content.len) > 0 && close(writer) == 0;
}

static void a_fifo_waits_for_its_writer(void **state) {
    const char *path = scratch_path(), *unwritten = path;
    MUST(mkfifo(path, 0600) == 0);
    struct ptop_input_options options = {.progress = {write_to_fifo_once, &unwritten}};
    struct ptop_text content;
    MUST(try_read_source(path, options, &content));
    assert_string_equal(content.at, "late");
}

static void a_silent_fifo_can_be_cancelled(void **state) {
    char *path = scratch_path();
    MUST(mkfifo(path, 0600) == 0);
    struct progress_log log = {.cancel_at = 2};
    struct ptop_text content;
    assert_false(try_read_source(path, logging_progress(&log), &content));
    assert_error(PTOP_E_CANCELLED, "cancelled");
    assert_int_equal(log.total, 0);
}

static int pipe_holding(struct ptop_text content) {
    int ends[2];
    MUST(pipe(ends) == 0);
    MUST(write(ends[1], content.at, content.len) == (ssize_t)content.len);
    close(ends[1]);
    return ends[0];
}

static void a_dash_is_standard_input_which_stays_open(void **state) {
    int reader = pipe_holding(as_zstd(BYTES("piped")));
    MUST(dup2(reader, STDIN_FILENO) == STDIN_FILENO);
    assert_source_holds("-", BYTES("piped"));
    assert_int_not_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
    close(reader);
}

static void process_substitution_works_after_the_writer_has_gone(void **state) {
    int reader = pipe_holding(BYTES("substituted"));
    assert_source_holds(format_text("/dev/fd/%d", reader), BYTES("substituted"));
    close(reader);
}

static void a_title_is_short_and_holds_no_secret(void **state) {
    static const char *const cases[][2] = {
        {"runs/after.json.zst", "after.json.zst"},
        {"after.json", "after.json"},
        {"-", "standard input"},
        {"https://me:secret@host/runs/a.json?token=secret#secret", "a.json"},
        {"https://me:se@cret@host:8080", "host:8080"},
        {"http://me:se/cret@host/", "host"},
        {"https://host/from-url/https%3a%2F%2Fme%3Asecret%40host%2Fa", "from-url"},
        {"https://host/cache/https://me:secret@host", "cache"},
        {"http://[::1]:80/@scope", "@scope"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(format_text("%.*s", PTOP_TEXT_ARG(ptop_input_title(cases[i][0]))),
                            cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_file_is_read_whole_at_any_size),
        TEST(a_missing_file_and_a_folder_are_named),
        TEST(an_unreadable_file_is_named),
        TEST(progress_ends_at_the_size_of_the_file),
        TEST(a_fifo_waits_for_its_writer),
        TEST(a_silent_fifo_can_be_cancelled),
        TEST(a_dash_is_standard_input_which_stays_open),
        TEST(process_substitution_works_after_the_writer_has_gone),
        TEST(a_title_is_short_and_holds_no_secret),
    };
    return cmocka_run_group_tests_name("source/file", tests, NULL, NULL);
}
