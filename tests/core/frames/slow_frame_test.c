/* A frame against the typical frame, and the histogram of frames. */
#include <inttypes.h>

#include "core/frames/histogram.h"
#include "core/frames/slow_frame.h"
#include "tests/support/build.h"
#include "tests/support/random_profile.h"

/* A profile under construction, with one sample a millisecond on its first thread. */
struct game {
    struct ptop_profile *profile;
    ptop_thread_id thread;
    ptop_measure_id cpu;
    int64_t now_ms, frame_start_ms;
};

static struct game game_new(void) {
    struct game game = {.profile = empty_profile()};
    game.thread = add_thread(game.profile, "main");
    game.cpu = add_measure(game.profile, "cpu", PTOP_SAMPLES);
    game.profile->measures.at[game.cpu.i].unit = PTOP_UNIT_SAMPLES;
    game.profile->measures.at[game.cpu.i].interval = PTOP_NS_PER_MS;
    return game;
}

/* The path's names are separated by spaces. */
static void spend(struct game *game, const char *path, int ms) {
    ptop_stack_id stack = {0};
    for (struct ptop_text rest = ptop_text_of(path), name; ptop_text_split(&rest, ' ', &name);) {
        const struct function_sketch sketch = {.name = format_text("%.*s", PTOP_TEXT_ARG(name))};
        stack = add_call(game->profile, stack, add_function(game->profile, sketch), NULL);
    }
    for (int i = 0; i < ms; i++) {
        const struct ptop_sample sample = {game->now_ms++ * PTOP_NS_PER_MS, stack, 1, 0};
        MUST(ptop_series_add_sample(series_of(game->profile, game->thread, game->cpu), &sample,
                                    &test_error));
    }
}

static void end_frame(struct game *game) {
    const struct ptop_range time = {game->frame_start_ms * PTOP_NS_PER_MS,
                                    game->now_ms * PTOP_NS_PER_MS};
    const struct ptop_frame frame = {
        .id = game->profile->frames.len + 1, .time = time, .duration = ptop_range_length(time)};
    MUST(PTOP_PUSH(&game->profile->frames, &test_error, frame));
    add_marker(game->profile, game->thread, "tick", game->frame_start_ms, game->now_ms);
    game->frame_start_ms = game->now_ms;
    ptop_profile_publish(game->profile);
}

static void add_frames(struct game *game, int count, int draw_ms, int load_ms) {
    for (int i = 0; i < count; i++) {
        spend(game, "main draw", draw_ms);
        spend(game, "main load", load_ms);
        end_frame(game);
    }
}

static void release_explainer(void *explainer) {
    ptop_explainer_free(explainer);
}

static struct ptop_explainer *explainer_of(const struct ptop_profile *profile, const char *query) {
    struct ptop_explainer *explainer;
    MUST(ptop_explainer_new(profile, &explainer, &test_error));
    own(explainer, release_explainer);
    MUST(ptop_explainer_run(explainer, query_from_text(query), &test_error));
    return explainer;
}

static struct ptop_cause main_cause(struct ptop_explainer *explainer, uint64_t id) {
    const struct ptop_explanation explanation = ptop_explain(explainer, id);
    return ptop_main_cause_of(explainer, &explanation);
}

/* "load+30 draw+4 ". */
static const char *causes_of(const struct game *game, uint64_t id, const char *query) {
    struct ptop_explainer *explainer = explainer_of(game->profile, query);
    const struct ptop_calls *calls = &ptop_explainer_typical(explainer)->result->calls;
    const struct ptop_explanation explanation = ptop_explain(explainer, id);
    const char *text = "";
    for (uint32_t i = 0; i < explanation.cause_count; i++) {
        const struct ptop_cause *cause = &explanation.causes[i];
        text = format_text("%s%s%+g ", text,
                           ptop_function_name(game->profile, calls->function[cause->call.i]),
                           ptop_excess(cause->weight));
    }
    return text;
}

static void other_slow_frames_do_not_shift_the_typical_one(void **state) {
    struct game game = game_new();
    add_frames(&game, 39, 55, 30);
    add_frames(&game, 61, 50, 0);
    assert_string_equal(causes_of(&game, 1, ""), "load+30 draw+5 ");
    assert_string_equal(causes_of(&game, 100, ""), "");
    assert_string_equal(causes_of(&game, 1, "range 0,170"), "");
}

