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

/* glibc's lazy binding on ARM64 leaves the two words that the PLT has pushed out of its frame. The
 * second is the return address, which is thus above the CFA. */
static bool add_forgotten_words(struct ptop_rules *rules, struct ptop_error *err) {
    const struct ptop_machine *machine = rules->machine;
    struct ptop_recipe recipe = rules->recipes.at[rules->recipes.len - 1];
    if (!machine->link || recipe.target != machine->pc || recipe.from != FROM_CFA ||
        recipe.offset != sizeof(uint64_t))
        return true;
    recipe =
        (struct ptop_recipe){.offset = 2 * recipe.offset, .target = machine->sp, .from = FROM_CFA};
    return PTOP_PUSH(&rules->recipes, err, recipe);
}

static bool compile(struct ptop_rules *rules, Dwarf_Frame *frame, struct ptop_rule *rule,
                    struct ptop_error *err) {
    Dwarf_Op room[3], *ops;
    size_t count;
    bool is_signal;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (dwarf_frame_register(frame, return_column, room, &ops, &count) != 0)
        return true;
    const bool is_in_register = count == 0 && !ops && return_column < rules->machine->pc;
    if (count == 0 && !is_in_register) {
        rule->kind = ops ? PTOP_RULE_ROOT : PTOP_RULE_NONE;
        return true;
    }
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0)
        return true;
    rule->first_recipe = rules->recipes.len;
    TRY(add_recipe(rules, (struct ptop_recipe){0}, ops, count, err));
    const struct ptop_recipe from_register = {
        .target = rules->machine->pc, .from = FROM_REGISTER, .base = (uint8_t)return_column};
    TRY(!is_in_register || PTOP_PUSH(&rules->recipes, err, from_register));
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
    TRY(add_forgotten_words(rules, err));
    rule->recipe_count = (uint8_t)(rules->recipes.len - rule->first_recipe);
    rule->kind = is_signal ? PTOP_RULE_SIGNAL : PTOP_RULE_CALL;
    return true;
}

/* NULL when the table has nothing for the address. */
static Dwarf_Frame *frame_at(Dwarf_CFI *table, uint64_t address) {
    Dwarf_Frame *frame;
    return table && dwarf_cfi_addrframe(table, address, &frame) == 0 ? frame : NULL;
}

enum { WORD = sizeof(uint64_t) };

static struct ptop_recipe saved(uint8_t target, int32_t offset) {
    return (struct ptop_recipe){
        .offset = offset, .target = target, .from = FROM_CFA, .is_saved = true};
}

static struct ptop_recipe sum(uint8_t target, uint8_t base, int32_t offset) {
    return (struct ptop_recipe){
        .offset = offset, .target = target, .from = FROM_REGISTER, .base = base};
}

/* A function of Go that has a frame keeps the frame pointer just below the return address. That is
 * above the frame where calls push it, and else at the frame's bottom. */
static bool compile_go(struct ptop_rules *rules, const struct ptop_go_frame *frame,
                       struct ptop_rule *rule, struct ptop_error *err) {
    const struct ptop_machine *machine = rules->machine;
    if (frame->kind == PTOP_GO_OUTERMOST || frame->bytes > INT32_MAX / 2) {
        rule->kind = frame->kind == PTOP_GO_OUTERMOST ? PTOP_RULE_ROOT : PTOP_RULE_NONE;
        return true;
    }
    const bool is_injected = frame->kind == PTOP_GO_INJECTED;
    /* To make up a call, the runtime first pushes the link register, in a pair of words. */
    const int32_t pushed = !machine->link ? WORD : is_injected ? 2 * WORD : 0;
    const int32_t bytes = (int32_t)frame->bytes + pushed, slot = machine->link ? -bytes : -WORD;
    const struct ptop_recipe pc = machine->link && !frame->bytes
                                      ? sum(machine->pc, machine->link, 0)
                                      : saved(machine->pc, slot);
    *rule = (struct ptop_rule){.first_recipe = rules->recipes.len,
                               .kind = is_injected || frame->kind == PTOP_GO_CALLED_BACK
                                           ? PTOP_RULE_SIGNAL
                                           : PTOP_RULE_CALL,
                               .may_switch_stacks = frame->kind == PTOP_GO_SWITCHING};
    TRY(PTOP_PUSH(&rules->recipes, err, sum(0, machine->sp, bytes)) &&
        PTOP_PUSH(&rules->recipes, err, pc));
    TRY(!frame->bytes || PTOP_PUSH(&rules->recipes, err, saved(machine->fp, slot - WORD)));
    TRY(!machine->link || !is_injected ||
        PTOP_PUSH(&rules->recipes, err, saved(machine->link, -pushed)));
    rule->recipe_count = (uint8_t)(rules->recipes.len - rule->first_recipe);
    return true;
}

