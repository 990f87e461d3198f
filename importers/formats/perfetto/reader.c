#include "importers/formats/perfetto/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/encoding/lines.h"
#include "importers/formats/perfetto/clocks.h"
#include "importers/formats/perfetto/events.h"
#include "importers/io/compression/decompress.h"

enum { LONGEST_PACKET = 256 << 20, MOST_SEQUENCES = 1000000, READ_BYTES = 128 << 10 };

struct packet {
    struct ptop_text event, interned, defaults, snapshot, track, process, thread;
    struct ptop_protobuf_field compressed;
    uint64_t flags;
    int64_t time;
    uint32_t sequence, clock;
    bool has_time, has_sequence, follows_loss, is_ftrace, is_other;
};

struct reader {
    struct ptop_profile *profile;
    struct ptop_error *err;
    struct perfetto_events events;
    struct perfetto_clocks clocks;
    PTOP_ARRAY(struct perfetto_sequence) sequences;
    struct ptop_map sequence_rows; /* plus one */
    struct ptop_buffer input, unpacked;
    uint64_t offset; /* of the packet in hand */
    uint64_t unpacked_bytes, event_count, untied, ftrace_packets, other_packets, stateless, losses;
    bool is_cut, is_broken;
};

static bool is_whole(struct ptop_text message) {
    for (struct ptop_protobuf_field field; perfetto_next(&message, &field);)
        continue;
    return !message.len;
}

static void read_number(struct packet *packet, const struct ptop_protobuf_field *field) {
    switch (field->number) {
    case PACKET_TIME:
        packet->time = (int64_t)field->value;
        packet->has_time = true;
        break;
    case PACKET_CLOCK:
        packet->clock = (uint32_t)field->value;
        break;
    case PACKET_SEQUENCE:
        packet->sequence = (uint32_t)field->value;
        packet->has_sequence = true;
        break;
    case PACKET_FLAGS:
        packet->flags |= field->value;
        break;
    case PACKET_STATE_CLEARED:
        packet->flags |= field->value ? FLAG_STATE_CLEARED : 0;
        break;
    case PACKET_FOLLOWS_LOSS:
        packet->follows_loss = field->value != 0;
        break;
    }
}

static void read_part(struct packet *packet, const struct ptop_protobuf_field *field) {
    switch (field->number) {
    case PACKET_TRACK_EVENT:
        packet->event = field->bytes;
        break;
    case PACKET_INTERNED:
        packet->interned = field->bytes;
        break;
    case PACKET_DEFAULTS:
        packet->defaults = field->bytes;
        break;
    case PACKET_CLOCK_SNAPSHOT:
        packet->snapshot = field->bytes;
        break;
    case PACKET_TRACK:
        packet->track = field->bytes;
        break;
    case PACKET_PROCESS:
        packet->process = field->bytes;
        break;
    case PACKET_THREAD:
        packet->thread = field->bytes;
        break;
    case PACKET_DEFLATED:
    case PACKET_ZSTD:
        packet->compressed = *field;
        break;
    case PACKET_FTRACE:
        packet->is_ftrace = true;
        break;
    case PACKET_CONFIG: /* these are about the tracing, and nothing is missed without them */
    case PACKET_STATS:
    case PACKET_SYNCHRONIZATION:
    case PACKET_SYSTEM_INFO:
    case PACKET_SERVICE_EVENT:
    case PACKET_EXTENSIONS:
    case PACKET_UUID:
        break;
    default:
        packet->is_other = true;
    }
}

static bool parse_packet(struct ptop_text bytes, struct packet *out) {
    *out = (struct packet){0};
    for (struct ptop_protobuf_field field; perfetto_next(&bytes, &field);) {
        if (field.type == PTOP_WIRE_VARINT)
            read_number(out, &field);
        else if (field.type == PTOP_WIRE_BYTES)
            read_part(out, &field);
    }
    return !bytes.len && is_whole(out->event) && is_whole(out->track) && is_whole(out->interned);
}

