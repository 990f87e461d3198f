#include "core/model/builder.h"

#include <stdio.h>

/* Rows are hashed and compared as bytes, which padding would spoil. */
_Static_assert(sizeof(struct ptop_library) == 20, "no padding");
_Static_assert(sizeof(struct ptop_function) == 28, "no padding");
_Static_assert(sizeof(struct ptop_label) == 20, "no padding");
_Static_assert(sizeof(struct ptop_location) == 24, "no padding");

/* `rows` has room for one more. */
static bool intern_row(struct ptop_index *index, void *rows, uint32_t *len, const void *row,
                       size_t size, uint32_t *out, struct ptop_error *err) {
    struct ptop_probe probe = {ptop_hash_bytes(row, size), 0};
    while (ptop_index_next(index, &probe, out))
        if (memcmp((char *)rows + *out * size, row, size) == 0)
            return true;
    TRY(ptop_index_add(index, probe.hash, *len, err));
    *out = (*len)++;
    memcpy((char *)rows + *out * size, row, size);
    return true;
}

#define INTERN_ROW(index, table, row, out, err)            \
    (PTOP_RESERVE(table, (size_t)(table)->len + 1, err) && \
     intern_row(index, (table)->at, &(table)->len, row, sizeof *(row), &(out)->i, err))

bool ptop_intern_string(struct ptop_profile *profile, struct ptop_text text, ptop_string_id *out,
                        struct ptop_error *err) {
    return ptop_strings_intern(&profile->strings, text, out, err);
}

bool ptop_intern_category(struct ptop_profile *profile, struct ptop_category category,
                          ptop_category_id *out, struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&profile->category_index, category.name.i, err);
    TRY(row);
    if (!*row) {
        if (profile->categories.len > UINT16_MAX)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 65,535 categories",
                             "Record the capture with fewer categories.",
                             "the capture has too many categories");
        TRY(PTOP_PUSH(&profile->categories, err, category));
        *row = profile->categories.len - 1;
    }
    out->i = (uint16_t)*row;
    return true;
}

bool ptop_intern_library(struct ptop_profile *profile, const struct ptop_library *library,
                         ptop_library_id *out, struct ptop_error *err) {
    const struct ptop_library copy = *library; /* it may be a row of the table that grows */
    return INTERN_ROW(&profile->library_index, &profile->libraries, &copy, out, err);
}

bool ptop_intern_resource(struct ptop_profile *profile, ptop_string_id name,
                          enum ptop_resource_type type, ptop_resource_id *out,
                          struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&profile->resource_index, ptop_pair(name.i, type), err);
    TRY(row);
    if (!*row) {
        const uint32_t script = PTOP_FUNCTION_JS | PTOP_FUNCTION_RELEVANT_FOR_JS;
        const struct ptop_function stand_in = {.name = name,
                                               .resource = {profile->resources.len},
                                               .flags = PTOP_FUNCTION_STAND_IN |
                                                        (type >= PTOP_RESOURCE_ADDON ? script : 0)};
        struct ptop_resource resource = {.name = name, .type = type};
        TRY(PTOP_RESERVE(&profile->resources, (size_t)profile->resources.len + 1, err));
        TRY(ptop_intern_function(profile, &stand_in, &resource.stand_in, err));
        *row = profile->resources.len++;
        profile->resources.at[*row] = resource;
    }
    out->i = *row;
    return true;
}

bool ptop_intern_function(struct ptop_profile *profile, const struct ptop_function *function,
                          ptop_function_id *out, struct ptop_error *err) {
    const struct ptop_function copy = *function;
    const uint32_t fresh = profile->functions.len;
    TRY(PTOP_RESERVE(&profile->previous_of_name, (size_t)fresh + 1, err));
    uint32_t *last = ptop_map_slot(&profile->last_of_name, copy.name.i, err);
    TRY(last && INTERN_ROW(&profile->function_index, &profile->functions, &copy, out, err));
    if (out->i == fresh) {
        profile->previous_of_name.at[profile->previous_of_name.len++].i = *last;
        *last = fresh;
    }
    return true;
}

