#include <stdlib.h>
#include <sys/wait.h>

#include "tests/support/bytes.h"
#include "tests/support/http_server.h"
#include "tests/support/probed.h"

#define DATA "PERFILE2app 1 1.000001: cycles:\n\t10 walk (/a)\n\t20 main (/a)\n"
/* Seeks in its input, as perf does. */
#define PRINTS_WHAT_FOLLOWS_THE_MAGIC "test -f \"$3\" && tail -c +9 \"$3\""

/* A folder whose perf is that script. */
static const char *folder_with_perf(const char *script) {
    const char *folder = new_folder();
    output_of("install -m 755 %s %s/perf", file_of(format_text("#!/bin/sh\n%s\n", script)), folder);
    return folder;
}

static void it_may_be_a_file_a_pipe_a_url_or_compressed(void **state) {
    const char *folder = folder_with_perf(PRINTS_WHAT_FOLLOWS_THE_MAGIC), *temporary = new_folder();
    const char *plain = file_of(DATA), *odd = format_text("%s/-a $(b); c", folder);
    output_of("cp %s '%s'", plain, odd);
    struct http_server *server = http_server_start();
    http_serve(server, (struct http_reply){.target = "/p", .body = as_gzip(BYTES(DATA))});
    const char *const sources[] = {format_text("'%s'", odd), "-", http_url(server, "/p"),
                                   scratch_file(as_zstd(BYTES(DATA)))};
    for (size_t i = 0; i < PTOP_COUNT(sources); i++)
        assert_string_equal(output_of("cat %s | TMPDIR=%s PATH=%s:$PATH ptop stacks %s", plain,
                                      temporary, folder, sources[i]),
                            "main;walk 1\n");
    assert_string_equal(output_of("ls -A %s", temporary), "");
    assert_string_equal(output_of("TMPDIR=/none PATH=%s:$PATH ptop stacks %s", folder, plain),
                        "main;walk 1\n");
    assert_holds(shell("cat %s | TMPDIR=/none ptop stacks", plain).err,
                 "copy the perf.data to /none");
}

static void without_perf_the_message_says_so(void **state) {
    const struct outcome outcome =
        shell("ptop=$(command -v ptop); PATH=%s $ptop stacks %s", new_folder(), file_of(DATA));
    assert_int_equal(outcome.status, 1);
    assert_holds(outcome.err, "is a perf.data, and perf is not installed");
}

static void what_perf_says_is_passed_on(void **state) {
    static const struct {
        const char *ending, *said;
        int status;
    } cases[] = {
        {"echo 'no symbols\n found' >&2", "perf said: no symbols found", 0},
        {"echo 'bad header' >&2; exit 9", "could not convert the perf.data: bad header", 1},
        {"kill -KILL $$", "could not convert the perf.data: Killed", 1},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const char *folder =
            folder_with_perf(format_text(PRINTS_WHAT_FOLLOWS_THE_MAGIC "; %s", cases[i].ending));
        const struct outcome outcome =
            shell("PATH=%s:$PATH ptop summary %s 2>&1", folder, file_of(DATA));
        assert_int_equal(outcome.status, cases[i].status);
        assert_holds(outcome.out, cases[i].said);
    }
}

static void cancelling_ends_perf(void **state) {
    char *path = format_text("%s", getenv("PATH"));
    setenv("PATH", format_text("%s:%s", folder_with_perf("exec sleep 600"), path), 1);
    struct progress_log log = {.cancel_at = 4};
    struct ptop_text content;
    const bool was_read = try_read_source(file_of(DATA), logging_progress(&log), &content);
    setenv("PATH", path, 1);
    assert_false(was_read);
    assert_int_equal(test_error.code, PTOP_E_CANCELLED);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void the_real_perf_is_understood(void **state) {
    const char *folder = new_folder();
    output_of(
        "cc -O0 -x c -o %s/app %s", folder,
        file_of(
            "#include <time.h>\nvoid spin(void) { for (volatile int i = 0; i < 1000000; i++); }\n"
            "int main(void) { while (clock() < CLOCKS_PER_SEC / 10) spin(); }\n"));
    if (shell("cd %s && perf record -N -g -e cpu-clock:u -o - ./app >piped && "
              "perf record -N -g -e cpu-clock:u ./app",
              folder)
            .status != 0)
        skip();
    assert_holds(output_of("ptop stacks %s/perf.data", folder), "main;spin ");
    assert_holds(output_of("cat %s/piped | ptop stacks", folder), "main;spin ");
    assert_string_equal(output_of("perf script -i %s/perf.data 2>/dev/null | ptop stacks", folder),
                        output_of("ptop stacks %s/perf.data", folder));
    assert_int_equal(shell("head -c 100 %s/perf.data | ptop stacks", folder).status, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_may_be_a_file_a_pipe_a_url_or_compressed),
        TEST(without_perf_the_message_says_so),
        TEST(what_perf_says_is_passed_on),
        TEST(cancelling_ends_perf),
        TEST(the_real_perf_is_understood),
    };
    return cmocka_run_group_tests_name("perf/data", tests, NULL, NULL);
}
