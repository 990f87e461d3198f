#include "importers/formats/perfetto/annotations.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/json_text.h"
#include "importers/encoding/json/scalar.h"

enum { DEEPEST = 16, LONGEST_ARGS = 64 << 10 };

struct writer {
    const struct perfetto_sequence *sequence;
    const struct ptop_profile *profile;
    struct ptop_buffer *out;
    struct ptop_error *err;
};

/* An object or an array that is being written. */
struct level {
    struct ptop_text rest;
    struct ptop_text keys; /* the older form lists them apart */
    uint64_t number;       /* of the fields that are its members */
    bool is_array, is_older, has_members;
};

static bool put(const struct writer *writer, const char *text) {
    return ptop_buffer_append(writer->out, ptop_text_of(text), writer->err);
}

static struct ptop_text interned(const struct writer *writer, enum perfetto_table table,
                                 uint64_t id) {
    return ptop_string_text(writer->profile, perfetto_lookup(writer->sequence, table, id));
}

/* What claims to be JSON and is not becomes a string. */
static bool put_json(const struct writer *writer, struct ptop_text text) {
    const size_t before = writer->out->len;
    struct ptop_error ignored;
    struct ptop_json json;
    ptop_json_open_text(&json, text, &ignored);
    const bool is_json = ptop_json_append_compact(&json, writer->out);
    ptop_json_close(&json);
    if (is_json)
        return true;
    writer->out->len = before;
    return ptop_buffer_append_json(writer->out, text, writer->err);
}

/* What a field of the older form would be in an annotation. */
static uint64_t meaning_of(const struct ptop_protobuf_field *older) {
    static const uint64_t scalars[] = {[NESTED_SIGNED] = ANNOTATION_SIGNED,
                                       [NESTED_REAL] = ANNOTATION_REAL,
                                       [NESTED_BOOL] = ANNOTATION_BOOL,
                                       [NESTED_STRING] = ANNOTATION_STRING};
    if (older->number == NESTED_TYPE)
        return older->value == NESTED_OBJECT  ? ANNOTATION_MEMBER
               : older->value == NESTED_ARRAY ? ANNOTATION_ITEM
                                              : 0;
    return older->number < PTOP_COUNT(scalars) ? scalars[older->number] : 0;
}

/* Writes the value, or opens it and gives *inner a number. */
static bool put_value(const struct writer *writer, struct ptop_text value, bool is_older,
                      struct level *inner) {
    struct ptop_json_scratch scratch;
    struct ptop_text rest = value;
    *inner = (struct level){0};
    for (struct ptop_protobuf_field field; perfetto_next(&rest, &field);) {
        const uint64_t meaning = is_older ? meaning_of(&field) : field.number;
        switch (meaning) {
        case ANNOTATION_NESTED:
            rest = value = field.bytes;
            is_older = true;
            break;
        case ANNOTATION_BOOL:
            return put(writer, field.value ? "true" : "false");
        case ANNOTATION_UNSIGNED:
            return ptop_buffer_printf(writer->out, writer->err, "%" PRIu64, field.value);
        case ANNOTATION_SIGNED:
            return ptop_buffer_printf(writer->out, writer->err, "%" PRId64, (int64_t)field.value);
        case ANNOTATION_POINTER:
            return ptop_buffer_printf(writer->out, writer->err, "\"0x%" PRIx64 "\"", field.value);
        case ANNOTATION_REAL:
            if (!isfinite(perfetto_real(field.bytes)))
                break;
            return ptop_buffer_append(
                writer->out, ptop_json_real(perfetto_real(field.bytes), &scratch), writer->err);
        case ANNOTATION_STRING:
            return ptop_buffer_append_json(writer->out, field.bytes, writer->err);
        case ANNOTATION_STRING_ID:
            return ptop_buffer_append_json(
                writer->out, interned(writer, PERFETTO_VALUES, field.value), writer->err);
        case ANNOTATION_JSON:
            return put_json(writer, field.bytes);
        case ANNOTATION_MEMBER:
        case ANNOTATION_ITEM:
            *inner =
                (struct level){value, value, meaning, meaning == ANNOTATION_ITEM, is_older, false};
            if (is_older)
                inner->number = inner->is_array ? NESTED_ITEM : NESTED_MEMBER;
            return put(writer, inner->is_array ? "[" : "{");
        }
    }
    return put(writer, "null");
}

static bool put_key(const struct writer *writer, struct level *level, struct ptop_text annotation) {
    const struct ptop_protobuf_field id = perfetto_find(annotation, ANNOTATION_KEY_ID);
    struct ptop_text key = {"", 0};
    if (level->is_older)
        ptop_protobuf_next_message(&level->keys, NESTED_KEY, &key);
    else
        key = id.number ? interned(writer, PERFETTO_KEYS, id.value)
                        : perfetto_find(annotation, ANNOTATION_KEY).bytes;
    return ptop_buffer_append_json(writer->out, key, writer->err) && put(writer, ":");
}

bool perfetto_annotations_read(struct ptop_text event, const struct perfetto_sequence *sequence,
                               const struct ptop_profile *profile, struct ptop_buffer *args,
                               struct ptop_error *err) {
    const struct writer writer = {sequence, profile, args, err};
    struct level levels[DEEPEST + 1] = {{.rest = event, .number = EVENT_ANNOTATION}};
    args->len = 0;
    TRY(put(&writer, "{"));
    for (size_t depth = 1; depth;) {
        struct level *level = &levels[depth - 1];
        struct ptop_text annotation;
        struct level inner;
        if (depth > DEEPEST || args->len > LONGEST_ARGS ||
            !ptop_protobuf_next_message(&level->rest, level->number, &annotation)) {
            TRY(put(&writer, level->is_array ? "]" : "}"));
            depth--;
            continue;
        }
        TRY((!level->has_members || put(&writer, ",")) &&
            (level->is_array || put_key(&writer, level, annotation)) &&
            put_value(&writer, annotation, level->is_older, &inner));
        level->has_members = true;
        if (inner.number)
            levels[depth++] = inner;
    }
    args->len = levels[0].has_members ? args->len : 0;
    return true;
}
