#include "importers/symbols/elf/got.h"

#include <limits.h>

#include "importers/symbols/elf/elf_file.h"

enum { SLOT_BYTES = 8, MOST_SLOTS = 1 << 22 };

static const char *name_of_relocation(Elf *elf, const struct ptop_symtab *symtab, Elf_Scn *symbols,
                                      const GElf_Rela *relocation) {
    const int index = (int)GELF_R_SYM(relocation->r_info);
    if (index == STN_UNDEF) {
        const uint64_t address = (uint64_t)relocation->r_addend;
        const struct ptop_elf_symbol *own = ptop_symtab_find(symtab, address);
        return own && own->start == address ? own->name : NULL;
    }
    GElf_Shdr header;
    GElf_Sym symbol;
    return gelf_getshdr(symbols, &header) && gelf_getsym(elf_getdata(symbols, NULL), index, &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

static bool read_got(struct ptop_got *got, Elf *elf, const struct ptop_symtab *symtab,
                     struct ptop_error *err) {
    GElf_Shdr header;
    if (ptop_elf_section(elf, ".got", &header))
        *got = (struct ptop_got){header.sh_addr, PTOP_MIN(header.sh_size / SLOT_BYTES, MOST_SLOTS),
                                 NULL};
    TRY(got->names = ptop_allocate(got->slot_count, sizeof(char *), err));
    Elf_Scn *section = ptop_elf_section(elf, ".rela.dyn", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Rela relocation;
    for (int i = 0; data && i < INT_MAX && gelf_getrela(data, i, &relocation); i++) {
        const uint64_t slot = (relocation.r_offset - got->start) / SLOT_BYTES;
        if (slot < got->slot_count)
            got->names[slot] =
                name_of_relocation(elf, symtab, elf_getscn(elf, header.sh_link), &relocation);
    }
    return true;
}

bool ptop_got_target(struct ptop_got *got, Elf *elf, const struct ptop_symtab *symtab,
                     uint64_t address, const char **out, struct ptop_error *err) {
    TRY(got->names || read_got(got, elf, symtab, err));
    const uint64_t offset = address - got->start;
    *out = offset % SLOT_BYTES == 0 && offset / SLOT_BYTES < got->slot_count
               ? got->names[offset / SLOT_BYTES]
               : NULL;
    return true;
}
