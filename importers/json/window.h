/* importers/json/window.h: the scanner's own view of its input: refilling, and failing at a place.
 */
#ifndef PTOP_IMPORTERS_JSON_WINDOW_H
#define PTOP_IMPORTERS_JSON_WINDOW_H

#include "core/array.h"
#include "importers/json/scanner.h"

static inline struct ptop_json_level *ptop_json_current_level(struct ptop_json *json) {
    return &json->levels[PTOP_MIN(json->depth - 1, PTOP_JSON_NAMED_LEVELS)];
}

/* Reads until `bytes` follow json->at, which may move. False if the input ends or fails first. */
bool ptop_json_fill(struct ptop_json *json, size_t bytes);

static inline bool ptop_json_have(struct ptop_json *json, size_t bytes) {
    return (size_t)(json->end - json->at) >= bytes || ptop_json_fill(json, bytes);
}

/* Passes white space and gives the next byte, or a NUL at the end. */
char ptop_json_pass_space(struct ptop_json *json);

static inline char ptop_json_next_byte(struct ptop_json *json) {
    if ((unsigned char)*json->at > ' ')
        return *json->at;
    return ptop_json_pass_space(json);
}

/* These fail the scanner, unless it has failed already, and return false. */
bool ptop_json_stop(struct ptop_json *json); /* the error is filled already */
bool ptop_json_unexpected(struct ptop_json *json, const char *wanted);
bool ptop_json_over_limit(struct ptop_json *json, const char *expected, const char *what);

/* json->at is on the token's first byte. `out` may be NULL, to check it only. */
bool ptop_json_scan_string(struct ptop_json *json, struct ptop_text *out);
bool ptop_json_scan_number(struct ptop_json *json, double *out);

#endif
