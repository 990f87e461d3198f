#include "importers/formats/ptop/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "core/model/lock_waits.h"
#include "core/model/recording/late_names.h"
#include "core/model/timeless.h"
#include "core/model/unclosed_spans.h"
#include "importers/encoding/json/payload.h"
#include "importers/formats/aggregates.h"
#include "importers/formats/firefox/frame_marker.h"
#include "importers/formats/ptop/chunk.h"
#include "importers/formats/ptop/read_rows.h"
#include "importers/formats/ptop/reader_gap.h"
#include "importers/io/compression/decompress.h"

enum { READ_BYTES = 1 << 20 };

enum stage { AT_HEADER, AT_HEAD, AT_BODY, AT_END, AT_DAMAGE };

struct ptop_reader {
    struct native_rows rows;
    enum stage stage;
    uint64_t offset; /* of the header or chunk at hand */
    uint64_t decompressed;
    uint32_t chain;
    struct chunk_head head;
    struct ptop_buffer piece; /* the header, head or body, as far as it has come */
    struct ptop_buffer content;
    struct ptop_error damage;
    bool has_excess, has_told_of_excess; /* bytes after the end */
    struct ptop_unclosed_spans unclosed;
    bool is_skipping;
    struct native_gap gap;
    ZSTD_DCtx *decompressor;
};

bool ptop_reader_new(struct ptop_profile *profile, struct ptop_reader **out,
                     struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    profile->format = "ptop";
    profile->parse_payload = ptop_payload_parse;
    profile->default_frame_marker = PTOP_FIREFOX_FRAME_MARKER;
    (*out)->decompressor = ZSTD_createDCtx();
    if (((*out)->decompressor || PTOP_NO_MEMORY(err)) &&
        native_rows_init(&(*out)->rows, profile, err))
        return true;
    ptop_reader_free(*out);
    *out = NULL;
    return false;
}

void ptop_reader_free(struct ptop_reader *reader) {
    if (!reader)
        return;
    native_rows_free(&reader->rows);
    ptop_buffer_free(&reader->piece);
    ptop_buffer_free(&reader->content);
    free(reader->unclosed.at);
    ptop_buffer_free(&reader->gap.blocks);
    ZSTD_freeDCtx(reader->decompressor);
    free(reader);
}

static bool read_header(struct ptop_reader *self, const char *bytes, struct ptop_error *err) {
    struct native_header header;
    if (!native_header_decode(bytes, &self->chain, &header))
        return NATIVE_DAMAGE(err, "the header of the .ptop file, its first %d bytes, is damaged",
                             NATIVE_HEADER_BYTES);
    char version[16];
    snprintf(version, sizeof version, "%u.%u", header.major, header.minor);
    if (header.major != NATIVE_MAJOR)
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "a .ptop file of version 1",
                         "Open it with a newer ptop.",
                         "the .ptop file is of version %s, which this ptop cannot read", version);
    self->offset = NATIVE_HEADER_BYTES;
    self->stage = AT_HEAD;
    struct ptop_profile *profile = self->rows.profile;
    return ptop_intern_string(profile, ptop_text_of(version), &profile->format_version, err);
}

static bool read_head(struct ptop_reader *self, const char *bytes, struct ptop_error *err) {
    if (!chunk_head_decode(bytes, &self->chain, &self->head))
        return NATIVE_DAMAGE(err, "a chunk's head fails its checksum");
    if (self->head.size > CHUNK_MOST_BYTES)
        return NATIVE_DAMAGE(err, "a chunk is too large");
    self->stage = AT_BODY;
    return true;
}

static bool read_blocks(struct ptop_reader *self, struct ptop_text body, struct ptop_error *err) {
    const unsigned long long size = ZSTD_getFrameContentSize(body.at, body.len);
    if (size > CHUNK_MOST_BYTES)
        return NATIVE_DAMAGE(err, "a chunk's content is too large, or of unknown size");
    self->decompressed += size;
    if (self->decompressed > PTOP_MAX_DECOMPRESSED_BYTES && !self->rows.profile->is_followed)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 64 GiB after decompression",
                         "Record a shorter capture.", "the .ptop file expands to too much");
    TRY(ptop_check_expansion(self->offset + body.len, self->decompressed, err));
    TRY(ptop_buffer_reserve(&self->content, (size_t)size, err));
    const size_t got =
        ZSTD_decompressDCtx(self->decompressor, self->content.at, (size_t)size, body.at, body.len);
    if (ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation)
        return PTOP_NO_MEMORY(err);
    if (got != size)
        return NATIVE_DAMAGE(err, "a chunk does not decompress");
    const struct ptop_text content = {self->content.at, got};
    return self->is_skipping ? native_gap_widen(&self->gap, &self->rows, content, err)
                             : native_rows_read(&self->rows, content, err);
}

