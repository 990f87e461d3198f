#include "importers/symbols/elf/plt.h"

#include <limits.h>

#include "importers/symbols/bytes.h"
#include "importers/symbols/elf/elf_file.h"

/* musl's elf.h lacks it. */
#ifndef R_AARCH64_IRELATIVE
#define R_AARCH64_IRELATIVE 1032
#endif

enum { USUAL_STUB_BYTES = 16, JUMP_BYTES = 6 };

/* A stub holds "jmp *slot(%rip)", perhaps after a branch target mark and a prefix. */
static bool slot_on_x86_64(GElf_Shdr header, struct ptop_text stubs, uint64_t address,
                           uint64_t *slot) {
    const uint64_t size = header.sh_entsize ? header.sh_entsize : USUAL_STUB_BYTES;
    const uint64_t start = (address - header.sh_addr) / size * size;
    if (start > stubs.len || size > stubs.len - start)
        return false;
    struct ptop_text code = {stubs.at + start, size};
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

/* A stub holds "adrp x16, PAGE; ldr x17, [x16, #OFFSET]", perhaps after a branch target mark. Stubs
 * differ in length, so the nearest such pair is sought. */
static bool slot_on_arm64(GElf_Shdr header, struct ptop_text stubs, uint64_t address,
                          uint64_t *slot) {
    enum { STEP = 4, LONGEST_STUB = 6 * STEP, PAGE_BITS = 12 };
    const uint64_t target_mark = 0xd503245f;
    uint64_t at = (address - header.sh_addr) / STEP * STEP, adrp, ldr;
    at += ptop_bytes_read(stubs, at, STEP, &adrp) && adrp == target_mark ? STEP : 0;
    for (uint64_t back = 0; back < LONGEST_STUB && back <= at; back += STEP) {
        if (!ptop_bytes_read(stubs, at - back, STEP, &adrp) || (adrp & 0x9f00001f) != 0x90000010 ||
            !ptop_bytes_read(stubs, at - back + STEP, STEP, &ldr) ||
            (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        const uint64_t field = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
        const uint64_t pages = (field ^ 0x100000) - 0x100000;
        *slot = ((((header.sh_addr + at - back) >> PAGE_BITS) + pages) << PAGE_BITS) +
                (ldr >> 10 & 0xfff) * sizeof *slot;
        return true;
    }
    return false;
}

static bool slot_of_stub(Elf *elf, GElf_Half machine, const char *section_name, uint64_t address,
                         uint64_t *slot) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, section_name, &header);
    if (!section || address - header.sh_addr >= header.sh_size)
        return false;
    const struct ptop_text stubs = ptop_elf_section_bytes(section);
    return machine == EM_X86_64
               ? slot_on_x86_64(header, stubs, address, slot)
               : machine == EM_AARCH64 && slot_on_arm64(header, stubs, address, slot);
}

static const char *name_of_target(Elf *elf, const struct ptop_symtab *table, GElf_Word symbols,
                                  const GElf_Rela *relocation) {
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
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
    if (!gelf_getehdr(elf, &header) ||
        !(slot_of_stub(elf, header.e_machine, ".plt", address, &slot) ||
          slot_of_stub(elf, header.e_machine, ".plt.sec", address, &slot) ||
          slot_of_stub(elf, header.e_machine, ".plt.got", address, &slot)))
        return NULL;
    const char *name = name_of_slot(elf, table, ".rela.plt", slot);
    return name ? name : name_of_slot(elf, table, ".rela.dyn", slot);
}