/* The address is that of one of its two instructions, or just before the first. */
static bool is_signal_return(const struct ptop_signal_return *code,
                             const struct ptop_binary *binary, uint64_t address) {
    const uint64_t step = sizeof *code->instructions, at = (address + 1) / step * step;
    for (uint64_t back = 0; back <= step; back += step) {
        const char *bytes = ptop_binary_bytes(binary, at - back, sizeof code->instructions);
        if (bytes && memcmp(bytes, code->instructions, sizeof code->instructions) == 0)
            return true;
    }
    return false;
}

static bool compile_signal_return(struct ptop_rules *rules, struct ptop_rule *rule,
                                  struct ptop_error *err) {
    const struct ptop_machine *machine = rules->machine;
    *rule = (struct ptop_rule){.first_recipe = rules->recipes.len,
                               .recipe_count = (uint8_t)(1 + machine->register_count),
                               .kind = PTOP_RULE_SIGNAL};
    TRY(PTOP_PUSH(&rules->recipes, err,
                  sum(0, machine->sp, machine->signal_return->registers_offset)));
    for (uint8_t target = 0; target < machine->register_count; target++)
        TRY(PTOP_PUSH(&rules->recipes, err, saved(target, target * WORD)));
    return true;
}

static bool make_rule(struct ptop_rules *rules, struct ptop_binary *binary, uint64_t address,
                      struct ptop_rule *out, struct ptop_error *err) {
    const struct ptop_signal_return *signal_return = rules->machine->signal_return;
    struct ptop_go_frame go_frame;
    *out = (struct ptop_rule){.kind = PTOP_RULE_NONE};
    if (signal_return && is_signal_return(signal_return, binary, address))
        return compile_signal_return(rules, out, err);
    if (ptop_go_table_frame(ptop_binary_go_table(binary), address, &go_frame))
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

/* NULL if the register stays as it is. */
static const struct ptop_recipe *recipe_for(const struct ptop_rules *rules, struct ptop_rule rule,
                                            uint8_t target) {
    for (unsigned i = 1; i < rule.recipe_count; i++)
        if (rules->recipes.at[rule.first_recipe + i].target == target)
            return &rules->recipes.at[rule.first_recipe + i];
    return NULL;
}

bool ptop_rule_needs_link(const struct ptop_rules *rules, struct ptop_rule rule) {
    const struct ptop_machine *machine = rules->machine;
    const struct ptop_recipe *pc = machine->link ? recipe_for(rules, rule, machine->pc) : NULL;
    return pc && pc->from == FROM_REGISTER && pc->base == machine->link && !pc->is_saved;
}

bool ptop_rule_frame_offset(const struct ptop_rules *rules, struct ptop_rule rule, int64_t *out) {
    const struct ptop_recipe *fp = recipe_for(rules, rule, rules->machine->fp);
    TRY(rule.kind == PTOP_RULE_CALL && fp && fp->from == FROM_CFA && fp->is_saved);
    const struct ptop_recipe *frame = &rules->recipes.at[rule.first_recipe];
    TRY(frame->from == FROM_REGISTER && frame->base == rules->machine->sp);
    *out = (int64_t)frame->offset + fp->offset;
    return true;
}

bool ptop_rule_apply(const struct ptop_rules *rules, struct ptop_rule rule, uint64_t bias,
                     const struct ptop_stack_copy *stack, struct ptop_registers *registers) {
    const struct ptop_machine *machine = rules->machine;
    const struct ptop_recipe *recipes = rules->recipes.at + rule.first_recipe;
    struct ptop_expression_input input = {.stack = stack, .registers = registers, .bias = bias};
    uint64_t cfa, values[2 + PTOP_MOST_REGISTERS], known = 0;
    TRY(follow(rules, &recipes[0], &input, &cfa));
    input.cfa = &cfa;
    /* Each recipe reads the callee's registers, so none is set before all are known. */
    for (unsigned i = 1; i < rule.recipe_count; i++)
        known |= (uint64_t)follow(rules, &recipes[i], &input, &values[i]) << i;
    ptop_register_set(registers, machine->sp, cfa);
    for (unsigned i = 1; i < rule.recipe_count; i++) {
        if (known >> i & 1)
            ptop_register_set(registers, recipes[i].target, values[i]);
        else
            ptop_register_lose(registers, recipes[i].target);
    }
    /* The call overwrote the caller's link register. */
    if (machine->link && (rule.kind == PTOP_RULE_CALL || !recipe_for(rules, rule, machine->link)))
        ptop_register_lose(registers, machine->link);
    return ptop_register_get(registers, machine->sp, &cfa) &&
           ptop_register_get(registers, machine->pc, &cfa);
}

void ptop_rules_free(struct ptop_rules *rules) {
    ptop_map_free(&rules->by_address);
    free(rules->rules.at);
    free(rules->recipes.at);
    free(rules->ops.at);
}
