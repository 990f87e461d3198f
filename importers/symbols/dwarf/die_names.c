#include "importers/symbols/dwarf/die_names.h"

#include <dwarf.h>
#include <stdlib.h>

#include "importers/symbols/demangle.h"
#include "importers/symbols/dwarf/die_walk.h"

/* Both bound what a damaged file could make endless. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 32 };

void ptop_die_names_free(struct ptop_die_names *names) {
    free(names->owners.at);
    ptop_map_free(&names->owner_of_die);
    ptop_map_free(&names->units_seen);
}

static Dwarf_Die follow(Dwarf_Die die, unsigned reference) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    for (int i = 0;
         i < MOST_REFERENCES && dwarf_formref_die(dwarf_attr(&die, reference, &attribute), &target);
         i++)
        die = target;
    return die;
}

Dwarf_Die ptop_die_origin(Dwarf_Die die) {
    return follow(die, DW_AT_abstract_origin);
}

static const char *linkage_name(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return name ? name
                : dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

static const char *mangled_name(Dwarf_Die *die) {
    const char *name = dwarf_tag(die) == DW_TAG_subprogram ? linkage_name(die) : NULL;
    return name && ptop_is_mangled(name) ? name : NULL;
}

static bool note_owner(void *context, Dwarf_Die *die, uint32_t *owner, struct ptop_error *err) {
    struct ptop_die_names *names = context;
    const int tag = dwarf_tag(die);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
        return true;
    if (*owner != PTOP_NO_ROW && !dwarf_hasattr(die, DW_AT_linkage_name)) {
        uint32_t *slot = ptop_map_slot(&names->owner_of_die, (uintptr_t)die->addr, err);
        TRY(slot);
        *slot = *owner + 1;
    }
    *owner = names->owners.len;
    return dwarf_haschildren(die) <= 0 || PTOP_PUSH(&names->owners, err, *die);
}

static bool has_flat_names(Dwarf_Die *unit) {
    const int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == DW_LANG_Mips_Assembler || language == DW_LANG_Go;
}

/* *row is PTOP_NO_ROW for what is declared at the top of its unit. */
static bool find_owner(struct ptop_die_names *names, Dwarf_Die die, uint32_t *row,
                       struct ptop_error *err) {
    die = follow(ptop_die_origin(die), DW_AT_specification);
    uint32_t *is_seen = ptop_map_slot(&names->units_seen, (uintptr_t)die.cu, err);
    TRY(is_seen);
    Dwarf_Die unit;
    if (!*is_seen && dwarf_diecu(&die, &unit, NULL, NULL) && !has_flat_names(&unit))
        TRY(ptop_die_walk(&unit, note_owner, names, err));
    *is_seen = true;
    *row = ptop_map_get(&names->owner_of_die, (uintptr_t)die.addr) - 1;
    return true;
}

static const char *scope_name(Dwarf_Die *scope, bool has_call_operator) {
    const char *name = dwarf_diename(scope);
    if (name)
        return name;
    if (dwarf_tag(scope) == DW_TAG_namespace)
        return "(anonymous namespace)";
    return has_call_operator ? "{lambda}" : "{unnamed type}";
}

bool ptop_die_name(struct ptop_die_names *names, const struct ptop_symtab *symtab, Dwarf_Die die,
                   struct ptop_buffer *out, struct ptop_error *err) {
    const char *mangled = mangled_name(&die), *name = dwarf_diename(&die);
    if (mangled || !name)
        return !mangled || ptop_demangle(mangled, out, err);
    const char *scopes[MOST_SCOPES];
    size_t count = 0;
    while (!mangled && count < MOST_SCOPES) {
        uint32_t owner;
        TRY(find_owner(names, die, &owner, err));
        if (owner == PTOP_NO_ROW)
            break;
        die = names->owners.at[owner];
        mangled = mangled_name(&die);
        const bool is_call = !count && strncmp(name, "operator()", strlen("operator()")) == 0;
        scopes[count++] = mangled ? "" : scope_name(&die, is_call);
    }
    if (!count) {
        const char *label = linkage_name(&die) ? linkage_name(&die) : name;
        const char *alias = ptop_symtab_public_name(symtab, label);
        return ptop_demangle(alias == label ? name : alias, out, err);
    }
    TRY(!mangled || ptop_demangle(mangled, out, err));
    while (count)
        TRY(ptop_buffer_printf(out, err, "%s::", scopes[--count]));
    return ptop_buffer_append(out, ptop_text_of(name), err);
}
