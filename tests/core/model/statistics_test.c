#include "core/model/statistics.h"

#include "tests/support/fixture.h"
#include "tests/support/random.h"

static void a_percentile_is_the_value_of_the_nearest_rank(void **state) {
    struct random random = {1};
    for (int round = 0; round < 3000; round++) {
        int64_t values[120], scratch[PTOP_COUNT(values)];
        uint32_t count = 1 + random_below(&random, PTOP_COUNT(values));
        uint32_t spread = 1 + random_below(&random, 200), percent = 1 + random_below(&random, 100);
        for (uint32_t i = 0; i < count; i++)
            scratch[i] = values[i] = (int64_t)random_below(&random, spread) - 50;
        int64_t found = ptop_percentile(scratch, count, percent);
        uint32_t below = 0, up_to = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += values[i] < found;
            up_to += values[i] <= found;
        }
        assert_in_range((percent * count + 99) / 100, below + 1, up_to);
    }
}

static void a_distribution_has_every_figure(void **state) {
    int64_t values[100];
    for (int i = 0; i < 100; i++)
        values[i] = 2 * (i * 37 % 100 + 1);
    struct ptop_distribution found = ptop_distribution_of(values, PTOP_COUNT(values));
    struct ptop_distribution expected = {100, 10100, 101, 2, 100, 190, 198, 200};
    assert_memory_equal(&found, &expected, sizeof found);
    found = ptop_distribution_of(values, 0);
    assert_memory_equal(&found, &(struct ptop_distribution){0}, sizeof found);
}

static void a_huge_total_saturates(void **state) {
    int64_t values[] = {INT64_MAX, INT64_MAX, 1};
    assert_int_equal(ptop_distribution_of(values, PTOP_COUNT(values)).total, INT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_percentile_is_the_value_of_the_nearest_rank),
        TEST(a_distribution_has_every_figure),
        TEST(a_huge_total_saturates),
    };
    return cmocka_run_group_tests_name("core/model/statistics", tests, NULL, NULL);
}
