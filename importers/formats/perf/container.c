#include "importers/formats/perf/container.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/sort.h"
#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/io/compression/codec.h"
#include "importers/io/compression/decompress.h"
#include "importers/io/file.h"
#include "importers/io/write_all.h"

enum {
    RECORD_BYTES = 64 << 10,
    WINDOW_BYTES = 256 << 10,
    MOST_SECTION_BYTES = 64 << 20,
    RECORDS_BETWEEN_REPORTS = 256
};
enum { FIRST_OWN_RECORD = 64, TRACING_RECORD = 66, PACKED_RECORD = 81, SIZED_PACKED_RECORD = 83 };

struct section {
    uint64_t offset, size;
};

/* That of a pipe ends after its size. */
struct file_header {
    char magic[8];
    uint64_t size, event_bytes;
    struct section events, data, unused;
    uint64_t features;
};

static bool fail_to_read(struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_READ, "a readable file that does not change", "Open it again.",
                     "cannot read the perf.data: %s", errno ? strerror(errno) : "it has shrunk");
}

static bool fail_as_broken(const char *what, uint64_t offset, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_INVALID, "a whole perf.data", "Copy or record it again.",
                     "the perf.data has %s, at byte %" PRIu64, what, offset);
}

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool fail_to_copy(struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_READ, "room for a temporary copy of the perf.data",
                     "Name another folder in TMPDIR, or give ptop the uncompressed file's path.",
                     "cannot copy the perf.data to %.400s: %s", temporary_folder(),
                     strerror(errno));
}

/* The copy has no name, so nothing is left behind. */
static bool append(struct ptop_perf_part *part, const void *bytes, size_t size,
                   struct ptop_error *err) {
    if (part->descriptor < 0) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/ptop-XXXXXX", temporary_folder());
        part->descriptor = mkostemp(path, O_CLOEXEC);
        TRY((part->descriptor >= 0 && unlink(path) == 0) || fail_to_copy(err));
    }
    part->size += size;
    if (part->size > PTOP_MAX_DECOMPRESSED_BYTES)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 64 GiB, if it is piped or compressed",
                         "Use a shorter recording.", "the perf.data is too large");
    return ptop_write_all(part->descriptor, bytes, size) == size || fail_to_copy(err);
}

static bool open_file(struct ptop_perf_container *self, struct ptop_stream *in,
                      const struct ptop_file *file, struct ptop_error *err) {
    struct stat status;
    if (file) {
        self->file.descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
        if (self->file.descriptor < 0 || fstat(self->file.descriptor, &status) != 0)
            return fail_to_read(err);
        self->file.size = (uint64_t)status.st_size;
        return true;
    }
    for (size_t got = 1; got;)
        TRY(in->read(in, (char *)self->record, RECORD_BYTES, &got, err) &&
            append(&self->file, self->record, got, err));
    return true;
}

static bool holds(const struct ptop_perf_part *part, struct section section) {
    return section.offset <= part->size && section.size <= part->size - section.offset;
}

static bool read_at(const struct ptop_perf_part *part, struct section section, void *into,
                    struct ptop_error *err) {
    for (uint64_t done = 0; done < section.size;) {
        errno = 0;
        const ssize_t got = pread(part->descriptor, (char *)into + done, section.size - done,
                                  (off_t)(section.offset + done));
        TRY(got > 0 || errno == EINTR || fail_to_read(err));
        done += got > 0 ? (uint64_t)got : 0;
    }
    return true;
}

static bool read_section(const struct ptop_perf_container *self, struct section section,
                         struct ptop_buffer *out, struct ptop_error *err) {
    out->len = 0;
    if (!holds(&self->file, section) || section.size > MOST_SECTION_BYTES)
        return fail_as_broken("a section that is cut short or over 64 MiB", section.offset, err);
    TRY(ptop_buffer_reserve(out, section.size, err) && read_at(&self->file, section, out->at, err));
    out->len = section.size;
    return true;
}

static bool read_events(struct ptop_perf_container *self, const struct file_header *header,
                        struct ptop_error *err) {
    struct ptop_buffer events = {0}, ids = {0};
    struct section section;
    if (header->event_bytes < PERF_ATTR_SIZE_VER0 + sizeof section)
        return fail_as_broken("an impossible size for its events",
                              offsetof(struct file_header, event_bytes), err);
    bool ok = read_section(self, header->events, &events, err);
    for (size_t at = 0; ok && events.len - at >= header->event_bytes; at += header->event_bytes) {
        const struct ptop_text attributes = {events.at + at, header->event_bytes - sizeof section};
        memcpy(&section, attributes.at + attributes.len, sizeof section);
        ok = read_section(self, section, &ids, err) &&
             ptop_perf_add_event(self->recording, attributes, ptop_buffer_text(&ids), err);
    }
    ptop_buffer_free(&events);
    ptop_buffer_free(&ids);
    return ok;
}

