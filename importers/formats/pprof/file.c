#include "importers/formats/pprof/file.h"

#include <inttypes.h>
#include <stdlib.h>

/* Twice what protobuf's own libraries allow a message. */
#define LARGEST_FILE (UINT64_C(4) << 30)

static const char *const message_names[PTOP_PPROF_PROFILE_DOC_URL + 1] = {
    [PTOP_PPROF_PROFILE_SAMPLE_TYPE] = "sample type",
    [PTOP_PPROF_PROFILE_SAMPLE] = "sample",
    [PTOP_PPROF_PROFILE_MAPPING] = "mapping",
    [PTOP_PPROF_PROFILE_LOCATION] = "location",
    [PTOP_PPROF_PROFILE_FUNCTION] = "function",
    [PTOP_PPROF_PROFILE_PERIOD_TYPE] = "period type",
};

static bool is_known(const struct ptop_protobuf_field *field) {
    return field->number < PTOP_COUNT(message_names);
}

static bool is_message(const struct ptop_protobuf_field *field) {
    return is_known(field) && message_names[field->number];
}

static bool has_id(uint64_t number) {
    return number >= PTOP_PPROF_PROFILE_MAPPING && number <= PTOP_PPROF_PROFILE_FUNCTION;
}

/* Another protobuf, such as a Perfetto trace, differs in the first message. */
static bool is_plausible(const struct ptop_protobuf_field *field) {
    if (!is_message(field))
        return is_known(field) && (field->number == PTOP_PPROF_PROFILE_COMMENT ||
                                   field->type == (field->number == PTOP_PPROF_PROFILE_STRING_TABLE
                                                       ? PTOP_WIRE_BYTES
                                                       : PTOP_WIRE_VARINT));
    TRY(field->type == PTOP_WIRE_BYTES);
    const bool nests =
        field->number == PTOP_PPROF_PROFILE_SAMPLE || field->number == PTOP_PPROF_PROFILE_LOCATION;
    for (struct ptop_text rest = field->bytes; rest.len;) {
        struct ptop_protobuf_field inner;
        TRY(ptop_protobuf_take_field(&rest, &inner) == PTOP_WIRE_OK && is_known(&inner) &&
            (nests || inner.type == PTOP_WIRE_VARINT));
    }
    return true;
}

/* Text can pass for strings and numbers, but holds no message, and no string of length 0. */
enum ptop_match ptop_pprof_sniff(struct ptop_text head) {
    enum { ENOUGH_FIELDS = 4 };
    bool is_binary = false;
    for (unsigned seen = 0; seen < ENOUGH_FIELDS || !is_binary; seen++) {
        struct ptop_protobuf_field field;
        const enum ptop_protobuf_result result = ptop_protobuf_take_field(&head, &field);
        if (result == PTOP_WIRE_CUT)
            break;
        if (result == PTOP_WIRE_BROKEN || !is_plausible(&field))
            return PTOP_MATCH_NO;
        is_binary |= is_message(&field) ? field.bytes.len > 0 && field.bytes.at[0] < ' '
                                        : field.bytes.len == 0;
    }
    return is_binary ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

void ptop_pprof_blame(const struct ptop_pprof_file *file, struct ptop_text place,
                      struct ptop_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(err, PTOP_E_INVALID, "a whole pprof profile, as profile.proto describes it",
                    "Fetch or save the profile again, in a way that keeps binary data intact.",
                    format, arguments);
    va_end(arguments);
    err->has_offset = true;
    err->offset = (uint64_t)(place.at - file->bytes.at);
}

static bool file_field(struct ptop_pprof_file *file, const struct ptop_protobuf_field *field,
                       struct ptop_error *err) {
    struct ptop_protobuf_numbers numbers = {0};
    if (is_message(field) &&
        (field->type != PTOP_WIRE_BYTES || !ptop_protobuf_read_numbers(field->bytes, &numbers)))
        return PTOP_PPROF_FAIL(file, field->bytes, err, "a %s of the pprof profile is damaged",
                               message_names[field->number]);
    if (!is_known(field) || field->number == PTOP_PPROF_PROFILE_SAMPLE)
        return true;
    struct ptop_pprof_table *table = &file->tables[field->number];
    file->numbers[field->number] = field->value;
    TRY(PTOP_PUSH(&table->rows, err, field->bytes));
    if (!has_id(field->number))
        return true;
    const uint64_t id = numbers.of[PTOP_PPROF_LOCATION_ID]; /* the same field in all three */
    uint32_t *row = ptop_map_slot(&table->row_of_id, id, err);
    TRY(row);
    if (*row)
        return PTOP_PPROF_FAIL(file, field->bytes, err, "two %ss have the id %" PRIu64,
                               message_names[field->number], id);
    *row = table->rows.len;
    return true;
}

bool ptop_pprof_file_read(struct ptop_pprof_file *file, struct ptop_stream *in,
                          struct ptop_error *err) {
    TRY(ptop_stream_read_all(in, LARGEST_FILE, &file->bytes, err));
    struct ptop_text rest = {file->bytes.at, file->bytes.len};
    while (rest.len) {
        struct ptop_protobuf_field field;
        const enum ptop_protobuf_result result = ptop_protobuf_take_field(&rest, &field);
        if (result != PTOP_WIRE_OK)
            return PTOP_PPROF_FAIL(file, rest, err, "the pprof profile is %s",
                                   result == PTOP_WIRE_CUT ? "cut short" : "damaged");
        TRY(file_field(file, &field, err));
    }
    return file->tables[PTOP_PPROF_PROFILE_STRING_TABLE].rows.len ||
           PTOP_PPROF_FAIL(file, rest, err, "the pprof profile ends without its strings");
}

void ptop_pprof_file_free(struct ptop_pprof_file *file) {
    for (size_t i = 0; i < PTOP_COUNT(file->tables); i++) {
        free(file->tables[i].rows.at);
        ptop_map_free(&file->tables[i].row_of_id);
    }
    ptop_buffer_free(&file->bytes);
}

bool ptop_pprof_string(const struct ptop_pprof_file *file, uint64_t index, struct ptop_text from,
                       struct ptop_text *out, struct ptop_error *err) {
    const struct ptop_pprof_table *strings = &file->tables[PTOP_PPROF_PROFILE_STRING_TABLE];
    if (index >= strings->rows.len)
        return PTOP_PPROF_FAIL(file, from, err,
                               "the pprof profile refers to string %" PRIu64
                               ", but has only %" PRIu32,
                               index, strings->rows.len);
    *out = index ? strings->rows.at[index] : ptop_text_of("");
    return true;
}

bool ptop_pprof_row(const struct ptop_pprof_file *file, enum ptop_pprof_profile_field table,
                    uint64_t id, struct ptop_text from, uint32_t *out, struct ptop_error *err) {
    *out = ptop_map_get(&file->tables[table].row_of_id, id) - 1;
    return *out != PTOP_NO_ROW ||
           PTOP_PPROF_FAIL(file, from, err,
                           "the pprof profile refers to %s %" PRIu64 ", which it lacks",
                           message_names[table], id);
}
