#include <dlfcn.h>
#include <stdlib.h>

#include "tests/support/bytes.h"
#include "tests/support/http_server.h"
#include "tests/support/probed.h"

#define NAMED "work app.c:1@1"
#define STRIPPED "app+0x"

static const char source[] = "static APART void work(void) { probe(); }\n"
                             "int main(void) { work(); }\n";

/* Leaves the debug file in the program's folder, as "saved". */
static struct probed build_stripped(void) {
    const struct probed program = build_probed("cc -g", source);
    output_of("cd %s && objcopy --only-keep-debug app saved && strip app", program.folder);
    assert_holds(probe_as_text(&program, 0, NULL), STRIPPED);
    return program;
}

static struct ptop_text bytes_of(const char *path) {
    struct ptop_text bytes;
    MUST(try_read_source(path, (struct ptop_input_options){0}, &bytes));
    return bytes;
}

static void a_debug_file_is_found_by_build_id(void **state) {
    struct probed program = build_stripped();
    const char *store = new_folder();
    const struct ptop_build_id_text hex = ptop_build_id_format(&program.id);
    output_of("cd %s && mkdir -p .build-id/%.2s && mv %s/saved .build-id/%.2s/%s.debug", store,
              hex.at, program.folder, hex.at, hex.at + 2);
    assert_string_equal(probe_as_text(&program, 0, store), NAMED);
    output_of("rm %s", program.path);
    assert_string_equal(probe_as_text(&program, 0, store), NAMED);
    program.id.len = 16;
    program.id.is_breakpad = true;
    assert_string_equal(probe_as_text(&program, 0, store), NAMED);
}

static void a_debug_link_is_followed_only_to_the_right_file(void **state) {
    struct probed program = build_stripped();
    const struct probed other = build_probed("cc -g -O1", source);
    output_of("cd %s && objcopy --add-gnu-debuglink=saved app && mkdir .debug && mv saved .debug "
              "&& cp %s saved",
              program.folder, other.path);
    assert_string_equal(probe_as_text(&program, 0, NULL), NAMED);
    /* Without a build id, the link's checksum decides. */
    output_of("objcopy -R .note.gnu.build-id %s 2>&1", program.path);
    program.id.len = 0;
    assert_string_equal(probe_as_text(&program, 0, NULL), NAMED);
    output_of("rm %s/.debug/saved", program.folder);
    assert_holds(probe_as_text(&program, 0, NULL), STRIPPED);
}

static void what_dwz_shared_is_read_or_done_without(void **state) {
    const struct probed program = build_probed("cc -gdwarf-4", source);
    output_of("cd %s && cp app twin && dwz -m common app twin", program.folder);
    assert_string_equal(probe_as_text(&program, 0, NULL), NAMED);
    output_of("cd %s && rm common && mkfifo common", program.folder);
    assert_string_equal(probe_as_text(&program, 0, NULL), "work");
}

static void debuginfod_is_asked_only_when_it_is_set_up(void **state) {
    if (!dlopen("libdebuginfod.so.1", RTLD_NOW))
        skip();
    struct http_server *server = http_server_start();
    const struct probed program = build_stripped();
    const struct ptop_build_id_text hex = ptop_build_id_format(&program.id);
    http_serve(server,
               (struct http_reply){.target = format_text("/buildid/%s/debuginfo", hex.at),
                                   .body = bytes_of(format_text("%s/saved", program.folder))});
    setenv("DEBUGINFOD_CACHE_PATH", new_folder(), true);
    setenv("DEBUGINFOD_URLS", http_url(server, "/"), true);
    assert_string_equal(probe_as_text(&program, 0, NULL), NAMED);
    assert_int_equal(http_request_count(server), 1);
    unsetenv("DEBUGINFOD_URLS");
    assert_holds(probe_as_text(&program, 0, NULL), STRIPPED);
}

