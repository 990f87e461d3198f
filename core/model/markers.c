#include "core/model/markers.h"

#include <stdlib.h>

#include "core/model/profile.h"

static struct ptop_text payload_text(const struct ptop_profile *profile, ptop_payload_id id) {
    return ptop_text_of(id.i ? profile->payloads.at + id.i : "");
}

static struct ptop_field *find_field(struct ptop_fields *fields, struct ptop_text key) {
    for (uint32_t i = 0; i < fields->list.len; i++)
        if (ptop_text_equal(fields->list.at[i].key, key))
            return &fields->list.at[i];
    return NULL;
}

static bool keep(struct ptop_buffer *bytes, struct ptop_text *text, struct ptop_error *err) {
    TRY(ptop_buffer_append(bytes, *text, err));
    text->at = bytes->at + bytes->len - text->len;
    return true;
}

static bool add_member(void *context, struct ptop_text key, struct ptop_text text,
                       const double *number, struct ptop_error *err) {
    enum { MOST_FIELDS = 256 }; /* bounds the search for a repeated key */
    struct ptop_fields *fields = context;
    TRY(keep(&fields->bytes, &key, err) && keep(&fields->bytes, &text, err));
    if (ptop_text_is(key, "type")) {
        fields->type = text;
        return true;
    }
    const struct ptop_field field = {.key = key,
                                     .label = key,
                                     .text = text,
                                     .is_number = number != NULL,
                                     .number = number ? *number : 0};
    struct ptop_field *earlier = find_field(fields, key);
    if (earlier)
        *earlier = field;
    return earlier || fields->list.len == MOST_FIELDS || PTOP_PUSH(&fields->list, err, field);
}

static void look_up_string(const struct ptop_profile *profile, const struct ptop_thread *thread,
                           struct ptop_field *field) {
    if (!field->is_number || thread->payload_strings == PTOP_NO_ROW)
        return;
    const struct ptop_string_list *strings = &profile->payload_strings.at[thread->payload_strings];
    if (field->number >= 0 && field->number < strings->len) {
        field->text = ptop_string_text(profile, strings->at[(uint32_t)field->number]);
        field->is_number = false;
    }
}

static void apply_schema(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         struct ptop_fields *fields) {
    enum { MOST_ENTRIES = 4096 }; /* bounds the search, which each marker repeats */
    ptop_string_id type;
    if (!ptop_strings_find(&profile->strings, fields->type, &type))
        return;
    struct ptop_field *next_place = fields->list.at;
    for (uint32_t i = 0; i < PTOP_MIN(profile->field_schemas.len, MOST_ENTRIES); i++) {
        const struct ptop_field_schema *schema = &profile->field_schemas.at[i];
        if (schema->payload_type.i != type.i)
            continue;
        struct ptop_field *found = find_field(fields, ptop_string_text(profile, schema->key));
        if (!found || found->in_schema)
            continue;
        struct ptop_field field = *found;
        field.in_schema = true;
        field.format = schema->format;
        if (schema->label.i)
            field.label = ptop_string_text(profile, schema->label);
        if (field.format == PTOP_FIELD_STRING_INDEX)
            look_up_string(profile, thread, &field);
        memmove(next_place + 1, next_place, (size_t)(found - next_place) * sizeof field);
        *next_place++ = field;
    }
}

bool ptop_marker_read_fields(const struct ptop_profile *profile, const struct ptop_thread *thread,
                             const struct ptop_marker *marker, struct ptop_fields *fields,
                             struct ptop_error *err) {
    const struct ptop_text payloads[] = {payload_text(profile, marker->payload),
                                         payload_text(profile, marker->closing_payload)};
    fields->list.len = 0;
    fields->bytes.len = 0;
    fields->type = ptop_text_of("");
    /* Decoded text is never longer than its JSON, so the bytes will not move under the fields. */
    TRY(ptop_buffer_reserve(&fields->bytes, payloads[0].len + payloads[1].len, err));
    for (size_t i = 0; i < PTOP_COUNT(payloads); i++)
        if (payloads[i].len)
            TRY(profile->parse_payload(payloads[i], add_member, fields, err));
    if (fields->list.len)
        apply_schema(profile, thread, fields);
    return true;
}

void ptop_fields_free(struct ptop_fields *fields) {
    free(fields->list.at);
    ptop_buffer_free(&fields->bytes);
    *fields = (struct ptop_fields){0};
}
