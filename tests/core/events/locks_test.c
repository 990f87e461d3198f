#include "core/events/locks.h"
#include "core/model/lock_waits.h"
#include "core/timeline/timeline.h"
#include "tests/support/lock_profile.h"

/* "LOCK count/total/longest", then a word for each party; times are milliseconds. */
static char *locks_as_text(const struct ptop_profile *profile, const char *options) {
    struct ptop_locks found = {0};
    MUST(ptop_locks_fill(&found, profile, query_from_text(options),
                         &ptop_analysis_result(analyse(profile, options))->scope, &test_error));
    char *text = "";
    for (uint32_t i = 0; i < found.locks.len; i++) {
        const struct ptop_lock *lock = &found.locks.at[i];
        text = format_text("%s%s %d/%d/%d", text,
                           ptop_function_name(profile, ptop_lock_function(profile, lock)),
                           (int)lock->figures.count, (int)(lock->figures.total / PTOP_NS_PER_MS),
                           (int)(lock->figures.longest / PTOP_NS_PER_MS));
        for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++) {
            for (uint32_t row = lock->parties[role].first; row < lock->parties[role].end; row++) {
                const struct ptop_lock_party *party = &found.parties.at[row];
                const char *word = role == PTOP_LOCK_WAITER   ? "waits"
                                   : role == PTOP_LOCK_HOLDER ? "holds"
                                   : party->is_deadlock       ? "deadlocked"
                                                              : "stuck";
                text = format_text("%s #%u:%s:%d", text, party->thread.i, word,
                                   (int)(party->figures.total / PTOP_NS_PER_MS));
            }
        }
        text = format_text("%s\n", text);
    }
    ptop_locks_free(&found);
    return text;
}

static void waits_add_up_by_lock_and_place(void **state) {
    assert_string_equal(locks_as_text(bank_profile(), ""),
                        "ledger 3/45/30 #1:waits:40 #2:waits:5 #0:holds:50\n"
                        "rates 1/2/2 #2:waits:2\n");
    assert_string_equal(locks_as_text(profile_from_text("main\n"), ""), "");
}

static void the_query_chooses_waits_but_only_the_range_limits_holders(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_marker(profile, (ptop_thread_id){1}, "Rush", 25, 32);
    assert_string_equal(locks_as_text(profile, "thread teller"),
                        "ledger 2/40/30 #1:waits:40 #0:holds:50\n");
    assert_string_equal(locks_as_text(profile, "search withdraw"),
                        "ledger 1/5/5 #2:waits:5 #0:holds:50\n");
    assert_string_equal(locks_as_text(profile, "transform drop-function=ledger"),
                        "rates 1/2/2 #2:waits:2\n");
    assert_string_equal(locks_as_text(profile, "range 30,45"),
                        "ledger 1/15/15 #1:waits:15 #0:holds:15\n");
    assert_string_equal(locks_as_text(profile, "transform marker-search=Rush"),
                        "ledger 1/7/7 #1:waits:7 #0:holds:50\n");
}

static void a_deadlock_comes_first_and_shows_from_one_side(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 0, "pthread_mutex_lock slow", 60, 900);
    add_deadlock(profile);
    assert_string_equal(locks_as_text(profile, "range 100,900"),
                        "left 1/200/200 #1:deadlocked:200 #1:waits:200\n"
                        "right 1/200/200 #2:deadlocked:200 #2:waits:200\n"
                        "slow 1/800/800 #0:waits:800\n");
    assert_string_equal(locks_as_text(profile, "thread teller\nrange 100,150"),
                        "left 1/50/50 #1:deadlocked:50 #1:waits:50\n");
}

static void a_long_wait_that_ends_is_one_wait_and_no_deadlock(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_deadlock(profile);
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1, "swap pthread_mutex_lock left", 300, 310);
    MUST(ptop_join_lock_waits(profile, &test_error));
    assert_string_equal(locks_as_text(profile, "range 100,900"),
                        "right 1/200/200 #2:stuck:200 #2:waits:200\n"
                        "left 1/210/210 #1:waits:210\n");
}

static void a_pool_counts_as_its_waits_unless_its_count_is_absurd(void **state) {
    static const char *const counts[][2] = {
        {"4", "4/8/2"}, {"0", "1/8/8"}, {"-3", "1/8/8"}, {"1e300", "1/8/8"}, {"\"x\"", "1/8/8"}};
    for (size_t i = 0; i < PTOP_COUNT(counts); i++) {
        struct ptop_profile *profile = profile_from_text("main\n");
        add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 0, "pthread_mutex_lock hot", 0, 8);
        add_lock_marker(profile, PTOP_POOLED_WAITS_MARKER, 0, 0, 8,
                        format_text("{\"count\":%s}", counts[i][0]));
        assert_string_equal(locks_as_text(profile, ""),
                            format_text("hot %s #0:waits:8\n", counts[i][1]));
    }
}

static void one_address_in_two_processes_is_two_locks(void **state) {
    struct ptop_profile *profile = bank_profile();
    profile->threads.at[2].pid = add_string(profile, "9");
    assert_string_equal(locks_as_text(profile, "search ledger"),
                        "ledger 2/40/30 #1:waits:40 #0:holds:50\n"
                        "ledger 1/5/5 #2:waits:5\n");
}

static void waits_at_any_depth_share_a_track(void **state) {
    struct ptop_timeline timeline = {0};
    MUST(ptop_timeline_update(&timeline, bank_profile(), &test_error));
    uint32_t tracks = 0;
    for (uint32_t i = 0; i < timeline.tracks.len; i++)
        tracks +=
            timeline.tracks.at[i].kind == PTOP_TRACK_SPANS && timeline.tracks.at[i].thread.i == 2;
    ptop_timeline_free(&timeline);
    assert_int_equal(tracks, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(waits_add_up_by_lock_and_place),
        TEST(the_query_chooses_waits_but_only_the_range_limits_holders),
        TEST(a_deadlock_comes_first_and_shows_from_one_side),
        TEST(a_long_wait_that_ends_is_one_wait_and_no_deadlock),
        TEST(a_pool_counts_as_its_waits_unless_its_count_is_absurd),
        TEST(one_address_in_two_processes_is_two_locks),
        TEST(waits_at_any_depth_share_a_track),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
