/* The timeline's index, against plain loops over every event. */
#include <math.h>
#include <stdlib.h>

#include "core/timeline/columns.h"
#include "tests/support/build.h"
#include "tests/support/random.h"

enum { MOST_COLUMNS = 40, LENGTH = 100000, EVENTS = 3000 };

static void release_timeline(void *timeline) {
    ptop_timeline_free(timeline);
    free(timeline);
}

static struct ptop_timeline *index_of(struct ptop_profile *profile, const char *options) {
    ptop_profile_publish(profile);
    struct ptop_timeline *timeline = own(calloc(1, sizeof *timeline), release_timeline);
    MUST(ptop_timeline_update(timeline, profile, &test_error));
    MUST(ptop_timeline_follow(timeline, query_from_text(options),
                              &ptop_analysis_result(analyse(profile, options))->scope,
                              &test_error));
    return timeline;
}

static struct ptop_window random_window(struct random *random) {
    const int64_t start = random_below(random, LENGTH);
    const int64_t length = random_below(random, 1U << random_below(random, 18));
    return ptop_window_on((struct ptop_range){start, start + length},
                          1 + random_below(random, MOST_COLUMNS));
}

static ptop_stack_id root(struct ptop_profile *profile, const char *name) {
    const ptop_function_id function = add_function(profile, (struct function_sketch){name});
    return add_call(profile, (ptop_stack_id){0}, function, name);
}

static struct ptop_series *new_series(struct ptop_profile *profile, enum ptop_event_kind kind) {
    const ptop_thread_id thread = add_thread(profile, "main");
    return series_of(profile, thread, add_measure(profile, "measure", kind));
}

static void add_sample(struct ptop_series *series, struct ptop_sample sample) {
    MUST(ptop_series_add_sample(series, &sample, &test_error));
}

static bool holds(struct ptop_range range, int64_t time) {
    return time >= range.start && time < range.end;
}

static void activity_is_the_weight_that_is_not_idle(void **state) {
    struct ptop_profile *profile = empty_profile();
    const ptop_stack_id stacks[] = {root(profile, "A"), root(profile, "B"), root(profile, "Idle")};
    struct ptop_series *series = new_series(profile, PTOP_SAMPLES);
    struct random random = {1};
    for (int i = 0; i < EVENTS; i++)
        add_sample(series, (struct ptop_sample){random_below(&random, LENGTH),
                                                RANDOM_ITEM(&random, stacks), 1 + i % 7});
    struct ptop_timeline *timeline = index_of(profile, "");
    struct ptop_cell cells[MOST_COLUMNS];
    for (int turn = 0; turn < 200; turn++) {
        const struct ptop_window window = random_window(&random);
        ptop_track_read(timeline, &timeline->tracks.at[0], window, cells);
        for (uint32_t column = 0; column < window.columns; column++) {
            double a = 0, b = 0;
            for (uint32_t row = 0; row < series->len; row++) {
                if (!holds(ptop_window_column(window, column), series->time[row]))
                    continue;
                a += series->stack[row].i == stacks[0].i ? series->weight[row] : 0;
                b += series->stack[row].i == stacks[1].i ? series->weight[row] : 0;
            }
            assert_int_equal(cells[column].value, a + b);
            if (a != b)
                assert_string_equal(ptop_category_name(profile, cells[column].category),
                                    a > b ? "A" : "B");
        }
    }
}

static void cpu_time_is_spread_over_the_time_before_its_sample(void **state) {
    struct ptop_profile *profile = empty_profile();
    const ptop_stack_id stack = root(profile, "A");
    struct ptop_series *series = new_series(profile, PTOP_SAMPLES);
    add_sample(series, (struct ptop_sample){400, stack, 1, .cpu = 50});
    add_sample(series, (struct ptop_sample){0, stack, 1, .cpu = 0});
    add_sample(series, (struct ptop_sample){200, stack, 1, .cpu = 200});
    struct ptop_timeline *timeline = index_of(profile, "");
    struct ptop_cell cells[5];
    ptop_track_read(timeline, &timeline->tracks.at[0],
                    ptop_window_on((struct ptop_range){0, 500}, 5), cells);
    const int percents[] = {100, 100, 25, 25, 0};
    for (size_t i = 0; i < PTOP_COUNT(cells); i++)
        assert_int_equal(lround(100 * cells[i].level), percents[i]);
    assert_int_equal(cells[1].row, 2);
}

static void check_span_cell(const struct ptop_interval_index *index, struct ptop_range time,
                            struct ptop_cell cell) {
    uint32_t starting = 0;
    int64_t longest = 0;
    bool is_covered = false;
    for (uint32_t i = 0; i < index->rows.len; i++) {
        const struct ptop_range span = ptop_span_range(index->events.series, index->rows.at[i]);
        is_covered |= ptop_range_length(ptop_range_intersect(span, time)) > 0;
        if (holds(time, span.start)) {
            starting++;
            longest = PTOP_MAX(longest, ptop_range_length(span));
        }
    }
    assert_int_equal(cell.count, starting);
    assert_int_equal(cell.row != PTOP_NO_ROW, is_covered || starting);
    if (cell.row != PTOP_NO_ROW && holds(time, index->events.series->time[cell.row]))
        assert_int_equal(cell.value, longest);
    else if (cell.row != PTOP_NO_ROW)
        assert_true(holds(ptop_span_range(index->events.series, cell.row), time.start));
}

