/* importers/symbols/chain.h: the functions at one address, and their place in a profile. */
#ifndef PTOP_IMPORTERS_SYMBOLS_CHAIN_H
#define PTOP_IMPORTERS_SYMBOLS_CHAIN_H

#include "core/model/profile.h"

/* A deeper chain loses its innermost calls. */
enum { PTOP_CHAIN_MAX = 128 };

struct ptop_symbol {
    const char *name;   /* demangled */
    const char *file;   /* where the function is defined; "" when unknown */
    uint32_t line;      /* of the definition; 0 when unknown */
    uint32_t line_here; /* of the instruction, or of the next inlined call; 0 when not in `file` */
};

/* Borrowed. The function that was called comes first, then each one inlined in the one before. */
struct ptop_chain {
    const struct ptop_symbol *at;
    uint32_t len;
    bool is_stripped;        /* the name was made up from an address, as in "libfoo.so+0x1a30" */
    uint64_t stripped_start; /* that address */
    bool is_go_runtime;
};

struct ptop_chain_locations {
    ptop_location_id at[PTOP_CHAIN_MAX]; /* outermost first */
    uint32_t len;
};

/* Each location is a copy of `place` (address, library, category, flags) with a function and a
 * line; all but the first are PTOP_LOCATION_INLINED. The functions belong to the resource that is
 * named after the library, if there is one. An empty chain gives one location, named like
 * "libfoo.so+0x1a34", or "0x1a34" without a library. */
bool ptop_intern_chain(struct ptop_profile *profile, struct ptop_chain chain,
                       const struct ptop_location *place, struct ptop_chain_locations *out,
                       struct ptop_error *err);

#endif