static bool is_packet(const struct ptop_protobuf_field *field) {
    return field->number == TRACE_PACKET && field->type == PTOP_WIRE_BYTES;
}

/* There is no signature: a trace is nothing but packets, and one has a field that tells. */
static enum ptop_match sniff(struct ptop_text head) {
    struct ptop_text rest = head;
    struct packet packet;
    bool tells = false;
    for (struct ptop_protobuf_field field; !tells && perfetto_next(&rest, &field);) {
        if (!is_packet(&field) || !parse_packet(field.bytes, &packet))
            return PTOP_MATCH_NO;
        tells =
            packet.has_sequence || packet.event.len || packet.track.len || packet.compressed.number;
    }
    return tells && !ptop_looks_like_text(head) ? PTOP_MATCH_SURE : PTOP_MATCH_NO;
}

static bool note_damage(const struct reader *self, const char *fault) {
    return ptop_note_damage(self->profile, self->err, "the packet at byte %" PRIu64 " %s",
                            self->offset, fault);
}

static bool find_sequence(struct reader *self, uint32_t id, struct perfetto_sequence **out) {
    uint32_t *row = ptop_map_slot(&self->sequence_rows, id, self->err);
    TRY(row);
    if (!*row) {
        if (self->sequences.len == MOST_SEQUENCES)
            return PTOP_FAIL(self->err, PTOP_E_LIMIT, "at most 1,000,000 sequences of packets",
                             "Record a shorter trace.", "the trace has too many writers");
        TRY(PTOP_PUSH(&self->sequences, self->err, (struct perfetto_sequence){0}));
        *row = self->sequences.len;
    }
    *out = &self->sequences.at[*row - 1];
    return true;
}

static bool add_descriptors(struct reader *self, const struct packet *packet,
                            struct perfetto_sequence *sequence) {
    struct perfetto_tracks *tracks = &self->events.tracks;
    ptop_string_id pid, tid;
    uint32_t row;
    TRY(!packet->track.len ||
        perfetto_describe_track(tracks, packet->track, self->profile, self->err));
    TRY(!packet->process.len ||
        perfetto_describe_process(tracks, packet->process, self->profile, &pid, self->err));
    if (!packet->thread.len)
        return true;
    TRY(perfetto_describe_thread(tracks, packet->thread, self->profile, &pid, &tid, self->err) &&
        perfetto_track_of_thread(tracks, pid, tid, &row, self->err));
    sequence->thread_track = row + 1;
    sequence->reference_time = perfetto_scale(
        (int64_t)perfetto_find(packet->thread, THREAD_REFERENCE_US).value, PTOP_NS_PER_US);
    return true;
}

static bool add_packet(struct reader *self, struct packet *packet) {
    struct perfetto_sequence *sequence;
    TRY(find_sequence(self, packet->sequence, &sequence));
    self->losses += packet->follows_loss && sequence->has_events;
    sequence->lacks_state |= packet->follows_loss;
    if (packet->flags & FLAG_STATE_CLEARED)
        perfetto_sequence_clear(sequence);
    /* Its names and its time would be wrong. */
    if (packet->flags & FLAG_NEEDS_STATE && (sequence->lacks_state || !sequence->generation)) {
        self->stateless++;
        return true;
    }
    self->ftrace_packets += packet->is_ftrace;
    self->other_packets += packet->is_other;
    if (packet->defaults.at)
        perfetto_sequence_set_defaults(sequence, packet->defaults);
    TRY(perfetto_sequence_intern(sequence, packet->interned, self->profile, self->err) &&
        add_descriptors(self, packet, sequence));
    if (packet->snapshot.len)
        return perfetto_clocks_add_snapshot(&self->clocks, packet->sequence, packet->snapshot,
                                            self->err);
    const uint32_t clock = packet->clock ? packet->clock : sequence->default_clock;
    const enum perfetto_timing timing =
        packet->has_time
            ? perfetto_clocks_convert(&self->clocks, packet->sequence, clock, &packet->time)
            : PERFETTO_UNTIMED;
    if (!packet->event.at)
        return true;
    sequence->has_events = true;
    self->event_count++;
    self->untied += timing == PERFETTO_UNTIED;
    return perfetto_events_add(&self->events, packet->event, sequence,
                               timing == PERFETTO_UNTIMED ? NULL : &packet->time, self->profile,
                               self->err);
}