static bool note_damage(const struct ptop_perf_container *self, const char *what, uint64_t offset,
                        struct ptop_error *err) {
    struct ptop_profile *profile = self->recording->profile;
    profile->completeness.status = PTOP_PARTIAL;
    return ptop_note_damage(profile, err, "%s, at byte %" PRIu64, what, offset) &&
           (profile->completeness.reason.i ||
            ptop_intern_string(profile, ptop_text_of(what), &profile->completeness.reason, err));
}

/* After the data comes a table, with a section for each bit that is set. */
static bool read_features(struct ptop_perf_container *self, const struct file_header *header,
                          struct ptop_error *err) {
    struct section section, entry = {header->data.offset + header->data.size, sizeof section};
    struct ptop_buffer bytes = {0};
    bool ok = true;
    for (uint64_t rest = header->features; ok && rest;
         rest &= rest - 1, entry.offset += entry.size) {
        const unsigned feature = (unsigned)__builtin_ctzll(rest);
        section = entry;
        ok = !holds(&self->file, entry) || read_at(&self->file, entry, &section, err);
        if (ok && !holds(&self->file, section))
            ok = note_damage(self, "the perf.data lacks its end", self->file.size, err);
        else if (ok && ptop_perf_wants_feature(feature))
            ok = read_section(self, section, &bytes, err) &&
                 ptop_perf_read_feature(self->recording, feature, ptop_buffer_text(&bytes), err);
    }
    ptop_buffer_free(&bytes);
    return ok;
}

/* All such records are pieces of one zstd stream, and may end in the middle of an inner record. */
static bool unpack(struct ptop_perf_container *self, uint32_t type, struct ptop_text body,
                   uint64_t offset, struct ptop_error *err) {
    uint64_t size;
    if (type == SIZED_PACKED_RECORD && body.len >= sizeof size) {
        memcpy(&size, body.at, sizeof size);
        body = (struct ptop_text){body.at + sizeof size, PTOP_MIN(size, body.len - sizeof size)};
    }
    if (!self->decompressor && !(self->decompressor = ptop_zstd_codec.open()))
        return PTOP_NO_MEMORY(err);
    self->packed_bytes += body.len;
    struct ptop_codec_step step = {body, (char *)self->record, .capacity = RECORD_BYTES};
    while (step.input.len || step.produced == step.capacity) {
        const enum ptop_codec_status status = ptop_zstd_codec.step(self->decompressor, &step);
        if (status == PTOP_CODEC_NO_MEMORY)
            return PTOP_NO_MEMORY(err);
        if (status == PTOP_CODEC_CORRUPT)
            return fail_as_broken("damaged compressed records", offset, err);
        TRY(append(&self->unpacked, step.output, step.produced, err) &&
            ptop_check_expansion(self->packed_bytes, self->unpacked.size, err));
    }
    return true;
}

/* A record without a time stays behind the one before it. */
static bool add_place(struct ptop_perf_container *self, struct ptop_text bytes,
                      struct ptop_perf_place *place, struct ptop_error *err) {
    const struct perf_event_header *header = memcpy(self->record, bytes.at, bytes.len);
    const struct ptop_perf_source_event *event = ptop_perf_event_of(self->recording, header);
    struct ptop_perf_record record;
    if (event && ptop_perf_record_parse(PTOP_OWN_MACHINE, &event->attributes, header, &record)) {
        if (record.time > 0)
            place->time = record.time;
    } else if (header->type != PERF_RECORD_SAMPLE) {
        return true;
    }
    return PTOP_PUSH(&self->places, err, *place);
}

