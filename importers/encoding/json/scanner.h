/* importers/encoding/json/scanner.h: a pull scanner that checks all of RFC 8259 and builds nothing.
 *
 * The first failure fills the error, with its place, and sticks: every later call returns false.
 * So a loop over keys or items needs one check of `failed` after it. Text that a call returns is
 * borrowed until the next call. Bytes that are not UTF-8 pass through. Needs libc only. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_SCANNER_H
#define PTOP_IMPORTERS_ENCODING_JSON_SCANNER_H

#include "importers/io/stream.h"

enum {
    PTOP_JSON_MAX_DEPTH = 4096,
    PTOP_JSON_MAX_TOKEN = 256 * 1024 * 1024, /* a string, or a value that is kept whole */
    PTOP_JSON_NAMED_LEVELS = 16,             /* an error's path stops at this depth */
    PTOP_JSON_SHORT_KEY = 48,
    PTOP_JSON_WIDEST_ROW = 32,
    PTOP_JSON_LONGEST_NUMBER = 1024,
};

enum ptop_json_type {
    PTOP_JSON_NONE, /* the end of the input, a stray byte, or an earlier failure */
    PTOP_JSON_NULL,
    PTOP_JSON_BOOLEAN,
    PTOP_JSON_NUMBER,
    PTOP_JSON_STRING,
    PTOP_JSON_ARRAY,
    PTOP_JSON_OBJECT,
};

struct ptop_json_level {
    uint64_t count; /* of the items or keys begun */
    bool is_object;
    uint8_t key_len;
    char key[PTOP_JSON_SHORT_KEY];
};

/* Users read `failed`, `is_cut_short` and `err`, and leave the rest alone. */
struct ptop_json {
    const char *at, *end; /* what is left of the window; *end is a NUL */
    const char *start;    /* of the window */
    const char *kept;     /* a refill keeps the bytes from here on; NULL: from `at` */
    bool failed, at_first, ended;
    bool is_cut_short; /* it failed only because the input ended */
    bool passed_space;
    uint32_t depth, uncounted_depth;
    struct ptop_error *err;
    struct ptop_stream *in;
    uint64_t start_offset, line;
    struct ptop_buffer window, decoded, long_key;
    struct ptop_json_level levels[PTOP_JSON_NAMED_LEVELS + 1];
};

/* Both borrow their input. A NUL must follow the text. */
void ptop_json_open(struct ptop_json *json, struct ptop_stream *in, struct ptop_error *err);
void ptop_json_open_text(struct ptop_json *json, struct ptop_text text, struct ptop_error *err);
void ptop_json_close(struct ptop_json *json);

enum ptop_json_type ptop_json_peek(struct ptop_json *json);
/* Whether an array or object comes next, whose contents begin with this text. Takes nothing. */
bool ptop_json_opens_with(struct ptop_json *json, const char *start);
/* Whether only white space is left. */
bool ptop_json_at_end(struct ptop_json *json);
/* Fails unless it is so. */
bool ptop_json_finish(struct ptop_json *json);

/* A value of another type is a PTOP_E_INVALID. */
bool ptop_json_enter_object(struct ptop_json *json);
bool ptop_json_enter_array(struct ptop_json *json);
bool ptop_json_string(struct ptop_json *json, struct ptop_text *out);
bool ptop_json_number(struct ptop_json *json, double *out);
bool ptop_json_boolean(struct ptop_json *json, bool *out);

/* False once the object or array is left. Read or skip one value after each true.
 * A key of up to PTOP_JSON_SHORT_KEY bytes holds while its value is read. */
bool ptop_json_next_key(struct ptop_json *json, struct ptop_text *key);
bool ptop_json_next_item(struct ptop_json *json);
/* The same, for a writer that puts a comma after the last item too. */
bool ptop_json_next_loose_item(struct ptop_json *json);

/* For a format that nests as deeply as its stacks: this many open levels do not count towards the
 * depth limit. */
static inline void ptop_json_excuse_depth(struct ptop_json *json, uint32_t levels) {
    json->uncounted_depth = levels;
}

/* A plain number has at most 19 digits and no exponent. It is digits / 10^places. */
struct ptop_json_decimal {
    uint64_t digits;
    uint8_t places;
    bool is_negative;
};

struct ptop_json_member {
    struct ptop_text key;
    enum ptop_json_type type;
    struct ptop_text text; /* a string's contents or a number's spelling; else empty */
    bool is_plain;         /* whether `decimal` is set; never guaranteed */
    struct ptop_json_decimal decimal;
};

/* A fast path for lists of small objects: the next key, and its value unless that is an array or an
 * object, which is left to be read or skipped. */
bool ptop_json_next_member(struct ptop_json *json, struct ptop_json_member *member);

/* Fast paths for the tables that make up most of a profile. Call them in an array, before
 * ptop_json_next_item. They take up to `capacity` of the next items, and are allowed to take none.
 * The first takes plain numbers and nulls, and gives `null` for a null. */
size_t ptop_json_take_numbers(struct ptop_json *json, double null, double *out, size_t capacity);
/* The second takes integers below `limit`. */
size_t ptop_json_take_indexes(struct ptop_json *json, uint32_t limit, uint32_t *out,
                              size_t capacity);
/* The third takes arrays of plain numbers and nulls. An item goes to the column of its position,
 * unless that is NULL, as all are from `width` on. A short row is filled with `null`. */
size_t ptop_json_take_rows(struct ptop_json *json, double null,
                           double *const columns[PTOP_JSON_WIDEST_ROW], size_t width,
                           size_t capacity);

/* Call just after entering an array. Skips the leading items that are the same as in `earlier`,
 * which is the raw text of an array of numbers, or empty. Returns how many it skipped, which is
 * allowed to be fewer than match. */
size_t ptop_json_take_repeats(struct ptop_json *json, struct ptop_text earlier);

bool ptop_json_skip(struct ptop_json *json);
/* Skips what ptop_json_next_member left. */
static inline bool ptop_json_skip_rest(struct ptop_json *json,
                                       const struct ptop_json_member *member) {
    return member->type < PTOP_JSON_ARRAY || ptop_json_skip(json);
}
/* Skips a value and gives its bytes. */
bool ptop_json_raw(struct ptop_json *json, struct ptop_text *out);
/* The same bytes, for a value that is read between these two calls. */
void ptop_json_begin_raw(struct ptop_json *json);
struct ptop_text ptop_json_end_raw(struct ptop_json *json);
/* Skips a value and appends its bytes, less the white space between its tokens. */
bool ptop_json_append_compact(struct ptop_json *json, struct ptop_buffer *out);

/* "an array", "a number" and so on. */
const char *ptop_json_type_name(enum ptop_json_type type);
/* Gives an error the scanner's place: the current value, or the container just left. */
void ptop_json_locate(const struct ptop_json *json, struct ptop_error *err);
/* Fails with a PTOP_E_INVALID at that place. `expected` is a literal. */
void ptop_json_refuse(struct ptop_json *json, const char *expected, const char *format, ...)
    PTOP_PRINTF(3, 4);
#define PTOP_JSON_REFUSE(json, ...) (ptop_json_refuse(json, __VA_ARGS__), false)

#endif
