/* importers/json/scalar.h: values that one writer gives as numbers and another as strings.
 * Needs libc only. */
#ifndef PTOP_IMPORTERS_JSON_SCALAR_H
#define PTOP_IMPORTERS_JSON_SCALAR_H

#include "core/profile.h"
#include "importers/json/scanner.h"

/* A string's contents or a number's spelling. Any other value is skipped, and gives "". */
bool ptop_json_scalar(struct ptop_json *json, struct ptop_text *out);
/* The same, as a string of the profile. It is quickest when *id has that text already. */
bool ptop_json_intern(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *id);
/* A line or a column that counts from `first`, as one that counts from 1; else 0. */
bool ptop_json_position(struct ptop_json *json, int first, uint32_t *out);

/* The decimal number times 10 to the `exponent`, to the nearest integer, with no detour through a
 * double. False for other text, and when the result does not fit. */
bool ptop_scalar_scale(struct ptop_text text, int exponent, int64_t *out);
/* False unless the text is a finite number. */
bool ptop_scalar_number(struct ptop_text text, double *out);
/* Stands for an id that need not be kept. Never 0. */
uint64_t ptop_scalar_key(struct ptop_text text);

#endif
