/* tui/text/marker_text.h: markers and their payloads as people read them. */
#ifndef PTOP_TUI_TEXT_MARKER_TEXT_H
#define PTOP_TUI_TEXT_MARKER_TEXT_H

#include "core/events/marker_list.h"
#include "tui/text/quantity.h"

/* Milliseconds as --range counts them: "1204.250". */
struct quantity marker_start(const struct ptop_profile *profile, const struct ptop_marker *marker);
/* "-" for an instant, and ">4.00 ms" when an end lies outside the recording. */
struct quantity marker_duration(const struct ptop_marker *marker);
/* One of a total's durations: "-" when it has none. */
struct quantity marker_total_time(const struct ptop_marker_total *total, double ns);

/* "#2 GeckoMain": threads often share a name. */
struct thread_label {
    char text[128];
};
struct thread_label marker_thread(const struct ptop_profile *profile, ptop_thread_id thread);

/* In the format that the schema gives. The result borrows the field or `storage`. */
struct ptop_text marker_field_value(const struct ptop_field *field, struct quantity *storage);
/* Appends the start of the payload, for one line: UTF-8 without NULs, and still untrusted. */
bool marker_append_gist(struct ptop_buffer *out, const struct ptop_fields *fields,
                        struct ptop_error *err);

#endif
