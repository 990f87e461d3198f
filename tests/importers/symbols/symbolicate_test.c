#include <inttypes.h>
#include <stdlib.h>

#include "importers/load.h"
#include "tests/support/bytes.h"
#include "tests/support/http_server.h"
#include "tests/support/probed.h"

/* The call is the last instruction of `inner`, so its return address is outside. */
static const char source[] = "static INLINED void inner(void) { tell(); }\n"
                             "APART void outer(void) { inner(); probe(); }\n"
                             "int main(void) { outer(); return 0; }\n";

static const char *breakpad_id(const struct probed *program) {
    const uint8_t *id = program->id.bytes;
    return format_text("%02X%02X%02X%02X%02X%02X%02X%02X%.16s0", id[3], id[2], id[1], id[0], id[5],
                       id[4], id[7], id[6], ptop_build_id_format(&program->id).at + 16);
}

/* One sample: "named" calls "0xa", which is at that address and in the category "Game". */
static const char *samply_file(const char *library, uint64_t address) {
    return file_of(
        format_text("{\"meta\":{\"version\":24,\"preprocessedProfileVersion\":49,\"interval\":1,"
                    "\"startTime\":0,\"categories\":[{\"name\":\"Other\",\"color\":\"grey\"},"
                    "{\"name\":\"Game\",\"color\":\"red\"}]},\"libs\":[{\"name\":\"app\",%s}],"
                    "\"threads\":[{\"name\":\"main\",\"pid\":\"1\",\"tid\":1,"
                    "\"stringArray\":[\"app\",\"named\",\"0xa\"],"
                    "\"resourceTable\":{\"length\":1,\"name\":[0],\"lib\":[0],\"type\":[1]},"
                    "\"funcTable\":{\"length\":2,\"name\":[1,2],\"resource\":[0,0]},"
                    "\"frameTable\":{\"length\":2,\"func\":[0,1],\"category\":[0,1],"
                    "\"address\":[%" PRIu64 ",%" PRIu64 "]},"
                    "\"stackTable\":{\"length\":2,\"frame\":[0,1],\"prefix\":[null,0]},"
                    "\"samples\":{\"length\":1,\"stack\":[1],\"time\":[1]}}]}",
                    library, address, address));
}

static const char *samply_file_of(const struct probed *program, const char *path) {
    return samply_file(format_text("\"path\":\"%s\",\"codeId\":\"%s\"", path,
                                   ptop_build_id_format(&program->id).at),
                       program->returns[0] - 1);
}

static void release_capture(void *capture) {
    ptop_capture_free(capture);
    free(capture);
}

static const struct ptop_profile *load(const char *path) {
    struct ptop_capture *capture;
    MUST(PTOP_NEW(capture, 1, &test_error));
    own(capture, release_capture);
    MUST(ptop_load(path, &(struct ptop_load_options){0}, capture, &test_error));
    return capture->profile;
}

static const char *lacking(const struct ptop_profile *profile) {
    for (uint32_t i = 0; i < profile->facts.len; i++)
        if (strcmp(ptop_string(profile, profile->facts.at[i].label), "No symbols") == 0)
            return ptop_string(profile, profile->facts.at[i].value);
    return "";
}

static void addresses_get_names_and_keep_their_category(void **state) {
    static const char *const compilers[] = {"cc -g -O1 -fPIE -pie", "cc -g -O1 -no-pie"};
    for (size_t i = 0; i < PTOP_COUNT(compilers); i++) {
        const struct probed program = build_probed(compilers[i], source);
        const char *path = samply_file_of(&program, program.path);
        assert_string_equal(output_of("ptop stacks %s", path), "named;outer;inner 1\n");
        assert_string_equal(output_of("ptop stacks %s -t focus-category=Game", path),
                            "outer;inner 1\n");
        assert_string_equal(output_of("ptop stacks %s --no-symbolicate", path), "named;0xa 1\n");
        assert_string_equal(lacking(load(path)), "");
    }
}

static void a_caller_in_a_gecko_file_is_looked_up_at_its_call(void **state) {
    const struct probed program = build_probed("cc -g -O1", source);
    const char *path = file_of(format_text(
        "{\"meta\":{\"version\":27,\"interval\":1,\"startTime\":0,"
        "\"categories\":[{\"name\":\"Other\",\"color\":\"grey\"}]},\"processes\":[],"
        "\"libs\":[{\"name\":\"app\",\"path\":\"%s\",\"breakpadId\":\"%s\",\"start\":1048576,"
        "\"end\":2097152,\"offset\":0}],\"threads\":[{\"name\":\"main\",\"pid\":1,\"tid\":1,"
        "\"stringTable\":[\"0x%" PRIx64 "\",\"label\"],"
        "\"frameTable\":{\"schema\":{\"location\":0},\"data\":[[0],[1]]},"
        "\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[[null,0],[0,1]]},"
        "\"samples\":{\"schema\":{\"stack\":0,\"time\":1},\"data\":[[0,1],[1,2],[null,3]]}}]}",
        program.path, breakpad_id(&program), 1048576 + program.returns[0]));
    assert_string_equal(tree_as_text(load(path), ""), "outer total=2 self=1\n"
                                                      "  inner total=1 self=0\n"
                                                      "    label total=1 self=1\n");
}

