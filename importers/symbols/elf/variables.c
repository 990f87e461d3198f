#include "importers/symbols/elf/variables.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "importers/symbols/demangle.h"
#include "importers/symbols/elf/elf_file.h"

static bool read_variables(struct ptop_variables *variables, Elf *elf, struct ptop_error *err) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, ".symtab", &header);
    section = section ? section : ptop_elf_section(elf, ".dynsym", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        TRY(!name || (PTOP_PUSH(&variables->names, err, name) &&
                      ptop_code_ranges_add(&variables->ranges, symbol.st_value,
                                           symbol.st_value + symbol.st_size,
                                           variables->names.len - 1, err)));
    }
    ptop_code_ranges_sort(&variables->ranges);
    return true;
}

bool ptop_variables_name(struct ptop_variables *variables, Elf *elf, uint64_t address,
                         struct ptop_buffer *out, struct ptop_error *err) {
    const bool was_read = variables->is_read;
    variables->is_read = true;
    TRY(was_read || read_variables(variables, elf, err));
    const struct ptop_code_range *range = ptop_code_ranges_find(&variables->ranges, address);
    return !range || (ptop_demangle(variables->names.at[range->row], out, err) &&
                      (address == range->start ||
                       ptop_buffer_printf(out, err, "+%" PRIu64, address - range->start)));
}

void ptop_variables_free(struct ptop_variables *variables) {
    free(variables->names.at);
    free(variables->ranges.at);
}
