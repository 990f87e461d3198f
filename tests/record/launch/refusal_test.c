#include "tests/support/bytes.h"

#include "record/launch/refusal.h"

static const struct ptop_refusal of_both = {1, "no", "no"}, of_perf = {1, .perf = "no"},
                                 of_ptrace = {1, .ptrace = "no"};

#define ASSERT_REMEDY(refusal, expected, ...)                                                    \
    do {                                                                                         \
        const char *remedy = ptop_refusal_remedy(refusal, (struct ptop_obstacles){__VA_ARGS__}); \
        if (!strstr(remedy, expected))                                                           \
            fail_msg("\"%s\" lacks \"%s\"", remedy, expected);                                   \
    } while (0)

static void no_setting_opens_another_users_process(void **state) {
    ASSERT_REMEDY(of_both, "with sudo", .is_others = true, .perf_paranoid = 4, .yama_scope = 1);
}

static void the_setting_that_refused_is_named(void **state) {
    ASSERT_REMEDY(of_both, "kernel.perf_event_paranoid=2", .perf_paranoid = 4, .yama_scope = 1);
    ASSERT_REMEDY(of_perf, "kernel.perf_event_paranoid=2", .perf_paranoid = 3);
    ASSERT_REMEDY(of_ptrace, "kernel.yama.ptrace_scope=0", .perf_paranoid = 4, .yama_scope = 1);
    ASSERT_REMEDY(of_both, "kernel.yama.ptrace_scope=0", .perf_paranoid = 2, .yama_scope = 2);
}

static void a_setting_that_cannot_be_lowered_is_not_offered(void **state) {
    ASSERT_REMEDY(of_ptrace, "until the next boot", .yama_scope = 3);
    ASSERT_REMEDY(of_ptrace, "until the next boot", .is_root = true, .yama_scope = 3);
}

static void a_container_needs_a_capability(void **state) {
    ASSERT_REMEDY(of_both, "--cap-add SYS_PTRACE", .is_under_seccomp = true, .perf_paranoid = 4);
    ASSERT_REMEDY(of_perf, "--cap-add PERFMON", .is_under_seccomp = true, .is_root = true);
    ASSERT_REMEDY(of_both, "Root lacks", .is_root = true, .is_others = true, .perf_paranoid = 4);
    ASSERT_REMEDY(of_perf, "--cap-add PERFMON", .is_root = true, .perf_paranoid = 4);
}

static void a_debugger_hinders_only_ptrace(void **state) {
    ASSERT_REMEDY(of_ptrace, "Detach it first", .is_traced = true, .yama_scope = 1);
    ASSERT_REMEDY(of_perf, "perf_event_paranoid", .is_traced = true, .perf_paranoid = 3);
}

static void the_error_gives_each_answer(void **state) {
    assert_false(ptop_fail_as_refused((struct ptop_refusal){0, "one", "two"}, &test_error));
    assert_error(PTOP_E_LIMIT, "the program: perf events (one) and ptrace (two) are refused");
    assert_false(ptop_fail_as_refused((struct ptop_refusal){.ptrace = "two"}, &test_error));
    assert_error(PTOP_E_LIMIT, ": ptrace (two) is refused");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(no_setting_opens_another_users_process),
                                       TEST(the_setting_that_refused_is_named),
                                       TEST(a_setting_that_cannot_be_lowered_is_not_offered),
                                       TEST(a_container_needs_a_capability),
                                       TEST(a_debugger_hinders_only_ptrace),
                                       TEST(the_error_gives_each_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