static void another_build_is_never_used(void **state) {
    const struct probed program = build_probed("cc -g", source);
    const struct probed other = build_probed("cc -g -O1", source);
    struct ptop_symbols *symbols = new_symbols(program.folder);
    struct ptop_binary *binary = open_binary(symbols, program.path, NULL);
    assert_non_null(binary);
    assert_ptr_equal(open_binary(symbols, program.path, &program.id), binary);
    assert_null(open_binary(symbols, program.path, &other.id));
}

static void a_binary_outlives_being_overwritten(void **state) {
    const struct probed program = build_probed("cc -g", source);
    struct ptop_symbols *symbols = new_symbols(NULL);
    struct ptop_binary *binary = open_binary(symbols, program.path, NULL);
    output_of(": >%s", program.path);
    assert_string_equal(chain_as_text(binary, program.returns[0] - 1), NAMED);
    assert_null(open_binary(symbols, program.path, NULL));
    assert_ptr_equal(open_binary(symbols, program.path, &program.id), binary);
}

static void only_regular_elf_files_open(void **state) {
    const char *folder = new_folder();
    output_of("cd %s && mkfifo fifo && mkdir folder && : >empty && seq 99 >text && ln -s loop loop",
              folder);
    static const char *const names[] = {"fifo", "folder", "empty", "text", "loop", "missing"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++)
        assert_null(open_binary(new_symbols(NULL), format_text("%s/%s", folder, names[i]), NULL));
}

static struct ptop_binary *open_image(struct ptop_text image) {
    struct ptop_binary *binary;
    MUST(ptop_symbols_open_image(new_symbols(NULL), "image", image, &binary, &test_error));
    return binary;
}

static void an_image_in_memory_has_names_and_unwind_tables(void **state) {
    const struct probed program = build_probed("cc -g -fno-asynchronous-unwind-tables", source);
    struct ptop_binary *binary = open_image(bytes_of(program.path));
    assert_string_equal(chain_as_text(binary, program.returns[0] - 1), NAMED);
    assert_true(ptop_build_id_matches(ptop_binary_build_id(binary), &program.id));
    assert_non_null(ptop_binary_eh_frame(binary));
    uint64_t address;
    assert_false(ptop_binary_address_of_offset(binary, UINT32_MAX, &address));
    assert_true(ptop_binary_address_of_offset(binary, 0, &address));
    Dwarf_Frame *frame;
    assert_int_equal(
        dwarf_cfi_addrframe(ptop_binary_debug_frame(binary), address + program.returns[0], &frame),
        0);
    free(frame);
}

static void damage_costs_names_at_worst(void **state) {
    const struct probed program = build_probed("cc -g", source);
    const struct ptop_text whole = bytes_of(program.path);
    unsigned named = 0, changed = 0;
    for (size_t at = 0; at < whole.len; at += 29) {
        struct ptop_buffer *image = new_buffer();
        MUST(ptop_buffer_append(image, whole, &test_error));
        memset(image->at + at, 0xff, PTOP_MIN(4, whole.len - at));
        for (size_t len = at; len <= whole.len; len += whole.len - at) {
            struct ptop_binary *binary = open_image((struct ptop_text){image->at, len});
            if (binary && strcmp(chain_as_text(binary, program.returns[0] - 1), NAMED) == 0)
                named++;
            else
                changed++;
        }
    }
    assert_true(named > 0 && changed > named);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_debug_file_is_found_by_build_id),
        TEST(a_debug_link_is_followed_only_to_the_right_file),
        TEST(what_dwz_shared_is_read_or_done_without),
        TEST(debuginfod_is_asked_only_when_it_is_set_up),
        TEST(another_build_is_never_used),
        TEST(a_binary_outlives_being_overwritten),
        TEST(only_regular_elf_files_open),
        TEST(an_image_in_memory_has_names_and_unwind_tables),
        TEST(damage_costs_names_at_worst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
