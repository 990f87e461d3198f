#include "tui/text/source_file.h"

#include "tests/support/process.h"

/* Runs the shell text in a new folder, and gives that folder. */
static const char *folder_of(const char *script) {
    const char *folder = format_text("%s.d", file_of(""));
    output_of("mkdir %s && cd %s && %s", folder, folder, script);
    return folder;
}

static void remove_folder(const char *folder) {
    output_of("rm -r %s", folder);
}

/* The first line of the file that is found, or else the fault. */
static const char *seek(const char *name, const char *first, const char *second) {
    const char *const both[] = {first, second};
    struct source_file file;
    MUST(source_file_read(name, (struct source_directories){both, second ? 2 : 1}, NULL, &file,
                          &test_error));
    const char *found = format_text("%s", file.path ? source_file_show(&file, 1).text : file.fault);
    source_file_free(&file);
    return found;
}

static void the_longest_ending_under_any_directory_wins(void **state) {
    const char *top =
        folder_of("mkdir -p a b/src && echo short >a/x.c && echo long >b/src/x.c && echo own >x.c");
    const char *a = format_text("%s/a", top), *b = format_text("%s/b", top);
    static const char *const names[] = {"/build/src/x.c",
                                        "../../src/x.c",
                                        "C:\\work\\src\\x.c",
                                        "https://host/src/x.c?v=1/2",
                                        "hg:host/repository:src/x.c:abc123",
                                        "file:///build/src/x.c"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++)
        assert_string_equal(seek(names[i], a, b), "long");
    assert_string_equal(seek("/build/lib/x.c", b, a), "short");
    assert_string_equal(seek(format_text("%s/x.c", top), a, NULL), "short");
    assert_string_equal(seek(format_text("%s/x.c", top), b, NULL), "own");
    assert_string_equal(seek("/nowhere/src/../../x.c", b, NULL), "was not found");
    remove_folder(top);
}

static void only_regular_text_of_bounded_size_is_read(void **state) {
    const char *top = folder_of("mkfifo pipe && mkdir folder && printf 'a\\0b' >binary && truncate "
                                "-s 33M huge && : >empty");
    assert_string_equal(seek("/nowhere/pipe", top, NULL), "is not a regular file");
    assert_string_equal(seek("/nowhere/folder", top, NULL), "is not a regular file");
    assert_string_equal(seek("/nowhere/binary", top, NULL), "is not text");
    assert_string_equal(seek("/nowhere/huge", top, NULL), "is larger than 32 MiB");
    assert_string_equal(seek("/nowhere/empty", top, NULL), "");
    assert_string_equal(seek(format_text("%9000s", "x"), top, NULL), "was not found");
    remove_folder(top);
}

static void only_source_code_or_a_source_directory_is_shown(void **state) {
    const char *top =
        folder_of("mkdir src src2 d.c && for f in key key.json .c a.c.bak src2/key d.c/key; do "
                  "echo secret >$f; done && "
                  "echo code >a.CPP && echo '#!/bin/sh' >script && echo notes >src/notes && "
                  "ln -s key link.c && ln -s ../key src/out.c && ln -s .. src/up && ln -s a.CPP "
                  "plain && ln -s src alias");
    const char *directory = format_text("%s/alias", top);
    static const char *const withheld[] = {"key",        "key.json",   ".c",        "a.c.bak",
                                           "src2/key",   "d.c/key",    "link.c",    "src/out.c",
                                           "src/up/key", "src/../key", "d.c/../key"};
    for (size_t i = 0; i < PTOP_COUNT(withheld); i++)
        assert_string_equal(seek(format_text("%s/%s", top, withheld[i]), directory, NULL),
                            "does not look like source code");
    assert_string_equal(seek(format_text("%s/a.CPP", top), directory, NULL), "code");
    assert_string_equal(seek(format_text("%s/plain", top), directory, NULL), "code");
    assert_string_equal(seek(format_text("%s/script", top), directory, NULL), "#!/bin/sh");
    assert_string_equal(seek("/build/notes", directory, NULL), "notes");
    remove_folder(top);
}

static void a_long_line_is_cut(void **state) {
    const char *top = folder_of("head -c 9000 /dev/zero | tr '\\0' '\\t' >tabs");
    assert_in_range(strlen(seek("tabs", top, NULL)), 2000, SOURCE_LINE_BYTES - 1);
    remove_folder(top);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_longest_ending_under_any_directory_wins),
        TEST(only_regular_text_of_bounded_size_is_read),
        TEST(only_source_code_or_a_source_directory_is_shown),
        TEST(a_long_line_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
