/* The table is made by hand, and holds only the test's own children. */
#include "record/top/probes.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "tests/support/fixture.h"

enum { CHILDREN = PTOP_MOST_PROBES + 1, PATIENCE_STEPS = 6000 };

static struct ptop_live_process rows[CHILDREN];
static struct ptop_process_table table;
static struct ptop_probes probes;

__attribute__((noinline)) static void spin(void) {
    for (volatile bool goes_on = true; goes_on;)
        continue;
}

static void end_all(void *unused) {
    ptop_probes_stop(&probes);
    for (uint32_t i = 0; i < table.rows.len; i++) {
        kill(rows[i].id.pid, SIGKILL);
        waitpid(rows[i].id.pid, NULL, 0);
    }
    ptop_map_free(&table.row_of_pid);
}

static void start(uint32_t count, bool spins, int64_t lifetime) {
    ptop_probes_init(&probes, (struct ptop_probe_options){.lifetime = lifetime});
    if (!probes.has_perf)
        skip();
    table = (struct ptop_process_table){.rows.at = rows, .updated_at = ptop_now()};
    own(&table, end_all);
    while (table.rows.len < count) {
        const pid_t child = fork();
        if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && spins)
            spin();
        if (child == 0)
            _exit(pause());
        assert_true(child > 0);
        rows[table.rows.len++] = (struct ptop_live_process){{child}, .cpu = 0.5};
        *ptop_map_slot(&table.row_of_pid, child, &test_error) = table.rows.len;
    }
}

static void update(int64_t time, struct ptop_process_id favourite) {
    poll(NULL, 0, 10);
    for (uint32_t i = 0; i < table.rows.len; i++)
        rows[i] = (struct ptop_live_process){rows[i].id, .cpu = rows[i].cpu};
    table.updated_at = time;
    ptop_probes_update(&probes, &table, favourite);
}

static void a_probe_is_renewed_and_its_function_stays(void **state) {
    start(1, true, 2 * PTOP_NS_PER_S);
    pid_t first = 0;
    for (int step = 0; !first || !probes.slots[0].worker.pid || probes.slots[0].worker.pid == first;
         step++) {
        assert_true(step < PATIENCE_STEPS);
        update(ptop_now(), (struct ptop_process_id){0});
        first = first || !rows[0].hot ? first : probes.slots[0].worker.pid;
    }
    assert_string_equal(probes.slots[0].hot.name, "spin");
    assert_int_equal(waitpid(first, NULL, WNOHANG), -1);

    rows[0].cpu = 0;
    update(ptop_now(), rows[0].id);
    assert_true(rows[0].is_probed && !rows[0].hot);
    update(ptop_now() + 60L * PTOP_NS_PER_S, rows[0].id);
    assert_false(rows[0].is_probed);
}

static void only_the_favourite_or_a_much_busier_process_takes_a_probe_away(void **state) {
    start(CHILDREN, false, 0);
    struct ptop_live_process *last = &rows[CHILDREN - 1];
    const struct ptop_process_id nobody = {0};
    for (int step = 0; step < 5; step++) {
        last->cpu = step ? 0.9 : 0.1;
        update(table.updated_at + 10L * PTOP_NS_PER_S, nobody);
        assert_int_equal(last->barrier, PTOP_BARRIER_NO_PROBE_FREE);
    }
    for (int step = 0; !last->is_probed; step++) {
        assert_true(step < PATIENCE_STEPS);
        update(table.updated_at + PTOP_NS_PER_S, last->id);
    }
    assert_int_equal(rows[0].barrier, PTOP_BARRIER_NO_PROBE_FREE);
    rows[0].cpu = 2;
    for (int step = 0; !rows[0].is_probed; step++) {
        assert_true(step < PATIENCE_STEPS);
        update(table.updated_at + PTOP_NS_PER_S, nobody);
    }
}

static void a_probe_that_dies_is_reported_and_tried_again(void **state) {
    start(1, false, 0);
    update(table.updated_at, rows[0].id);
    kill(probes.slots[0].worker.pid, SIGKILL);
    for (int step = 0; !rows[0].failure || probes.slots[0].worker.pid; step++) {
        assert_true(step < PATIENCE_STEPS);
        update(table.updated_at, rows[0].id);
    }
    assert_int_equal(rows[0].barrier, PTOP_BARRIER_PROBE_FAILED);
    update(table.updated_at + 60L * PTOP_NS_PER_S, rows[0].id);
    assert_true(!rows[0].barrier && ptop_worker_is_running(&probes.slots[0].worker));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_probe_is_renewed_and_its_function_stays),
        TEST(only_the_favourite_or_a_much_busier_process_takes_a_probe_away),
        TEST(a_probe_that_dies_is_reported_and_tried_again),
    };
    return cmocka_run_group_tests_name("record/top/probes", tests, NULL, NULL);
}
