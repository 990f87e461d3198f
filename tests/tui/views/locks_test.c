#include "tests/support/lock_profile.h"
#include "tests/support/screen.h"

static void assert_shown(const char *text) {
    if (!strstr(screen_text(), text))
        fail_msg("\"%s\" is not in:\n%s", text, screen_text());
}

static void the_view_lists_locks_with_their_waiters_and_holders(void **state) {
    screen_open(bank_profile(), (struct screen_options){0});
    screen_press("8");
    assert_shown("     Total     Waits   Longest            Lock\n"
                 "   45.0 ms         3   30.0 ms  ███████▋  ledger  mutex\n");
    assert_shown(" Waited for by\n"
                 "   40.0 ms         2   30.0 ms  #1 teller in deposit < serve\n"
                 "   5.00 ms         1   5.00 ms  #2 clerk in withdraw\n"
                 "\n"
                 " Held meanwhile by\n"
                 "   50.0 ms                      #0 main in audit\n");
    assert_shown("4 waits on 2 locks, 47.0 ms in all · on all threads");
    screen_press("Down");
    assert_shown("#2 clerk in quote");
    assert_null(strstr(screen_text(), "Held"));
}

static void the_tab_is_there_only_with_waits(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){0});
    assert_null(strstr(screen_text(), "Locks"));
    screen_press("8");
    assert_shown("only ptop record --locks records lock waits");
    screen_press("7 Tab");
    assert_shown("[1 Frames]");
}

static void tab_reaches_the_view_and_leaves_it(void **state) {
    screen_open(bank_profile(), (struct screen_options){0});
    screen_press("7 Tab");
    assert_shown("[8 Locks]");
    screen_press("Tab");
    assert_shown("[1 Frames]");
}

static void chosen_threads_and_ranges_are_obeyed_and_the_cursor_stays(void **state) {
    screen_open(bank_profile(), (struct screen_options){0});
    screen_press("8 Down :");
    screen_enter("thread clerk");
    assert_shown("2 waits on 2 locks, 7.00 ms in all\n");
    assert_non_null(strstr(screen_cursor(), "rates"));
    screen_press(":");
    screen_enter("range 11,12");
    assert_shown("The query keeps no lock waits.");
    screen_press("Enter");
    assert_shown("there is no lock to act on");
}

static void keys_lead_to_the_stacks_of_waiters_and_holders(void **state) {
    screen_open(bank_profile(), (struct screen_options){0});
    screen_press("8 Down H");
    assert_shown("no thread was seen to unlock");
    screen_press("Enter");
    assert_string_equal(screen_query(), "measure lock-wait\ninvert");
    assert_non_null(strstr(screen_cursor(), "rates"));
    assert_shown("quote");
    screen_press("8 Up H");
    assert_string_equal(screen_query(), "measure lock-held\ninvert");
    assert_shown("audit");
}

static void a_deadlock_is_spelt_out(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_deadlock(profile);
    screen_open(profile, (struct screen_options){0});
    screen_press("8");
    assert_shown("left  mutex, deadlocked");
    assert_shown("    200 ms  #1 teller in swap\n"
                 "            held by #2 clerk, which waits for right in swap: a deadlock\n");
}

static void one_site_is_one_row_with_the_callers_that_all_share(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1, "web price quote pthread_mutex_lock rates",
                  70, 73);
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1, "web price fee pthread_mutex_lock rates", 80,
                  84);
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 0, "cron price fee pthread_mutex_lock rates", 80,
                  82);
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 0, "job price fee pthread_mutex_lock rates", 90,
                  91);
    screen_open(profile, (struct screen_options){0});
    screen_press("8 Down");
    assert_shown("   7.00 ms         3   4.00 ms  2 threads in fee < price\n"
                 "   5.00 ms         2   3.00 ms  2 threads in quote\n");
}

static void many_waiters_leave_room_for_the_holder(void **state) {
    struct ptop_profile *profile = bank_profile();
    for (int i = 0; i < 40; i++)
        add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1,
                      format_text("job%d pthread_mutex_lock ledger", i), 100 + i, 101 + i);
    screen_open(profile, (struct screen_options){0});
    screen_press("8");
    assert_shown(" more\n");
    assert_shown("#0 main in audit");
    screen_press("Space End");
    assert_shown("job39");
    screen_press("Esc");
    assert_shown("rates");
}

static void any_window_and_any_name_can_be_drawn(void **state) {
    struct ptop_profile *profile = bank_profile();
    add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1, "\033[2J pthread_mutex_lock 鍵\033]0;x", 100,
                  900);
    screen_open(profile, (struct screen_options){0});
    screen_press("8");
    assert_shown("鍵");
    assert_null(strstr(screen_output(), "\033]0;x"));
    for (int size = 1; size < 16; size++) {
        screen_resize(size * 3, size);
        screen_press("Down Space Down Space Up");
    }
    screen_resize(80, 24);
    assert_shown("5 waits on 3 locks");
}

static void of_two_captures_it_shows_one(void **state) {
    screen_open(bank_profile(), (struct screen_options){.baseline = bank_profile()});
    screen_press("8");
    assert_shown("4 waits on 2 locks");
    screen_press("Enter");
    assert_shown("[2 Tree]");
    assert_shown("ledger");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_view_lists_locks_with_their_waiters_and_holders),
        TEST(the_tab_is_there_only_with_waits),
        TEST(tab_reaches_the_view_and_leaves_it),
        TEST(chosen_threads_and_ranges_are_obeyed_and_the_cursor_stays),
        TEST(keys_lead_to_the_stacks_of_waiters_and_holders),
        TEST(a_deadlock_is_spelt_out),
        TEST(one_site_is_one_row_with_the_callers_that_all_share),
        TEST(many_waiters_leave_room_for_the_holder),
        TEST(any_window_and_any_name_can_be_drawn),
        TEST(of_two_captures_it_shows_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
