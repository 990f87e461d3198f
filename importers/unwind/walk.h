/* importers/unwind/walk.h: from a thread's registers and stack to the calls it is in. */
#ifndef PTOP_IMPORTERS_UNWIND_WALK_H
#define PTOP_IMPORTERS_UNWIND_WALK_H

#include "importers/unwind/address_spaces.h"
#include "importers/unwind/hotspot/jvm.h"

struct ptop_site {
    uint64_t address;          /* at run time; for a caller, the last byte of its call */
    struct ptop_module module; /* its object is NULL outside all binaries */
    uint64_t sp;               /* where its frame begins */
    struct ptop_jvm_frame java;
};

/* The caller fills the first six fields. Later walks reuse `sites.at`, and the caller frees
 * it. */
struct ptop_walk {
    const struct ptop_machine *machine;
    struct ptop_spaces *spaces;
    struct ptop_jit_code *jit_code;
    struct ptop_moment moment;
    struct ptop_stack_copy stack;
    uint64_t signature_bits; /* of a return address: those that are no part of the address */

    PTOP_ARRAY(struct ptop_site) sites; /* leaf first; never empty */
    bool is_complete;
    uint64_t reach; /* the stack pointer of the outermost call */
};

bool ptop_walk_stack(struct ptop_walk *walk, const struct ptop_registers *registers,
                     struct ptop_error *err);

#endif
