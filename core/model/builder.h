/* core/model/builder.h: adding to a profile. An "intern" function returns the equal row if there is
 * one. Ids passed in must be the profile's own: importers check a file's indexes first. */
#ifndef PTOP_CORE_MODEL_BUILDER_H
#define PTOP_CORE_MODEL_BUILDER_H

#include "core/model/profile.h"

bool ptop_intern_string(struct ptop_profile *profile, struct ptop_text text, ptop_string_id *out,
                        struct ptop_error *err);
/* By name; the first colour given stays. */
bool ptop_intern_category(struct ptop_profile *profile, struct ptop_category category,
                          ptop_category_id *out, struct ptop_error *err);
bool ptop_intern_library(struct ptop_profile *profile, const struct ptop_library *library,
                         ptop_library_id *out, struct ptop_error *err);
bool ptop_intern_resource(struct ptop_profile *profile, ptop_string_id name,
                          enum ptop_resource_type type, ptop_resource_id *out,
                          struct ptop_error *err);
bool ptop_intern_function(struct ptop_profile *profile, const struct ptop_function *function,
                          ptop_function_id *out, struct ptop_error *err);
bool ptop_intern_location(struct ptop_profile *profile, const struct ptop_location *location,
                          ptop_location_id *out, struct ptop_error *err);
bool ptop_intern_stack(struct ptop_profile *profile, ptop_stack_id parent,
                       ptop_location_id location, ptop_stack_id *out, struct ptop_error *err);
/* Without the look-up, for a file whose stacks are a table already. Equal rows do no harm. */
bool ptop_add_stack(struct ptop_profile *profile, ptop_stack_id parent, ptop_location_id location,
                    ptop_stack_id *out, struct ptop_error *err);

/* By name; `measure.name` is ignored. */
bool ptop_intern_measure(struct ptop_profile *profile, const char *name,
                         struct ptop_measure measure, ptop_measure_id *out, struct ptop_error *err);
bool ptop_add_thread(struct ptop_profile *profile, ptop_thread_id *out, struct ptop_error *err);
/* *out is valid until the thread gets another series. */
bool ptop_intern_series(struct ptop_profile *profile, ptop_thread_id thread,
                        ptop_measure_id measure, struct ptop_series **out, struct ptop_error *err);

/* `json` is one object. Also set the profile's parse_payload. */
bool ptop_add_payload(struct ptop_profile *profile, struct ptop_text json, ptop_payload_id *out,
                      struct ptop_error *err);
/* A payload of that type with one field, and that field's entry in the type's schema. */
bool ptop_add_text_payload(struct ptop_profile *profile, const char *type, const char *key,
                           struct ptop_text text, ptop_payload_id *out, struct ptop_error *err);
bool ptop_declare_field(struct ptop_profile *profile, const char *type, const char *key,
                        const char *label, struct ptop_error *err);
bool ptop_counter_add(struct ptop_counter *counter, int64_t time, double value,
                      struct ptop_error *err);

/* A fact with an empty value is left out. */
bool ptop_add_fact(struct ptop_profile *profile, const char *label, struct ptop_text value,
                   struct ptop_error *err);
bool ptop_add_warning(struct ptop_profile *profile, struct ptop_error *err, const char *format, ...)
    PTOP_PRINTF(3, 4);

/* Call after adding and before any query: it updates the extent and the generation, and counts
 * the retained events of a capture that has no phase records. */
void ptop_profile_publish(struct ptop_profile *profile);

#endif
