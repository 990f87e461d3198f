#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/end_to_end/captures.h"
#include "tests/support/process.h"

#define ERASE_LINE "\r\033[K"

/* A source that stays silent until the test feeds it. */
static const char *stalled_pipe(void) {
    const char *path = file_of("");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(mkfifo(path, S_IRUSR | S_IWUSR), 0);
    return path;
}

static void no_source_on_a_terminal_prints_help(void **state) {
    assert_holds(pty_finish(pty_start("ptop --invert")).out, "Commands:");
    assert_holds(pty_finish(pty_start("ptop tree")).out, "Usage: ptop tree");
}

static void a_slow_load_shows_progress_and_erases_it(void **state) {
    const char *pipe = stalled_pipe();
    struct terminal_session *session = pty_start("exec ptop validate %s", pipe);
    const int writer = open(pipe, O_WRONLY | O_CLOEXEC);
    pty_await(session, "Loading");
    output_of("cat " GAME " >%s", pipe);
    close(writer);
    const struct outcome outcome = pty_finish(session);
    assert_int_equal(outcome.status, 0);
    assert_holds(outcome.out, ERASE_LINE "Valid");
}

static void a_slow_load_writes_nothing_to_a_log(void **state) {
    const char *pipe = stalled_pipe(), *other_pipe = stalled_pipe(), *log = file_of("");
    struct terminal_session *logged = pty_start("exec ptop validate %s 2>%s", pipe, log);
    const int writer = open(pipe, O_WRONLY | O_CLOEXEC);
    /* Once a later load shows its progress, this one has waited long enough to do so too. */
    struct terminal_session *later = pty_start("exec ptop validate %s", other_pipe);
    const int other_writer = open(other_pipe, O_WRONLY | O_CLOEXEC);
    pty_await(later, "Loading");
    close(other_writer);
    output_of("cat " GAME " >%s", pipe);
    close(writer);
    assert_holds(pty_finish(logged).out, "Valid");
    assert_string_equal(output_of("cat %s", log), "");
}

static void ctrl_c_erases_the_bar_and_kills(void **state) {
    const char *pipe = stalled_pipe();
    struct terminal_session *session = pty_start("exec ptop %s", pipe);
    const int writer = open(pipe, O_WRONLY | O_CLOEXEC);
    pty_await(session, "Loading");
    pty_type(session, "\003");
    const struct outcome outcome = pty_finish(session);
    close(writer);
    assert_int_equal(outcome.signal, SIGINT);
    assert_holds(outcome.out, ERASE_LINE);
}

static void a_terminal_without_utf8_gets_ascii(void **state) {
    const char *shown = pty_finish(pty_start("LC_ALL=C ptop stacks " BROWSER)).out;
    assert_holds(shown, "na\\u00efve\\U0001f422");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_source_on_a_terminal_prints_help), TEST(a_slow_load_shows_progress_and_erases_it),
        TEST(a_slow_load_writes_nothing_to_a_log), TEST(ctrl_c_erases_the_bar_and_kills),
        TEST(a_terminal_without_utf8_gets_ascii),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
