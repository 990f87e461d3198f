#include "record/top/machine_load.h"
#include "record/top/process_list.h"
#include "tests/support/fixture.h"

static const struct ptop_hot_function parse = {.name = "Parser.parse"};
static struct ptop_live_process processes[] = {
    {{1}, {.parent = 0}, "root", "/sbin/init", 6, 0, 0},
    {{2}, {.parent = 0, .is_kernel_thread = true}, "root", "[kthreadd]", 0, 0, 0},
    {{10}, {.parent = 1, .resident_bytes = 9}, "root", "sshd", 0, 0, 0.1},
    {{11}, {.parent = 10}, "ann", "bash", 0, 7, 0},
    {{12}, {.parent = 11}, "ann", "python3 app.py", 0, 7, 0.9, .hot = &parse},
    {{13}, {.parent = 11}, "ann", "ptop", 0, 7, 0.5, .is_probe = true},
    {{20}, {.parent = 1, .resident_bytes = 5}, "root", "nginx", 0, 0, 0.2},
};

/* A pid for each row, after a mark for each level of the tree: | where a sibling follows. */
static char *listed(struct ptop_process_query query) {
    struct ptop_process_table table = {.rows = {processes, PTOP_COUNT(processes)}};
    struct ptop_process_listing list = {0};
    for (uint32_t i = 0; i < table.rows.len; i++)
        *ptop_map_slot(&table.row_of_pid, processes[i].id.pid, &test_error) = i + 1;
    MUST(ptop_listing_arrange(&list, &table, &query, &test_error));
    char *text = "";
    for (uint32_t i = 0; i < list.rows.len; i++) {
        const struct ptop_listed_process *row = &list.rows.at[i];
        for (uint32_t level = 0; level < row->depth; level++)
            text = format_text("%s%c", text, row->open_branches >> level & 1 ? '|' : '.');
        text = format_text("%s%d ", text, row->process->id.pid);
    }
    assert_int_equal(list.processes, 5);
    ptop_listing_free(&list);
    ptop_map_free(&table.row_of_pid);
    return text;
}
#define LISTED(...) listed((struct ptop_process_query){__VA_ARGS__})

static void amounts_descend_and_ties_go_by_pid(void **state) {
    assert_string_equal(LISTED(PTOP_BY_CPU), "12 20 10 1 11 ");
    assert_string_equal(LISTED(PTOP_BY_CPU, .is_reversed = true), "1 11 10 20 12 ");
    assert_string_equal(LISTED(PTOP_BY_MEMORY), "10 20 1 11 12 ");
    assert_string_equal(LISTED(PTOP_BY_COMMAND), "11 1 20 12 10 ");
    assert_string_equal(LISTED(PTOP_BY_FUNCTION), "12 1 10 11 20 ");
    assert_string_equal(LISTED(PTOP_BY_PID, .shows_kernel_threads = true), "1 2 10 11 12 20 ");
}

static void a_filter_matches_commands_functions_users_and_pids(void **state) {
    assert_string_equal(LISTED(.filter = ptop_text_of("NGINX|parser.")), "12 20 ");
    assert_string_equal(LISTED(.filter = ptop_text_of("ann|")), "11 12 ");
    assert_string_equal(LISTED(.filter = ptop_text_of("1")), "1 ");
    assert_string_equal(LISTED(.has_uid = true, .uid = 7), "11 12 ");
    assert_string_equal(LISTED(.is_tree = true, .filter = ptop_text_of("nothing")), "");
}

static void a_tree_sorts_siblings_and_skips_what_is_left_out(void **state) {
    assert_string_equal(LISTED(PTOP_BY_PID, .is_tree = true), "1 |10 |.11 |..12 .20 ");
    assert_string_equal(LISTED(PTOP_BY_CPU, .is_tree = true), "1 |20 .10 ..11 ...12 ");
    assert_string_equal(LISTED(.is_tree = true, .filter = ptop_text_of("sshd|py|nginx")),
                        "10 .12 20 ");
    processes[2].is_folded = true;
    assert_string_equal(LISTED(.is_tree = true), "1 |10 .20 ");
    processes[2].is_folded = false;
}

static void the_load_is_what_changed_between_two_readings(void **state) {
    struct ptop_machine_load load = {0};
    ptop_machine_load_parse_cpu(&load, ptop_text_of("cpu  900 0 50 50 0 0 0 0 7 0\ncpu0 1\n"));
    assert_true(load.user_share == 0);
    ptop_machine_load_parse_cpu(&load, ptop_text_of("cpu  940 10 70 60 10 2 3 5 47 0\ncpu0 2\n"));
    assert_true(load.user_share == 0.5 && load.system_share == 0.25);
    ptop_machine_load_parse_memory(
        &load, ptop_text_of("MemTotal:    8 kB\nMemFree: 1 kB\nMemAvailable:   3 kB\n"));
    assert_int_equal(load.used_memory, 5 << 10);
    assert_int_equal(load.swap, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(amounts_descend_and_ties_go_by_pid),
        TEST(a_filter_matches_commands_functions_users_and_pids),
        TEST(a_tree_sorts_siblings_and_skips_what_is_left_out),
        TEST(the_load_is_what_changed_between_two_readings),
    };
    return cmocka_run_group_tests_name("record/top/process_list", tests, NULL, NULL);
}
