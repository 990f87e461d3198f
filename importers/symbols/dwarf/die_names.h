/* importers/symbols/dwarf/die_names.h: the full name of a function that DWARF describes. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_DIE_NAMES_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_DIE_NAMES_H

#include <elfutils/libdw.h>

#include "core/base/text.h"
#include "importers/symbols/elf/symtab.h"

/* DWARF has no links to parents, so those of a unit are indexed on first use. Start zeroed. */
struct ptop_die_names {
    PTOP_ARRAY(Dwarf_Die) owners;
    struct ptop_map owner_of_die; /* a row plus one */
    struct ptop_map units_seen;
};

void ptop_die_names_free(struct ptop_die_names *names);

/* The entry that every inlined copy and clone of this function refers to. */
Dwarf_Die ptop_die_origin(Dwarf_Die die);

/* Appends the name; nothing if it has none. Without a mangled name, which gcc leaves out for what
 * is local to a file, it is put together from the enclosing scopes and has no parameters. */
bool ptop_die_name(struct ptop_die_names *names, const struct ptop_symtab *symtab, Dwarf_Die die,
                   struct ptop_buffer *out, struct ptop_error *err);

#endif
