#include "core/query/function_selector.h"

#include "core/query/check_names.h"
#include "tests/support/build.h"
#include "tests/support/bytes.h"
#include "tests/support/random.h"

static const struct function_sketch sketches[] = {
    {.name = "draw", .library = "libgl"},
    {.name = "draw", .library = "libvk", .file = "a.c", .line = 10, .column = 2},
    {.name = "draw", .library = "libvk", .file = "a.c", .line = 10, .column = 9},
    {.name = "draw", .library = "libvk", .file = "a.c", .line = 20},
    {.name = "draw", .library = "libvk", .file = "http://host:80/b.js", .line = 10},
    {.name = "twin"},
    {.name = "twin", .flags = PTOP_FUNCTION_JS},
    {.name = "copy", .library = "plt"},
    {.name = "copy@plt"},
    {.name = "a;b"},
    {.name = "back\\slash"},
    {.name = "ends\\"},
    {.name = "renderScene"},
};

static struct ptop_profile *sample_profile(void) {
    struct ptop_profile *profile = empty_profile();
    for (size_t i = 0; i < PTOP_COUNT(sketches); i++)
        add_call(profile, (ptop_stack_id){0}, add_function(profile, sketches[i]), "Graphics");
    ptop_profile_publish(profile);
    return profile;
}

static const struct ptop_transform *transform(const char *text) {
    return query_from_text(format_text("transform %s", text))->transforms.at;
}

static bool check(const struct ptop_profile *const *profiles, size_t count, const char *text) {
    struct ptop_query *query = query_from_text(format_text("transform %s", text));
    return ptop_transform_check_names(profiles, count, query, query->transforms.at, &test_error);
}

/* The rows of `sketches` that each name stands for: "0 1|5". */
static const char *resolve(struct ptop_profile *profile, const char *text) {
    struct ptop_selection list = {0};
    MUST(ptop_selector_resolve(profile, transform(text), &list, &test_error));
    const char *rows = "";
    for (uint32_t name = 0; name < list.ends.len; name++) {
        const char *found = "";
        for (size_t row = 0; row < PTOP_COUNT(sketches); row++)
            if (ptop_selection_has(&list, name, add_function(profile, sketches[row])))
                found = format_text("%s%s%zu", found, *found ? " " : "", row);
        rows = format_text("%s%s%s", rows, name ? "|" : "", found);
    }
    ptop_selection_free(&list);
    return rows;
}

static void qualifiers_narrow_a_name(void **state) {
    static const char *const cases[][2] = {
        {"draw", "0 1 2 3 4"},
        {"draw@libgl", "0"},
        {"draw@a.c", "1 2 3"},
        {"draw@a.c:10", "1 2"},
        {"draw@a.c:10:9", "2"},
        {"draw@http://host:80/b.js", "4"},
        {"draw@http://host:80/b.js:10", "4"},
        {"draw@libvk#2", "2"},
        {"twin@#2", "6"},
        {"twin@#3", ""},
        {"twin@#0", ""},
        {"draw@a.c:1", ""},
        {"draw@lib", ""},
        {"Draw", ""},
        {"copy@plt", "8"},
    };
    struct ptop_profile *profile = sample_profile();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(resolve(profile, format_text("merge-function=%s", cases[i][0])),
                            cases[i][1]);
}

static void backslashes_are_special_only_before_a_semicolon(void **state) {
    struct ptop_profile *profile = sample_profile();
    assert_string_equal(resolve(profile, "stack-prefix=twin;a\\;b;absent"), "5 6|9|");
    assert_string_equal(resolve(profile, "stack-prefix=back\\slash;ends\\\\;ends\\"), "10|11|11");
    assert_string_equal(resolve(profile, "merge-function=a\\;b"), "9");
}