static bool scan(struct ptop_perf_container *self, const struct ptop_perf_part *part,
                 struct section data, char *window, struct ptop_error *err) {
    const uint64_t end = data.offset + data.size;
    struct section held = {data.offset, 0};
    struct ptop_perf_place place = {.is_unpacked = part == &self->unpacked};
    for (uint64_t at = data.offset; at < end;) {
        if (PTOP_MIN(at + RECORD_BYTES, end) > held.offset + held.size) {
            held = (struct section){at, PTOP_MIN(end - at, WINDOW_BYTES)};
            TRY(read_at(part, held, window, err) &&
                ptop_load_progress_report(self->progress, 0, self->file.size, err));
        }
        struct perf_event_header header = {0};
        const char *start = window + (at - held.offset);
        memcpy(&header, start, PTOP_MIN(sizeof header, end - at));
        if (header.size < sizeof header || header.size > end - at)
            return note_damage(self,
                               place.is_unpacked ? "an unpacked record is cut short"
                                                 : "a record is cut short",
                               at, err);
        const struct ptop_text bytes = {start, header.size},
                               body = ptop_text_slice(bytes, sizeof header, bytes.len);
        uint32_t following = 0;
        place.offset = at & ((UINT64_C(1) << 47) - 1);
        place.size = header.size;
        if (header.type < FIRST_OWN_RECORD)
            TRY(add_place(self, bytes, &place, err));
        else if (header.type == TRACING_RECORD)
            memcpy(&following, body.at, PTOP_MIN(sizeof following, body.len));
        else if (header.type == PACKED_RECORD || header.type == SIZED_PACKED_RECORD)
            TRY(place.is_unpacked || unpack(self, header.type, body, at, err));
        else
            TRY(ptop_perf_read_description(self->recording, bytes, err));
        at += (uint64_t)header.size + following;
    }
    return true;
}

/* Gives the place of the records. */
static bool read_header(struct ptop_perf_container *self, struct section *data,
                        struct ptop_error *err) {
    const uint64_t size = self->file.size, pipe_bytes = offsetof(struct file_header, event_bytes);
    struct file_header header = {0};
    TRY(read_at(&self->file, (struct section){0, PTOP_MIN(size, sizeof header)}, &header, err));
    if (memcmp(header.magic, "PERFILE2", sizeof header.magic) != 0)
        return ptop_perf_refuse(
            header.magic[0] == '2' ? "is big-endian" : "has the format of before 2012", err);
    if (header.size == pipe_bytes && size >= pipe_bytes) {
        *data = (struct section){pipe_bytes, size - pipe_bytes};
        return true;
    }
    if (size < sizeof header || header.data.offset > size)
        return fail_as_broken("its end before its first record", size, err);
    TRY(read_events(self, &header, err));
    *data = header.data;
    if (data->size && holds(&self->file, *data))
        return read_features(self, &header, err);
    data->size = size - data->offset;
    return note_damage(self,
                       header.data.size ? "the perf.data lacks its end"
                                        : "perf record did not finish the file",
                       size, err);
}

static bool earliest_first(const void *a, const void *b) {
    return ((const struct ptop_perf_place *)a)->time < ((const struct ptop_perf_place *)b)->time;
}

bool ptop_perf_container_open(struct ptop_perf_container *container, struct ptop_stream *in,
                              const struct ptop_import_options *options,
                              struct ptop_perf_recording *recording, struct ptop_error *err) {
    *container = (struct ptop_perf_container){recording, options->progress, .file.descriptor = -1,
                                              .unpacked.descriptor = -1};
    struct section data = {0};
    char *window;
    TRY(PTOP_NEW(container->record, RECORD_BYTES / sizeof(uint64_t), err) &&
        open_file(container, in, options->file, err) && read_header(container, &data, err) &&
        PTOP_NEW(window, WINDOW_BYTES, err));
    const bool ok = scan(container, &container->file, data, window, err) &&
                    scan(container, &container->unpacked,
                         (struct section){0, container->unpacked.size}, window, err);
    free(window);
    return ok &&
           (recording->events.len ||
            fail_as_broken("no events before its end", container->file.size, err)) &&
           ptop_perf_recording_finish(recording, err) &&
           ptop_sort(container->places.at, container->places.len, sizeof *container->places.at,
                     earliest_first, err);
}

bool ptop_perf_container_read(struct ptop_perf_container *container, uint32_t row,
                              const struct perf_event_header **out, struct ptop_error *err) {
    const struct ptop_perf_place place = container->places.at[row];
    const uint64_t size = container->file.size;
    *out = (const struct perf_event_header *)container->record;
    return (row % RECORDS_BETWEEN_REPORTS != 0 ||
            ptop_load_progress_report(container->progress, size / container->places.len * row, size,
                                      err)) &&
           read_at(place.is_unpacked ? &container->unpacked : &container->file,
                   (struct section){place.offset, place.size}, container->record, err);
}

void ptop_perf_container_close(struct ptop_perf_container *container) {
    if (container->file.descriptor >= 0)
        close(container->file.descriptor);
    if (container->unpacked.descriptor >= 0)
        close(container->unpacked.descriptor);
    if (container->decompressor)
        ptop_zstd_codec.close(container->decompressor);
    free(container->record);
    free(container->places.at);
}
