#include "importers/symbols/elf/plt.h"

#include <limits.h>

#include "importers/symbols/elf/elf_file.h"

enum { USUAL_STUB_BYTES = 16, JUMP_BYTES = 6 };

/* A stub holds "jmp *slot(%rip)", perhaps after a branch target mark and a prefix. */
static bool slot_of_stub(Elf *elf, const char *section_name, uint64_t address, uint64_t *slot) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, section_name, &header);
    if (!section || address - header.sh_addr >= header.sh_size)
        return false;
    const Elf_Data *data = elf_getdata(section, NULL);
    const uint64_t size = header.sh_entsize ? header.sh_entsize : USUAL_STUB_BYTES;
    const uint64_t start = (address - header.sh_addr) / size * size;
    if (!data || !data->d_buf || start > data->d_size || size > data->d_size - start)
        return false;
    struct ptop_text code = {(const char *)data->d_buf + start, size};
    ptop_text_strip_prefix(&code, "\xf3\x0f\x1e\xfa");
    ptop_text_strip_prefix(&code, "\xf2");
    const uint64_t after_jump = header.sh_addr + start + (size - code.len) + JUMP_BYTES;
    int32_t distance;
    if (!ptop_text_strip_prefix(&code, "\xff\x25") || code.len < sizeof distance)
        return false;
    memcpy(&distance, code.at, sizeof distance);
    *slot = after_jump + (uint64_t)(int64_t)distance;
    return true;
}

static const char *name_of_target(Elf *elf, const struct ptop_symtab *table, GElf_Word symbols,
                                  const GElf_Rela *relocation) {
    if (GELF_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE) {
        const struct ptop_elf_symbol *chooser =
            ptop_symtab_find(table, (uint64_t)relocation->r_addend);
        return chooser ? chooser->name : NULL;
    }
    Elf_Scn *section = elf_getscn(elf, symbols);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return symbol.st_name ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
}

static const char *name_of_slot(Elf *elf, const struct ptop_symtab *table, const char *section_name,
                                uint64_t slot) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, section_name, &header);
    if (!section)
        return NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &relocation); i++)
        if (relocation.r_offset == slot)
            return name_of_target(elf, table, header.sh_link, &relocation);
    return NULL;
}

const char *ptop_plt_target(Elf *elf, const struct ptop_symtab *table, uint64_t address) {
    GElf_Ehdr header;
    uint64_t slot;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64 ||
        !(slot_of_stub(elf, ".plt", address, &slot) ||
          slot_of_stub(elf, ".plt.sec", address, &slot) ||
          slot_of_stub(elf, ".plt.got", address, &slot)))
        return NULL;
    const char *name = name_of_slot(elf, table, ".rela.plt", slot);
    return name ? name : name_of_slot(elf, table, ".rela.dyn", slot);
}
