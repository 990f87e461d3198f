/* Plays the lanes of a program, whose threads stall at the worst moments, against a plain model. */
#include "tests/support/fixture.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/measures/heap/heaps.h"
#include "tests/support/random.h"

enum { LANES = 4, ADDRESSES = 24, LANE_BYTES = 1 << 20, STEP_NS = 100000 };

/* Each lane has one thread, and that has one stack. */
struct lane {
    struct ptop_task_event event;
    _Alignas(8) uint8_t bytes[LANE_BYTES];
    bool is_stalled; /* between taking a number and publishing */
    struct ptop_heap_allocation pending;
    uint64_t allocated, live, at_peak;
};

static struct rig {
    struct ptop_outcome outcome;
    struct ptop_bounds bounds;
    struct ptop_heaps heaps;
    struct lane lanes[LANES];
    struct block {
        bool is_live, is_busy;
        uint32_t lane;
        uint64_t bytes;
    } blocks[ADDRESSES];
    uint32_t order;
    int64_t time;
    uint64_t live, peak;
} rig;

static bool list_thread(void *profile, const struct ptop_task *thread, int64_t time,
                        ptop_thread_id *out, struct ptop_error *err) {
    out->i = (uint32_t)thread->tid % LANES;
    return true;
}

static void put(struct lane *lane, const void *record) {
    struct ptop_record header;
    const uint32_t bytes = ptop_heap_size(memcpy(&header, record, sizeof header));
    assert_true(lane->event.data.size + bytes <= LANE_BYTES);
    memcpy(lane->bytes + lane->event.data.size, record, bytes);
    lane->event.data.size += bytes;
}

static void release_rig(void *unused) {
    ptop_heaps_free(&rig.heaps);
    ptop_unwinder_free(rig.heaps.unwinder);
    ptop_profile_free(rig.heaps.profile);
}

static void open_rig(void) {
    memset(&rig, 0, sizeof rig);
    rig.bounds = (struct ptop_bounds){&rig.outcome, .closing_time = INT64_MAX};
    rig.heaps = (struct ptop_heaps){.bounds = &rig.bounds, .threads = {list_thread}};
    MUST(ptop_profile_new(&rig.heaps.profile, &test_error));
    MUST(ptop_unwinder_new(rig.heaps.profile, &ptop_x86_64, NULL, 0, &rig.heaps.unwinder,
                           &test_error));
    MUST(ptop_heaps_open(&rig.heaps, &(struct ptop_record_options){0}, &test_error));
    for (uint32_t i = 0; i < LANES; i++) {
        const struct {
            struct ptop_heap_stack stack;
            uint64_t pc;
        } told = {{{PTOP_HEAP_RETURNS, sizeof told}, .id = 1, .tid = (int32_t)i}, 0x1000};
        MUST(ptop_add_thread(rig.heaps.profile, &(ptop_thread_id){0}, &test_error));
        rig.lanes[i].event = (struct ptop_task_event){
            PTOP_TASK_DATA, {.image = 1}, .data = {PTOP_DATA_HEAP, i, rig.lanes[i].bytes}};
        put(&rig.lanes[i], &told);
    }
}

static void begin_call(uint32_t index, uint32_t address, uint64_t bytes) {
    struct lane *lane = &rig.lanes[index];
    struct block *block = &rig.blocks[address];
    put(lane, &(struct ptop_heap_time){{PTOP_HEAP_TIME, sizeof(struct ptop_heap_time)},
                                       rig.time += STEP_NS});
    const uint32_t tag = ptop_heap_tag(block->is_live ? PTOP_HEAP_FREED : PTOP_HEAP_ALLOCATED, 1);
    lane->pending = (struct ptop_heap_allocation){{tag, rig.order++, 16 * (address + 1)}, bytes};
    lane->is_stalled = block->is_busy = true;
    block->is_live = !block->is_live;
    if (block->is_live) {
        block->lane = index;
        lane->allocated += block->bytes = bytes;
    }
    const uint64_t change = block->is_live ? block->bytes : -block->bytes;
    rig.lanes[block->lane].live += change;
    rig.live += change;
    for (uint32_t i = 0; rig.live > rig.peak && i < LANES; i++)
        rig.lanes[i].at_peak = rig.lanes[i].live;
    rig.peak = PTOP_MAX(rig.peak, rig.live);
}

static void end_call(struct lane *lane) {
    if (lane->is_stalled) {
        put(lane, &lane->pending);
        lane->is_stalled = rig.blocks[lane->pending.event.address / 16 - 1].is_busy = false;
    }
}

static void drain(struct lane *lane) {
    MUST(ptop_heaps_add(&rig.heaps, &lane->event, &test_error));
    lane->event.data.size = 0;
}

static void end_sweep(void) {
    MUST(ptop_heaps_sweep(&rig.heaps, &test_error));
}

