/* Where the time of a frame, a span or a range went, and the words for it. */
#include "core/frames/answer.h"
#include "core/model/lock_model.h"
#include "core/model/program/thread_states.h"
#include "core/model/recording/left_out.h"
#include "tests/support/build.h"
#include "tests/support/screen.h"
#include "tui/text/answer_text.h"

#define MS(time) ((int64_t)(time)*PTOP_NS_PER_MS)

/* A recording under construction. Its first thread marks the frames. */
static struct {
    struct ptop_profile *profile;
    ptop_thread_id main, loader;
    bool has_wall, has_locks;
    int64_t now, frame_start;
} game;

static ptop_stack_id stack_of(const char *path) {
    ptop_stack_id stack = {0};
    for (struct ptop_text rest = ptop_text_of(path), name; ptop_text_split(&rest, ' ', &name);) {
        const struct function_sketch sketch = {.name = format_text("%.*s", PTOP_TEXT_ARG(name))};
        stack = add_call(game.profile, stack, add_function(game.profile, sketch), NULL);
    }
    return stack;
}

static struct ptop_series *series(ptop_thread_id thread, const char *name, enum ptop_unit unit,
                                  enum ptop_event_kind kind) {
    ptop_measure_id id;
    const struct ptop_measure measure = {
        .unit = unit,
        .kind = kind,
        .interval = kind == PTOP_SAMPLES && unit == PTOP_UNIT_NANOSECONDS ? MS(1) : 0};
    MUST(ptop_intern_measure(game.profile, name, measure, &id, &test_error));
    return series_of(game.profile, thread, id);
}

static void sample(const char *measure, enum ptop_unit unit, int64_t time, ptop_stack_id stack,
                   double weight) {
    MUST(ptop_series_add_sample(series(game.main, measure, unit, PTOP_SAMPLES),
                                &(struct ptop_sample){time, stack, weight, 0}, &test_error));
}

/* One wall sample holds all of it, so it must be shared out by time. */
static void spend(const char *state, const char *path, int ms) {
    ptop_stack_id stack = stack_of(path);
    for (int i = 0; strcmp(state, "running") == 0 && i < ms; i++)
        sample("cpu", PTOP_UNIT_NANOSECONDS, game.now + MS(i), stack, (double)MS(1));
    game.now += MS(ms);
    ptop_labels_id labels = {0};
    MUST(ptop_add_label(game.profile, PTOP_STATE_LABEL, state, &labels, &test_error) &&
         ptop_label_stack(game.profile, labels, &stack, &test_error));
    if (game.has_wall)
        sample(PTOP_WALL_MEASURE, PTOP_UNIT_NANOSECONDS, game.now, stack, (double)MS(ms));
}

static void wait_for_lock(int ms) {
    const struct ptop_span wait = {game.now, MS(ms),
                                   .stack = stack_of("main use lock asset_mutex")};
    const struct ptop_span hold = {game.now, MS(ms),
                                   .stack = stack_of("load decode unlock asset_mutex")};
    if (game.has_locks)
        MUST(ptop_series_add_span(
                 series(game.main, PTOP_LOCK_WAIT_MEASURE, PTOP_UNIT_NANOSECONDS, PTOP_SPANS),
                 &wait, &test_error) &&
             ptop_series_add_span(
                 series(game.loader, PTOP_LOCK_HELD_MEASURE, PTOP_UNIT_NANOSECONDS, PTOP_SPANS),
                 &hold, &test_error));
    spend("sleeping", "main use", ms);
}

static void end_frame(void) {
    spend("running", "main draw", 6);
    spend("sleeping", "main present", 10);
    const struct ptop_frame frame = {game.profile->frames.len + 1,
                                     {game.frame_start, game.now},
                                     game.now - game.frame_start,
                                     .thread_plus_one = 1};
    MUST(PTOP_PUSH(&game.profile->frames, &test_error, frame));
    add_marker(game.profile, game.main, "request", game.frame_start / MS(1), game.now / MS(1));
    game.frame_start = game.now;
}

enum { COMPUTES = 1, LOCKS, FAULTS, SYNCS, STARVES, MAPS, DRAWS_MORE, PLAIN };

