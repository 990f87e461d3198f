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
    assert_string_equal(shortened("<Vec<T> as a::Drop>::drop", 12), "Vec::drop");
    assert_string_equal(shortened("less<than", 4), "less<than");
}

static void paths_and_packages_count_as_namespaces(void **state) {
    assert_string_equal(shortened("record/shadow-pass", 12), "shadow-pass");
    assert_string_equal(shortened("java.util.HashMap.get", 5), "HashMap.get");
    assert_string_equal(shortened("init/<", 3), "init/<");
    assert_string_equal(shortened("Load http://a/b.js", 8), "Load b.js");
}

static void a_library_and_offset_has_no_namespaces(void **state) {
    assert_string_equal(shortened("libz.so.1.2.13+0x5a0", 12), "libz.so.1.2.13+0x5a0");
    assert_string_equal(shortened("/usr/lib/libz.so.1+0xF", 14), "libz.so.1+0xF");
}

static void rust_names_keep_the_type_and_the_function(void **state) {
    const char *fold =
        "<core::iter::adapters::map::Map<I,F> as core::iter::traits::iterator::Iterator>::fold";
    assert_string_equal(shortened(fold, 50), "<Map as Iterator>::fold");
    assert_string_equal(shortened(fold, 20), "Map::fold");
    assert_string_equal(
        shortened("core::cmp::impls::<impl core::cmp::PartialEq<&B> for &A>::eq", 20), "&A::eq");
    assert_string_equal(shortened("core::slice::<impl [T]>::iter", 12), "[T]::iter");
    assert_string_equal(shortened("app::pool::work::{{closure}}", 12), "work::{{closure}}");
    assert_string_equal(shortened("core::iter::{impl#2}::fold", 4), "fold");
}

static void a_path_at_the_end_does_not_take_the_names_place(void **state) {
    assert_string_equal(shortened("render@http://host/js/app.min.js:12", 22),
                        "render@app.min.js:12");
    assert_string_equal(shortened("py::Parser.parse:/usr/lib/python3/a.py", 12),
                        "Parser.parse:a.py");
    assert_string_equal(shortened("Loader::Run /tmp/a::b/c.txt", 10), "Run c.txt");
    assert_string_equal(shortened("net/http.(*conn).serve", 18), "http.(*conn).serve");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(templates_go_then_parameters_then_namespaces),
        TEST(operators_keep_their_symbols),
        TEST(brackets_that_follow_no_name_stay),
        TEST(paths_and_packages_count_as_namespaces),
        TEST(a_library_and_offset_has_no_namespaces),
        TEST(rust_names_keep_the_type_and_the_function),
        TEST(a_path_at_the_end_does_not_take_the_names_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
