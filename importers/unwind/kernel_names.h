/* importers/unwind/kernel_names.h: the kernel's calls, as the inner end of a stack. Only names are
 * kept: addresses would tell the readers of a capture where the kernel lies in memory. */
#ifndef PTOP_IMPORTERS_UNWIND_KERNEL_NAMES_H
#define PTOP_IMPORTERS_UNWIND_KERNEL_NAMES_H

#include "core/model/profile.h"
#include "importers/symbols/kallsyms.h"

/* The caller sets the profile, and zeroes the other fields. */
struct ptop_kernel_namer {
    struct ptop_profile *profile;
    bool has_read;
    struct ptop_buffer text;
    struct ptop_kallsyms table;
    struct ptop_map location_of_address;
};

/* Extends *stack by the calls, which come leaf first. */
bool ptop_name_kernel_calls(struct ptop_kernel_namer *namer, const uint64_t *calls, uint32_t depth,
                            ptop_stack_id *stack, struct ptop_error *err);
void ptop_kernel_namer_free(struct ptop_kernel_namer *namer);

#endif