static void record(bool has_wall, bool has_locks) {
    memset(&game, 0, sizeof game);
    game.profile = empty_profile();
    game.main = add_thread(game.profile, "main");
    game.loader = add_thread(game.profile, "loader");
    game.has_wall = has_wall;
    game.has_locks = has_locks;
    /* A few faults do not make computation anything else. */
    spend("running", "main find_paths", 40);
    if (has_wall)
        sample(PTOP_MINOR_FAULTS, PTOP_UNIT_COUNT, game.now, stack_of("main find_paths"), 512);
    end_frame();
    wait_for_lock(34);
    end_frame();
    if (has_wall)
        sample(PTOP_MINOR_FAULTS, PTOP_UNIT_COUNT, game.now, stack_of("main touch"), 12288);
    spend("running", "main touch", 20);
    end_frame();
    spend("disk", "main save", 25);
    end_frame();
    spend("runnable", "main draw", 43);
    end_frame();
    if (has_wall)
        sample(PTOP_MAJOR_FAULTS, PTOP_UNIT_COUNT, game.now, stack_of("main read_map"), 30);
    spend("disk", "main read_map", 15);
    end_frame();
    spend("running", "main explode draw", 30);
    end_frame();
    for (int i = 0; i < 20; i++)
        end_frame();
    ptop_profile_publish(game.profile);
}

static void release_explainer(void *explainer) {
    ptop_explainer_free(explainer);
}

static struct ptop_explainer *new_explainer(void) {
    struct ptop_explainer *explainer;
    MUST(ptop_explainer_new(game.profile, &explainer, &test_error));
    own(explainer, release_explainer);
    return explainer;
}

static struct ptop_answer answer_to(struct ptop_subject subject) {
    struct ptop_answer_cache cache = {0};
    struct ptop_answer answer;
    MUST(ptop_answer(&cache, new_explainer(), query_from_text(""), &subject, &answer, &test_error));
    ptop_answer_cache_free(&cache);
    return answer;
}

static struct ptop_subject frame(uint64_t id) {
    return (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = id};
}

static void expect(struct ptop_subject subject, const char *headline, enum ptop_advice advice) {
    const struct ptop_answer answer = answer_to(subject);
    assert_string_equal(answer_headline(&answer).text, headline);
    assert_int_equal(answer.advice, advice);
}

static void each_stutter_gets_its_own_answer(void **state) {
    record(true, true);
    expect(frame(COMPUTES), "46.0 ms running in find_paths", PTOP_NO_ADVICE);
    expect(frame(LOCKS), "34.0 ms waiting for asset_mutex, held by loader in decode",
           PTOP_NO_ADVICE);
    expect(frame(FAULTS), "12,288 page faults in touch (26.0 ms running)", PTOP_NO_ADVICE);
    expect(frame(SYNCS), "25.0 ms waiting for the disk in save", PTOP_NO_ADVICE);
    expect(frame(STARVES), "43.0 ms waiting for a CPU, 6.00 ms running", PTOP_NO_ADVICE);
    expect(frame(MAPS), "30 major page faults in read_map (15.0 ms waiting for the disk)",
           PTOP_NO_ADVICE);
    expect(frame(DRAWS_MORE), "36.0 ms running in draw, under explode", PTOP_NO_ADVICE);
    expect(frame(PLAIN), "10.0 ms sleeping, 6.00 ms running", PTOP_NO_ADVICE);
}

static void the_option_that_would_have_told_more_is_named(void **state) {
    record(false, false);
    expect(frame(STARVES), "53.0 ms off the CPU, 6.00 ms running", PTOP_ADVISE_WALL_AND_LOCKS);
    expect(frame(FAULTS), "26.0 ms running in touch", PTOP_ADVISE_WALL_FOR_FAULTS);
    record(false, true);
    expect(frame(SYNCS), "35.0 ms off the CPU, 6.00 ms running", PTOP_ADVISE_WALL_FOR_WAITS);
    expect(frame(LOCKS), "34.0 ms waiting for asset_mutex, held by loader in decode",
           PTOP_NO_ADVICE);
    record(true, false);
    expect(frame(LOCKS), "44.0 ms sleeping in use", PTOP_ADVISE_LOCKS);
}

