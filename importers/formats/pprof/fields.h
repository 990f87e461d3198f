/* importers/formats/pprof/fields.h: the field numbers of pprof's profile.proto, and protobuf's wire
 * types. A field that holds text holds an index into the string table, whose first entry is "". */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_FIELDS_H
#define PTOP_IMPORTERS_FORMATS_PPROF_FIELDS_H

/* A field starts with the varint `number << PTOP_WIRE_TYPE_BITS | type`. */
enum { PTOP_WIRE_TYPE_BITS = 3 };
enum ptop_protobuf_type {
    PTOP_WIRE_VARINT = 0,
    PTOP_WIRE_FIXED64 = 1,
    PTOP_WIRE_BYTES = 2,
    PTOP_WIRE_FIXED32 = 5,
};

enum ptop_pprof_profile_field {
    PTOP_PPROF_PROFILE_SAMPLE_TYPE = 1,
    PTOP_PPROF_PROFILE_SAMPLE = 2,
    PTOP_PPROF_PROFILE_MAPPING = 3,
    PTOP_PPROF_PROFILE_LOCATION = 4,
    PTOP_PPROF_PROFILE_FUNCTION = 5,
    PTOP_PPROF_PROFILE_STRING_TABLE = 6,
    PTOP_PPROF_PROFILE_DROP_FRAMES = 7,
    PTOP_PPROF_PROFILE_KEEP_FRAMES = 8,
    PTOP_PPROF_PROFILE_TIME_NANOS = 9,
    PTOP_PPROF_PROFILE_DURATION_NANOS = 10,
    PTOP_PPROF_PROFILE_PERIOD_TYPE = 11,
    PTOP_PPROF_PROFILE_PERIOD = 12,
    PTOP_PPROF_PROFILE_COMMENT = 13,
    PTOP_PPROF_PROFILE_DEFAULT_SAMPLE_TYPE = 14,
    PTOP_PPROF_PROFILE_DOC_URL = 15,
};

enum ptop_pprof_value_type_field {
    PTOP_PPROF_VALUE_TYPE_TYPE = 1,
    PTOP_PPROF_VALUE_TYPE_UNIT = 2,
};

enum ptop_pprof_sample_field {
    PTOP_PPROF_SAMPLE_LOCATION_ID = 1, /* leaf first */
    PTOP_PPROF_SAMPLE_VALUE = 2,       /* one for each sample type */
    PTOP_PPROF_SAMPLE_LABEL = 3,
};

enum ptop_pprof_label_field {
    PTOP_PPROF_LABEL_KEY = 1,
    PTOP_PPROF_LABEL_STR = 2,
    PTOP_PPROF_LABEL_NUM = 3,
    PTOP_PPROF_LABEL_NUM_UNIT = 4,
};

enum ptop_pprof_mapping_field {
    PTOP_PPROF_MAPPING_ID = 1,
    PTOP_PPROF_MAPPING_MEMORY_START = 2,
    PTOP_PPROF_MAPPING_MEMORY_LIMIT = 3,
    PTOP_PPROF_MAPPING_FILE_OFFSET = 4,
    PTOP_PPROF_MAPPING_FILENAME = 5,
    PTOP_PPROF_MAPPING_BUILD_ID = 6,
    PTOP_PPROF_MAPPING_HAS_FUNCTIONS = 7,
    PTOP_PPROF_MAPPING_HAS_FILENAMES = 8,
    PTOP_PPROF_MAPPING_HAS_LINE_NUMBERS = 9,
    PTOP_PPROF_MAPPING_HAS_INLINE_FRAMES = 10,
};

enum ptop_pprof_location_field {
    PTOP_PPROF_LOCATION_ID = 1,
    PTOP_PPROF_LOCATION_MAPPING_ID = 2,
    PTOP_PPROF_LOCATION_ADDRESS = 3,
    PTOP_PPROF_LOCATION_LINE = 4, /* innermost first */
    PTOP_PPROF_LOCATION_IS_FOLDED = 5,
};

enum ptop_pprof_line_field {
    PTOP_PPROF_LINE_FUNCTION_ID = 1,
    PTOP_PPROF_LINE_LINE = 2,
    PTOP_PPROF_LINE_COLUMN = 3,
};

enum ptop_pprof_function_field {
    PTOP_PPROF_FUNCTION_ID = 1,
    PTOP_PPROF_FUNCTION_NAME = 2,
    PTOP_PPROF_FUNCTION_SYSTEM_NAME = 3,
    PTOP_PPROF_FUNCTION_FILENAME = 4,
    PTOP_PPROF_FUNCTION_START_LINE = 5,
};

#endif
