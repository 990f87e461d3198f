#include <signal.h>

#include "tests/end_to_end/captures.h"
#include "tests/support/process.h"

static void each_kind_of_bad_source_has_its_status_and_code(void **state) {
    static const struct {
        const char *command;
        int status;
        enum ptop_code code;
    } cases[] = {
        {"ptop summary absent.json", 2, PTOP_E_READ},
        {"ptop summary tests/", 2, PTOP_E_READ},
        {"ptop summary", 2, PTOP_E_EMPTY},
        {"head -c 400 " GAME " | ptop summary", 2, PTOP_E_JSON},
        {"printf '\\037\\213not gzip at all' | ptop summary", 1, PTOP_E_COMPRESSION},
        {"sed 's/\"1.0\"/\"2.0\"/' " GAME " | ptop summary", 1, PTOP_E_INCOMPATIBLE},
        {"sed 's/: 2000}/: 2001}/' " GAME " | ptop summary", 1, PTOP_E_INVALID},
        {"ptop phase " BROWSER " --source app --phase loop", 1, PTOP_E_INCOMPATIBLE},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const struct outcome outcome = shell("%s --json", cases[i].command);
        assert_holds(outcome.err, format_text("\"code\": \"%s\"", ptop_code_name(cases[i].code)));
        assert_int_equal(outcome.status, cases[i].status);
        assert_string_equal(outcome.out, "");
    }
}

static void text_names_the_source_the_place_and_the_remedy(void **state) {
    const char *error = shell("sed 's/: 2000}/: 2001}/' " GAME " | ptop " GAME " -").err;
    assert_holds(error, "ptop: standard input: ");
    assert_holds(error, "\n      side right\n        at /records/0/durationMicros");
    assert_holds(error, "\n  expected ");
    assert_holds(error, "\n      hint ");
}

static void a_capture_without_times_has_no_range_to_select(void **state) {
    static const char *const commands[] = {"stacks", "tree", "convert -o - --to folded"};
    for (size_t i = 0; i < PTOP_COUNT(commands); i++) {
        const struct outcome outcome = shell("echo 'a;b 3' | ptop %s - --range 1,2", commands[i]);
        assert_holds(outcome.err, "standard input: --range needs times");
        assert_int_equal(outcome.status, 2);
    }
    assert_holds(shell("echo 'a;b 3' | ptop stacks --last 1").err, "--last needs times");
}

static void json_is_honoured_after_the_faulty_word(void **state) {
    assert_holds(shell("ptop tree --nonsense --json").err, "\"code\": \"cli-arguments-invalid\"");
}

static void an_error_shows_no_secret_and_no_control_sequence(void **state) {
    const char *error = shell("ptop 'nosuch://ada:secret@127.0.0.1/a.json?key=secret'").err;
    assert_holds(error, "ptop: nosuch://127.0.0.1/a.json: ");
    assert_lacks(error, "secret");
    error = shell("ptop $'a\\033[2J.json'").err;
    assert_holds(error, "a\\x1b[2J.json");
    assert_lacks(error, "\033");
}

static void a_full_disk_is_an_error(void **state) {
    const struct outcome outcome = shell("ptop tree " GAME " >/dev/full");
    assert_int_equal(outcome.status, 2);
    assert_holds(outcome.err, "ptop: cannot write the output: No space left on device");
}

static void a_closed_pipe_ends_it_quietly(void **state) {
    static const char *const dispositions[] = {"-", "''"};
    for (size_t i = 0; i < PTOP_COUNT(dispositions); i++) {
        const struct outcome outcome = shell(
            "exec 3> >(true); wait $!; trap %s PIPE; exec ptop tree " GAME " >&3", dispositions[i]);
        assert_int_equal(outcome.signal, SIGPIPE);
        assert_string_equal(outcome.err, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_bad_source_has_its_status_and_code),
        TEST(text_names_the_source_the_place_and_the_remedy),
        TEST(a_capture_without_times_has_no_range_to_select),
        TEST(json_is_honoured_after_the_faulty_word),
        TEST(an_error_shows_no_secret_and_no_control_sequence),
        TEST(a_full_disk_is_an_error),
        TEST(a_closed_pipe_ends_it_quietly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