static void the_list_agrees_with_the_answer(void **state) {
    record(true, true);
    struct ptop_explainer *explainer = new_explainer();
    struct ptop_answer_cache cache = {0};
    MUST(ptop_explainer_run(explainer, query_from_text(""), &test_error));
    const struct ptop_calls *calls = &ptop_explainer_typical(explainer)->result->calls;
    for (uint64_t id = COMPUTES; id <= PLAIN; id++) {
        struct ptop_frame_verdict verdict;
        MUST(ptop_frame_verdict(&cache, explainer, id, &verdict, &test_error));
        const struct ptop_reason first = answer_to(frame(id)).reasons[0];
        assert_int_equal(verdict.shows_reason, id != PLAIN && first.use != PTOP_USE_RUNNING);
        if (verdict.shows_reason)
            assert_string_equal(reason_label(game.profile, &verdict.reason).text,
                                reason_label(game.profile, &first).text);
        else
            assert_int_equal(calls->function[verdict.cause.call.i].i, first.function.i);
    }
    ptop_answer_cache_free(&cache);
}

static void a_span_is_held_against_others_of_its_name(void **state) {
    record(true, true);
    struct ptop_subject span = {PTOP_SUBJECT_SPAN, .thread = game.main,
                                .name = add_string(game.profile, "request"),
                                .time = game.profile->frames.at[SYNCS - 1].time};
    expect(span, "25.0 ms waiting for the disk in save", PTOP_NO_ADVICE);
    assert_int_equal(answer_to(span).typical.duration, MS(16));
    span.time = game.profile->frames.at[COMPUTES - 1].time;
    assert_float_equal(ptop_excess(answer_to(span).calls.causes[0].weight), (double)MS(40), 1);
    span.name = add_string(game.profile, "unique");
    assert_int_equal(answer_to(span).typical.frame_count, 0);
    assert_int_equal(answer_to(span).reason_count, 0);
}

static void a_range_is_held_against_the_rest(void **state) {
    record(true, true);
    const int64_t start = game.profile->frames.at[LOCKS - 1].time.start;
    expect((struct ptop_subject){PTOP_SUBJECT_RANGE, .time = {start + MS(4), start + MS(24)}},
           "20.0 ms waiting for asset_mutex, held by loader in decode", PTOP_NO_ADVICE);
    const struct ptop_answer all =
        answer_to((struct ptop_subject){PTOP_SUBJECT_RANGE, .time = game.profile->extent});
    assert_string_equal(answer_absence(&all), "This range, or the rest, has no recorded time");
}

static void time_that_was_left_out_is_not_time_off_the_cpu(void **state) {
    record(false, false);
    const struct ptop_range gap = {game.now, game.now + MS(100000)};
    add_marker(game.profile, game.main, PTOP_LEFT_OUT, gap.start / MS(1), gap.end / MS(1));
    const struct ptop_frame unkept = {game.profile->frames.len + 1, gap, MS(100000),
                                      .thread_plus_one = 1};
    MUST(PTOP_PUSH(&game.profile->frames, &test_error, unkept));
    game.now = game.frame_start = gap.end;
    end_frame();
    ptop_profile_publish(game.profile);
    assert_int_equal(answer_to(frame(unkept.id)).reason_count, 0);
    const int64_t start = game.profile->frames.at[STARVES - 1].time.start;
    const struct ptop_answer answer =
        answer_to((struct ptop_subject){PTOP_SUBJECT_RANGE, .time = {start, start + MS(40)}});
    assert_int_equal(answer.reasons[0].use, PTOP_USE_OFF_CPU);
    assert_true(ptop_excess(answer.reasons[0].weight) > (double)MS(10));
}

static void the_list_and_the_panel_give_the_answer(void **state) {
    record(true, true);
    screen_open(game.profile, (struct screen_options){0});
    assert_holds(screen_cursor(), "+43.0 ms waiting for a CPU");
    screen_press("x");
    assert_holds(screen_text(), "43.0 ms waiting for a CPU, 6.00 ms running");
    assert_holds(screen_text(), "Where the time went");
}

static void a_track_of_cpu_time_shows_where_the_thread_was_starved(void **state) {
    record(true, false);
    screen_open(game.profile, (struct screen_options){.query = "range 186,220"});
    screen_press("5");
    assert_holds(screen_row_with("▾ main"), "▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇");
    assert_holds(screen_text(), "Waiting for a CPU");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_stutter_gets_its_own_answer),
        TEST(the_option_that_would_have_told_more_is_named),
        TEST(the_list_agrees_with_the_answer),
        TEST(a_span_is_held_against_others_of_its_name),
        TEST(a_range_is_held_against_the_rest),
        TEST(the_list_and_the_panel_give_the_answer),
        TEST(a_track_of_cpu_time_shows_where_the_thread_was_starved),
        TEST(time_that_was_left_out_is_not_time_off_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
