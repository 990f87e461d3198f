#include "importers/symbols/elf/symtab.h"

#include <limits.h>
#include <stdlib.h>

#include "importers/symbols/demangle.h"

enum { VERSION_IS_HIDDEN = 0x8000 };

static Elf_Scn *section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

/* Assembly often leaves out the type, but its local labels are not functions. */
static bool may_be_function(const GElf_Sym *symbol) {
    const int type = GELF_ST_TYPE(symbol->st_info);
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && (symbol->st_size || GELF_ST_BIND(symbol->st_info) != STB_LOCAL));
}

static bool add_symbol(struct ptop_symtab *table, Elf *elf, const GElf_Sym *symbol,
                       const char *name, bool is_hidden, struct ptop_error *err) {
    GElf_Shdr section;
    if (!name || !*name || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR) || symbol->st_value < section.sh_addr)
        return true;
    const char *version = strchr(name, '@');
    const struct ptop_elf_symbol row = {
        .name = name,
        .start = symbol->st_value,
        .end = symbol->st_size ? symbol->st_value + symbol->st_size
                               : section.sh_addr + section.sh_size,
        .binding = GELF_ST_BIND(symbol->st_info),
        .is_sized = symbol->st_size != 0,
        .is_obsolete = is_hidden || (version && version[1] != '@'),
    };
    return PTOP_PUSH(&table->symbols, err, row);
}

static bool read_symbols(struct ptop_symtab *table, Elf *elf, struct ptop_error *err) {
    GElf_Shdr header;
    Elf_Data *versions = NULL;
    Elf_Scn *section = section_of_type(elf, SHT_SYMTAB, &header);
    table->is_complete |= section != NULL;
    if (!section) {
        versions = elf_getdata(section_of_type(elf, SHT_GNU_versym, &header), NULL);
        section = section_of_type(elf, SHT_DYNSYM, &header);
    }
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        GElf_Versym version;
        const bool is_hidden = gelf_getversym(versions, i, &version) && version & VERSION_IS_HIDDEN;
        TRY(!may_be_function(&symbol) ||
            add_symbol(table, elf, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name),
                       is_hidden, err));
    }
    return true;
}

static int binding_rank(const struct ptop_elf_symbol *symbol) {
    return symbol->binding == STB_LOCAL ? 2 : symbol->binding == STB_WEAK;
}

#define ORDER_BY(left, right) \
    if ((left) != (right))    \
    return (left) < (right) ? -1 : 1

/* Among aliases, the name that a programmer would have called comes first. */
static int compare_symbols(const void *left, const void *right) {
    const struct ptop_elf_symbol *a = left, *b = right;
    ORDER_BY(a->start, b->start);
    ORDER_BY(b->is_sized, a->is_sized);
    ORDER_BY(a->is_obsolete, b->is_obsolete);
    ORDER_BY(strspn(a->name, "_"), strspn(b->name, "_"));
    ORDER_BY(binding_rank(a), binding_rank(b));
    ORDER_BY(strcspn(a->name, "@"), strcspn(b->name, "@"));
    return strcmp(a->name, b->name);
}

static uint32_t hash_name(const char *name) {
    return ptop_hash_bytes(name, strlen(name));
}

/* Other aliases may be unrelated functions that were merged for having the same code. */
static bool is_internal(const char *name) {
    return name[0] == '_' && !ptop_is_mangled(name);
}

static bool index_symbols(struct ptop_symtab *table, struct ptop_error *err) {
    struct ptop_elf_symbol *symbols = table->symbols.at;
    uint64_t covered = 0;
    for (uint32_t best = 0, next; best < table->symbols.len; best = next) {
        struct ptop_elf_symbol *symbol = &symbols[best];
        for (next = best + 1; next < table->symbols.len && symbols[next].start == symbol->start;
             next++) {
            symbols[next].preferred = best;
            TRY(!is_internal(symbols[next].name) ||
                ptop_index_add(&table->internal_names, hash_name(symbols[next].name), next, err));
        }
        if (symbol->is_sized)
            covered = PTOP_MAX(covered, symbol->end);
        else if (symbol->start < covered)
            continue;
        else if (next < table->symbols.len)
            symbol->end = PTOP_MIN(symbol->end, symbols[next].start);
        TRY(ptop_code_ranges_add(&table->ranges, symbol->start, symbol->end, best, err));
    }
    ptop_code_ranges_sort(&table->ranges);
    return true;
}

bool ptop_symtab_read(struct ptop_symtab *table, Elf *elf, Elf *supplement,
                      struct ptop_error *err) {
    bool ok =
        read_symbols(table, elf, err) && (!supplement || read_symbols(table, supplement, err));
    if (ok && table->symbols.len) {
        qsort(table->symbols.at, table->symbols.len, sizeof *table->symbols.at, compare_symbols);
        ok = index_symbols(table, err);
    }
    if (!ok)
        ptop_symtab_free(table);
    return ok;
}

void ptop_symtab_free(struct ptop_symtab *table) {
    free(table->symbols.at);
    free(table->ranges.at);
    ptop_index_free(&table->internal_names);
    *table = (struct ptop_symtab){0};
}

const struct ptop_elf_symbol *ptop_symtab_find(const struct ptop_symtab *table, uint64_t address) {
    const struct ptop_code_range *range = ptop_code_ranges_find(&table->ranges, address);
    return range ? &table->symbols.at[range->row] : NULL;
}

const char *ptop_symtab_public_name(const struct ptop_symtab *table, const char *name) {
    struct ptop_probe probe = {hash_name(name), 0};
    for (uint32_t row; ptop_index_next(&table->internal_names, &probe, &row);)
        if (strcmp(table->symbols.at[row].name, name) == 0)
            return table->symbols.at[table->symbols.at[row].preferred].name;
    return name;
}
