#include "importers/symbols/jit_map.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/bytes.h"

static void release_map(void *map) {
    ptop_jit_map_free(map);
}

static struct ptop_jit_map *new_map(const char *path) {
    struct ptop_jit_map *map;
    MUST(ptop_jit_map_new(path, &map, &test_error));
    return own(map, release_map);
}

static bool refresh(struct ptop_jit_map *map) {
    bool has_changed;
    MUST(ptop_jit_map_refresh(map, &has_changed, &test_error));
    return has_changed;
}

static void write_file(const char *path, const char *mode, const char *text) {
    FILE *file = fopen(path, mode);
    MUST(file);
    fputs(text, file);
    MUST(fclose(file) == 0);
}

static const char *name_at(const struct ptop_jit_map *map, uint64_t address) {
    const char *name = ptop_jit_map_find(map, address);
    return name ? name : "none";
}

static void the_file_is_followed_as_it_grows(void **state) {
    const char *path = scratch_path();
    struct ptop_jit_map *map = new_map(path);
    assert_false(refresh(map));
    write_file(path, "a", "ff0 20 JS:*draw a.js:1\n0x2000 0x10 ha");
    assert_true(refresh(map));
    assert_false(refresh(map));
    assert_string_equal(name_at(map, 0xfef), "none");
    assert_string_equal(name_at(map, 0xff0), "JS:*draw a.js:1");
    assert_string_equal(name_at(map, 0x100f), "JS:*draw a.js:1");
    assert_string_equal(name_at(map, 0x1010), "none");
    assert_string_equal(name_at(map, 0x2000), "none");
    write_file(path, "a", "lf\n");
    assert_true(refresh(map));
    assert_string_equal(name_at(map, 0x2000), "half");
    write_file(path, "w", "2000 8 anew\n");
    assert_true(refresh(map));
    assert_string_equal(name_at(map, 0x2000), "anew");
}

static void later_lines_win(void **state) {
    struct ptop_jit_map *map =
        new_map(scratch_file(BYTES("100 10 buried\n0 ffffffffff vast\n200 100 old\n240 10 new\n")));
    assert_true(refresh(map));
    assert_string_equal(name_at(map, 0x100), "vast");
    assert_string_equal(name_at(map, 0x240), "new");
    assert_string_equal(name_at(map, 0x250), "old");
}

static void malformed_lines_are_passed_over(void **state) {
    const char *path = scratch_path();
    write_file(path, "w",
               format_text("\nwords\n10 10\n10 10 \n10 0 empty\n10 ffffffffffffffff wraps\n"
                           "%100000s10 10 endless\n40 10 good\n",
                           ""));
    struct ptop_jit_map *map = new_map(path);
    assert_true(refresh(map));
    assert_string_equal(name_at(map, 0x10), "none");
    assert_string_equal(name_at(map, 0x40), "good");
}

static void links_and_fifos_are_ignored(void **state) {
    const char *link = scratch_path(), *fifo = scratch_path();
    MUST(symlink(scratch_file(BYTES("10 10 planted\n")), link) == 0 && mkfifo(fifo, 0600) == 0);
    assert_false(refresh(new_map(link)));
    assert_false(refresh(new_map(fifo)));
}

static void another_users_file_needs_trust(void **state) {
    const char *path = scratch_file(BYTES("10 10 planted\n"));
    if (chown(path, geteuid() + 1, getegid()) != 0)
        skip();
    struct ptop_jit_map *map = new_map(path);
    assert_false(refresh(map));
    ptop_jit_map_trust(map, geteuid() + 1);
    assert_true(refresh(map));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_file_is_followed_as_it_grows), TEST(later_lines_win),
        TEST(malformed_lines_are_passed_over),  TEST(links_and_fifos_are_ignored),
        TEST(another_users_file_needs_trust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
