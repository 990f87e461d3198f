#include "tests/support/fixture.h"

#include <inttypes.h>
#include <stdlib.h>

#include "record/collector/measures/frames.h"

/* Steps such as "a10": what happened, and at which millisecond. Surfaces a and b are of one
 * process, and c is of another; A is a swap of a after a lost one; m is a mark; x ends the first
 * process. The frames come back as "ID:START-END". */
static void check(const char *steps, uint64_t frame_limit, const char *expected) {
    struct ptop_outcome outcome = {0};
    struct ptop_bounds bounds = {&outcome, .frame_limit = frame_limit, .closing_time = INT64_MAX};
    struct ptop_frame_log log = {.bounds = &bounds};
    assert_true(ptop_profile_new(&log.profile, &test_error));
    for (char *at = (char *)steps; *at; at += *at == ' ') {
        const char step = *at;
        const int64_t time = strtol(at + 1, &at, 10) * PTOP_NS_PER_MS;
        const struct ptop_swap_record swap = {
            {PTOP_RECORD_GL, sizeof swap}, time, step == 'b', step == 'A'};
        const struct ptop_event mark = {.time = time, .edge = PTOP_FRAME_MARK};
        if (step == 'x')
            ptop_frame_log_end_image(&log, 1);
        else if (step == 'm')
            assert_true(ptop_frame_log_mark(&log, &log, (ptop_thread_id){3}, &mark, &test_error));
        else
            assert_true(ptop_frame_log_swap(&log, step == 'c' ? 2 : 1, (ptop_thread_id){3},
                                            &swap.record, &test_error));
    }
    struct ptop_buffer text = {0};
    for (uint32_t i = 0; i < log.profile->frames.len; i++) {
        const struct ptop_frame *frame = &log.profile->frames.at[i];
        assert_int_equal(frame->thread_plus_one, 4);
        assert_true(ptop_buffer_printf(&text, &test_error, "%s%" PRIu64 ":%" PRId64 "-%" PRId64,
                                       i ? " " : "", frame->id, frame->time.start / PTOP_NS_PER_MS,
                                       frame->time.end / PTOP_NS_PER_MS));
    }
    assert_string_equal(text.at, expected);
    ptop_buffer_free(&text);
    ptop_profile_free(log.profile);
}

static void two_windows_make_one_frame_a_turn(void **state) {
    check("a1 b2 a10 b11 a20 b21", 0, "1:1-10 2:10-20");
}

static void a_stall_between_two_windows_is_a_slow_frame(void **state) {
    check("a1 b2 a10 b500 a501 b510", 0, "1:1-10 2:10-500 3:500-510");
}

static void a_silent_surface_gives_way(void **state) {
    check("a1 a10 b100 b200 b300 b400", 0, "1:1-10 2:300-400");
    check("a1 a10 c900 c910", 0, "1:1-10 2:900-910");
    check("a1 a10 x0 c20 c30", 0, "1:1-10 2:20-30");
}

static void marks_take_over_for_good(void **state) {
    check("a1 m2 a10 m11 a900 a910", 0, "1:2-11");
    check("a1 a5 m6 m11", 0, "1:1-5 2:6-11");
}

static void a_lost_swap_makes_no_frame_of_double_length(void **state) {
    check("a1 a10 A30 a40", 0, "1:1-10 2:30-40");
}

static void the_limit_holds_and_time_never_runs_back(void **state) {
    check("a10 a20 a15 a30 a40", 2, "1:10-20 2:20-30");
}

static void a_scribbled_record_is_known(void **state) {
    struct ptop_swap_record swap = {{PTOP_RECORD_GL, sizeof swap}, .time = 1};
    assert_true(ptop_swap_is_sound(&swap.record));
    assert_false(ptop_swap_is_sound(&(struct ptop_record){PTOP_RECORD_GL, sizeof swap.record}));
    swap.time = -1;
    assert_false(ptop_swap_is_sound(&swap.record));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(two_windows_make_one_frame_a_turn),
                                       TEST(a_stall_between_two_windows_is_a_slow_frame),
                                       TEST(a_silent_surface_gives_way),
                                       TEST(marks_take_over_for_good),
                                       TEST(a_lost_swap_makes_no_frame_of_double_length),
                                       TEST(the_limit_holds_and_time_never_runs_back),
                                       TEST(a_scribbled_record_is_known)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
