#include "core/events/counter_summary.h"

#include "tests/support/fixture.h"

static const char *summary_of(struct ptop_range range) {
    int64_t times[] = {30, 10, 20, 40};
    double values[] = {2, 5, 9, 4};
    const struct ptop_counter counter = {.len = 4, .time = times, .value = values};
    const struct ptop_counter_summary it = ptop_counter_summarise(&counter, range);
    return it.has_value
               ? format_text("%g..%g last %g by %g", it.minimum, it.maximum, it.last, it.change)
               : "none";
}

static void the_value_before_the_range_counts(void **state) {
    assert_string_equal(summary_of(PTOP_ALL_TIME), "2..9 last 4 by -1");
    assert_string_equal(summary_of((struct ptop_range){25, 40}), "2..9 last 2 by -7");
    assert_string_equal(summary_of((struct ptop_range){11, 20}), "5..5 last 5 by 0");
    assert_string_equal(summary_of((struct ptop_range){0, 10}), "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_value_before_the_range_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
