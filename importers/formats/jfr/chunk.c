#include "importers/formats/jfr/chunk.h"

#include <stdlib.h>

#include "core/base/utf8.h"

enum { DEEPEST_VALUE = 32 };
enum string_form {
    NULL_STRING,
    EMPTY_STRING,
    POOLED_STRING,
    UTF8_STRING,
    UTF16_STRING,
    LATIN1_STRING
};

void jfr_chunk_free(struct jfr_chunk *chunk) {
    for (uint32_t i = 0; i < chunk->types.len; i++)
        ptop_map_free(&chunk->types.at[i].constants);
    free(chunk->types.at);
    free(chunk->fields.at);
    ptop_map_free(&chunk->type_of_id);
    ptop_buffer_free(&chunk->words);
}

void jfr_fault(struct jfr_chunk *chunk, uint32_t at, const char *what) {
    if (chunk->fault)
        return;
    chunk->fault = what;
    chunk->fault_at = at;
}

bool jfr_spend(struct jfr_chunk *chunk, uint32_t at, uint64_t steps) {
    if (steps > chunk->steps_left)
        jfr_fault(chunk, at, "the values take too many steps to read for the size of their chunk");
    else
        chunk->steps_left -= steps;
    return !chunk->fault;
}

static bool has_bytes(struct jfr_chunk *chunk, uint32_t at, uint64_t count) {
    if (count > chunk->bytes.len - at)
        jfr_fault(chunk, at, "a value runs past the end of its chunk");
    return !chunk->fault;
}

static uint8_t take_byte(struct jfr_chunk *chunk, uint32_t *at) {
    return has_bytes(chunk, *at, 1) ? (uint8_t)chunk->bytes.at[(*at)++] : 0;
}

/* Unlike in LEB128, the ninth byte is the last, and all its bits count. */
uint64_t jfr_varint(struct jfr_chunk *chunk, uint32_t *at) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        const uint8_t byte = take_byte(chunk, at);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | (uint64_t)take_byte(chunk, at) << 56;
}

uint32_t jfr_count(struct jfr_chunk *chunk, uint32_t *at) {
    const uint64_t count = jfr_varint(chunk, at);
    return has_bytes(chunk, *at, count) ? (uint32_t)count : 0;
}

struct jfr_type *jfr_find_type(const struct jfr_chunk *chunk, uint64_t id) {
    const uint32_t row = ptop_map_get(&chunk->type_of_id, id);
    return row ? &chunk->types.at[row - 1] : NULL;
}

static void skip_string(struct jfr_chunk *chunk, uint32_t *at) {
    const uint8_t form = take_byte(chunk, at);
    if (form == POOLED_STRING)
        jfr_varint(chunk, at);
    else if (form > LATIN1_STRING)
        jfr_fault(chunk, *at - 1, "a string has an unknown encoding");
    if (form < UTF8_STRING)
        return;
    uint32_t len = jfr_count(chunk, at);
    if (form != UTF16_STRING)
        *at += len;
    else if (jfr_spend(chunk, *at, len))
        while (len--)
            jfr_varint(chunk, at);
}

static void skip_plain(struct jfr_chunk *chunk, enum jfr_coding coding, uint32_t *at) {
    const uint32_t size = coding == JFR_BYTE ? 1 : coding == JFR_FLOAT ? 4 : 8;
    if (coding == JFR_VARINT)
        jfr_varint(chunk, at);
    else if (coding == JFR_STRING)
        skip_string(chunk, at);
    else if (has_bytes(chunk, *at, size))
        *at += size;
}

