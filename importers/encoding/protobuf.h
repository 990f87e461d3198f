/* importers/encoding/protobuf.h: protobuf's encoding, read in place. */
#ifndef PTOP_IMPORTERS_ENCODING_PROTOBUF_H
#define PTOP_IMPORTERS_ENCODING_PROTOBUF_H

#include "core/base/text.h"
#include "importers/formats/pprof/fields.h"

struct ptop_protobuf_field {
    uint64_t number;
    enum ptop_protobuf_type type;
    uint64_t value;         /* of a varint */
    struct ptop_text bytes; /* what follows the key and any length */
};

enum ptop_protobuf_result { PTOP_WIRE_OK, PTOP_WIRE_CUT, PTOP_WIRE_BROKEN };

/* These move `rest` only when they succeed. */
enum ptop_protobuf_result ptop_protobuf_take_varint(struct ptop_text *rest, uint64_t *out);
enum ptop_protobuf_result ptop_protobuf_take_field(struct ptop_text *rest,
                                                   struct ptop_protobuf_field *out);

/* Most of pprof's messages are a few numbers. */
struct ptop_protobuf_numbers {
    uint64_t of[8]; /* by field number; 0 when absent */
};

/* Passes over every other field. False if the message is not whole. */
bool ptop_protobuf_read_numbers(struct ptop_text message, struct ptop_protobuf_numbers *out);

/* Moves on to the next field of that number which has a length, in a message known to be whole. */
bool ptop_protobuf_next_message(struct ptop_text *rest, uint64_t number, struct ptop_text *out);

#endif