bool ptop_intern_location(struct ptop_profile *profile, const struct ptop_location *location,
                          ptop_location_id *out, struct ptop_error *err) {
    const struct ptop_location copy = *location;
    return INTERN_ROW(&profile->location_index, &profile->locations, &copy, out, err);
}

bool ptop_intern_label(struct ptop_profile *profile, const struct ptop_label *label,
                       ptop_labels_id *out, struct ptop_error *err) {
    const struct ptop_label copy = *label;
    return INTERN_ROW(&profile->label_index, &profile->labels, &copy, out, err);
}

static bool ensure_default_category(struct ptop_profile *profile, struct ptop_error *err) {
    struct ptop_category other = {.color = PTOP_COLOR_GREY};
    return profile->default_category.i ||
           (ptop_intern_string(profile, ptop_text_of("Other"), &other.name, err) &&
            ptop_intern_category(profile, other, &profile->default_category, err));
}

bool ptop_add_stack(struct ptop_profile *profile, ptop_stack_id parent, ptop_location_id location,
                    ptop_stack_id *out, struct ptop_error *err) {
    struct ptop_stacks *stacks = &profile->stacks;
    TRY(PTOP_TABLE_RESERVE(stacks, (size_t)stacks->len + 1, err, PTOP_COLUMN(stacks->parent),
                           PTOP_COLUMN(stacks->location), PTOP_COLUMN(stacks->category),
                           PTOP_OPTIONAL_COLUMN(stacks->labels)));
    ptop_category_id category = profile->locations.at[location.i].category;
    if (!category.i)
        category = stacks->category[parent.i];
    if (!category.i) {
        TRY(ensure_default_category(profile, err));
        category = profile->default_category;
    }
    out->i = stacks->len++;
    stacks->parent[out->i] = parent;
    stacks->location[out->i] = location;
    stacks->category[out->i] = category;
    if (stacks->labels)
        stacks->labels[out->i].i = 0;
    return true;
}

bool ptop_intern_stack(struct ptop_profile *profile, ptop_stack_id parent,
                       ptop_location_id location, ptop_stack_id *out, struct ptop_error *err) {
    /* Most stacks come right after their parent, and are found there without the index. That keeps
     * the index small, and saves a miss of the processor's cache for each frame. */
    const struct ptop_stacks *stacks = &profile->stacks;
    const ptop_stack_id next = {parent.i + 1};
    if (next.i == stacks->len)
        return ptop_add_stack(profile, parent, location, out, err);
    if (stacks->parent[next.i].i == parent.i && stacks->location[next.i].i == location.i &&
        !ptop_stack_labels(profile, next).i) {
        *out = next;
        return true;
    }
    uint32_t *row = ptop_map_slot(&profile->stack_index, ptop_pair(parent.i, location.i), err);
    TRY(row);
    out->i = *row;
    TRY(out->i || ptop_add_stack(profile, parent, location, out, err));
    *row = out->i;
    return true;
}

bool ptop_intern_measure(struct ptop_profile *profile, const char *name,
                         struct ptop_measure measure, ptop_measure_id *out,
                         struct ptop_error *err) {
    TRY(ptop_intern_string(profile, ptop_text_of(name), &measure.name, err));
    for (out->i = 0; out->i < profile->measures.len; out->i++)
        if (profile->measures.at[out->i].name.i == measure.name.i)
            return true;
    return PTOP_PUSH(&profile->measures, err, measure);
}

bool ptop_add_thread(struct ptop_profile *profile, ptop_thread_id *out, struct ptop_error *err) {
    out->i = profile->threads.len;
    return PTOP_PUSH(&profile->threads, err, (struct ptop_thread){.payload_strings = PTOP_NO_ROW});
}

