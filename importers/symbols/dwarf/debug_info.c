#include "importers/symbols/dwarf/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "importers/symbols/dwarf/die_names.h"
#include "importers/symbols/dwarf/die_walk.h"
#include "importers/symbols/dwarf/source_files.h"
#include "importers/symbols/dwarf/split_unit.h"

/* Linkers move the code that they discard to address 0 or 1. */
enum { LOWEST_CODE_ADDRESS = 2 };

/* A function's own code, or a call that was inlined. */
struct scope {
    Dwarf_Die die;
    uint32_t caller, depth; /* PTOP_NO_ROW and 0 for a function's own code */
};

struct unit {
    Dwarf_Die die;
    bool is_indexed;
    struct ptop_split_unit *split; /* if `die` is only a skeleton */
    PTOP_ARRAY(struct scope) scopes;
    struct ptop_code_ranges ranges;
};

struct ptop_debug_info {
    const struct ptop_symtab *symtab;
    const struct ptop_search_start *start;
    struct ptop_elf package;
    PTOP_ARRAY(struct unit) units;
    struct ptop_code_ranges unit_ranges;

    PTOP_ARRAY(struct ptop_symbol) functions;
    struct ptop_map function_of_origin; /* a row plus one */
    struct ptop_strings names;
    struct ptop_die_names die_names;
    struct ptop_source_files files;
};

static bool add_ranges(struct ptop_code_ranges *ranges, const struct ptop_split_unit *split,
                       Dwarf_Die *die, uint32_t row, struct ptop_error *err) {
    Dwarf_Addr base, start, end;
    struct ptop_range_list list;
    if (split && ptop_split_unit_ranges(split, die, &list)) {
        while (ptop_range_list_next(&list, &start, &end))
            TRY(start < LOWEST_CODE_ADDRESS || ptop_code_ranges_add(ranges, start, end, row, err));
        return true;
    }
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        TRY(start < LOWEST_CODE_ADDRESS || ptop_code_ranges_add(ranges, start, end, row, err));
    return true;
}

/* From the units themselves, since clang writes no .debug_aranges. */
static bool list_units(struct ptop_debug_info *info, Dwarf *dwarf, struct ptop_error *err) {
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        TRY(!die.addr || (add_ranges(&info->unit_ranges, NULL, &die, info->units.len, err) &&
                          PTOP_PUSH(&info->units, err, (struct unit){.die = die})));
    ptop_code_ranges_sort(&info->unit_ranges);
    return true;
}

bool ptop_debug_info_new(Dwarf *dwarf, const struct ptop_symtab *symtab,
                         const struct ptop_search_start *start, struct ptop_debug_info **out,
                         struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->symtab = symtab;
    (*out)->start = start;
    if (ptop_strings_init(&(*out)->names, err) && ptop_source_files_init(&(*out)->files, err) &&
        list_units(*out, dwarf, err))
        return true;
    ptop_debug_info_free(*out);
    *out = NULL;
    return false;
}

void ptop_debug_info_free(struct ptop_debug_info *info) {
    if (!info)
        return;
    for (uint32_t i = 0; i < info->units.len; i++) {
        free(info->units.at[i].scopes.at);
        free(info->units.at[i].ranges.at);
        ptop_split_unit_free(info->units.at[i].split);
    }
    ptop_elf_close(&info->package);
    free(info->units.at);
    free(info->unit_ranges.at);
    free(info->functions.at);
    ptop_map_free(&info->function_of_origin);
    ptop_strings_free(&info->names);
    ptop_die_names_free(&info->die_names);
    ptop_source_files_free(&info->files);
    free(info);
}

static bool add_scope(void *context, Dwarf_Die *die, uint32_t *enclosing, struct ptop_error *err) {
    struct unit *unit = context;
    struct scope scope = {*die, PTOP_NO_ROW, 0};
    const int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram)
        *enclosing = PTOP_NO_ROW;
    else if (tag == DW_TAG_inlined_subroutine && *enclosing != PTOP_NO_ROW)
        scope = (struct scope){*die, *enclosing, unit->scopes.at[*enclosing].depth + 1};
    else
        return true;
    const uint32_t ranges_before = unit->ranges.len;
    TRY(PTOP_RESERVE(&unit->scopes, (size_t)unit->scopes.len + 1, err));
    unit->scopes.at[unit->scopes.len] = scope;
    const bool ok = add_ranges(&unit->ranges, unit->split, die, unit->scopes.len, err);
    if (unit->ranges.len > ranges_before)
        *enclosing = unit->scopes.len++;
    return ok;
}

static bool index_unit(struct ptop_debug_info *info, struct unit *unit, struct ptop_error *err) {
    unit->is_indexed = true;
    TRY(ptop_split_unit_open(info->start, &unit->die, &info->package, &unit->split, err));
    const bool ok = ptop_die_walk(unit->split ? ptop_split_unit_die(unit->split) : &unit->die,
                                  add_scope, unit, err);
    ptop_code_ranges_sort(&unit->ranges);
    return ok;
}

