#include "core/model/recording/trim.h"

#include <stdlib.h>

#include "core/model/unclosed_spans.h"
#include "tests/support/build.h"

enum { TURNS = 20000, MS = PTOP_NS_PER_MS };

/* A turn each millisecond, with a frame, a sample, two zones, a marker and a value. All lies in one
 * zone, which comes last. */
static struct ptop_profile *loop(void) {
    struct ptop_profile *profile = empty_profile();
    const ptop_measure_id cpu = add_measure(profile, "cpu", PTOP_SAMPLES),
                          zones = add_measure(profile, "zones", PTOP_SPANS);
    const ptop_thread_id thread = add_thread(profile, "main");
    ptop_stack_id stacks[4] = {{0}};
    static const char *const names[] = {"", "run", "turn", "draw"};
    for (int i = 1; i < 4; i++)
        stacks[i] = add_call(profile, stacks[i - 1],
                             add_function(profile, (struct function_sketch){names[i]}), NULL);
    MUST(PTOP_PUSH(&profile->counters, &test_error, (struct ptop_counter){0}));
    for (int64_t turn = 0; turn < TURNS; turn++) {
        const int64_t start = turn * MS;
        const struct ptop_span inner = {start + 10, 100 + turn % 7, stacks[3], true},
                               outer = {start, MS / 2, stacks[2], true};
        const struct ptop_sample sample = {start, stacks[1 + turn % 3], 1};
        MUST(ptop_series_add_sample(series_of(profile, thread, cpu), &sample, &test_error));
        MUST(ptop_series_add_span(series_of(profile, thread, zones), &inner, &test_error));
        MUST(ptop_series_add_span(series_of(profile, thread, zones), &outer, &test_error));
        MUST(ptop_counter_add(profile->counters.at, start, (double)turn, &test_error));
        MUST(PTOP_PUSH(&profile->frames, &test_error,
                       (struct ptop_frame){turn + 1, {start, start + MS}, MS}));
        MUST(ptop_add_payload(profile, ptop_text_of(format_text("{\"turn\":%d}", (int)turn)),
                              &add_marker(profile, thread, "tick", turn, turn)->payload,
                              &test_error));
    }
    const struct ptop_span run = {0, (int64_t)TURNS * MS, stacks[1]};
    MUST(ptop_series_add_span(series_of(profile, thread, zones), &run, &test_error));
    ptop_profile_publish(profile);
    return profile;
}

static void forget(struct ptop_profile *profile, uint64_t bytes) {
    MUST(ptop_trim_oldest(profile, bytes, &test_error));
    ptop_profile_publish(profile);
}

static void what_stays_weighs_as_that_range_of_the_whole_does(void **state) {
    struct ptop_profile *whole = loop(), *cut = loop();
    for (uint64_t bytes = ptop_footprint_of(cut).events / 2; bytes > 100000; bytes /= 2) {
        forget(cut, bytes);
        assert_in_range(ptop_footprint_of(cut).events, bytes * 3 / 4, bytes + 32);
        assert_int_equal(cut->extent.start, whole->extent.start);
        for (int i = 0; i < 2; i++) {
            const char *measure = i ? "measure zones" : "measure cpu";
            assert_string_equal(tree_as_text(cut, measure),
                                tree_as_text(whole, format_text("%s\nrange %.6f,1000000", measure,
                                                                (double)cut->trimmed.until / MS)));
        }
    }
}

static void markers_keep_their_payloads_and_a_counter_its_value(void **state) {
    struct ptop_profile *profile = loop();
    forget(profile, 500000);
    const struct ptop_thread *thread = profile->threads.at;
    const int first = (int)((profile->trimmed.until + MS - 1) / MS);
    assert_in_range(first, TURNS / 2, TURNS - 1);
    assert_int_equal(thread->markers.len, TURNS - first);
    for (int i = 0; i < TURNS - first; i++)
        assert_string_equal(profile->payloads.at + thread->markers.at[i].payload.i,
                            format_text("{\"turn\":%d}", first + i));
    assert_int_equal(profile->counters.at->value[0], first - 1);
    assert_int_equal(profile->frames.at[0].id, first + 1);
    assert_int_equal(profile->trimmed.events + profile->completeness.retained +
                         thread->markers.len + profile->counters.at->len + profile->frames.len,
                     6 * TURNS + 1);
}

static void an_event_far_back_does_not_take_a_burst_with_it(void **state) {
    struct ptop_profile *profile = loop();
    add_marker(profile, (ptop_thread_id){0}, "long ago", -1000000000000, -1000000000000);
    forget(profile, 500000);
    assert_in_range(ptop_footprint_of(profile).events, 375000, 500032);
}

static void with_room_for_all_nothing_goes_and_with_none_all_does(void **state) {
    struct ptop_profile *profile = loop();
    forget(profile, ptop_footprint_of(profile).events);
    assert_int_equal(profile->trimmed.events, 0);
    forget(profile, 0);
    assert_int_equal(profile->completeness.retained, 0);
    assert_string_equal(tree_as_text(profile, "measure zones"), "");
}

static void the_last_seconds_count_back_from_the_latest_event(void **state) {
    const struct ptop_profile *profile = loop();
    assert_string_equal(tree_as_text(profile, "last 0.003"),
                        "run total=3 self=1\n  turn total=2 self=1\n    draw total=1 self=1\n");
    assert_string_equal(tree_as_text(profile, "last 2\nrange 0,19000"),
                        tree_as_text(profile, "range 18000,19000"));
    static const char *const wrong[] = {"0", "-1", "", "5s", "9223372037"};
    for (size_t i = 0; i < PTOP_COUNT(wrong); i++)
        assert_false(ptop_query_set(query_from_text(""), PTOP_OPTION_LAST, wrong[i], &test_error));
}

static void spans_are_detached_until_their_parent_comes(void **state) {
    struct ptop_profile *profile = loop();
    const char *with_parent = tree_as_text(profile, "measure zones\nlast 0.001");
    struct ptop_series *zones = &profile->threads.at->series.at[1];
    struct ptop_unclosed_spans unclosed = {0};
    zones->len--;
    MUST(ptop_unclosed_spans_release(&unclosed, profile, &test_error));
    assert_string_equal(tree_as_text(profile, "measure zones\nlast 0.001"),
                        "run total=500000 self=0\n  turn total=500000 self=499900\n"
                        "    draw total=100 self=100\n");
    ptop_unclosed_spans_restore(&unclosed, profile);
    zones->len++;
    assert_string_equal(tree_as_text(profile, "measure zones\nlast 0.001"), with_parent);
    free(unclosed.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(what_stays_weighs_as_that_range_of_the_whole_does),
        TEST(markers_keep_their_payloads_and_a_counter_its_value),
        TEST(an_event_far_back_does_not_take_a_burst_with_it),
        TEST(with_room_for_all_nothing_goes_and_with_none_all_does),
        TEST(the_last_seconds_count_back_from_the_latest_event),
        TEST(spans_are_detached_until_their_parent_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
