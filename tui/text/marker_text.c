#include "tui/text/marker_text.h"

#include <stdio.h>

#include "core/base/utf8.h"

struct quantity marker_start(const struct ptop_profile *profile, const struct ptop_marker *marker) {
    struct quantity out;
    const int64_t start = ptop_time_subtract(marker->time.start, profile->extent.start);
    snprintf(out.text, sizeof out.text, "%.3f", (double)start / PTOP_NS_PER_MS);
    return out;
}

struct quantity marker_duration(const struct ptop_marker *marker) {
    struct quantity out = {"-"};
    if (marker->kind != PTOP_MARKER_INSTANT)
        snprintf(out.text, sizeof out.text, "%s%.30s",
                 marker->kind == PTOP_MARKER_UNBOUNDED ? ">" : "",
                 quantity_time((double)ptop_range_length(marker->time)).text);
    return out;
}

struct quantity marker_total_time(const struct ptop_marker_total *total, double ns) {
    return total->timed ? quantity_time(ns) : (struct quantity){"-"};
}

struct thread_label marker_thread(const struct ptop_profile *profile, ptop_thread_id thread) {
    struct thread_label out;
    snprintf(out.text, sizeof out.text, "#%u %.100s", thread.i,
             ptop_string(profile, profile->threads.at[thread.i].name));
    return out;
}

struct ptop_text marker_field_value(const struct ptop_field *field, struct quantity *storage) {
    switch (field->is_number ? field->format : PTOP_FIELD_PLAIN) {
    case PTOP_FIELD_SECONDS:
        *storage = quantity_time(field->number * PTOP_NS_PER_S);
        break;
    case PTOP_FIELD_MILLISECONDS:
        *storage = quantity_time(field->number * PTOP_NS_PER_MS);
        break;
    case PTOP_FIELD_MICROSECONDS:
        *storage = quantity_time(field->number * PTOP_NS_PER_US);
        break;
    case PTOP_FIELD_NANOSECONDS:
        *storage = quantity_time(field->number);
        break;
    case PTOP_FIELD_BYTES:
        *storage = quantity_bytes(field->number);
        break;
    case PTOP_FIELD_FRACTION:
        snprintf(storage->text, sizeof storage->text, "%.4g%%", 100 * field->number);
        break;
    case PTOP_FIELD_PLAIN:
    case PTOP_FIELD_STRING_INDEX:
        return field->text;
    }
    return ptop_text_of(storage->text);
}

static bool is_structure(struct ptop_text text) {
    return ptop_text_strip_prefix(&text, "{\"") || ptop_text_strip_prefix(&text, "[{");
}

/* Text speaks for itself, and a number or a truth value needs its label. */
static bool needs_label(const struct ptop_field *field) {
    return field->is_number || ptop_text_is(field->text, "true") ||
           ptop_text_is(field->text, "false");
}

bool marker_append_gist(struct ptop_buffer *out, const struct ptop_fields *fields,
                        struct ptop_error *err) {
    enum { LONGEST = 400 };
    const size_t start = out->len;
    for (uint32_t i = 0; i < fields->list.len && out->len - start < LONGEST; i++) {
        const struct ptop_field *field = &fields->list.at[i];
        if (field->in_schema != fields->list.at[0].in_schema)
            break;
        struct quantity storage;
        const struct ptop_text value = marker_field_value(field, &storage);
        if (value.len == 0 || is_structure(value))
            continue;
        if (out->len > start)
            TRY(ptop_buffer_append(out, ptop_text_of(", "), err));
        if (needs_label(field))
            TRY(ptop_utf8_repair(out, field->label, err) &&
                ptop_buffer_append(out, ptop_text_of(" "), err));
        TRY(ptop_utf8_repair(out, ptop_text_slice(value, 0, PTOP_MIN(value.len, LONGEST)), err));
    }
    return true;
}
