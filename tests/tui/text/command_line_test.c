#include "tui/text/command_line.h"

#include <stdlib.h>

#include "tests/support/process.h"

static void a_shell_reads_each_word_back(void **state) {
    static const char *const words[] = {"plain",     "",    "a b", "it's",  "$HOME;`id`!",
                                        "#1",        "~",   "*",   "naïve", "\033[2J\n'\\",
                                        "\302\2331", "\377"};
    for (size_t i = 0; i < PTOP_COUNT(words); i++) {
        struct ptop_buffer line = {0};
        MUST(command_line_append_word(&line, words[i], &test_error));
        own(line.at, free);
        assert_null(strpbrk(line.at, "\033\n\233\377"));
        assert_string_equal(output_of("printf '[%%s]' %s", line.at), format_text("[%s]", words[i]));
    }
}

static void a_query_is_spelt_as_options(void **state) {
    struct ptop_buffer line = {0};
    MUST(command_line_append_word(&line, "ptop", &test_error));
    MUST(command_line_append_query(
        &line, query_from_text("thread #2\ntransform focus-subtree=A;B\ninvert"), &test_error));
    assert_string_equal(own(line.at, free), "ptop --thread '#2' -t 'focus-subtree=A;B' --invert");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_shell_reads_each_word_back),
        TEST(a_query_is_spelt_as_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
