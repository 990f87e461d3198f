#include "core/base/json_text.h"

#include "tests/support/bytes.h"

static void assert_text(struct ptop_text text, const char *expected) {
    assert_int_equal(text.len, strlen(expected));
    assert_memory_equal(text.at, expected, text.len);
}

static void assert_escaped(enum ptop_json_escapes escapes, const char *expected) {
    /* Ends with DEL, a C1 control, a letter, a turtle and a byte that is not UTF-8. */
    struct ptop_text rest = ptop_text_of("a/\"\\\n\177\302\233\303\251\360\237\220\242\351");
    struct ptop_json_scratch scratch;
    char joined[128];
    size_t len = 0;
    while (rest.len) {
        const struct ptop_text piece = ptop_json_take_piece(&rest, escapes, &scratch);
        memcpy(joined + len, piece.at, piece.len);
        len += piece.len;
    }
    assert_text((struct ptop_text){joined, len}, expected);
}

static void each_level_escapes_more(void **state) {
    assert_escaped(PTOP_ESCAPE_REQUIRED,
                   "a/\\\"\\\\\\u000a\177\302\233\303\251\360\237\220\242\\\\xe9");
    assert_escaped(PTOP_ESCAPE_UNPRINTABLE,
                   "a/\\\"\\\\\\u000a\\u007f\\u009b\303\251\360\237\220\242\\\\xe9");
    assert_escaped(PTOP_ESCAPE_NON_ASCII,
                   "a/\\\"\\\\\\u000a\\u007f\\u009b\\u00e9\\ud83d\\udc22\\\\xe9");
}

static void numbers_are_short_and_exact(void **state) {
    struct ptop_json_scratch scratch;
    assert_text(ptop_json_decimal(0, 6, &scratch), "0");
    assert_text(ptop_json_decimal(-1500, 6, &scratch), "-0.0015");
    assert_text(ptop_json_decimal(INT64_MIN, 3, &scratch), "-9223372036854775.808");
    assert_text(ptop_json_real(-0.0, &scratch), "0");
    assert_text(ptop_json_real(1e18, &scratch), "1000000000000000000");
    assert_text(ptop_json_real(1e19, &scratch), "1e+19");
    assert_text(ptop_json_real(0.1, &scratch), "0.1");
    assert_text(ptop_json_real(0.1 + 0.2, &scratch), "0.30000000000000004");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_level_escapes_more),
        TEST(numbers_are_short_and_exact),
    };
    return cmocka_run_group_tests_name("core/base/json_text", tests, NULL, NULL);
}
