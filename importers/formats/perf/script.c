#include "importers/formats/perf/script.h"

#include <inttypes.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/encoding/lines.h"
#include "importers/formats/perf/callers.h"
#include "importers/formats/perf/events.h"
#include "importers/io/memory_hints.h"

enum place {
    AT_START,
    AFTER_BLANK,
    AFTER_HEADER,
    AFTER_OWN_FRAME, /* the header's line has a frame, which a call chain would replace */
    IN_CHAIN,
};

enum kind { COMMENT, HEADER, FRAME, SOURCE, NOTE, STRAY };

struct reader {
    struct ptop_lines lines;
    struct ptop_perf_chain chain;
    struct ptop_perf_callers callers;
    struct ptop_perf_events events;

    enum place place;
    struct ptop_perf_event event; /* of the open sample */
    bool is_sure, has_sure_headers;
    uint64_t header_line, frameless;
};

static bool starts_with(struct ptop_text text, const char *prefix) {
    return ptop_text_strip_prefix(&text, prefix);
}

/* A name can be hexadecimal and a symbol can end in a colon, so the place has a say. */
static enum kind classify(struct ptop_text line, enum place place, bool wants_sure_header,
                          struct ptop_perf_header *header) {
    struct ptop_perf_frame frame;
    struct ptop_perf_source source;
    const bool is_open = place > AFTER_BLANK, has_frames = place > AFTER_HEADER;
    const bool is_frame = ptop_perf_parse_frame(line, &frame), is_tabbed = line.at[0] == '\t';
    if (is_frame && is_tabbed && frame.has_module && is_open)
        return FRAME;
    *header = ptop_perf_parse_header(line);
    if (line.at[0] == '#')
        return header->has_time && header->tid.len && !starts_with(line, "# ") ? HEADER : COMMENT;
    if (header->has_time)
        return HEADER;
    if (is_frame && is_tabbed)
        return is_open || (place == AFTER_BLANK && !wants_sure_header) ? FRAME : STRAY;

    const bool is_under_frame = has_frames && ptop_perf_is_under_frame(line);
    if ((is_under_frame || (has_frames && !is_frame)) && ptop_perf_parse_source(line, &source))
        return SOURCE;
    const bool is_header = !wants_sure_header || ptop_perf_header_is_sure(header);
    if (is_header &&
        (!is_open || place == AFTER_OWN_FRAME || (header->event.len && !header->rest.len)))
        return HEADER;
    if (is_open && is_frame)
        return FRAME;
    if (is_header && header->event.len && header->tid.len)
        return HEADER;
    /* A symbol in place of a source line, or the code that -F +srccode prints. */
    return is_under_frame || line.at[0] == '|' ? NOTE : STRAY;
}

static bool end_sample(struct reader *reader, struct ptop_error *err) {
    const enum place place = reader->place;
    reader->place = AFTER_BLANK;
    if (place <= AFTER_BLANK)
        return true;
    if (place == AFTER_HEADER && !reader->is_sure) {
        ptop_lines_skip(&reader->lines, reader->header_line);
        return true;
    }
    ptop_memory_note_input(reader->callers.kept_bytes);
    reader->frameless += place == AFTER_HEADER;
    return ptop_perf_remember_callers(&reader->callers, &reader->lines, &reader->chain, err) &&
           ptop_perf_chain_grow(&reader->chain, 0, err) &&
           ptop_perf_add_sample(&reader->events, &reader->event, reader->chain.trunk.stack, err);
}

/* "PERF_RECORD_LOST lost 12" */
static void count_lost(struct reader *reader, const struct ptop_perf_header *header) {
    struct ptop_text rest = header->rest;
    uint64_t lost, *dropped = &reader->events.profile->completeness.dropped;
    if (starts_with(header->event, "PERF_RECORD_LOST") &&
        ptop_text_to_u64(ptop_take_last_word(&rest), &lost))
        *dropped += PTOP_MIN(lost, INT64_MAX - *dropped);
}

static bool start_sample(struct reader *reader, const struct ptop_perf_header *header,
                         struct ptop_error *err) {
    TRY(end_sample(reader, err));
    if (starts_with(header->event, "PERF_RECORD_")) {
        count_lost(reader, header);
        return true;
    }
    reader->header_line = reader->lines.number;
    reader->is_sure = ptop_perf_header_is_sure(header);
    reader->has_sure_headers |= reader->is_sure;
    struct ptop_text frame;
    reader->place = ptop_perf_find_own_frame(header->rest, &frame) ? AFTER_OWN_FRAME : AFTER_HEADER;
    reader->chain.trunk = (struct ptop_perf_trunk){.is_idle = ptop_text_is(header->tid, "0") &&
                                                              starts_with(header->comm, "swapper")};
    return ptop_perf_keep_header(&reader->events, header, &reader->event, err) &&
           (reader->place == AFTER_HEADER || ptop_perf_chain_add_frame(&reader->chain, frame, err));
}

static bool add_frame(struct reader *reader, struct ptop_text line, struct ptop_error *err) {
    if (reader->place == AFTER_BLANK) { /* -F ip,sym leaves the header empty */
        const struct ptop_perf_header header = ptop_perf_parse_header(ptop_text_of(""));
        TRY(start_sample(reader, &header, err));
    }
    if (reader->place == AFTER_OWN_FRAME)
        reader->chain.links.len = 0;
    reader->place = IN_CHAIN;
    return ptop_perf_chain_add_frame(&reader->chain, line, err);
}

static bool mark_partial(struct ptop_profile *profile, const char *reason, struct ptop_error *err) {
    profile->completeness.status = PTOP_PARTIAL;
    return ptop_intern_string(profile, ptop_text_of(reason), &profile->completeness.reason, err);
}

