#include "core/query/functions/groups.h"

#include "tests/support/build.h"

static void each_language_has_its_packages(void **state) {
    static const struct {
        const char *package;
        struct function_sketch function;
    } cases[] = {
        {"main", {"main.(*Set[go.shape.int]).Add", "app", "/src/main.go"}},
        {"net/http", {"net/http.(*conn).serve"}},
        {"github.com/a/B", {"github.com/a/B.Client.Get.func1", "app", "b.go"}},
        {"slices", {"slices.Sort[example.com/a.T]", "app", "sort.go"}},
        {"java.util", {"java.util.HashMap$Node.get"}},
        {"java/util", {"java/util/HashMap.get"}},
        {"com.shop", {"com.shop.Cart.total", NULL, "Cart.java", .flags = PTOP_FUNCTION_JS}},
        {"alloc", {"<alloc::vec::Vec<T> as core::ops::Drop>::drop", "app"}},
        {"core", {"core::slice::<impl [T]>::sort", "app"}},
        {"shop", {"std::vector<int> shop::load<std::string>(std::string)", "app"}},
        {"shop", {"shop::Item::operator<(shop::Item const&) const", "app"}},
        {"requests", {"get", NULL, "/v/lib/python3.12/site-packages/requests/api.py"}},
        {"threading", {"run", NULL, "/usr/lib/python3.11/threading.py"}},
        {"@scope/kit", {"f", NULL, "/a/node_modules/b/node_modules/@scope/kit/x.js"}},
        {"node:internal", {"f", NULL, "node:internal/fs/utils", .flags = PTOP_FUNCTION_JS}},
        {"/srv/shop", {"main", NULL, "/srv/shop/app.py"}},
        {"libz.so.1", {"inflate.part.0", "libz.so.1"}},
        {"libz.so.1", {"libz.so.1+0x1200", "libz.so.1"}},
        {"app", {"compare(std::string)", "app"}},
        {"[no package]", {"main"}},
    };
    struct ptop_profile *profile = empty_profile();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const struct ptop_text name = ptop_group_name(
            profile, add_function(profile, cases[i].function), PTOP_GROUP_BY_PACKAGE);
        assert_string_equal(format_text("%.*s", PTOP_TEXT_ARG(name)), cases[i].package);
    }
}

static const char diagram[] = "main[lib:app]  main[lib:app]\n"
                              "load[lib:app]  draw[lib:gl]\n"
                              "read[lib:c]    flush[lib:gl]\n"
                              "               copy[lib:c]\n";

static void calls_within_a_group_are_one_node(void **state) {
    assert_string_equal(tree_as_text(profile_from_text(diagram), "group-by library"),
                        "app total=2 self=0\n"
                        "  c total=1 self=1\n"
                        "  gl total=1 self=0\n"
                        "    c total=1 self=1\n");
}

static void a_path_of_groups_holds_without_the_grouping(void **state) {
    assert_string_equal(tree_as_text(profile_from_text(diagram),
                                     "transform focus-subtree=library:app;library:gl;library:c"),
                        "copy total=1 self=1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_language_has_its_packages),
        TEST(calls_within_a_group_are_one_node),
        TEST(a_path_of_groups_holds_without_the_grouping),
    };
    return cmocka_run_group_tests_name("core/query/functions/groups", tests, NULL, NULL);
}
