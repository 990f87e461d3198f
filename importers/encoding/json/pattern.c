#include "importers/encoding/json/pattern.h"

#include "importers/encoding/json/window.h"

enum { MOST_DIGITS = 15 };

static bool find_holes(struct ptop_json *json, struct ptop_json_pattern *pattern) {
    TRY(ptop_json_enter_object(json));
    for (struct ptop_json_member member; ptop_json_next_member(json, &member);) {
        TRY(ptop_json_skip_rest(json, &member));
        if (member.type != PTOP_JSON_NUMBER)
            continue;
        TRY(pattern->hole_count < PTOP_PATTERN_HOLES && member.key.len <= PTOP_JSON_SHORT_KEY);
        struct ptop_json_hole *hole = &pattern->holes[pattern->hole_count++];
        hole->start = (uint32_t)(member.text.at - pattern->text);
        hole->end = hole->start + (uint32_t)member.text.len;
        memcpy(hole->key, member.key.at, member.key.len);
    }
    TRY(ptop_json_finish(json));
    pattern->lines = (uint32_t)json->line - 1;
    return true;
}

bool ptop_json_pattern_make(struct ptop_text object, struct ptop_json_pattern *out) {
    TRY(object.len <= PTOP_PATTERN_BYTES);
    *out = (struct ptop_json_pattern){.len = (uint32_t)object.len};
    memcpy(out->text, object.at, object.len);
    struct ptop_error ignored;
    struct ptop_json json;
    ptop_json_open_text(&json, (struct ptop_text){out->text, out->len}, &ignored);
    const bool ok = find_holes(&json, out);
    ptop_json_close(&json);
    return ok;
}

PTOP_JSON_INLINE bool repeats(const char *at, const char *text, size_t len) {
    if (len < 8)
        return len == 1 ? *at == *text : memcmp(at, text, len) == 0;
    uint64_t difference = token_load(at + len - 8) ^ token_load(text + len - 8);
    for (size_t i = 0; i + 8 < len; i += 8)
        difference |= token_load(at + i) ^ token_load(text + i);
    return !difference;
}

bool ptop_json_take_pattern(struct ptop_json *json, const struct ptop_json_pattern *pattern,
                            uint64_t integers[PTOP_PATTERN_HOLES]) {
    ptop_json_next_byte(json);
    const char *at = json->at;
    TRY(json->end - at >= pattern->len + pattern->hole_count * MOST_DIGITS + PTOP_JSON_ROOM);
    uint32_t done = 0;
    for (uint32_t i = 0; i < pattern->hole_count; i++) {
        TRY(repeats(at, pattern->text + done, pattern->holes[i].start - done));
        const char *first = at + (pattern->holes[i].start - done);
        uint64_t integer = 0;
        at = token_digits(first, &integer);
        TRY(at > first && at - first <= (*first == '0' ? 1 : MOST_DIGITS));
        integers[i] = integer;
        done = pattern->holes[i].end;
    }
    TRY(repeats(at, pattern->text + done, pattern->len - done));
    json->at = at + (pattern->len - done);
    json->line += pattern->lines;
    return true;
}
