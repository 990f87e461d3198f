#include "core/base/sort.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"

struct row {
    uint32_t key, position, check;
};

static bool has_lower_key(const void *a, const void *b) {
    return ((const struct row *)a)->key < ((const struct row *)b)->key;
}

static void equal_rows_keep_their_order(void **state) {
    struct random random = {1};
    struct row rows[300];
    for (uint32_t count = 0; count <= PTOP_COUNT(rows); count++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t key = random_below(&random, 20) + (count % 2 ? i : 0);
            rows[i] = (struct row){key, i, key ^ i};
        }
        MUST(ptop_sort(rows, count, sizeof *rows, has_lower_key, &test_error));
        for (uint32_t i = 1; i < count; i++) {
            assert_int_equal(rows[i].check, rows[i].key ^ rows[i].position);
            assert_true(rows[i - 1].key < rows[i].key || (rows[i - 1].key == rows[i].key &&
                                                          rows[i - 1].position < rows[i].position));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(equal_rows_keep_their_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
