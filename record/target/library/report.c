/* A thread's own report. Its events are kept as words, and decoded only when it is asked for. */
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/zones/decoder.h"
#include "record/target/library/fault.h"
#include "record/target/library/names.h"
#include "record/target/library/stream.h"

enum { MOST_WORDS = (64 << 20) / sizeof(uint64_t) };

struct counter_key {
    int64_t argument;
    ptop_id id;
    uint32_t has_argument;
};

struct counter {
    struct counter_key key;
    uint64_t count;
};

struct reporter {
    struct listener listener;
    PTOP_ARRAY(uint64_t) words;
    struct ptop_decoder decoder;
    PTOP_ARRAY(struct counter) counters; /* in order of first use */
    struct ptop_index counter_index;
    PTOP_ARRAY(ptop_report_row) rows;
    bool has_lost, is_reporting;
};

static struct reporter *this_reporter(void) {
    return (struct reporter *)stream_listener(LISTENER_REPORT);
}

static void hear(struct listener *listener, const uint64_t *words, size_t count) {
    struct reporter *self = (struct reporter *)listener;
    struct ptop_error ignored;
    self->has_lost = self->has_lost || self->words.len + count > MOST_WORDS ||
                     !PTOP_RESERVE(&self->words, self->words.len + count, &ignored);
    if (!self->has_lost) {
        memcpy(self->words.at + self->words.len, words, count * sizeof *words);
        self->words.len += (uint32_t)count;
    }
}

static void end(struct listener *listener) {
    struct reporter *self = (struct reporter *)listener;
    stream_set_listener(LISTENER_REPORT, NULL);
    free(self->words.at);
    ptop_decoder_free(&self->decoder);
    free(self->counters.at);
    ptop_index_free(&self->counter_index);
    free(self->rows.at);
    free(self);
}

const ptop_fault *ptop_report_start(void) {
    if (this_reporter())
        return fault_new(FAULT_STATE, "this thread is reporting already");
    struct reporter *self = thread_state() ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return fault_no_memory();
    self->listener = (struct listener){hear, end};
    stream_set_listener(LISTENER_REPORT, &self->listener);
    return NULL;
}

static void bump(struct counter_key key) {
    struct reporter *self = this_reporter();
    if (!self)
        return;
    struct ptop_probe probe = {ptop_hash_bytes(&key, sizeof key), 0};
    for (uint32_t row; ptop_index_next(&self->counter_index, &probe, &row);) {
        if (memcmp(&self->counters.at[row].key, &key, sizeof key) == 0) {
            self->counters.at[row].count++;
            return;
        }
    }
    struct ptop_error ignored;
    self->has_lost |=
        !PTOP_PUSH(&self->counters, &ignored, (struct counter){key, 1}) ||
        !ptop_index_add(&self->counter_index, probe.hash, self->counters.len - 1, &ignored);
}

void ptop_count(ptop_id counter) {
    bump((struct counter_key){.id = counter});
}

void ptop_count_with(ptop_id counter, int64_t argument) {
    bump((struct counter_key){argument, counter, true});
}

static bool list_zones(struct reporter *self, struct ptop_error *err) {
    ptop_decoder_feed(&self->decoder, self->words.at, self->words.len);
    struct ptop_event event;
    enum ptop_decoded decoded;
    while ((decoded = ptop_decoder_next(&self->decoder, &event, err)) == PTOP_DECODED_EVENT) {
        if (event.type != PTOP_EVENT_END)
            continue;
        const int64_t total = event.time - event.zone->start;
        const ptop_report_row row = {.id = event.zone->name,
                                     .has_argument = event.zone->has_argument,
                                     .depth = ptop_zone_depth(&self->decoder, event.zone),
                                     .argument = event.zone->argument,
                                     .total_ns = total,
                                     .self_ns = total - event.zone->nested,
                                     .count = 1};
        TRY(PTOP_PUSH(&self->rows, err, row));
    }
    return decoded == PTOP_DECODED_ALL;
}

static bool list_counters(struct reporter *self, struct ptop_error *err) {
    for (uint32_t with_argument = 0; with_argument <= 1; with_argument++) {
        for (uint32_t i = 0; i < self->counters.len; i++) {
            const struct counter *counter = &self->counters.at[i];
            const ptop_report_row row = {.id = counter->key.id,
                                         .is_counter = true,
                                         .has_argument = (int)with_argument,
                                         .argument = counter->key.argument,
                                         .count = counter->count};
            TRY(counter->key.has_argument != with_argument || PTOP_PUSH(&self->rows, err, row));
        }
    }
    return true;
}

static const ptop_fault *list_rows(struct reporter *self) {
    struct ptop_error err;
    if (self->has_lost)
        return fault_new(FAULT_REPORT_OVERFLOW, "events were lost since the last report");
    if (!list_zones(self, &err) || !list_counters(self, &err))
        return fault_of_error(&err);
    if (self->decoder.cut_short || self->decoder.strays)
        return fault_new(FAULT_UNBALANCED, "the begins and ends of \"%.200s\" do not pair up",
                         names_text(self->decoder.first_unbalanced_name).at);
    return NULL;
}

/* Lists what is new and forgets it. After a fault it starts afresh, with no zone open. */
static const ptop_fault *take_rows(struct reporter *self) {
    stream_deliver();
    self->rows.len = 0;
    const ptop_fault *fault = list_rows(self);
    self->words.len = self->counters.len = 0;
    self->has_lost = false;
    ptop_index_clear(&self->counter_index);
    if (fault) {
        self->rows.len = 0;
        ptop_decoder_free(&self->decoder);
        stream_set_listener(LISTENER_REPORT, &self->listener);
    }
    return fault;
}

static const ptop_fault *check_reporter(const struct reporter *self) {
    if (!self)
        return fault_new(FAULT_NOT_ENABLED, "this thread is not reporting");
    return self->is_reporting ? fault_new(FAULT_STATE, "a report is under way") : NULL;
}

const ptop_fault *ptop_report(ptop_report_function *receive, void *context) {
    struct reporter *self = this_reporter();
    const ptop_fault *fault = check_reporter(self);
    if (!self || fault || (fault = take_rows(self)))
        return fault;
    /* The receiver may itself have zones and counters, which go to the next report. */
    self->is_reporting = true;
    for (uint32_t i = 0; receive && i < self->rows.len; i++)
        receive(context, &self->rows.at[i]);
    self->is_reporting = false;
    return NULL;
}

const ptop_fault *ptop_report_stop(void) {
    struct reporter *self = this_reporter();
    const ptop_fault *fault = check_reporter(self);
    if (!self || fault)
        return fault;
    fault = take_rows(self);
    if (!fault && self->decoder.open.len)
        fault = fault_new(FAULT_UNBALANCED, "\"%.200s\" never ended",
                          names_text(self->decoder.open.at[self->decoder.open.len - 1].name).at);
    end(&self->listener);
    return fault;
}