static bool read_body(struct ptop_reader *self, struct ptop_text body, struct ptop_error *err) {
    if (chunk_checksum(body) != self->head.checksum)
        return NATIVE_DAMAGE(err, "a chunk fails its checksum");
    if (chunk_is(&self->head, CHUNK_SYMBOLS) || chunk_is(&self->head, CHUNK_DATA))
        TRY(read_blocks(self, body, err));
    self->offset += CHUNK_HEAD_BYTES + body.len;
    self->stage = chunk_is(&self->head, CHUNK_END) ? AT_END : AT_HEAD;
    return true;
}

static bool stop_if_damage(struct ptop_reader *self, const struct ptop_error *err) {
    TRY(err->code == PTOP_E_INVALID);
    self->damage = *err;
    self->stage = AT_DAMAGE;
    return true;
}

static bool read_piece(struct ptop_reader *self, struct ptop_error *err) {
    const struct ptop_text piece = ptop_buffer_text(&self->piece);
    self->piece.len = 0;
    if (self->stage == AT_HEADER)
        return read_header(self, piece.at, err);
    return (self->stage == AT_HEAD ? read_head(self, piece.at, err)
                                   : read_body(self, piece, err)) ||
           stop_if_damage(self, err);
}

bool ptop_reader_is_done(const struct ptop_reader *reader) {
    return reader->stage >= AT_END;
}

size_t ptop_reader_wanted(const struct ptop_reader *reader) {
    const size_t size = reader->stage == AT_HEADER ? NATIVE_HEADER_BYTES
                        : reader->stage == AT_BODY ? reader->head.size
                                                   : CHUNK_HEAD_BYTES;
    return size - reader->piece.len;
}

static bool take_bytes(struct ptop_reader *self, struct ptop_text bytes, struct ptop_error *err) {
    while (!ptop_reader_is_done(self)) {
        const size_t taken = PTOP_MIN(ptop_reader_wanted(self), bytes.len);
        TRY(ptop_buffer_append(&self->piece, ptop_text_slice(bytes, 0, taken), err));
        bytes = ptop_text_slice(bytes, taken, bytes.len);
        if (ptop_reader_wanted(self))
            return true;
        TRY(read_piece(self, err));
    }
    self->has_excess |= self->stage == AT_END && bytes.len;
    return true;
}

bool ptop_reader_feed(struct ptop_reader *reader, struct ptop_text bytes, struct ptop_error *err) {
    ptop_unclosed_spans_restore(&reader->unclosed, reader->rows.profile);
    TRY(!reader->is_skipping || native_gap_close(&reader->gap, &reader->rows, err) ||
        stop_if_damage(reader, err));
    reader->is_skipping = false;
    return take_bytes(reader, bytes, err);
}

bool ptop_reader_skip(struct ptop_reader *reader, struct ptop_text bytes, struct ptop_error *err) {
    reader->is_skipping = true;
    return take_bytes(reader, bytes, err);
}

size_t ptop_reader_set_aside(const struct ptop_reader *reader) {
    return reader->gap.blocks.len;
}

static bool explain_missing_end(const struct ptop_reader *self, bool is_being_recorded,
                                struct ptop_buffer *out, struct ptop_error *err) {
    if (self->stage == AT_DAMAGE)
        return ptop_buffer_printf(out, err, "the file is damaged from byte %" PRIu64 " on (%s)",
                                  self->offset, self->damage.message);
    if (is_being_recorded)
        return ptop_buffer_printf(out, err, "still being recorded");
    const uint64_t size =
        self->offset + self->piece.len + (self->stage == AT_BODY ? CHUNK_HEAD_BYTES : 0);
    return ptop_buffer_printf(out, err,
                              "the file stops at byte %" PRIu64
                              ": it was cut short, or its recorder did not finish",
                              size);
}