bool ptop_intern_series(struct ptop_profile *profile, ptop_thread_id thread,
                        ptop_measure_id measure, struct ptop_series **out, struct ptop_error *err) {
    struct ptop_thread *owner = &profile->threads.at[thread.i];
    uint32_t i = 0;
    while (i < owner->series.len && owner->series.at[i].measure.i != measure.i)
        i++;
    if (i == owner->series.len)
        TRY(PTOP_PUSH(&owner->series, err, (struct ptop_series){.measure = measure}));
    *out = &owner->series.at[i];
    return true;
}

bool ptop_add_payload(struct ptop_profile *profile, struct ptop_text json, ptop_payload_id *out,
                      struct ptop_error *err) {
    out->i = profile->payloads.len;
    TRY(ptop_buffer_reserve(&profile->payloads, json.len + 1, err));
    TRY(ptop_buffer_append(&profile->payloads, json, err));
    profile->payloads.len++; /* the NUL stays */
    return true;
}

bool ptop_add_text_payload(struct ptop_profile *profile, const char *type, const char *key,
                           struct ptop_text text, ptop_payload_id *out, struct ptop_error *err) {
    struct ptop_buffer json = {0};
    const bool ok = ptop_buffer_printf(&json, err, "{\"type\":\"%s\",\"%s\":", type, key) &&
                    ptop_buffer_append_json(&json, text, err) &&
                    ptop_buffer_append(&json, ptop_text_of("}"), err) &&
                    ptop_add_payload(profile, ptop_buffer_text(&json), out, err);
    ptop_buffer_free(&json);
    return ok;
}

bool ptop_declare_field(struct ptop_profile *profile, const char *type, const char *key,
                        const char *label, struct ptop_error *err) {
    struct ptop_field_schema field = {0};
    return ptop_intern_string(profile, ptop_text_of(type), &field.payload_type, err) &&
           ptop_intern_string(profile, ptop_text_of(key), &field.key, err) &&
           ptop_intern_string(profile, ptop_text_of(label), &field.label, err) &&
           PTOP_PUSH(&profile->field_schemas, err, field);
}

bool ptop_counter_add(struct ptop_counter *counter, int64_t time, double value,
                      struct ptop_error *err) {
    TRY(PTOP_TABLE_RESERVE(counter, (size_t)counter->len + 1, err, PTOP_COLUMN(counter->time),
                           PTOP_COLUMN(counter->value)));
    counter->time[counter->len] = time;
    counter->value[counter->len++] = value;
    return true;
}

bool ptop_add_fact(struct ptop_profile *profile, const char *label, struct ptop_text value,
                   struct ptop_error *err) {
    struct ptop_fact fact;
    return value.len == 0 || (ptop_intern_string(profile, ptop_text_of(label), &fact.label, err) &&
                              ptop_intern_string(profile, value, &fact.value, err) &&
                              PTOP_PUSH(&profile->facts, err, fact));
}

bool ptop_add_warning(struct ptop_profile *profile, struct ptop_error *err, const char *format,
                      ...) {
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ptop_string_id id;
    return ptop_intern_string(profile, ptop_text_of(text), &id, err) &&
           PTOP_PUSH(&profile->warnings, err, id);
}

void ptop_profile_publish(struct ptop_profile *profile) {
    const bool keeps_start = profile->trimmed.events != 0;
    uint64_t events = 0;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[t];
        for (uint32_t s = 0; s < thread->series.len; s++) {
            struct ptop_range extent = {0};
            if (!ptop_series_extent(&thread->series.at[s], &extent))
                continue;
            profile->extent =
                events || keeps_start ? ptop_range_cover(profile->extent, extent) : extent;
            events += thread->series.at[s].len;
        }
    }
    if (!ptop_has_phases(profile))
        profile->completeness.retained = events;
    ptop_link_processes(profile);
    profile->generation++;
}
