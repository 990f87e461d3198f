/* Plays the program's side of the arena, well and badly, against the drain and the dispatch. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "record/collector/dispatch.h"
#include "record/collector/samplers/preload/drain.h"
#include "record/collector/system.h"

struct rig {
    struct ptop_shared_memory shared;
    struct ptop_queue queue;
    struct ptop_round round;
    struct ptop_drain drain;
    struct ptop_profile *profile;
    struct ptop_dispatch dispatch;
    struct ptop_outcome outcome;
    struct ptop_error err;
};

static int set_up(void **state) {
    struct rig *rig = *state = calloc(1, sizeof *rig);
    assert_non_null(rig);
    ptop_queue_init(&rig->queue);
    rig->drain.shared = &rig->shared;
    rig->round = (struct ptop_round){PTOP_ROUND_SAMPLING, .queue = &rig->queue};
    const struct ptop_record_options options = {.frequency = 1000};
    return !(ptop_shared_open(&rig->shared, &rig->err) &&
             ptop_profile_new(&rig->profile, &rig->err) &&
             ptop_dispatch_open(&rig->dispatch, rig->profile, &options, &rig->outcome, &rig->err));
}

static int tear_down(void **state) {
    struct rig *rig = *state;
    ptop_dispatch_free(&rig->dispatch);
    ptop_profile_free(rig->profile);
    ptop_drain_free(&rig->drain);
    ptop_round_free(&rig->round);
    ptop_queue_free(&rig->queue);
    ptop_shared_close(&rig->shared);
    free(rig->outcome.self_time.at);
    free(rig);
    return 0;
}

static struct ptop_slot *claim(struct rig *rig, pid_t pid, pid_t tid, uint32_t image) {
    struct ptop_slot *slot = &rig->shared.arena->slots[rig->shared.arena->slots_used++];
    slot->pid = pid;
    slot->tid = tid;
    slot->image = image;
    slot->state = PTOP_SLOT_ACTIVE;
    return slot;
}

static void put(struct rig *rig, struct ptop_slot *slot, const void *bytes, size_t size,
                size_t advance) {
    const uint64_t ring = PTOP_HEADER_BYTES + (slot - rig->shared.arena->slots) * PTOP_RING_BYTES;
    const off_t offset = (off_t)(ring + slot->head % PTOP_RING_BYTES);
    assert_int_equal(pwrite(rig->shared.descriptor, bytes, size, offset), size);
    slot->head += advance;
}

static void put_sample(struct rig *rig, struct ptop_slot *slot) {
    const struct ptop_sample_record sample = {
        {PTOP_RECORD_SAMPLE, sizeof sample}, .weight = 5, .registers[PTOP_REGISTER_PC] = 0x1000};
    put(rig, slot, &sample, sizeof sample, sizeof sample);
}

static void put_padding(struct rig *rig, struct ptop_slot *slot, uint32_t size) {
    put(rig, slot, &(struct ptop_record){PTOP_RECORD_PADDING, size}, 8, size);
}

static void drain_after(struct rig *rig, int64_t ms) {
    rig->round.now += ms * PTOP_NS_PER_MS;
    assert_true(ptop_drain_round(&rig->drain, &rig->round, &rig->err));
    ptop_round_send(&rig->round);
}

static void digest(struct rig *rig) {
    struct ptop_batch *batch = ptop_queue_take(&rig->queue, 0, true).first;
    assert_true(ptop_dispatch_preview(&rig->dispatch, batch, &rig->err));
    for (struct ptop_batch *next; batch; batch = next) {
        next = batch->next;
        assert_true(ptop_dispatch_batch(&rig->dispatch, batch, &rig->err));
        ptop_queue_release(&rig->queue, batch);
    }
}

static pid_t make_zombie(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    assert_int_equal(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    return child;
}

static void slots_of_the_dead_come_back_with_their_samples(void **state) {
    struct rig *rig = *state;
    const pid_t zombie = make_zombie(), reaped = make_zombie();
    waitpid(reaped, NULL, 0);
    struct ptop_slot *slots[] = {claim(rig, zombie, zombie, 1), claim(rig, reaped, reaped, 2),
                                 claim(rig, getpid(), reaped, 3)};
    drain_after(rig, 0);
    put_sample(rig, slots[0]);
    put_sample(rig, slots[2]);
    drain_after(rig, 10);
    digest(rig);
    waitpid(zombie, NULL, 0);
    for (size_t i = 0; i < PTOP_COUNT(slots); i++) {
        assert_int_equal(slots[i]->state, PTOP_SLOT_FREE);
        assert_int_equal(slots[i]->head | slots[i]->tail | slots[i]->image, 0);
    }
    assert_int_equal(rig->outcome.samples, 2);
    assert_int_equal(rig->profile->threads.len, 2);
    assert_int_equal(ptop_processes_survivors(&rig->drain.processes), 1);
}

static void living_and_foreign_threads_keep_their_slots(void **state) {
    struct rig *rig = *state;
    const pid_t absent = make_zombie();
    waitpid(absent, NULL, 0);
    struct ptop_slot *living = claim(rig, getpid(), getpid(), 1);
    struct ptop_slot *foreign = claim(rig, absent, absent, 2);
    struct ptop_slot *namesake = claim(rig, getpid(), getpid(), 3);
    foreign->flags = namesake->flags = PTOP_SLOT_FOREIGN_PID;
    for (int i = 0; i < 10; i++)
        drain_after(rig, 1000);
    assert_int_equal(living->state, PTOP_SLOT_ACTIVE);
    assert_int_equal(foreign->state, PTOP_SLOT_ACTIVE);
}

static void many_foreign_slots_come_back_if_nobody_has_their_pid(void **state) {
    struct rig *rig = *state;
    if (access("/proc/1/status", R_OK) != 0)
        skip();
    struct ptop_slot *living = claim(rig, getpid(), getpid(), 1), *dead = NULL;
    living->flags = PTOP_SLOT_FOREIGN_PID;
    for (int i = 2; i < PTOP_SLOT_COUNT / 2; i++) {
        dead = claim(rig, INT32_MAX - i, INT32_MAX - i, i);
        dead->flags = PTOP_SLOT_FOREIGN_PID;
    }
    for (int i = 0; i < 5; i++)
        drain_after(rig, 1000);
    assert_int_equal(living->state, PTOP_SLOT_ACTIVE);
    assert_int_equal(dead->state, PTOP_SLOT_FREE);
}

static void an_exec_frees_the_slot_and_keeps_the_thread(void **state) {
    struct rig *rig = *state;
    struct ptop_slot *after = claim(rig, getpid(), getpid(), 2);
    struct ptop_slot *before = claim(rig, getpid(), getpid(), 1);
    after->flags = PTOP_SLOT_AFTER_EXEC;
    after->start_time = 2;
    before->flags = PTOP_SLOT_AFTER_EXEC;
    memcpy(after->name, "sixteen_bytes_xx", PTOP_NAME_BYTES);
    memcpy(before->name, "sh", sizeof "sh");
    put_sample(rig, after);
    put_sample(rig, before);
    drain_after(rig, 0);
    drain_after(rig, 10);
    digest(rig);
    assert_int_equal(before->state, PTOP_SLOT_FREE);
    assert_int_equal(after->state, PTOP_SLOT_ACTIVE);
    assert_int_equal(rig->profile->threads.len, 1);
    const struct ptop_thread *thread = &rig->profile->threads.at[0];
    assert_string_equal(ptop_string(rig->profile, thread->name), "sixteen_bytes_xx");
    assert_int_equal(thread->process_name.i, thread->name.i);
}

static void records_go_round_the_end_of_a_ring(void **state) {
    struct rig *rig = *state;
    struct ptop_slot *slot = claim(rig, getpid(), getpid(), 1);
    slot->head = slot->tail = PTOP_RING_BYTES - sizeof(struct ptop_sample_record) - 16;
    put_sample(rig, slot);
    put_padding(rig, slot, 16);
    put_sample(rig, slot);
    drain_after(rig, 0);
    digest(rig);
    assert_int_equal(rig->outcome.samples, 2);
    assert_int_equal(rig->round.counts.damaged, 0);
}

static void a_full_queue_leaves_records_in_their_ring(void **state) {
    struct rig *rig = *state;
    struct ptop_slot *slot = claim(rig, getpid(), getpid(), 1);
    for (int rounds = 0; ptop_queue_has_room(&rig->queue, false); rounds++) {
        assert_in_range(rounds, 0, 32);
        put_padding(rig, slot, PTOP_RING_BYTES);
        drain_after(rig, 1);
    }
    put_sample(rig, slot);
    slot->dropped = 7;
    slot->state = PTOP_SLOT_DONE;
    drain_after(rig, 1);
    assert_int_equal(slot->state, PTOP_SLOT_DONE);
    digest(rig);
    drain_after(rig, 1);
    digest(rig);
    assert_int_equal(slot->state, PTOP_SLOT_FREE);
    assert_int_equal(rig->outcome.samples, 1);
    assert_int_equal(rig->round.counts.dropped, 7);
}

static void the_pages_of_a_burst_are_given_back(void **state) {
    struct rig *rig = *state;
    struct ptop_slot *slot = claim(rig, getpid(), getpid(), 1);
    static const char burst[PTOP_RING_BYTES];
    put(rig, slot, burst, sizeof burst, sizeof burst);
    drain_after(rig, 0);
    struct stat status;
    assert_int_equal(fstat(rig->shared.descriptor, &status), 0);
    assert_in_range(status.st_blocks * 512, 0, PTOP_RING_BYTES / 2);
    assert_int_equal(ftruncate(rig->shared.descriptor, 0), -1);
}

static void a_scribbled_arena_is_counted_and_survived(void **state) {
    struct rig *rig = *state;
    struct ptop_slot *slot = claim(rig, getpid(), getpid(), 1);
    const struct ptop_record bad[] = {{PTOP_RECORD_SAMPLE, 0},
                                      {PTOP_RECORD_SAMPLE, 8},
                                      {PTOP_RECORD_SAMPLE, 16},
                                      {PTOP_RECORD_MODULES, 4},
                                      {99, 8}};
    for (size_t i = 0; i < PTOP_COUNT(bad); i++) {
        put(rig, slot, &bad[i], sizeof bad[i], sizeof bad[i]);
        drain_after(rig, 1);
    }
    digest(rig);
    assert_int_equal(rig->round.counts.damaged, PTOP_COUNT(bad));

    unsigned char *header = (unsigned char *)rig->shared.arena;
    unsigned seed = 1;
    for (size_t i = 0; i < sizeof *rig->shared.arena; i++)
        header[i] = (unsigned char)rand_r(&seed);
    for (uint32_t i = 0; i < PTOP_SLOT_COUNT; i++)
        rig->shared.arena->slots[i].state = i % 5;
    drain_after(rig, 1);
    drain_after(rig, 5000);
    digest(rig);
    assert_true(rig->round.counts.damaged > 0);
    assert_int_equal(rig->outcome.samples, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(slots_of_the_dead_come_back_with_their_samples),
        TEST(living_and_foreign_threads_keep_their_slots),
        TEST(many_foreign_slots_come_back_if_nobody_has_their_pid),
        TEST(an_exec_frees_the_slot_and_keeps_the_thread),
        TEST(records_go_round_the_end_of_a_ring),
        TEST(a_full_queue_leaves_records_in_their_ring),
        TEST(the_pages_of_a_burst_are_given_back),
        TEST(a_scribbled_arena_is_counted_and_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
