/* importers/formats/perfetto/fields.h: the numbers of the fields that ptop reads, and how to get at
 * them. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_FIELDS_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_FIELDS_H

#include "importers/encoding/protobuf.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_FTRACE = 1,
    PACKET_CLOCK_SNAPSHOT = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_CONFIG = 33,
    PACKET_STATS = 35,
    PACKET_SYNCHRONIZATION = 36,
    PACKET_STATE_CLEARED = 41,
    PACKET_FOLLOWS_LOSS = 42,
    PACKET_PROCESS = 43,
    PACKET_THREAD = 44,
    PACKET_SYSTEM_INFO = 45,
    PACKET_DEFLATED = 50,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
    PACKET_SERVICE_EVENT = 69,
    PACKET_EXTENSIONS = 72,
    PACKET_UUID = 89,
    PACKET_ZSTD = 133,
};
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };
enum { DEFAULTS_TRACK_EVENT = 11, DEFAULTS_CLOCK = 58 };
enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_PRIMARY = 2 };
enum { CLOCK_ID = 1, CLOCK_TIME, CLOCK_IS_INCREMENTAL, CLOCK_UNIT };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_KEY, INTERNED_VALUE = 29 };
enum { ENTRY_ID = 1, ENTRY_TEXT };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,
};
enum { PROCESS_PID = 1, PROCESS_COMMAND = 2, PROCESS_NAME = 6, PROCESS_LABEL = 8 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, THREAD_REFERENCE_US = 6 };
enum { COUNTER_TYPE = 1, COUNTER_UNIT = 3, COUNTER_MULTIPLIER = 4, COUNTER_IS_INCREMENTAL = 5 };
enum { COUNTER_IN_NANOSECONDS = 1, COUNTER_IN_BYTES = 3 };
/* The defaults of a sequence number their fields as an event does. */
enum {
    EVENT_DELTA_US = 1,
    EVENT_CATEGORY_ID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_LEGACY = 6,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_EXTRA_INTEGERS = 12,
    EVENT_ABSOLUTE_US = 16,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_INTEGER = 30,
    EVENT_EXTRA_INTEGER_TRACKS = 31,
    EVENT_REAL = 44,
    EVENT_EXTRA_REAL_TRACKS = 45,
    EVENT_EXTRA_REALS = 46,
};
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum {
    LEGACY_NAME_ID = 1,
    LEGACY_PHASE = 2,
    LEGACY_DURATION_US = 3,
    LEGACY_ID = 6,
    LEGACY_LOCAL_ID = 10,
    LEGACY_GLOBAL_ID = 11,
    LEGACY_PID = 18,
    LEGACY_TID = 19,
};
enum {
    ANNOTATION_KEY_ID = 1,
    ANNOTATION_BOOL = 2,
    ANNOTATION_UNSIGNED = 3,
    ANNOTATION_SIGNED = 4,
    ANNOTATION_REAL = 5,
    ANNOTATION_STRING = 6,
    ANNOTATION_POINTER = 7,
    ANNOTATION_NESTED = 8,
    ANNOTATION_JSON = 9,
    ANNOTATION_KEY = 10,
    ANNOTATION_MEMBER = 11,
    ANNOTATION_ITEM = 12,
    ANNOTATION_STRING_ID = 17,
};
/* The older form of a structured annotation. */
enum {
    NESTED_TYPE = 1,
    NESTED_KEY,
    NESTED_MEMBER,
    NESTED_ITEM,
    NESTED_SIGNED,
    NESTED_REAL,
    NESTED_BOOL,
    NESTED_STRING
};
enum { NESTED_OBJECT = 1, NESTED_ARRAY };

/* False at the end of the message, and at a fault, which leaves something in `rest`. */
static inline bool perfetto_next(struct ptop_text *rest, struct ptop_protobuf_field *out) {
    return rest->len && ptop_protobuf_take_field(rest, out) == PTOP_WIRE_OK;
}

/* The last field of that number. If there is none, its number is 0. */
static inline struct ptop_protobuf_field perfetto_find(struct ptop_text message, uint64_t number) {
    struct ptop_protobuf_field found = {.bytes = {"", 0}};
    for (struct ptop_protobuf_field field; perfetto_next(&message, &field);)
        if (field.number == number)
            found = field;
    return found;
}

/* Of the first eight bytes; 0 if there are fewer. */
static inline double perfetto_real(struct ptop_text bytes) {
    uint64_t bits = 0;
    double value;
    for (size_t i = 0; bytes.len >= sizeof bits && i < sizeof bits; i++)
        bits |= (uint64_t)(uint8_t)bytes.at[i] << 8 * i;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Saturates, as the sums of times do. */
static inline int64_t perfetto_scale(int64_t value, int64_t unit) {
    int64_t product;
    return !__builtin_mul_overflow(value, unit, &product) ? product
           : (value < 0) == (unit < 0)                    ? INT64_MAX
                                                          : INT64_MIN;
}

#endif
