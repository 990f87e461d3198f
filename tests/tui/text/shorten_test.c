#include "tui/text/shorten.h"

#include "tests/support/fixture.h"

static char *shortened(const char *name, int width) {
    struct short_name storage;
    const struct ptop_text text = shorten_name(ptop_text_of(name), width, &storage);
    return format_text("%.*s", (int)text.len, text.at);
}

static void templates_go_then_parameters_then_namespaces(void **state) {
    const char *name = "app::Map<int, Pair<a, b>>::find(Key<int> const&) const";
    assert_string_equal(shortened(name, 80), name);
    assert_string_equal(shortened(name, 40), "app::Map::find(Key const&) const");
    assert_string_equal(shortened(name, 20), "app::Map::find");
    assert_string_equal(shortened(name, 10), "Map::find");
    assert_string_equal(shortened(name, 2), "find");
}

static void operators_keep_their_symbols(void **state) {
    assert_string_equal(shortened("Log<T>::operator<<(Text<char>)", 16), "Log::operator<<");
    assert_string_equal(shortened("Task<void>::operator()(int, int)", 16), "Task::operator()");
    assert_string_equal(shortened("Ref<T>::operator->() const", 15), "Ref::operator->");
}

static void brackets_that_follow_no_name_stay(void **state) {
    assert_string_equal(shortened("(anonymous namespace)::run(int)", 27),
                        "(anonymous namespace)::run");
    assert_string_equal(shortened("<Vec<T> as a::Drop>::drop", 24), "<Vec as a::Drop>::drop");
    assert_string_equal(shortened("<Vec<T> as a::Drop>::drop", 12), "drop");
    assert_string_equal(shortened("less<than", 4), "less<than");
}

static void paths_and_packages_count_as_namespaces(void **state) {
    assert_string_equal(shortened("record/shadow-pass", 12), "shadow-pass");
    assert_string_equal(shortened("java.util.HashMap.get", 5), "HashMap.get");
    assert_string_equal(shortened("init/<", 3), "init/<");
    assert_string_equal(shortened("Load http://a/b.js", 8), "Load http://a/b.js");
}

static void a_library_and_offset_has_no_namespaces(void **state) {
    assert_string_equal(shortened("libz.so.1.2.13+0x5a0", 12), "libz.so.1.2.13+0x5a0");
    assert_string_equal(shortened("/usr/lib/libz.so.1+0xF", 14), "libz.so.1+0xF");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(templates_go_then_parameters_then_namespaces),
        TEST(operators_keep_their_symbols),
        TEST(brackets_that_follow_no_name_stay),
        TEST(paths_and_packages_count_as_namespaces),
        TEST(a_library_and_offset_has_no_namespaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
