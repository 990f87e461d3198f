#include "importers/symbols/dwarf/die_walk.h"

#include <dwarf.h>

enum { DEEPEST = 512 };

static bool may_hold_functions(Dwarf_Die *die) {
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return true;
    default:
        return false;
    }
}

bool ptop_die_walk(Dwarf_Die *unit, ptop_die_visitor *visit, void *context,
                   struct ptop_error *err) {
    struct {
        Dwarf_Die die;
        uint32_t parent_mark;
    } path[DEEPEST];
    path[0].parent_mark = PTOP_NO_ROW;
    size_t depth = dwarf_child(unit, &path[0].die) == 0;
    const char *reached = unit->addr;
    while (depth) {
        Dwarf_Die *die = &path[depth - 1].die;
        /* Damaged sibling links could lead over the same entries without end. */
        if ((const char *)die->addr <= reached)
            break;
        reached = die->addr;
        if (may_hold_functions(die)) {
            uint32_t mark = path[depth - 1].parent_mark;
            TRY(visit(context, die, &mark, err));
            if (depth < DEEPEST && dwarf_child(die, &path[depth].die) == 0) {
                path[depth++].parent_mark = mark;
                continue;
            }
        }
        while (depth && dwarf_siblingof(&path[depth - 1].die, &path[depth - 1].die) != 0)
            depth--;
    }
    return true;
}
