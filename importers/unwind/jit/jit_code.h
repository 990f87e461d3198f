/* importers/unwind/jit/jit_code.h: code that a process generates as it runs. A JVM is read
 * directly. Other code is named by the process's JIT map, which may come long after a sample: until
 * then an address has a location of its own, which is renamed. Zeroed but for the profile, it is
 * ready. */
#ifndef PTOP_IMPORTERS_UNWIND_JIT_JIT_CODE_H
#define PTOP_IMPORTERS_UNWIND_JIT_JIT_CODE_H

#include "importers/unwind/walk.h"

struct ptop_jit_code {
    struct ptop_profile *profile;
    PTOP_ARRAY(struct ptop_jit_image *) images;
    uint64_t unnamed_count;
    unsigned advised; /* a bit for each runtime */
};

void ptop_jit_code_free(struct ptop_jit_code *code);

/* The JVM of the walk's process. *out is NULL unless it has one that can be read. */
bool ptop_jit_code_jvm(const struct ptop_walk *walk, struct ptop_jvm **out, struct ptop_error *err);
/* For a leaf without CFI. If it is known to have no frame, and to have been called by generated
 * code, *words is how many it has pushed. Otherwise *words is negative. */
bool ptop_jit_code_frameless_words(const struct ptop_walk *walk, const struct ptop_site *leaf,
                                   const struct ptop_registers *registers, int *words,
                                   struct ptop_error *err);
/* Extends *stack by a site that lies in no binary. */
bool ptop_jit_code_push(const struct ptop_walk *walk, const struct ptop_site *site,
                        ptop_stack_id *stack, struct ptop_error *err);

/* These read maps again, and rename what they have come to name. If much stays unnamed, they add
 * a warning that says how to start the runtime. */
bool ptop_jit_code_name_late(struct ptop_jit_code *code, struct ptop_error *err);
bool ptop_jit_code_end_image(struct ptop_jit_code *code, uint32_t number, struct ptop_error *err);

/* The pid of the next JVM, from *row on, that only a map could name; 0 after the last. */
int32_t ptop_jit_code_next_unread_jvm(const struct ptop_jit_code *code, uint32_t *row);

#endif
