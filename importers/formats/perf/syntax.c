#include "importers/formats/perf/syntax.h"

#include "importers/encoding/lines.h"

/* perf pads a period to 10 columns and an address to 16, each after a blank. Where fields are left
 * out, only that tells the numbers apart. */
enum { PERIOD_COLUMNS = 11, ADDRESS_DIGITS = 16, TIME_DECIMALS = 6 };

static struct ptop_text between(const char *start, const char *end) {
    return (struct ptop_text){start, (size_t)(end - start)};
}

static const char *end_of(struct ptop_text text) {
    return text.at + text.len;
}

/* Empty once the text is used up. */
static inline struct ptop_text take_word(struct ptop_text *text) {
    const char *start = text->at, *end = end_of(*text);
    while (start < end && ptop_is_blank(*start))
        start++;
    const char *stop = start;
    while (stop < end && !ptop_is_blank(*stop))
        stop++;
    *text = between(stop, end);
    return between(start, stop);
}

static bool is_number(struct ptop_text word) {
    return word.len && ptop_count_digits(word) == word.len;
}

static bool is_signed_number(struct ptop_text word) {
    return is_number(ptop_text_slice(word, word.len && word.at[0] == '-', word.len));
}

static bool is_address(struct ptop_text word) {
    for (size_t i = 0; i < word.len; i++)
        TRY(ptop_is_digit(word.at[i]) || (unsigned)((word.at[i] | 0x20) - 'a') < 6);
    return word.len && word.len <= ADDRESS_DIGITS;
}

static bool is_cpu(struct ptop_text word) {
    return word.len > 2 && word.at[0] == '[' && word.at[word.len - 1] == ']' &&
           is_signed_number(ptop_text_slice(word, 1, word.len - 1));
}

static bool is_event(struct ptop_text word) {
    return word.len > 1 && word.at[word.len - 1] == ':';
}

static bool parse_ids(struct ptop_text word, struct ptop_perf_header *out) {
    const char *slash = memchr(word.at, '/', word.len);
    const struct ptop_text pid = between(word.at, slash ? slash : word.at);
    const struct ptop_text tid = between(slash ? slash + 1 : word.at, end_of(word));
    TRY(is_signed_number(tid) && (!slash || is_signed_number(pid)));
    out->pid = pid;
    out->tid = tid;
    return true;
}

static bool places_a_thread(struct ptop_text word) {
    struct ptop_perf_header ignored;
    return is_cpu(word) || parse_ids(word, &ignored);
}

/* "77.000100:" */
static bool parse_time(struct ptop_text word, size_t least_decimals, int64_t *out) {
    TRY(is_event(word));
    const struct ptop_text whole = {word.at, ptop_count_digits(word)};
    TRY(word.at[whole.len] == '.' || word.at[whole.len] == ',');
    const struct ptop_text fraction = ptop_text_slice(word, whole.len + 1, word.len - 1);
    uint64_t seconds;
    TRY(fraction.len >= least_decimals && is_number(fraction) &&
        ptop_text_to_u64(whole, &seconds) && seconds < INT64_MAX / PTOP_NS_PER_S);
    *out = (int64_t)seconds;
    for (size_t i = 0; i < strlen("123456789"); i++)
        *out = *out * 10 + (i < fraction.len ? fraction.at[i] - '0' : 0);
    return true;
}

/* What -F +misc and +tod put between the processor and the time. */
static bool is_extra(struct ptop_text word) {
    if (word.len >= strlen("00:00:00") && ptop_is_digit(word.at[0]))
        return word.at[2] == ':' || word.at[4] == '-';
    for (size_t i = 0; i < word.len; i++)
        TRY(word.at[i] && strchr("KUHGgMESp", word.at[i]));
    return word.len;
}

/* From the right, since the name is free text. */
static void parse_thread(struct ptop_text text, struct ptop_perf_header *out) {
    out->comm = text = ptop_text_trim(text);
    struct ptop_text word = ptop_take_last_word(&text);
    while (is_extra(word))
        word = ptop_take_last_word(&text);
    if (is_cpu(word)) {
        out->comm = text;
        word = ptop_take_last_word(&text);
    }
    if (parse_ids(word, out))
        out->comm = text;
}

static void parse_after_time(struct ptop_text text, struct ptop_perf_header *out) {
    out->rest = text;
    struct ptop_text word = take_word(&text);
    if (is_number(word)) {
        const struct ptop_text period = word, after_period = text;
        word = take_word(&text);
        const bool is_narrow = end_of(period) - out->rest.at <= PERIOD_COLUMNS;
        if (!is_event(word) && !(is_narrow && (!word.len || is_address(word))))
            return;
        if (!ptop_text_to_u64(period, &out->period))
            out->period = 0;
        out->rest = after_period;
    }
    struct ptop_text record = word;
    if (is_event(word) || ptop_text_strip_prefix(&record, "PERF_RECORD_")) {
        out->event = ptop_text_slice(word, 0, word.len - is_event(word));
        out->rest = text;
    }
}

static void parse_before_event(struct ptop_text text, struct ptop_perf_header *out) {
    while (text.len && ptop_is_blank(text.at[text.len - 1]))
        text.len--;
    struct ptop_text thread = text;
    const struct ptop_text last = ptop_take_last_word(&thread);
    struct ptop_text ignored = thread;
    const struct ptop_text before = ptop_take_last_word(&ignored);
    const bool is_period =
        is_number(last) && (text.len - thread.len >= PERIOD_COLUMNS ||
                            (places_a_thread(before) && !is_number(before) && ignored.len));
    parse_thread(is_period && ptop_text_to_u64(last, &out->period) ? thread : text, out);
}

