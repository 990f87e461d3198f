#include <stdlib.h>

#include "tests/support/bytes.h"
#include "tests/support/http_server.h"

static char *serve_one(struct http_reply reply) {
    struct http_server *server = http_server_start();
    reply.target = "/p";
    http_serve(server, reply);
    return http_url(server, "/p");
}

static char *with_credentials(const char *url, const char *credentials) {
    return format_text("http://%s@%s", credentials, url + strlen("http://"));
}

static void a_body_larger_than_the_buffer_arrives_whole(void **state) {
    struct ptop_text body = random_letters(9 << 20), content;
    struct progress_log log = {0};
    MUST(try_read_source(serve_one((struct http_reply){.body = body}), logging_progress(&log),
                         &content));
    assert_true(ptop_text_equal(content, body));
    assert_int_equal(log.done, body.len);
    assert_int_equal(log.total, body.len);
}

static void a_body_is_fetched_only_as_it_is_read(void **state) {
    struct progress_log log = {0};
    struct ptop_input_options options = logging_progress(&log);
    struct ptop_input input;
    MUST(ptop_input_open(serve_one((struct http_reply){.body = random_letters(9 << 20)}), &options,
                         &input, &test_error));
    ptop_input_close(&input);
    assert_in_range(log.done, 1, 2 << 20);
}

static void an_empty_body_is_an_empty_stream(void **state) {
    assert_source_holds(serve_one((struct http_reply){0}), BYTES(""));
}

static void content_encodings_are_undone(void **state) {
    struct ptop_text plain = random_letters(3 << 20);
    const struct http_reply replies[] = {
        {.body = as_zstd(plain)},
        {.headers = "Content-Encoding: gzip\r\n", .body = as_gzip(plain)},
        {.headers = "content-encoding: GZIP\r\n", .body = as_gzip(as_zstd(plain))},
        {.headers = "Content-Encoding: zstd\r\n", .body = as_zstd(plain)},
        {.headers = "Content-Encoding: deflate\r\n", .body = as_deflate(plain)},
    };
    for (size_t i = 0; i < PTOP_COUNT(replies); i++)
        assert_source_holds(serve_one(replies[i]), plain);
    assert_source_fails(
        serve_one((struct http_reply){.headers = "Content-Encoding: odd\r\n", .body = BYTES("x")}),
        PTOP_E_READ, "encoding");
}

static void redirects_are_followed_without_carrying_credentials_away(void **state) {
    struct http_server *first = http_server_start(), *second = http_server_start();
    http_redirect(first, "/runs/a", "b?x=1");
    http_redirect(first, "/runs/b?x=1", http_url(second, "/c"));
    http_serve(second, (struct http_reply){.target = "/c", .body = BYTES("found")});
    assert_source_holds(with_credentials(http_url(first, "/runs/a"), "me:secret"), BYTES("found"));
    assert_non_null(strstr(http_requests(first), "Authorization: Basic bWU6c2VjcmV0"));
    assert_null(strstr(http_requests(second), "Authorization"));
}

static void a_redirect_loop_ends(void **state) {
    struct http_server *server = http_server_start();
    http_redirect(server, "/a", "/a");
    assert_source_fails(http_url(server, "/a"), PTOP_E_READ, "too many redirects");
    assert_int_equal(http_request_count(server), PTOP_MAX_REDIRECTS + 1);
}

static void only_http_and_https_are_read(void **state) {
    struct http_server *server = http_server_start();
    char *file_url = format_text("file://%s", scratch_file(BYTES("private")));
    http_redirect(server, "/a", file_url);
    assert_source_fails(http_url(server, "/a"), PTOP_E_READ, "redirects to a \"file:\" URL");
    assert_source_fails(file_url, PTOP_E_READ, "\"file:\" URL");
    assert_source_fails(format_text("ftp%s", http_url(server, "/a") + strlen("http")), PTOP_E_READ,
                        "\"ftp:\" URL");
    assert_int_equal(http_request_count(server), 1);
}

