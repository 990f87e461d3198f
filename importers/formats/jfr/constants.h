/* importers/formats/jfr/constants.h: the strings, stacks and threads of a chunk, as rows of a
 * profile. */
#ifndef PTOP_IMPORTERS_FORMATS_JFR_CONSTANTS_H
#define PTOP_IMPORTERS_FORMATS_JFR_CONSTANTS_H

#include "core/model/profile.h"
#include "importers/formats/jfr/chunk.h"

struct jfr_constants {
    struct ptop_profile *profile;
    struct jfr_chunk *chunk;
    struct ptop_error *err;
    /* These are by a value's offset, and hold for one chunk. */
    struct ptop_map strings, classes, methods, stacks, threads;
    struct ptop_map thread_of_ids; /* to a row plus one */
    struct ptop_buffer text;
    PTOP_ARRAY(ptop_location_id) frames;
    bool has_truncated_stacks;
};

bool jfr_intern_text(struct jfr_constants *self, struct jfr_value of, const char *field,
                     ptop_string_id *out);
/* As Java source spells it: "java.lang.String[]". */
bool jfr_intern_class(struct jfr_constants *self, struct jfr_value class, ptop_string_id *out);
bool jfr_intern_stack(struct jfr_constants *self, struct jfr_value trace, ptop_stack_id *out);
/* Events without a thread share one that is named "JVM". */
bool jfr_intern_thread(struct jfr_constants *self, struct jfr_value thread, ptop_thread_id *out);

void jfr_constants_end_chunk(struct jfr_constants *self);
void jfr_constants_free(struct jfr_constants *self);

#endif
