/* libdw looks for a .dwo file only where it was compiled, and reads packages only since 0.191. So
 * ptop finds the unit's sections, and shows them to libdw as an ELF file of their own. */
#include "importers/symbols/dwarf/split_unit.h"

#include <dwarf.h>
#include <stdlib.h>

#include "importers/symbols/bytes.h"

static const char *const section_names[] = {
    [PTOP_SPLIT_INFO] = ".debug_info",
    [PTOP_SPLIT_ABBREVIATIONS] = ".debug_abbrev",
    [PTOP_SPLIT_STRING_OFFSETS] = ".debug_str_offsets",
    [PTOP_SPLIT_STRINGS] = ".debug_str",
    [PTOP_SPLIT_ADDRESSES] = ".debug_addr",
};
enum { FIRST_SECTION = 2 }; /* after the null section, and that of the names */

/* Only headers: libelf is told afterwards where the bytes of each section are. */
struct view {
    Elf64_Ehdr header;
    Elf64_Shdr sections[FIRST_SECTION + PTOP_COUNT(section_names)];
    char names[128];
};

struct ptop_split_unit {
    uint64_t id, lowest_address;
    Dwarf_Half version;
    uint8_t address_bytes;
    struct ptop_text addresses, old_ranges; /* in the binary */

    struct ptop_elf file; /* closed for a unit of a package */
    struct ptop_split_sections sections;
    struct view view;
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_Die die;
};

static void fill_view(struct view *view) {
    *view = (struct view){.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                                 ELFDATA2LSB, EV_CURRENT},
                                     .e_type = ET_DYN,
                                     .e_version = EV_CURRENT,
                                     .e_ehsize = sizeof view->header,
                                     .e_shoff = offsetof(struct view, sections),
                                     .e_shentsize = sizeof *view->sections,
                                     .e_shnum = PTOP_COUNT(view->sections),
                                     .e_shstrndx = 1},
                          .sections[1] = {.sh_type = SHT_STRTAB,
                                          .sh_offset = offsetof(struct view, names),
                                          .sh_size = sizeof view->names}};
    char *name = view->names + 1;
    for (size_t i = 0; i < PTOP_COUNT(section_names); i++) {
        view->sections[FIRST_SECTION + i] =
            (Elf64_Shdr){(Elf64_Word)(name - view->names), SHT_PROGBITS, .sh_size = 1};
        name = stpcpy(name, section_names[i]) + 1;
    }
}

static void close_view(struct ptop_split_unit *unit) {
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    unit->dwarf = NULL;
    unit->elf = NULL;
}

static bool open_view(struct ptop_split_unit *unit) {
    close_view(unit);
    fill_view(&unit->view);
    TRY(unit->elf = elf_memory((char *)&unit->view, sizeof unit->view));
    for (size_t i = 0; i < PTOP_COUNT(section_names); i++) {
        Elf_Scn *section = elf_getscn(unit->elf, FIRST_SECTION + i);
        /* Which of the two libdw reads depends on its version. */
        Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
        TRY(raw && data);
        raw->d_buf = data->d_buf = (void *)unit->sections.at[i].at;
        raw->d_size = data->d_size = unit->sections.at[i].len;
    }
    TRY(unit->dwarf = dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL));
    uint8_t type;
    uint64_t id;
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(unit->dwarf, next, &next, NULL, &type, &unit->die, NULL) == 0;)
        if (type == DW_UT_split_compile &&
            dwarf_cu_info(next, NULL, NULL, NULL, NULL, &id, NULL, NULL) == 0 && id == unit->id)
            return true;
    return false;
}

