/* Seven-digit counts keep apart from their neighbours, in every view. */
#include <regex.h>

#include "tests/support/screen.h"

static void assert_counts_apart(const char *const *keys, size_t count) {
    regex_t joined_or_cut;
    assert_int_equal(regcomp(&joined_or_cut,
                             "[0-9][0-9.]{3},|,[0-9]{3}[-+0-9]|,[0-9]*…|[0-9]\\.[0-9]+,",
                             REG_EXTENDED | REG_NOSUB),
                     0);
    const char *fault = "";
    for (int width = 50; width < 170; width += 10) {
        screen_resize(width, 24);
        for (size_t i = 0; i < count; i++) {
            screen_press(keys[i]);
            /* The heading is prose, which may be cut anywhere. */
            for (int y = 4; y < 20; y++)
                if (regexec(&joined_or_cut, screen_row(y), 0, NULL, 0) == 0)
                    fault = screen_row(y);
        }
    }
    regfree(&joined_or_cut);
    assert_string_equal(fault, "");
}

static void of_one_capture(void **state) {
    screen_open(profile_from_bytes("main;work 7654321\nmain;rest 1234567\n"),
                (struct screen_options){0});
    assert_holds(screen_cursor(), "7,654,321 86.1 7,654,321");
    screen_press("t");
    assert_holds(screen_cursor(), "8.89 M 8.89 M");
    static const char *const keys[] = {"Esc 2", "4", "t", "Esc e"};
    assert_counts_apart(keys, PTOP_COUNT(keys));
}

static void of_two_captures(void **state) {
    screen_open(profile_from_bytes("main;work 7654321\n"),
                (struct screen_options){.baseline = profile_from_bytes("main;work 1234567\n")});
    assert_holds(screen_cursor(), "1,234,567 7,654,321 +6.42 M");
    static const char *const keys[] = {"2", "4"};
    assert_counts_apart(keys, PTOP_COUNT(keys));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(of_one_capture), TEST(of_two_captures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
