#include "tests/record/target/library/stage.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

static void append_row(void *context, const ptop_report_row *row) {
    const char **text = context;
    const char *argument = row->has_argument ? format_text("(%" PRId64 ")", row->argument) : "";
    if (row->is_counter)
        *text = format_text("%s%s%s x%" PRIu64 "\n", *text, ptop_name_of(row->id), argument,
                            row->count);
    else
        *text = format_text("%s%s%s depth=%u total=%" PRId64 " self=%" PRId64 " x%" PRIu64 "\n",
                            *text, ptop_name_of(row->id), argument, row->depth, row->total_ns,
                            row->self_ns, row->count);
}

static const char *report(void) {
    const char *text = "";
    const ptop_fault *fault = ptop_report(append_row, &text);
    return fault ? format_text("%s%s: %s", text, fault->code, fault->message) : text;
}

/* It must come first: nothing has used the library yet. */
static void nothing_is_allocated_while_nobody_listens(void **state) {
    for (int i = 0; i < 3; i++) {
        PTOP_ZONE("quiet");
        PTOP_ZONE_NAMED(format_text("quiet %d", i));
        ptop_zone_text("text");
        ptop_plot("value", 1);
        ptop_message("hello");
        ptop_count(1);
        ptop_frame_mark();
    }
    assert_int_equal(ptop_allocation_count(), 0);
    assert_int_equal(ptop_listeners_, 0);
    ptop_id_of("now");
    assert_true(ptop_allocation_count() > 0);
}

static void ids_and_names_go_both_ways(void **state) {
    const ptop_id id = ptop_id_of("step");
    assert_int_equal(ptop_id_of(format_text("%s", "step")), id);
    assert_int_not_equal(ptop_id_of("other"), id);
    assert_string_equal(ptop_name_of(id), "step");
    assert_null(ptop_name_of(999999));
    /* The cut would fall inside the last character. */
    assert_int_equal(strlen(ptop_name_of(ptop_id_of(format_text("%1023sé", "")))), 1023);
}

static void zones_then_counters_are_reported_and_reset(void **state) {
    assert_fine(ptop_report_start());
    {
        PTOP_ZONE("step");
        fake_now += 5;
        for (int i = 1; i <= 2; i++) {
            PTOP_ZONE_NAMED(format_text("block %d", i));
            ptop_zone_argument(-i);
            ptop_count_with(ptop_id_of("opcode"), 7);
            ptop_count(ptop_id_of("blocks"));
            fake_now += 10 * i;
        }
        ptop_count_with(ptop_id_of("opcode"), 8);
        fake_now += 1;
    }
    assert_string_equal(report(), "block 1(-1) depth=1 total=10 self=10 x1\n"
                                  "block 2(-2) depth=1 total=20 self=20 x1\n"
                                  "step depth=0 total=36 self=6 x1\n"
                                  "blocks x2\nopcode(7) x2\nopcode(8) x1\n");
    assert_string_equal(report(), "");
    assert_fine(ptop_report_stop());
}

static void an_open_zone_waits_for_a_later_report(void **state) {
    assert_fine(ptop_report_start());
    {
        PTOP_ZONE("outer");
        {
            PTOP_ZONE("inner");
            fake_now += 3;
        }
        assert_string_equal(report(), "inner depth=1 total=3 self=3 x1\n");
        fake_now += INT64_C(86400000000000);
    }
    assert_string_equal(report(), "outer depth=0 total=86400000000003 self=86400000000000 x1\n");
    assert_fine(ptop_report_stop());
}

static void unbalanced_zones_give_an_error_and_no_times(void **state) {
    const ptop_id outer = ptop_id_of("outer"), inner = ptop_id_of("inner");
    assert_fine(ptop_report_start());
    ptop_zone_begin(outer);
    ptop_zone_begin(inner);
    ptop_zone_end(outer);
    assert_string_equal(report(),
                        "zones-unbalanced: the begins and ends of \"inner\" do not pair up");
    ptop_zone_end(outer);
    assert_string_equal(report(),
                        "zones-unbalanced: the begins and ends of \"outer\" do not pair up");

    ptop_zone_begin(inner);
    fake_now += 4;
    ptop_zone_end(inner);
    assert_string_equal(report(), "inner depth=0 total=4 self=4 x1\n");
    ptop_zone_begin(inner);
    assert_fault(ptop_report_stop(), "zones-unbalanced");
    assert_fault(ptop_report(NULL, NULL), "profiler-not-enabled");
}

static void a_report_that_is_never_asked_for_stays_bounded(void **state) {
    assert_fine(ptop_report_start());
    for (int i = 0; i < 4200000; i++) {
        PTOP_ZONE("many");
    }
    assert_fault(ptop_report(NULL, NULL), "report-overflow");
    assert_fine(ptop_report_stop());
}

enum { THREADS = 4, ZONES = 20000 };

static void add_self_time(void *sum, const ptop_report_row *row) {
    *(int64_t *)sum += row->is_counter ? (int64_t)row->count : row->self_ns;
}

/* It ends without stopping its report. */
static void *count_own_zones(void *sum) {
    if (ptop_set_clock(read_fake_clock, NULL) || ptop_report_start())
        return NULL;
    for (int i = 0; i < ZONES; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i % 500);
        PTOP_ZONE("shared site");
        PTOP_ZONE_NAMED(name);
        ptop_count(ptop_id_of(name));
        fake_now += 2;
    }
    ptop_report(add_self_time, sum);
    return NULL;
}

static void each_thread_has_its_own_report(void **state) {
    pthread_t threads[THREADS];
    int64_t sums[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_own_zones, &sums[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(sums[i], 3 * ZONES);
    }
    assert_int_equal(ptop_listeners_, 0);
}

static int64_t monotonic_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void the_real_clock_agrees_with_the_monotonic_one(void **state) {
    enum { SLACK_NS = 20000 };
    int64_t total = 0, inside;
    assert_fine(ptop_set_clock(NULL, NULL));
    assert_fine(ptop_report_start());
    assert_fault(ptop_set_clock(read_fake_clock, NULL), "capture-state-invalid");
    const int64_t before = monotonic_now();
    {
        PTOP_ZONE("real");
        const int64_t start = monotonic_now();
        while ((inside = monotonic_now() - start) < 20000000) {
            PTOP_ZONE("poll");
            nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
        }
    }
    const int64_t outside = monotonic_now() - before;
    assert_fine(ptop_report(add_self_time, &total));
    assert_in_range(total, inside - SLACK_NS, outside + SLACK_NS);
    assert_fine(ptop_report_stop());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nothing_is_allocated_while_nobody_listens),
        TEST(ids_and_names_go_both_ways),
        CLOCKED_TEST(zones_then_counters_are_reported_and_reset),
        CLOCKED_TEST(an_open_zone_waits_for_a_later_report),
        CLOCKED_TEST(unbalanced_zones_give_an_error_and_no_times),
        CLOCKED_TEST(a_report_that_is_never_asked_for_stays_bounded),
        TEST(each_thread_has_its_own_report),
        TEST(the_real_clock_agrees_with_the_monotonic_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
