#include "importers/unwind/hotspot/streams.h"

#include "tests/support/bytes.h"

static void a_line_is_that_of_the_nearest_entry_before(void **state) {
    /* Line 100 at bytecode 0, 102 at 4, and 101 at 44. The first and last need the long form. */
    const struct ptop_text table = BYTES("\xff\x00\xc8\x00\x22\xff\x50\x01\x00");
    static const int cases[][2] = {{-1, 100}, {3, 100}, {4, 102}, {43, 102}, {44, 101}};
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_int_equal(hotspot_line_of(table, 17, cases[i][0]), cases[i][1]);
    assert_int_equal(hotspot_line_of(ptop_text_slice(table, 0, 3), 17, 0), 0);
    assert_int_equal(hotspot_line_of(BYTES("\xff\x01\xca\x01\x00"), 21, 0), 0);
    assert_int_equal(hotspot_line_of(BYTES("\xff\x01\xc9\x01\x00"), 21, 0), 100);
}

static void scopes_lead_from_the_inlined_method_outwards(void **state) {
    struct hotspot_scopes scopes;
    hotspot_scopes_at(BYTES("\xff\x00\x01\x08\x01\x02\x00"), 17, 4, &scopes);
    assert_int_equal(scopes.len, 2);
    assert_int_equal(scopes.at[0].method, 2);
    assert_int_equal(scopes.at[0].bytecode, -1);
    assert_int_equal(scopes.at[1].method, 1);
    assert_int_equal(scopes.at[1].bytecode, 7);
}

static void a_chain_that_loops_or_breaks_off_is_empty(void **state) {
    struct hotspot_scopes scopes;
    hotspot_scopes_at(BYTES("\xff\x01\x01\x01"), 17, 1, &scopes);
    assert_int_equal(scopes.len, 0);
    hotspot_scopes_at(BYTES("\xff\x09\x01\x01"), 17, 1, &scopes);
    assert_int_equal(scopes.len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_line_is_that_of_the_nearest_entry_before),
                                       TEST(scopes_lead_from_the_inlined_method_outwards),
                                       TEST(a_chain_that_loops_or_breaks_off_is_empty)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
