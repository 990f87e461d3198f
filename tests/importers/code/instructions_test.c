#include <inttypes.h>

#include "importers/code/instructions.h"
#include "tests/support/process.h"

/* Of a block of 64 bytes at 0x1000. One line each: offset, text, and what the operand is. */
static const char *parsed(const char *listing) {
    static const char *const roles[] = {"", " jump", " call", " data"};
    struct ptop_instructions list;
    const char *out = "";
    MUST(ptop_instructions_parse(ptop_text_of(listing), 0x1000, 64, &list, &test_error));
    for (const struct ptop_instruction *it = list.at; it < list.at + list.len; it++)
        out = format_text("%s%s%u %s |%s%s%s\n", out, it->is_jump_target ? ">" : "", it->offset,
                          list.texts.at + it->text, roles[it->operand],
                          it->operand ? format_text(" %" PRIx64, it->operand_address) : "",
                          it->jumps_to == PTOP_NO_ROW ? "" : format_text(" row %u", it->jumps_to));
    ptop_instructions_free(&list);
    return out;
}

static void gnu_objdump_is_read(void **state) {
    assert_string_equal(parsed("\n/dev/stdin:     file format elf64-x86-64\n\n"
                               "0000000000001000 <.text>:\n"
                               "    1000:\tpush   0x1000\n"
                               "    1007:\tcall   *0x20(%rip)        # 0x2030\n"
                               "    100d:\tbnd jne 0x1007\n"
                               "    1010:\tcall   0x1000\n"
                               "    1015:\tjmp    0x900\n"),
                        "0 push   0x1000 |\n"
                        ">7 call   *0x20(%rip) # 0x2030 | data 2030\n"
                        "13 bnd    jne 0x1007 | jump 1007 row 1\n"
                        "16 call   0x1000 | call 1000\n"
                        "21 jmp    0x900 | jump 900\n");
}

static void llvm_objdump_and_arm64_are_read(void **state) {
    assert_string_equal(parsed("    1000:      \tadrp\tx0, 0x1000 <.text>\n"
                               "    1004:      \ttbz\tw0, #0x3, 0x100c <.text+0xc>\n"
                               "    1008:\tb.ne\t0x1000  // b.any\n"
                               "    100c:      \tbl\t0x4000 <.text+0x3000>\n"),
                        ">0 adrp   x0, 0x1000 |\n"
                        "4 tbz    w0, #0x3, 0x100c | jump 100c row 3\n"
                        "8 b.ne   0x1000 // b.any | jump 1000 row 0\n"
                        ">12 bl     0x4000 | call 4000\n");
}

static void only_rising_addresses_of_the_block_count(void **state) {
    assert_string_equal(parsed("fff: before\n1004: a\n1004: again\n1002: back\n1006:\n1040: after\n"
                               "10000000000001008: wraps\n"),
                        "4 a |\n");
}

static void text_is_bounded_and_printable(void **state) {
    assert_string_equal(parsed("1000: \x1b[2J\x9b\x7f"), "0 ?[2J?? |\n");
    assert_in_range(strlen(parsed(format_text("1000: %09000d", 1))), 100,
                    PTOP_LONGEST_INSTRUCTION + 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(gnu_objdump_is_read),
        TEST(llvm_objdump_and_arm64_are_read),
        TEST(only_rising_addresses_of_the_block_count),
        TEST(text_is_bounded_and_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