static bool refuse_long_packet(const struct reader *self) {
    ptop_error_set(self->err, PTOP_E_LIMIT, "packets of at most 256 MiB", PTOP_FORMATS_HINT,
                   "a packet of the trace is too long");
    self->err->has_offset = true;
    self->err->offset = self->offset;
    return false;
}

static bool unpack_deflated(struct reader *self, struct ptop_text packed) {
    struct ptop_buffer *out = &self->unpacked;
    z_stream stream = {.next_in = (Bytef *)packed.at, .avail_in = (uInt)packed.len};
    int status = inflateInit(&stream);
    bool ok = true;
    while (status == Z_OK &&
           (ok = out->len > LONGEST_PACKET ? refuse_long_packet(self)
                                           : ptop_buffer_reserve(out, READ_BYTES, self->err))) {
        stream.next_out = (Bytef *)out->at + out->len;
        stream.avail_out = READ_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        out->len += READ_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    if (!ok || status == Z_STREAM_END)
        return ok;
    out->len = 0;
    return status == Z_MEM_ERROR ? PTOP_NO_MEMORY(self->err)
                                 : note_damage(self, "cannot be decompressed");
}

static bool unpack_zstd(struct reader *self, struct ptop_text packed) {
    struct ptop_stream *stream;
    bool was_compressed;
    TRY(ptop_stream_of_memory(packed, &stream, self->err));
    const bool ok = ptop_decompress(&stream, LONGEST_PACKET, &was_compressed, self->err) &&
                    ptop_stream_read_all(stream, LONGEST_PACKET, &self->unpacked, self->err);
    ptop_stream_close(stream);
    return ok;
}

/* Compression does not nest. */
static bool add_compressed(struct reader *self, const struct ptop_protobuf_field *packed) {
    self->unpacked.len = 0;
    TRY(packed->number == PACKET_ZSTD ? unpack_zstd(self, packed->bytes)
                                      : unpack_deflated(self, packed->bytes));
    self->unpacked_bytes += self->unpacked.len;
    TRY(ptop_check_expansion(self->offset + packed->bytes.len, self->unpacked_bytes, self->err));
    struct ptop_text rest = ptop_buffer_text(&self->unpacked);
    struct packet packet;
    for (struct ptop_protobuf_field field; perfetto_next(&rest, &field);)
        TRY(is_packet(&field) && parse_packet(field.bytes, &packet) && !packet.compressed.number
                ? add_packet(self, &packet)
                : note_damage(self, "holds a damaged one"));
    return !rest.len || note_damage(self, "holds a damaged one");
}

/* Leaves in the input what is not yet a whole packet. */
static bool take_packets(struct reader *self) {
    struct ptop_text rest = ptop_buffer_text(&self->input);
    for (;;) {
        const size_t before = rest.len;
        struct ptop_protobuf_field field;
        struct packet packet;
        const enum ptop_protobuf_result result = ptop_protobuf_take_field(&rest, &field);
        if (result == PTOP_WIRE_CUT)
            break;
        self->is_broken = result == PTOP_WIRE_BROKEN || !is_packet(&field);
        if (self->is_broken)
            return true;
        TRY(!parse_packet(field.bytes, &packet) ? note_damage(self, "is damaged")
            : packet.compressed.number          ? add_compressed(self, &packet.compressed)
                                                : add_packet(self, &packet));
        self->offset += before - rest.len;
    }
    if (rest.len < self->input.len)
        memmove(self->input.at, rest.at, rest.len);
    self->input.len = rest.len;
    return rest.len <= LONGEST_PACKET || refuse_long_packet(self);
}

static bool read_packets(struct reader *self, struct ptop_stream *in) {
    for (size_t got = 1; got && !self->is_broken;) {
        TRY(ptop_buffer_reserve(&self->input, READ_BYTES, self->err) &&
            in->read(in, self->input.at + self->input.len, READ_BYTES, &got, self->err));
        self->input.len += got;
        TRY(take_packets(self));
    }
    self->is_cut = self->input.len > 0;
    return !self->is_cut ||
           note_damage(self, self->is_broken ? "is damaged, and ends the reading" : "is cut short");
}

static bool refuse_without_events(const struct reader *self) {
    if (!self->is_cut)
        return PTOP_FAIL(self->err, PTOP_E_EMPTY, "a Perfetto trace with track events",
                         "Record the data source track_event, or convert the trace: traceconv "
                         "json FILE for the kernel's events, traceconv profile FILE for samples.",
                         "the Perfetto trace has no track events, and %" PRIu64
                         " packets of other kinds",
                         self->ftrace_packets + self->other_packets);
    ptop_error_set(self->err, PTOP_E_INVALID, "a whole Perfetto trace",
                   "Copy or download the trace again.",
                   "the Perfetto trace is %s before its first event",
                   self->is_broken ? "damaged" : "cut short");
    self->err->has_offset = true;
    self->err->offset = self->offset;
    return false;
}

static bool report(const struct reader *self, const struct trace_repairs *repairs) {
    struct ptop_profile *profile = self->profile;
    const struct {
        uint64_t count;
        const char *what;
    } warnings[] = {
        {self->ftrace_packets, "skipped packets of the kernel's events (ftrace)"},
        {self->other_packets, "skipped packets of other kinds than track events"},
        {self->losses, "places where the tracer lost packets"},
        {self->stateless, "skipped packets that depend on lost ones"},
        {self->events.untimed, "skipped events without a valid time"},
        {self->events.of_other_kinds, "skipped events of other kinds, such as flows"},
        {repairs->stray_ends, "skipped events that end nothing"},
        {self->untied < self->event_count ? self->untied : 0,
         "events on a clock that no snapshot relates to the others"},
    };
    for (size_t i = 0; i < PTOP_COUNT(warnings); i++)
        TRY(!warnings[i].count || ptop_add_warning(profile, self->err, "%s: %" PRIu64,
                                                   warnings[i].what, warnings[i].count));
    const char *lack = self->is_broken                   ? "the file is damaged"
                       : self->is_cut                    ? "the file is cut short"
                       : self->losses || self->stateless ? "the tracer lost packets"
                                                         : NULL;
    profile->completeness.status = lack ? PTOP_PARTIAL : PTOP_COMPLETE;
    return trace_repairs_report(repairs, profile, self->err) &&
           (!lack || ptop_intern_string(profile, ptop_text_of(lack), &profile->completeness.reason,
                                        self->err));
}

static bool read_trace(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    struct reader self = {.profile = import->profile, .err = err};
    struct trace_repairs repairs = {0};
    self.profile->format = "Perfetto";
    const bool ok = read_packets(&self, in) && (self.event_count || refuse_without_events(&self)) &&
                    perfetto_tracks_resolve(&self.events.tracks, self.profile, &repairs, err) &&
                    report(&self, &repairs);
    for (uint32_t i = 0; i < self.sequences.len; i++)
        perfetto_sequence_clear(&self.sequences.at[i]);
    free(self.sequences.at);
    ptop_map_free(&self.sequence_rows);
    ptop_buffer_free(&self.input);
    ptop_buffer_free(&self.unpacked);
    perfetto_clocks_free(&self.clocks);
    perfetto_events_free(&self.events);
    return ok;
}

const struct ptop_importer ptop_perfetto_importer = {sniff, read_trace};
