#include "importers/formats/firefox/marker_payload.h"

#include <math.h>

#include "importers/formats/firefox/raw.h"

static const char *const type_names[] = {
    "", "tracing", "Network", "CompositorScreenshot", "JS allocation", "Native allocation"};

/* A backtrace is a small thread of its own, whose one sample points into the real one's stacks. */
static bool read_backtrace(struct ptop_json *json, const struct ptop_import *import,
                           double *stack) {
    struct table samples = {0};
    bool ok = ptop_json_enter_object(json);
    for (struct ptop_text key; ok && ptop_json_next_key(json, &key);)
        ok = ptop_text_is(key, "samples") ? table_read(json, import, &raw_event_layout, &samples)
                                          : ptop_json_skip(json);
    *stack = cell_number(table_cell(&samples, EVENT_STACK, 0));
    table_free(&samples);
    return ok && !json->failed;
}

static bool read_word(struct ptop_json *json, struct ptop_text key, struct payload_facts *facts) {
    struct ptop_text word;
    TRY(ptop_json_string(json, &word));
    if (ptop_text_is(key, "type")) {
        for (size_t i = 0; i < PTOP_COUNT(type_names); i++)
            facts->type = ptop_text_is(word, type_names[i]) ? (enum payload_type)i : facts->type;
    } else if (ptop_text_is(key, "interval")) {
        facts->opens = ptop_text_is(word, "start");
        facts->closes = ptop_text_is(word, "end");
    } else if (ptop_text_is(key, "status")) {
        facts->opens = ptop_text_is(word, "STATUS_START");
        facts->closes = !facts->opens;
    }
    return true;
}

static bool read_member(struct ptop_json *json, const struct ptop_import *import,
                        struct ptop_text key, struct payload_facts *facts) {
    const enum ptop_json_type type = ptop_json_peek(json);
    double *number = ptop_text_is(key, "startTime")       ? &facts->start
                     : ptop_text_is(key, "endTime")       ? &facts->end
                     : ptop_text_is(key, "size")          ? &facts->size
                     : ptop_text_is(key, "memoryAddress") ? &facts->address
                                                          : NULL;
    if (ptop_text_is(key, "id") || ptop_text_is(key, "windowID")) {
        struct ptop_text text;
        TRY(ptop_json_raw(json, &text));
        if (!ptop_text_to_u64(text, &facts->identity))
            facts->identity = ptop_hash_bytes(text.at, text.len);
        return true;
    }
    if (number && type == PTOP_JSON_NUMBER)
        return ptop_json_number(json, number);
    if (type == PTOP_JSON_OBJECT && ptop_text_is(key, "stack"))
        return read_backtrace(json, import, &facts->stack);
    return type == PTOP_JSON_STRING ? read_word(json, key, facts) : ptop_json_skip(json);
}

/* Each of those types has one of these words, and few payloads have many of their first letters. */
static bool may_be_special(const char *text) {
    for (const char *at = text; (at = strchr(at, 'S')); at++)
        if ((at[1] == 'T' && strncmp(at, "STATUS_", 7) == 0) ||
            (at[1] == 'c' && strncmp(at, "Screenshot", 10) == 0))
            return true;
    for (const char *at = text; (at = strchr(at, ' ')); at++)
        if (at[1] == 'a' && strncmp(at, " allocation", 11) == 0)
            return true;
    return false;
}

bool payload_read_facts(const struct ptop_import *import, ptop_payload_id payload, bool always,
                        struct payload_facts *out, struct ptop_error *err) {
    *out =
        (struct payload_facts){.start = NAN, .end = NAN, .size = NAN, .address = NAN, .stack = NAN};
    const char *text = import->profile->payloads.at + payload.i;
    if (!payload.i || !(always || may_be_special(text)))
        return true;
    struct ptop_json json;
    ptop_json_open_text(&json, ptop_text_of(text), err);
    bool ok = ptop_json_enter_object(&json);
    for (struct ptop_text key; ok && ptop_json_next_key(&json, &key);)
        ok = read_member(&json, import, key, out);
    ptop_json_close(&json);
    return ok && !json.failed;
}
