#include "importers/symbols/go/go_module.h"

#include "importers/symbols/bytes.h"
#include "importers/symbols/elf/elf_file.h"

/* The module data, in words. Releases add fields before the address of the function data. */
enum { WORD = 8 };
enum { TABLE, NAMES, CODE_START = 22, FIRST_FUNCTION_DATA = 38, MODULE_WORDS = 48 };

/* Bounds the time that a file can take which is full of false tables or modules. */
enum { MOST_CANDIDATES = 16 };

struct section {
    struct ptop_text bytes;
    uint64_t address;
};

static struct section find_section(Elf *elf, const char *name) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(elf, name, &header);
    return (struct section){ptop_elf_section_bytes(section), section ? header.sh_addr : 0};
}

/* Up to the end of its section. */
static struct ptop_text bytes_at(Elf *elf, uint64_t address) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            header.sh_type == SHT_PROGBITS && address - header.sh_addr < header.sh_size)
            return ptop_bytes_from(ptop_elf_section_bytes(section), address - header.sh_addr);
    return ptop_text_of("");
}

/* In a position-independent file, a linker may leave each pointer to its relocation. */
static bool take_relocation(struct ptop_text *rest, uint64_t *place, uint64_t *value) {
    uint64_t type;
    return ptop_bytes_take(rest, WORD, place) && ptop_bytes_take(rest, WORD, &type) &&
           ptop_bytes_take(rest, WORD, value);
}

struct search {
    Elf *elf;
    struct ptop_text relocations;
    uint64_t table_address, names_address;
    uint32_t candidates;
    uint64_t module[MODULE_WORDS];
};

static bool is_module_at(struct search *search, uint64_t address) {
    TRY(search->candidates++ < MOST_CANDIDATES);
    const struct ptop_text bytes = bytes_at(search->elf, address);
    for (size_t i = 0; i < MODULE_WORDS; i++)
        ptop_bytes_read(bytes, i * WORD, WORD, &search->module[i]);
    uint64_t place, value;
    for (struct ptop_text rest = search->relocations; take_relocation(&rest, &place, &value);)
        if (place - address < sizeof search->module)
            search->module[(place - address) / WORD] = value;
    return search->module[NAMES] == search->names_address;
}

/* The module data starts with the address of the table. It has its own section since Go 1.26. */
static bool find_module(struct search *search) {
    struct section data = find_section(search->elf, ".go.module");
    if (!data.bytes.len)
        data = find_section(search->elf, ".noptrdata");
    uint64_t place, value;
    for (place = 0; ptop_bytes_read(data.bytes, place, WORD, &value); place += WORD)
        if (value == search->table_address && is_module_at(search, data.address + place))
            return true;
    for (struct ptop_text rest = search->relocations; take_relocation(&rest, &place, &value);)
        if (value == search->table_address && is_module_at(search, place))
            return true;
    return false;
}

static bool find_table(struct search *search, struct section section, struct ptop_go_table *out) {
    for (uint64_t offset = 0; offset < section.bytes.len && search->candidates < MOST_CANDIDATES;
         offset += WORD) {
        const struct ptop_text bytes = ptop_bytes_from(section.bytes, offset);
        if (!ptop_go_table_parse(bytes, out))
            continue;
        search->table_address = section.address + offset;
        search->names_address = search->table_address + (uint64_t)(out->names.at - bytes.at);
        search->candidates++;
        if (find_module(search))
            return true;
    }
    return false;
}

void ptop_go_module_read(Elf *elf, struct ptop_go_table *out) {
    /* An external linker merges the table into the last of these. */
    static const char *const names[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    *out = (struct ptop_go_table){0};
    if (!ptop_elf_has_section(elf, ".noptrdata"))
        return;
    struct search search = {.elf = elf, .relocations = ptop_elf_bytes_of(elf, ".rela.dyn")};
    bool is_found = false;
    for (size_t i = 0; !is_found && i < PTOP_COUNT(names); i++)
        is_found = find_table(&search, find_section(elf, names[i]), out);
    if (!is_found) {
        *out = (struct ptop_go_table){0};
        return;
    }
    out->code_start = search.module[CODE_START];
    for (size_t i = FIRST_FUNCTION_DATA; i < MODULE_WORDS; i++) {
        out->function_data = bytes_at(elf, search.module[i]);
        if (ptop_go_table_fits_data(out))
            return;
    }
    out->function_data = ptop_text_of("");
}
