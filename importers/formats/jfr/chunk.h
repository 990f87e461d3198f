/* importers/formats/jfr/chunk.h: one chunk of a JFR file. Its metadata says how its events and
 * constants are laid out, so values are found by the names of their fields. */
#ifndef PTOP_IMPORTERS_FORMATS_JFR_CHUNK_H
#define PTOP_IMPORTERS_FORMATS_JFR_CHUNK_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "core/base/text.h"

enum { JFR_HEADER_BYTES = 68, JFR_METADATA_EVENT = 0, JFR_CONSTANTS_EVENT = 1 };

enum jfr_coding { JFR_STRUCT, JFR_BYTE, JFR_VARINT, JFR_FLOAT, JFR_DOUBLE, JFR_STRING };

struct jfr_type {
    uint64_t id;
    struct ptop_text name;
    enum jfr_coding coding;
    uint32_t first_field, fields;
    struct ptop_map constants; /* from a key to the value's offset */
};

struct jfr_field {
    struct ptop_text name;
    uint64_t type_id;
    struct jfr_type *type;
    bool is_constant, is_array;
};

/* Absent if it has no type. Whatever is asked of an absent value is absent, 0 or empty. */
struct jfr_value {
    const struct jfr_type *type;
    uint32_t at;
};

/* After a fault, reading gives zeros and absent values, so a caller checks once an event. */
struct jfr_chunk {
    struct ptop_text bytes; /* borrowed; with the header */
    const char *fault;      /* the first one, or NULL */
    uint32_t fault_at;
    uint64_t steps_left; /* metadata can describe values that take any time to read */

    struct ptop_buffer words; /* the metadata's strings, which the names point into */
    PTOP_ARRAY(struct jfr_type) types;
    PTOP_ARRAY(struct jfr_field) fields;
    struct ptop_map type_of_id; /* to a row plus one */
};

struct jfr_event {
    uint64_t type_id;
    struct jfr_value value;
    uint32_t end;
};

struct jfr_array {
    const struct jfr_field *field;
    uint32_t at, left;
};

/* These return false only for lack of memory. What is wrong with the bytes is a fault. */
bool jfr_read_metadata(struct jfr_chunk *chunk, uint64_t offset, struct ptop_error *err);
bool jfr_index_constants(struct jfr_chunk *chunk, struct ptop_error *err);
/* Appends the string at that offset, as UTF-8. */
bool jfr_read_string(struct jfr_chunk *chunk, uint32_t *at, struct ptop_buffer *out,
                     struct ptop_error *err);
void jfr_chunk_free(struct jfr_chunk *chunk);

void jfr_fault(struct jfr_chunk *chunk, uint32_t at, const char *what);
/* Accounts for work. False after a fault. */
bool jfr_spend(struct jfr_chunk *chunk, uint32_t at, uint64_t steps);
uint64_t jfr_varint(struct jfr_chunk *chunk, uint32_t *at);
/* A number of things that each take a byte or more. */
uint32_t jfr_count(struct jfr_chunk *chunk, uint32_t *at);
/* NULL if the metadata has none. */
struct jfr_type *jfr_find_type(const struct jfr_chunk *chunk, uint64_t id);

/* Moves to the event at event->end, which is JFR_HEADER_BYTES for the first. */
bool jfr_next_event(struct jfr_chunk *chunk, struct jfr_event *event);
/* A reference to a constant is followed. */
struct jfr_value jfr_get(struct jfr_chunk *chunk, struct jfr_value of, const char *name);
int64_t jfr_integer(struct jfr_chunk *chunk, struct jfr_value of, const char *name);
/* The string that the value is, or that it wraps as a symbol does. */
struct jfr_value jfr_as_string(struct jfr_chunk *chunk, struct jfr_value value);
struct jfr_array jfr_get_array(struct jfr_chunk *chunk, struct jfr_value of, const char *name);
bool jfr_next_item(struct jfr_chunk *chunk, struct jfr_array *array, struct jfr_value *out);

#endif
