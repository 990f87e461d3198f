/* importers/formats/perf/kernel.h: names for the kernel's frames in a perf.data. That kernel may
 * not be the running one, and each boot puts it at another address. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_KERNEL_H
#define PTOP_IMPORTERS_FORMATS_PERF_KERNEL_H

#include "importers/formats/perf/header.h"
#include "importers/symbols/kallsyms.h"

/* Set the first two, and zero the rest. */
struct ptop_perf_kernel {
    const struct ptop_perf_recording *recording;
    const char *cache; /* perf's build-id folder */

    struct ptop_build_id build_id;
    uint64_t start, end;
    ptop_string_id anchor; /* a symbol, whose address shows how far the kernel has moved */
    uint64_t anchor_address, shift;

    bool has_read;
    struct ptop_buffer text;
    struct ptop_kallsyms table;
    struct ptop_map location_of_address[2]; /* the second is for the idle task */
};

bool ptop_perf_kernel_map(struct ptop_perf_kernel *kernel, const struct ptop_mapping *mapping,
                          struct ptop_error *err);
/* Extends *stack by the calls, which come leaf first. */
bool ptop_perf_kernel_push(struct ptop_perf_kernel *kernel, const uint64_t *calls, uint32_t depth,
                           bool is_idle, ptop_stack_id *stack, struct ptop_error *err);
void ptop_perf_kernel_free(struct ptop_perf_kernel *kernel);

#endif
