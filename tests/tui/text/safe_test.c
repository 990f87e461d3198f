#include "tui/text/safe.h"

#include <locale.h>
#include <stdlib.h>

#include "tests/support/fixture.h"

static const char *printed(const char *text, size_t columns) {
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    const size_t taken = safe_print_within(out, ptop_text_of(text), columns);
    fflush(out);
    assert_true(taken <= columns);
    assert_int_equal(taken, safe_width(out, (struct ptop_text){bytes, size}));
    fclose(out);
    return own(bytes, free);
}

static void controls_become_escapes(void **state) {
    assert_string_equal(printed("a\033[1m\n\177", 80), "a\\x1b[1m\\x0a\\x7f");
    assert_string_equal(printed("\302\233 \342\200\250 \330\234", 80), "\\u009b \\u2028 \\u061c");
    assert_string_equal(printed("naïve 日本", 80), "naïve 日本");
}

static void a_long_text_loses_its_middle(void **state) {
    assert_string_equal(printed("abcdefghijklmnop", 16), "abcdefghijklmnop");
    assert_string_equal(printed("abcdefghijklmnop", 12), "abcdef...nop");
    assert_string_equal(printed("一二三四五六七八", 12), "一二三...八");
    assert_string_equal(printed("abcdef", 2), "..");
    assert_string_equal(printed("abcdef", 0), "");
}

int main(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        TEST(controls_become_escapes),
        TEST(a_long_text_loses_its_middle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