/* The program goes on while the lanes are read. A call stalls for about so many turns. */
static void play(struct random *random, uint32_t stall) {
    for (uint32_t turn = 0; turn < 2000; turn++) {
        for (uint32_t calls = random_below(random, 30); calls > 0; calls--) {
            const uint32_t index = random_below(random, LANES),
                           address = random_below(random, ADDRESSES);
            if (!rig.lanes[index].is_stalled && !rig.blocks[address].is_busy)
                begin_call(index, address, 1 + random_below(random, 1000));
            if (!stall || one_in(random, index ? 1 : 4 * stall))
                end_call(&rig.lanes[index]);
        }
        drain(&rig.lanes[turn % LANES]);
        if (turn % LANES == LANES - 1)
            end_sweep();
    }
}

static void finish(void) {
    for (uint32_t i = 0; i < LANES; i++) {
        end_call(&rig.lanes[i]);
        drain(&rig.lanes[i]);
    }
    MUST(ptop_heaps_close(&rig.heaps, &test_error));
}

static uint64_t total(uint32_t thread, ptop_measure_id measure) {
    const struct ptop_series *series =
        ptop_thread_series(&rig.heaps.profile->threads.at[thread], measure);
    double sum = 0;
    for (uint32_t row = 0; series && row < series->len; row++)
        sum += ptop_sample_weight(series, row);
    return (uint64_t)sum;
}

static void check_runs(uint32_t stall) {
    for (struct random random = {1}, runs = {0}; runs.state < 30; runs.state++) {
        open_rig();
        play(&random, stall);
        finish();
        assert_int_equal(rig.heaps.profile->warnings.len, 0);
        for (uint32_t i = 0; i < LANES; i++) {
            assert_int_equal(total(i, rig.heaps.measures.bytes), rig.lanes[i].allocated);
            assert_int_equal(total(i, rig.heaps.measures.leaked), rig.lanes[i].live);
            if (!stall)
                assert_int_equal(total(i, rig.heaps.measures.peak), rig.lanes[i].at_peak);
        }
        release_rig(NULL);
    }
}

static void lanes_are_merged_into_the_exact_peak_and_leaks(void **state) {
    check_runs(0);
}

static void a_call_that_stalls_over_sweeps_changes_no_leak(void **state) {
    check_runs(20);
}

static void blocks_are_found_among_many_while_pages_come_and_go(void **state) {
    enum { COUNT = 20000 };
    static uint64_t addresses[COUNT];
    struct ptop_blocks blocks = {0};
    struct random random = {1};
    uint64_t next = 1, live = 0;
    for (uint32_t turn = 0; turn < 30 * COUNT; turn++) {
        const uint32_t i = random_below(&random, COUNT);
        if (addresses[i]) {
            assert_int_equal(ptop_blocks_take(&blocks, addresses[i]).site, i);
            assert_int_equal(ptop_blocks_take(&blocks, addresses[i]).address, 0);
        }
        live += !addresses[i];
        addresses[i] = next += one_in(&random, 50) ? 100001 : 8 + random_below(&random, 1000);
        struct ptop_block replaced;
        MUST(ptop_blocks_make_room(&blocks, next, &replaced, &test_error));
        assert_int_equal(replaced.address, 0);
        const struct ptop_block block = {next, PTOP_LARGEST_BLOCK - i, i};
        assert_true(ptop_blocks_try_to_put(&blocks, block));
        assert_false(ptop_blocks_try_to_put(&blocks, block));
    }
    struct ptop_block block;
    for (uint64_t cursor = 0; ptop_blocks_next(&blocks, &cursor, &block); live--)
        assert_true(block.address == addresses[block.site] &&
                    block.bytes == PTOP_LARGEST_BLOCK - block.site);
    assert_int_equal(live, 0);
    assert_true(blocks.pages.len < 2 * (blocks.pages.len - blocks.empty_pages) + 1000);
    ptop_blocks_free(&blocks);
}

static void a_call_that_never_ends_holds_back_no_other(void **state) {
    open_rig();
    own(&rig, release_rig);
    begin_call(0, 0, 5);
    begin_call(1, 1, 7);
    end_call(&rig.lanes[1]);
    drain(&rig.lanes[1]);
    end_sweep();
    assert_int_equal(total(1, rig.heaps.measures.bytes), 0);
    end_sweep();
    assert_int_equal(total(1, rig.heaps.measures.bytes), 7);
}

static void scribbled_lanes_make_the_figures_unreliable(void **state) {
    for (struct random random = {1}, runs = {0}; runs.state < 100; runs.state++) {
        open_rig();
        struct lane *lane = &rig.lanes[0];
        for (uint32_t i = 0; i < 200; i++) {
            begin_call(0, i % ADDRESSES, i);
            end_call(lane);
        }
        for (uint32_t i = 0; i < 100; i++)
            lane->bytes[random_below(&random, lane->event.data.size)] =
                (uint8_t)random_below(&random, one_in(&random, 2) ? 8 : 256);
        finish();
        assert_true(rig.outcome.heap.is_unreliable && rig.outcome.counts.damaged != 0);
        release_rig(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(lanes_are_merged_into_the_exact_peak_and_leaks),
                                       TEST(a_call_that_stalls_over_sweeps_changes_no_leak),
                                       TEST(blocks_are_found_among_many_while_pages_come_and_go),
                                       TEST(a_call_that_never_ends_holds_back_no_other),
                                       TEST(scribbled_lanes_make_the_figures_unreliable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
