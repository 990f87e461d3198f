#include "importers/formats/perf/callers.h"

#include <stdlib.h>

#include "importers/formats/perf/syntax.h"

/* Once it is full, new callers are read line by line each time. */
enum { MOST_BYTES = 64 << 20 };

struct ptop_perf_known_callers {
    struct ptop_text text;
    struct ptop_perf_trunk trunk;
};

void ptop_perf_callers_free(struct ptop_perf_callers *callers) {
    ptop_string_pool_free(&callers->texts);
    free(callers->known.at);
    ptop_index_free(&callers->index);
}

/* A line's length and the end of its padded address nearly always tell it from others. */
static uint64_t sketch(struct ptop_text line) {
    enum { ADDRESS_END = 17 };
    uint64_t digits = 0;
    if (line.len < ADDRESS_END)
        return ptop_hash_bytes(line.at, line.len);
    memcpy(&digits, line.at + ADDRESS_END - sizeof digits, sizeof digits);
    return digits + line.len;
}

/* The indented lines that come next. False unless the window also holds a blank one after them. */
static bool find_lines(struct ptop_perf_callers *callers, const struct ptop_lines *lines,
                       bool is_idle) {
    struct ptop_text rest = lines->unread;
    uint64_t hash = is_idle, number = lines->number;
    for (const char *end;
         rest.len && ptop_is_blank(rest.at[0]) && (end = memchr(rest.at, '\n', rest.len));
         number++) {
        const size_t len = (size_t)(end - rest.at);
        hash = (hash ^ hash >> 29 ^ sketch(ptop_text_slice(rest, 0, len))) * 0x9E3779B97F4A7C15u;
        rest = ptop_text_slice(rest, len + 1, rest.len);
    }
    callers->last_line = number;
    callers->hash = (uint32_t)(hash >> 32);
    callers->text = ptop_text_slice(lines->unread, 0, lines->unread.len - rest.len);
    return callers->text.len && lines->separator == '\n' && rest.len &&
           (rest.at[0] == '\n' || ptop_text_strip_prefix(&rest, "\r\n"));
}

static void expect_lines(const struct ptop_perf_chain *chain, struct ptop_text rest) {
    struct ptop_text lines[PTOP_MOST_PREFETCHED];
    size_t count = 0;
    while (count < PTOP_COUNT(lines) && rest.len && ptop_text_split(&rest, '\n', &lines[count]))
        count++;
    ptop_strings_prefetch(&chain->lines, lines, count);
}

void ptop_perf_recall_callers(struct ptop_perf_callers *callers, struct ptop_lines *lines,
                              struct ptop_perf_chain *chain) {
    if (lines->number <= callers->last_line || ptop_perf_is_under_frame(lines->unread) ||
        !find_lines(callers, lines, chain->trunk.is_idle))
        return;
    /* Only one text is kept for a hash, so that texts made to collide cost no more than others. */
    struct ptop_probe probe = {callers->hash, 0};
    uint32_t row;
    if (!ptop_index_next(&callers->index, &probe, &row)) {
        callers->skipped = lines->skipped;
        callers->leaves = chain->links.len;
        expect_lines(chain, callers->text);
        return;
    }
    const struct ptop_perf_known_callers *known = &callers->known.at[row];
    const struct ptop_text text = known->text;
    if (known->trunk.is_idle == chain->trunk.is_idle && ptop_text_equal(text, callers->text)) {
        chain->trunk = known->trunk;
        lines->unread = ptop_text_slice(lines->unread, text.len, lines->unread.len);
        lines->number = callers->last_line;
    }
}

bool ptop_perf_remember_callers(struct ptop_perf_callers *callers, const struct ptop_lines *lines,
                                struct ptop_perf_chain *chain, struct ptop_error *err) {
    const uint32_t leaves = callers->leaves;
    callers->leaves = 0;
    /* A source line at their start would belong to the leaf. */
    const bool were_all_callers = leaves && lines->number == callers->last_line + 1 &&
                                  lines->skipped == callers->skipped &&
                                  ptop_perf_starts_with_address(callers->text);
    if (!were_all_callers || callers->kept_bytes + callers->text.len > MOST_BYTES)
        return true;
    TRY(ptop_perf_chain_grow(chain, leaves, err));
    char *copy = ptop_string_pool_take(&callers->texts, callers->text.len, err);
    TRY(copy);
    memcpy(copy, callers->text.at, callers->text.len);
    callers->kept_bytes += callers->text.len;
    const struct ptop_perf_known_callers known = {{copy, callers->text.len}, chain->trunk};
    return PTOP_PUSH(&callers->known, err, known) &&
           ptop_index_add(&callers->index, callers->hash, callers->known.len - 1, err);
}
