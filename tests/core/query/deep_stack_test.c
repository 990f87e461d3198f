#include "tests/support/build.h"

enum { DEPTH = 100000 };

/* One sample: root, then a and b in turn, then leaf. Only b is in the library and the category. */
static struct ptop_profile *deep_profile(void) {
    struct ptop_profile *profile = empty_profile();
    ptop_function_id root = add_function(profile, (struct function_sketch){"root"});
    ptop_function_id a =
        add_function(profile, (struct function_sketch){"a", .flags = PTOP_FUNCTION_JS});
    ptop_function_id b = add_function(profile, (struct function_sketch){"b", "lib"});
    ptop_function_id leaf = add_function(profile, (struct function_sketch){"leaf"});
    ptop_stack_id stack = add_call(profile, (ptop_stack_id){0}, root, "Other");
    for (int i = 1; i < DEPTH - 1; i++)
        stack = add_call(profile, stack, i % 2 ? a : b, i % 2 ? "Other" : "Inner");
    struct ptop_sample sample = {.stack = add_call(profile, stack, leaf, "Other"), .weight = 1};
    ptop_thread_id thread = add_thread(profile, "main");
    ptop_measure_id measure = add_measure(profile, "cpu", PTOP_SAMPLES);
    MUST(ptop_series_add_sample(series_of(profile, thread, measure), &sample, &test_error));
    add_marker(profile, thread, "busy", 0, 1);
    ptop_profile_publish(profile);
    return profile;
}

static uint32_t depth_after(const struct ptop_profile *profile, const char *options) {
    struct ptop_analysis *analysis = analyse(profile, options);
    struct ptop_tree *tree;
    MUST(ptop_analysis_tree(analysis, &tree, &test_error));
    uint32_t deepest = 0;
    ptop_node_id node = PTOP_TOP_NODE;
    do {
        MUST(ptop_tree_next(tree, node, true, &node, &test_error));
        deepest = PTOP_MAX(deepest, ptop_tree_node(tree, node).depth);
    } while (node.i != PTOP_TOP_NODE.i);

    const struct ptop_function_list *list;
    MUST(ptop_analysis_functions(analysis, &list, &test_error));
    for (uint32_t i = 0; i < list->len; i++)
        assert_true(list->at[i].total == 1);
    return deepest;
}

static void every_transform_takes_a_very_deep_stack(void **state) {
    enum { PAIRS = (DEPTH - 2) / 2 };
    static const struct {
        const char *rest;
        uint32_t depth;
    } cases[PTOP_TRANSFORM_COUNT] = {
        [PTOP_FOCUS_SUBTREE] = {"=root;a;b", DEPTH - 2},
        [PTOP_FOCUS_SUBTREE_INVERTED] = {"@js=a;a", DEPTH - 4},
        [PTOP_FOCUS_FUNCTION] = {"=b", DEPTH - 2},
        [PTOP_FOCUS_SELF] = {"@js=a", 3},
        [PTOP_FOCUS_CATEGORY] = {"=Inner", PAIRS},
        [PTOP_MERGE_CALL_NODE] = {"@native=root;b;b", DEPTH - 1},
        [PTOP_MERGE_FUNCTION] = {"=a", DEPTH - PAIRS},
        [PTOP_DROP_FUNCTION] = {"=leaf", 0},
        [PTOP_COLLAPSE_RESOURCE] = {"@native=lib", 4},
        [PTOP_COLLAPSE_DIRECT_RECURSION] = {"@js=a", 4},
        [PTOP_COLLAPSE_RECURSION] = {"=b", 4},
        [PTOP_COLLAPSE_FUNCTION_SUBTREE] = {"=b", 3},
        [PTOP_MARKER_SEARCH] = {"=busy", DEPTH},
        [PTOP_OUTSIDE_MARKER] = {"=busy", 0},
        [PTOP_FUNCTION_INCLUDE] = {"=leaf", DEPTH},
        [PTOP_STACK_PREFIX] = {"=root;a", DEPTH},
        [PTOP_STACK_SUFFIX] = {"=leaf", DEPTH},
        [PTOP_MERGE_INLINED] = {"", DEPTH},
    };
    const struct ptop_profile *profile = deep_profile();
    for (int kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++) {
        char *text =
            format_text("transform %s%s", ptop_transform_table[kind].name, cases[kind].rest);
        assert_int_equal(depth_after(profile, text), cases[kind].depth);
    }
}

static void so_does_every_filter(void **state) {
    const struct ptop_profile *profile = deep_profile();
    assert_int_equal(depth_after(profile, "invert\nhide-idle\nsearch leaf,root"), DEPTH);
    assert_int_equal(depth_after(profile, "implementation js"), (DEPTH - 2) / 2);
    assert_int_equal(depth_after(profile, "split-by thread\nown-code"), DEPTH + 1);
    assert_int_equal(depth_after(profile, "group-by file"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_transform_takes_a_very_deep_stack),
        TEST(so_does_every_filter),
    };
    return cmocka_run_group_tests_name("core/deep_stack", tests, NULL, NULL);
}
