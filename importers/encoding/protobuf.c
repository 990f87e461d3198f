#include "importers/encoding/protobuf.h"

#include "core/base/array.h"
#include "importers/encoding/varint.h"

enum { MORE = 0x80 };

enum ptop_protobuf_result ptop_protobuf_take_varint(struct ptop_text *rest, uint64_t *out) {
    *out = 0;
    for (size_t i = 0; i < PTOP_LONGEST_VARINT; i++) {
        if (i == rest->len)
            return PTOP_WIRE_CUT;
        const uint8_t byte = (uint8_t)rest->at[i];
        *out |= (uint64_t)(byte & (MORE - 1)) << 7 * i;
        if (byte < MORE) {
            *rest = ptop_text_slice(*rest, i + 1, rest->len);
            return PTOP_WIRE_OK;
        }
    }
    return PTOP_WIRE_BROKEN;
}

enum ptop_protobuf_result ptop_protobuf_take_field(struct ptop_text *rest,
                                                   struct ptop_protobuf_field *out) {
    struct ptop_text text = *rest;
    uint64_t key, size = 0;
    enum ptop_protobuf_result result = ptop_protobuf_take_varint(&text, &key);
    if (result != PTOP_WIRE_OK)
        return result;
    *out = (struct ptop_protobuf_field){.number = key >> PTOP_WIRE_TYPE_BITS,
                                        .type = key & ((1 << PTOP_WIRE_TYPE_BITS) - 1)};
    switch (out->type) {
    case PTOP_WIRE_VARINT: {
        struct ptop_text after = text;
        result = ptop_protobuf_take_varint(&after, &out->value);
        size = text.len - after.len;
        break;
    }
    case PTOP_WIRE_BYTES:
        result = ptop_protobuf_take_varint(&text, &size);
        break;
    case PTOP_WIRE_FIXED64:
        size = sizeof(uint64_t);
        break;
    case PTOP_WIRE_FIXED32:
        size = sizeof(uint32_t);
        break;
    default:
        return PTOP_WIRE_BROKEN;
    }
    if (!out->number)
        return PTOP_WIRE_BROKEN;
    if (result != PTOP_WIRE_OK || size > text.len)
        return result == PTOP_WIRE_OK ? PTOP_WIRE_CUT : result;
    out->bytes = ptop_text_slice(text, 0, size);
    *rest = ptop_text_slice(text, size, text.len);
    return PTOP_WIRE_OK;
}

bool ptop_protobuf_read_numbers(struct ptop_text message, struct ptop_protobuf_numbers *out) {
    *out = (struct ptop_protobuf_numbers){0};
    while (message.len) {
        struct ptop_protobuf_field field;
        TRY(ptop_protobuf_take_field(&message, &field) == PTOP_WIRE_OK);
        if (field.type == PTOP_WIRE_VARINT && field.number < PTOP_COUNT(out->of))
            out->of[field.number] = field.value;
    }
    return true;
}

bool ptop_protobuf_next_message(struct ptop_text *rest, uint64_t number, struct ptop_text *out) {
    for (struct ptop_protobuf_field field;
         ptop_protobuf_take_field(rest, &field) == PTOP_WIRE_OK;) {
        if (field.number == number && field.type == PTOP_WIRE_BYTES) {
            *out = field.bytes;
            return true;
        }
    }
    return false;
}
