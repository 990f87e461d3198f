#include "importers/unwind/hotspot/layout.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/text.h"
#include "importers/symbols/elf/elf_file.h"

enum { MOST_ENTRIES = 8192, NAME_BYTES = 64, WORD = sizeof(uint64_t) };

bool hotspot_read(const struct hotspot_layout *layout, uint64_t address, void *out, size_t bytes) {
    return address <= INT64_MAX &&
           pread(layout->memory, out, bytes, (off_t)address) == (ssize_t)bytes;
}

uint64_t hotspot_number(const struct hotspot_layout *layout, uint64_t address, size_t bytes) {
    uint64_t value = 0;
    return hotspot_read(layout, address, &value, bytes) ? value : 0;
}

void hotspot_string(const struct hotspot_layout *layout, uint64_t address, char *out, size_t size) {
    const ssize_t got =
        address <= INT64_MAX ? pread(layout->memory, out, size - 1, (off_t)address) : 0;
    out[PTOP_MAX(got, 0)] = '\0';
}

uint64_t hotspot_field(const struct hotspot_layout *layout, const uint8_t head[HOTSPOT_HEAD_BYTES],
                       enum hotspot_field field, size_t bytes) {
    uint64_t value = 0;
    if (layout->has[field] && layout->at[field] <= HOTSPOT_HEAD_BYTES - bytes)
        memcpy(&value, head + layout->at[field], bytes);
    return value;
}

/* How to read one of the two exported tables. */
enum column { START, STRIDE, TYPE, FIELD, IS_STATIC, ADDRESS, VALUE, COLUMN_COUNT };
enum { OF_FIELDS, OF_TYPES, TABLE_COUNT };

static const char *const exports[TABLE_COUNT][COLUMN_COUNT] = {
    [OF_FIELDS] = {"Structs", "StructEntryArrayStride", "StructEntryTypeNameOffset",
                   "StructEntryFieldNameOffset", "StructEntryIsStaticOffset",
                   "StructEntryAddressOffset", "StructEntryOffsetOffset"},
    [OF_TYPES] = {"Types", "TypeEntryArrayStride",
                  "TypeEntryTypeNameOffset", [VALUE] = "TypeEntrySizeOffset"},
};

static void read_exports(const struct hotspot_layout *layout, Elf *library, uint64_t bias,
                         uint64_t out[TABLE_COUNT][COLUMN_COUNT]) {
    GElf_Shdr header;
    Elf_Scn *section = ptop_elf_section(library, ".dynsym", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        const char *spelled = elf_strptr(library, header.sh_link, symbol.st_name);
        struct ptop_text name = ptop_text_of(spelled ? spelled : "");
        if (!ptop_text_strip_prefix(&name, "gHotSpotVM"))
            continue;
        for (size_t table = 0; table < TABLE_COUNT; table++)
            for (enum column column = START; column < COLUMN_COUNT; column++)
                if (exports[table][column] && ptop_text_is(name, exports[table][column]))
                    out[table][column] = hotspot_number(layout, bias + symbol.st_value, WORD);
    }
}

static bool is_one_of(const char *name, const char *choices) {
    struct ptop_text rest = ptop_text_of(choices), choice;
    while (ptop_text_split(&rest, '|', &choice))
        if (ptop_text_is(choice, name))
            return true;
    return !*name && !*choices;
}

static void keep_if_wanted(struct hotspot_layout *layout, const char *type, const char *field,
                           uint64_t value) {
#define AS_ROW(id, type, field) {type, field},
    static const struct {
        const char *type, *field;
    } wanted[] = {HOTSPOT_REQUIRED_FIELDS(AS_ROW) HOTSPOT_OPTIONAL_FIELDS(AS_ROW)};
    for (size_t i = 0; i < HS_FIELD_COUNT; i++) {
        if (is_one_of(type, wanted[i].type) && is_one_of(field, wanted[i].field)) {
            layout->at[i] = value;
            layout->has[i] = true;
        }
    }
}

static void read_table(struct hotspot_layout *layout, const uint64_t table[COLUMN_COUNT],
                       bool has_fields) {
    for (uint64_t i = 0; i < MOST_ENTRIES; i++) {
        const uint64_t entry = table[START] + i * table[STRIDE];
        char type[NAME_BYTES], field[NAME_BYTES] = "";
        hotspot_string(layout, hotspot_number(layout, entry + table[TYPE], WORD), type, NAME_BYTES);
        if (!*type)
            return;
        if (has_fields)
            hotspot_string(layout, hotspot_number(layout, entry + table[FIELD], WORD), field,
                           NAME_BYTES);
        const bool is_static =
            has_fields && hotspot_number(layout, entry + table[IS_STATIC], sizeof(int32_t));
        keep_if_wanted(layout, type, field,
                       hotspot_number(layout, entry + table[is_static ? ADDRESS : VALUE], WORD));
    }
}

static bool is_flag_set(const struct hotspot_layout *layout, const char *wanted) {
    const uint64_t flags = hotspot_pointer(layout, 0, HS_FLAGS);
    const uint64_t count = hotspot_pointer(layout, 0, HS_FLAG_COUNT);
    for (uint64_t i = 0; i < PTOP_MIN(count, MOST_ENTRIES); i++) {
        const uint64_t flag = flags + i * layout->at[HS_FLAG_BYTES];
        char name[NAME_BYTES];
        hotspot_string(layout, hotspot_pointer(layout, flag, HS_FLAG_NAME), name, sizeof name);
        if (strcmp(name, wanted) == 0)
            return hotspot_number(layout, hotspot_pointer(layout, flag, HS_FLAG_ADDRESS), 1);
    }
    return false;
}

bool hotspot_layout_read(struct hotspot_layout *out, int memory, Elf *library, uint64_t bias) {
#define AS_REQUIRED(id, type, field) HS_##id,
    static const enum hotspot_field required[] = {HOTSPOT_REQUIRED_FIELDS(AS_REQUIRED)};
    uint64_t tables[TABLE_COUNT][COLUMN_COUNT] = {0};
    *out = (struct hotspot_layout){.memory = memory};
    read_exports(out, library, bias, tables);
    read_table(out, tables[OF_FIELDS], true);
    read_table(out, tables[OF_TYPES], false);
    for (size_t i = 0; i < PTOP_COUNT(required); i++)
        TRY(out->has[required[i]]);
    /* Until Java 9 the JVM had version numbers of its own, and one heap of code. */
    out->release = out->has[HS_ONLY_HEAP]
                       ? 8
                       : (uint32_t)hotspot_number(out, out->at[HS_VERSION], sizeof(int32_t));
    out->describes_all_pcs = is_flag_set(out, "DebugNonSafepoints");
    return out->release != 0 && out->at[HS_BODY_BYTES] <= HOTSPOT_HEAD_BYTES &&
           out->at[HS_PC_BYTES] != 0;
}
