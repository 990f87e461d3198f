#include "tests/support/bytes.h"

static void milliseconds_are_exact_both_ways(void **state) {
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"0", 0},
        {"10", 10000000},
        {"-12.5", -12500000},
        {"0.000001", 1},
        {"-0.000001", -1},
        {"1700000000000.123457", 1700000000000123457},
        {"9223372036854.775807", INT64_MAX},
        {"-9223372036854.775808", INT64_MIN},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        int64_t ns;
        MUST(ptop_time_parse_ms(ptop_text_of(cases[i].text), &ns));
        assert_int_equal(ns, cases[i].ns);
        struct ptop_buffer *text = new_buffer();
        MUST(ptop_time_append_ms(text, ns, &test_error));
        assert_string_equal(text->at, cases[i].text);
    }
}

static void what_is_not_a_time_is_refused(void **state) {
    static const char *const texts[] = {"",    "-",    ".",    "1.2.3",         "1ms",
                                        "--1", "1.-2", "0x10", "9223372036855", "9223372036854.8"};
    for (size_t i = 0; i < PTOP_COUNT(texts); i++) {
        int64_t ns;
        if (ptop_time_parse_ms(ptop_text_of(texts[i]), &ns))
            fail_msg("\"%s\" was accepted", texts[i]);
    }
}

static void arithmetic_saturates(void **state) {
    assert_int_equal(ptop_time_add(INT64_MAX, 1), INT64_MAX);
    assert_int_equal(ptop_time_add(INT64_MIN, -1), INT64_MIN);
    assert_int_equal(ptop_time_subtract(0, INT64_MIN), INT64_MAX);
    assert_int_equal(ptop_range_length(PTOP_ALL_TIME), INT64_MAX);
    assert_int_equal(ptop_range_length((struct ptop_range){5, 3}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(milliseconds_are_exact_both_ways),
        TEST(what_is_not_a_time_is_refused),
        TEST(arithmetic_saturates),
    };
    return cmocka_run_group_tests_name("core/base/time", tests, NULL, NULL);
}
