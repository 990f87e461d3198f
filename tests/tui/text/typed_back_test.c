/* Whatever the screen makes of a name, a query takes it back. */
#include "core/query/functions/short_names.h"
#include "tests/support/fixture.h"
#include "tui/text/shorten.h"

static const char *const names[] = {
    "std::vector<shop::Item, std::allocator<shop::Item> >::push_back(shop::Item const&)",
    "void std::__introsort_loop<shop::Item*, long>(shop::Item*, shop::Item*, long)",
    "shop::(anonymous namespace)::Cart::operator<(shop::Cart const&) const",
    "std::basic_ostream<char>& std::operator<< <char>(std::basic_ostream<char>&, char const*)",
    "shop::rank(std::vector<int>&)::{lambda(int const&)#1}::operator()(int const&) const",
    "shop::Item::~Item()",
    "operator new(unsigned long)",
    "<core::iter::adapters::map::Map<I,F> as core::iter::traits::iterator::Iterator>::fold",
    "core::slice::cmp::<impl core::cmp::PartialEq<[U]> for [T]>::eq",
    "core::ptr::drop_in_place<alloc::vec::Vec<alloc::string::String>>",
    "shop::main::{{closure}}::{{closure}}",
    "github.com/shop/cart.(*Set[go.shape.int]).Add",
    "java.util.concurrent.ThreadPoolExecutor$Worker.run",
    "handle (/srv/shop/node_modules/express/lib/router/index.js:280)",
    "libstdc++.so.6.0.30+0xa5780",
};

static void assert_fits(const char *typed, const char *name) {
    if (ptop_name_fit(ptop_text_of(typed), ptop_text_of(name)) == PTOP_FIT_NONE)
        fail_msg("\"%s\" is not taken for \"%s\"", typed, name);
}

static void every_shortening_is_recognised(void **state) {
    for (size_t i = 0; i < PTOP_COUNT(names); i++) {
        for (int width = 8; width <= (int)strlen(names[i]); width++) {
            struct short_name storage;
            const struct ptop_text shown = shorten_name(ptop_text_of(names[i]), width, &storage);
            assert_fits(format_text("%.*s", (int)shown.len, shown.at), names[i]);
            if ((int)shown.len <= width)
                continue;
            const int half = width / 2 - 1;
            assert_fits(format_text("%.*s…", width - 1, shown.at), names[i]);
            assert_fits(format_text("%.*s~", width - 1, shown.at), names[i]);
            assert_fits(
                format_text("%.*s...%.*s", half, shown.at, half, shown.at + shown.len - half),
                names[i]);
        }
    }
}

static void other_functions_are_not_taken_for_it(void **state) {
    static const char *const others[] = {
        "push", "vector", "allocator::push_back", "list::push_back", "push_back(int)", "…", "pop…"};
    for (size_t i = 0; i < PTOP_COUNT(others); i++)
        assert_int_equal(ptop_name_fit(ptop_text_of(others[i]), ptop_text_of(names[0])),
                         PTOP_FIT_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_shortening_is_recognised),
        TEST(other_functions_are_not_taken_for_it),
    };
    return cmocka_run_group_tests_name("tui/text/typed_back", tests, NULL, NULL);
}
