#include "tests/support/bytes.h"

static void a_utf8_mark_is_removed_once(void **state) {
    assert_source_holds(scratch_file(BYTES("\xEF\xBB\xBF{}")), BYTES("{}"));
    assert_source_holds(scratch_file(BYTES("\xEF\xBB\xBF")), BYTES(""));
    assert_source_holds(scratch_file(as_gzip(BYTES("\xEF\xBB\xBF\xEF\xBB\xBF"))),
                        BYTES("\xEF\xBB\xBF"));
}

static void utf16_is_read_in_either_order(void **state) {
    assert_source_holds(scratch_file(BYTES("\xFF\xFE{\0\xE9\0\xAC\x20\x3D\xD8\x25\xDD")),
                        BYTES("{é€🔥"));
    assert_source_holds(scratch_file(BYTES("\xFE\xFF\0{\0\xE9\x20\xAC\xD8\x3D\xDD\x25")),
                        BYTES("{é€🔥"));
}

static void broken_utf16_becomes_the_replacement_character(void **state) {
    assert_source_holds(scratch_file(BYTES("\xFF\xFE\x3D\xD8x\0\x25\xDDy\0z")),
                        BYTES("\uFFFDx\uFFFDy\uFFFD"));
    assert_source_holds(scratch_file(BYTES("\xFF\xFE\x3D\xD8")), BYTES("\uFFFD"));
}

static void a_pair_may_lie_across_two_reads(void **state) {
    struct ptop_buffer *utf16 = new_buffer(), *utf8 = new_buffer();
    MUST(ptop_buffer_append(utf16, BYTES("\xFF\xFE"), &test_error));
    for (int i = 0; i < 50000; i++) {
        MUST(ptop_buffer_append(utf16, BYTES("\xAC\x20\x3D\xD8\x25\xDD"), &test_error));
        MUST(ptop_buffer_append(utf8, BYTES("€🔥"), &test_error));
    }
    assert_source_holds(scratch_file(ptop_buffer_text(utf16)), ptop_buffer_text(utf8));
}

static void binary_content_passes_unchanged(void **state) {
    struct ptop_text binary = BYTES("\xDC\xDF\x4A\x53\x4C\x42\x01\0\xFF\xFE\r\n\0");
    assert_source_holds(scratch_file(binary), binary);
    assert_source_holds(scratch_file(BYTES("\xEF\xBB")), BYTES("\xEF\xBB"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_utf8_mark_is_removed_once),
        TEST(utf16_is_read_in_either_order),
        TEST(broken_utf16_becomes_the_replacement_character),
        TEST(a_pair_may_lie_across_two_reads),
        TEST(binary_content_passes_unchanged),
    };
    return cmocka_run_group_tests_name("source/encoding", tests, NULL, NULL);
}
