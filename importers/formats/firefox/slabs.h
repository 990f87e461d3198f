/* importers/formats/firefox/slabs.h: the typed arrays of a JSLB container. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_SLABS_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_SLABS_H

#include "core/base/text.h"

enum slab_type {
    SLAB_I8,
    SLAB_U8,
    SLAB_I16,
    SLAB_U16,
    SLAB_I32,
    SLAB_U32,
    SLAB_F32,
    SLAB_F64,
    SLAB_I64,
    SLAB_U64,
    SLAB_JSON
};

struct slab {
    enum slab_type type;
    struct ptop_text bytes;
    uint32_t items;
};

/* Borrows the file, every slab of which has been checked to lie within it. */
struct ptop_slabs {
    struct ptop_text file;
    uint32_t count, root;
};

#define SLABS_MAGIC "\xdc\xdfJSLB\x01" /* and a NUL */

bool slabs_open(struct ptop_text file, struct ptop_slabs *out, struct ptop_error *err);
struct slab slabs_get(const struct ptop_slabs *slabs, uint32_t index);
double slab_item(const struct slab *slab, uint32_t index);

#endif
