/* The input is a list of entries: a head, and then the bytes that were found in a ring. */
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/dispatch.h"
#include "tests/fuzz/exercise.h"

struct entry_head {
    uint8_t kind, image, slot, starts_batch;
    uint32_t words;
};

static void add_entry(struct ptop_batch *batch, struct entry_head head, struct ptop_text bytes) {
    const enum ptop_entry_kind kind = head.kind % (PTOP_ENTRY_SWEEP + 1);
    /* Foreign, so that no real process is looked up. */
    const struct ptop_entry entry = {
        kind,
        (uint32_t)bytes.len,
        {.image = head.image,
         .tid = head.slot,
         .slot = head.slot,
         .is_foreign = true,
         .has_events = kind == PTOP_ENTRY_EVENTS || kind == PTOP_ENTRY_EVENTS_END,
         .is_lane = kind == PTOP_ENTRY_LANE,
         .name = "thread"}};
    const struct ptop_text head_bytes = {(const char *)&entry, sizeof entry};
    REQUIRE(ptop_buffer_append(&batch->entries, head_bytes, &fuzz_error));
    REQUIRE(ptop_buffer_append(&batch->entries, bytes, &fuzz_error));
}

static void enter_batch(struct ptop_dispatch *dispatch, struct ptop_batch *batch) {
    REQUIRE(ptop_dispatch_preview(dispatch, batch, &fuzz_error));
    REQUIRE(ptop_dispatch_batch(dispatch, batch, &fuzz_error));
    ptop_buffer_free(&batch->entries);
}

static void enter_all(struct ptop_dispatch *dispatch, struct ptop_text input) {
    struct ptop_batch batch = {0};
    for (struct entry_head head; input.len >= sizeof head;) {
        memcpy(&head, input.at, sizeof head);
        input = ptop_text_slice(input, sizeof head, input.len);
        const size_t size = PTOP_MIN(head.words, input.len / sizeof(uint64_t)) * sizeof(uint64_t);
        if (head.starts_batch)
            enter_batch(dispatch, &batch);
        add_entry(&batch, head, ptop_text_slice(input, 0, size));
        input = ptop_text_slice(input, size, input.len);
    }
    enter_batch(dispatch, &batch);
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
    REQUIRE(ptop_dispatch_close(dispatch, 0, &fuzz_error));
    ptop_profile_publish(profile);
    /* A user sees a recording only through its file. */
    exercise_recording(profile, &random);
    ptop_dispatch_free(dispatch);
    free(dispatch);
    free(outcome.self_time.at);
    ptop_profile_free(profile);
}
