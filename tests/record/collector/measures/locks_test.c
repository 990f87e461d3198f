#include "core/events/locks.h"
#include "core/model/builder.h"
#include "record/collector/measures/locks.h"
#include "tests/support/build.h"

static struct ptop_profile *profile;
static struct ptop_outcome outcome;
static struct ptop_bounds bounds;
static struct ptop_lock_recorder locks;

struct with_stack {
    struct ptop_lock_record head;
    struct ptop_sample_record sample;
};

static void release_unwinder(void *unwinder) {
    ptop_unwinder_free(unwinder);
}

static void release_locks(void *opened) {
    ptop_lock_recorder_free(opened);
}

static void open_locks(void) {
    struct ptop_unwinder *unwinder;
    profile = empty_profile();
    add_thread(profile, "one");
    add_thread(profile, "two");
    outcome = (struct ptop_outcome){0};
    bounds = (struct ptop_bounds){&outcome, .closing_time = INT64_MAX};
    MUST(ptop_unwinder_new(profile, &ptop_x86_64, NULL, 0, &unwinder, &test_error));
    own(unwinder, release_unwinder);
    own(&locks, release_locks);
    MUST(ptop_lock_recorder_open(&locks, profile, unwinder, &bounds, true, &test_error));
}

static struct with_stack record_of(enum ptop_lock_event event, int64_t start_ms, int64_t end_ms) {
    return (struct with_stack){{.record = {PTOP_RECORD_LOCKS, sizeof(struct with_stack)},
                                .event = event,
                                .count = 1,
                                .lock = 0x1000,
                                .start = start_ms * PTOP_NS_PER_MS,
                                .end = end_ms * PTOP_NS_PER_MS},
                               {.record = {PTOP_RECORD_SAMPLE, sizeof(struct ptop_sample_record)}}};
}

/* Each thread is an image of its own, in another namespace, so that nothing is looked up. */
static void enter(uint32_t thread, struct with_stack record) {
    const struct ptop_task task = {.image = thread + 1, .is_foreign = true};
    MUST(ptop_lock_recorder_enter(&locks, &task, (ptop_thread_id){thread}, &record.head.record,
                                  &test_error));
}

static void a_long_wait_is_written_as_it_goes_and_adds_up(void **state) {
    open_locks();
    enter(0, record_of(PTOP_LOCK_WAIT_BEGINS, 1000, 1000));
    MUST(ptop_lock_recorder_catch_up(&locks, INT64_C(1100) * PTOP_NS_PER_MS, &test_error));
    assert_false(ptop_has_lock_waits(profile));
    MUST(ptop_lock_recorder_catch_up(&locks, INT64_C(2000) * PTOP_NS_PER_MS, &test_error));
    assert_true(ptop_has_lock_waits(profile));
    enter(0, record_of(PTOP_LOCK_WAIT_ENDS, 1000, 2500));
    MUST(ptop_lock_recorder_close(&locks, INT64_MAX, 1, &test_error));
    assert_int_equal(outcome.locks.time, 1500.0 * PTOP_NS_PER_MS);
    assert_int_equal(outcome.locks.waits, 1);
    assert_int_equal(outcome.locks.unfinished + outcome.locks.dropped, 0);
}

static void an_open_wait_ends_with_its_image_or_the_recording(void **state) {
    open_locks();
    enter(0, record_of(PTOP_LOCK_WAIT_BEGINS, 0, 0));
    enter(1, record_of(PTOP_LOCK_WAIT_BEGINS, 0, 0));
    MUST(ptop_lock_recorder_end_image(&locks, 1, 30, &test_error));
    enter(1, record_of(PTOP_LOCK_WAIT_ENDS, 5, 6));
    MUST(ptop_lock_recorder_close(&locks, 100, 5, &test_error));
    assert_int_equal(outcome.locks.time, 130);
    assert_int_equal(outcome.locks.unfinished, 2);
    assert_int_equal(outcome.locks.dropped, 3);
}

static void scribbled_records_are_counted_and_left_out(void **state) {
    open_locks();
    struct with_stack bad[9];
    for (size_t i = 0; i < PTOP_COUNT(bad); i++)
        bad[i] = record_of(PTOP_LOCK_WAITED, 1, 2);
    bad[0].head.record.size = 8;
    bad[1].head.record.size = sizeof bad[1].head;
    bad[2].head.event = 99;
    bad[3].head.call = PTOP_LOCK_CALL_COUNT;
    bad[4].head.start = INT64_MIN;
    bad[5].head.end = 0;
    bad[6].sample.record.size = 1 << 20;
    bad[7].sample.stack_bytes = 8;
    bad[8].head.taking_call = PTOP_LOCK_CALL_COUNT;
    for (size_t i = 0; i < PTOP_COUNT(bad); i++)
        enter(0, bad[i]);
    MUST(ptop_lock_recorder_close(&locks, 0, UINT64_MAX, &test_error));
    assert_int_equal(outcome.counts.damaged, PTOP_COUNT(bad));
    assert_int_equal(outcome.locks.dropped, 0);
    assert_false(ptop_has_lock_waits(profile));
}

static void locks_without_end_make_a_bounded_number_of_locations(void **state) {
    open_locks();
    struct with_stack record = record_of(PTOP_LOCK_WAITED, 1, 2);
    for (int i = 0; i < 70000; i++, record.head.lock += 64)
        enter(0, record);
    assert_in_range(profile->locations.len, 10000, 10020);
    assert_int_equal(outcome.locks.waits, 70000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_long_wait_is_written_as_it_goes_and_adds_up),
        TEST(an_open_wait_ends_with_its_image_or_the_recording),
        TEST(scribbled_records_are_counted_and_left_out),
        TEST(locks_without_end_make_a_bounded_number_of_locations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
