#include "tests/support/fixture.h"

#include "record/collector/measures/cpu_accounts.h"

/* All times here are in milliseconds. */
#define MS PTOP_NS_PER_MS

static struct ptop_cpu_accounts accounts;
static int64_t now;

static int start(void **state) {
    accounts = (struct ptop_cpu_accounts){.period = MS};
    now = 10000;
    return 0;
}

static int finish(void **state) {
    ptop_cpu_accounts_free(&accounts);
    return 0;
}

static const struct ptop_thread_numbers first = {0, 0}, sibling = {1, 0}, other_process = {2, 1};

/* Returns the weight that is kept of `count` such samples. */
static int64_t sample(struct ptop_thread_numbers thread, enum ptop_cpu_sample_kind kind, int count,
                      int64_t weight, bool is_in_kernel) {
    struct ptop_task_event event = {PTOP_CPU_SAMPLE, .time = now * MS};
    event.cpu.kind = kind;
    event.cpu.weight = (uint64_t)(weight * MS);
    event.cpu.sample.kernel_depth = is_in_kernel;
    int64_t total = 0;
    for (int64_t kept; count-- > 0; total += kept)
        MUST(ptop_cpu_accounts_weigh(&accounts, thread, &event, &kept, &test_error));
    return total / MS;
}

static int64_t inside(struct ptop_thread_numbers thread, int count) {
    return sample(thread, PTOP_SAMPLED_INSIDE, count, 1, false);
}

static struct ptop_cpu_gap gap;

/* Returns the gap's total. */
static int64_t settle(struct ptop_thread_numbers thread, enum ptop_cpu_scope scope,
                      enum ptop_cpu_reading_kind kind, int64_t total, int64_t system) {
    const struct ptop_task_event event = {PTOP_CPU_READING, .time = now * MS,
                                          .reading = {scope, kind, total * MS, system * MS}};
    MUST(ptop_cpu_accounts_settle(&accounts, thread, &event, &gap, &test_error));
    return gap.total / MS;
}

static void a_gap_counts_once_on_the_way_up(void **state) {
    inside(first, 100);
    assert_int_equal(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_LAST_SEEN, 400, 250), 300);
    assert_int_equal(gap.system, 250 * MS);
    assert_false(gap.is_of_ended_tasks);
    assert_int_equal(settle(first, PTOP_CPU_OF_PROCESS, PTOP_CPU_LAST_SEEN, 400, 250), 0);
    assert_int_equal(settle(first, PTOP_CPU_OF_RECORDING, PTOP_CPU_LAST_SEEN, 400, 0), 0);
}

static void time_from_before_the_recording_is_left_out(void **state) {
    assert_int_equal(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_BASELINE, 9000, 5000), 0);
    inside(first, 100);
    assert_int_equal(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_LAST_SEEN, 9200, 5030), 100);
    assert_int_equal(gap.system, 30 * MS);
}

static void unseen_threads_and_processes_are_told_apart(void **state) {
    inside(first, 100);
    inside(sibling, 100);
    assert_int_equal(settle(first, PTOP_CPU_OF_PROCESS, PTOP_CPU_AT_EXIT, 500, 0), 300);
    assert_true(gap.is_of_ended_tasks);
    assert_int_equal(settle(first, PTOP_CPU_OF_RECORDING, PTOP_CPU_LAST_SEEN, 700, 0), 200);
    assert_true(gap.is_of_ended_tasks);
}

static void a_gap_must_last_before_it_is_shown(void **state) {
    assert_int_equal(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_SO_FAR, 0, 0), 0);
    now += 300;
    assert_int_equal(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_SO_FAR, 300, 0), 0);
    now += 300;
    assert_in_range(settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_SO_FAR, 300, 0), 270, 300);
}

static void a_long_system_call_is_not_counted_twice(void **state) {
    int64_t total = 0;
    for (int64_t used = 0; used <= 900; used += 300, now += 300)
        total += settle(first, PTOP_CPU_OF_THREAD, PTOP_CPU_SO_FAR, used, 0);
    assert_true(total > 0);
    assert_int_equal(total + sample(first, PTOP_SYSTEM_TIME_INSIDE, 1, 900, false), 900);
}

static void two_samplers_count_a_thread_once(void **state) {
    int64_t user = 0, kernel = 0, again = 0;
    for (int turn = 0; turn < 100; turn++, now += 8) {
        user += inside(first, 4);
        again += sample(first, PTOP_SAMPLED_FROM_OUTSIDE, 4, 1, false);
        kernel += sample(first, PTOP_SAMPLED_FROM_OUTSIDE, 4, 1, true);
        again += sample(first, PTOP_SYSTEM_TIME_INSIDE, 1, 4, false);
    }
    assert_int_equal(user, 400);
    assert_int_equal(kernel, 400);
    assert_int_equal(again, 0);
}

static void a_lucky_short_process_pays_for_an_unlucky_one(void **state) {
    sample(first, PTOP_SAMPLED_INSIDE, 1, 4, false);
    assert_int_equal(settle(first, PTOP_CPU_OF_PROCESS, PTOP_CPU_AT_EXIT, 1, 0), 0);
    assert_int_equal(settle(other_process, PTOP_CPU_OF_PROCESS, PTOP_CPU_AT_EXIT, 5, 0), 2);
    assert_int_equal(settle(first, PTOP_CPU_OF_RECORDING, PTOP_CPU_LAST_SEEN, 6, 0), 0);
}

#define ACCOUNTS_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        ACCOUNTS_TEST(a_gap_counts_once_on_the_way_up),
        ACCOUNTS_TEST(time_from_before_the_recording_is_left_out),
        ACCOUNTS_TEST(unseen_threads_and_processes_are_told_apart),
        ACCOUNTS_TEST(a_gap_must_last_before_it_is_shown),
        ACCOUNTS_TEST(a_long_system_call_is_not_counted_twice),
        ACCOUNTS_TEST(two_samplers_count_a_thread_once),
        ACCOUNTS_TEST(a_lucky_short_process_pays_for_an_unlucky_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
