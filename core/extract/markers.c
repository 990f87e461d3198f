/* Markers, with their payloads and the strings that those refer to. */
#include "core/extract/arguments.h"
#include "core/extract/job.h"
#include "core/model/builder.h"

static bool copy_payload(struct extract_job *job, ptop_payload_id *id) {
    if (!id->i)
        return true;
    const struct ptop_text json = ptop_text_of(job->from->payloads.at + id->i);
    if (!job->copy.omits_arguments)
        return ptop_add_payload(job->into, json, id, job->err);
    job->copy.payload.len = 0;
    TRY(ptop_payload_without_arguments(json, &job->copy.payload, job->err));
    job->copy.had_arguments |= job->copy.payload.len < json.len;
    return ptop_add_payload(job->into, ptop_buffer_text(&job->copy.payload), id, job->err);
}

static bool copy_list_entry(struct extract_job *job, uint32_t list, uint32_t entry,
                            struct ptop_thread *copy) {
    uint32_t *row_plus_one = ptop_map_slot(&job->payload_lists, list, job->err);
    TRY(row_plus_one);
    TRY(*row_plus_one ||
        PTOP_PUSH(&job->into->payload_strings, job->err, (struct ptop_string_list){0}));
    *row_plus_one = *row_plus_one ? *row_plus_one : job->into->payload_strings.len;
    copy->payload_strings = *row_plus_one - 1;
    struct ptop_string_list *strings = &job->into->payload_strings.at[copy->payload_strings];
    while (strings->len <= entry)
        TRY(PTOP_PUSH(strings, job->err, (ptop_string_id){0}));
    strings->at[entry] = job->from->payload_strings.at[list].at[entry];
    return ptop_row_copier_string(&job->copy, &strings->at[entry]);
}

/* A list holds all the strings of a file. Those that a query left out must not come along. */
static bool copy_strings_in_use(struct extract_job *job, const struct ptop_thread *thread,
                                const struct ptop_marker *marker, struct ptop_fields *fields,
                                struct ptop_thread *copy) {
    if (thread->payload_strings == PTOP_NO_ROW)
        return true;
    const uint32_t count = job->from->payload_strings.at[thread->payload_strings].len;
    struct ptop_marker half = *marker;
    const ptop_payload_id payloads[] = {marker->payload, marker->closing_payload};
    half.closing_payload.i = 0;
    for (size_t p = 0; p < PTOP_COUNT(payloads); p++) {
        half.payload = payloads[p];
        TRY(ptop_marker_read_fields(job->from, thread, &half, fields, job->err));
        for (uint32_t i = 0; i < fields->list.len; i++) {
            const struct ptop_field *field = &fields->list.at[i];
            /* A screenshot's is in no schema. */
            const bool is_index = field->format == PTOP_FIELD_STRING_INDEX ||
                                  (field->is_number && ptop_text_is(field->key, "url"));
            if (is_index && field->number >= 0 && field->number < count)
                TRY(copy_list_entry(job, thread->payload_strings, (uint32_t)field->number, copy));
        }
    }
    return true;
}

bool extract_markers(struct extract_job *job, const struct ptop_thread *thread,
                     struct ptop_thread *copy) {
    struct ptop_fields fields = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < thread->markers.len; i++) {
        struct ptop_marker marker = thread->markers.at[i];
        if (!ptop_scope_touches(&job->scope, marker.time))
            continue;
        marker.time = extract_shift(job, marker.time);
        ok = copy_strings_in_use(job, thread, &marker, &fields, copy) &&
             ptop_row_copier_name(&job->copy, &marker.name, ptop_name_without_arguments) &&
             ptop_row_copier_category(&job->copy, &marker.category) &&
             copy_payload(job, &marker.payload) && copy_payload(job, &marker.closing_payload) &&
             PTOP_PUSH(&copy->markers, job->err, marker);
    }
    ptop_fields_free(&fields);
    return ok;
}

bool extract_field_schemas(struct extract_job *job) {
    struct ptop_profile *into = job->into;
    struct ptop_map known = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < into->field_schemas.len; i++) {
        const struct ptop_field_schema *field = &into->field_schemas.at[i];
        uint32_t *slot =
            ptop_map_slot(&known, ptop_pair(field->payload_type.i, field->key.i), job->err);
        if ((ok = slot != NULL))
            *slot = true;
    }
    for (uint32_t i = 0; ok && i < job->from->field_schemas.len; i++) {
        struct ptop_field_schema field = job->from->field_schemas.at[i];
        ok = ptop_row_copier_string(&job->copy, &field.payload_type) &&
             ptop_row_copier_string(&job->copy, &field.key) &&
             ptop_row_copier_string(&job->copy, &field.label) &&
             (ptop_map_get(&known, ptop_pair(field.payload_type.i, field.key.i)) ||
              PTOP_PUSH(&into->field_schemas, job->err, field));
    }
    ptop_map_free(&known);
    return ok;
}
