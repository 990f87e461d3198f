#include "importers/unwind/cfi_rules.h"

#include <dwarf.h>
#include <stdlib.h>

#include "importers/unwind/dwarf_expression.h"

enum recipe_base { FROM_NOWHERE, FROM_CFA, FROM_REGISTER, FROM_EXPRESSION };

/* A value is its base plus `offset`; or, when it is saved, what the stack holds there. */
struct ptop_recipe {
    union {
        int32_t offset;
        uint32_t first_op;
    };
    uint8_t target;
    uint8_t from; /* enum recipe_base */
    union {
        uint8_t base; /* the register */
        uint8_t op_count;
    };
    bool is_saved;
};

static bool is_offset(uint64_t number) {
    return (int64_t)number >= INT32_MIN && (int64_t)number <= INT32_MAX;
}

static bool use_register(struct ptop_recipe *recipe, uint64_t number, uint64_t offset) {
    TRY(number < PTOP_MOST_REGISTERS && is_offset(offset));
    recipe->from = FROM_REGISTER;
    recipe->base = (uint8_t)number;
    recipe->offset = (int32_t)offset;
    return true;
}

/* libdw returns every rule as a DWARF expression. Nearly all have one of a few simple forms,
 * which need no evaluator. */
static bool simplify(const Dwarf_Op *ops, size_t count, struct ptop_recipe *recipe) {
    if (count == 1 && ops[0].atom == DW_OP_bregx)
        return use_register(recipe, ops[0].number, ops[0].number2);
    if (count == 1 && ops[0].atom == DW_OP_regx) {
        recipe->is_saved = false;
        return use_register(recipe, ops[0].number, 0);
    }
    TRY(count <= 2 && ops[0].atom == DW_OP_call_frame_cfa);
    TRY(count == 1 || (ops[1].atom == DW_OP_plus_uconst && is_offset(ops[1].number)));
    recipe->from = FROM_CFA;
    recipe->offset = count == 1 ? 0 : (int32_t)ops[1].number;
    return true;
}

static bool add_recipe(struct ptop_rules *rules, struct ptop_recipe recipe, const Dwarf_Op *ops,
                       size_t count, struct ptop_error *err) {
    if (count > 0 && ops[count - 1].atom == DW_OP_stack_value) {
        recipe.is_saved = false;
        count--;
    }
    if (count > 0 && count <= UINT8_MAX && !simplify(ops, count, &recipe)) {
        TRY(PTOP_RESERVE(&rules->ops, rules->ops.len + count, err));
        recipe.from = FROM_EXPRESSION;
        recipe.first_op = rules->ops.len;
        recipe.op_count = (uint8_t)count;
        memcpy(rules->ops.at + rules->ops.len, ops, count * sizeof *ops);
        rules->ops.len += recipe.op_count;
    }
    bool is_implied = recipe.target == rules->machine->sp && recipe.from == FROM_CFA &&
                      recipe.offset == 0 && !recipe.is_saved;
    return is_implied || PTOP_PUSH(&rules->recipes, err, recipe);
}

static bool compile(struct ptop_rules *rules, Dwarf_Frame *frame, struct ptop_rule *rule,
                    struct ptop_error *err) {
    Dwarf_Op room[3], *ops;
    size_t count;
    bool is_signal;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (dwarf_frame_register(frame, return_column, room, &ops, &count) != 0)
        return true;
    if (count == 0) {
        rule->kind = ops ? PTOP_RULE_ROOT : PTOP_RULE_NONE;
        return true;
    }
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0)
        return true;
    rule->first_recipe = rules->recipes.len;
    TRY(add_recipe(rules, (struct ptop_recipe){0}, ops, count, err));
    for (int target = 0; target < rules->machine->register_count; target++) {
        int column = target == rules->machine->pc ? return_column : target;
        if (dwarf_frame_register(frame, column, room, &ops, &count) != 0)
            count = 0;
        else if (count == 0) /* kept even if "undefined", which libdw says of an untouched rbx */
            continue;
        rule->throws |= target == rules->machine->exception_register && !is_signal;
        TRY(add_recipe(rules, (struct ptop_recipe){.target = (uint8_t)target, .is_saved = true},
                       ops, count, err));
    }
    rule->recipe_count = (uint8_t)(rules->recipes.len - rule->first_recipe);
    rule->kind = is_signal ? PTOP_RULE_SIGNAL : PTOP_RULE_CALL;
    return true;
}

/* NULL when the table has nothing for the address. */
static Dwarf_Frame *frame_at(Dwarf_CFI *table, uint64_t address) {
    Dwarf_Frame *frame;
    return table && dwarf_cfi_addrframe(table, address, &frame) == 0 ? frame : NULL;
}

