/* importers/symbols/kallsyms.h: the names of the running kernel's functions, as /proc/kallsyms
 * lists them. A zeroed table is empty. */
#ifndef PTOP_IMPORTERS_SYMBOLS_KALLSYMS_H
#define PTOP_IMPORTERS_SYMBOLS_KALLSYMS_H

#include "core/base/array.h"
#include "core/base/text.h"

/* Functions past this many are ignored. A large kernel with its modules has a tenth of it. */
enum { PTOP_MOST_KERNEL_SYMBOLS = 1 << 22 };

struct ptop_kernel_symbol {
    uint64_t address;
    struct ptop_text name, module; /* the module is in brackets, or empty */
};

struct ptop_kallsyms {
    PTOP_ARRAY(struct ptop_kernel_symbol) symbols; /* by address */
};

/* The table borrows the text. Lines of any other form than "ADDRESS TYPE NAME [MODULE]" are
 * skipped, as are addresses of 0, which the kernel shows to those who may not see them. */
bool ptop_kallsyms_parse(struct ptop_text text, struct ptop_kallsyms *out, struct ptop_error *err);
/* NULL when the address is near no function. */
const struct ptop_kernel_symbol *ptop_kallsyms_find(const struct ptop_kallsyms *table,
                                                    uint64_t address);

#endif
