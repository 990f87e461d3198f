#include "importers/encoding/json/scanner.h"

#include "core/base/array.h"
#include "importers/encoding/json/window.h"

static enum ptop_json_type type_of(char first) {
    static const uint8_t types[256] = {
        ['n'] = PTOP_JSON_NULL,   ['t'] = PTOP_JSON_BOOLEAN, ['f'] = PTOP_JSON_BOOLEAN,
        ['"'] = PTOP_JSON_STRING, ['['] = PTOP_JSON_ARRAY,   ['{'] = PTOP_JSON_OBJECT,
        ['-'] = PTOP_JSON_NUMBER, ['0'] = PTOP_JSON_NUMBER,  ['1'] = PTOP_JSON_NUMBER,
        ['2'] = PTOP_JSON_NUMBER, ['3'] = PTOP_JSON_NUMBER,  ['4'] = PTOP_JSON_NUMBER,
        ['5'] = PTOP_JSON_NUMBER, ['6'] = PTOP_JSON_NUMBER,  ['7'] = PTOP_JSON_NUMBER,
        ['8'] = PTOP_JSON_NUMBER, ['9'] = PTOP_JSON_NUMBER};
    return types[(unsigned char)first];
}

const char *ptop_json_type_name(enum ptop_json_type type) {
    static const char *const names[] = {"nothing",  "null",     "a boolean", "a number",
                                        "a string", "an array", "an object"};
    return names[type];
}

enum ptop_json_type ptop_json_peek(struct ptop_json *json) {
    return type_of(ptop_json_next_byte(json));
}

bool ptop_json_opens_with(struct ptop_json *json, const char *start) {
    enum { MOST_BYTES = 1024 };
    TRY(ptop_json_peek(json) >= PTOP_JSON_ARRAY &&
        (ptop_json_have(json, MOST_BYTES) || !json->failed));
    const size_t len = PTOP_MIN((size_t)(json->end - json->at), MOST_BYTES);
    struct ptop_text contents = ptop_text_trim((struct ptop_text){json->at + 1, len - 1});
    return ptop_text_strip_prefix(&contents, start);
}

bool ptop_json_at_end(struct ptop_json *json) {
    ptop_json_next_byte(json);
    return json->at == json->end && !json->failed;
}

bool ptop_json_finish(struct ptop_json *json) {
    return ptop_json_at_end(json) || ptop_json_unexpected(json, "the end of the file");
}

bool ptop_json_scan_word(struct ptop_json *json) {
    const struct ptop_text word = *json->at == 'n'   ? ptop_text_of("null")
                                  : *json->at == 't' ? ptop_text_of("true")
                                                     : ptop_text_of("false");
    if (ptop_json_have(json, word.len) && memcmp(json->at, word.at, 4) == 0 &&
        json->at[word.len - 1] == word.at[word.len - 1]) {
        json->at += word.len;
        return true;
    }
    for (const char *letter = word.at; *letter && *letter == *json->at; letter++)
        json->at++;
    return ptop_json_unexpected(json, "the rest of null, true or false");
}

static bool mismatch(struct ptop_json *json, enum ptop_json_type wanted) {
    const enum ptop_json_type found = ptop_json_peek(json);
    if (found == PTOP_JSON_NONE)
        return ptop_json_unexpected(json, "a value");
    /* "nope" starts like null, and is broken JSON rather than a wrong type. */
    TRY((found != PTOP_JSON_NULL && found != PTOP_JSON_BOOLEAN) || ptop_json_scan_word(json));
    return PTOP_JSON_REFUSE(json, ptop_json_type_name(wanted), "found %s where %s belongs",
                            ptop_json_type_name(found), ptop_json_type_name(wanted));
}

PTOP_JSON_INLINE bool require(struct ptop_json *json, enum ptop_json_type type) {
    return type_of(ptop_json_next_byte(json)) == type || mismatch(json, type);
}

bool ptop_json_too_deep(struct ptop_json *json) {
    return ptop_json_over_limit(json, "at most 4,096 levels of nesting",
                                "the JSON is nested too deeply");
}

PTOP_JSON_INLINE bool enter(struct ptop_json *json, enum ptop_json_type type) {
    TRY(require(json, type));
    if (json->depth - json->uncounted_depth == PTOP_JSON_MAX_DEPTH)
        return ptop_json_too_deep(json);
    json->at++;
    json->depth++;
    json->at_first = true;
    ptop_json_current_level(json)->count = 0;
    ptop_json_current_level(json)->is_object = type == PTOP_JSON_OBJECT;
    return true;
}

bool ptop_json_enter_object(struct ptop_json *json) {
    return enter(json, PTOP_JSON_OBJECT);
}

