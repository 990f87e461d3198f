#include <stdlib.h>

#include "importers/load.h"
#include "tests/support/bytes.h"
#include "tests/support/http_server.h"

#define VIEWER "https://profiler.firefox.com"

/* main calls draw at 10 ms and walk at 11 ms; main is the file's function 2. */
static const char published[] =
    "{\"meta\":{\"version\":27,\"preprocessedProfileVersion\":47,\"interval\":1,\"startTime\":0,"
    "\"profilingStartTime\":4,\"categories\":[{\"name\":\"Other\",\"color\":\"grey\"}]},"
    "\"libs\":[],\"threads\":[{\"name\":\"main\",\"pid\":\"1\",\"tid\":1,"
    "\"stringArray\":[\"main\",\"walk\",\"draw\"],"
    "\"resourceTable\":{\"length\":0,\"name\":[],\"lib\":[],\"host\":[],\"type\":[]},"
    "\"funcTable\":{\"length\":3,\"name\":[2,1,0],\"resource\":[-1,-1,-1],"
    "\"isJS\":[false,false,false],\"relevantForJS\":[false,false,false]},"
    "\"frameTable\":{\"length\":3,\"func\":[2,1,0],\"category\":[0,0,0]},"
    "\"stackTable\":{\"length\":3,\"frame\":[0,1,2],\"prefix\":[null,0,0]},"
    "\"samples\":{\"length\":2,\"stack\":[2,1],\"time\":[10,11]}}]}";

/* The server is also the proxy for every other host, so that a mistake cannot reach a real one. */
static struct http_server *start_store(void) {
    struct http_server *server = http_server_start();
    setenv("http_proxy", http_url(server, ""), true);
    setenv("https_proxy", http_url(server, ""), true);
    setenv("no_proxy", "127.0.0.1", true);
    setenv("PTOP_FIREFOX_STORE", http_url(server, "/store"), true);
    return server;
}

static void publish(struct http_server *server, const char *target) {
    http_serve(server, (struct http_reply){.target = target, .body = as_gzip(BYTES(published))});
}

static void release_capture(void *capture) {
    ptop_capture_free(capture);
    free(capture);
}

static const struct ptop_capture *load(const char *source) {
    struct ptop_capture *capture;
    MUST(PTOP_NEW(capture, 1, &test_error));
    own(capture, release_capture);
    MUST(ptop_load(source, &(struct ptop_load_options){0}, capture, &test_error));
    return capture;
}

static void assert_load_fails(const char *source, enum ptop_code code, const char *message_part) {
    struct ptop_capture capture;
    assert_false(ptop_load(source, &(struct ptop_load_options){0}, &capture, &test_error));
    assert_error(code, message_part);
    assert_null(capture.profile);
}

static char *from_url(const char *url, const char *rest) {
    char *link = VIEWER "/from-url/";
    for (; *url; url++)
        link = format_text("%s%%%02x", link, (unsigned char)*url);
    return format_text("%s%s", link, rest);
}

static void a_public_link_opens_with_its_view(void **state) {
    publish(start_store(), "/store/abc123");
    const struct ptop_capture *capture =
        load(VIEWER "/public/abc123/calltree/?range=7m1&thread=0&transforms=mf-2&v=10");
    assert_string_equal(capture->name, "abc123");
    assert_int_equal(capture->profile->warnings.len, 0);
    const struct ptop_query *expected =
        query_from_text("thread 1:1\nrange 1,2\ntransform merge-function=main");
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        assert_true(ptop_query_agree(&capture->query, expected, option));
}

static void an_unfinished_upload_is_waited_for(void **state) {
    struct http_server *server = start_store();
    http_serve(server, (struct http_reply){.target = "/store/abc", .status = 403});
    publish(server, "/store/abc");
    assert_int_equal(load(VIEWER "/public/abc")->profile->threads.len, 1);
    assert_int_equal(http_request_count(server), 2);
}