static uint32_t line_of(Dwarf_Attribute *attribute) {
    Dwarf_Word line;
    return dwarf_formudata(attribute, &line) == 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static Dwarf_Die *skeleton_of(struct unit *unit) {
    return unit->split ? &unit->die : NULL;
}

static bool add_function(struct ptop_debug_info *info, struct unit *unit, Dwarf_Die *origin,
                         struct ptop_error *err) {
    Dwarf_Attribute attribute;
    struct ptop_symbol function = {
        .line = line_of(dwarf_attr_integrate(origin, DW_AT_decl_line, &attribute))};
    struct ptop_buffer name = {0};
    ptop_string_id id;
    const bool ok = ptop_die_name(&info->die_names, info->symtab, *origin, &name, err) &&
                    ptop_strings_intern(&info->names, ptop_buffer_text(&name), &id, err);
    ptop_buffer_free(&name);
    TRY(ok);
    function.name = info->names.texts.at[id.i].at;
    return ptop_source_file_of_attribute(&info->files, skeleton_of(unit),
                                         dwarf_attr_integrate(origin, DW_AT_decl_file, &attribute),
                                         &function.file, err) &&
           PTOP_PUSH(&info->functions, err, function);
}

static bool describe(struct ptop_debug_info *info, struct unit *unit, const struct scope *scope,
                     struct ptop_symbol *out, struct ptop_error *err) {
    Dwarf_Die origin = ptop_die_origin(scope->die);
    uint32_t *known = ptop_map_slot(&info->function_of_origin, (uintptr_t)origin.addr, err);
    TRY(known);
    if (!*known) {
        TRY(add_function(info, unit, &origin, err));
        *known = info->functions.len;
    }
    *out = info->functions.at[*known - 1];
    return true;
}

struct position {
    const char *file;
    uint32_t line;
};

static bool position_of_address(struct ptop_debug_info *info, struct unit *unit, uint64_t address,
                                struct position *out, struct ptop_error *err) {
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line;
    out->line = dwarf_lineno(row, &line) == 0 && line > 0 ? (uint32_t)line : 0;
    return ptop_source_file_of_spelling(&info->files, &unit->die, dwarf_linesrc(row, NULL, NULL),
                                        &out->file, err);
}

static bool position_of_call(struct ptop_debug_info *info, struct unit *unit, Dwarf_Die *call,
                             struct position *out, struct ptop_error *err) {
    Dwarf_Attribute attribute;
    out->line = line_of(dwarf_attr(call, DW_AT_call_line, &attribute));
    return ptop_source_file_of_attribute(&info->files, skeleton_of(unit),
                                         dwarf_attr(call, DW_AT_call_file, &attribute), &out->file,
                                         err);
}

bool ptop_debug_info_look_up(struct ptop_debug_info *info, uint64_t address,
                             struct ptop_symbol chain[PTOP_CHAIN_MAX], uint32_t *len,
                             struct ptop_error *err) {
    *len = 0;
    const struct ptop_code_range *range = ptop_code_ranges_find(&info->unit_ranges, address);
    if (!range)
        return true;
    struct unit *unit = &info->units.at[range->row];
    TRY(unit->is_indexed || index_unit(info, unit, err));
    if (!(range = ptop_code_ranges_find(&unit->ranges, address)))
        return true;
    struct position here;
    TRY(position_of_address(info, unit, address, &here, err));
    for (uint32_t row = range->row; row != PTOP_NO_ROW; row = unit->scopes.at[row].caller) {
        struct scope *scope = &unit->scopes.at[row];
        if (scope->depth < PTOP_CHAIN_MAX) {
            struct ptop_symbol *symbol = &chain[scope->depth];
            TRY(describe(info, unit, scope, symbol, err));
            symbol->line_here = *here.file && here.file == symbol->file ? here.line : 0;
        }
        TRY(!scope->depth || position_of_call(info, unit, &scope->die, &here, err));
    }
    *len = PTOP_MIN(unit->scopes.at[range->row].depth + 1, PTOP_CHAIN_MAX);
    return true;
}

static uint64_t address_of_row(Dwarf_Lines *lines, uint32_t row) {
    Dwarf_Addr address;
    return dwarf_lineaddr(dwarf_onesrcline(lines, row), &address) == 0 ? address : 0;
}

uint64_t ptop_debug_info_next_line(const struct ptop_debug_info *info, uint64_t address) {
    const struct ptop_code_range *range = ptop_code_ranges_find(&info->unit_ranges, address);
    Dwarf_Lines *lines;
    size_t count;
    if (!range || dwarf_getsrclines(&info->units.at[range->row].die, &lines, &count) != 0)
        return 0;
    uint32_t row;
    PTOP_BISECT(row, (uint32_t)count, address_of_row(lines, row) <= address);
    const uint64_t next = row < count ? address_of_row(lines, row) : 0;
    return next > address ? next : 0;
}
