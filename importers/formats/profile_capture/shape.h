/* importers/formats/profile_capture/shape.h: the objects of a ProfileCapture, checked against their
 * keys. A fault does not stop the reading, because a wrong version or broken JSON further on is
 * reported first. Which fault is reported does not depend on the order of the keys. */
#ifndef PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_SHAPE_H
#define PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_SHAPE_H

#include "core/model/profile.h"
#include "importers/encoding/json/scalar.h"

enum shape_type {
    SHAPE_COUNT,    /* an integer from 0 to 2^53-1 */
    SHAPE_POSITIVE, /* the same from 1 */
    SHAPE_NAME,     /* a string that is not empty; the value is its id */
    SHAPE_CHOICE,   /* one of `choices`; the value is its position, from 1 */
};

struct shape_key {
    struct ptop_text name;
    enum shape_type type;
    const char *expected;
    struct ptop_text choices[3];
};

#define SHAPE_TEXT(literal) \
    { literal, sizeof(literal) - 1 }
#define SHAPE_KEY(name, ...) \
    { SHAPE_TEXT(name), __VA_ARGS__ }
#define SHAPE_COUNT_KEY(name) SHAPE_KEY(name, SHAPE_COUNT, "an integer from 0 to 2^53-1", {{0}})
#define SHAPE_POSITIVE_KEY(name) \
    SHAPE_KEY(name, SHAPE_POSITIVE, "an integer from 1 to 2^53-1", {{0}})
#define SHAPE_NAME_KEY(name) SHAPE_KEY(name, SHAPE_NAME, "a string that is not empty", {{0}})
#define SHAPE_BIT(key) (1u << (key))

/* Holds the first fault only. */
struct shape_fault {
    bool found;
    struct ptop_error error;
};

/* The place is the scanner's, followed by `key` unless that is NULL. */
void shape_complain(struct shape_fault *fault, const struct ptop_json *json, const char *key,
                    const char *expected, const char *format, ...) PTOP_PRINTF(5, 6);
#define SHAPE_HINT "Record the capture again, or correct the program that wrote it."

/* False only when the scanner fails or memory runs out. */
bool shape_read_value(struct ptop_json *json, struct ptop_profile *profile,
                      const struct shape_key *key, uint64_t *value, bool *valid);
/* Enters an object or an array; anything else is skipped, and is a fault. */
bool shape_enter(struct ptop_json *json, enum ptop_json_type type, struct shape_fault *fault);

enum { SHAPE_MOST_KEYS = 10 };

struct shape_object {
    uint32_t seen, invalid;           /* a bit for each key */
    uint64_t values[SHAPE_MOST_KEYS]; /* 0 for a key that is absent */
};

/* Reads the rest of an object that was entered. An unknown key is a fault. `names` may be NULL. */
bool shape_read_object(struct ptop_json *json, struct ptop_profile *profile,
                       struct ptop_name_cache *names, const struct shape_key *keys, uint32_t count,
                       struct shape_object *out, struct shape_fault *fault);
/* Call just after the object was left. */
void shape_check(const struct ptop_json *json, const struct shape_key *keys,
                 const struct shape_object *object, uint32_t required, uint32_t allowed,
                 struct shape_fault *fault);

#endif
