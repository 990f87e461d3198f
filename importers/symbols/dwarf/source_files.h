/* importers/symbols/dwarf/source_files.h: one spelling for each source file, whichever unit names
 * it. Equal paths are equal pointers, and an unknown path is "". */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_SOURCE_FILES_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_SOURCE_FILES_H

#include <elfutils/libdw.h>

#include "core/model/strings.h"

struct ptop_source_files {
    struct ptop_strings paths;
    struct ptop_map path_of_spelling; /* keyed by the address of libdw's string */
};

bool ptop_source_files_init(struct ptop_source_files *files, struct ptop_error *err);
void ptop_source_files_free(struct ptop_source_files *files);

/* `spelling` is from the unit's line table, or NULL. */
bool ptop_source_file_of_spelling(struct ptop_source_files *files, Dwarf_Die *unit,
                                  const char *spelling, const char **out, struct ptop_error *err);
/* `attribute` is a DW_AT_decl_file or DW_AT_call_file, or NULL. `skeleton` is NULL, unless the
 * attribute is in a split unit. */
bool ptop_source_file_of_attribute(struct ptop_source_files *files, Dwarf_Die *skeleton,
                                   Dwarf_Attribute *attribute, const char **out,
                                   struct ptop_error *err);

#endif