/* With -fdebug-types-section, gcc gives each type a section of the same name as the unit's. */
static bool holds_unit(Elf *elf, void *context) {
    struct ptop_split_unit *unit = context;
    const struct ptop_text index = ptop_elf_bytes_of(elf, ".debug_cu_index");
    GElf_Shdr header;
    for (Elf_Scn *info = NULL; (info = elf_nextscn(elf, info));) {
        if (!gelf_getshdr(info, &header) ||
            strcmp(ptop_elf_section_name(elf, &header), ".debug_info.dwo") != 0)
            continue;
        unit->sections = (struct ptop_split_sections){{
            [PTOP_SPLIT_INFO] = ptop_elf_section_bytes(info),
            [PTOP_SPLIT_ABBREVIATIONS] = ptop_elf_bytes_of(elf, ".debug_abbrev.dwo"),
            [PTOP_SPLIT_STRING_OFFSETS] = ptop_elf_bytes_of(elf, ".debug_str_offsets.dwo"),
            [PTOP_SPLIT_STRINGS] = ptop_elf_bytes_of(elf, ".debug_str.dwo"),
            [PTOP_SPLIT_ADDRESSES] = unit->addresses,
            [PTOP_SPLIT_RANGES] = unit->version < 5 ? unit->old_ranges
                                                    : ptop_elf_bytes_of(elf, ".debug_rnglists.dwo"),
        }};
        if ((!index.len || ptop_package_narrow(index, unit->id, &unit->sections)) &&
            open_view(unit))
            return true;
    }
    close_view(unit);
    return false;
}

/* DWARF 5 has a name for what was an extension of version 4. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned old_name,
                               Dwarf_Attribute *room) {
    return dwarf_attr(die, name, room) ? room : dwarf_attr(die, old_name, room);
}

static struct ptop_text part_of_binary(Dwarf_Die *skeleton, const char *name,
                                       const char *packed_name, Dwarf_Attribute *base) {
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
    Dwarf_Word offset;
    return ptop_bytes_from(
        ptop_elf_bytes_of(elf, ptop_elf_has_section(elf, name) ? name : packed_name),
        dwarf_formudata(base, &offset) == 0 ? offset : 0);
}

bool ptop_split_unit_open(const struct ptop_search_start *start, Dwarf_Die *skeleton,
                          struct ptop_elf *package, struct ptop_split_unit **out,
                          struct ptop_error *err) {
    Dwarf_Attribute room;
    const char *name =
        dwarf_formstring(either(skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &room));
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &room));
    *out = NULL;
    if (!name)
        return true;
    struct ptop_split_unit *unit;
    TRY(PTOP_NEW(unit, 1, err));
    dwarf_cu_info(skeleton->cu, &unit->version, NULL, NULL, NULL, &unit->id, &unit->address_bytes,
                  NULL);
    dwarf_formaddr(dwarf_attr(skeleton, DW_AT_low_pc, &room), &unit->lowest_address);
    unit->addresses = part_of_binary(skeleton, ".debug_addr", ".zdebug_addr",
                                     either(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &room));
    unit->old_ranges = part_of_binary(skeleton, ".debug_ranges", ".zdebug_ranges",
                                      dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &room));
    const struct ptop_file_test test = {holds_unit, unit};
    if ((package->elf ? holds_unit(package->elf, unit)
                      : ptop_search_package(start, test, package)) ||
        ptop_search_split_file(start, directory ? directory : ".", name, test, &unit->file))
        *out = unit;
    else
        ptop_split_unit_free(unit);
    return true;
}

void ptop_split_unit_free(struct ptop_split_unit *unit) {
    if (!unit)
        return;
    close_view(unit);
    ptop_elf_close(&unit->file);
    free(unit);
}

Dwarf_Die *ptop_split_unit_die(struct ptop_split_unit *unit) {
    return &unit->die;
}

bool ptop_split_unit_ranges(const struct ptop_split_unit *unit, Dwarf_Die *die,
                            struct ptop_range_list *out) {
    Dwarf_Attribute attribute;
    TRY(dwarf_attr(die, DW_AT_ranges, &attribute));
    const struct ptop_text info = unit->sections.at[PTOP_SPLIT_INFO],
                           lists = unit->sections.at[PTOP_SPLIT_RANGES];
    struct ptop_text value = ptop_bytes_from(info, (uintptr_t)attribute.valp - (uintptr_t)info.at);
    uint8_t offset_bytes;
    uint64_t offset;
    const bool is_known =
        attribute.form == DW_FORM_rnglistx
            ? ptop_bytes_take_varint(&value, &offset) &&
                  ptop_range_list_offset(lists, offset, &offset)
            : dwarf_cu_info(die->cu, NULL, NULL, NULL, NULL, NULL, NULL, &offset_bytes) == 0 &&
                  ptop_bytes_take(&value, offset_bytes, &offset);
    *out = (struct ptop_range_list){ptop_bytes_from(lists, is_known ? offset : lists.len),
                                    unit->addresses, unit->lowest_address, unit->address_bytes,
                                    unit->version >= 5};
    return true;
}
