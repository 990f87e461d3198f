#include <stdlib.h>

#include "core/calls/lines.h"
#include "tests/support/build.h"

static struct ptop_profile *walker(void) {
    struct ptop_profile *profile = empty_profile();
    add_sample_at_lines(profile, "a.c", "main:2 walk:11 walk:11 walk:12");
    add_sample_at_lines(profile, "a.c", "main:2 walk:11 walk:13 inlined:20");
    add_sample_at_lines(profile, "a.c", "main:3 walk:13 inlined:20");
    add_sample_at_lines(profile, "a.c", "main:3 walk");
    add_sample_at_lines(profile, "b.c", "other:11");
    return profile;
}

static struct ptop_lines lines_of(const char *name, enum ptop_line_reach reach, const char *query) {
    struct ptop_profile *profile = walker();
    const ptop_function_id function =
        add_function(profile, (struct function_sketch){name, "lib", .file = "a.c"});
    struct ptop_lines lines;
    MUST(ptop_lines_weigh(analyse(profile, query), function, reach, &lines, &test_error));
    own(lines.known.at, free);
    return lines;
}

/* "LINE=TOTAL/SELF " for each. */
static const char *as_text(struct ptop_lines lines) {
    const char *text = "";
    for (uint32_t i = 0; i < lines.known.len; i++)
        text = format_text("%s%u=%g/%g ", text, lines.known.at[i].line, lines.known.at[i].total,
                           lines.known.at[i].self);
    return text;
}

static void a_stack_adds_to_a_line_once_and_a_callee_only_to_its_total(void **state) {
    const struct ptop_lines lines = lines_of("walk", PTOP_LINES_OF_FUNCTION, "");
    assert_string_equal(as_text(lines), "11=2/0 12=1/1 13=2/0 ");
    assert_true(lines.unknown.total == 1 && lines.unknown.self == 1);
    assert_true(lines.total == 4 && lines.self == 2);
}

static void a_file_has_the_lines_of_its_functions_and_no_others(void **state) {
    assert_string_equal(as_text(lines_of("walk", PTOP_LINES_OF_FILE, "")),
                        "2=2/0 3=2/0 11=2/0 12=1/1 13=2/0 20=2/2 ");
}

static void lines_obey_transforms_and_filters(void **state) {
    static const char *const cases[][2] = {
        {"transform merge-function=inlined", "11=2/0 12=1/1 13=2/2 "},
        {"transform drop-function=inlined", "11=1/0 12=1/1 "},
        {"transform collapse-recursion=walk", "12=1/1 13=2/0 "},
        {"transform collapse-resource=lib", ""},
        {"search inlined", "11=1/0 13=2/0 "},
        {"invert", "11=2/0 12=1/1 13=2/0 "},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(as_text(lines_of("walk", PTOP_LINES_OF_FUNCTION, cases[i][0])),
                            cases[i][1]);
}

static void the_hottest_line_has_the_largest_total_and_then_self(void **state) {
    struct ptop_lines lines =
        lines_of("walk", PTOP_LINES_OF_FUNCTION, "transform merge-function=inlined");
    ptop_lines_sort_hottest_first(&lines);
    assert_string_equal(as_text(lines), "13=2/2 11=2/0 12=1/1 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_stack_adds_to_a_line_once_and_a_callee_only_to_its_total),
        TEST(a_file_has_the_lines_of_its_functions_and_no_others),
        TEST(lines_obey_transforms_and_filters),
        TEST(the_hottest_line_has_the_largest_total_and_then_self),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
