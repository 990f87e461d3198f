/* importers/unwind/cfi_rules.h: how to get from an address of one binary to its caller.
 * libdw takes microseconds to answer, so each answer is kept. Set a cache's machine, and zero the
 * rest. */
#ifndef PTOP_IMPORTERS_UNWIND_CFI_RULES_H
#define PTOP_IMPORTERS_UNWIND_CFI_RULES_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "importers/symbols/symbols.h"
#include "importers/unwind/registers.h"

enum ptop_rule_kind {
    PTOP_RULE_NONE,   /* the binary does not describe the address */
    PTOP_RULE_CALL,   /* the caller's pc is a return address */
    PTOP_RULE_SIGNAL, /* the caller's pc is the instruction that was interrupted */
    PTOP_RULE_ROOT,
};

/* The first recipe gives the canonical frame address, and each other one a register. */
struct ptop_rule {
    uint32_t first_recipe;
    uint8_t recipe_count;
    uint8_t kind; /* enum ptop_rule_kind */
    bool throws;
    bool may_switch_stacks; /* then the recipes hold only until it does */
};

struct ptop_rules {
    const struct ptop_machine *machine;
    struct ptop_map by_address; /* to a row of `rules`, plus one */
    PTOP_ARRAY(struct ptop_rule) rules;
    PTOP_ARRAY(struct ptop_recipe) recipes;
    PTOP_ARRAY(Dwarf_Op) ops;
};

bool ptop_rules_find(struct ptop_rules *rules, struct ptop_binary *binary, uint64_t address,
                     struct ptop_rule *out, struct ptop_error *err);
bool ptop_rule_needs_frame_pointer(const struct ptop_rules *rules, struct ptop_rule rule);
/* Whether the return address is still in the link register. */
bool ptop_rule_needs_link(const struct ptop_rules *rules, struct ptop_rule rule);
/* How far above sp the function has saved its caller's frame pointer, which is where its own then
 * points. False if the rule does not tell. */
bool ptop_rule_frame_offset(const struct ptop_rules *rules, struct ptop_rule rule, int64_t *out);
/* Turns the registers into the caller's, by a CALL or SIGNAL rule. False if sp or pc is lost. */
bool ptop_rule_apply(const struct ptop_rules *rules, struct ptop_rule rule, uint64_t bias,
                     const struct ptop_stack_copy *stack, struct ptop_registers *registers);
void ptop_rules_free(struct ptop_rules *rules);

#endif