/* The last address that is padded as perf pads it, with its blanks and all that follows. */
static struct ptop_text from_padded_address(struct ptop_text text) {
    struct ptop_text found = between(end_of(text), end_of(text));
    for (struct ptop_text rest = text; rest.len; text = rest) {
        const struct ptop_text word = take_word(&rest);
        if (end_of(word) - text.at > ADDRESS_DIGITS && is_address(word))
            found = text;
    }
    return found;
}

struct ptop_perf_header ptop_perf_parse_header(struct ptop_text line) {
    const struct ptop_text none = {line.at, 0};
    struct ptop_perf_header header = {none, none, none, none, .rest = none};
    struct ptop_text rest = line, previous = none, event = none;
    for (struct ptop_text word; (word = take_word(&rest)).len; previous = word) {
        if (!is_event(word))
            continue;
        if (parse_time(word, TIME_DECIMALS, &header.time) ||
            (places_a_thread(previous) && parse_time(word, 1, &header.time))) {
            header.has_time = true;
            parse_thread(between(line.at, word.at), &header);
            parse_after_time(rest, &header);
            return header;
        }
        struct ptop_text ahead = rest;
        if (!event.len && (places_a_thread(previous) || !rest.len ||
                           (is_address(take_word(&ahead)) && ahead.at - rest.at > ADDRESS_DIGITS)))
            event = word;
    }
    header.event = ptop_text_slice(event, 0, event.len ? event.len - 1 : 0);
    header.rest = event.len ? between(end_of(event), end_of(line)) : from_padded_address(line);
    parse_before_event(between(line.at, event.len ? event.at : header.rest.at), &header);
    return header;
}

bool ptop_perf_find_own_frame(struct ptop_text rest, struct ptop_text *out) {
    *out = from_padded_address(rest);
    if (out->len)
        return true;
    struct ptop_perf_frame frame;
    *out = rest;
    return ptop_perf_parse_frame(rest, &frame) && frame.has_module;
}

/* The last balanced pair of parentheses, unless those are a function's parameters. A path may also
 * hold a lone one. */
static bool take_module(struct ptop_text *text, struct ptop_text *module) {
    TRY(text->len && text->at[text->len - 1] == ')');
    size_t open = text->len, depth = 0;
    do {
        open--;
        depth += text->at[open] == ')';
        depth -= text->at[open] == '(';
    } while (open && depth);
    if (depth || !open || !ptop_is_blank(text->at[open - 1])) {
        const char *path = memmem(text->at, text->len, " (/", strlen(" (/"));
        TRY(path);
        open = (size_t)(path + 1 - text->at);
    }
    *module = ptop_text_slice(*text, open + 1, text->len - 1);
    text->len = open;
    return true;
}

/* -F +insn, +iregs, +brstack and others follow the module of a sample's own frame. */
static struct ptop_text without_later_fields(struct ptop_text text) {
    const char *module = memmem(text.at, text.len, " (/", strlen(" (/"));
    if (!module)
        module = memmem(text.at, text.len, " ([", strlen(" (["));
    const char *close = module ? memrchr(module, ')', (size_t)(end_of(text) - module)) : NULL;
    return close ? between(text.at, close + 1) : text;
}

static struct ptop_text without_offset(struct ptop_text symbol) {
    const char *plus = memrchr(symbol.at, '+', symbol.len);
    struct ptop_text offset = between(plus ? plus : symbol.at, end_of(symbol));
    return plus && ptop_text_strip_prefix(&offset, "+0x") && is_address(offset)
               ? between(symbol.at, plus)
               : symbol;
}

bool ptop_perf_starts_with_address(struct ptop_text text) {
    return is_address(take_word(&text));
}

bool ptop_perf_parse_frame(struct ptop_text line, struct ptop_perf_frame *out) {
    *out = (struct ptop_perf_frame){.address = take_word(&line), .module = {"", 0}};
    ptop_text_strip_prefix(&out->address, "0x");
    TRY(is_address(out->address));
    struct ptop_text field = line; /* simpleperf's "fd : 3" */
    TRY(!ptop_text_strip_prefix(&field, " : "));
    line = without_later_fields(line);
    out->is_inlined = ptop_text_strip_suffix(&line, " (inlined)");
    out->has_module = out->is_inlined || take_module(&line, &out->module);
    out->module = without_offset(out->module);
    out->symbol = without_offset(ptop_text_trim(line));
    return true;
}

bool ptop_perf_parse_source(struct ptop_text line, struct ptop_perf_source *out) {
    *out = (struct ptop_perf_source){.file = {"", 0}};
    out->is_inlined = ptop_text_strip_suffix(&line, " (inlined)");
    const char *remark = memmem(line.at, line.len, " (discriminator ", strlen(" (discriminator "));
    line = ptop_text_trim(remark ? between(line.at, remark) : line);
    if (ptop_text_strip_suffix(&line, "]")) {
        const char *open = memrchr(line.at, '[', line.len);
        return open && is_address(between(open + 1, end_of(line)));
    }
    const char *colon = memrchr(line.at, ':', line.len);
    TRY(colon);
    const struct ptop_text file = between(line.at, colon), place = between(colon + 1, end_of(line));
    uint64_t number = 0;
    TRY(ptop_text_is(place, "?") || ptop_text_to_u64(place, &number));
    if (file.len && !ptop_text_is(file, "??")) {
        out->file = file;
        out->line = number <= UINT32_MAX ? (uint32_t)number : 0;
    }
    return true;
}
