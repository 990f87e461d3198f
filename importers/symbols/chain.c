#include "importers/symbols/chain.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "core/model/builder.h"

bool ptop_intern_chain(struct ptop_profile *profile, struct ptop_chain chain,
                       const struct ptop_location *place, struct ptop_chain_locations *out,
                       struct ptop_error *err) {
    struct ptop_location location = *place;
    const ptop_string_id library = profile->libraries.at[location.library.i].name;
    struct ptop_function function = {0};
    TRY(!library.i ||
        ptop_intern_resource(profile, library, PTOP_RESOURCE_LIBRARY, &function.resource, err));
    char name[NAME_MAX + sizeof "+0x0123456789abcdef"];
    /* The library may go by another name than its file. */
    const bool is_bare = !chain.len || (chain.is_stripped && library.i);
    if (is_bare)
        snprintf(name, sizeof name, "%.*s%s0x%" PRIx64, NAME_MAX, ptop_string(profile, library),
                 library.i ? "+" : "", chain.len ? chain.stripped_start : location.address);
    const struct ptop_symbol bare = {.file = ""};
    if (!chain.len)
        chain = (struct ptop_chain){.at = &bare, .len = 1};
    const uint32_t len = PTOP_MIN(chain.len, PTOP_CHAIN_MAX);
    out->len = len;
    for (uint32_t i = 0; i < len; i++) {
        const struct ptop_symbol *symbol = &chain.at[i];
        function.line = symbol->line;
        location.line = symbol->line_here;
        TRY(ptop_intern_string(profile, ptop_text_of(is_bare && i == 0 ? name : symbol->name),
                               &function.name, err) &&
            ptop_intern_string(profile, ptop_text_of(symbol->file), &function.file, err) &&
            ptop_intern_function(profile, &function, &location.function, err) &&
            ptop_intern_location(profile, &location, &out->at[i], err));
        location.flags |= PTOP_LOCATION_INLINED;
    }
    return true;
}
