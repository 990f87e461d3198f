/* The metadata is a table of strings, and then a tree of elements with attributes. */
#include <stdlib.h>

#include "importers/formats/jfr/chunk.h"

enum { LONGEST_NUMBER = 20 };

struct metadata {
    struct jfr_chunk *chunk;
    uint32_t at;
    PTOP_ARRAY(size_t) word_ends;
};

struct element {
    struct ptop_text tag, name;
    uint64_t id, type_id;
    bool is_constant, is_array;
};

static struct ptop_text take_word(struct metadata *self) {
    const uint64_t index = jfr_varint(self->chunk, &self->at);
    if (index >= self->word_ends.len) {
        jfr_fault(self->chunk, self->at, "the metadata refers to a string that it lacks");
        return ptop_text_of("");
    }
    return ptop_text_slice(ptop_buffer_text(&self->chunk->words),
                           index ? self->word_ends.at[index - 1] : 0, self->word_ends.at[index]);
}

static struct element take_element(struct metadata *self) {
    struct element element = {.tag = take_word(self), .name = ptop_text_of("")};
    for (uint32_t left = jfr_count(self->chunk, &self->at); left && !self->chunk->fault; left--) {
        const struct ptop_text key = take_word(self), value = take_word(self);
        if (ptop_text_is(key, "name"))
            element.name = value;
        else if (ptop_text_is(key, "constantPool"))
            element.is_constant = ptop_text_is(value, "true");
        else if (ptop_text_is(key, "dimension"))
            element.is_array = !ptop_text_is(value, "0");
        else if (ptop_text_is(key, "id") && value.len <= LONGEST_NUMBER)
            ptop_text_to_u64(value, &element.id);
        else if (ptop_text_is(key, "class") && value.len <= LONGEST_NUMBER)
            ptop_text_to_u64(value, &element.type_id);
    }
    return element;
}

static enum jfr_coding coding_of(struct ptop_text name) {
    static const struct {
        const char *name;
        enum jfr_coding coding;
    } plain[] = {{"boolean", JFR_BYTE}, {"byte", JFR_BYTE},     {"char", JFR_VARINT},
                 {"short", JFR_VARINT}, {"int", JFR_VARINT},    {"long", JFR_VARINT},
                 {"float", JFR_FLOAT},  {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING}};
    for (size_t i = 0; i < PTOP_COUNT(plain); i++)
        if (ptop_text_is(name, plain[i].name))
            return plain[i].coding;
    return JFR_STRUCT;
}

static bool add_element(struct jfr_chunk *chunk, const struct element *element,
                        struct ptop_error *err) {
    if (ptop_text_is(element->tag, "class")) {
        const struct jfr_type type = {element->id, element->name, coding_of(element->name),
                                      .first_field = chunk->fields.len};
        TRY(PTOP_PUSH(&chunk->types, err, type));
        uint32_t *row = ptop_map_slot(&chunk->type_of_id, element->id, err);
        TRY(row);
        *row = chunk->types.len;
    } else if (ptop_text_is(element->tag, "field") && chunk->types.len) {
        const struct jfr_field field = {element->name, element->type_id, NULL, element->is_constant,
                                        element->is_array};
        TRY(PTOP_PUSH(&chunk->fields, err, field));
        chunk->types.at[chunk->types.len - 1].fields++;
    }
    return true;
}

static bool read_all(struct metadata *self, struct ptop_error *err) {
    struct jfr_chunk *chunk = self->chunk;
    for (int i = 0; i < 3; i++) /* its time, duration and serial number */
        jfr_varint(chunk, &self->at);
    for (uint32_t left = jfr_count(chunk, &self->at); left && !chunk->fault; left--)
        TRY(jfr_read_string(chunk, &self->at, &chunk->words, err) &&
            PTOP_PUSH(&self->word_ends, err, chunk->words.len));
    /* A field follows its class, so the shape of the tree does not matter. */
    for (uint64_t left = 1; left && !chunk->fault; left--) {
        const struct element element = take_element(self);
        TRY(add_element(chunk, &element, err));
        left += jfr_count(chunk, &self->at);
    }
    for (uint32_t i = 0; i < chunk->fields.len; i++) {
        struct jfr_field *field = &chunk->fields.at[i];
        field->type = jfr_find_type(chunk, field->type_id);
        if (!field->type)
            jfr_fault(chunk, self->at, "a field has a type that the metadata lacks");
    }
    return true;
}

bool jfr_read_metadata(struct jfr_chunk *chunk, uint64_t offset, struct ptop_error *err) {
    struct jfr_event event = {.end = (uint32_t)offset};
    if (offset < JFR_HEADER_BYTES || offset >= chunk->bytes.len || !jfr_next_event(chunk, &event) ||
        event.type_id != JFR_METADATA_EVENT) {
        jfr_fault(chunk, 0, "a chunk's header does not point to its metadata");
        return true;
    }
    struct metadata self = {chunk, .at = event.value.at};
    const bool ok = read_all(&self, err);
    free(self.word_ends.at);
    return ok;
}
