#include "tests/support/fixture.h"

#include <unistd.h>

#include "core/base/time.h"
#include "record/collector/procfs.h"

/* Fields 3 to 28 of proc(5), and then 29 to 52. */
#define OLD_FIELDS "R 7 8 9 0 -1 4194560 1 2 3 4 100 200 300 400 20 -5 6 0 777 8192 1 2 3 4 4096"
#define LATER_FIELDS " 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0 0 0 0 0 0 0 0 256\n"

static bool parse(const char *line, struct ptop_task_stat *out) {
    return ptop_task_stat_parse(ptop_text_of(line), out);
}

static void each_field_is_found(void **state) {
    const int64_t tick = PTOP_NS_PER_S / sysconf(_SC_CLK_TCK);
    struct ptop_task_stat stat;
    assert_true(parse("12 (server) " OLD_FIELDS LATER_FIELDS, &stat));
    assert_string_equal(stat.name, "server");
    assert_int_equal(stat.state, 'R');
    assert_int_equal(stat.parent, 7);
    assert_int_equal(stat.session, 9);
    assert_int_equal(stat.user_time, 100 * tick);
    assert_int_equal(stat.system_time, 200 * tick);
    assert_int_equal(stat.children_time, 700 * tick);
    assert_int_equal(stat.threads, 6);
    assert_int_equal(stat.start_ticks, 777);
    assert_int_equal(stat.address_space_bytes, 8192);
    assert_int_equal(stat.stack_start, 4096);
    assert_true(stat.has_status);
    assert_int_equal(stat.wait_status, 256);
}

static void a_name_cannot_forge_fields(void **state) {
    struct ptop_task_stat stat;
    assert_true(parse("12 (a) Z 1 (\n) " OLD_FIELDS, &stat));
    assert_string_equal(stat.name, "a) Z 1 (\n");
    assert_int_equal(stat.state, 'R');
    assert_false(stat.has_status);
    assert_true(parse("12 (a name that is longer than sixteen bytes) " OLD_FIELDS, &stat));
    assert_memory_equal(stat.name, "a name that is l", sizeof stat.name);
}

static void a_line_that_is_cut_is_refused(void **state) {
    struct ptop_task_stat stat;
    assert_false(parse("", &stat));
    assert_false(parse("12 )a( " OLD_FIELDS, &stat));
    assert_false(parse("12 (a) R 7 8 9", &stat));
}

static void the_running_kernel_agrees(void **state) {
    struct ptop_task_stat stat;
    if (!ptop_proc_is_ours())
        skip();
    assert_true(ptop_task_stat_read(getpid(), getpid(), &stat));
    assert_int_equal(stat.parent, getppid());
    assert_int_equal(stat.session, getsid(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(each_field_is_found), TEST(a_name_cannot_forge_fields),
                                       TEST(a_line_that_is_cut_is_refused),
                                       TEST(the_running_kernel_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
