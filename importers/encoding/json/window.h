/* importers/encoding/json/window.h: the scanner's own view of its input: refilling, and failing at
 * a place.
 */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_WINDOW_H
#define PTOP_IMPORTERS_ENCODING_JSON_WINDOW_H

#include "core/base/array.h"
#include "importers/encoding/json/tokens.h"

static inline struct ptop_json_level *ptop_json_current_level(struct ptop_json *json) {
    return &json->levels[PTOP_MIN(json->depth - 1, PTOP_JSON_NAMED_LEVELS)];
}

/* Reads until `bytes` follow json->at, which may move. False if the input ends or fails first. */
bool ptop_json_fill(struct ptop_json *json, size_t bytes);

static inline bool ptop_json_have(struct ptop_json *json, size_t bytes) {
    return (size_t)(json->end - json->at) >= bytes || ptop_json_fill(json, bytes);
}

PTOP_JSON_INLINE bool ptop_json_has_room(const struct ptop_json *json, const char *at) {
    return json->end - at >= PTOP_JSON_ROOM;
}

/* Passes white space and gives the next byte, or a NUL at the end. */
char ptop_json_pass_space(struct ptop_json *json);

PTOP_JSON_INLINE char ptop_json_next_byte(struct ptop_json *json) {
    if (__builtin_expect((unsigned char)*json->at > ' ', 1))
        return *json->at;
    if (*json->at != ' ' || (unsigned char)json->at[1] <= ' ')
        return ptop_json_pass_space(json);
    json->passed_space = true;
    return *++json->at;
}

/* These put the scanner in its failed state, unless it is already, and return false. */
bool ptop_json_stop(struct ptop_json *json); /* the error is filled already */
bool ptop_json_unexpected(struct ptop_json *json, const char *wanted);
bool ptop_json_lacks_separator(struct ptop_json *json, char closer);
bool ptop_json_too_deep(struct ptop_json *json);
bool ptop_json_over_limit(struct ptop_json *json, const char *expected, const char *what);

/* json->at is on the token's first byte. `out` may be NULL, to check it only. */
bool ptop_json_scan_number(struct ptop_json *json, double *out);
bool ptop_json_scan_word(struct ptop_json *json);
/* What ptop_json_next_member does after the key. */
bool ptop_json_member_value(struct ptop_json *json, struct ptop_json_member *member);
/* For a string with an escape at `position`, or one that runs past the window there. */
bool ptop_json_finish_string(struct ptop_json *json, size_t position, struct ptop_text *out);

PTOP_JSON_INLINE bool ptop_json_scan_string(struct ptop_json *json, struct ptop_text *out) {
    const char *first = json->at + 1, *special = token_find_special(first, json->end);
    if (*special != '"')
        return ptop_json_finish_string(json, (size_t)(special - json->at), out);
    if (out)
        *out = (struct ptop_text){first, (size_t)(special - first)};
    json->at = special + 1;
    return true;
}

#endif