static void assert_unnamed(const char *path, const char *advice) {
    const struct outcome outcome = shell("ptop stacks %s", path);
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "named;0xa 1\n");
    assert_holds(outcome.err, "100% of the profile has no name because app lacks symbols");
    assert_holds(outcome.err, advice);
}

static void symbol_directories_are_tried_in_turn(void **state) {
    const struct probed program = build_probed("cc -g -O1", source);
    const struct probed other = build_probed("cc -g -O0", source);
    const char *path = samply_file_of(&program, other.path);
    assert_unnamed(path, "--symbol-dir");
    assert_string_equal(lacking(load(path)), "1 of 1 library: app; see --symbol-dir");
    assert_string_equal(output_of("ptop stacks %s --symbol-dir %s --symbol-dir %s", path,
                                  other.folder, program.folder),
                        "named;outer;inner 1\n");
    const struct outcome refused = shell("ptop stacks %s --symbol-dir %s", path, program.path);
    assert_int_equal(refused.status, 2);
    assert_holds(refused.err, "Not a directory");
}

static void a_library_without_an_id_is_not_guessed_at(void **state) {
    const struct probed program = build_probed("cc -g -O1", source);
    const char *path =
        samply_file(format_text("\"path\":\"%s\"", program.path), program.returns[0]);
    assert_unnamed(path, "no build id");
}

static const char *with_sidecar(const char *sidecar) {
    const char *folder = new_folder();
    output_of("cd %s && cp %s p.json.gz && cp %s p.json.syms.json", folder,
              samply_file("\"breakpadId\":\"0123456789ABCDEF0123456789ABCDEF0\"", 10),
              file_of(sidecar));
    return format_text("%s/p.json.gz", folder);
}

static void a_sidecar_names_its_own_libraries(void **state) {
    const char *path = with_sidecar(
        "{\"string_table\":[\"UNKNOWN\",\"wrong\",\"saved\"],\"data\":["
        "{\"debug_id\":\"ffffffff-89ab-cdef-0123-456789abcdef\","
        "\"symbol_table\":[{\"symbol\":1}],\"known_addresses\":[[10,0]]},"
        "{\"debug_id\":\"01234567-89ab-cdef-0123-456789abcdef\","
        "\"symbol_table\":[{\"symbol\":1},{\"symbol\":2,\"frames\":[{\"function\":1}]}],"
        "\"known_addresses\":[[9,0],null,[11,-1],[10,1]]}]}");
    assert_string_equal(output_of("ptop stacks %s", path), "named;saved 1\n");
}

static void a_damaged_sidecar_is_a_warning(void **state) {
    static const char *const sidecars[] = {"{\"data\":[", "[]"};
    for (size_t i = 0; i < PTOP_COUNT(sidecars); i++) {
        const struct ptop_profile *profile = load(with_sidecar(sidecars[i]));
        assert_int_equal(profile->warnings.len, 2);
        assert_holds(ptop_string(profile, profile->warnings.at[1]), "app lacks symbols");
        assert_holds(ptop_string(profile, profile->warnings.at[0]),
                     "p.json.syms.json was left out");
    }
}

static void the_transforms_of_a_link_keep_their_targets(void **state) {
    const struct probed program = build_probed("cc -g -O1", source);
    struct http_server *server = http_server_start();
    const char *body = output_of("cat %s", samply_file_of(&program, program.path));
    http_serve(server, (struct http_reply){.target = "/store/abc", .body = ptop_text_of(body)});
    /* The server is also the proxy, so that a mistake cannot reach a real host. */
    const char *command = format_text(
        "https_proxy=%s no_proxy=127.0.0.1 PTOP_FIREFOX_STORE=%s ptop stacks 2>/dev/null "
        "'https://profiler.firefox.com/public/abc/calltree/?v=10&thread=0&transforms=",
        http_url(server, ""), http_url(server, "/store"));
    assert_string_equal(output_of("%smf-0'", command), "outer;inner 1\n");
    assert_string_equal(output_of("%sff-1'", command), "0xa 1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(addresses_get_names_and_keep_their_category),
        TEST(a_caller_in_a_gecko_file_is_looked_up_at_its_call),
        TEST(symbol_directories_are_tried_in_turn),
        TEST(a_library_without_an_id_is_not_guessed_at),
        TEST(a_sidecar_names_its_own_libraries),
        TEST(a_damaged_sidecar_is_a_warning),
        TEST(the_transforms_of_a_link_keep_their_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