/* On x86-64, a function of Go that has a frame keeps the frame pointer below the return address. */
static bool compile_go(struct ptop_rules *rules, const struct ptop_go_frame *frame,
                       struct ptop_rule *rule, struct ptop_error *err) {
    enum { WORD = sizeof(uint64_t) };
    const struct ptop_machine *machine = rules->machine;
    if (frame->kind == PTOP_GO_OUTERMOST) {
        rule->kind = PTOP_RULE_ROOT;
        return true;
    }
    const struct ptop_recipe recipes[] = {
        {.offset = (int32_t)(frame->bytes + WORD), .from = FROM_REGISTER, .base = machine->sp},
        {.offset = -WORD, .target = machine->pc, .from = FROM_CFA, .is_saved = true},
        {.offset = -2 * WORD, .target = machine->fp, .from = FROM_CFA, .is_saved = true},
    };
    *rule = (struct ptop_rule){.first_recipe = rules->recipes.len,
                               .recipe_count = (uint8_t)(PTOP_COUNT(recipes) - (frame->bytes == 0)),
                               .kind = frame->kind == PTOP_GO_INJECTED ? PTOP_RULE_SIGNAL
                                                                       : PTOP_RULE_CALL,
                               .may_switch_stacks = frame->kind == PTOP_GO_SWITCHING};
    for (unsigned i = 0; i < rule->recipe_count; i++)
        TRY(PTOP_PUSH(&rules->recipes, err, recipes[i]));
    return true;
}

static bool make_rule(struct ptop_rules *rules, struct ptop_binary *binary, uint64_t address,
                      struct ptop_rule *out, struct ptop_error *err) {
    struct ptop_go_frame go_frame;
    *out = (struct ptop_rule){.kind = PTOP_RULE_NONE};
    if (rules->machine == &ptop_x86_64 &&
        ptop_go_table_frame(ptop_binary_go_table(binary), address, &go_frame))
        return compile_go(rules, &go_frame, out, err);
    Dwarf_Frame *frame = frame_at(ptop_binary_eh_frame(binary), address);
    if (!frame)
        frame = frame_at(ptop_binary_debug_frame(binary), address);
    const bool ok = !frame || compile(rules, frame, out, err);
    free(frame);
    return ok;
}

bool ptop_rules_find(struct ptop_rules *rules, struct ptop_binary *binary, uint64_t address,
                     struct ptop_rule *out, struct ptop_error *err) {
    uint32_t known = ptop_map_get(&rules->by_address, address);
    if (known) {
        *out = rules->rules.at[known - 1];
        return true;
    }
    TRY(make_rule(rules, binary, address, out, err) && PTOP_PUSH(&rules->rules, err, *out));
    uint32_t *row = ptop_map_slot(&rules->by_address, address, err);
    TRY(row);
    *row = rules->rules.len;
    return true;
}

static bool follow(const struct ptop_rules *rules, const struct ptop_recipe *recipe,
                   const struct ptop_expression_input *input, uint64_t *out) {
    switch ((enum recipe_base)recipe->from) {
    case FROM_CFA:
        TRY(input->cfa);
        *out = *input->cfa + (uint64_t)recipe->offset;
        break;
    case FROM_REGISTER:
        TRY(ptop_register_get(input->registers, recipe->base, out));
        *out += (uint64_t)recipe->offset;
        break;
    case FROM_EXPRESSION:
        TRY(ptop_expression_evaluate(rules->ops.at + recipe->first_op, recipe->op_count, input,
                                     out));
        break;
    default:
        return false;
    }
    return !recipe->is_saved || ptop_stack_copy_read(input->stack, *out, sizeof *out, out);
}

bool ptop_rule_needs_frame_pointer(const struct ptop_rules *rules, struct ptop_rule rule) {
    if (rule.kind != PTOP_RULE_CALL)
        return rule.kind == PTOP_RULE_NONE;
    const struct ptop_recipe *frame = &rules->recipes.at[rule.first_recipe];
    /* A CFA that needs an expression belongs to a function that realigns its stack. */
    return frame->from == FROM_EXPRESSION ||
           (frame->from == FROM_REGISTER && frame->base == rules->machine->fp);
}

bool ptop_rule_apply(const struct ptop_rules *rules, struct ptop_rule rule, uint64_t bias,
                     const struct ptop_stack_copy *stack, struct ptop_registers *registers) {
    const struct ptop_recipe *recipes = rules->recipes.at + rule.first_recipe;
    const struct ptop_registers callee = *registers;
    struct ptop_expression_input input = {.stack = stack, .registers = &callee, .bias = bias};
    uint64_t cfa, value;
    TRY(follow(rules, &recipes[0], &input, &cfa));
    input.cfa = &cfa;
    ptop_register_set(registers, rules->machine->sp, cfa);
    for (unsigned i = 1; i < rule.recipe_count; i++) {
        if (follow(rules, &recipes[i], &input, &value))
            ptop_register_set(registers, recipes[i].target, value);
        else
            ptop_register_lose(registers, recipes[i].target);
    }
    return ptop_register_get(registers, rules->machine->sp, &value) &&
           ptop_register_get(registers, rules->machine->pc, &value);
}

void ptop_rules_free(struct ptop_rules *rules) {
    ptop_map_free(&rules->by_address);
    free(rules->rules.at);
    free(rules->recipes.at);
    free(rules->ops.at);
}
