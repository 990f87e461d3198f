/* Passing over a value, with every check and without recursion. */
#include "importers/encoding/json/window.h"

static bool skip_scalar_carefully(struct ptop_json *json) {
    const enum ptop_json_type type = ptop_json_peek(json);
    if (type == PTOP_JSON_STRING)
        return ptop_json_scan_string(json, NULL);
    if (type == PTOP_JSON_NUMBER)
        return ptop_json_scan_number(json, NULL);
    return type == PTOP_JSON_NONE ? ptop_json_unexpected(json, "a value")
                                  : ptop_json_scan_word(json);
}

/* The loop keeps its place in a register, and hands it to the scanner only for the careful steps.
 * These give the new place. After a failure that is an empty window, which ends the loop. */

PTOP_JSON_INLINE const char *after_space(struct ptop_json *json, const char *at) {
    if (__builtin_expect((unsigned char)*at > ' ', 1))
        return at;
    json->at = at;
    ptop_json_next_byte(json);
    return json->at;
}

PTOP_JSON_INLINE const char *after_scalar(struct ptop_json *json, const char *at) {
    const char *end = NULL;
    if (*at == '"') {
        end = token_find_special(at + 1, json->end);
        end = *end == '"' ? end + 1 : NULL;
    } else if (ptop_json_has_room(json, at)) {
        struct ptop_json_decimal ignored;
        end = *at == 'n'                            ? (memcmp(at, "null", 4) == 0 ? at + 4 : NULL)
              : at[1] == ',' && token_is_digit(*at) ? at + 1
                                                    : token_decimal(at, &ignored);
    }
    if (__builtin_expect(end != NULL, 1))
        return end;
    json->at = at;
    skip_scalar_carefully(json);
    return json->at;
}

/* A column that nobody reads is mostly nulls and zeros. */
PTOP_JSON_INLINE const char *after_blanks(const struct ptop_json *json, const char *at) {
    while (ptop_json_has_room(json, at)) {
        if (memcmp(at, "null,null,null,n", 16) == 0)
            at += strlen("null,null,null,");
        else if (token_load(at) == token_load("null,nul"))
            at += strlen("null,");
        else if (token_load(at) == token_load("0,0,0,0,"))
            at += strlen("0,0,0,0,");
        else
            break;
    }
    return at;
}

static const char *after_fault(struct ptop_json *json, const char *at, const char *wanted) {
    json->at = at;
    ptop_json_unexpected(json, wanted);
    return json->at;
}

PTOP_JSON_INLINE const char *after_key(struct ptop_json *json, const char *at) {
    at = after_space(json, at);
    if (*at != '"')
        return after_fault(json, at, "a key in double quotes");
    at = after_space(json, after_scalar(json, at));
    return *at == ':' ? at + 1 : after_fault(json, at, "':'");
}

static bool skip_container(struct ptop_json *json) {
    char closers[PTOP_JSON_MAX_DEPTH], closer = '\0';
    const uint32_t most = PTOP_JSON_MAX_DEPTH - (json->depth - json->uncounted_depth);
    const char *at = json->at;
    for (uint32_t open = 0;;) {
        at = after_space(json, at);
        bool has_member = false;
        if ((*at | 0x20) == '{') {
            if (open == most) {
                json->at = at;
                return ptop_json_too_deep(json);
            }
            closers[open++] = closer;
            closer = (char)(*at + ('}' - '{'));
            at = after_space(json, at + 1);
            has_member = *at != closer;
        } else {
            at = after_scalar(json, at);
        }
        while (!has_member) {
            at = after_space(json, at);
            has_member = *at == ',';
            if (!has_member && *at != closer) {
                json->at = at;
                return ptop_json_lacks_separator(json, closer);
            }
            at++;
            if (has_member)
                break;
            if (open <= 1) {
                json->at = at;
                return true;
            }
            closer = closers[--open];
        }
        at = closer == '}' ? after_key(json, at) : after_blanks(json, at);
    }
}

bool ptop_json_skip(struct ptop_json *json) {
    if ((ptop_json_next_byte(json) | 0x20) == '{')
        return skip_container(json);
    json->at = after_scalar(json, json->at);
    return !json->failed;
}

void ptop_json_begin_raw(struct ptop_json *json) {
    ptop_json_next_byte(json);
    json->kept = json->at;
}

struct ptop_text ptop_json_end_raw(struct ptop_json *json) {
    const char *first = json->kept ? json->kept : json->at;
    json->kept = NULL;
    return (struct ptop_text){first, (size_t)(json->at - first)};
}

bool ptop_json_raw(struct ptop_json *json, struct ptop_text *out) {
    ptop_json_next_byte(json);
    /* An outer value may be kept already, and a refill may move both. */
    const bool is_outermost = !json->kept;
    json->kept = is_outermost ? json->at : json->kept;
    const size_t before = (size_t)(json->at - json->kept);
    TRY(ptop_json_skip(json));
    *out = (struct ptop_text){json->kept + before, (size_t)(json->at - json->kept) - before};
    json->kept = is_outermost ? NULL : json->kept;
    return true;
}

/* The text is valid JSON. Returns its new length. */
static size_t remove_space(char *text, size_t len) {
    size_t kept = 0;
    bool in_string = false;
    for (size_t i = 0; i < len; i++) {
        const char byte = text[i];
        text[kept] = byte;
        in_string ^= byte == '"';
        kept += in_string || (unsigned char)byte > ' ';
        if (byte == '\\')
            text[kept++] = text[++i];
    }
    return kept;
}

bool ptop_json_append_compact(struct ptop_json *json, struct ptop_buffer *out) {
    const size_t start = out->len;
    struct ptop_text text;
    ptop_json_next_byte(json);
    json->passed_space = false;
    TRY(ptop_json_raw(json, &text));
    TRY(ptop_buffer_append(out, text, json->err) || ptop_json_stop(json));
    if (json->passed_space) {
        out->len = start + remove_space(out->at + start, text.len);
        out->at[out->len] = '\0';
    }
    return true;
}

size_t ptop_json_take_repeats(struct ptop_json *json, struct ptop_text earlier) {
    if (!earlier.len)
        return 0;
    const char *const at = json->at, *const items = earlier.at + 1;
    const size_t len = PTOP_MIN(earlier.len - 1, (size_t)(json->end - at));
    size_t equal = 0, commas = 0;
    for (; equal + 8 <= len; equal += 8) {
        const uint64_t word = token_load(at + equal);
        if (word != token_load(items + equal) || token_find_byte(word, '\n'))
            break;
        commas += (token_find_byte(word, ',') >> 7) * TOKEN_EACH_BYTE(1) >> 56;
    }
    for (; equal < len && at[equal] == items[equal] && at[equal] != '\n'; equal++)
        commas += at[equal] == ',';
    const bool is_whole = equal == earlier.len - 1;
    if (!commas)
        return 0;
    while (at[--equal] != (is_whole ? ']' : ','))
        ;
    json->at += equal;
    json->at_first = false;
    return ptop_json_current_level(json)->count = commas + is_whole;
}