static bool mark_partial(const struct ptop_reader *self, bool is_being_recorded,
                         struct ptop_error *err) {
    struct ptop_profile *profile = self->rows.profile;
    const char *told = ptop_string(profile, self->rows.told.reason);
    struct ptop_buffer reason = {0};
    profile->completeness.status = PTOP_PARTIAL;
    const bool ok =
        explain_missing_end(self, is_being_recorded, &reason, err) &&
        ((is_being_recorded && self->stage != AT_DAMAGE) ||
         ptop_note_damage(profile, err, "%s", reason.at)) &&
        (!*told || ptop_buffer_printf(&reason, err, "; %s", told)) &&
        ptop_intern_string(profile, ptop_buffer_text(&reason), &profile->completeness.reason, err);
    ptop_buffer_free(&reason);
    return ok;
}

bool ptop_reader_publish(struct ptop_reader *reader, bool is_being_recorded,
                         struct ptop_error *err) {
    struct ptop_profile *profile = reader->rows.profile;
    TRY(ptop_reader_feed(reader, ptop_text_of(""), err));
    if (reader->has_excess && !reader->has_told_of_excess)
        TRY(ptop_add_warning(profile, err,
                             "the capture ends at byte %" PRIu64 ", and what follows is ignored",
                             reader->offset) &&
            ptop_note_damage(profile, err,
                             "more bytes follow the end of the capture, at byte %" PRIu64,
                             reader->offset));
    reader->has_told_of_excess = reader->has_excess;
    profile->completeness = reader->rows.told;
    profile->completeness.retained = profile->phase_log.records.len;
    if (profile->completeness.status == PTOP_COMPLETE && profile->completeness.dropped)
        profile->completeness.status = PTOP_OVERFLOW;
    if (reader->stage != AT_END)
        TRY(mark_partial(reader, is_being_recorded, err) &&
            ptop_unclosed_spans_release(&reader->unclosed, profile, err));
    TRY(ptop_join_lock_waits(profile, err) &&
        ptop_recolor_renamed(profile, reader->rows.recolored, err));
    reader->rows.recolored = profile->renamed.len;
    ptop_profile_publish(profile);
    return true;
}

static bool feed_all(struct ptop_reader *reader, struct ptop_stream *in, char *bytes,
                     struct ptop_error *err) {
    for (size_t got = 1; got && reader->stage != AT_DAMAGE && !reader->has_excess;)
        TRY(in->read(in, bytes, READ_BYTES, &got, err) &&
            ptop_reader_feed(reader, (struct ptop_text){bytes, got}, err));
    return true;
}

static bool read_all(struct ptop_stream *in, struct ptop_profile *profile, bool is_being_recorded,
                     struct ptop_error *err) {
    struct ptop_reader *reader;
    char *bytes = NULL;
    const bool ok = ptop_reader_new(profile, &reader, err) && PTOP_NEW(bytes, READ_BYTES, err) &&
                    feed_all(reader, in, bytes, err) &&
                    ptop_reader_publish(reader, is_being_recorded, err);
    free(bytes);
    ptop_reader_free(reader);
    return ok;
}

bool ptop_import_recording(struct ptop_stream *in, struct ptop_profile **out,
                           struct ptop_error *err) {
    TRY(ptop_profile_new(out, err));
    if (read_all(in, *out, true, err))
        return true;
    ptop_profile_free(*out);
    *out = NULL;
    return false;
}

static enum ptop_match sniff(struct ptop_text head) {
    const size_t len = PTOP_MIN(head.len, NATIVE_MAGIC_BYTES);
    return len && memcmp(head.at, NATIVE_MAGIC, len) == 0 ? PTOP_MATCH_SURE : PTOP_MATCH_NO;
}

static bool read_import(struct ptop_stream *in, struct ptop_import *import,
                        struct ptop_error *err) {
    struct ptop_profile *profile = import->profile;
    TRY(read_all(in, profile, false, err));
    /* Format 1.0 has no variances, so those of a converted pprof file are worked out again. */
    return strcmp(ptop_string(profile, profile->format_version), "1.0") != 0 ||
           !ptop_is_timeless(profile) || ptop_aggregates_count(profile, err);
}

const struct ptop_importer ptop_native_importer = {sniff, read_import};