/* Skips that many items of the field. */
static void skip_items(struct jfr_chunk *chunk, const struct jfr_field *field, uint32_t items,
                       uint32_t *at) {
    struct level {
        const struct jfr_field *field;
        uint32_t items, next_member;
    } levels[DEEPEST_VALUE];
    levels[0] = (struct level){field, items, 0};
    for (uint32_t depth = 1; depth && jfr_spend(chunk, *at, 1);) {
        struct level *top = &levels[depth - 1];
        const struct jfr_type *type = top->field->type;
        if (!top->items) {
            depth--;
        } else if (top->field->is_constant || type->coding != JFR_STRUCT) {
            skip_plain(chunk, top->field->is_constant ? JFR_VARINT : type->coding, at);
            top->items--;
        } else if (top->next_member == type->fields) {
            top->next_member = 0;
            top->items--;
        } else if (depth == DEEPEST_VALUE) {
            jfr_fault(chunk, *at, "a value is nested more than 32 levels deep");
        } else {
            const struct jfr_field *member =
                &chunk->fields.at[type->first_field + top->next_member++];
            levels[depth++] =
                (struct level){member, member->is_array ? jfr_count(chunk, at) : 1, 0};
        }
    }
}

bool jfr_next_event(struct jfr_chunk *chunk, struct jfr_event *event) {
    const uint32_t start = event->end;
    TRY(start < chunk->bytes.len);
    uint32_t at = start;
    const uint64_t size = jfr_varint(chunk, &at);
    event->type_id = jfr_varint(chunk, &at);
    if (size < at - start || size > chunk->bytes.len - start)
        jfr_fault(chunk, start, "an event has an impossible size");
    event->end = start + (uint32_t)size;
    const bool is_ordinary = event->type_id > JFR_CONSTANTS_EVENT;
    event->value =
        (struct jfr_value){is_ordinary ? jfr_find_type(chunk, event->type_id) : NULL, at};
    return !chunk->fault;
}

static bool index_pool(struct jfr_chunk *chunk, uint32_t *at, struct ptop_error *err) {
    const struct jfr_field item = {.type = jfr_find_type(chunk, jfr_varint(chunk, at))};
    uint32_t left = jfr_count(chunk, at);
    if (left && !item.type) {
        jfr_fault(chunk, *at, "constants have a type that the metadata lacks");
        return true;
    }
    for (; left && !chunk->fault; left--) {
        uint32_t *offset = ptop_map_slot(&item.type->constants, jfr_varint(chunk, at), err);
        TRY(offset);
        if (!*offset)
            *offset = *at;
        skip_items(chunk, &item, 1, at);
    }
    return true;
}

bool jfr_index_constants(struct jfr_chunk *chunk, struct ptop_error *err) {
    for (struct jfr_event event = {.end = JFR_HEADER_BYTES}; jfr_next_event(chunk, &event);) {
        if (event.type_id != JFR_CONSTANTS_EVENT)
            continue;
        uint32_t at = event.value.at;
        for (int i = 0; i < 3; i++) /* its time, its duration, and the way to the one before */
            jfr_varint(chunk, &at);
        take_byte(chunk, &at); /* why it was written */
        for (uint32_t pools = jfr_count(chunk, &at); pools && jfr_spend(chunk, at, 1); pools--)
            TRY(index_pool(chunk, &at, err));
        if (at > event.end)
            jfr_fault(chunk, event.value.at, "constants run past the end of their event");
    }
    return true;
}

static const struct jfr_field *find_field(struct jfr_chunk *chunk, struct jfr_value of,
                                          const char *name, uint32_t *at) {
    const struct ptop_text wanted = ptop_text_of(name);
    *at = of.at;
    for (uint32_t i = 0; of.type && i < of.type->fields && !chunk->fault; i++) {
        const struct jfr_field *field = &chunk->fields.at[of.type->first_field + i];
        if (ptop_text_equal(field->name, wanted))
            return field;
        skip_items(chunk, field, field->is_array ? jfr_count(chunk, at) : 1, at);
    }
    return NULL;
}

static struct jfr_value constant_at(struct jfr_chunk *chunk, const struct jfr_type *type,
                                    uint32_t at) {
    const uint32_t offset = ptop_map_get(&type->constants, jfr_varint(chunk, &at));
    return (struct jfr_value){offset ? type : NULL, offset};
}

static struct jfr_value value_at(struct jfr_chunk *chunk, const struct jfr_field *field,
                                 uint32_t at) {
    return field->is_constant ? constant_at(chunk, field->type, at)
                              : (struct jfr_value){field->type, at};
}

