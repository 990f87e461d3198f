#include "importers/formats/jfr/reader.h"

#include <inttypes.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/formats/jfr/events.h"

/* Offsets in a chunk's header, whose numbers are big-endian. */
enum {
    MAJOR_AT = 4,
    SIZE_AT = 8,
    METADATA_AT = 24,
    START_AT = 32,
    START_TICKS_AT = 48,
    FREQUENCY_AT = 56,
    STATE_AT = 64
};
enum { READ_BYTES = 256 << 10, STEPS_PER_BYTE = 256, LARGEST_CHUNK = INT32_MAX };

struct reader {
    struct ptop_stream *in;
    struct ptop_buffer bytes; /* of the current chunk */
    uint64_t offset;          /* of its start */
    struct jfr_events events;
    const char *fault;
    uint64_t fault_at;
    bool is_unfinished;
};

static enum ptop_match sniff(struct ptop_text head) {
    return head.len >= 4 && memcmp(head.at, "FLR\0", 4) == 0 ? PTOP_MATCH_SURE : PTOP_MATCH_NO;
}

static uint64_t header_number(const struct reader *self, size_t at, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (uint8_t)self->bytes.at[at + i];
    return value;
}

/* Stops short at the end of the input. */
static bool fill(struct reader *self, size_t size, struct ptop_error *err) {
    for (size_t got = 1; got && self->bytes.len < size; self->bytes.len += got) {
        const size_t step = PTOP_MIN(size - self->bytes.len, (size_t)READ_BYTES);
        TRY(ptop_buffer_reserve(&self->bytes, step, err) &&
            self->in->read(self->in, self->bytes.at + self->bytes.len, step, &got, err));
    }
    return true;
}

static bool stop(struct reader *self, size_t at, const char *fault) {
    self->fault = fault;
    self->fault_at = self->offset + at;
    return true;
}

static bool read_content(struct reader *self, struct ptop_error *err) {
    struct jfr_chunk chunk = {ptop_buffer_text(&self->bytes),
                              .steps_left = (uint64_t)self->bytes.len * STEPS_PER_BYTE};
    struct jfr_events *events = &self->events;
    events->constants.chunk = &chunk;
    events->start = (int64_t)header_number(self, START_AT, 8);
    events->start_ticks = (int64_t)header_number(self, START_TICKS_AT, 8);
    events->nanoseconds_per_tick = PTOP_NS_PER_S / (double)header_number(self, FREQUENCY_AT, 8);
    const bool ok = jfr_read_metadata(&chunk, header_number(self, METADATA_AT, 8), err) &&
                    jfr_index_constants(&chunk, err) && jfr_read_events(events);
    stop(self, chunk.fault_at, chunk.fault);
    jfr_constants_end_chunk(&events->constants);
    events->constants.chunk = NULL;
    jfr_chunk_free(&chunk);
    return ok;
}

static bool read_chunk(struct reader *self, struct ptop_error *err) {
    if (sniff(ptop_buffer_text(&self->bytes)) == PTOP_MATCH_NO)
        return stop(self, 0, "no chunk starts where one should");
    if (self->bytes.len < JFR_HEADER_BYTES)
        return stop(self, self->bytes.len, "the file is cut short");
    const uint64_t major = header_number(self, MAJOR_AT, 2), size = header_number(self, SIZE_AT, 8);
    if (major != 1 && major != 2)
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "JFR version 1 or 2",
                         "Record with OpenJDK 11 or later.", "the JFR file has version %" PRIu64,
                         major);
    if (size <= JFR_HEADER_BYTES)
        return stop(self, SIZE_AT, "a chunk was never finished");
    if (size > LARGEST_CHUNK)
        return stop(self, SIZE_AT, "a chunk claims 2 GiB or more");
    if (!header_number(self, FREQUENCY_AT, 8))
        return stop(self, FREQUENCY_AT, "a chunk's clock has no frequency");
    TRY(fill(self, size, err));
    if (self->bytes.len < size)
        return stop(self, self->bytes.len, "the file is cut short");
    self->is_unfinished |= header_number(self, STATE_AT, 1) != 0;
    return read_content(self, err);
}

static bool read_chunks(struct reader *self, struct ptop_profile *profile, struct ptop_error *err) {
    for (; !self->fault; self->offset += self->bytes.len) {
        self->bytes.len = 0;
        TRY(fill(self, JFR_HEADER_BYTES, err));
        if (!self->bytes.len)
            break;
        TRY(read_chunk(self, err));
    }
    if (self->fault && !profile->measures.len) {
        ptop_error_set(err, PTOP_E_INVALID, "a whole JFR recording",
                       "Copy the file again once the recording has stopped, or write one with jcmd "
                       "PID JFR.dump.",
                       "in the JFR file, %s", self->fault);
        err->has_offset = true;
        err->offset = self->fault_at;
        return false;
    }
    TRY(jfr_finish_events(&self->events));
    TRY(!self->fault ||
        ptop_note_damage(profile, err, "%s, at byte %" PRIu64, self->fault, self->fault_at));
    const char *reason = self->fault                  ? self->fault
                         : self->is_unfinished        ? "the recording was not finished"
                         : self->events.has_lost_data ? "the JVM dropped events"
                                                      : NULL;
    if (!reason)
        return true;
    profile->completeness.status = PTOP_PARTIAL;
    return ptop_intern_string(profile, ptop_text_of(reason), &profile->completeness.reason, err);
}

static bool read_jfr(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    struct reader reader = {.in = in, .events.constants = {.profile = import->profile, .err = err}};
    import->profile->format = "JFR";
    const bool ok = read_chunks(&reader, import->profile, err);
    jfr_constants_free(&reader.events.constants);
    ptop_buffer_free(&reader.bytes);
    return ok;
}

const struct ptop_importer ptop_jfr_importer = {sniff, read_jfr};