static void a_status_is_explained(void **state) {
    static const struct {
        int status;
        const char *message;
    } cases[] = {
        {401, "HTTP 401, authentication"},
        {403, "HTTP 403, access is forbidden"},
        {404, "HTTP 404, not found"},
        {503, "HTTP 503, the server failed"},
        {418, "HTTP 418"},
        {302, "HTTP 302, a redirect without a target"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_source_fails(
            serve_one((struct http_reply){.status = cases[i].status, .body = BYTES("<html>")}),
            PTOP_E_READ, cases[i].message);
}

static const char *message_of(struct http_reply reply) {
    assert_source_fails(serve_one(reply), PTOP_E_READ, "HTTP");
    return strstr(test_error.message, "HTTP");
}

static void the_text_of_an_error_is_shown_on_one_short_line(void **state) {
    assert_string_equal(
        message_of(
            (struct http_reply){.status = 500, .body = BYTES("cpu profiling\nalready in use\n")}),
        "HTTP 500, the server failed; the server says: cpu profiling already in use");
    const char *cut = message_of((struct http_reply){.status = 400, .body = random_letters(99999)});
    assert_in_range(strlen(cut), 300, 400);
    assert_string_equal(cut + strlen(cut) - 3, "...");
    const struct ptop_text others[] = {BYTES("\n<html>"), as_gzip(BYTES("why")), BYTES("")};
    for (size_t i = 0; i < PTOP_COUNT(others); i++)
        assert_string_equal(message_of((struct http_reply){.status = 404, .body = others[i]}),
                            "HTTP 404, not found");
}

static void an_error_that_repeats_a_secret_is_not_shown(void **state) {
    struct http_server *server = http_server_start();
    const char *const targets[] = {"/p", "/p?key=hunter22", "/p?seconds=30"};
    for (size_t i = 0; i < PTOP_COUNT(targets); i++)
        http_serve(server, (struct http_reply){.target = targets[i],
                                               .status = 400,
                                               .body = BYTES("30 seconds, hunter22")});
    assert_source_fails(http_url(server, targets[2]), PTOP_E_READ, "30 seconds");
    const char *const header = "Authorization: Bearer hunter22";
    const struct ptop_input_options options[] = {
        {.http.login = {&header, 1}}, {.http.login = {0}}, {.http.login = {0}}};
    const char *const urls[] = {http_url(server, "/p"), http_url(server, targets[1]),
                                with_credentials(http_url(server, "/p"), "me:hunter22")};
    for (size_t i = 0; i < PTOP_COUNT(urls); i++) {
        struct ptop_text content;
        assert_false(try_read_source(urls[i], options[i], &content));
        assert_string_equal(strstr(test_error.message, "HTTP"),
                            "HTTP 400, the request was not served");
    }
}

static void a_forbidden_url_is_asked_for_as_often_as_the_policy_says(void **state) {
    struct http_server *server = http_server_start();
    http_serve(server, (struct http_reply){.target = "/p", .status = 403});
    struct ptop_input_options options = {.http.forbidden_retries = 3};
    struct ptop_text content;
    assert_false(try_read_source(http_url(server, "/p"), options, &content));
    assert_error(PTOP_E_READ, "HTTP 403");
    assert_int_equal(http_request_count(server), 4);
}

static void a_body_that_is_cut_short_is_an_error(void **state) {
    assert_source_fails(
        serve_one((struct http_reply){.body = random_letters(5000), .missing_bytes = 1}),
        PTOP_E_READ, "cut short after 5000 bytes");
}

static void a_refused_connection_is_explained(void **state) {
    assert_source_fails(http_refusing_url(), PTOP_E_READ, "cannot fetch http://127.0.0.1:");
    assert_non_null(strstr(test_error.hint, "is running"));
}

static void a_server_without_tls_is_explained(void **state) {
    char *url = format_text("https%s", serve_one((struct http_reply){0}) + strlen("http"));
    assert_source_fails(url, PTOP_E_READ, "cannot fetch https://");
    assert_non_null(strstr(test_error.hint, "TLS"));
}

static const struct http_reply silences[] = {
    {.is_silent = true},
    {.body = {"the first bytes", 15}, .missing_bytes = 10, .stalls = true},
};

static void silence_times_out(void **state) {
    for (size_t i = 0; i < PTOP_COUNT(silences); i++) {
        char *url = serve_one(silences[i]);
        setenv("PTOP_HTTP_TIMEOUT", "0.05", true);
        assert_source_fails(url, PTOP_E_READ, url);
        assert_non_null(strstr(test_error.hint, "PTOP_HTTP_TIMEOUT"));
    }
}

static void silence_can_be_cancelled(void **state) {
    for (size_t i = 0; i < PTOP_COUNT(silences); i++) {
        struct progress_log log = {.cancel_at = 6};
        struct ptop_text content;
        assert_false(try_read_source(serve_one(silences[i]), logging_progress(&log), &content));
        assert_error(PTOP_E_CANCELLED, "cancelled");
    }
}

static void a_wrong_time_out_is_refused(void **state) {
    char *url = serve_one((struct http_reply){0});
    static const char *const values[] = {"soon", "0", "-1"};
    for (size_t i = 0; i < PTOP_COUNT(values); i++) {
        setenv("PTOP_HTTP_TIMEOUT", values[i], true);
        assert_source_fails(url, PTOP_E_ARGUMENTS, "PTOP_HTTP_TIMEOUT");
    }
}

static void the_proxy_variables_are_honoured(void **state) {
    struct http_server *proxy = http_server_start(), *origin = http_server_start();
    char *url = http_url(origin, "/p");
    http_serve(proxy, (struct http_reply){.target = url, .body = BYTES("proxied")});
    http_serve(origin, (struct http_reply){.target = "/p", .body = BYTES("direct")});
    setenv("http_proxy", http_url(proxy, ""), true);
    assert_source_holds(url, BYTES("proxied"));
    setenv("no_proxy", "127.0.0.1", true);
    assert_source_holds(url, BYTES("direct"));
}

static void no_message_holds_a_secret(void **state) {
    const char *urls[] = {
        with_credentials(format_text("%s?key=secret", serve_one((struct http_reply){0})), "secret"),
        with_credentials(http_refusing_url(), "me:secret"),
        with_credentials(serve_one((struct http_reply){.missing_bytes = 1}), "me:secret"),
        "ftp://me:secret@127.0.0.1/",
    };
    for (size_t i = 0; i < PTOP_COUNT(urls); i++) {
        assert_source_fails(urls[i], PTOP_E_READ, "");
        assert_null(strstr(test_error.message, "secret"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_body_larger_than_the_buffer_arrives_whole),
        TEST(a_body_is_fetched_only_as_it_is_read),
        TEST(an_empty_body_is_an_empty_stream),
        TEST(content_encodings_are_undone),
        TEST(redirects_are_followed_without_carrying_credentials_away),
        TEST(a_redirect_loop_ends),
        TEST(only_http_and_https_are_read),
        TEST(a_status_is_explained),
        TEST(the_text_of_an_error_is_shown_on_one_short_line),
        TEST(an_error_that_repeats_a_secret_is_not_shown),
        TEST(a_forbidden_url_is_asked_for_as_often_as_the_policy_says),
        TEST(a_body_that_is_cut_short_is_an_error),
        TEST(a_refused_connection_is_explained),
        TEST(a_server_without_tls_is_explained),
        TEST(silence_times_out),
        TEST(silence_can_be_cancelled),
        TEST(a_wrong_time_out_is_refused),
        TEST(the_proxy_variables_are_honoured),
        TEST(no_message_holds_a_secret),
    };
    return cmocka_run_group_tests_name("source/http", tests, NULL, NULL);
}