static void frames_that_lost_events_are_not_typical(void **state) {
    struct game game = game_new();
    add_frames(&game, 1, 10, 20);
    add_frames(&game, 2, 10, 0);
    add_frames(&game, 7, 1, 0);
    game.profile->completeness =
        (struct ptop_completeness){.status = PTOP_OVERFLOW, .first_affected_frame = 4};
    assert_string_equal(causes_of(&game, 1, ""), "load+20 ");
    game.profile->completeness.first_affected_frame = 1;
    assert_string_equal(causes_of(&game, 1, ""), "");
}

static void thin_excess_gathers_at_its_caller(void **state) {
    struct game game = game_new();
    add_frames(&game, 4, 10, 0);
    spend(&game, "main draw", 10);
    for (int i = 0; i < 8; i++)
        spend(&game, format_text("main collect step%d", i), 1);
    end_frame(&game);
    assert_string_equal(causes_of(&game, 5, ""), "collect+8 ");
}

static void transforms_and_marker_filters_apply(void **state) {
    struct game game = game_new();
    add_frames(&game, 1, 10, 20);
    add_frames(&game, 4, 10, 0);
    add_marker(game.profile, game.thread, "disk", 10, 15);
    assert_string_equal(causes_of(&game, 1, "transform merge-function=load"), "main+20 ");
    assert_string_equal(causes_of(&game, 1, "transform drop-function=load"), "");
    assert_string_equal(causes_of(&game, 1, "transform outside-marker=disk"), "load+15 ");
    assert_string_equal(causes_of(&game, 1, "invert\nframe-id 3"), "load+20 ");
}

static void a_waiting_thread_is_not_the_cause_of_a_marker_frame(void **state) {
    struct game game = game_new();
    add_frames(&game, 1, 20, 15);
    add_frames(&game, 4, 10, 0);
    game.thread = add_thread(game.profile, "helper");
    game.now_ms = 0;
    spend(&game, "wait", 75);
    ptop_profile_publish(game.profile);
    assert_string_equal(causes_of(&game, 1, "frame-marker tick"), "load+15 draw+10 ");
    assert_string_equal(causes_of(&game, 1, ""), "load+15 draw+10 ");
}

static void only_a_slow_frame_whose_delay_is_seen_has_a_main_cause(void **state) {
    struct game game = game_new();
    add_frames(&game, 1, 20, 5);
    add_frames(&game, 1, 20, 4);
    spend(&game, "main draw", 25);
    game.now_ms += 100;
    end_frame(&game);
    spend(&game, "main draw", 22);
    game.now_ms += 4;
    end_frame(&game);
    add_frames(&game, 9, 20, 0);
    struct ptop_explainer *explainer = explainer_of(game.profile, "");
    assert_true(ptop_excess(main_cause(explainer, 1).weight) == 5);
    assert_int_equal(main_cause(explainer, 2).call.i, 0);
    assert_int_equal(main_cause(explainer, 3).call.i, 0);
    assert_int_equal(main_cause(explainer, 4).call.i, 0);
    assert_int_equal(main_cause(explainer, 99).call.i, 0);
}

static void a_growing_profile_is_weighed_again(void **state) {
    struct game game = game_new();
    add_frames(&game, 1, 10, 0);
    struct ptop_explainer *explainer = explainer_of(game.profile, "");
    add_frames(&game, 4, 30, 0);
    MUST(ptop_explainer_run(explainer, query_from_text(""), &test_error));
    assert_int_equal(ptop_explainer_typical(explainer)->duration, 30 * PTOP_NS_PER_MS);
}

/* The tree gets a frame's weight by another way: a range query over the series. */
static void a_frame_weighs_what_its_tree_does(void **state) {
    static const char *const queries[] = {"measure cpu", "measure zones",
                                          "measure zones\nimplementation js",
                                          "measure zones\ntransform outside-marker=e"};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct random_profile *random = random_profile_new(seed);
        random_profile_extend(random, 60);
        for (int64_t i = 0; i < 8; i++) {
            const struct ptop_range time = {i * 7 * PTOP_NS_PER_MS,
                                            (i * 7 + 2 + i % 6) * PTOP_NS_PER_MS};
            const struct ptop_frame frame = {
                (uint64_t)i + 1, time, ptop_range_length(time), 0, 0, 0};
            MUST(PTOP_PUSH(&random->profile->frames, &test_error, frame));
        }
        const char *query = queries[seed % PTOP_COUNT(queries)];
        struct ptop_explainer *explainer = explainer_of(random->profile, query);
        for (uint64_t id = 1; id <= 8; id++) {
            const struct ptop_analysis *analysis =
                analyse(random->profile, format_text("%s\nframe-id %" PRIu64, query, id));
            assert_true(ptop_explain(explainer, id).whole.actual ==
                        ptop_analysis_result(analysis)->weight);
        }
    }
}

