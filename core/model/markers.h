/* core/model/markers.h: instants and intervals on a thread, and the fields of their payloads.
 * A payload is kept as the bytes of a JSON object, and is parsed only when it is asked for. */
#ifndef PTOP_CORE_MODEL_MARKERS_H
#define PTOP_CORE_MODEL_MARKERS_H

#include "core/base/array.h"
#include "core/base/time.h"
#include "core/model/ids.h"

struct ptop_profile;
struct ptop_thread;

enum ptop_marker_kind {
    PTOP_MARKER_INSTANT,
    PTOP_MARKER_INTERVAL,
    PTOP_MARKER_UNBOUNDED, /* an interval with an end that lies outside the recording */
};

struct ptop_marker {
    struct ptop_range time;
    /* An interval written as two rows has two payloads; the closing one's fields win. */
    ptop_payload_id payload, closing_payload;
    ptop_string_id name;
    ptop_category_id category;
    uint8_t kind; /* enum ptop_marker_kind */
};

enum ptop_field_format {
    PTOP_FIELD_PLAIN,
    PTOP_FIELD_STRING_INDEX, /* into the thread's payload strings */
    PTOP_FIELD_SECONDS,
    PTOP_FIELD_MILLISECONDS,
    PTOP_FIELD_MICROSECONDS,
    PTOP_FIELD_NANOSECONDS,
    PTOP_FIELD_BYTES,
    PTOP_FIELD_FRACTION,
};

/* One entry of the schema of the payloads whose "type" is `payload_type`. */
struct ptop_field_schema {
    ptop_string_id payload_type, key, label;
    enum ptop_field_format format;
};

struct ptop_field {
    struct ptop_text key, label;
    struct ptop_text text; /* a string's contents; the JSON of any other value */
    bool is_number, in_schema;
    double number;
    enum ptop_field_format format;
};

/* Receives the top-level members of a payload that are not null. The texts are borrowed. */
typedef bool ptop_member_visitor(void *context, struct ptop_text key, struct ptop_text text,
                                 const double *number, struct ptop_error *err);
/* core/ has no JSON parser: whoever stores payloads gives the profile one of these. */
typedef bool ptop_payload_parser(struct ptop_text payload, ptop_member_visitor *visit,
                                 void *context, struct ptop_error *err);

/* The fields of one marker. Start with {0} and reuse it; each read ends the previous one's texts.
 */
struct ptop_fields {
    PTOP_ARRAY(struct ptop_field) list; /* those in the schema first, in its order */
    struct ptop_text type;
    struct ptop_buffer bytes;
};

bool ptop_marker_read_fields(const struct ptop_profile *profile, const struct ptop_thread *thread,
                             const struct ptop_marker *marker, struct ptop_fields *fields,
                             struct ptop_error *err);
void ptop_fields_free(struct ptop_fields *fields);

#endif