struct jfr_value jfr_get(struct jfr_chunk *chunk, struct jfr_value of, const char *name) {
    uint32_t at;
    const struct jfr_field *field = find_field(chunk, of, name, &at);
    return field && !field->is_array ? value_at(chunk, field, at) : (struct jfr_value){0};
}

int64_t jfr_integer(struct jfr_chunk *chunk, struct jfr_value of, const char *name) {
    struct jfr_value value = jfr_get(chunk, of, name);
    const enum jfr_coding coding = value.type ? value.type->coding : JFR_STRUCT;
    return coding == JFR_VARINT ? (int64_t)jfr_varint(chunk, &value.at)
           : coding == JFR_BYTE ? take_byte(chunk, &value.at)
                                : 0;
}

struct jfr_array jfr_get_array(struct jfr_chunk *chunk, struct jfr_value of, const char *name) {
    struct jfr_array array = {0};
    array.field = find_field(chunk, of, name, &array.at);
    if (array.field && array.field->is_array)
        array.left = jfr_count(chunk, &array.at);
    return array;
}

bool jfr_next_item(struct jfr_chunk *chunk, struct jfr_array *array, struct jfr_value *out) {
    TRY(array->left);
    array->left--;
    *out = value_at(chunk, array->field, array->at);
    skip_items(chunk, array->field, 1, &array->at);
    return !chunk->fault;
}

struct jfr_value jfr_as_string(struct jfr_chunk *chunk, struct jfr_value value) {
    if (value.type && value.type->fields == 1 &&
        !chunk->fields.at[value.type->first_field].is_array)
        value = value_at(chunk, &chunk->fields.at[value.type->first_field], value.at);
    if (!value.type || value.type->coding != JFR_STRING)
        return (struct jfr_value){0};
    uint32_t at = value.at;
    return take_byte(chunk, &at) == POOLED_STRING ? constant_at(chunk, value.type, at) : value;
}

/* The JVM calls it UTF-8 when it writes each half of a surrogate pair as three bytes. */
static uint32_t take_unit(struct jfr_chunk *chunk, enum string_form form, uint32_t *at,
                          uint32_t *left) {
    const uint8_t *bytes = (const uint8_t *)chunk->bytes.at + *at;
    if (form != UTF8_STRING) {
        --*left;
        return form == UTF16_STRING ? (uint16_t)jfr_varint(chunk, at) : take_byte(chunk, at);
    }
    struct ptop_text rest = {(const char *)bytes, *left};
    uint32_t unit;
    if (*left >= 3 && bytes[0] == 0xED && bytes[1] >= 0xA0) {
        unit = 0xD000U | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
        rest.len -= 3;
    } else {
        unit = ptop_utf8_take(&rest);
    }
    *at += *left - (uint32_t)rest.len;
    *left = (uint32_t)rest.len;
    return unit;
}

static bool append_code_point(struct ptop_buffer *out, uint32_t code_point,
                              struct ptop_error *err) {
    char bytes[PTOP_UTF8_MAX];
    return ptop_buffer_append(out, (struct ptop_text){bytes, ptop_utf8_encode(code_point, bytes)},
                              err);
}

bool jfr_read_string(struct jfr_chunk *chunk, uint32_t *at, struct ptop_buffer *out,
                     struct ptop_error *err) {
    uint32_t next = *at, high = 0;
    skip_string(chunk, at);
    const enum string_form form = take_byte(chunk, &next);
    uint32_t left = form < UTF8_STRING ? 0 : jfr_count(chunk, &next);
    while (left && jfr_spend(chunk, next, 1)) {
        uint32_t unit = take_unit(chunk, form, &next, &left);
        if (high && (unit & ~0x3FFU) == 0xDC00)
            unit = 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF));
        else if (high)
            TRY(append_code_point(out, high, err));
        high = left && (unit & ~0x3FFU) == 0xD800 ? unit : 0;
        TRY(high || append_code_point(out, unit, err));
    }
    return true;
}