/* Ten frames of 10 ms, then one of 50 ms. A second thread is in one stack all the time, and a third
 * works for 30 ms of the slow frame. Unless it waits for that, the first works all the time. */
static struct game with_other_threads(bool waits, uint32_t thread_plus_one) {
    struct game game = game_new(), other = game;
    add_frames(&game, 10, 10, 0);
    spend(&game, "main draw", 10);
    spend(&game, "main load", waits ? 0 : 40);
    game.now_ms = 150;
    end_frame(&game);
    for (uint32_t i = 0; i < game.profile->frames.len; i++)
        game.profile->frames.at[i].thread_plus_one = thread_plus_one;
    other.thread = add_thread(game.profile, "sleeper");
    spend(&other, "sleep", 150);
    other.thread = add_thread(game.profile, "worker");
    other.now_ms = 110;
    spend(&other, "unpack", 30);
    ptop_profile_publish(game.profile);
    return game;
}

static void the_thread_that_marks_the_frames_is_weighed(void **state) {
    const struct game game = with_other_threads(false, 1);
    assert_string_equal(causes_of(&game, 11, ""), "load+40 ");
    assert_false(main_cause(explainer_of(game.profile, ""), 11).is_elsewhere);
}

static void a_cause_on_another_thread_names_it(void **state) {
    const struct game game = with_other_threads(true, 1);
    assert_string_equal(causes_of(&game, 11, ""), "unpack+30 ");
    const struct ptop_cause cause = main_cause(explainer_of(game.profile, ""), 11);
    assert_true(cause.is_elsewhere);
    assert_int_equal(cause.thread.i, 2);
}

static void a_frame_of_no_known_thread_leaves_out_the_parked_ones(void **state) {
    const struct game game = with_other_threads(false, 0);
    assert_string_equal(causes_of(&game, 11, ""), "load+40 unpack+30 ");
}

static void a_stall_does_not_squeeze_the_histogram(void **state) {
    int64_t durations[100] = {INT64_MAX};
    for (int i = 1; i < 100; i++)
        durations[i] = 1000 + i * 10;
    const struct ptop_distribution distribution = ptop_distribution_of(durations, 100);
    struct ptop_histogram histogram = ptop_histogram_for(&distribution, 10);
    for (int i = 0; i < 100; i++)
        ptop_histogram_add(&histogram, durations[i]);
    static const uint32_t expected[] = {49, 50, 0, 0, 0, 0, 0, 0, 0, 1};
    assert_int_equal(histogram.start, 1000);
    assert_int_equal(histogram.width, 500);
    assert_int_equal(histogram.len, PTOP_COUNT(expected));
    assert_memory_equal(histogram.counts, expected, sizeof expected);
}

static void the_widest_durations_fit_two_bins(void **state) {
    int64_t durations[] = {0, INT64_MAX};
    const struct ptop_distribution distribution = ptop_distribution_of(durations, 2);
    const struct ptop_histogram histogram = ptop_histogram_for(&distribution, 2);
    assert_int_equal(ptop_histogram_bin_of(&histogram, INT64_MAX), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(other_slow_frames_do_not_shift_the_typical_one),
        TEST(frames_that_lost_events_are_not_typical),
        TEST(thin_excess_gathers_at_its_caller),
        TEST(transforms_and_marker_filters_apply),
        TEST(a_waiting_thread_is_not_the_cause_of_a_marker_frame),
        TEST(only_a_slow_frame_whose_delay_is_seen_has_a_main_cause),
        TEST(a_growing_profile_is_weighed_again),
        TEST(a_frame_weighs_what_its_tree_does),
        TEST(the_thread_that_marks_the_frames_is_weighed),
        TEST(a_cause_on_another_thread_names_it),
        TEST(a_frame_of_no_known_thread_leaves_out_the_parked_ones),
        TEST(a_stall_does_not_squeeze_the_histogram),
        TEST(the_widest_durations_fit_two_bins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
