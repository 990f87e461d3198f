/* Go prints each goroutine in a panic and for debug=2, and counts equal stacks for debug=1. */
#include "core/model/program/thread_states.h"
#include "importers/encoding/json/payload.h"
#include "importers/formats/stack_dump/dump.h"

/* "goroutine 7 [chan receive, 2 minutes]:" */
static bool parse_heading(struct ptop_text line, struct ptop_text *state) {
    struct ptop_text rest;
    line = ptop_text_trim(line);
    TRY(ptop_text_strip_prefix(&line, "goroutine ") && ptop_count_digits(line) &&
        ptop_text_strip_suffix(&line, ":") && dump_cut(line, " [", &rest, state) &&
        dump_cut(*state, "]", state, &rest));
    dump_cut(*state, ",", state, &rest);
    dump_cut(*state, " labels:", state, &rest);
    return true;
}

static bool is_heading(struct ptop_text previous, struct ptop_text line) {
    (void)previous;
    return parse_heading(line, &(struct ptop_text){0});
}

/* "/a/b.go:12 +0x1d fp=0xc0 sp=0xb0 pc=0x43" */
static bool parse_source(struct ptop_text line, struct ptop_text *source) {
    struct ptop_text rest, digits;
    dump_cut(line, " fp=0x", &line, &rest);
    dump_cut(line, " pc=0x", &line, &rest);
    dump_cut(line, " +0x", &line, &rest);
    *source = line;
    return dump_cut_last(line, ':', &rest, &digits) && digits.len &&
           ptop_count_digits(digits) == digits.len;
}

/* A call counts once its source follows, since a log's own lines may come between. */
static bool read_goroutine_line(struct stack_dump *dump, struct ptop_text line) {
    struct ptop_text state, arguments;
    if (parse_heading(line, &state)) {
        TRY(dump_close(dump));
        dump_open(dump);
        return dump_add_label(dump, ptop_text_of(PTOP_STATE_LABEL), state);
    }
    line = ptop_text_trim(line);
    if (!dump->is_open)
        return true;
    if (dump_starts(line, "created by ") || (!line.len && dump->frames.ends.len))
        return dump_close(dump);
    struct dump_frame frame = {0};
    if (parse_source(line, &frame.source) &&
        dump_cut_last(ptop_buffer_text(&dump->text), '(', &frame.name, &arguments)) {
        frame.is_inlined = ptop_text_is(arguments, "...)");
        dump->text.len = 0;
        return dump_add_frame(dump, frame);
    }
    if (!line.len || line.at[line.len - 1] != ')')
        return true;
    dump->text.len = 0;
    return ptop_buffer_append(&dump->text, line, dump->err);
}

/* "40 @ 0x487bce 0x4645e6" */
static bool parse_count(struct ptop_text line, uint64_t *count, struct ptop_text *addresses) {
    struct ptop_text digits;
    return dump_cut(ptop_text_trim(line), " @", &digits, addresses) &&
           ptop_text_to_u64(digits, count);
}

static bool is_profile(struct ptop_text previous, struct ptop_text line) {
    return dump_holds(previous, " profile: total ") &&
           parse_count(line, &(uint64_t){0}, &(struct ptop_text){0});
}

static bool add_label(void *dump, struct ptop_text key, struct ptop_text text, const double *number,
                      struct ptop_error *err) {
    (void)number, (void)err;
    return dump_add_label(dump, key, text);
}

static struct ptop_text take_word(struct ptop_text *text) {
    size_t len = 0;
    while (len < text->len && !ptop_is_blank(text->at[len]))
        len++;
    const struct ptop_text word = ptop_text_slice(*text, 0, len);
    *text = ptop_text_trim(ptop_text_slice(*text, len, text->len));
    return word;
}

/* "#  0x6d8bae  main.work+0xe  main.go:25" */
static bool read_profile_line(struct stack_dump *dump, struct ptop_text line) {
    uint64_t count;
    struct ptop_text rest;
    if (parse_count(line, &count, &rest)) {
        TRY(dump_close(dump));
        dump_open(dump);
        dump->weight = (double)count;
        dump->counts_if_empty = true;
        return true;
    }
    line = ptop_text_trim(line);
    if (!dump->is_open || !ptop_text_strip_prefix(&line, "#"))
        return true;
    line = ptop_text_trim(line);
    if (ptop_text_strip_prefix(&line, "labels: ")) {
        /* Go's quoting is JSON's, but for a few escapes. */
        return ptop_payload_parse(line, add_label, dump, dump->err) ||
               dump->err->code != PTOP_E_NOMEM;
    }
    if (!dump_starts(take_word(&line), "0x"))
        return true;
    struct dump_frame frame = {.name = line};
    if (dump_cut(line, "+0x", &frame.name, &frame.source))
        take_word(&frame.source);
    return dump_add_frame(dump, frame);
}

const struct dump_dialect dump_goroutines = {"Goroutine dump", is_heading, read_goroutine_line,
                                             true};
const struct dump_dialect dump_go_profile = {"Goroutine dump", is_profile, read_profile_line, true};