static const char *spell(const struct ptop_profile *profile, const ptop_function_id *functions,
                         uint32_t count) {
    struct ptop_buffer *text = new_buffer();
    MUST(ptop_selector_spell(profile, functions, count, text, &test_error));
    return ptop_buffer_text(text).at;
}

static void a_spelling_is_no_longer_than_it_must_be(void **state) {
    struct ptop_profile *profile = sample_profile();
    ptop_function_id path[] = {add_function(profile, sketches[12]),
                               add_function(profile, sketches[0]),
                               add_function(profile, sketches[9])};
    assert_string_equal(spell(profile, path, 3), "renderScene;draw@libgl;a\\;b");
}

static const char *awkward_text(struct random *random) {
    static const char *const pieces[] = {"a", "a", "a", "@", "@", ";", "\\", "#1", "#", ":1", " "};
    const char *text = "";
    for (uint32_t count = random_below(random, 4); count; count--)
        text = format_text("%s%s", text, RANDOM_ITEM(random, pieces));
    return text;
}

static void assert_round_trip(const struct ptop_profile *profile, const char *kind,
                              const ptop_function_id *path, uint32_t length) {
    const char *text = format_text("%s=%s", kind, spell(profile, path, length));
    struct ptop_selection list = {0};
    MUST(ptop_selector_resolve(profile, transform(text), &list, &test_error));
    bool is_exact = list.ends.len == length && list.functions.len == length;
    for (uint32_t i = 0; is_exact && i < length; i++)
        is_exact = ptop_selection_has(&list, i, path[i]);
    ptop_selection_free(&list);
    if (!is_exact)
        fail_msg("\"%s\" does not mean the functions that it was spelt from, such as \"%s\"", text,
                 ptop_function_name(profile, path[0]));
}

static void a_spelling_resolves_to_exactly_its_functions(void **state) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct random random = {seed};
        struct ptop_profile *profile = empty_profile();
        for (int i = 0; i < 30; i++) {
            struct function_sketch sketch = {.name = awkward_text(&random)};
            sketch.library = one_in(&random, 2) ? awkward_text(&random) : NULL;
            sketch.file = one_in(&random, 2) ? awkward_text(&random) : NULL;
            sketch.line = random_below(&random, 2);
            sketch.column = random_below(&random, 2);
            add_function(profile, sketch);
        }
        ptop_profile_publish(profile);
        for (uint32_t id = 1; id < profile->functions.len; id++) {
            ptop_function_id path[] = {{id}, {1 + random_below(&random, id)}};
            assert_round_trip(profile, "merge-function", path, 1);
            assert_round_trip(profile, "stack-prefix", path, 2);
        }
        fixture_teardown(state);
    }
}

static void an_unknown_name_is_answered_with_the_nearest(void **state) {
    static const char *const cases[][2] = {
        {"focus-function=rendrScene", "renderScene"}, {"focus-function=scene", "renderScene"},
        {"stack-prefix=twin;drwa", "draw"},           {"collapse-resource=libg", "libgl"},
        {"focus-category=graphics", "Graphics"},
    };
    const struct ptop_profile *profile = sample_profile();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_false(check(&profile, 1, cases[i][0]));
        assert_error(PTOP_E_QUERY, cases[i][1]);
    }
}

static void a_name_need_only_be_in_one_profile(void **state) {
    const struct ptop_profile *profiles[] = {sample_profile(), profile_from_text("other\n")};
    MUST(check(profiles, 2, "function-include=other;draw"));
    assert_false(check(profiles, 1, "merge-function=other"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(qualifiers_narrow_a_name),
        TEST(backslashes_are_special_only_before_a_semicolon),
        TEST(a_spelling_is_no_longer_than_it_must_be),
        TEST(a_spelling_resolves_to_exactly_its_functions),
        TEST(an_unknown_name_is_answered_with_the_nearest),
        TEST(a_name_need_only_be_in_one_profile),
    };
    return cmocka_run_group_tests_name("core/query/function_selector", tests, NULL, NULL);
}
