#include "importers/symbols/jit_names.h"

#include "tests/support/build.h"

static void names_are_tidied(void **state) {
    static const char *const cases[][2] = {
        {"JS:*heavy /a/b.js:14:15", "heavy|/a/b.js|14:15|JavaScript"},
        {"JS:~ /my files/b.js:1:1", "(anonymous)|/my files/b.js|1:1|JavaScript"},
        {"JS:^get size node:internal/url:3:4", "get size|node:internal/url|3:4|JavaScript"},
        {"JS:o+'run file:///b.mjs:2:9", "run|/b.mjs|2:9|JavaScript"},
        {"JS:open /b.js:2:9", "open|/b.js|2:9|JavaScript"},
        {"LazyCompile:*old /b.js:7", "old|/b.js|7:0|JavaScript"},
        {"Eval:~ :1:1", "(anonymous)||1:1|JavaScript"},
        {"JS:", "(anonymous)||0:0|JavaScript"},
        {"void Shares.heavy(long)", "Shares.heavy||0:0|Java"},
        {"int[] a.b.C$D.<init>(java.lang.String, int)", "a.b.C$D.<init>||0:0|Java"},
        {"void a.B$$Lambda$1/0x00007f10.run()", "a.B$$Lambda$1.run||0:0|Java"},
        {"StubRoutines (1)", "StubRoutines (1)||0:0|JIT"},
        {"RegExp:a b.c(d)", "RegExp:a b.c(d)||0:0|JIT"},
        {"void [App] A.B::C(int32)", "void [App] A.B::C(int32)||0:0|JIT"},
    };
    struct ptop_profile *profile = empty_profile();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        struct ptop_location location;
        MUST(ptop_intern_jit_name(profile, ptop_text_of(cases[i][0]), &location, &test_error));
        const struct ptop_function *function = &profile->functions.at[location.function.i];
        assert_string_equal(format_text("%s|%s|%u:%u|%s", ptop_string(profile, function->name),
                                        ptop_string(profile, function->file), function->line,
                                        function->column,
                                        ptop_category_name(profile, location.category)),
                            cases[i][1]);
    }
}

static void a_function_is_one_row_in_every_tier(void **state) {
    static const char *const names[] = {"JS:~f /a.js:1:2", "JS:^f /a.js:1:2", "JS:+f /a.js:1:2",
                                        "JS:*'f /a.js:1:2", "InterpretedFunction:f /a.js:1:2"};
    struct ptop_profile *profile = empty_profile();
    const uint32_t first = profile->functions.len;
    for (size_t i = 0; i < PTOP_COUNT(names); i++) {
        struct ptop_location location;
        MUST(ptop_intern_jit_name(profile, ptop_text_of(names[i]), &location, &test_error));
        assert_int_equal(location.function.i, first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(names_are_tidied),
                                       TEST(a_function_is_one_row_in_every_tier)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