bool ptop_json_enter_array(struct ptop_json *json) {
    return enter(json, PTOP_JSON_ARRAY);
}

bool ptop_json_string(struct ptop_json *json, struct ptop_text *out) {
    return require(json, PTOP_JSON_STRING) && ptop_json_scan_string(json, out);
}

bool ptop_json_number(struct ptop_json *json, double *out) {
    return require(json, PTOP_JSON_NUMBER) && ptop_json_scan_number(json, out);
}

bool ptop_json_boolean(struct ptop_json *json, bool *out) {
    TRY(require(json, PTOP_JSON_BOOLEAN));
    *out = *json->at == 't';
    return ptop_json_scan_word(json);
}

bool ptop_json_lacks_separator(struct ptop_json *json, char closer) {
    return ptop_json_unexpected(json, closer == '}' ? "',' or '}'" : "',' or ']'");
}

PTOP_JSON_INLINE bool pass_separator(struct ptop_json *json, char closer) {
    const char byte = ptop_json_next_byte(json);
    const bool at_first = json->at_first;
    json->at_first = false;
    if (byte == closer) {
        json->at++;
        json->depth--;
        return false;
    }
    if (at_first)
        return !json->failed;
    if (byte != ',')
        return ptop_json_lacks_separator(json, closer);
    json->at++;
    return true;
}

bool ptop_json_next_item(struct ptop_json *json) {
    TRY(pass_separator(json, ']'));
    ptop_json_current_level(json)->count++;
    return true;
}

bool ptop_json_next_loose_item(struct ptop_json *json) {
    TRY(ptop_json_next_item(json));
    return ptop_json_next_byte(json) != ']' || pass_separator(json, ']');
}

PTOP_JSON_INLINE bool scan_key(struct ptop_json *json, struct ptop_text *key) {
    if (ptop_json_next_byte(json) != '"')
        return ptop_json_unexpected(json, "a key in double quotes");
    return ptop_json_scan_string(json, key);
}

PTOP_JSON_INLINE bool scan_colon(struct ptop_json *json) {
    if (ptop_json_next_byte(json) != ':')
        return ptop_json_unexpected(json, "':'");
    json->at++;
    return true;
}

/* The copy of the key; NULL on failure. */
static const char *keep_key(struct ptop_json *json, struct ptop_text key) {
    struct ptop_json_level *level = ptop_json_current_level(json);
    memcpy(level->key, key.at, level->key_len);
    if (key.len <= PTOP_JSON_SHORT_KEY)
        return level->key;
    json->long_key.len = 0;
    return ptop_buffer_append(&json->long_key, key, json->err) || ptop_json_stop(json)
               ? json->long_key.at
               : NULL;
}

PTOP_JSON_INLINE bool next_key(struct ptop_json *json, struct ptop_text *key) {
    TRY(pass_separator(json, '}') && scan_key(json, key));
    struct ptop_json_level *level = ptop_json_current_level(json);
    level->count++;
    level->key_len = (uint8_t)PTOP_MIN(key->len, PTOP_JSON_SHORT_KEY);
    /* A copy of fixed size is much the faster, where the window has that many bytes. */
    if (key->len <= PTOP_JSON_SHORT_KEY && key->at + key->len + 1 == json->at &&
        json->end - key->at >= PTOP_JSON_SHORT_KEY) {
        memcpy(level->key, key->at, PTOP_JSON_SHORT_KEY);
        key->at = level->key;
    } else {
        TRY((key->at = keep_key(json, *key)));
    }
    return scan_colon(json);
}

bool ptop_json_next_key(struct ptop_json *json, struct ptop_text *key) {
    return next_key(json, key);
}

bool ptop_json_member_value(struct ptop_json *json, struct ptop_json_member *member) {
    member->type = type_of(ptop_json_next_byte(json));
    member->is_plain = false;
    if (member->type == PTOP_JSON_STRING)
        return ptop_json_scan_string(json, &member->text);
    if (member->type != PTOP_JSON_NUMBER) {
        member->text = ptop_text_of("");
        return member->type >= PTOP_JSON_ARRAY || ptop_json_skip(json);
    }
    const char *at = json->at;
    const char *end = ptop_json_has_room(json, at) ? token_decimal(at, &member->decimal) : NULL;
    if (!end)
        return ptop_json_raw(json, &member->text);
    member->is_plain = true;
    member->text = (struct ptop_text){at, (size_t)(end - at)};
    json->at = end;
    return true;
}

bool ptop_json_next_member(struct ptop_json *json, struct ptop_json_member *member) {
    return next_key(json, &member->key) && ptop_json_member_value(json, member);
}
