/* The input is a list of entries: a head, and then the bytes that were found in a ring. */
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/dispatch.h"
#include "record/collector/samplers/preload/decode.h"
#include "tests/fuzz/exercise.h"

struct entry_head {
    uint8_t kind, image, slot, starts_batch;
    uint32_t words;
};

enum entry_kind { THREAD, RECORDS, IMAGE_END, EVENTS, EVENTS_END, LANE, SWEEP, ENTRY_KINDS };

static void add_entry(struct ptop_round *round, struct entry_head head, struct ptop_text bytes) {
    static const enum ptop_data_type types[] = {[EVENTS] = PTOP_DATA_ZONES,
                                                [EVENTS_END] = PTOP_DATA_ZONES_END,
                                                [LANE] = PTOP_DATA_HEAP,
                                                [SWEEP] = PTOP_DATA_HEAP_SWEEP};
    const enum entry_kind kind = head.kind % ENTRY_KINDS;
    /* Foreign, so that no real process is looked up. */
    const struct ptop_task task = {head.image, .tid = head.slot, .is_foreign = true};
    void *copy = ptop_round_allocate(round, bytes.len, &fuzz_error);
    REQUIRE(copy);
    memcpy(copy, bytes.at, bytes.len);
    struct ptop_task_event event = {PTOP_TASK_DATA, task,
                                    .data = {types[kind], head.slot, copy, (uint32_t)bytes.len}};
    if (kind == THREAD)
        event = (struct ptop_task_event){PTOP_THREAD_NAME, task, .name = {"thread"}};
    else if (kind == IMAGE_END)
        event.kind = PTOP_IMAGE_END;
    REQUIRE(kind == RECORDS
                ? ptop_decode_records(round, &task, 0, copy, (uint32_t)bytes.len, &fuzz_error)
                : ptop_round_emit(round, &event, &fuzz_error));
}

static void enter_batch(struct ptop_dispatch *dispatch, struct ptop_round *round) {
    ptop_round_send(round);
    struct ptop_batch *batch = ptop_queue_take(round->queue, 0, true).first;
    if (!batch)
        return;
    REQUIRE(ptop_dispatch_preview(dispatch, batch, &fuzz_error));
    REQUIRE(ptop_dispatch_batch(dispatch, batch, &fuzz_error));
    ptop_queue_release(round->queue, batch);
}

static void enter_all(struct ptop_dispatch *dispatch, struct ptop_text input) {
    struct ptop_queue queue;
    struct ptop_round round = {.queue = &queue};
    ptop_queue_init(&queue);
    for (struct entry_head head; input.len >= sizeof head;) {
        memcpy(&head, input.at, sizeof head);
        input = ptop_text_slice(input, sizeof head, input.len);
        const size_t size = PTOP_MIN(head.words, input.len / sizeof(uint64_t)) * sizeof(uint64_t);
        if (head.starts_batch)
            enter_batch(dispatch, &round);
        add_entry(&round, head, ptop_text_slice(input, 0, size));
        input = ptop_text_slice(input, size, input.len);
    }
    enter_batch(dispatch, &round);
    ptop_queue_free(&queue);
}

void fuzz_collector(struct ptop_text input) {
    struct random random = random_of(input);
    struct ptop_record_options options = {.frequency = 1000};
    options.wants_wall = one_in(&random, 2);
    options.wants_locks = one_in(&random, 2);
    options.event_limit = one_in(&random, 8) ? 4 : 0;
    options.frame_limit = one_in(&random, 8) ? 2 : 0;
    struct ptop_outcome outcome = {0};
    struct ptop_profile *profile;
    struct ptop_dispatch *dispatch;
    REQUIRE(ptop_profile_new(&profile, &fuzz_error) && PTOP_NEW(dispatch, 1, &fuzz_error));
    REQUIRE(ptop_dispatch_open(dispatch, profile, &options, &outcome, &fuzz_error));
    enter_all(dispatch, input);
    REQUIRE(ptop_dispatch_close(dispatch, &fuzz_error));
    ptop_profile_publish(profile);
    /* A user sees a recording only through its file. */
    exercise_recording(profile, &random);
    ptop_dispatch_free(dispatch);
    free(dispatch);
    free(outcome.self_time.at);
    ptop_profile_free(profile);
}
