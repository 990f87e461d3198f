#include "tests/end_to_end/captures.h"
#include "tests/support/http_server.h"
#include "tests/support/process.h"

#define OSC_52 "\033]52;c;"

/* All that the terminal was sent, by a viewer that got these keys. */
static const char *shown(const char *command, const char *keys) {
    struct terminal_session *session = pty_start("%s", command);
    pty_await(session, "help");
    pty_type(session, keys);
    const struct outcome outcome = pty_finish(session);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static const char *copied_in(const char *output) {
    assert_holds(output, OSC_52);
    const char *digits = strstr(output, OSC_52) + strlen(OSC_52);
    return output_of("echo %.*s | base64 -d", (int)strcspn(digits, "\a"), digits);
}

static const char *copied_by(const char *arguments) {
    return copied_in(shown(format_text("ptop %s", arguments), "yqq"));
}

static void remove_folder(void *path) {
    output_of("rm -r %s", (const char *)path);
}

static void the_copy_opens_the_same_view(void **state) {
    const char *command = copied_in(shown("ptop --symbol-dir tests --no-symbolicate " GAME,
                                          ":budget 8\r:search it's $x\r2iyqq"));
    assert_string_equal(command, "ptop " GAME " --no-symbolicate --symbol-dir tests --budget 8 "
                                 "--search 'it'\\''s $x' --invert");
    assert_string_equal(copied_in(shown(command, "yqq")), command);
    for (int length = 1; length <= 3; length++)
        assert_string_equal(copied_by(format_text(GAME " --search %.*s", length, "abc")),
                            format_text("ptop " GAME " --search %.*s", length, "abc"));
}

static void two_captures_are_both_named(void **state) {
    assert_string_equal(copied_by("--mode share " GAME " " OVERFLOW),
                        "ptop " GAME " " OVERFLOW " --mode share");
}

static void tmux_is_asked_to_pass_it_on(void **state) {
    assert_holds(shown("TMUX=yes ptop " GAME, "yqq"), "\a\033Ptmux;\033" OSC_52);
    assert_lacks(shown("ptop " GAME, "yqq"), "Ptmux");
}

static void a_url_loses_its_secrets_and_a_link_its_view(void **state) {
    struct http_server *server = http_server_start();
    const struct ptop_text body = ptop_text_of(output_of("cat " BROWSER));
    http_serve(server, (struct http_reply){.target = "/p?key=secret", .body = body});
    const char *url = http_url(server, "/p"), *place = url + strlen("http://");
    const char *output =
        shown(format_text("ptop --thread '#0' 'http://me:secret@%s?key=secret'", place), "yqq");
    assert_string_equal(copied_in(output), format_text("ptop %s --thread '#0'", url));
    assert_lacks(output, "secret");

    const char *link =
        format_text("'https://profiler.firefox.com/from-url/http%%3A%%2F%%2Fme%%3A"
                    "secret%%40%.*s%%2Fp%%3Fkey%%3Dsecret/calltree/?invertCallstack'",
                    (int)strcspn(place, "/"), place);
    assert_string_equal(copied_by(format_text("--thread '#0' %s", link)),
                        format_text("ptop %s --thread '#0' --invert", url));
}

static void a_link_brings_its_marker_search(void **state) {
    struct http_server *server = http_server_start();
    http_serve(server, (struct http_reply){.target = "/abc",
                                           .body = ptop_text_of(output_of("cat " BROWSER))});
    const char *start = format_text("PTOP_FIREFOX_STORE=%s ptop", http_url(server, ""));
    const char *link = "'https://profiler.firefox.com/public/abc/?markerSearch=no%2Bsuch'";
    assert_holds(output_of("%s markers %s --json | tr -d ' \\n'", start, link), "\"markers\":[]");
    assert_lacks(output_of("%s markers %s --search Tick --json | tr -d ' \\n'", start, link),
                 "\"markers\":[]");
    struct terminal_session *session = pty_start("%s %s", start, link);
    pty_await(session, "help");
    pty_type(session, "6");
    pty_await(session, "no+such");
    pty_type(session, "q");
    assert_int_equal(pty_finish(session).status, 0);
}

static void the_config_is_found_and_never_stops_the_viewer(void **state) {
    const char *home = own(format_text("%s.d", file_of("")), remove_folder);
    output_of(
        "mkdir %s && cd $_ && mkdir -p .config/ptop xdg/ptop odd/ptop/config pipe/ptop && "
        "mkfifo pipe/ptop/config && printf 'key quit Z\\nx\\ny\\033[2J' >.config/ptop/config && "
        "echo key quit X >xdg/ptop/config",
        home);
    const char *output = shown(format_text("XDG_CONFIG_HOME= HOME=%s ptop " GAME, home), "Z");
    assert_holds(output, format_text("ptop: %s/.config/ptop/config:3: a line starts", home));
    assert_holds(output, "y\\x1b[2J");
    const char *start = format_text("HOME=%s XDG_CONFIG_HOME=%s", home, home);
    assert_lacks(shown(format_text("%s/xdg ptop " GAME, start), "X"), "config");
    assert_holds(shown(format_text("%s/odd ptop " GAME, start), "q"), "config: cannot be read");
    assert_lacks(shown(format_text("%s/pipe ptop " GAME, start), "q"), "config");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_copy_opens_the_same_view),    TEST(two_captures_are_both_named),
        TEST(tmux_is_asked_to_pass_it_on),     TEST(a_url_loses_its_secrets_and_a_link_its_view),
        TEST(a_link_brings_its_marker_search), TEST(the_config_is_found_and_never_stops_the_viewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