/* Where frames have modules, a last one without was cut, and its sample lacks its root. */
static bool is_cut(const struct reader *reader, enum kind kind, struct ptop_text line,
                   const struct ptop_perf_header *header) {
    struct ptop_perf_frame frame;
    return reader->lines.lacks_end && reader->events.profile->libraries.len > 1 &&
           (kind == FRAME || (kind == HEADER && ptop_perf_find_own_frame(header->rest, &line))) &&
           ptop_perf_parse_frame(line, &frame) && !frame.has_module;
}

static bool read_new_line(struct reader *reader, struct ptop_text line, struct ptop_error *err) {
    struct ptop_perf_header header;
    const enum kind kind = classify(line, reader->place, reader->has_sure_headers, &header);
    if (is_cut(reader, kind, line, &header)) {
        TRY(kind == FRAME || end_sample(reader, err));
        reader->place = AFTER_BLANK;
        TRY(ptop_note_damage(reader->events.profile, err,
                             "the text stops in the middle of a sample, on line %" PRIu64,
                             reader->lines.number));
        return mark_partial(reader->events.profile, "the text stops in the middle of a sample",
                            err);
    }
    switch (kind) {
    case COMMENT:
        return ptop_perf_read_comment(&reader->events, line, err);
    case HEADER:
        return start_sample(reader, &header, err);
    case FRAME:
        return add_frame(reader, line, err);
    case SOURCE:
        return ptop_perf_chain_add_source(&reader->chain, line, err);
    case STRAY:
        ptop_lines_skip(&reader->lines, reader->lines.number);
        break;
    case NOTE:
        break;
    }
    return true;
}

static bool finish(struct reader *reader, struct ptop_error *err) {
    struct ptop_profile *profile = reader->events.profile;
    TRY(end_sample(reader, err));
    TRY(ptop_perf_events_finish(&reader->events, err));
    TRY(!profile->completeness.dropped || mark_partial(profile, "perf lost events", err));
    TRY(!reader->frameless ||
        ptop_add_warning(profile, err, "%" PRIu64 " %s no frames and %s left out%s",
                         reader->frameless, reader->frameless == 1 ? "sample has" : "samples have",
                         reader->frameless == 1 ? "was" : "were",
                         profile->threads.len ? "" : "; record with perf record -g"));
    return ptop_lines_warn(&reader->lines, "being no part of a sample", profile, err);
}

static bool read_lines(struct reader *reader, struct ptop_error *err) {
    for (struct ptop_text line; ptop_lines_next(&reader->lines, &line);) {
        if (!line.len) {
            TRY(end_sample(reader, err));
            continue;
        }
        bool is_known = false;
        if (reader->place == AFTER_HEADER || reader->place == IN_CHAIN) {
            TRY(ptop_perf_chain_repeat(&reader->chain, line, &is_known, err));
            reader->place = reader->chain.links.len ? IN_CHAIN : AFTER_HEADER;
        }
        TRY(is_known || read_new_line(reader, line, err));
        if (reader->place == IN_CHAIN)
            ptop_perf_recall_callers(&reader->callers, &reader->lines, &reader->chain);
    }
    return !reader->lines.failed && finish(reader, err);
}

static bool read_script(struct ptop_stream *in, struct ptop_import *import,
                        struct ptop_error *err) {
    import->profile->format = "perf script";
    struct reader reader = {ptop_lines_of_stream(in, err), .events.profile = import->profile};
    const bool ok =
        ptop_perf_chain_init(&reader.chain, import->profile, err) && read_lines(&reader, err);
    ptop_perf_chain_free(&reader.chain);
    ptop_perf_callers_free(&reader.callers);
    ptop_perf_events_free(&reader.events);
    ptop_lines_free(&reader.lines);
    return ok;
}

/* A dump or a table can have lines that start with a hexadecimal word too. */
static bool is_plainly_a_frame(struct ptop_text line, bool follows_header) {
    enum { PADDED_ADDRESS = 17 };
    struct ptop_perf_frame frame;
    TRY(ptop_perf_parse_frame(line, &frame));
    const bool is_padded = frame.address.at + frame.address.len - line.at >= PADDED_ADDRESS;
    return follows_header ? is_padded || frame.has_module || line.at[0] == '\t'
                          : is_padded && (frame.has_module || line.at[0] == '\t' ||
                                          (frame.symbol.len && !ptop_is_digit(frame.symbol.at[0])));
}

static enum ptop_match sniff(struct ptop_text head) {
    size_t ours = 0, others = 0;
    bool in_sample = false;
    struct ptop_lines lines = ptop_lines_of_text(head);
    for (struct ptop_text line; ptop_lines_next(&lines, &line);) {
        const struct ptop_perf_header header = ptop_perf_parse_header(line);
        struct ptop_text own;
        struct ptop_perf_source source;
        if (!line.len || line.at[0] == '#') {
            ours += starts_with(line, "# captured on");
            in_sample = false;
        } else if (is_plainly_a_frame(line, in_sample)) {
            if (in_sample && line.at[line.len - 1] == ')')
                return PTOP_MATCH_MAYBE;
            ours += 2; /* it stands for its header too */
        } else if ((ours || in_sample) && !header.has_time &&
                   ptop_perf_parse_source(line, &source)) {
            continue;
        } else {
            const bool is_sure = ptop_perf_header_is_sure(&header);
            const bool is_ours =
                (header.has_time && header.tid.len && header.event.len) ||
                (ptop_perf_find_own_frame(header.rest, &own) && is_plainly_a_frame(own, is_sure));
            ours += is_ours;
            others += !is_ours;
            in_sample = is_sure;
        }
    }
    return ours > others && ptop_looks_like_text(head) ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

const struct ptop_importer ptop_perf_script_importer = {sniff, read_script};
