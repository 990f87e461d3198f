#include <stdlib.h>

#include "tests/support/bytes.h"
#include "tests/support/http_server.h"
#include "tests/support/process.h"

#define TOKEN "--header 'Authorization: Bearer secret' --header 'X-Key: secret too'"
#define BASIC "Authorization: Basic bWU6c2VjcmV0"
#define STACKS "main;walk 3\n"

static struct http_server *serve_stacks(void) {
    struct http_server *server = http_server_start();
    http_serve(server, (struct http_reply){.target = "/p", .body = BYTES(STACKS)});
    return server;
}

static void headers_follow_redirects_on_one_server(void **state) {
    struct http_server *server = serve_stacks();
    http_redirect(server, "/a", http_url(server, "/p"));
    assert_string_equal(output_of("ptop stacks %s " TOKEN, http_url(server, "/a")), STACKS);
    const char *last = strstr(http_requests(server), "GET /p");
    assert_holds(last, "Authorization: Bearer secret\r\n");
    assert_holds(last, "X-Key: secret too\r\n");
}

static void netrc_is_read_for_the_named_host(void **state) {
    struct http_server *server = serve_stacks();
    const char *url = http_url(server, "/p");
    output_of("NETRC=%s ptop stacks %s", file_of("machine example.test login me password secret\n"),
              url);
    assert_lacks(http_requests(server), "Authorization");
    output_of("NETRC=%s ptop stacks %s", file_of("machine 127.0.0.1 login me password secret\n"),
              url);
    assert_holds(http_requests(server), BASIC);
}

static void netrc_is_sought_at_home(void **state) {
    struct http_server *server = serve_stacks();
    const char *home = scratch_path();
    output_of("mkdir %s && cd %s && echo 'default login me password secret' >.netrc && "
              "NETRC= HOME=$PWD ptop stacks %s; rm -r %s",
              home, home, http_url(server, "/p"), home);
    assert_holds(http_requests(server), BASIC);
}

static void nothing_follows_a_redirect_elsewhere_or_comes_back(void **state) {
    const char *const logins[][2] = {{"/dev/null", TOKEN},
                                     {file_of("default login me password secret\n"), ""}};
    for (size_t i = 0; i < PTOP_COUNT(logins); i++) {
        struct http_server *first = serve_stacks(), *second = http_server_start();
        http_redirect(first, "/a", http_url(second, "/b") + strlen("http:"));
        http_redirect(second, "/b", http_url(first, "/p"));
        output_of("NETRC=%s ptop stacks %s %s", logins[i][0], http_url(first, "/a"), logins[i][1]);
        assert_holds(http_requests(first), "Authorization");
        const char *later =
            format_text("%s%s", http_requests(second), strstr(http_requests(first), "GET /p"));
        assert_lacks(later, "Authorization");
        assert_lacks(later, "secret");
    }
}

static void a_server_is_a_scheme_a_host_and_a_port(void **state) {
    static const char *const others[] = {
        "http://a.test/",          "http://a.test:443/",       "https://a.test:444/",
        "https://b.test/",         "https://b.a.test/",        "https://a.test@b.test/",
        "https://b.test#@a.test/", "https://a.test\\@b.test/", "a.test",
    };
    for (size_t i = 0; i < PTOP_COUNT(others); i++)
        assert_false(ptop_is_same_server("https://a.test/p", others[i]));
    assert_true(ptop_is_same_server("https://me:pw@a.test/p", "HTTPS://A.test:443/q?r"));
}

static void a_link_gets_no_credentials(void **state) {
    struct http_server *server = serve_stacks();
    const char *host = http_url(server, "") + strlen("http://");
    output_of(
        "NETRC=%s ptop stacks https://profiler.firefox.com/from-url/http%%3A%%2F%%2F%s%%2Fp " TOKEN,
        file_of("default login me password secret\n"), host);
    assert_holds(http_requests(server), "GET /p");
    assert_lacks(http_requests(server), "Authorization");
}

static void no_error_holds_a_header(void **state) {
    struct http_server *first = http_server_start(), *second = http_server_start();
    http_serve(first, (struct http_reply){.target = "/p", .status = 401});
    http_serve(second, (struct http_reply){.target = "/p", .status = 401});
    http_redirect(first, "/a", http_url(second, "/p"));
    const char *const cases[][3] = {
        {"/p", TOKEN, "--header"},
        {"/a", TOKEN " --json", "Credentials do not follow"},
        {"/p", "--header secret", "name and a colon"},
        {"/p", "--header 'Bearer secret: x'", "name and a colon"},
        {"/p", "--header Authorization: Bearer secret", "no value"},
        {"/p", "--header 'A: secret\r\nB: c'", "line end"},
        {"/p", "--heder='A: secret'", "did you mean --header"},
        {"/p", "'-HA: secret'", "unknown option -H"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const struct outcome outcome =
            shell("ptop stacks %s %s", http_url(first, cases[i][0]), cases[i][1]);
        assert_int_equal(outcome.status, 2);
        assert_holds(outcome.err, cases[i][2]);
        assert_lacks(outcome.err, "secret");
    }
}

static void the_copied_command_lacks_the_headers(void **state) {
    const char *url = http_url(serve_stacks(), "/p");
    struct terminal_session *session = pty_start("exec ptop %s " TOKEN, url);
    pty_await(session, "walk");
    pty_type(session, "y");
    pty_await(session, "without the URL's secrets");
    pty_type(session, "\003");
    const char *shown = pty_finish(session).out;
    assert_lacks(shown, "--header");
    assert_lacks(shown, "Bearer");
}

static void a_server_gets_the_time_to_profile(void **state) {
    static const char *const targets[] = {"/debug/pprof/profile", "/heap?gc=1&seconds=60", "/heap"};
    struct http_server *server = http_server_start();
    for (size_t i = 0; i < PTOP_COUNT(targets); i++) {
        const bool is_hurried = i == 2;
        http_serve(server, (struct http_reply){.target = targets[i],
                                               .body = BYTES(STACKS),
                                               .delay_ms = 900,
                                               .is_silent = is_hurried});
        const struct outcome outcome =
            shell("PTOP_HTTP_TIMEOUT=0.5 ptop stacks '%s' 2>&1", http_url(server, targets[i]));
        assert_holds(outcome.out, is_hurried ? "timed out" : STACKS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(headers_follow_redirects_on_one_server),
        TEST(netrc_is_read_for_the_named_host),
        TEST(netrc_is_sought_at_home),
        TEST(nothing_follows_a_redirect_elsewhere_or_comes_back),
        TEST(a_server_is_a_scheme_a_host_and_a_port),
        TEST(a_link_gets_no_credentials),
        TEST(no_error_holds_a_header),
        TEST(the_copied_command_lacks_the_headers),
        TEST(a_server_gets_the_time_to_profile),
    };
    return cmocka_run_group_tests_name("source/login", tests, NULL, NULL);
}
