#include "tests/support/fixture.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/measures/zones.h"

enum { ROUNDS = 3000, ROUND_TICKS = 100, BASE = 5000, OUTER = 1, INNER = 2 };

static uint64_t words[16 * ROUNDS];
static size_t count;

static void put(enum ptop_word_kind kind, uint32_t value, uint32_t ticks) {
    words[count++] = ptop_word(kind, value, ticks);
}

static void put_with_letter(enum ptop_word_kind kind, uint32_t id, char letter) {
    put(kind, 1, id);
    words[count] = 0;
    memcpy(&words[count++], &letter, 1);
}

static bool has_outer(uint32_t round) {
    return round % 7 != 0;
}

/* Two nanoseconds a tick. Now and then a round leaves the plain way: the inner zone has another
 * parent, an argument or a text. */
static void write_rounds(void) {
    const double tick = 2;
    count = 0;
    put(PTOP_WORD_CLOCK, 0, 0);
    words[count++] = BASE;
    memcpy(&words[count++], &tick, sizeof tick);
    put_with_letter(PTOP_WORD_NAME, OUTER, 'o');
    put_with_letter(PTOP_WORD_NAME, INNER, 'i');
    for (uint32_t round = 0, at = 0; round < ROUNDS; round++, at += ROUND_TICKS) {
        if (has_outer(round))
            put(PTOP_WORD_BEGIN, OUTER, at);
        put(PTOP_WORD_BEGIN, INNER, at + 10);
        if (round % 100 == 1) {
            put(PTOP_WORD_ARGUMENT, 0, 0);
            words[count++] = round;
        } else if (round % 100 == 2) {
            put_with_letter(PTOP_WORD_TEXT, 0, 't');
        }
        put(PTOP_WORD_END, INNER, at + 10 + round % 50);
        if (has_outer(round))
            put(PTOP_WORD_END, OUTER, at + 90);
    }
}

static void assert_span(const struct ptop_profile *profile, uint32_t row, int64_t start,
                        int64_t duration, const char *name, bool has_parent) {
    const struct ptop_series *series = &profile->threads.at[0].series.at[0];
    const ptop_stack_id stack = series->stack[row];
    const ptop_location_id location = profile->stacks.location[stack.i];
    const ptop_function_id function = profile->locations.at[location.i].function;
    assert_string_equal(ptop_string(profile, profile->functions.at[function.i].name), name);
    assert_int_equal(series->time[row], start);
    assert_int_equal(series->duration[row], duration);
    assert_int_equal(series->has_parent[row], has_parent);
    assert_int_equal(profile->stacks.parent[stack.i].i != 0, has_parent);
    const struct ptop_range block = series->blocks.at[row / PTOP_BLOCK_ROWS];
    assert_true(block.start <= start && start + duration <= block.end);
}

static void check_rounds(uint64_t event_limit) {
    struct ptop_outcome outcome = {0};
    struct ptop_bounds bounds = {&outcome, .event_limit = event_limit, .closing_time = INT64_MAX};
    struct ptop_profile *profile;
    struct ptop_zone_stream *stream = calloc(1, sizeof *stream);
    assert_true(ptop_profile_new(&profile, &test_error));
    struct ptop_zones zones = ptop_zones_of(profile, &bounds);
    assert_true(ptop_add_thread(zones.profile, &stream->thread, &test_error));
    write_rounds();
    assert_true(ptop_zones_enter(&zones, stream, words, count, &test_error));

    uint32_t row = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const int64_t at = BASE + 2 * ROUND_TICKS * round;
        assert_span(zones.profile, row++, at + 20, 2 * (round % 50), "i", has_outer(round));
        if (has_outer(round))
            assert_span(zones.profile, row++, at, 180, "o", false);
    }
    assert_int_equal(zones.profile->threads.at[0].series.at[0].len, row);
    assert_int_equal(outcome.zones, row);
    assert_int_equal(zones.profile->threads.at[0].markers.len, 2 * ROUNDS / 100);
    ptop_zone_stream_free(stream);
    ptop_zones_free(&zones);
    ptop_profile_free(zones.profile);
}

static void plain_zones_become_exact_spans(void **state) {
    check_rounds(0);
}

static void so_do_zones_that_are_counted_against_a_limit(void **state) {
    check_rounds(2 * ROUNDS);
}

static void put_gpu_zone(uint64_t depth, uint64_t start, uint64_t end) {
    put(PTOP_WORD_GPU, depth ? INNER : OUTER, 0);
    words[count++] = depth;
    words[count++] = start;
    words[count++] = end;
}

static void gpu_zones_fit_their_parents_and_never_lack_them(void **state) {
    struct ptop_outcome outcome = {0};
    struct ptop_bounds bounds = {&outcome, .closing_time = 550};
    struct ptop_profile *profile;
    struct ptop_zone_stream *stream = calloc(1, sizeof *stream);
    assert_true(ptop_profile_new(&profile, &test_error));
    assert_true(ptop_add_thread(profile, &stream->thread, &test_error));
    struct ptop_zones zones = ptop_zones_of(profile, &bounds);
    count = 0;
    put_gpu_zone(0, 100, 200);
    put_gpu_zone(1, 90, 150);
    put_gpu_zone(1, 140, 210);
    put(PTOP_WORD_GAP, 0, 0);
    put_gpu_zone(1, 300, 310);
    put_gpu_zone(0, 500, 600);
    put_gpu_zone(1, 560, 570);
    assert_true(ptop_zones_enter(&zones, stream, words, count, &test_error));

    const struct ptop_range expected[] = {{100, 200}, {100, 150}, {150, 200}, {500, 550}};
    const struct ptop_series *series =
        ptop_thread_series(&profile->threads.at[0], zones.gpu.measure);
    assert_int_equal(series->len, PTOP_COUNT(expected));
    for (uint32_t row = 0; row < series->len; row++) {
        assert_int_equal(ptop_span_range(series, row).start, expected[row].start);
        assert_int_equal(ptop_span_range(series, row).end, expected[row].end);
    }
    ptop_zone_stream_free(stream);
    ptop_zones_free(&zones);
    ptop_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(plain_zones_become_exact_spans),
                                       TEST(so_do_zones_that_are_counted_against_a_limit),
                                       TEST(gpu_zones_fit_their_parents_and_never_lack_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
