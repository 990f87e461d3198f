#include "tests/support/fixture.h"

#include <stdlib.h>

#include "importers/symbols/kallsyms.h"

/* "NAME MODULE", or "" if the address has no name. */
static const char *look_up(const char *list, uint64_t address) {
    struct ptop_kallsyms table = {0};
    MUST(ptop_kallsyms_parse(ptop_text_of(list), &table, &test_error));
    own(table.symbols.at, free);
    const struct ptop_kernel_symbol *symbol = ptop_kallsyms_find(&table, address);
    return symbol
               ? format_text("%.*s %.*s", (int)symbol->name.len, symbol->name.at,
                             (int)symbol->module.len, symbol->module.len ? symbol->module.at : "")
               : "";
}

static const char unsorted[] = "ffffffffc0001000 t ext4_read\t[ext4]\n"
                               "ffffffff81000200 W arch_idle\n"
                               "ffffffff81000100 T vfs_read\n"
                               "ffffffff81000180 D jiffies";

static void a_function_reaches_up_to_the_next(void **state) {
    assert_string_equal(look_up(unsorted, 0xffffffff810000ff), "");
    assert_string_equal(look_up(unsorted, 0xffffffff81000100), "vfs_read ");
    assert_string_equal(look_up(unsorted, 0xffffffff810001ff), "vfs_read ");
    assert_string_equal(look_up(unsorted, 0xffffffff81000200), "arch_idle ");
    assert_string_equal(look_up(unsorted, 0xffffffffc0001010), "ext4_read [ext4]");
}

static void the_last_function_does_not_name_all_that_follows(void **state) {
    assert_string_equal(look_up(unsorted, 0xffffffffa0000000), "");
    assert_string_equal(look_up(unsorted, UINT64_MAX), "");
}

static void hidden_addresses_name_nothing(void **state) {
    assert_string_equal(look_up("0000000000000000 T vfs_read\n", 0x10), "");
    assert_string_equal(look_up("", 0x10), "");
}

static void malformed_lines_are_skipped(void **state) {
    static const char list[] = "1000 T good\n1010 T\n1020\n\n10g0 T bad_digit\n1030 TT two_types\n"
                               "00000000000001040 T too_long\n1050 T \t[no_name]\n";
    assert_string_equal(look_up(list, 0x1060), "good ");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_function_reaches_up_to_the_next),
                                       TEST(the_last_function_does_not_name_all_that_follows),
                                       TEST(hidden_addresses_name_nothing),
                                       TEST(malformed_lines_are_skipped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
