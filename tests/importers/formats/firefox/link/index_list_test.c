#include "importers/formats/firefox/link/index_list.h"

#include <stdlib.h>

#include "tests/support/fixture.h"

/* The numbers, or why there are none. */
static const char *decode(const char *text) {
    struct ptop_index_list list = {0};
    bool ok = ptop_index_list_decode(ptop_text_of(text), &list, &test_error);
    own(list.at, free);
    if (!ok)
        return test_error.message;
    const char *numbers = "";
    for (uint32_t i = 0; i < list.len; i++)
        numbers = format_text("%s%s%u", numbers, i ? " " : "", list.at[i]);
    return numbers;
}

static void digits_and_runs_are_read(void **state) {
    assert_string_equal(decode("09av"), "0 9 10 31");
    assert_string_equal(decode("3x8wxb_8"), "3 40 41 42 43 1000");
    assert_string_equal(decode("3w0w2"), "3 2 1 0 1 2");
    assert_string_equal(decode("z_____v"), "4294967295");
}

static void a_broken_list_is_refused(void **state) {
    static const char *const texts[] = {"", "x", "1w", "1!", "A_____v", "________v"};
    for (size_t i = 0; i < PTOP_COUNT(texts); i++)
        assert_string_equal(decode(texts[i]), "its list of indexes is broken");
}

static void a_run_is_bounded(void **state) {
    assert_string_equal(decode("0wz_____v"), "it lists more than 10000 indexes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(digits_and_runs_are_read),
        TEST(a_broken_list_is_refused),
        TEST(a_run_is_bounded),
    };
    return cmocka_run_group_tests_name("link/index_list", tests, NULL, NULL);
}