static void a_from_url_link_fetches_that_url(void **state) {
    struct http_server *server = start_store();
    publish(server, "/ci/a+b.json?run=1");
    const struct ptop_capture *capture =
        load(from_url(http_url(server, "/ci/a+b.json?run=1"), "/flame-graph/?invertCallstack"));
    assert_string_equal(capture->name, "a+b.json");
    assert_true(capture->query.invert);
}

static void a_from_url_link_may_hold_a_space(void **state) {
    struct http_server *server = start_store();
    publish(server, "/my%20runs/a%20b.json?by=c%20d");
    assert_string_equal(load(from_url(http_url(server, "/my runs/a%20b.json?by=c d"), ""))->name,
                        "a%20b.json");
}

static void a_short_link_is_followed_up_to_the_viewer(void **state) {
    struct http_server *server = start_store();
    http_redirect(server, "/short", "/longer");
    http_redirect(server, "/longer", VIEWER "/public/abc/?search=walk&v=17");
    publish(server, "/store/abc");
    assert_string_equal(load(http_url(server, "/short"))->query.search, "walk");
    assert_null(strstr(http_requests(server), "profiler.firefox.com"));
}

static void an_ordinary_url_has_no_view(void **state) {
    struct http_server *server = start_store();
    publish(server, "/public/abc?invertCallstack");
    assert_false(load(http_url(server, "/public/abc?invertCallstack"))->query.invert);
}

static void a_link_without_a_download_is_explained(void **state) {
    struct http_server *server = start_store();
    assert_load_fails(VIEWER "/local/abc/calltree/", PTOP_E_READ, "/local has nothing");
    assert_load_fails(VIEWER "/from-browser/", PTOP_E_READ, "/from-browser has nothing");
    assert_load_fails(VIEWER "/from-file/calltree/", PTOP_E_READ, "/from-file has nothing");
    assert_load_fails(VIEWER, PTOP_E_READ, "has nothing");
    assert_load_fails(VIEWER "/compare/?profiles[]=a", PTOP_E_READ, "two profiles");
    assert_load_fails(VIEWER "/public/", PTOP_E_READ, "does not name a profile");
    assert_load_fails(VIEWER "/public/../", PTOP_E_READ, "does not name a profile");
    assert_int_equal(http_request_count(server), 0);
}

static void a_link_cannot_open_a_local_file(void **state) {
    start_store();
    const char *path = scratch_file(BYTES(published));
    assert_load_fails(from_url(path, ""), PTOP_E_READ, "http or https");
    assert_load_fails(from_url(format_text("file://%s", path), ""), PTOP_E_READ, "http or https");
    assert_load_fails(from_url("-", ""), PTOP_E_READ, "http or https");
    setenv("PTOP_FIREFOX_STORE", path, true);
    assert_load_fails(VIEWER "/public/abc", PTOP_E_ARGUMENTS, "PTOP_FIREFOX_STORE");
}

static void links_that_lead_to_links_end(void **state) {
    struct http_server *server = start_store();
    http_redirect(server, "/store/abc", VIEWER "/public/abc");
    assert_load_fails(VIEWER "/public/abc", PTOP_E_READ, "another link");
}

static void a_zip_is_explained(void **state) {
    struct http_server *server = start_store();
    http_serve(server, (struct http_reply){.target = "/all.zip", .body = BYTES("PK\x03\x04....")});
    assert_load_fails(from_url(http_url(server, "/all.zip"), "/?file=a.json"),
                      PTOP_E_UNKNOWN_FORMAT, "zip archive");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_public_link_opens_with_its_view),
        TEST(an_unfinished_upload_is_waited_for),
        TEST(a_from_url_link_fetches_that_url),
        TEST(a_from_url_link_may_hold_a_space),
        TEST(a_short_link_is_followed_up_to_the_viewer),
        TEST(an_ordinary_url_has_no_view),
        TEST(a_link_without_a_download_is_explained),
        TEST(a_link_cannot_open_a_local_file),
        TEST(links_that_lead_to_links_end),
        TEST(a_zip_is_explained),
    };
    return cmocka_run_group_tests_name("link/link", tests, NULL, NULL);
}
