#include "importers/formats/stack_dump/reader.h"

#include <stdlib.h>

#include "importers/formats/stack_dump/dump.h"

static const struct dump_dialect *dialect_at(struct ptop_text previous, struct ptop_text line) {
    static const struct dump_dialect *const dialects[] = {&dump_goroutines, &dump_go_profile,
                                                          &dump_java, &dump_bpftrace, &dump_blocks};
    for (size_t i = 0; i < PTOP_COUNT(dialects); i++)
        if (dialects[i]->recognizes(previous, line))
            return dialects[i];
    return NULL;
}

static enum ptop_match sniff(struct ptop_text head) {
    struct ptop_lines lines = ptop_lines_of_text(head);
    for (struct ptop_text previous = {"", 0}, line; ptop_lines_next(&lines, &line); previous = line)
        if (dialect_at(previous, line))
            return ptop_looks_like_text(head) ? PTOP_MATCH_SURE : PTOP_MATCH_NO;
    return PTOP_MATCH_NO;
}

/* A dump may end a long log. `held` gets the lines since the last blank one, in which it starts. */
static bool find_dialect(struct stack_dump *dump, struct ptop_buffer *held,
                         const struct dump_dialect **out) {
    enum { MOST_HELD_BYTES = 16 << 20 };
    size_t start = 0, len = 0; /* of the previous line */
    for (struct ptop_text line; !*out && ptop_lines_next(&dump->lines, &line);) {
        *out = dialect_at(ptop_text_slice(ptop_buffer_text(held), start, start + len), line);
        if (!*out && (!line.len || held->len > MOST_HELD_BYTES))
            held->len = 0;
        start = held->len;
        len = line.len;
        TRY(ptop_buffer_append(held, line, dump->err) &&
            ptop_buffer_append(held, ptop_text_of("\n"), dump->err));
    }
    return !dump->lines.failed;
}

static bool read_lines(struct stack_dump *dump, struct ptop_buffer *held) {
    const struct dump_dialect *dialect = NULL;
    TRY(find_dialect(dump, held, &dialect));
    if (dialect) {
        dump->profile->format = dialect->format;
        struct ptop_lines first = ptop_lines_of_text(ptop_buffer_text(held));
        for (size_t i = 0; i < held->len; i++)
            dump->lines.number -= held->at[i] == '\n';
        for (struct ptop_text line; ptop_lines_next(&first, &line);) {
            dump->lines.number++;
            TRY(dialect->read_line(dump, line));
        }
        for (struct ptop_text line; ptop_lines_next(&dump->lines, &line);)
            TRY(dialect->read_line(dump, line));
        TRY(!dump->lines.failed);
        if (dialect->weighs_first)
            TRY(dump_close(dump));
        else if (dump->is_open && dump->frames.ends.len)
            ptop_lines_skip(&dump->lines, dump->first_line);
    }
    if (!dump->profile->threads.len)
        return PTOP_FAIL(dump->err, dialect ? PTOP_E_INVALID : PTOP_E_UNKNOWN_FORMAT,
                         "a stack dump with at least one whole stack",
                         "Check that all of the dump was copied.", "the text holds no whole stack");
    return ptop_lines_warn(&dump->lines,
                           "being a broken frame, or starting a stack without a count",
                           dump->profile, dump->err);
}

static bool read_dump(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    struct stack_dump dump = {
        .profile = import->profile, .err = err, .lines = ptop_lines_of_stream(in, err)};
    struct ptop_buffer held = {0};
    const bool ok = read_lines(&dump, &held);
    ptop_buffer_free(&held);
    ptop_buffer_free(&dump.text);
    ptop_map_free(&dump.thread_of_key);
    ptop_lines_free(&dump.lines);
    dump_frames_free(&dump.frames);
    return ok;
}

const struct ptop_importer ptop_stack_dump_importer = {sniff, read_dump};
