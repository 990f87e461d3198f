#include "importers/unwind/kernel_names.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/proc_maps.h"

#define KERNEL "[kernel]"

static bool intern_call(struct ptop_kernel_namer *namer, uint64_t address, ptop_location_id *out,
                        struct ptop_error *err) {
    struct ptop_profile *profile = namer->profile;
    TRY(namer->has_read ||
        (ptop_proc_append("/proc/kallsyms", &namer->text, err) &&
         ptop_kallsyms_parse(ptop_buffer_text(&namer->text), &namer->table, err)));
    namer->has_read = true;
    const struct ptop_kernel_symbol *symbol = ptop_kallsyms_find(&namer->table, address);
    struct ptop_function function = {0};
    struct ptop_location location = {0};
    ptop_string_id module;
    return ptop_intern_string(profile,
                              symbol && symbol->module.len ? symbol->module : ptop_text_of(KERNEL),
                              &module, err) &&
           ptop_intern_resource(profile, module, PTOP_RESOURCE_LIBRARY, &function.resource, err) &&
           ptop_intern_string(profile, symbol ? symbol->name : ptop_text_of(KERNEL), &function.name,
                              err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, PTOP_ORIGIN_KERNEL, &location.category, err) &&
           ptop_intern_location(profile, &location, out, err);
}

bool ptop_name_kernel_calls(struct ptop_kernel_namer *namer, const uint64_t *calls, uint32_t depth,
                            ptop_stack_id *stack, struct ptop_error *err) {
    while (depth-- > 0) {
        const uint64_t address = calls[depth] - (depth != 0);
        uint32_t *known = ptop_map_slot(&namer->location_of_address, address, err);
        TRY(known);
        ptop_location_id location = {*known};
        TRY(*known || intern_call(namer, address, &location, err));
        *known = location.i;
        TRY(ptop_intern_stack(namer->profile, *stack, location, stack, err));
        /* Without kernel symbols, a single frame stands for the whole call chain. */
        if (namer->table.symbols.len == 0)
            break;
    }
    return true;
}

void ptop_kernel_namer_free(struct ptop_kernel_namer *namer) {
    ptop_buffer_free(&namer->text);
    free(namer->table.symbols.at);
    ptop_map_free(&namer->location_of_address);
}