static void spans_in_any_order_and_overlap_are_all_found(void **state) {
    struct ptop_profile *profile = empty_profile();
    const ptop_stack_id stack = root(profile, "A");
    struct ptop_series *series = new_series(profile, PTOP_SPANS);
    struct random random = {2};
    bool *is_covered = own(calloc((size_t)2 * LENGTH, sizeof *is_covered), free);
    for (int i = 0; i < EVENTS; i++) {
        const struct ptop_span span = {random_below(&random, LENGTH),
                                       random_below(&random, i % 50 ? 60 : 900), stack};
        MUST(ptop_series_add_span(series, &span, &test_error));
        memset(is_covered + span.start, true, (size_t)span.duration);
    }
    struct ptop_timeline *timeline = index_of(profile, "");
    struct ptop_cell cells[MOST_COLUMNS];
    uint32_t spans = 0;
    for (uint32_t track = 1; track < timeline->tracks.len; track++) {
        spans += timeline->tracks.at[track].index.rows.len;
        for (int turn = 0; turn < 100; turn++) {
            const struct ptop_window window = random_window(&random);
            ptop_track_read(timeline, &timeline->tracks.at[track], window, cells);
            for (uint32_t i = 0; i < window.columns; i++)
                check_span_cell(&timeline->tracks.at[track].index, ptop_window_column(window, i),
                                cells[i]);
        }
    }
    assert_int_equal(spans, EVENTS);

    const struct ptop_window window = ptop_window_on(timeline->whole, MOST_COLUMNS);
    ptop_track_read(timeline, &timeline->tracks.at[0], window, cells);
    for (uint32_t i = 0; i < window.columns; i++) {
        int64_t covered = 0;
        for (int64_t at = ptop_window_edge(window, i); at < ptop_window_edge(window, i + 1); at++)
            covered += is_covered[at];
        assert_int_equal(lround(cells[i].value), covered);
    }
}

static void activity_adds_up_to_what_the_query_keeps(void **state) {
    static const char *const queries[] = {"",
                                          "search draw",
                                          "transform drop-function=walk",
                                          "transform focus-function=walk\nsearch leaf",
                                          "transform marker-search=load",
                                          "transform outside-marker=load\nsearch walk",
                                          ""};
    struct ptop_profile *profile = profile_from_text("main  main  main  main  main\n"
                                                     "walk  walk  draw  walk  draw\n"
                                                     "leaf  walk  leaf\n");
    add_marker(profile, (ptop_thread_id){0}, "load", 1, 3);
    struct ptop_timeline *timeline = index_of(profile, "");
    for (size_t i = 0; i < PTOP_COUNT(queries); i++) {
        const struct ptop_result *result = ptop_analysis_result(analyse(profile, queries[i]));
        MUST(ptop_timeline_follow(timeline, query_from_text(queries[i]), &result->scope,
                                  &test_error));
        struct ptop_cell cell;
        ptop_track_read(timeline, &timeline->tracks.at[0], ptop_window_on(timeline->whole, 1),
                        &cell);
        assert_int_equal(lround(cell.value), result->weight);
    }
}

static void a_new_generation_is_indexed_afresh(void **state) {
    struct ptop_profile *profile = empty_profile();
    const ptop_stack_id stack = root(profile, "A");
    struct ptop_series *series = new_series(profile, PTOP_SAMPLES);
    add_sample(series, (struct ptop_sample){0, stack, 1});
    struct ptop_timeline *timeline = index_of(profile, "");
    for (int time = 1; time < EVENTS; time++)
        add_sample(series, (struct ptop_sample){time, stack, 1});
    ptop_profile_publish(profile);
    MUST(ptop_timeline_update(timeline, profile, &test_error));
    assert_int_equal(ptop_activity_in(&timeline->tracks.at[0].activity, timeline->whole).amount,
                     EVENTS);
}

static void windows_hold_at_the_ends_of_time(void **state) {
    struct ptop_window window = ptop_window_on(PTOP_ALL_TIME, MOST_COLUMNS);
    const int64_t fixed = window.start + 12345678901;
    for (int i = 0; i < 70; i++) {
        window = ptop_window_confine(ptop_window_zoom(window, fixed, 0.5), PTOP_ALL_TIME);
        assert_true(holds(ptop_window_column(window, ptop_window_find(window, fixed)), fixed));
    }
    assert_int_equal(window.length, MOST_COLUMNS);
    window = ptop_window_on((struct ptop_range){INT64_MAX - 1, INT64_MAX}, MOST_COLUMNS);
    assert_int_equal(ptop_window_edge(window, MOST_COLUMNS), INT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(activity_is_the_weight_that_is_not_idle),
        TEST(cpu_time_is_spread_over_the_time_before_its_sample),
        TEST(spans_in_any_order_and_overlap_are_all_found),
        TEST(activity_adds_up_to_what_the_query_keeps),
        TEST(a_new_generation_is_indexed_afresh),
        TEST(windows_hold_at_the_ends_of_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
