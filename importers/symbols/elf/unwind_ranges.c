#include "importers/symbols/elf/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "importers/symbols/elf/elf_file.h"

enum { FORMAT_BITS = 0x0f, RELATION_BITS = 0xf0 };

struct eh_frame {
    const unsigned char *ident;
    Elf_Data *data;
    uint64_t address;
};

struct cursor {
    const uint8_t *at, *end;
};

/* 0 for the variable-length formats, which linkers cannot relocate. */
static size_t encoded_size(const struct eh_frame *table, uint8_t encoding) {
    switch (encoding & FORMAT_BITS & ~DW_EH_PE_signed) {
    case DW_EH_PE_absptr:
        return table->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    case DW_EH_PE_udata2:
        return 2;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static bool read_number(const struct eh_frame *table, struct cursor *in, uint8_t encoding,
                        uint64_t *out) {
    const size_t size = encoded_size(table, encoding);
    if (!size || in->end - in->at < (ptrdiff_t)size)
        return false;
    *out = 0;
    for (size_t i = 0; i < size; i++)
        *out = *out << 8 | in->at[table->ident[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
    in->at += size;
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if (encoding & DW_EH_PE_signed)
        *out = (*out ^ sign) - sign;
    return true;
}

/* How the functions that share this common entry write their addresses. */
static uint8_t address_encoding(const struct eh_frame *table, Dwarf_Off offset) {
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(table->ident, table->data, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    if (entry.cie.augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    struct cursor in = {entry.cie.augmentation_data,
                        entry.cie.augmentation_data + entry.cie.augmentation_data_size};
    for (const char *letter = entry.cie.augmentation; *letter && in.at < in.end; letter++) {
        if (!strchr("RLP", *letter))
            continue;
        const uint8_t encoding = *in.at++;
        uint64_t personality;
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !read_number(table, &in, encoding, &personality))
            return DW_EH_PE_omit;
    }
    return DW_EH_PE_absptr;
}

static bool add_function(const struct eh_frame *table, const Dwarf_FDE *entry,
                         struct ptop_code_ranges *out, struct ptop_error *err) {
    const uint8_t encoding = address_encoding(table, entry->CIE_pointer);
    const int relation = encoding & RELATION_BITS;
    struct cursor in = {entry->start, entry->end};
    uint64_t start, size;
    if ((relation != DW_EH_PE_absptr && relation != DW_EH_PE_pcrel) ||
        !read_number(table, &in, encoding, &start) || !read_number(table, &in, encoding, &size))
        return true;
    if (relation == DW_EH_PE_pcrel)
        start += table->address + (uint64_t)(entry->start - (const uint8_t *)table->data->d_buf);
    return ptop_code_ranges_add(out, start, start + size, 0, err);
}

bool ptop_unwind_ranges_read(Elf *elf, struct ptop_code_ranges *out, struct ptop_error *err) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, ".eh_frame", &header);
    if (!section)
        return true;
    const struct eh_frame table = {(const unsigned char *)elf_getident(elf, NULL),
                                   elf_rawdata(section, NULL), header.sh_addr};
    if (!table.ident || !table.data || !table.data->d_buf)
        return true;
    bool ok = true;
    for (Dwarf_Off offset = 0, next = 0; ok; offset = next) {
        Dwarf_CFI_Entry entry;
        const int result = dwarf_next_cfi(table.ident, table.data, true, offset, &next, &entry);
        if (result > 0 || next <= offset || next == (Dwarf_Off)-1)
            break;
        ok = result < 0 || dwarf_cfi_cie_p(&entry) || add_function(&table, &entry.fde, out, err);
    }
    ptop_code_ranges_sort(out);
    return ok;
}
