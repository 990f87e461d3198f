#include "tests/support/bytes.h"

static const char every_option[] = "thread 1:2\n"
                                   "thread Render\n"
                                   "measure zones\n"
                                   "range -0.5,12.000001\n"
                                   "last 0.000125\n"
                                   "frame-marker Tick\n"
                                   "frame-id 7\n"
                                   "split-by label:a=b\n"
                                   "transform merge-inlined\n"
                                   "transform focus-subtree@js@own=A;operator=;b\\;c\n"
                                   "transform marker-search=name:x, y\n"
                                   "implementation native\n"
                                   "search a, b\n"
                                   "label k=v\n"
                                   "label k!=/w/\n"
                                   "own-code\n"
                                   "group-by package\n"
                                   "invert\n"
                                   "hide-idle\n";

static bool append_option(void *context, enum ptop_option option, const char *value,
                          struct ptop_error *err) {
    return ptop_buffer_printf(context, err, "%s%s%s\n", ptop_option_table[option].name,
                              value ? " " : "", value ? value : "");
}

static const char *as_text(const struct ptop_query *query) {
    struct ptop_buffer *text = new_buffer();
    MUST(ptop_query_visit(query, append_option, text, &test_error));
    return ptop_buffer_text(text).at;
}

static void every_option_survives_its_text_form(void **state) {
    assert_string_equal(as_text(query_from_text(every_option)), every_option);
    assert_string_equal(as_text(&(struct ptop_query){0}), "");
}

static void every_transform_survives_its_text_form(void **state) {
    static const char *const forms[] = {"", "@js", "@native"};
    for (int kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++) {
        const struct ptop_transform_info *info = &ptop_transform_table[kind];
        for (size_t form = 0; form < (info->takes_implementation ? 3 : 1); form++) {
            const char *text = format_text("transform %s%s%s\n", info->name, forms[form],
                                           *info->placeholder ? "=f@lib=1" : "");
            const struct ptop_query *query = query_from_text(text);
            assert_int_equal(query->transforms.at[0].kind, kind);
            assert_int_equal(query->transforms.at[0].implementation, form);
            assert_string_equal(as_text(query), text);
        }
    }
}

static void a_copy_agrees_until_an_option_is_cleared(void **state) {
    const struct ptop_query *query = query_from_text(every_option);
    for (enum ptop_option cleared = 0; cleared < PTOP_OPTION_COUNT; cleared++) {
        struct ptop_query copy;
        MUST(ptop_query_copy(query, &copy, &test_error));
        ptop_query_clear(&copy, cleared);
        for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
            assert_int_equal(ptop_query_agree(query, &copy, option), option != cleared);
        ptop_query_free(&copy);
    }
}

static void an_overlay_adds_transforms_and_replaces_threads(void **state) {
    struct ptop_query *query = query_from_text("thread a\ntransform merge-function=A\ninvert");
    MUST(ptop_query_overlay(query, query_from_text("thread b\ntransform drop-function=B"),
                            &test_error));
    assert_string_equal(
        as_text(query),
        "thread b\ntransform merge-function=A\ntransform drop-function=B\ninvert\n");
}

static void a_wrong_value_is_refused_and_changes_nothing(void **state) {
    static const struct {
        enum ptop_option option;
        const char *value;
    } cases[] = {
        {PTOP_OPTION_RANGE, "5"},
        {PTOP_OPTION_RANGE, "5,4"},
        {PTOP_OPTION_RANGE, "1,2,3"},
        {PTOP_OPTION_RANGE, "a,b"},
        {PTOP_OPTION_FRAME_ID, "0"},
        {PTOP_OPTION_FRAME_ID, "1.5"},
        {PTOP_OPTION_IMPLEMENTATION, "rust"},
        {PTOP_OPTION_TRANSFORM, "merge-function"},
        {PTOP_OPTION_TRANSFORM, "merge=A"},
        {PTOP_OPTION_TRANSFORM, "focus-self@rust=A"},
    };
    struct ptop_query *query = query_from_text(every_option);
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_false(ptop_query_set(query, cases[i].option, cases[i].value, &test_error));
        assert_string_equal(as_text(query), every_option);
    }
}

static void a_refused_query_leaves_the_last_result(void **state) {
    struct ptop_analysis *analysis = analyse(profile_from_text("A  B\n"), "search A");
    assert_false(ptop_analysis_run(analysis, query_from_text("thread absent"), &test_error));
    assert_error(PTOP_E_QUERY, "absent");
    assert_true(ptop_analysis_result(analysis)->weight == 1);
}

/* As the viewer makes for a function, library or category that has no name. */
static void so_does_a_transform_without_an_argument(void **state) {
    struct ptop_analysis *analysis = analyse(profile_from_text("main\n"), "");
    const uint64_t serial = ptop_analysis_result(analysis)->serial;
    struct ptop_query *query = query_from_text("");
    MUST(ptop_query_push(query, PTOP_FOCUS_CATEGORY, PTOP_COMBINED, ptop_text_of(""), &test_error));
    assert_false(ptop_analysis_run(analysis, query, &test_error));
    assert_error(PTOP_E_QUERY, "needs an argument");
    assert_int_equal(ptop_analysis_result(analysis)->serial, serial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_option_survives_its_text_form),
        TEST(every_transform_survives_its_text_form),
        TEST(a_copy_agrees_until_an_option_is_cleared),
        TEST(an_overlay_adds_transforms_and_replaces_threads),
        TEST(a_wrong_value_is_refused_and_changes_nothing),
        TEST(a_refused_query_leaves_the_last_result),
        TEST(so_does_a_transform_without_an_argument),
    };
    return cmocka_run_group_tests_name("core/query/query", tests, NULL, NULL);
}
