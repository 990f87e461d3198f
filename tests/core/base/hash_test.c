#include "core/base/hash.h"

#include "tests/support/fixture.h"
#include "tests/support/random.h"

enum { KEYS = 200 };

static uint64_t key_number(uint32_t number, uint32_t salt) {
    return ptop_pair(number % 7 * salt, number / 7);
}

static void a_map_agrees_with_an_array_through_removals(void **state) {
    for (uint32_t seed = 1; seed <= 40; seed++) {
        struct random random = {seed};
        struct ptop_map map = {0};
        uint32_t expected[KEYS] = {0}, keys = seed * KEYS / 40;
        for (uint32_t step = 1; step < 1000; step++) {
            uint32_t number = random_below(&random, keys);
            if (one_in(&random, 3)) {
                ptop_map_remove(&map, key_number(number, seed));
                expected[number] = 0;
            } else {
                uint32_t *slot = ptop_map_slot(&map, key_number(number, seed), &test_error);
                MUST(slot);
                assert_int_equal(*slot, expected[number]);
                *slot = expected[number] = step;
            }
            size_t present = 0;
            for (number = 0; number < keys; number++) {
                assert_int_equal(ptop_map_get(&map, key_number(number, seed)), expected[number]);
                present += expected[number] != 0;
            }
            assert_int_equal(map.len, present);
        }
        ptop_map_free(&map);
    }
}

static void an_index_yields_each_row_of_a_hash_once(void **state) {
    enum { HASHES = 10, ROWS_EACH = 31 };
    struct ptop_index index = {0};
    uint32_t row;
    assert_false(ptop_index_next(&index, &(struct ptop_probe){0}, &row));
    for (row = 0; row < HASHES * ROWS_EACH; row++)
        MUST(ptop_index_add(&index, row % HASHES << 20, row, &test_error));
    for (uint32_t hash = 0; hash < HASHES; hash++) {
        uint32_t seen = 0;
        for (struct ptop_probe probe = {hash << 20, 0}; ptop_index_next(&index, &probe, &row);) {
            assert_int_equal(row % HASHES, hash);
            seen ^= 1U << row / HASHES;
        }
        assert_int_equal(seen, (1U << ROWS_EACH) - 1);
    }
    ptop_index_free(&index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_map_agrees_with_an_array_through_removals),
        TEST(an_index_yields_each_row_of_a_hash_once),
    };
    return cmocka_run_group_tests_name("core/base/hash", tests, NULL, NULL);
}
