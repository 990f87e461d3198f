/* importers/symbols/dwarf/split_tables.h: the tables of split DWARF that libdw does not read for
 * its caller: the index of a .dwp file, and the range lists of a unit that it did not find itself.
 * They are read in place, as little-endian. A damaged table ends early, and is no error. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_SPLIT_TABLES_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_SPLIT_TABLES_H

#include "core/base/text.h"

enum ptop_split_section {
    PTOP_SPLIT_INFO,
    PTOP_SPLIT_ABBREVIATIONS,
    PTOP_SPLIT_STRING_OFFSETS,
    PTOP_SPLIT_STRINGS,
    PTOP_SPLIT_ADDRESSES, /* in the binary, from the unit's first address on */
    PTOP_SPLIT_RANGES,    /* before DWARF 5, in the binary, from the unit's first list on */
    PTOP_SPLIT_SECTIONS,
};

struct ptop_split_sections {
    struct ptop_text at[PTOP_SPLIT_SECTIONS];
};

/* Narrows the sections of a package to the unit's parts of them, by its .debug_cu_index. */
bool ptop_package_narrow(struct ptop_text index, uint64_t unit_id,
                         struct ptop_split_sections *sections);

struct ptop_range_list {
    struct ptop_text rest, addresses;
    uint64_t base; /* at first, the unit's lowest address */
    uint8_t address_bytes;
    bool is_dwarf_5;
};

/* The offset of the list that a DW_FORM_rnglistx stands for. */
bool ptop_range_list_offset(struct ptop_text lists, uint64_t index, uint64_t *out);
bool ptop_range_list_next(struct ptop_range_list *list, uint64_t *start, uint64_t *end);

#endif
